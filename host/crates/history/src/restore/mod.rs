//! Makes the project's files as a snapshot has them: a plan, then one apply.
//!
//! Invariant: a file is replaced or removed only if its bytes are those of the snapshot that was
//! just taken, so that all of it can be taken back. Nothing is written through a link.

mod apply;
mod entries;
mod export;
mod judge;
mod plan;

pub(crate) use entries::version_at;
use judge::Obstacle;
pub use plan::Plan;

use crate::{Change, Skipped};

#[derive(Default)]
pub struct Restored {
    pub changed: Vec<Change>,
    pub skipped: Vec<Skipped>,
    /// Ignored until now, and kept out of snapshots though the restored rules would let them in.
    pub withheld: Vec<String>,
}

impl Restored {
    fn add(&mut self, change: Change, outcome: std::result::Result<(), Obstacle>) {
        match outcome {
            Ok(()) => self.changed.push(change),
            Err(Obstacle::AlreadyRestored) => {}
            Err(Obstacle::Because(reason)) => {
                self.skipped.push(Skipped { path: change.path, reason: reason.to_string() })
            }
        }
    }

    fn sorted(mut self) -> Self {
        self.changed.sort_by(|one, other| one.path.cmp(&other.path));
        self
    }
}

pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
}
