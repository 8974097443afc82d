//! Living docs: a page for each area and an overview, which join the map's facts to an assistant's words.

use serde::{Deserialize, Serialize};

use crate::map::{Counts, Depended, Layer, MapAsOf, Process};
use crate::route::{InApp, MAP_PATIENCE, Spec, routes};
use crate::rules::RulesSource;
use crate::{Both, Listed, answer_types, open_enums};

routes! {
    GetDocs(DocsQuery) -> Both<Docs, RulesSource> =
        Spec::get("/docs").grant("app.docs").in_app(InApp::Yes).patience(MAP_PATIENCE);
    WriteDocs(NewPages) -> DocsWritten = Spec::post("/docs").grant("app.docs.write").writes().in_app(InApp::Yes);
}

/// The id of the area that holds the files at the project's root.
pub const ROOT_AREA: &str = ".";

/// Which pages. It travels as pairs, since `area` may come several times.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Pairs", from = "Pairs")]
pub enum DocsQuery {
    /// Those of the areas that a range changed. Without a head, the latest session or turn.
    Changed {
        base: Option<String>,
        head: Option<String>,
    },
    Named(Vec<PageKey>),
    /// Some that have no words.
    Wordless(Option<Cursor>),
    /// Only the engine has this one.
    Every,
    /// Those that have words. Likewise.
    Written,
}

type Pairs = Vec<(String, String)>;

