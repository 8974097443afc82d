//! Answers about a map, in the shapes of the HTTP API.

mod atlas;
mod browsing;
mod context;
mod entry_points;
mod index;
mod links;
mod meanings;
mod ruled;
mod search;
mod subjects;
mod summary;
mod unbound;
mod usages;

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shadowlens_api::Listed;
use shadowlens_api::map::{AreaCount, Gaps, Symbol, UnresolvedImport};
use shadowlens_api::projects::SkippedFile;

use crate::link::Sym;
use crate::map::{CodeMap, Sources};
use crate::processes;
use crate::tree::FileId;
pub use atlas::Atlas;
pub use entry_points::Called;
pub(crate) use entry_points::{INERT, is_listed};
pub use index::{Defined, Imported, Usage};
pub use search::near;

/// Items of a list that only hints at more, such as of possible uses.
const FEW: usize = 3;

/// Which part of each list to give.
#[derive(Debug, Clone, Copy, Default)]
pub struct Page {
    /// Without it, each list has a length of its own.
    pub limit: Option<usize>,
    pub offset: usize,
}

impl Page {
    fn of<T, U>(
        self,
        default: usize,
        all: impl IntoIterator<Item = T>,
        show: impl FnMut(T) -> U,
    ) -> Listed<U> {
        let all: Vec<T> = all.into_iter().collect();
        let total = all.len() as u64;
        Listed {
            items: all.into_iter().skip(self.offset).take(self.limit.unwrap_or(default)).map(show).collect(),
            total,
        }
    }
}

/// What the project's folder tells of a path that is not on the map.
pub struct Disk<'a> {
    /// So that absolute paths are understood.
    pub root: &'a str,
    /// Whether it is a folder, if it is there at all.
    pub exists: &'a dyn Fn(&str) -> Option<bool>,
}

pub struct Query<'a> {
    pub map: &'a CodeMap,
    pub sources: &'a dyn Sources,
    pub page: Page,
}

impl CodeMap {
    pub(crate) fn describe(&self, symbol: Sym) -> Symbol {
        let (def, areas) = (self.facts(symbol.file).def(symbol.def), &self.graph().areas);
        let is_placed = !self.layout.is_test[symbol.file];
        Symbol {
            name: self.name(symbol),
            kind: def.kind.name().to_owned(),
            file: self.path(symbol.file).to_owned(),
            line: def.line,
            area: if is_placed { areas.area(symbol.file).label.clone() } else { "(tests)".to_owned() },
            layer: if is_placed { areas.layer(symbol.file).name.clone() } else { String::new() },
        }
    }

    /// Counts one for each file given, most first.
    fn by_area(&self, files: impl IntoIterator<Item = FileId>) -> Vec<AreaCount> {
        let (areas, mut counts) = (&self.graph().areas, FxHashMap::default());
        let placed = files.into_iter().filter(|file| !self.layout.is_test[*file]);
        placed.for_each(|file| *counts.entry(areas.position(file)).or_default() += 1);
        self.area_counts(counts)
    }

    fn area_counts(&self, counts: FxHashMap<usize, u64>) -> Vec<AreaCount> {
        let areas = &self.graph().areas.areas;
        let mut counts: Vec<_> = counts
            .into_iter()
            .map(|(at, count)| AreaCount { area: areas[at].label.clone(), count })
            .collect();
        counts.sort_by(|a, b| (Reverse(a.count), &a.area).cmp(&(Reverse(b.count), &b.area)));
        counts
    }
}

impl Query<'_> {
    fn paths(&self, default: usize, files: impl IntoIterator<Item = FileId>) -> Listed<String> {
        self.page.of(default, files, |file| self.map.path(file).to_owned())
    }

    fn processes_through(&self, default: usize, is_in: impl Fn(&Sym) -> bool) -> Listed<String> {
        let through = self.map.processes().iter().filter(|process| process.iter().any(&is_in));
        self.page.of(default, through, |process| processes::label(self.map, process))
    }

    /// `None` if everything was read and resolved. `unread` never reached the map.
    pub fn gaps(&self, unread: Vec<SkippedFile>) -> Option<Gaps> {
        let (map, page) = (self.map, Page { offset: 0, ..self.page });
        let is_code = |file: &FileId| !map.layout.is_test[*file];
        let flawed = map.facts.flawed().filter(is_code);
        let skipped =
            flawed.clone().filter_map(|file| Some((map.path(file), map.facts(file).skipped.as_ref()?)));
        let skipped = skipped.chain(map.layout.faults.iter().map(|(path, reason)| (&**path, reason)));
        let skipped = skipped.chain(unread.iter().map(|file| (file.path.as_str(), &file.reason)));
        let missing = map
            .links
            .with_missing_imports()
            .filter(is_code)
            .flat_map(|file| map.links[file].missing.iter().map(move |at| (file, *at)));
        let gaps = Gaps {
            skipped: page.of(FEW, skipped, |(path, reason)| SkippedFile {
                path: path.to_owned(),
                reason: reason.clone(),
            }),
            syntax_errors: page
                .of(FEW, flawed.filter(|it| map.facts(*it).has_syntax_errors), |it| map.path(it).to_owned()),
            unresolved_imports: page.of(FEW, missing, |(file, at)| {
                let import = &map.facts(file).imports[at as usize];
                let specifier = map.facts(file).name(import.specifier).to_owned();
                UnresolvedImport { file: map.path(file).to_owned(), line: import.line, specifier }
            }),
        };
        (gaps.skipped.total + gaps.syntax_errors.total + gaps.unresolved_imports.total > 0).then_some(gaps)
    }
}
