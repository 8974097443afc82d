//! When a file or symbol changed.

use serde::{Deserialize, Serialize};

use crate::answer_types;
use crate::lens::Change;
use crate::route::{MAP_PATIENCE, Spec, routes};
use crate::timeline::SnapshotKind;

routes! {
    GetHistory(HistoryQuery) -> HistoryAnswer = Spec::get("/history").grant("app.history").patience(MAP_PATIENCE);
    /// It goes on into the commits of the project's own git from before the first snapshot.
    GetHistoryWithGit(HistoryQuery) -> HistoryAnswer =
        Spec::get("/git/history").grant("app.git.history").patience(MAP_PATIENCE);
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HistoryQuery {
    pub symbol: Option<String>,
    pub file: Option<String>,
    pub since: Option<String>,
    pub limit: u32,
    /// Seconds east of UTC, for a time that names no zone.
    pub utc_offset: i32,
}

answer_types! {
    pub struct HistoryAnswer {
        /// Newest first.
        pub entries: Vec<Entry>,
        /// If older snapshots were not looked at: the newest of them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stopped_at: Option<String>,
        /// Why the commits from before the first snapshot were not read, or not to their end.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub git_unread: Option<String>,
    }

    pub struct EntryTurn {
        pub id: u32,
        pub client: String,
        /// Its first line.
        pub prompt: Option<String>,
    }

    pub struct Entry {
        pub snapshot: String,
        /// ISO 8601, with an offset.
        pub time: String,
        /// `checkpoint`, `automatic`, `pending`, `initial`, `session-start`, `session-end`, `restore`, `git` or `foreign`;
        /// or `commit`, when `snapshot` is a commit of the project's own git.
        pub kind: SnapshotKind,
        pub title: String,
        pub author: String,
        /// What the session that it belongs to was for.
        pub session: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub turn: Option<EntryTurn>,
        /// With no file or symbol asked for, the first of the files that changed.
        pub file: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbol: Option<String>,
        pub change: Change,
        /// The earlier name or path, if it had another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub was: Option<String>,
        pub diff: String,
    }
}
