//! Records a project's files as commits in a shadow git directory, and reads them back.
//!
//! Invariant: but for a restore, it writes only that directory and the pointer to it. The project's own repository stays as
//! it was but for one line in `info/exclude`, and no configuration of either is obeyed.
//!
//! A ref moves last, once its objects are on disk. A crash can strand objects, but cannot publish
//! half a snapshot.
//!
//! Files are read one by one: an edit that spans several may be caught partway. The next snapshot
//! records the rest.

mod attachments;
mod commit;
mod compose;
mod copies;
mod diff;
mod filter;
mod git_moves;
mod global_ignore;
mod history;
mod ignore_file;
mod index;
mod known_files;
mod location;
mod mirror;
mod moving;
mod open_packs;
mod own_commits;
mod own_layout;
mod own_repo;
mod pack;
mod private_files;
mod purge;
mod purge_journal;
mod reader;
mod refs;
mod remembered;
mod repack;
mod restore;
mod scan;
mod sink;
mod snapshot;
mod split_index;
mod stamp;
mod store;
#[cfg(test)]
mod tests;
mod thinning;
mod timeline;
mod tree;
mod withheld;

use std::io;
use std::path::{Path, PathBuf};

pub use commit::{Line, Recorded};
pub use compose::Content;
pub use copies::{End, OwnRange};
pub use diff::{FileSides, hunks, is_binary};
pub use filter::{Filter, exclude_patterns, is_linked_worktree};
pub use git_moves::Checkout;
pub use gix::ObjectId;
pub use history::{History, Limits};
pub use known_files::KnownFiles;
pub use location::{Location, Standing, holds_store};
pub use moving::{copy_store, remove_old_store};
pub use open_packs::close_idle_packs;
pub use own_commits::OwnCommits;
pub use own_repo::{exclude_store, store_is_tracked};
pub use private_files::{LeftOut, Privacy, PrivateRules};
pub use purge::Purged;
pub use reader::{Change, ChangeKind, Reader, Version};
pub use repack::Repacker;
pub use restore::{
    Plan, Restored, Selection, database_with, is_ignore_file, is_on_disk, is_within, path_from_text,
    path_to_text,
};
pub use scan::Scope;
pub use snapshot::{Kind, Note, Skipped, Snapshot};
pub use stamp::Stamp;
pub use store::{check_root, check_store};
pub use thinning::Versions;
pub use timeline::Step;

pub const STORE_DIR: &str = ".shadowgit.git";
pub const IGNORE_FILE: &str = ".shadowgit-ignore";

const HASH: gix::hash::Kind = gix::hash::Kind::Sha1;

/// Each message names the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The folder {} does not exist. If it was deleted, `shadowlens restore --project` with this path brings it back; if it was moved, run `shadowlens track` there; if it is gone for good, run `shadowlens untrack` with this path.", root.display())]
    ProjectGone { root: PathBuf },
    #[error("{} has no history ({STORE_DIR} is missing). Run `shadowlens track` there, which brings back the mirror if there is one.", root.display())]
    NoStore { root: PathBuf },
    #[error("{} is not the folder that was tracked at this path, so the earlier one's history is not used for it. Run `shadowlens track` there to start its own. If it is the same project, `shadowlens track --history {}` there goes on with that history.", root.display(), history.display())]
    Replaced { root: PathBuf, history: PathBuf },
    #[error("The history of {}, {}, is missing. Run `shadowlens track` there to start a new one.", root.display(), store.display())]
    StoreGone { root: PathBuf, store: PathBuf },
    #[error("Cannot track {}: it is {what}. Name the folder of one project.", root.display())]
    TooWide { root: PathBuf, what: &'static str },
    #[error("The history {} cannot be used: {why}. It was left as it is. Move it away and run `shadowlens track` to start a new one.", store.display())]
    Untrusted { store: PathBuf, why: String },
    #[error("The history {} has format version {found}, which is newer than this Shadowlens. Update Shadowlens.", store.display())]
    NewerFormat { store: PathBuf, found: String },
    #[error("The history {} is damaged: {cause}. Run `shadowlens track` there to mend it from the project's files, and its mirror if it has one. If that fails, `git fsck` in it shows what is missing, and `shadowlens untrack --delete` lets you start anew.", store.display())]
    Damaged { store: PathBuf, cause: String },
    #[error("{} is not UTF-8 text, so what to leave out of snapshots is unknown and none is taken. Save it as UTF-8.", path.display())]
    IgnoreFileEncoding { path: PathBuf },
    #[error("Cannot use {}: {cause}. Check its permissions and that the disk has room.", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error(
        "No snapshot has a hash that begins with {0:?}. The timeline, `shadowlens log` and git_command `log` list them."
    )]
    UnknownSnapshot(String),
    #[error("Several snapshots have a hash that begins with {0:?}. Give more of it.")]
    AmbiguousSnapshot(String),
    #[error("The history {} could not be repacked, and grows meanwhile: {cause}. Check that git is on the PATH and the disk has room.", store.display())]
    Repack { store: PathBuf, cause: io::Error },
    #[error(
        "Cannot read {revision:?} from the project's own git: {cause}. Name a commit that it has; in CI, fetch it first."
    )]
    UnknownRevision { revision: String, cause: String },
    #[error("Cannot read the project's own git in {}: {cause}.", git_dir.display())]
    UnreadableOwnGit { git_dir: PathBuf, cause: String },
}

impl Error {
    /// For `map_err`.
    fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// The id that git gives this content.
pub fn blob_id(content: &[u8]) -> [u8; 20] {
    let id = gix::objs::compute_hash(HASH, gix::objs::Kind::Blob, content);
    id.ok().and_then(|id| id.as_bytes().try_into().ok()).unwrap_or_default()
}

/// `None` where there is no such file.
fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// The bytes of a regular file, or `None` if there is none. A pipe of that name cannot block it.
fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.is_file() { if_present(std::fs::read(path)).map_err(Error::io(path)) } else { Ok(None) }
}
