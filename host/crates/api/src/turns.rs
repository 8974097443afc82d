//! Turns: what a hook reports, the list of them, and which turn wrote a line.

use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::route::{Scope, Spec, routes};
use crate::{Listed, answer_types};

routes! {
    /// Tracks the event's folder first, if need be.
    RecordEvent(Event) -> EventRecorded = Spec::post("/admin/turns/event").writes().scope(Scope::Engine);
    ListTurns(TurnsQuery) -> Turns = Spec::post("/admin/turns");
    GetBlame(BlameQuery) -> Blame = Spec::post("/admin/blame");
}

/// How the message to an assistant begins. Some clients report it back as a prompt.
pub const STOP_MESSAGE_OPENING: &str = "Shadowlens:";

/// What one client's hook reported, in terms that fit all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// Tells a second delivery from a second event.
    pub id: String,
    /// The root of the project.
    pub folder: String,
    pub client: String,
    /// For a subagent, that of its parent where the client tells.
    pub conversation: String,
    /// Milliseconds since the Unix epoch.
    pub time: i64,
    /// The same. From then on the assistant no longer waits.
    pub deadline: i64,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    /// A conversation begins, perhaps as a subagent of another.
    Start {
        parent: Option<String>,
    },
    /// `key` is the client's id for the prompt, if it has one.
    Prompt {
        text: String,
        key: Option<String>,
    },
    /// The assistant goes on with its turn, since it has had our stop message.
    Resume,
    /// It goes on since a background task has ended.
    Notice,
    BeforeCommand {
        command: String,
    },
    AfterCommand {
        command: String,
    },
    /// The paths are absolute.
    AfterEdit {
        paths: Vec<String>,
    },
    /// `is_repeat` if a hook made the assistant go on after an earlier stop.
    Stop {
        is_repeat: bool,
    },
    /// The turn was cut short just now, by the person or by an error.
    Interrupt,
    /// The conversation is over, perhaps long after its last turn was.
    End,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EventRecorded {
    /// What to check before the assistant stops. Of hooks that report the same stop, one gets it.
    pub check: Option<Range>,
}

answer_types! {
    /// What the tool `check_change` answers.
    pub struct SureFindings {
        /// Each is `file:line: reason`.
        pub findings: Listed<String>,
        /// What the assistant is told at its stop. None for silence.
        pub message: Option<String>,
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnsQuery {
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Turns {
    /// Newest first.
    pub turns: Vec<Turn>,
    pub more: bool,
    /// What could not be read, so that the list may lack it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    #[serde(flatten)]
    pub label: TurnLabel,
    /// `head` without this turn's work. It is the snapshot at the prompt unless others changed files meanwhile.
    pub base: String,
    pub head: String,
    pub files: Vec<String>,
    /// Those of `files` that another assistant may have changed instead.
    pub shared: Vec<String>,
}

/// The turn that a row of the log belongs to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LoggedTurn {
    #[serde(flatten)]
    pub label: TurnLabel,
    pub base: String,
    pub head: String,
}

/// What tells a turn, without reading its snapshots.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnLabel {
    pub id: u32,
    pub client: String,
    /// None if prompts are not kept, or the hook missed it.
    pub prompt: Option<String>,
    /// Seconds since the Unix epoch.
    pub time: i64,
    pub commands: Vec<String>,
    /// No stop has come yet.
    pub open: bool,
    /// Why its files may not be exactly the assistant's work.
    pub uncertain: Option<Doubt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    LateStart,
    LateEnd,
    NoPrompt,
    NoStop,
}

impl std::fmt::Display for Doubt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::LateStart => {
                "its first snapshot was slow, so the assistant's first edits may be missing from it"
            }
            Self::LateEnd => "a snapshot was slow, so it may hold edits that came after it",
            Self::NoPrompt => "its prompt was not reported, so earlier edits may be missing from it",
            Self::NoStop => "its end was not reported, so it may hold edits of your own",
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BlameQuery {
    pub path: String,
    /// A snapshot's hash. The default is the files as they are.
    #[serde(default)]
    pub at: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Blame {
    pub path: String,
    /// The snapshot whose lines these are.
    pub snapshot: String,
    pub lines: Vec<BlamedLine>,
    /// Those that the lines name.
    pub turns: Vec<TurnLabel>,
    /// Those of the project's own git that the lines name, newest first.
    #[serde(default)]
    pub commits: Vec<OwnCommit>,
    /// Why the commits from before the first snapshot were not read, or not to their end.
    #[serde(default, rename = "gitUnread", skip_serializing_if = "Option::is_none")]
    pub git_unread: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct OwnCommit {
    pub hash: String,
    pub author: String,
    /// Seconds since the Unix epoch.
    pub time: i64,
    pub title: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BlamedLine {
    /// From 1.
    pub line: u32,
    /// The snapshot, or commit of the project's own git, that first had it.
    pub commit: String,
    pub turn: Option<u32>,
    /// Another assistant may have written it instead.
    pub shared: bool,
    pub text: String,
}
