//! Words the pages of a context pack, and bundles.
//!
//! Invariant: a line that tells of the code cites a file and line, and one that goes beyond what those say begins
//! with "Inference". Text from the project stands in code spans, so that it makes no markup.

mod bundle;
mod markdown;
mod pages;

pub use bundle::bundle;
pub use pages::{HANDOFF, pages};
