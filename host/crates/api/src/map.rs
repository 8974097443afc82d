//! The code map.

use serde::{Deserialize, Serialize};

use crate::docs::PageSummary;
use crate::projects::SkippedFiles;
use crate::route::{InApp, MAP_PATIENCE, Spec, routes};
use crate::rules::{RuleFor, RulesRead, RulesSource};
use crate::{Both, Listed, answer_types, open_enums, present};

routes! {
    GetMap(MapQuery) -> Both<MapAnswer, RulesSource> =
        Spec::get("/map").grant("app.map").in_app(InApp::Yes).patience(MAP_PATIENCE);
    GetContext(ContextQuery) -> Both<ContextAnswer, RulesSource> =
        Spec::post("/map/context").grant("app.map.context").in_app(InApp::Yes).patience(MAP_PATIENCE);
    /// As [`GetMap`], with the arguments left to the caller's judgement.
    GetMapFacts(MapQuery) -> Both<MapAnswer, RulesSource> =
        Spec::post("/map/facts").grant("app.map").patience(MAP_PATIENCE);
    /// As [`GetContext`], likewise.
    GetContextFacts(ContextQuery) -> Both<ContextAnswer, RulesSource> =
        Spec::post("/map/context/facts").grant("app.map.context").patience(MAP_PATIENCE);
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MapQuery {
    pub area: Option<String>,
    pub limit: Option<u32>,
    pub offset: Option<u32>,
    /// Inside a linked worktree, that worktree is mapped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_folder: Option<String>,
    pub ai_tool: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContextQuery {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbols: Vec<SymbolName>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// Inside a linked worktree, that worktree is mapped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_folder: Option<String>,
    pub ai_tool: Option<String>,
}

open_enums! {
    pub enum Absence { Test, Folder, Absent, Language }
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
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub docs: Vec<PageSummary>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub summary: Option<Summary>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub area: Option<AreaAnswer>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub gaps: Option<Gaps>,
        /// `null` without a rules file.
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub rules: Option<Option<RulesRead>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules_failure: Option<String>,
    }

    pub struct ContextAnswer {
        pub map_as_of: MapAsOf,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub docs: Vec<PageSummary>,
        pub context: Context,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub gaps: Option<Gaps>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub rules: Option<Option<Vec<RuleFor>>>,
        /// The targets' files that say that a tool wrote them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub generated: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub rules_failure: Option<String>,
    }

    /// What the map could not read, and so where a dependent may hide.
    pub struct Gaps {
        pub skipped: SkippedFiles,
        /// Files that were read only in part.
        pub syntax_errors: Listed<String>,
        /// Imports of the project's own code that lead to no file.
        pub unresolved_imports: Listed<UnresolvedImport>,
    }

    pub struct UnresolvedImport {
        pub file: String,
        pub line: u32,
        pub specifier: String,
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
        /// Largest first, and generated ones last.
        pub areas: Listed<Area>,
        /// Heaviest first.
        pub links: Listed<AreaLink>,
        pub processes: Listed<Process>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cycles: Option<Listed<Cycle>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub packages: Option<Listed<Package>>,
    }

    /// Files that import each other when they are loaded.
    pub struct Cycle {
        pub files: u64,
        /// A shortest loop among them. The last imports the first.
        pub path: Vec<String>,
    }

    /// An external package, with the areas that import it.
    pub struct Package {
        pub name: String,
        pub files: u64,
        pub areas: Listed<String>,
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
        /// Most of its files say that a tool wrote them.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub generated: bool,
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
        Missing { target: String, reason: Option<Absence>, near: Vec<String> },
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
        /// The test files that use it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tests: Option<Listed<String>>,
        /// Uses of its name on values of unknown type, or through an interface or base.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub possible: Option<Listed<Place>>,
        /// Text that names it where the map binds nothing.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub mentions: Option<Listed<Place>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub entry_point: Option<EntryPoint>,
    }

    /// Something outside the project calls it.
    pub struct EntryPoint {
        /// A framework, or the decorator, base or file that may call it.
        pub by: String,
        /// Such as `route`, `page`, `command` or `migration`. If not certain, `decorated`, `override` or `loaded`.
        pub role: String,
        pub certain: bool,
    }

    pub struct Place {
        pub file: String,
        pub line: u32,
    }

    /// The first line on which a dependent uses its target.
    /// The ShadowGit app leaves both out if the file has changed since its map.
    pub struct Use {
        pub line: Option<u32>,
        pub text: Option<String>,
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
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tests: Option<Listed<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub mentions: Option<Listed<Place>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub entry_point: Option<EntryPoint>,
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
        Symbol {
            symbol: Symbol,
            how: Vec<String>,
            #[serde(rename = "use", default, skip_serializing_if = "Option::is_none")]
            first_use: Option<Use>,
        },
        /// A file's top-level code, or an import by name.
        File {
            file: String,
            area: String,
            how: Vec<String>,
            #[serde(rename = "use", default, skip_serializing_if = "Option::is_none")]
            first_use: Option<Use>,
        },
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
