//! The facts of a Lens and its stored words, apart. The guest joins them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::breaks::BreakFacts;
use crate::changed_files::FileFacts;
use crate::lens::{Card, Changes, Lens, LensQuery, Range, StepWords};
use crate::links::ChangedGroups;
use crate::ranges::NewerWork;
use crate::route::{MAP_PATIENCE, Nothing, Spec, routes};

routes! {
    GetLensFacts(LensFactsQuery) -> LensFacts = Spec::post("/lens/facts").grant("app.lens").patience(MAP_PATIENCE);
    /// What some ids of a Lens stand for, so that words can be filed.
    GetLensParts(PartsQuery) -> FoundParts = Spec::post("/lens/parts").grant("app.lens");
    StoreWords(WordsEdit) -> Nothing = Spec::post("/lens/store").grant("app.lens.words").writes();
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LensFactsQuery {
    #[serde(flatten)]
    pub lens: LensQuery,
    /// How many of each step's symbols and cards to give. Default: all.
    pub listed: Option<usize>,
    /// How much of each file's diff to give. The engine gives at most 8 MiB in all.
    pub diff_bytes: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LensFacts {
    pub range: Range,
    pub subject: Subject,
    pub newer: Option<NewerWork>,
    /// None when no file changed.
    pub story: Option<Story>,
    pub changes: Changes,
    pub break_facts: BreakFacts,
    /// Symbols whose last use the range removed, with no mention left.
    pub unused: crate::Listed<crate::map::Symbol>,
}

/// How the range was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Given,
    Session,
    LastCheckpoint,
    SinceCheckpoint,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Story {
    /// With no titles, words, diffs or dependencies. It has no step if the one that was asked for does not exist.
    pub lens: Lens,
    /// For each step.
    pub files: Vec<Vec<FileFacts>>,
    pub all_steps: usize,
    pub groups: ChangedGroups,
    pub words: RangeWords,
    /// By id: the cards that the words link, and those given that had a role in any range.
    pub cards: BTreeMap<String, CardPart>,
}

/// The words written for one range.
///
/// They are filed under paths and names, never under a Lens's ids, which another version of
/// Shadowlens may deal out differently.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RangeWords {
    pub author: Option<String>,
    pub summary: Option<String>,
    /// By one of the step's files. Links name cards by key.
    pub steps: BTreeMap<String, StepWords>,
    /// By [`card_key`].
    pub roles: BTreeMap<String, String>,
    /// By the layer's id.
    pub layers: BTreeMap<String, String>,
    /// By [`flow_key`].
    pub flows: BTreeMap<String, String>,
}

/// A card's roles in all ranges, oldest first, each with a hash of the code that it was written for.
pub type PastRoles = Vec<(u32, String)>;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CardPart {
    pub key: String,
    /// A hash of its code, if it has any.
    pub code: Option<u32>,
    pub past_roles: PastRoles,
}

pub fn card_key(card: &Card) -> String {
    format!("{}#{}", card.path, card.name)
}

pub fn flow_key(from: &Card, to: &Card) -> String {
    format!("{} {}", card_key(from), card_key(to))
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PartsQuery {
    pub range: Range,
    pub ids: BTreeSet<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FoundParts {
    /// None when no file changed.
    pub parts: Option<Parts>,
}

/// By id. Ids that the Lens lacks are left out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parts {
    pub steps: BTreeMap<String, StepPart>,
    pub cards: BTreeMap<String, CardPart>,
    pub layers: BTreeSet<String>,
    /// Their keys.
    pub flows: BTreeMap<String, String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepPart {
    pub first_file: String,
    /// Those of its files under which words are filed.
    pub worded_files: Vec<String>,
}

/// Only what it names is changed, so two writers lose none of each other's words.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WordsEdit {
    pub range: Range,
    /// Step words to remove first, by the file that they are filed under.
    pub dropped_steps: Vec<String>,
    /// Each entry takes the place of the one with its key.
    pub words: RangeWords,
    /// By card key, likewise.
    pub past_roles: BTreeMap<String, PastRoles>,
}
