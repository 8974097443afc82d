//! What a pack tells of the project's own git and of its checkpoints.

use std::collections::BTreeMap;

use jiff::Timestamp;
use shadowlens_api::Listed;
use shadowlens_api::pack::{Basis, Change, ChangedFile, Past};
use shadowlens_history::{Filter, Kind, Location, ObjectId, OwnCommits, Reader, Snapshot};
use shadowlens_inspect::File;

use crate::failure::Result;
use crate::inspect::files::{Inspected, list};
use crate::memory::Counting;

const CHANGES: usize = 100;
/// Snapshots that are looked through for checkpoints.
const SNAPSHOTS: usize = 2000;
const FILES_LISTED: usize = 50;

#[derive(Debug, thiserror::Error)]
enum Unread {
    #[error("the policy does not grant it")]
    NotGranted,
    #[error(transparent)]
    Failed(shadowlens_history::Error),
}

pub struct OwnGit {
    location: Location,
    /// With the commit that is checked out, or why it is not read.
    found: std::result::Result<Option<(OwnCommits, ObjectId)>, Unread>,
}

impl OwnGit {
    pub fn open(location: Location, counting: Counting) -> Self {
        let found = match counting {
            Counting::OwnGitToo => OwnCommits::at_head(&location.root).map_err(Unread::Failed),
            Counting::Snapshots => Err(Unread::NotGranted),
        };
        Self { location, found }
    }

    pub fn counting(&self) -> Counting {
        if self.found.is_ok() { Counting::OwnGitToo } else { Counting::Snapshots }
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
        all.filter(|read| read.as_ref().map_or(true, |commit| commit.files.total > 0)).collect()
    }

    pub fn past(&self, inspected: &Inspected<'_>) -> Result<Past> {
        let mut uncommitted = Listed::default();
        if let Some((own, head)) = self.head() {
            let ((reader, folder), filter) = (own.reader(), Filter::load(&self.location)?);
            let mut committed = list(&reader, reader.folder(reader.snapshot(*head)?.tree, &folder)?)?;
            let is_unsaved = |path: &str| {
                inspected.snapshot.skipped.iter().any(|skipped| skipped.path == path)
                    || filter.keeps_back(path)
            };
            committed.retain(|file| {
                inspected.files.binary_search_by(|saved| saved.path.cmp(&file.path)).is_ok()
                    || !is_unsaved(&file.path)
            });
            uncommitted = differences(&committed, &inspected.files);
        }
        Ok(Past {
            commits: self.commits()?,
            checkpoints: inspected.blobs.with(|reader| checkpoints(reader, &inspected.snapshot))?,
            uncommitted,
            git_unread: self.found.as_ref().err().map(ToString::to_string),
        })
    }
}

pub fn checkpoints(reader: &Reader, newest: &Snapshot) -> Result<Vec<Change>> {
    let all = reader
        .ancestry(newest.clone())
        .take(SNAPSHOTS)
        .filter(|read| read.as_ref().map_or(true, |snapshot| snapshot.note.kind == Kind::Checkpoint));
    all.take(CHANGES).map(|read| change(reader, &read?, "")).collect()
}

fn change(reader: &Reader, commit: &Snapshot, folder: &str) -> Result<Change> {
    let files = reader.changes_of(commit, folder)?;
    Ok(Change {
        hash: commit.id.to_string(),
        date: format!("{:.10}", Timestamp::from_second(commit.time).unwrap_or_default().to_string()),
        title: commit.note.title.clone(),
        files: Listed::first(FILES_LISTED, files.iter().map(|changed| changed.path.to_string())),
    })
}

pub fn differences(before: &[File], after: &[File]) -> Listed<ChangedFile> {
    let contents =
        |files: &[File]| BTreeMap::from_iter(files.iter().map(|file| (file.path.clone(), file.id)));
    Listed::first(FILES_LISTED, super::folder::changed(contents(before), contents(after)).into_iter())
}
