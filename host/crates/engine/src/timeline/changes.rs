//! Snapshots and changed files in the API's terms.

use shadowlens_api::timeline::{FileChange, FileChangeKind, SnapshotKind, Stamp};
use shadowlens_history::{Change, ChangeKind, Snapshot, is_within};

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

/// No paths stand for all.
pub fn is_among(change: &Change, paths: &[String]) -> bool {
    paths.is_empty() || paths.iter().any(|path| is_within(&change.path, path.as_bytes()))
}
