//! The Lens of a range of snapshots, as tools answer it and the ShadowGit app serves it.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::changed_files::{FileStat, Purpose};
use crate::map::{Dependent, Symbol};
use crate::route::{InApp, MAP_PATIENCE, Spec, routes};
use crate::rules::{RuleCheck, RulesSource};
use crate::{Both, Listed, answer_types, open_enums, present};

routes! {
    GetLens(LensQuery) -> Both<LensAnswer, Changes> =
        Spec::get("/lens").grant("app.lens").in_app(InApp::Yes).patience(MAP_PATIENCE);
    WriteLensWords(WriteWords) -> WordsWritten =
        Spec::post("/lens/words").grant("app.lens.words").writes().in_app(InApp::Yes);
    GetChanges(LensQuery) -> Changes = Spec::get("/changes").grant("app.changes").patience(Duration::from_secs(15));
    /// Opens a checkpoint's check, which must leave time to report the commit. It answers once both maps are made.
    GetRangeRules(LensQuery) -> RulesSource =
        Spec::get("/changes/rules").grant("app.changes").patience(Duration::from_secs(15));
}

/// Without `head` it means the latest session.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct LensQuery {
    /// Empty for the start of history.
    pub base: Option<String>,
    pub head: Option<String>,
    /// This step alone, in full. A card's id or a file's path gives that part of its step.
    pub step: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub breaks: Listed<Break>,
    #[serde(flatten)]
    pub rules: RulesSource,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct WriteWords {
    pub base: Option<String>,
    pub head: String,
    pub author: String,
    pub words: Words,
}

open_enums! {
    pub enum WordsSource { Facts, Assistant }
    pub enum Delta { Added, Modified, Removed, Unchanged }
    pub enum Level { Area, Layer }
    /// The weightiest first.
    pub enum FactKind { Both, New, Gone, Count }
}

impl From<Range> for LensQuery {
    fn from(Range { base, head }: Range) -> Self {
        Self { base, head: Some(head), step: None }
    }
}

