//! The guest's part of a Lens: its default words, the limits on written ones, and what a change breaks.

pub mod breaks;
pub mod titles;
pub mod words;
