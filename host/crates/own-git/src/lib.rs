//! Runs git in a project's own repository.
//!
//! Invariant: every argument is written here, from typed values. Git runs no program that the
//! repository's configuration names, but for the hooks, filters and signing that the caller allows.

mod arguments;
mod plans;
pub mod process;
mod programs;
mod reading;
mod repo;
mod requests;
mod writing;

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

pub use process::Output;
pub use reading::read;
pub use requests::{Allowed, Change, Detail, Query, Selection, Target};
pub use writing::{Changed, write, writes_have_ended};

/// Each message names the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Nothing was changed, and asking again will not help.
    #[error("{0}")]
    Refused(String),
    #[error("git is still writing after {} seconds. Look at the repository's status later.", .0.as_secs())]
    StillWriting(Duration),
    #[error(
        "git was not found on the PATH. Install git, then restart this server. Snapshots go on without it."
    )]
    NoGit,
    #[error("Cannot prepare git: {0}. Check that the disk has room.")]
    CannotPrepare(io::Error),
    #[error("Cannot run git: {0}.")]
    CannotRun(io::Error),
    #[error("git was killed ({0}). Try again with a narrower query.")]
    Killed(ExitStatus),
    #[error("git says: {stderr}")]
    GitFailed { stderr: String },
    #[error("The write hit a fault. Look at the repository's status.")]
    Fault,
    #[error(transparent)]
    History(#[from] shadowlens_history::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::Error::Refused(format!($($message)+))) };
}
use refuse;
