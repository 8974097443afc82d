//! What the map says of the project's shape, with a line to show for each thing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::Listed;
use shadowlens_api::pack::{Area, AreaLink, Counted, Cycle, Structure};
use shadowlens_codemap::{CodeMap, Defined, Page, Query, SymbolKind};

use super::{FEW, MANY, tally};
use crate::view::View;
use crate::{first, place};

const AREA_SYMBOLS: usize = 3;
/// A symbol that fewer files use is no risk worth naming.
const WIDELY_USED: u64 = 3;

/// Counts the other files that use it, tests aside.
fn counted(symbol: &Defined<'_>) -> Counted {
    let mut files =
        Vec::from_iter(symbol.uses().filter(|it| !it.is_test && it.file != symbol.file()).map(|it| it.file));
    files.dedup();
    Counted { name: symbol.name(), count: files.len() as u64, place: place(symbol.file(), symbol.line()) }
}

impl View<'_> {
    pub(super) fn structure(&self, map: &CodeMap, generated: &BTreeSet<&str>) -> Structure {
        let mut symbols = Vec::from_iter(
            map.definitions().filter(|it| !it.is_test() && !it.is_member()).map(|it| (counted(&it), it)),
        );
        symbols.sort_by_key(|(counted, symbol)| (generated.contains(symbol.file()), Reverse(counted.count)));
        let mut by_area = BTreeMap::<_, Vec<_>>::new();
        symbols
            .iter()
            .for_each(|(it, symbol)| by_area.entry(map.area_of(symbol.file())).or_default().push(it));
        let (mut pairs, mut lines) = (BTreeMap::new(), BTreeMap::new());
        for import in map.file_imports() {
            lines.insert((import.file, import.target), import.line);
            if let Some(pair) =
                map.area_of(import.file).zip(map.area_of(import.target)).filter(|(from, to)| from != to)
            {
                pairs.entry(pair).or_insert((0, place(import.file, import.line))).0 += 1;
            }
        }
        let mut areas =
            tally(self.regular().filter_map(|it| Some((map.area_of(&it.path)?, it.path.as_str()))));
        let sizes = tally(
            map.definitions()
                .filter(|symbol| !generated.contains(symbol.file()))
                .filter_map(|it| Some((map.area_of(it.file())?, it.file()))),
        );
        let written_by_tools = tally(generated.iter().filter_map(|path| Some((map.area_of(path)?, *path))));
        let count_in = |tally: &[Counted], area: &str| {
            tally.iter().find(|own| own.name == area).map_or(0, |own| own.count)
        };
        let is_generated = |area: &str, files: u64| count_in(&written_by_tools, area) * 2 > files;
        areas.sort_by_cached_key(|area| {
            (is_generated(&area.name, area.count), Reverse(count_in(&sizes, &area.name)))
        });
        let areas = areas.into_iter().map(|Counted { name, count, place }| Area {
            used_by: pairs.keys().filter(|(_, to)| *to == name).count() as u64,
            uses: pairs.keys().filter(|(from, _)| *from == name).count() as u64,
            symbols: by_area
                .get(&Some(name.as_str()))
                .into_iter()
                .flatten()
                .take(AREA_SYMBOLS)
                .map(|it| (*it).clone())
                .collect(),
            is_generated: is_generated(&name, count),
            files: count,
            name,
            place,
        });
        let mut links = Vec::from_iter(pairs.iter().map(|(&(from, to), (links, example))| AreaLink {
            from: from.to_owned(),
            to: to.to_owned(),
            links: *links,
            back: pairs.get(&(to, from)).map_or(0, |it| it.0),
            example: example.clone(),
        }));
        links.sort_by_key(|it| Reverse(it.links));
        let query = Query { map, sources: self.store, page: Page::default() };
        let Listed { items, total } = query.cycles();
        let cycles = items.iter().map(|it| {
            let steps = it.path.iter().zip(it.path.iter().cycle().skip(1));
            let imports = steps.map(|(from, to)| {
                place(from, lines.get(&(from.as_str(), to.as_str())).copied().unwrap_or(1))
            });
            Cycle { files: it.files, imports: imports.collect() }
        });
        let is_untested = |(it, symbol): &&(Counted, Defined<'_>)| {
            it.count >= WIDELY_USED
                && !generated.contains(symbol.file())
                && matches!(symbol.kind(), SymbolKind::Function | SymbolKind::Class)
                && symbol.uses().all(|usage| !usage.is_test)
        };
        Structure {
            symbols: map.definitions().filter(|it| !it.is_test()).count() as u64,
            areas: first(MANY * 2, areas),
            links: first(MANY / 2, links),
            most_used: first(
                FEW,
                symbols.iter().take(FEW).filter(|it| it.0.count > 0).map(|it| it.0.clone()),
            ),
            untested: first(FEW, symbols.iter().filter(is_untested).map(|it| it.0.clone())),
            cycles: Listed { items: cycles.collect(), total },
            gaps: query.gaps(Vec::new()),
        }
    }
}
