//! Snapshots and changed files in the API's terms.

use shadowlens_api::Listed;
use shadowlens_api::timeline::{FileChange, FileChangeKind, SnapshotKind, Stamp, Summary};
use shadowlens_history::{Change, ChangeKind, Snapshot, is_within};

const NAMES_IN_SUMMARY: usize = 3;

pub fn stamp(snapshot: &Snapshot) -> Stamp {
    Stamp { snapshot: snapshot.id.to_string(), time: snapshot.time, title: snapshot.note.title.clone() }
}

pub fn snapshot_kind(snapshot: &Snapshot) -> SnapshotKind {
    snapshot.note.kind.name().to_owned().into()
}

pub fn file_change(change: &Change) -> FileChange {
    let kind = match change.kind() {
        ChangeKind::Added => FileChangeKind::Added,
        ChangeKind::Modified => FileChangeKind::Modified,
        ChangeKind::Removed => FileChangeKind::Removed,
    };
    FileChange { path: change.path.to_string(), change: kind }
}

pub fn summary(changes: &[Change]) -> Summary {
    let listed = |kind: ChangeKind| {
        let of_kind: Vec<_> = changes.iter().filter(|change| change.kind() == kind).collect();
        Listed::first(NAMES_IN_SUMMARY, of_kind.iter().map(|change| change.path.to_string()))
    };
    Summary {
        removed: listed(ChangeKind::Removed),
        changed: listed(ChangeKind::Modified),
        added: listed(ChangeKind::Added),
    }
}

/// No paths stand for all.
pub fn is_among(change: &Change, paths: &[String]) -> bool {
    paths.is_empty() || paths.iter().any(|path| is_within(&change.path, path.as_bytes()))
}
