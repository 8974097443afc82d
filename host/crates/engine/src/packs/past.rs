//! What a pack tells of the project's own git and of its checkpoints.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use shadowlens_api::Listed;
use shadowlens_api::pack::{Basis, Change, ChangedFile, Past};
use shadowlens_history::{Filter, Kind, ObjectId, OwnCommits, Reader, Snapshot};
use shadowlens_inspect::File;

use crate::failure::Result;
use crate::inspecting::{Inspected, list};

const CHANGES: usize = 100;
/// Snapshots that are looked through for checkpoints.
const SNAPSHOTS: usize = 2000;
const FILES_LISTED: usize = 50;
const NOT_ALLOWED: &str = "the policy does not grant it";

pub struct OwnGit {
    root: PathBuf,
    /// With the commit that is checked out, or why it is not read.
    found: std::result::Result<Option<(OwnCommits, ObjectId)>, String>,
}

impl OwnGit {
    pub fn open(root: &Path, is_allowed: bool) -> Self {
        let found = if is_allowed {
            OwnCommits::at_head(root).map_err(|it| it.to_string())
        } else {
            Err(NOT_ALLOWED.to_owned())
        };
        Self { root: root.to_owned(), found }
    }

    pub fn is_allowed(&self) -> bool {
        self.found.is_ok()
    }

    fn head(&self) -> Option<&(OwnCommits, ObjectId)> {
        self.found.as_ref().ok()?.as_ref()
    }

    pub fn basis(&self, snapshot: &Snapshot) -> Basis {
        Basis {
            snapshot: snapshot.id.to_string(),
            commit: self.head().map(|(_, head)| head.to_string()),
            branch: self.head().and_then(|(own, _)| own.branch()),
            generator: concat!("shadowlens ", env!("CARGO_PKG_VERSION")).to_owned(),
        }
    }

    /// Those with one parent that touch the project, newest first.
    pub fn commits(&self) -> Result<Vec<Change>> {
        let Some((own, head)) = self.head() else { return Ok(Vec::new()) };
        let (reader, folder) = own.reader();
        let all = own
            .recent(*head, CHANGES)?
            .into_iter()
            .rev()
            .map(|id| change(&reader, &reader.snapshot(id)?, &folder));
        all.filter(|it| it.as_ref().map_or(true, |it| it.files.total > 0)).collect()
    }

    pub fn past(&self, inspected: &Inspected<'_>) -> Result<Past> {
        let mut uncommitted = Listed::default();
        if let Some((own, head)) = self.head() {
            let ((reader, folder), filter) = (own.reader(), Filter::load(&self.root)?);
            let mut committed = list(&reader, reader.folder(reader.snapshot(*head)?.tree, &folder)?)?;
            let is_unsaved = |path: &str| {
                inspected.snapshot.skipped.iter().any(|it| it.path == path) || filter.keeps_back(path)
            };
            committed.retain(|file| {
                inspected.files.binary_search_by(|it| it.path.cmp(&file.path)).is_ok()
                    || !is_unsaved(&file.path)
            });
            uncommitted = differences(&committed, &inspected.files);
        }
        Ok(Past {
            commits: self.commits()?,
            checkpoints: inspected.blobs.with(|reader| checkpoints(reader, &inspected.snapshot))?,
            uncommitted,
            git_unread: self.found.as_ref().err().cloned(),
        })
    }
}

pub fn checkpoints(reader: &Reader, newest: &Snapshot) -> Result<Vec<Change>> {
    let all = reader
        .ancestry(newest.clone())
        .take(SNAPSHOTS)
        .filter(|it| it.as_ref().map_or(true, |it| it.note.kind == Kind::Checkpoint));
    all.take(CHANGES).map(|it| change(reader, &it?, "")).collect()
}

fn change(reader: &Reader, commit: &Snapshot, folder: &str) -> Result<Change> {
    let before =
        commit.parent.map(|id| reader.folder(reader.snapshot(id)?.tree, folder)).transpose()?.flatten();
    let files = reader.changes(before, reader.folder(commit.tree, folder)?)?;
    Ok(Change {
        hash: commit.id.to_string(),
        date: format!("{:.10}", Timestamp::from_second(commit.time).unwrap_or_default().to_string()),
        title: commit.note.title.clone(),
        files: Listed::first(FILES_LISTED, files.iter().map(|it| it.path.to_string())),
    })
}

pub fn differences(before: &[File], after: &[File]) -> Listed<ChangedFile> {
    let contents = |files: &[File]| BTreeMap::from_iter(files.iter().map(|it| (it.path.clone(), it.id)));
    Listed::first(FILES_LISTED, super::folder::changed(contents(before), contents(after)).into_iter())
}
