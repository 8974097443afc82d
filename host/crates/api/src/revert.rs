//! Takes back one turn, checkpoint or session, and keeps later work.

use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::restore::Restored;
use crate::route::{Spec, routes};
use crate::{Listed, answer_types};

routes! {
    RevertChange(Revert) -> Reverted = Spec::post("/revert").grant("app.restore").writes();
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Revert {
    /// A turn, a session, or anything that names a snapshot.
    pub what: String,
    pub paths: Vec<String>,
    pub preview: bool,
    pub author: Option<String>,
    /// Seconds east of UTC, for a time that names no zone.
    pub utc_offset: i32,
    /// From a preview. If the files would now change otherwise, nothing is written and the answer is a new preview.
    pub plan: Option<String>,
    /// In place of `what`: the difference between two snapshots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    /// With `range`: only this part of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hunk: Option<Hunk>,
}

/// One hunk of a file's diff, with the four numbers of its `@@` line.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub path: String,
    /// The file's name at the base, if that is another.
    #[serde(default)]
    pub was: Option<String>,
    pub old_start: usize,
    pub old_lines: usize,
    pub new_start: usize,
    pub new_lines: usize,
}

answer_types! {
    pub struct Reverted {
        /// Such as `turn 7 "Add tax"`.
        pub what: String,
        /// Why its files may not be exactly the assistant's work.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub uncertain: Option<String>,
        /// With any, nothing was written.
        pub conflicts: Listed<Conflict>,
        /// None if there are conflicts.
        pub restored: Option<Restored>,
        /// From the files as they were to the files without the change.
        pub range: Option<Range>,
    }

    pub struct Conflict {
        /// As it is named now.
        pub path: String,
        pub kind: ConflictKind,
        /// The later lines that are in the way.
        pub lines: Listed<LaterLine>,
    }

    #[derive(Copy)]
    pub enum ConflictKind {
        /// The change's lines, or those beside them, were edited since.
        Edited,
        /// The change added the file, and it was edited since.
        AddedThenEdited,
        Removed,
        /// Something else is where a file must come back.
        Occupied,
        /// It is binary or a link, and changed since.
        Unmergeable,
        /// The snapshot before the change could not store it.
        NotStored,
    }

    pub struct LaterLine {
        pub line: u32,
        pub text: String,
        /// None for an edit outside any turn.
        pub turn: Option<u32>,
    }
}

impl std::fmt::Display for ConflictKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Edited => "later work changed the same lines, or those beside them",
            Self::AddedThenEdited => "the change added it, and later work builds on it",
            Self::Removed => "it was removed since",
            Self::Occupied => "something else is now in its place",
            Self::Unmergeable => "it changed since, and is no text that can be merged",
            Self::NotStored => "it could not be stored before the change, so what it held is unknown",
        })
    }
}
