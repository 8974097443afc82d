//! Follows lines from one version of a text to another, and takes a change back by three-way merge.
//!
//! Both look through what a formatter does: spacing, line ends, wrapping, trailing commas and the
//! kind of quotes. Texts are bytes, and there is no I/O here.

mod align;
mod follow;
mod take_back;
#[cfg(test)]
mod tests;

pub use align::{changed_places, origins, similarity};
pub use follow::{Followed, follow};
pub use take_back::{Conflict, take_back};

/// Each with its line end.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}
