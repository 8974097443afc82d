//! The timeline, for people: the log, diffs, named ranges, and whether any of them changed.

use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::route::{Nothing, Spec, routes};
use crate::turns::LoggedTurn;
use crate::{Listed, answer_types, open_enums};

routes! {
    GetLog(Browse) -> Log = Spec::post("/admin/log");
    GetDiff(Browse) -> Diff = Spec::post("/admin/diff");
    GetRanges(Browse) -> NamedRanges = Spec::post("/admin/ranges");
    /// It saves nothing, so asking every second adds no snapshots.
    GetRevision(Nothing) -> Revision = Spec::post("/admin/pulse");
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Revision {
    /// Changes with every snapshot, session, written word, comment and viewed mark.
    pub revision: String,
    /// Why snapshots fail, if they do.
    pub error: Option<String>,
}

/// The ranges that people ask for by name. Each ends with the files as they are, or where its session ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct NamedRanges {
    /// The last session if nothing came after it, else the work since the last checkpoint, else that checkpoint.
    pub latest: Range,
    pub checkpoint: Range,
    pub today: Range,
    pub session: Option<Range>,
}

answer_types! {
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

open_enums! {
    pub enum SnapshotKind { Initial, Automatic, Pending, SessionStart, Checkpoint, SessionEnd, Restore, Foreign, Git, Commit }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Browse {
    /// For a log, where it ends. For a diff, the default is `HEAD`. For ranges, when today began.
    pub from: Option<String>,
    /// For a log, its newest row. The default is the files as they are.
    pub to: Option<String>,
    pub paths: Vec<String>,
    pub limit: Option<usize>,
    pub offset: usize,
    /// A diff without its text.
    pub names_only: bool,
    /// A diff counts each file's lines.
    pub count_lines: bool,
    /// A log has only the rows that change how often a file holds this text.
    pub search: Option<String>,
    /// A log has only the rows that have each of these words in their title, message, prompt, session or paths.
    pub words: Option<String>,
    /// Each file's diff ends at the last whole line within this size.
    pub max_bytes: Option<usize>,
    pub utc_offset: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Log {
    /// Newest first.
    pub snapshots: Vec<Logged>,
    pub more: bool,
    /// What could not be read, so that the rows lack it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    #[serde(flatten)]
    pub stamp: Stamp,
    /// Its parent in git, which in `HEAD` skips the snapshots beside it.
    pub parent: Option<String>,
    /// The row before it in time. `files` and `summary` tell what changed since that one.
    pub base: Option<String>,
    pub kind: SnapshotKind,
    /// What follows the title.
    pub message: String,
    pub author: String,
    /// Otherwise it lies beside `HEAD`, and expires.
    pub in_head: bool,
    pub files: u64,
    pub summary: Summary,
    /// For a checkpoint that other rows lead up to: all that it names.
    pub work: Option<Work>,
    pub session: Option<LoggedSession>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<LoggedTurn>,
}

/// What happened to how many files, with the first few paths.
#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub removed: Listed<String>,
    pub changed: Listed<String>,
    pub added: Listed<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Work {
    /// The checkpoint, session mark or restore before it.
    pub base: String,
    pub files: u64,
    pub summary: Summary,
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
    /// If they were asked for, and the file is text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<LineCounts>,
    /// For a diff that is cut: nothing changed but LF to CRLF, or back.
    #[serde(default, rename = "onlyLineEnds", skip_serializing_if = "std::ops::Not::not")]
    pub only_line_ends: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct LineCounts {
    pub added: u64,
    pub removed: u64,
}
