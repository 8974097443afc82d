//! A project's memory: the routes below `/memory`. Their fields are in snake case, since entries go
//! unchanged into answers and exports.

mod briefing;
mod entry;

pub use briefing::*;
pub use entry::*;
use serde::{Deserialize, Serialize};

use crate::{Listed, snake_types};

/// The code that an entry is about, as typed.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub files: Vec<String>,
    pub symbols: Vec<String>,
}

/// `POST /memory/add`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Add {
    pub content: Content,
    pub about: About,
    pub author: String,
}

/// `POST /memory/amend`. All of it is done, or none.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Amend {
    pub id: String,
    pub status: Option<Status>,
    pub outcome: Option<Outcome>,
    pub lessons: Vec<String>,
    pub confidence: Option<f64>,
    pub superseded_by: Option<String>,
    /// The codes of the causes that were looked at.
    pub acknowledge: Vec<String>,
    pub forget: Option<bool>,
    /// Ties it to this code as it is now.
    pub about: Option<About>,
}

/// `POST /memory/recall`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recall {
    /// Words that must all occur, or an id.
    pub query: Option<String>,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    pub file: Option<String>,
    pub limit: usize,
    pub offset: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recalled {
    pub entries: Listed<Entry>,
}

/// `POST /memory/session`: sums up a session, and stores its outcome.
#[derive(Debug, Serialize, Deserialize)]
pub struct CloseSession {
    /// Default: the latest.
    pub session_id: Option<String>,
    pub outcome: Option<String>,
    pub author: String,
}

snake_types! {
    pub struct Remembered {
        pub entry: Entry,
        /// False if the memory had it so already.
        pub changed: bool,
        /// The entry that this one took the place of.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub superseded: Option<String>,
        pub related: Vec<Entry>,
    }

    pub struct SessionSummary {
        /// None if the project has had no session.
        pub work: Option<Work>,
        /// What was remembered during it, with its outcome.
        pub carried_forward: Listed<Entry>,
    }
}

/// `POST /admin/memory/import`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    pub file: String,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub added: u64,
    /// Their ids.
    pub corrected: Vec<String>,
    pub unchanged: u64,
}

/// `POST /admin/memory/erase`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Erase {
    pub ids: Vec<String>,
}

/// `POST /admin/memory/export`, and the file that holds it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub version: u32,
    /// Oldest first.
    pub entries: Vec<Entry>,
}
