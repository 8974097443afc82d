//! What a range did to each file, for the guest to judge and word.

use serde::{Deserialize, Serialize};

use crate::answer_types;

answer_types! {
    pub struct FileStat {
        pub status: FileStatus,
        /// Lines. A binary file has neither count.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub added: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub removed: Option<u64>,
        /// Its earlier path.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub was: Option<String>,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum FileStatus { Deleted, Added, Moved, Modified }

    /// What a file that is no hand-written code is for.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Purpose {
        Database,
        Containers,
        Ci,
        Rules,
        Dependencies,
        Configuration,
        Scripts,
        Templates,
        Docs,
        Translations,
        Assets,
        Other,
        Generated,
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileFacts {
    pub path: String,
    pub stat: FileStat,
    /// `None` for hand-written code.
    pub purpose: Option<Purpose>,
    pub is_test: bool,
    pub is_lock: bool,
    /// As git prints it, in whole lines.
    pub diff: String,
    pub is_cut: bool,
    /// The changed lines that lie in no symbol and import nothing: those of the base, and those of the head.
    pub top_level: [Vec<u32>; 2],
    pub dependencies: Vec<DependencyChange>,
    /// Why a manifest's dependencies could not be compared.
    pub unread: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DependencyChange {
    pub name: String,
    /// Versions as they are written, which may be empty. `None` on the side that lacks the dependency.
    pub before: Option<String>,
    pub after: Option<String>,
    /// In the head.
    pub line: Option<u32>,
}

impl FileStat {
    pub fn lines(&self) -> u64 {
        self.added.unwrap_or(0) + self.removed.unwrap_or(0)
    }

    /// Such as `+3 -1`.
    pub fn counts(&self) -> String {
        match (self.added, self.removed) {
            (Some(added), Some(0)) => format!("+{added}"),
            (Some(0), Some(removed)) => format!("-{removed}"),
            (Some(added), Some(removed)) => format!("+{added} -{removed}"),
            _ => "binary".to_owned(),
        }
    }
}
