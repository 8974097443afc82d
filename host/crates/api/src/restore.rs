//! The way back: restore, undo and purge.

use serde::{Deserialize, Serialize};

use crate::projects::SkippedFiles;
use crate::route::{Spec, routes};
use crate::timeline::{FileChange, Stamp};
use crate::{Listed, answer_types};

routes! {
    RestoreFiles(Restore) -> Restored = Spec::post("/restore").grant("app.restore").writes();
    UndoRestore(Restore) -> Restored = Spec::post("/admin/undo").writes();
    PurgePath(Purge) -> Purged = Spec::post("/admin/purge").writes();
}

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
}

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
