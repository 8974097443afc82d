//! What is told of a project's health.

use jiff::Timestamp;
use shadowlens_api::Listed;
use shadowlens_api::projects::{ProjectError, ProjectStatus, SkippedFile, SkippedFiles, SnapshotStamp};
use shadowlens_history::{Reader, Skipped, Snapshot};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

const SKIPPED_LISTED: usize = 20;

/// What a project's history tells without an engine.
pub fn status_on_disk(home: &Home, listing: &Listing) -> ProjectStatus {
    let latest = Reader::open(&super::location(home, listing)).and_then(|reader| reader.latest());
    let error = latest.as_ref().err().map(error_now);
    let latest = latest.ok().flatten();
    ProjectStatus {
        name: listing.name.clone(),
        repo_path: listing.path.clone(),
        last_snapshot: latest.as_ref().map(stamp),
        error,
        polling: None,
        skipped: latest.map(|latest| skipped_files(&latest.skipped)).unwrap_or_default(),
    }
}

pub fn skipped_files(skipped: &[Skipped]) -> SkippedFiles {
    Listed::first(SKIPPED_LISTED, skipped.iter().map(skipped_file))
}

pub fn skipped_file(file: &Skipped) -> SkippedFile {
    SkippedFile { path: file.path.to_string(), reason: file.reason.clone() }
}

pub fn stamp(snapshot: &Snapshot) -> SnapshotStamp {
    SnapshotStamp { commit: snapshot.id.to_string(), time: snapshot.time }
}

pub(super) fn error_now(cause: impl ToString) -> ProjectError {
    ProjectError { message: cause.to_string(), since: Timestamp::now().as_second() }
}
