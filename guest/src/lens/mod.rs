//! The guest's part of a Lens: its words, default and written, the limits on those, and what a change breaks.

pub mod breaks;
pub mod links;
pub mod merging;
pub mod picks;
mod reasons;
pub mod sure;
pub mod telling;
pub mod titles;
pub mod words;
