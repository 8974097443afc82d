//! The way back: `POST /restore`, and the routes behind `log`, `diff`, `undo` and `purge`.

use serde::{Deserialize, Serialize};

use crate::projects::SkippedFiles;
use crate::{Listed, answer_types};

/// The body of `POST /restore` and of `POST /admin/undo`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Restore {
    /// Without it, a project that was deleted comes back as it last was.
    pub to: Option<String>,
    pub paths: Vec<String>,
    pub preview: bool,
    pub author: Option<String>,
    /// Seconds east of UTC, for a time that names no zone.
    pub utc_offset: i32,
}

answer_types! {
    pub struct Restored {
        pub to: Stamp,
        pub preview: bool,
        pub changed: Listed<FileChange>,
        pub skipped: SkippedFiles,
        /// The snapshot that takes it all back. None for a preview.
        pub undo: Option<String>,
        /// Ignored paths that stay out of snapshots, though the restored ignore files let them in.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub withheld: Vec<String>,
    }

    pub struct Stamp {
        pub snapshot: String,
        /// Seconds since the Unix epoch.
        pub time: i64,
        pub title: String,
    }

    pub struct FileChange {
        pub path: String,
        pub change: FileChangeKind,
    }

    #[derive(Copy)]
    pub enum FileChangeKind {
        Added,
        Modified,
        Removed,
    }
}

/// The body of `POST /admin/log` and of `POST /admin/diff`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Browse {
    /// For a log, where it ends. For a diff, the default is `HEAD`.
    pub from: Option<String>,
    /// The default is the files as they are.
    pub to: Option<String>,
    pub paths: Vec<String>,
    pub limit: Option<usize>,
    pub offset: usize,
    /// A diff without its text.
    pub names_only: bool,
    /// Each file's diff ends at the last whole line within this size.
    pub max_bytes: Option<usize>,
    pub utc_offset: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Log {
    /// Newest first.
    pub snapshots: Vec<Logged>,
    pub more: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    #[serde(flatten)]
    pub stamp: Stamp,
    pub parent: Option<String>,
    pub kind: String,
    /// What follows the title.
    pub message: String,
    pub author: String,
    /// Otherwise it lies beside `HEAD`, and expires.
    pub in_head: bool,
    pub files: u64,
    pub session: Option<LoggedSession>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoggedSession {
    pub id: String,
    pub description: String,
    pub author: String,
    pub base: String,
    /// None while it is open.
    pub head: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Diff {
    pub from: Option<Stamp>,
    pub to: Stamp,
    pub files: Listed<FileDiff>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileDiff {
    #[serde(flatten)]
    pub file: FileChange,
    pub diff: String,
    #[serde(default)]
    pub cut: bool,
}

/// The body of `POST /admin/purge`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Purge {
    pub path: String,
    pub preview: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Purged {
    pub snapshots: u64,
    /// Other paths that have had the same content.
    pub copies: Vec<String>,
    /// Mirrors of earlier histories at the same path, which were not looked at.
    pub other_histories: Vec<String>,
}
