//! A map's areas by their ids, with the facts that docs pages show.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shadowlens_api::Listed;
use shadowlens_api::docs::{
    AreaFacts, AreaLink, AreaName, AreaRow, Neighbour, OverviewFacts, ROOT_AREA, SymbolLink,
};
use shadowlens_api::map::Depended;

use super::Query;
use crate::areas::Area;
use crate::facts::TOP;
use crate::map::CodeMap;
use crate::tree::{FileId, parent};

const AREAS: usize = 200;
const LINKS: usize = 30;
const MOST_DEPENDED: usize = 7;
const PROCESSES: usize = 5;

pub struct Atlas<'a> {
    query: Query<'a>,
    areas: &'a [Area],
    /// By the positions of two areas.
    links: FxHashMap<(usize, usize), u64>,
}

fn id_of(area: &Area) -> &str {
    if area.path.is_empty() { ROOT_AREA } else { &area.path }
}

impl CodeMap {
    /// `None` for a test.
    pub(crate) fn area_id(&self, file: FileId) -> Option<&str> {
        (!self.layout.is_test[file]).then(|| id_of(self.graph().areas.area(file)))
    }

    /// Largest first.
    pub fn area_ids(&self) -> impl Iterator<Item = &str> {
        self.graph().areas.areas.iter().map(id_of)
    }

    pub fn layer_names(&self) -> impl Iterator<Item = &str> {
        let layers = self.graph().areas.layers.iter();
        layers.filter(|layer| layer.files > 0 && !layer.name.is_empty()).map(|layer| layer.name.as_str())
    }

    /// The ids of each two areas of which the first depends on the second.
    pub fn area_dependencies(&self) -> BTreeSet<(&str, &str)> {
        self.links_between(|file| id_of(self.graph().areas.area(file))).into_keys().collect()
    }

    pub fn layer_dependencies(&self) -> BTreeSet<(&str, &str)> {
        let pairs = self.links_between(|file| self.graph().areas.layer(file).name.as_str()).into_keys();
        pairs.filter(|(from, to)| !from.is_empty() && !to.is_empty()).collect()
    }

    /// A member may be named with or without its type.
    pub(crate) fn linked_symbol(&self, SymbolLink { file, name }: &SymbolLink) -> Option<crate::link::Sym> {
        let file = self.layout.tree.file(file)?;
        let whole = self.symbols(file).find(|symbol| self.name(*symbol) == *name);
        whole.or_else(|| self.symbols(file).find(|symbol| self.own_name(*symbol) == name))
    }

    pub fn has_symbol(&self, link: &SymbolLink) -> bool {
        self.linked_symbol(link).is_some()
    }
}

impl<'a> Atlas<'a> {
    pub fn new(query: Query<'a>) -> Self {
        let areas = &query.map.graph().areas;
        Self { links: query.map.links_between(|file| areas.position(file)), areas: &areas.areas, query }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.areas.iter().position(|area| id_of(area) == id)
    }

    pub fn has(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    fn name(&self, at: usize) -> AreaName {
        AreaName { id: id_of(&self.areas[at]).to_owned(), label: self.areas[at].label.clone() }
    }

    fn layers(&self, area: &Area) -> Vec<String> {
        let map = self.query.map;
        let with_symbols = area.files.iter().filter(|file| map.symbols(**file).next().is_some());
        Vec::from_iter(BTreeSet::from_iter(
            with_symbols.map(|file| map.graph().areas.layer(*file).name.clone()),
        ))
    }

    /// One file from each folder of the area.
    pub fn sample_files(&self, id: &str) -> Vec<String> {
        let files = self.position(id).into_iter().flat_map(|at| &self.areas[at].files);
        let paths = files.map(|file| self.query.map.path(*file));
        BTreeMap::from_iter(paths.map(|path| (parent(path), path.to_owned()))).into_values().collect()
    }

    pub fn area(&self, id: &str, snapshot: &str) -> Option<AreaFacts> {
        let (map, at) = (self.query.map, self.position(id)?);
        let area = &self.areas[at];
        let neighbours = |turn: fn((usize, usize)) -> (usize, usize)| {
            let touching = self
                .links
                .iter()
                .map(|(pair, count)| (turn(*pair), *count))
                .filter(|((own, _), _)| *own == at);
            let mut all = Vec::from_iter(touching.map(|((_, other), count)| {
                let AreaName { id, label } = self.name(other);
                Neighbour { id, label, count }
            }));
            all.sort_by(|one, other| (Reverse(one.count), &one.id).cmp(&(Reverse(other.count), &other.id)));
            all
        };
        let symbols = area.files.iter().flat_map(|file| map.symbols(*file));
        let counted = symbols.map(|symbol| (symbol, map.dependents(symbol).len() as u64));
        let mut depended = Vec::from_iter(counted.filter(|(_, count)| *count > 0));
        depended.sort_by_key(|(symbol, count)| (Reverse(*count), symbol.file, map.line(*symbol)));
        Some(AreaFacts {
            id: id.to_owned(),
            label: area.label.clone(),
            folder: Some(area.path.clone()),
            at: snapshot.to_owned(),
            layers: self.layers(area),
            files: area.files.len() as u64,
            symbols: area.symbols,
            depends_on: neighbours(|pair| pair),
            depended_on_by: neighbours(|(from, to)| (to, from)),
            processes: self.query.processes_through(PROCESSES, |symbol| {
                symbol.def != TOP && area.files.binary_search(&symbol.file).is_ok()
            }),
            most_depended: self.query.page.of(MOST_DEPENDED, depended, |(symbol, dependents)| Depended {
                symbol: map.describe(symbol),
                dependents,
            }),
        })
    }

    pub fn overview(&self, snapshot: &str) -> OverviewFacts {
        let summary = self.query.summary("", snapshot);
        let mut links = Vec::from_iter(self.links.iter().map(|(pair, count)| (*pair, *count)));
        links.sort_by_key(|(pair, count)| (Reverse(*count), *pair));
        let row = |area: &Area| AreaRow {
            id: id_of(area).to_owned(),
            label: area.label.clone(),
            path: area.path.clone(),
            files: area.files.len() as u64,
            symbols: area.symbols,
            layers: self.layers(area),
        };
        let link = |((from, to), count)| AreaLink { from: self.name(from), to: self.name(to), count };
        OverviewFacts {
            at: summary.commit,
            counts: summary.counts,
            layers: summary.layers,
            processes: summary.processes,
            areas: Listed::first(AREAS, self.areas.iter().map(row)),
            links: Listed::first(LINKS, links.into_iter().map(link)),
        }
    }
}
