//! Private copies of secrets and ignored config files. No route here has a grant, and none answers with content.

use serde::{Deserialize, Serialize};

use crate::projects::SkippedFile;
use crate::route::{Nothing, Spec, routes};
use crate::timeline::{FileChangeKind, Stamp};

routes! {
    ListPrivate(Nothing) -> PrivateFiles = Spec::post("/admin/private");
    ClaimPrivate(TypedRestore) -> Claim = Spec::post("/admin/private/claim");
    RestorePrivate(PrivateRestore) -> PrivateRestored = Spec::post("/admin/private/restore").writes();
    UndoPrivate(PrivateUndo) -> PrivateUndone = Spec::post("/admin/private/undo").writes();
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateFiles {
    pub is_on: bool,
    pub folder: String,
    pub kept: Vec<String>,
    pub not_kept: Vec<SkippedFile>,
}

/// The arguments of `shadowlens restore`, whose first may be a moment or a path.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TypedRestore {
    /// `None` if all are paths.
    pub first: Option<String>,
    /// Each argument, read as a path from the project's root.
    pub paths: Vec<String>,
    pub utc_offset: i32,
}

/// Which arguments mean private files.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub positions: Vec<usize>,
    pub starts_with_moment: bool,
    pub when: When,
    /// The snapshot that was meant, or the newest. `None` if nothing is claimed.
    pub to: Option<Stamp>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum When {
    /// The newest version that differs from the file.
    #[default]
    Last,
    Snapshot(String),
    Time(i64),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateRestore {
    /// These become as they were at `when`.
    pub named: Vec<String>,
    pub when: When,
    /// The history's part of this restore, if it has one.
    pub beside: Option<Beside>,
    pub preview: bool,
}

/// At these paths, private files come back only if they are missing.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Beside {
    pub snapshot: String,
    /// None stand for all.
    pub paths: Vec<String>,
    pub changed_files: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateRestored {
    pub changed: Vec<PrivateChange>,
    pub skipped: Vec<SkippedFile>,
    /// Of an undo: the files that were edited after the restore.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overwritten: Vec<String>,
    /// Why the private copies could not be looked at.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PrivateChange {
    pub path: String,
    pub change: FileChangeKind,
    /// When that version was kept. A removal has none.
    pub time: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateUndo {
    pub preview: bool,
    /// The history's part was undone just now.
    pub follows_history: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "part", rename_all = "camelCase")]
pub enum PrivateUndone {
    /// The last restore wrote no private file.
    Nothing {},
    Alone {
        to: Stamp,
        restored: PrivateRestored,
    },
    WithHistory {
        restored: PrivateRestored,
    },
}
