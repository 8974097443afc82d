//! Makes the project's files as a snapshot has them: a plan, then one apply.
//!
//! Invariant: a file is replaced or removed only if its bytes are those of the snapshot that was
//! just taken, so that all of it can be taken back. Nothing is written through a link.

mod apply;
mod database;
mod empty_folders;
mod entries;
mod export;
mod judge;
mod plan;
mod selection;
mod spelling;
mod staging;

use std::collections::HashSet;
use std::path::Path;

pub(crate) use database::database_of_log;
pub use database::database_with;
pub(crate) use entries::version_at;
use gix::bstr::ByteSlice;
use judge::Obstacle;
pub use plan::Plan;
pub use selection::Selection;
pub use spelling::{path_from_text, path_to_text};
pub(crate) use staging::{is_staged, remove_if_left_over};

use crate::{Change, IGNORE_FILE, Skipped};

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

    /// A path that is already listed keeps its reason.
    pub fn also_skip(&mut self, skipped: Vec<Skipped>) {
        let changed = self.changed.iter().map(|change| change.path.clone());
        let listed =
            HashSet::<_>::from_iter(self.skipped.iter().map(|file| file.path.clone()).chain(changed));
        self.skipped.extend(skipped.into_iter().filter(|file| !listed.contains(&file.path)));
    }

    fn sorted(mut self) -> Self {
        self.changed.sort_by(|one, other| one.path.cmp(&other.path));
        self
    }
}

pub fn is_ignore_file(path: &[u8]) -> bool {
    path == IGNORE_FILE.as_bytes() || path.rsplit_str("/").next() == Some(b".gitignore")
}

pub fn is_on_disk(root: &Path, path: &[u8]) -> bool {
    root.join(path.to_path_lossy()).symlink_metadata().is_ok()
}

/// The folders above a path, from the outermost, and then the path.
fn with_folders(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.find_iter("/").chain([path.len()]).map(|end| &path[..end])
}

pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
}
