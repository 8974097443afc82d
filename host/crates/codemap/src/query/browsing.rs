//! The map for a person who browses it: every file with its imports, and symbols by a part of their name or by place.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use shadowlens_api::Listed;
use shadowlens_api::browsing::{FileGraph, MappedFile};
use shadowlens_api::map::Symbol;

use crate::link::Sym;
use crate::map::CodeMap;

const SYMBOLS_LISTED: usize = 30;

/// From the best to the weakest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Whole,
    Start,
    Part,
    /// What precedes the last dot is a variable, as in `c.json`, or names another type.
    OtherOwner,
}

impl CodeMap {
    pub fn file_graph(&self) -> FileGraph {
        let positions: FxHashMap<_, _> = self.files().zip(0..).collect();
        let mut graph = FileGraph { files: Vec::new(), imports: Vec::new() };
        for (file, from) in self.files().zip(0..) {
            graph.files.push(MappedFile {
                path: self.path(file).to_owned(),
                symbols: self.symbols(file).count() as u64,
                area: self.graph().areas.area(file).label.clone(),
            });
            let imported = self.links[file].files.iter().filter_map(|link| positions.get(&link.to));
            graph.imports.extend(imported.map(|to| [from, *to]));
        }
        graph
    }

    /// Tests aside. Of symbols that fit equally, the most used comes first.
    pub fn symbols_like(&self, typed: &str) -> Listed<Symbol> {
        let typed = typed.trim().trim_end_matches("()").replace("::", ".").to_lowercase();
        let (owner, last) = typed.rsplit_once('.').unwrap_or(("", &typed));
        let fit = |symbol: Sym| {
            let own = self.own_name(symbol).to_lowercase();
            if !own.contains(last) {
                None
            } else if !owner.is_empty() && !self.name(symbol).to_lowercase().contains(&typed) {
                (own == last).then_some(Fit::OtherOwner)
            } else if own == last {
                Some(Fit::Whole)
            } else {
                Some(if own.starts_with(last) { Fit::Start } else { Fit::Part })
            }
        };
        let all = self.files().flat_map(|file| self.symbols(file)).filter(|_| !typed.is_empty());
        let ranked =
            all.filter_map(|symbol| Some((fit(symbol)?, Reverse(self.graph().users(symbol).len()), symbol)));
        let mut ranked = Vec::from_iter(ranked);
        ranked.sort_unstable();
        Listed::first(SYMBOLS_LISTED, ranked.into_iter().map(|(.., symbol)| self.describe(symbol)))
    }

    /// The innermost symbol that begins by the byte `begun_by`, and lasts until the byte `lasting_to`.
    pub fn symbol_around(&self, path: &str, begun_by: usize, lasting_to: usize) -> Option<String> {
        let file = self.layout.tree.file(path)?;
        let spans = self.facts(file).spans.iter();
        let around = spans.filter(|span| span.start as usize <= begun_by && lasting_to <= span.end as usize);
        around.min_by_key(|span| span.end - span.start).map(|span| self.name(Sym { file, def: span.def }))
    }
}