impl From<DocsQuery> for Pairs {
    fn from(query: DocsQuery) -> Self {
        let flag = |name| (name, "true".to_owned());
        let pairs = match query {
            DocsQuery::Changed { head: None, .. } => Vec::new(),
            DocsQuery::Changed { base, head: Some(head) } => {
                vec![("base", base.unwrap_or_default()), ("head", head)]
            }
            DocsQuery::Named(keys) => {
                keys.into_iter().map(|key| key.area.map_or(flag("overview"), |id| ("area", id))).collect()
            }
            DocsQuery::Wordless(None) => vec![flag("all")],
            DocsQuery::Wordless(Some(Cursor { after, map })) => {
                vec![flag("all"), ("after", after.to_string()), ("map", map)]
            }
            DocsQuery::Every => vec![flag("every")],
            DocsQuery::Written => vec![flag("written")],
        };
        pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

impl From<Pairs> for DocsQuery {
    fn from(pairs: Pairs) -> Self {
        let values = |wanted: &'static str| {
            pairs.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value.clone())
        };
        let is_set = |name| values(name).any(|value| value == "true");
        let overview = is_set("overview").then(PageKey::overview);
        let named = Vec::from_iter(overview.into_iter().chain(values("area").map(PageKey::area)));
        if is_set("every") {
            Self::Every
        } else if is_set("written") {
            Self::Written
        } else if is_set("all") {
            let after = values("after").find_map(|after| after.parse().ok());
            Self::Wordless(after.zip(values("map").next()).map(|(after, map)| Cursor { after, map }))
        } else if named.is_empty() {
            Self::Changed { base: values("base").next(), head: values("head").next() }
        } else {
            Self::Named(named)
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Docs {
    pub head: String,
    pub map_as_of: MapAsOf,
    pub pages: Vec<PageRecord>,
    pub next: Option<Cursor>,
    /// The app's. The engine leaves limits to the guest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limits: Option<Limits>,
}

/// A page, and what only the engine adds for the guest to judge and word.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageRecord {
    #[serde(flatten)]
    pub page: Page,
    /// How much the range that was asked about changed it.
    #[serde(default)]
    pub touched: u64,
    /// One from each of the area's folders, to match rules against.
    #[serde(default)]
    pub sample_files: Vec<String>,
    #[serde(default)]
    pub dependency_changes: Vec<DependencyChange>,
}

/// Between two areas, or on the overview between two layers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DependencyChange {
    pub from: String,
    pub to: String,
    pub is_new: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewPages {
    pub head: String,
    pub author: String,
    pub pages: Vec<NewPage>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NewPage {
    #[serde(flatten)]
    pub key: PageKey,
    /// `None` with `holds`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub words: Option<Words>,
    /// The words that it has are still true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds: Option<bool>,
}

open_enums! {
    pub enum State { NoWords, Current, Behind, NotInMap, NotCounted }
    pub enum ChangeKind { Code, Runtime, Exports }
}

answer_types! {
    /// One of the two.
    #[derive(Default, Eq, PartialOrd, Ord)]
    pub struct PageKey {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub area: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub overview: Option<bool>,
    }

    /// What another tool's answer says of an area's page.
    pub struct PageSummary {
        pub area: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub label: Option<String>,
        pub summary: String,
        /// Changes since its words, if they were counted.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub behind: Option<u64>,
    }

    pub struct Cursor {
        pub after: u32,
        pub map: String,
    }

    #[derive(Copy)]
    pub struct Limits {
        pub summary: usize,
        pub body_words: usize,
    }

    pub struct Words {
        pub summary: String,
        /// Paragraphs.
        pub body: Vec<Vec<Piece>>,
    }

    /// Text that may link to a symbol or to an area.
    pub struct Piece {
        pub text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub symbol: Option<SymbolLink>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub area: Option<String>,
    }

    pub struct SymbolLink {
        pub file: String,
        pub name: String,
    }

    pub struct Page {
        pub page: PageKey,
        pub label: String,
        pub state: State,
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub facts: Option<Facts>,
        #[serde(default)]
        pub rules: Vec<String>,
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub words: Option<Version>,
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub changes: Option<Changes>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub count_failure: Option<String>,
        /// Pages of areas that are gone, whose files this one holds.
        #[serde(default)]
        pub former: Vec<Former>,
        /// The id under which its words were written, if the area has been renamed since.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub renamed_from: Option<String>,
    }

    pub struct Version {
        pub version: u32,
        pub words: Words,
        pub author: String,
        /// The snapshot that they describe.
        pub at: String,
        /// ISO 8601, in UTC.
        pub time: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub then: Option<Then>,
    }

    /// What the project had when its overview was written.
    pub struct Then {
        pub areas: Vec<String>,
        pub layers: Vec<String>,
    }

    pub struct Former {
        pub area: String,
        pub words: Words,
    }

    /// Since its words were written.
    #[derive(Default)]
    pub struct Changes {
        pub count: u64,
        pub symbols: Listed<ChangedSymbol>,
        pub dependencies: Vec<String>,
        pub gone_links: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub areas: Option<Turnover>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub layers: Option<Turnover>,
    }

    pub struct ChangedSymbol {
        pub name: String,
        pub path: String,
        pub change: ChangeKind,
    }

    pub struct Turnover {
        pub added: Vec<String>,
        pub removed: Vec<String>,
    }

    #[serde(untagged)]
    pub enum Facts {
        Area(AreaFacts),
        Overview(OverviewFacts),
    }

    pub struct AreaFacts {
        pub id: String,
        pub label: String,
        pub folder: Option<String>,
        pub at: String,
        pub layers: Vec<String>,
        pub files: u64,
        pub symbols: u64,
        pub depends_on: Vec<Neighbour>,
        pub depended_on_by: Vec<Neighbour>,
        pub processes: Listed<String>,
        pub most_depended: Listed<Depended>,
    }

    pub struct Neighbour {
        pub id: String,
        pub label: String,
        pub count: u64,
    }

    pub struct OverviewFacts {
        pub at: String,
        pub counts: Counts,
        pub layers: Vec<Layer>,
        pub processes: Listed<Process>,
        pub areas: Listed<AreaRow>,
        pub links: Listed<AreaLink>,
    }

    pub struct AreaRow {
        pub id: String,
        pub label: String,
        pub path: String,
        pub files: u64,
        pub symbols: u64,
        pub layers: Vec<String>,
    }

    pub struct AreaLink {
        pub from: AreaName,
        pub to: AreaName,
        pub count: u64,
    }

    pub struct AreaName {
        pub id: String,
        pub label: String,
    }

    pub struct DocsWritten {
        pub head: String,
        pub pages: Vec<PageWritten>,
        /// The pages that were refused for their shape.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub left: Vec<PageLeft>,
    }

    pub struct PageWritten {
        pub page: PageKey,
        pub kept: bool,
        /// Links that named nothing, and are now plain text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dropped: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub reason: Option<String>,
    }

    pub struct PageLeft {
        #[cfg_attr(feature = "schemars", schemars(extend("nullable" = true)))]
        pub page: Option<PageKey>,
        pub why: String,
    }
}

impl PageKey {
    pub fn overview() -> Self {
        Self { area: None, overview: Some(true) }
    }

    pub fn area(id: String) -> Self {
        Self { area: Some(id), overview: None }
    }
}

impl Piece {
    /// What it links to, as `dropped` and `goneLinks` name it.
    pub fn target(&self) -> Option<String> {
        let symbol = self.symbol.as_ref().map(|SymbolLink { file, name }| format!("{name} in {file}"));
        symbol.or_else(|| Some(format!("area {}", self.area.as_ref()?)))
    }
}
