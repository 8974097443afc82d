//! The working set for a task, and what the history tells about its files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Condition, Entry};
use crate::lens::Range;
use crate::{Listed, snake_types};

/// Critical learnings are given whatever the limit, if there are at most this many.
pub const MAX_CRITICAL: usize = 40;

#[derive(Debug, Serialize, Deserialize)]
pub struct ConditionsQuery {
    /// The keys that the caller knows about itself.
    pub keys: Vec<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Conditions {
    /// The distinct ones that can be judged.
    pub conditions: Vec<Condition>,
    /// The values of the unexpired facts that they name.
    pub facts: BTreeMap<String, String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BriefQuery {
    pub task: Option<String>,
    pub files: Vec<String>,
    /// The conditions that hold.
    pub fired: Vec<Condition>,
    pub limit: usize,
    /// Leaves out what has nothing to do with the task or its files.
    pub related_only: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Briefing {
    pub known: WorkingSet,
    pub fragile_files: Listed<Fragile>,
    pub co_change: Listed<Partner>,
    pub mined: Mined,
    /// Of the open session.
    pub work: Option<Work>,
}

/// Each list has the most relevant first.
#[derive(Debug, Serialize, Deserialize)]
pub struct WorkingSet {
    pub learnings: Listed<Entry>,
    /// How many learnings are critical.
    pub critical: usize,
    pub active_decisions: Listed<Entry>,
    pub facts: Listed<Entry>,
    pub stale_assumptions: Listed<Entry>,
    pub failed_attempts: Listed<Entry>,
    /// Decisions, the unacknowledged first.
    pub reviews: Listed<Entry>,
    /// Active decisions of low confidence.
    pub doubtful: Listed<Entry>,
    pub last_outcome: Option<Entry>,
    /// How many entries were left out as unrelated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unrelated: Option<u64>,
}

snake_types! {
    #[derive(Default)]
    pub struct Fragile {
        pub file: String,
        pub restored: u32,
        pub reverted: u32,
        pub reworked: u32,
    }

    /// `partner` changed in `together` of the `changes` of `file`.
    pub struct Partner {
        pub file: String,
        pub partner: String,
        pub together: u32,
        pub changes: u32,
    }

    /// What fragile files and partners were counted from.
    #[derive(Default)]
    pub struct Mined {
        pub commits: u32,
        pub sessions_and_checkpoints: u32,
        /// Why the project's own git was not read, if it has one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub git_unread: Option<String>,
    }

    /// What a session has done.
    pub struct Work {
        pub task: String,
        pub range: Range,
        pub minutes: u64,
        pub files_changed: Listed<String>,
        pub checkpoints: u32,
        /// Without a checkpoint, these two count from its start.
        pub minutes_since_checkpoint: u64,
        pub files_since_checkpoint: u64,
        pub fragile_touched: Listed<Fragile>,
        pub partners_untouched: Listed<Partner>,
    }
}
