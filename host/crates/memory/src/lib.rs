//! What is remembered about one project, and what its history tells about its files.
//!
//! Invariant: a change is on disk, whole, when its method returns, or else is not made at all.
//!
//! Entries are also held in memory, so only one process may open a file. The engine's lock sees to that.

mod amending;
mod checks;
pub mod evidence;
mod ranking;
mod recording;
mod sharing;
mod store;
#[cfg(test)]
mod tests;
mod words;

use std::path::PathBuf;

use jiff::Timestamp;
use shadowlens_api::memory::{Entry, Status};
pub use store::Memory;

/// Each message names the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} Nothing was changed.")]
    Refused(String),
    #[error(transparent)]
    Home(#[from] shadowlens_home::Error),
    #[error("The memory {} cannot be used: {cause}. Nothing was changed. Check that the disk has room; if the file is damaged, run `shadowlens stop` and move it away.", path.display())]
    Storage { path: PathBuf, cause: rusqlite::Error },
}

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::Error::Refused(format!($($message)+))) };
}
use refuse;

/// To the second, as entries have it.
pub fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

fn status_at(entry: &Entry, now: Timestamp) -> Status {
    let expiry = entry.content.fact().and_then(|fact| fact.expires_at);
    match entry.status {
        _ if entry.record.as_ref().is_some_and(|record| record.forgotten) => Status::Forgotten,
        Status::Active if expiry.is_some_and(|at| at <= now) => Status::Expired,
        stored => stored,
    }
}

/// Whether it has not been put away. An expired fact still holds its key.
fn is_current(entry: &Entry) -> bool {
    !matches!(status_at(entry, Timestamp::MIN), Status::Superseded | Status::Archived | Status::Forgotten)
}

/// As an answer has it.
fn shown(entry: &Entry, now: Timestamp) -> Entry {
    let mut shown = Entry { status: status_at(entry, now), record: None, ..entry.clone() };
    shown.code.iter_mut().for_each(|anchor| anchor.marks = None);
    shown
}
