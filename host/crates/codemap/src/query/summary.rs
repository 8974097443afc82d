//! The whole project at a glance, and one area of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;
use shadowlens_api::Listed;
use shadowlens_api::map::{
    Area, AreaAnswer, AreaLink, AreaView, Counts, Cycle, Depended, Layer, Package, Process, Summary,
};

use super::search::{clean_path, near};
use super::{FEW, Query};
use crate::facts::{How, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::{FileId, file_name, is_under};
use crate::{cycles, processes};

const AREAS: usize = 40;
const LINKS: usize = 30;
const FILES: usize = 50;
const OTHERS: usize = 10;

/// The files that were asked about, or the others in the area at this position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Asked,
    Area(usize),
}

impl CodeMap {
    /// Links between groups of files: one for each import of a file, and with those one for each
    /// imported name and each use. Without an import there is no link, whatever is called.
    pub(crate) fn links_between<G: Eq + Hash>(&self, group: impl Fn(FileId) -> G) -> FxHashMap<(G, G), u64> {
        let mut counts = FxHashMap::default();
        for from in self.files() {
            let files = self.links[from].files.iter().filter(|link| !self.layout.is_test[link.to]);
            files.for_each(|link| *counts.entry((group(from), group(link.to))).or_default() += 1);
        }
        for file in self.files() {
            let edges = self.links[file]
                .edges
                .iter()
                .filter(|edge| !self.is_test(Sym { file, def: edge.from }) && !self.is_test(edge.to));
            for edge in edges {
                let weight = 1 + u64::from(edge.how.has_any(How::IMPORTS) && edge.how != How::IMPORTS);
                counts.entry((group(file), group(edge.to.file))).and_modify(|count| *count += weight);
            }
        }
        counts.retain(|(from, to), _| from != to);
        counts
    }
}

