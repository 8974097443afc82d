//! What is remembered. These types are also the stored and the exported format.

use jiff::Timestamp;

use crate::{snake_types, spelling};

/// A learning is promoted once it has been relevant in this many sessions.
pub const PROMOTED_AFTER: usize = 3;
pub const DEFAULT_CONFIDENCE: f64 = 0.5;

snake_types! {
    pub struct Entry {
        #[serde(default)]
        pub id: String,
        #[serde(flatten)]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub content: Content,
        #[serde(default)]
        #[cfg_attr(feature = "schemars", schemars(with = "String"))]
        pub status: Status,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub superseded_by: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub code: Vec<Anchor>,
        #[serde(default)]
        #[cfg_attr(feature = "schemars", schemars(with = "String"))]
        pub created: Timestamp,
        /// In a briefing: why it ranks where it does.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub because: Vec<Relevance>,
        /// Left out of answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub record: Option<Record>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Record {
        pub author: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub session: Option<String>,
        /// The sessions in which it was relevant, until it is promoted.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub relevant_in: Vec<String>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub forgotten: bool,
    }

    #[derive(Copy)]
    pub enum Relevance { File, Task, Promoted }

    #[derive(Copy)]
    pub enum Kind { Learning, Decision, Fact, Attempt, Session }

    /// A decision has the states from `proposed` to `archived`. `expired` and `forgotten` are never stored.
    #[derive(Copy, Default)]
    pub enum Status {
        #[default]
        Active,
        Proposed,
        Planned,
        InProgress,
        Executed,
        Validated,
        Failed,
        Reconsidered,
        Abandoned,
        Archived,
        Superseded,
        Expired,
        Forgotten,
    }

    #[serde(tag = "kind")]
    pub enum Content {
        Learning(Learning),
        Decision(Decision),
        Fact(Fact),
        Attempt(Attempt),
        Session(SessionOutcome),
    }

    pub struct Learning {
        pub trigger: String,
        pub action: String,
        #[serde(default)]
        pub r#type: LearningType,
        #[serde(default)]
        pub severity: Severity,
    }

    #[derive(Copy, Default)]
    pub enum LearningType { #[default] Pattern, Pitfall, Constraint, Preference }

    #[derive(Copy, Default, Eq, PartialOrd, Ord)]
    pub enum Severity { #[default] Info, Warning, Critical }

    pub struct Decision {
        pub title: String,
        pub chosen: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub assumptions: Vec<String>,
        #[serde(default = "default_confidence")]
        pub confidence: f64,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub alternatives: Vec<Alternative>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub review_after: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub outcome: Option<Outcome>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub lessons: Vec<String>,
        /// The codes of the causes for review that were looked at.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub acknowledged: Vec<String>,
    }

    #[derive(Copy)]
    pub enum Outcome { Successful, Mixed, Failed, Unknown }

    pub struct Alternative {
        pub label: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason_rejected: Option<String>,
        /// Any one that holds opens a review.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub reopen_when: Vec<Condition>,
    }

    #[derive(Eq, Hash)]
    pub struct Condition {
        /// A fact's key.
        pub key: String,
        #[serde(default)]
        pub operator: Operator,
        /// Such as "200 ms". A JSON array for between, in and not_in; none for changed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub value: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub unit: Option<Unit>,
    }

    #[derive(Copy, Default, Eq, Hash)]
    pub enum Operator { #[default] Equals, NotEquals, Contains, GreaterThan, LessThan, Gte, Lte, Between, In, NotIn, Changed }

    #[derive(Copy, Eq, Hash)]
    pub enum Unit { Ms, S, Sec, Min, H, Hr, D, Pct, #[serde(rename = "%")] Percent }

    pub struct Fact {
        pub key: String,
        /// Anything but text is written as JSON.
        pub value: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub expires_at: Option<Timestamp>,
    }

    pub struct Attempt {
        pub solution: String,
        pub result: String,
        pub result_class: ResultClass,
    }

    #[derive(Copy)]
    pub enum ResultClass { Failed, Succeeded, Inconclusive }

    pub struct SessionOutcome {
        pub task: String,
        pub outcome: String,
    }

    /// A file, folder or symbol that an entry is about, by its present name.
    pub struct Anchor {
        pub file: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbol: Option<String>,
        #[serde(default)]
        pub state: CodeState,
        /// Its name when the entry was written, if that was another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub was: Option<String>,
        /// Left out of answers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub marks: Option<Marks>,
    }

    /// Since the entry was written.
    #[derive(Copy, Default)]
    pub enum CodeState {
        Unchanged,
        Changed,
        Gone,
        /// No snapshot since has had it.
        #[default]
        Unseen,
    }

    pub struct Marks {
        /// The git object that held it when the entry was written.
        pub noted: String,
        /// The checksum of its code then, without comments and spacing.
        pub code: Option<u32>,
        /// The git object that held it last.
        pub seen: String,
    }
}

fn default_confidence() -> f64 {
    DEFAULT_CONFIDENCE
}

/// Why a decision is due for review.
pub enum Cause<'a> {
    Fired(&'a Alternative, &'a Condition),
    Date(Timestamp),
    FailedOutcome,
}

impl Decision {
    pub fn conditions(&self) -> impl Iterator<Item = (&Alternative, &Condition)> {
        self.alternatives.iter().flat_map(|it| it.reopen_when.iter().map(move |condition| (it, condition)))
    }

    /// Each with the code by which it is acknowledged.
    pub fn causes(&self, now: Timestamp, holds: impl Fn(&Condition) -> bool) -> Vec<(String, Cause<'_>)> {
        let fired = (1..).zip(self.conditions()).filter(|(_, (_, condition))| holds(condition));
        let mut causes =
            Vec::from_iter(fired.map(|(at, it)| (format!("rule{at}"), Cause::Fired(it.0, it.1))));
        causes
            .extend(self.review_after.filter(|at| *at <= now).map(|at| ("date".to_owned(), Cause::Date(at))));
        causes.extend(
            (self.outcome == Some(Outcome::Failed)).then(|| ("outcome".to_owned(), Cause::FailedOutcome)),
        );
        causes
    }
}

impl Content {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Learning(_) => Kind::Learning,
            Self::Decision(_) => Kind::Decision,
            Self::Fact(_) => Kind::Fact,
            Self::Attempt(_) => Kind::Attempt,
            Self::Session(_) => Kind::Session,
        }
    }

    pub fn decision(&self) -> Option<&Decision> {
        if let Self::Decision(decision) = self { Some(decision) } else { None }
    }

    pub fn fact(&self) -> Option<&Fact> {
        if let Self::Fact(fact) = self { Some(fact) } else { None }
    }

    /// Every text that someone wrote, by the name of its field. The first two are required.
    pub fn texts(&self) -> Vec<(&'static str, &str)> {
        let all: Vec<(_, &String)> = match self {
            Self::Learning(it) => vec![("trigger", &it.trigger), ("action", &it.action)],
            Self::Fact(it) => vec![("key", &it.key), ("value", &it.value)],
            Self::Attempt(it) => vec![("solution", &it.solution), ("result", &it.result)],
            Self::Session(it) => vec![("task", &it.task), ("outcome", &it.outcome)],
            Self::Decision(it) => {
                let mut all = vec![("title", &it.title), ("chosen", &it.chosen)];
                all.extend(it.assumptions.iter().map(|text| ("assumption", text)));
                for rejected in &it.alternatives {
                    all.push(("alternative", &rejected.label));
                    all.extend(rejected.reason_rejected.iter().map(|text| ("reason_rejected", text)));
                }
                all.extend(it.lessons.iter().map(|text| ("lesson", text)));
                all
            }
        };
        all.into_iter().map(|(field, text)| (field, text.as_str())).collect()
    }
}

impl Entry {
    /// Its kind and state in a few words, with no text that anyone wrote.
    pub fn labels(&self) -> Vec<String> {
        let mut labels = match &self.content {
            Content::Learning(it) => vec![format!("{} {}", spelling(&it.severity), spelling(&it.r#type))],
            Content::Attempt(it) => vec![format!("{} attempt", spelling(&it.result_class))],
            other => vec![spelling(&other.kind())],
        };
        labels.extend((self.status != Status::Active).then(|| spelling(&self.status)));
        if let Some(decision) = self.content.decision() {
            labels.push(format!("confidence {}", decision.confidence));
            labels.extend(decision.outcome.map(|it| format!("outcome {}", spelling(&it))));
            labels.extend(decision.review_after.map(|at| format!("review after {at}")));
        }
        labels.extend(self.content.fact().and_then(|it| it.expires_at).map(|at| format!("until {at}")));
        labels
    }
}

impl Anchor {
    pub fn name(&self) -> String {
        self.symbol.as_ref().map_or(self.file.clone(), |symbol| format!("{symbol} in {}", self.file))
    }
}
