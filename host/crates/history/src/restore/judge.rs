//! Whether what is on disk lets one step be taken. Nothing here writes.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

use super::entries::version_at;
use super::plan::Step;
use super::spelling::Case;
use crate::filter::{Filter, is_linked_worktree};
use crate::{Change, if_present};

/// Each completes "It was skipped because …".
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum Reason {
    #[error("its name is not valid here")]
    InvalidName,
    #[error("it is part of a git directory, or a submodule whose files were not saved")]
    BelongsToGit,
    #[error("it was there then, but could not be saved")]
    SkippedInTarget,
    #[error(
        "that snapshot does not hold it, and it is not saved now: it is ignored, too large or an empty folder"
    )]
    NeverSaved,
    #[error("a link or file stands where its folder was")]
    FolderReplaced,
    #[error("it lies in a linked git worktree")]
    InLinkedWorktree,
    #[error("what is there now is in no snapshot, so it could not be brought back")]
    Unsaved,
    #[error("it changed during the restore")]
    Changed,
    #[error("a folder with files that stay stands there")]
    FolderInTheWay,
    #[error("ignore rules leave it out, so the change could not be undone")]
    Ignored,
    #[error(
        "a program has it open for writing, and would lose what it writes next; close that and restore again"
    )]
    BeingWritten,
    #[error("a program has this SQLite database open; close that and restore again")]
    DatabaseInUse,
    #[error(
        "this SQLite database is sound only together with its -wal or -journal file, and not all of them can be restored"
    )]
    DatabaseIncomplete,
    #[error("it was a symbolic link, which Shadowlens cannot make on this system")]
    NoLinks,
    #[error("another program has it open; close that and restore again")]
    HeldOpen,
    #[error("it cannot be written: {0}")]
    Unwritable(io::ErrorKind),
}

/// Why a path is left as it is.
pub(super) enum Obstacle {
    Because(Reason),
    AlreadyRestored,
}

impl From<Reason> for Obstacle {
    fn from(reason: Reason) -> Self {
        Self::Because(reason)
    }
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Self {
        if shadowlens_platform::is_held_open(&error) {
            Reason::HeldOpen
        } else {
            Reason::Unwritable(error.kind())
        }
        .into()
    }
}

/// Holds back the other files of a database if one of them is held back.
pub(super) fn all_or_none<T>(verdicts: Vec<Result<T, Obstacle>>) -> Vec<Result<T, Obstacle>> {
    if !verdicts.iter().any(|verdict| matches!(verdict, Err(Obstacle::Because(_)))) {
        return verdicts;
    }
    verdicts.into_iter().map(|verdict| verdict.and(Err(Reason::DatabaseIncomplete.into()))).collect()
}

/// Where a step may write, and what stands there.
pub(super) struct Place {
    pub path: PathBuf,
    pub found: Option<Metadata>,
}

pub(super) struct Judge<'a> {
    root: &'a Path,
    /// `None` where the rules that will hold are not known yet.
    filter: Option<Filter>,
    /// In a preview: what would have been removed by now.
    removed: HashSet<Vec<u8>>,
    pub case: Case,
}

impl<'a> Judge<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, filter: None, removed: HashSet::new(), case: Case::of(root) }
    }

    pub fn obey(&mut self, filter: Filter) {
        self.filter = Some(filter);
    }

    pub fn assume_removed(&mut self, path: &Path) {
        self.removed.insert(self.case.key(path.as_os_str().as_encoded_bytes()));
    }

    /// A verdict for each of its changes.
    pub fn admit_all(&self, step: &Step) -> Vec<Result<Place, Obstacle>> {
        let verdict = |change| step.barred.map_or_else(|| self.admit(change), |reason| Err(reason.into()));
        all_or_none(step.changes.iter().map(verdict).collect())
    }

    pub fn admit(&self, change: &Change) -> Result<Place, Obstacle> {
        let relative = change.path.to_path_lossy();
        self.check_way(&relative)?;
        let path = self.root.join(&relative);
        let found = if_present(path.symlink_metadata())?.filter(|_| !self.is_within_removed(&path));
        let place = Place { path, found };
        self.check_nothing_is_lost(change, &place)?;
        let folder_is_new = place.path.parent().is_some_and(|folder| self.is_within_removed(folder));
        if !folder_is_new && self.filter.as_ref().is_some_and(|filter| !filter.would_store(&relative)) {
            return Err(Reason::Ignored.into());
        }
        Ok(place)
    }

    /// All that stands above the path must be plain folders of this project.
    pub fn check_way(&self, relative: &Path) -> Result<(), Obstacle> {
        let above = relative.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        let above = Vec::from_iter(above.map(|folder| self.root.join(folder)));
        for folder in above.iter().rev().take_while(|folder| !self.is_removed(folder)) {
            match if_present(folder.symlink_metadata())? {
                Some(found) if !found.is_dir() => return Err(Reason::FolderReplaced.into()),
                Some(_) if is_linked_worktree(folder) => return Err(Reason::InLinkedWorktree.into()),
                _ => {}
            }
        }
        Ok(())
    }

    fn check_nothing_is_lost(&self, change: &Change, Place { path, found }: &Place) -> Result<(), Obstacle> {
        match (change.before, found) {
            (Some(saved), _) if version_at(path)? == Some(saved) => Ok(()),
            (Some(_), _) => Err(Reason::Changed.into()),
            (None, None) => Ok(()),
            (None, Some(found)) if found.is_dir() => {
                if self.holds_nothing(path)? {
                    Ok(())
                } else {
                    Err(Reason::FolderInTheWay.into())
                }
            }
            (None, Some(_)) if version_at(path)? == change.after => Err(Obstacle::AlreadyRestored),
            (None, Some(_)) => Err(Reason::Unsaved.into()),
        }
    }

    fn is_within_removed(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.is_removed(above))
    }

    fn is_removed(&self, path: &Path) -> bool {
        self.removed.contains(&self.case.key(path.as_os_str().as_encoded_bytes()))
    }

    fn holds_nothing(&self, folder: &Path) -> io::Result<bool> {
        fs::read_dir(folder)?.try_fold(true, |is_empty, entry| {
            let entry = entry?;
            Ok(is_empty
                && (self.is_removed(&entry.path())
                    || (entry.file_type()?.is_dir() && self.holds_nothing(&entry.path())?)))
        })
    }
}
