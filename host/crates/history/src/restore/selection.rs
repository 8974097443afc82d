//! Which files a restore is about.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

use gix::bstr::ByteSlice;

use super::judge::Reason;
use super::spelling::Case;
use super::{database, with_folders};
use crate::{Change, Reader, Result, Skipped, Snapshot};

#[derive(Debug, Clone, PartialEq)]
pub enum Selection {
    Everything,
    /// A folder stands for all in it.
    Paths(BTreeSet<Vec<u8>>),
    Files(BTreeSet<Vec<u8>>),
}

impl Selection {
    /// No paths stand for all, and so does the root's, which is empty.
    pub fn of_paths(paths: &[Vec<u8>]) -> Self {
        if paths.is_empty() || paths.iter().any(Vec::is_empty) {
            Self::Everything
        } else {
            Self::Paths(paths.iter().cloned().collect())
        }
    }

    pub fn holds(&self, path: &[u8]) -> bool {
        match self {
            Self::Everything => true,
            Self::Paths(paths) => with_folders(path).any(|path| paths.contains(path)),
            Self::Files(files) => files.contains(path),
        }
    }

    fn keyed(&self, case: Case) -> Self {
        let keys = |paths: &BTreeSet<Vec<u8>>| paths.iter().map(|path| case.key(path)).collect();
        match self {
            Self::Everything => Self::Everything,
            Self::Paths(paths) => Self::Paths(keys(paths)),
            Self::Files(files) => Self::Files(keys(files)),
        }
    }

    /// What is selected and yet beyond a restore, since `target` does not hold it.
    pub fn beyond_reach(
        &self,
        root: &Path,
        reader: &Reader,
        now: &Snapshot,
        target: &Snapshot,
    ) -> Result<Vec<Skipped>> {
        let on_disk = |path: &[u8]| root.join(path.to_path_lossy()).symlink_metadata();
        let is_untouched = |found: Metadata| {
            let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            found.is_dir() || modified.is_some_and(|time| time.as_secs().cast_signed() < target.time)
        };
        let unsaved = target.skipped.iter().filter(|file| self.holds(&file.path));
        let mut beyond =
            Vec::from_iter(unsaved.filter(|file| !on_disk(&file.path).is_ok_and(is_untouched)).map(|file| {
                Skipped {
                    path: file.path.clone(),
                    reason: format!("{}: {}", Reason::SkippedInTarget, file.reason),
                }
            }));
        let Self::Paths(named) = self else { return Ok(beyond) };
        for path in named.iter().filter(|path| !target.could_not_save(path)) {
            if reader.find(target.tree, path)?.is_none() && reader.find(now.tree, path)?.is_none() {
                beyond.push(Skipped { path: path.as_slice().into(), reason: Reason::NeverSaved.to_string() });
            }
        }
        Ok(beyond)
    }

    /// What leads from `now` to `target` for these files, and for those that cannot be parted from them:
    /// the rest of a database, and another spelling of the same name.
    pub fn changes(
        &self,
        root: &Path,
        reader: &Reader,
        now: Option<&Snapshot>,
        target: &Snapshot,
    ) -> Result<Vec<Change>> {
        let case = Case::of(root);
        let keyed = self.keyed(case);
        let is_selected = |path: &[u8]| keyed.holds(&case.key(path));
        let is_of_selected_database = |path: &[u8]| {
            let members = database::members(path);
            members.iter().any(|member| is_selected(member))
                && database::is_database(&members, root, reader, target)
        };
        let mut changes = reader.changes(now.map(|now| now.tree), Some(target.tree))?;
        changes.retain(|change| is_selected(&change.path) || is_of_selected_database(&change.path));
        Ok(changes)
    }
}
