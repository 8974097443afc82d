//! The guest's part of a Lens: its words, default and written, the limits on those, and what a change breaks.

pub mod attention;
mod bodies;
pub mod breaks;
pub mod budget;
pub mod diffs;
mod gist;
pub mod links;
pub mod merging;
pub mod picks;
pub mod ranges;
mod reasons;
pub mod sure;
pub mod telling;
pub mod titles;
pub mod words;
