//! The way back: restore, undo and purge.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::projects::SkippedFiles;
use crate::route::{Nothing, Spec, routes};
use crate::timeline::{FileChange, Stamp};
use crate::{Listed, answer_types};

routes! {
    RestoreFiles(Restore) -> Restored = Spec::post("/restore").grant("app.restore").writes();
    UndoRestore(Restore) -> Restored = Spec::post("/admin/undo").writes();
    GetLastRestore(Nothing) -> LastRestore = Spec::post("/admin/undo/last");
    PurgePath(Purge) -> Purged = Spec::post("/admin/purge").writes();
}

/// An unknown field is refused, since a misspelt `paths` would restore everything.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Restore {
    /// Without it, the paths or a deleted project come back as they last were.
    pub to: Option<String>,
    /// One more path, if `to` names no moment. A command line cannot tell which its first word is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_as_path: Option<String>,
    /// One that is not UTF-8 is written in git's quotes.
    pub paths: Vec<String>,
    pub preview: bool,
    pub author: Option<String>,
    /// Seconds east of UTC, for a time that names no zone.
    pub utc_offset: i32,
    /// A preview's `plan`. If other files would change by now, the answer is a new preview.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// For an undo: the `undo` of the restore to take back. By default the last one's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
    /// The server reads it.
    #[serde(skip_serializing)]
    pub repo_path: IgnoredAny,
}

answer_types! {
    /// A snapshot was taken on another branch than is checked out.
    pub struct Branches {
        pub snapshot: String,
        pub current: String,
    }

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
        /// For a preview: send it back to do just this.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub plan: Option<String>,
        /// For an undo: files that were edited after the restore. `undo` holds those edits.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub overwritten: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub branches: Option<Branches>,
    }
}

impl Branches {
    pub fn warning(&self) -> String {
        let Self { snapshot, current } = self;
        format!(
            "That snapshot was taken on {snapshot}, and git is now on {current}. Its files become uncommitted changes \
             there; no branch is switched."
        )
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LastRestore {
    /// Its `undo`. None if there was no restore, or the last one was undone.
    pub undo: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Purge {
    pub path: String,
    pub preview: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Purged {
    pub snapshots: u64,
    /// How many files had private copies.
    #[serde(default)]
    pub private_files: u64,
    /// Other paths that have had the same content.
    pub copies: Vec<String>,
    /// Mirrors of earlier histories at the same path, which were not looked at.
    pub other_histories: Vec<String>,
}
