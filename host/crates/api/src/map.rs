//! The code map: `GET /map` and `POST /map/context`.

use serde::{Deserialize, Serialize};

use crate::rules::{RuleFor, RulesRead};
use crate::{Listed, answer_types, present};

/// The query of `GET /map`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MapQuery {
    pub area: Option<String>,
    pub ai_tool: Option<String>,
}

/// The body of `POST /map/context`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextQuery {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<SymbolName>,
    pub ai_tool: Option<String>,
}

answer_types! {
    pub struct SymbolName {
        #[cfg_attr(feature = "schemars", schemars(length(min = 1)))]
        pub name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(length(min = 1)))]
        pub file: Option<String>,
    }

    /// Has `area` if one was asked for, else `summary`.
    pub struct MapAnswer {
        pub map_as_of: MapAsOf,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub summary: Option<Summary>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub area: Option<AreaAnswer>,
        /// `null` without a rules file.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub rules: Option<Option<RulesRead>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules_failure: Option<String>,
    }

    pub struct ContextAnswer {
        pub map_as_of: MapAsOf,
        pub context: Context,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub rules: Option<Option<Vec<RuleFor>>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules_failure: Option<String>,
    }

    pub struct MapAsOf {
        pub snapshot: String,
        /// ISO 8601, with an offset.
        pub time: String,
        /// How many snapshots are newer.
        pub behind: u64,
        pub changed_files: Listed<String>,
    }

    pub struct Symbol {
        pub name: String,
        pub kind: String,
        pub file: String,
        pub line: u32,
        pub area: String,
        pub layer: String,
    }

    pub struct AreaCount {
        pub area: String,
        pub count: u64,
    }

    pub struct Summary {
        pub repo: String,
        pub commit: String,
        pub counts: Counts,
        pub layers: Vec<Layer>,
        /// Largest first.
        pub areas: Listed<Area>,
        /// Heaviest first.
        pub links: Listed<AreaLink>,
        pub processes: Listed<Process>,
    }

    pub struct Counts {
        pub files: u64,
        pub symbols: u64,
        pub areas: u64,
        pub calls: u64,
        pub processes: u64,
    }

    pub struct Layer {
        pub name: String,
        pub kind: String,
        pub files: u64,
    }

    pub struct Area {
        pub label: String,
        pub path: String,
        pub files: u64,
        pub symbols: u64,
        pub layers: Vec<String>,
    }

    pub struct AreaLink {
        pub from: String,
        pub to: String,
        pub count: u64,
    }

    /// A chain of calls.
    pub struct Process {
        pub label: String,
        pub areas: Vec<String>,
    }

    #[serde(tag = "kind")]
    pub enum AreaAnswer {
        Area(AreaView),
        Missing { target: String, near: Vec<String> },
    }

    pub struct AreaView {
        pub target: String,
        /// The areas that the target covers.
        pub areas: Vec<String>,
        pub files: Listed<String>,
        pub symbols: u64,
        pub most_depended: Listed<Depended>,
        pub depends_on: Vec<AreaCount>,
        pub depended_on_by: Vec<AreaCount>,
        pub processes: Listed<String>,
    }

    pub struct Depended {
        pub symbol: Symbol,
        pub dependents: u64,
    }

    pub struct Context {
        /// Files, then symbols, each in the order asked.
        pub targets: Vec<Target>,
        /// Present once two targets resolve.
        pub landing: Option<Landing>,
    }

    #[serde(tag = "kind")]
    pub enum Target {
        Symbol(Box<SymbolTarget>),
        File(Box<FileTarget>),
        Ambiguous { target: String, matches: Listed<Candidate> },
        /// `reason` is `test`, `folder`, `absent` or `language`, or none for an unknown symbol.
        Missing { target: String, reason: Option<String>, near: Vec<String> },
    }

    pub struct SymbolTarget {
        pub target: String,
        pub symbol: Symbol,
        pub uses: Listed<Used>,
        pub uses_by_area: Vec<AreaCount>,
        pub dependents: Listed<Dependent>,
        pub dependents_by_area: Vec<AreaCount>,
        pub reach: Reach,
        pub processes: Listed<String>,
    }

    pub struct FileTarget {
        pub target: String,
        pub file: String,
        pub area: String,
        /// None for a file without symbols.
        pub layer: Option<String>,
        pub symbols: Listed<Symbol>,
        pub imports: Listed<String>,
        pub imported_by: Listed<String>,
        pub dependents_by_area: Vec<AreaCount>,
    }

    pub struct Candidate {
        pub file: String,
        pub name: Option<String>,
        pub line: Option<u32>,
    }

    pub struct Used {
        pub symbol: Symbol,
        pub how: Vec<String>,
    }

    #[serde(untagged)]
    pub enum Dependent {
        Symbol { symbol: Symbol, how: Vec<String> },
        /// A file's top-level code, or an import by name.
        File { file: String, area: String, how: Vec<String> },
    }

    /// Dependents within three hops.
    pub struct Reach {
        pub by_hop: Vec<u64>,
        pub symbols: u64,
        pub files: u64,
        pub by_area: Vec<AreaCount>,
    }

    /// The resolved targets as one set, and what outside it depends on them.
    pub struct Landing {
        pub areas: Vec<AreaCount>,
        pub dependents: Listed<Dependent>,
        pub dependents_by_area: Vec<AreaCount>,
        pub reach: Reach,
    }
}