answer_types! {
    pub struct Range {
        /// Not part of the range. None is the empty tree.
        pub base: Option<String>,
        pub head: String,
    }

    pub struct LensAnswer {
        pub range: Range,
        /// None when no file changed.
        pub lens: Option<Lens>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub rules: Option<Option<RuleCheck>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules_failure: Option<String>,
        /// The most characters that each kind of words may have.
        #[serde(default)]
        pub limits: BTreeMap<String, u32>,
    }

    /// A symbol that can no longer be used as it was, with the dependents that were not updated.
    pub struct Break {
        /// As the base has it.
        pub symbol: Symbol,
        /// `removed`, `renamed`, `moved`, `unexported` or `signature`.
        pub change: Change,
        /// What it became, if it was renamed or moved.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub now: Option<Symbol>,
        pub dependents: Listed<Dependent>,
        /// How many files hold them.
        pub files: u64,
        pub tests: Listed<String>,
    }

    /// From the least to the greatest.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Change {
        Unchanged,
        Spacing,
        Comments,
        Export,
        Unexported,
        Code,
        Moved,
        Signature,
        Renamed,
        Added,
        Removed,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum StepKind {
        Code,
        Moves,
        Tests,
        /// Files that are no code.
        Other,
        Comments,
        Spacing,
    }

    pub struct NewCall {
        pub from: String,
        pub to: String,
    }

    /// The sizes of a step of which only a part is given.
    pub struct Whole {
        pub files: u64,
        pub symbols: u64,
        pub components: u64,
    }

    pub struct Lens {
        pub title: String,
        pub words: Credit,
        pub summary: Option<String>,
        /// The range's checkpoint messages.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub quotes: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dependencies: Option<Dependencies>,
        pub steps: Vec<Step>,
        pub components: Vec<Card>,
        pub layers: Vec<LayerName>,
        pub flows: Vec<Flow>,
    }

    pub struct Credit {
        /// `facts` until someone writes words.
        pub source: WordsSource,
        pub author: Option<String>,
    }

    pub struct Dependencies {
        pub facts: Vec<Fact>,
        pub more: u64,
    }

    pub struct Fact {
        pub sentence: String,
        /// `area` or `layer`.
        pub level: Level,
        /// `new`, `gone`, `both` or `count`.
        pub kind: FactKind,
        pub from: End,
        pub to: End,
        pub evidence: Vec<String>,
        pub steps: Vec<String>,
    }

    pub struct End {
        pub label: String,
        /// None for a layer.
        pub path: Option<String>,
    }

    #[derive(Default)]
    pub struct Step {
        pub id: String,
        pub title: String,
        pub body: Option<String>,
        pub components: Vec<String>,
        pub files: Vec<String>,
        pub diff: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbols: Option<Vec<ChangedSymbol>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dependencies: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub kind: Option<StepKind>,
        /// Of the files in a step of the kind `other`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub purpose: Option<Purpose>,
        /// One for each of `files`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub stats: Option<Vec<FileStat>>,
        /// The few changed lines that tell most, for a reader who is given no diff.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub gist: Option<Gist>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub whole: Option<Whole>,
        /// `body` as it was written, if it links cards.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub pieces: Option<Vec<Piece>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub why: Option<Why>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub excerpt: Option<Excerpt>,
        /// For the guest to word. The engine leaves `title` empty until someone has written one.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(feature = "schemars", schemars(skip))]
        pub new_calls: Vec<NewCall>,
    }

    pub struct Gist {
        pub path: String,
        /// Each begins with `+` or `-`, or is `…` where some are left out.
        pub lines: Vec<String>,
    }

    pub struct ChangedSymbol {
        pub name: String,
        pub path: String,
        pub base_path: Option<String>,
        pub base: Option<Lines>,
        pub head: Option<Lines>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub base_name: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub change: Option<Change>,
    }

    /// Counted from 1, both included.
    #[derive(Copy)]
    pub struct Lines {
        pub start: u32,
        pub end: u32,
    }

    pub struct Card {
        pub id: String,
        pub name: String,
        pub kind: String,
        /// `added`, `modified`, `removed` or `unchanged`.
        pub delta: Delta,
        /// Shown only as a neighbour of what changed.
        pub context: bool,
        pub role: Option<String>,
        pub path: String,
        pub symbols: Vec<String>,
    }

    pub struct LayerName {
        pub id: String,
        pub name: String,
    }

    pub struct Flow {
        pub id: String,
        pub from: String,
        pub to: String,
        pub label: String,
    }

    #[derive(Default)]
    pub struct Words {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub summary: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub steps: Vec<StepWords>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub components: Vec<CardRole>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub layers: Vec<LayerName>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub flows: Vec<FlowLabel>,
    }

    pub struct StepWords {
        pub id: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub title: Option<String>,
        /// Text, or pieces; a piece that names one of the step's cards may link it by id.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub body: Option<Body>,
        /// A verbatim part of one of the Lens's quotes.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub why: Option<Why>,
        /// At most 12 changed lines of one of the step's symbols.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub excerpt: Option<Excerpt>,
    }

    #[serde(untagged)]
    pub enum Body {
        Text(String),
        Pieces(Vec<Piece>),
    }

    pub struct Piece {
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub card: Option<String>,
    }

    pub struct Why {
        pub quote: String,
        pub source: QuoteSource,
    }

    pub enum QuoteSource {
        Commit,
    }

    pub struct Excerpt {
        pub path: String,
        pub name: String,
        pub side: Side,
        pub lines: Lines,
    }

    #[derive(Copy)]
    pub enum Side {
        Base,
        Head,
    }

    pub struct CardRole {
        pub id: String,
        pub role: String,
    }

    pub struct FlowLabel {
        pub id: String,
        pub label: String,
    }

    pub struct WordsWritten {
        pub applied: Applied,
        /// Ids that the Lens lacks.
        pub ignored: Vec<String>,
    }

    #[derive(Default)]
    pub struct Applied {
        pub summary: bool,
        pub steps: u64,
        pub components: u64,
        pub layers: u64,
        pub flows: u64,
    }
}

/// Whether this line of a diff says that the file at `path` follows, on that side.
pub fn heads_file(line: &str, side: Side, path: &str) -> bool {
    let (sign, name) =
        if side == Side::Head { ("+++ ", format!("b/{path}")) } else { ("--- ", format!("a/{path}")) };
    line.strip_prefix(sign)
        .is_some_and(|rest| rest == name || rest == crate::text::quote_path(name.as_bytes()))
}