impl Query<'_> {
    pub fn summary(&self, repo: &str, commit: &str) -> Summary {
        let (map, areas) = (self.map, &self.map.graph().areas);
        let label = |at: usize| areas.areas[at].label.clone();
        let mut links = Vec::from_iter(map.links_between(|file| areas.position(file)));
        links.sort_by_key(|(pair, count)| (Reverse(*count), *pair));
        let calls = map
            .files()
            .flat_map(|file| map.symbols(file))
            .flat_map(|it| map.uses(it))
            .filter(|it| it.how.has_any(How::RUNS));
        let layers = areas.layers.iter().filter(|layer| layer.files > 0);
        // One for each entry's name comes first, so that a short list shows different things.
        let mut entries = BTreeSet::new();
        let (firsts, rest): (Vec<_>, Vec<_>) =
            map.processes().iter().partition(|process| entries.insert(map.name(process[0])));
        let mut ranked =
            Vec::from_iter(areas.areas.iter().map(|area| (map.are_generated(&area.files), area)));
        ranked.sort_by_key(|(generated, _)| *generated);
        Summary {
            repo: repo.to_owned(),
            commit: commit.to_owned(),
            counts: Counts {
                files: map.files().count() as u64,
                symbols: areas.areas.iter().map(|area| area.symbols).sum(),
                areas: areas.areas.len() as u64,
                calls: calls.count() as u64,
                processes: map.processes().len() as u64,
            },
            layers: layers
                .map(|it| Layer { name: it.name.clone(), kind: it.kind.to_owned(), files: it.files })
                .collect(),
            areas: self.page.of(AREAS, ranked, |(generated, area)| {
                let with_symbols = area.files.iter().filter(|file| map.symbols(**file).next().is_some());
                let layers: BTreeSet<_> = with_symbols.map(|file| areas.layer(*file).name.clone()).collect();
                let (label, path) = (area.label.clone(), area.path.clone());
                Area {
                    label,
                    path,
                    files: area.files.len() as u64,
                    symbols: area.symbols,
                    layers: Vec::from_iter(layers),
                    generated,
                }
            }),
            links: self.page.of(LINKS, links, |((from, to), count)| AreaLink {
                from: label(from),
                to: label(to),
                count,
            }),
            processes: self.page.of(OTHERS, firsts.into_iter().chain(rest), |process| {
                let mut through: Vec<_> = process.iter().map(|symbol| areas.position(symbol.file)).collect();
                through.dedup();
                Process {
                    label: processes::label(map, process),
                    areas: through.into_iter().map(label).collect(),
                }
            }),
            cycles: Some(self.cycles()),
            packages: Some(self.packages()),
        }
    }

    pub fn cycles(&self) -> Listed<Cycle> {
        let map = self.map;
        self.page.of(OTHERS / 2, cycles::find(map), |(files, path)| Cycle {
            files: files as u64,
            path: path.into_iter().map(|file| map.path(file).to_owned()).collect(),
        })
    }

    fn packages(&self) -> Listed<Package> {
        let mut users: BTreeMap<&str, BTreeSet<FileId>> = BTreeMap::new();
        for file in self.map.files() {
            let package_of = self.map.layout.language(file).traits.package_of;
            for link in self.map.links[file].packages.iter().filter(|link| !link.is_standard) {
                users.entry(package_of(&link.name)).or_default().insert(file);
            }
        }
        let mut users = Vec::from_iter(users);
        users.sort_by_key(|(_, files)| Reverse(files.len()));
        self.page.of(OTHERS * 2, users, |(name, files)| {
            let areas = self.map.by_area(files.iter().copied()).into_iter().map(|count| count.area);
            Package {
                name: name.to_owned(),
                files: files.len() as u64,
                areas: Listed::first(self.page.limit.unwrap_or(FEW), areas),
            }
        })
    }

    /// `typed` is an area's label, or a folder.
    pub fn area(&self, typed: &str) -> AreaAnswer {
        let (map, areas, folder) = (self.map, &self.map.graph().areas, clean_path(typed));
        let labelled = |is_it: &dyn Fn(&str) -> bool| {
            areas.areas.iter().find(|area| is_it(&area.label)).map(|area| area.files.clone())
        };
        let in_folder =
            || Some(map.files().filter(|file| is_under(map.path(*file), &folder)).collect::<Vec<_>>());
        // A label that is also a path means the whole folder, with the areas below it.
        let files =
            in_folder().filter(|files| !files.is_empty()).or_else(|| labelled(&|label| label == typed));
        let Some(files) = files.or_else(|| labelled(&|label| label.eq_ignore_ascii_case(&folder))) else {
            let labels = areas.areas.iter().map(|area| (file_name(&area.label), || area.label.clone()));
            let folders = map
                .layout
                .tree
                .folders
                .iter()
                .filter(|it| it.files.iter().any(|file| !map.layout.is_test[*file]));
            let mut close = near(file_name(&folder), labels);
            if close.is_empty() {
                close =
                    near(file_name(&folder), folders.map(|it| (file_name(&it.path), || it.path.to_string())));
            }
            return AreaAnswer::Missing { target: typed.to_owned(), near: close };
        };

        let is_inside = |file: FileId| files.binary_search(&file).is_ok();
        let links =
            map.links_between(
                |file| if is_inside(file) { Group::Asked } else { Group::Area(areas.position(file)) },
            );
        let neighbours = |pick: fn((Group, Group)) -> (Group, Group)| {
            let touching = links.iter().filter_map(|(pair, count)| match pick(*pair) {
                (Group::Asked, Group::Area(other)) => Some((other, *count)),
                _ => None,
            });
            map.area_counts(touching.collect())
        };
        let symbols: Vec<_> = files.iter().flat_map(|file| map.symbols(*file)).collect();
        let mut depended: Vec<_> = symbols
            .iter()
            .map(|it| (*it, map.dependents(*it).len() as u64))
            .filter(|(_, count)| *count > 0)
            .collect();
        depended.sort_by_key(|(symbol, count)| {
            (map.facts(symbol.file).is_generated, Reverse(*count), symbol.file, map.line(*symbol))
        });
        AreaAnswer::Area(AreaView {
            target: typed.to_owned(),
            areas: map.by_area(files.iter().copied()).into_iter().map(|count| count.area).collect(),
            symbols: symbols.len() as u64,
            most_depended: self.page.of(OTHERS, depended, |(symbol, dependents)| Depended {
                symbol: map.describe(symbol),
                dependents,
            }),
            depends_on: neighbours(|pair| pair),
            depended_on_by: neighbours(|(from, to)| (to, from)),
            processes: self
                .processes_through(OTHERS / 2, |symbol| symbol.def != TOP && is_inside(symbol.file)),
            files: self.paths(FILES, files.iter().copied()),
        })
    }
}
