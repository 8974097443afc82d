//! A project's memory. Its fields are in snake case, since entries go unchanged into answers and
//! exports. Under `/git` the project's own git is counted too.

mod briefing;
mod entry;

pub use briefing::*;
pub use entry::*;
use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::route::{Nothing, Spec, routes};
use crate::{Listed, snake_types};

routes! {
    AddEntry(Add) -> Remembered = Spec::post("/memory/add").grant("app.memory.add").writes();
    AmendEntry(Amend) -> Remembered = Spec::post("/memory/amend").grant("app.memory.amend").writes();
    RecallEntries(Recall) -> Recalled = Spec::post("/memory/recall").grant("app.memory.recall");
    GetTiedEntries(Touched) -> Recalled = Spec::post("/memory/tied").grant("app.memory.tied");
    GetConditions(ConditionsQuery) -> Conditions = Spec::post("/memory/conditions").grant("app.memory.conditions");
    GetBriefing(BriefQuery) -> Briefing = Spec::post("/memory/brief").grant("app.memory.brief");
    GetBriefingWithGit(BriefQuery) -> Briefing = Spec::post("/git/memory/brief").grant("app.git.memory.brief");
    SumUpSession(CloseSession) -> SessionSummary = Spec::post("/memory/session").grant("app.memory.session").writes();
    SumUpSessionWithGit(CloseSession) -> SessionSummary =
        Spec::post("/git/memory/session").grant("app.git.memory.session").writes();
    ExportMemory(Nothing) -> Export = Spec::post("/admin/memory/export");
    ImportMemory(Import) -> Imported = Spec::post("/admin/memory/import").writes();
    EraseEntries(Erase) -> Nothing = Spec::post("/admin/memory/erase").writes();
}

/// The code that an entry is about, as typed.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub files: Vec<String>,
    pub symbols: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Add {
    pub content: Content,
    pub about: About,
    pub author: String,
}

/// All of it is done, or none.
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

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recall {
    /// Words that must all occur, or an id.
    pub query: Option<String>,
    /// One of the words is enough.
    pub any_word: bool,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    pub file: Option<String>,
    pub limit: usize,
    pub offset: usize,
}

/// Code that is about to be edited, or was.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Touched {
    /// Each is a file, with a symbol's whole name if only that one is meant.
    pub places: Vec<(String, Option<String>)>,
    /// And all that changed in it.
    pub range: Option<Range>,
    pub critical_only: bool,
    /// An entry that this client was lately given under the same name is not given again.
    pub occasion: Option<String>,
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recalled {
    pub entries: Listed<Entry>,
}

/// Sums up a session, and stores its outcome.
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

#[derive(Debug, Serialize, Deserialize)]
pub struct Erase {
    pub ids: Vec<String>,
}

/// Also the form of an exported file.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub version: u32,
    /// Oldest first.
    pub entries: Vec<Entry>,
}
