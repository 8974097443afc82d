//! Definitions and references, from the map.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use shadowlens_api::inspect::{Found, Hit, Scope, SearchQuery};
use shadowlens_api::projects::SkippedFile;
use shadowlens_codemap::{CodeMap, Defined, Page, Query, near};

use crate::search::UNREAD;
use crate::view::{File, View};
use crate::{Error, Result, around, page, refuse};

const CANDIDATES: usize = 10;

/// Those whose whole name is `typed`, or ends so. Tests come last.
pub fn named<'a>(map: &'a CodeMap, typed: &str, ignore_case: bool) -> Vec<Defined<'a>> {
    let name = format!(".{}", typed.trim().trim_end_matches("()").replace("::", "."));
    let last = name.rsplit('.').next().unwrap_or_default();
    let is_same = |a: &str, b: &str| a == b || (ignore_case && a.eq_ignore_ascii_case(b));
    let ends_so = |whole: String| {
        whole.get(whole.len().saturating_sub(name.len())..).is_some_and(|end| is_same(end, &name))
    };
    let mut found = Vec::from_iter(
        map.definitions().filter(|it| is_same(it.last_name(), last) && ends_so(format!(".{}", it.name()))),
    );
    found.extend(map.inherited(&name[1..]));
    found.sort_by_key(Defined::is_test);
    found
}

fn unknown(map: &CodeMap, name: &str) -> Error {
    let close = near(
        name.rsplit(['.', ':']).next().unwrap_or_default(),
        map.definitions().map(|it| (it.last_name(), move || it.name())),
    );
    let close = if close.is_empty() { String::new() } else { format!(" Near: {close:?}.") };
    Error::Refused(format!(
        "The map has no symbol {name:?} there. A search for text also finds local and outside names.{close}"
    ))
}

impl View<'_> {
    pub(crate) fn symbol_lines(&self, name: &str, scope: &Scope) -> Result<(String, RangeInclusive<u32>)> {
        let (map, within) = (self.store.map()?, paths(&self.select(scope)?));
        let mut found = named(&map, name, false);
        found.retain(|it| within.contains(it.file()));
        let rank = |it: &Defined<'_>| (it.is_test(), it.name() != name.trim());
        let best = found.iter().map(rank).min();
        found.retain(|it| Some(rank(it)) == best);
        found.dedup_by_key(|it| (it.file(), it.name()));
        match found[..] {
            [] => Err(unknown(&map, name)),
            [only] => Ok((only.file().to_owned(), self.lines_of(&map, &[only])?.remove(0))),
            _ => {
                let shown = Vec::from_iter(
                    found.iter().take(CANDIDATES).map(|it| format!("{} in {}", it.name(), it.file())),
                );
                refuse!(
                    "{name:?} has {} matches: {shown:?}. Give its whole name, and its file as `path`.",
                    found.len()
                )
            }
        }
    }

    /// Of a symbol that is declared several times in its file, from the first to the last.
    pub(crate) fn lines_of(
        &self,
        map: &CodeMap,
        symbols: &[Defined<'_>],
    ) -> Result<Vec<RangeInclusive<u32>>> {
        let outlines = map.outlines(&Vec::from_iter(symbols.iter().map(Defined::file)), self.store)?;
        let lines = |symbol: &Defined<'_>| {
            let all = &outlines.get(symbol.file())?.symbols.get(&symbol.name())?.lines;
            Some(all.iter().map(|it| it.start).min()?..=all.iter().map(|it| it.end).max()?)
        };
        Ok(symbols.iter().map(|it| lines(it).unwrap_or(it.line()..=it.line())).collect())
    }

    pub(crate) fn definitions(
        &self,
        query: Option<&str>,
        asked: &SearchQuery,
        files: &[&File],
    ) -> Result<Found> {
        let (map, within) = (self.store.map()?, paths(files));
        let is_within = |it: &Defined<'_>| within.contains(it.file());
        let mut found = query.map(|name| named(&map, name, asked.ignore_case)).unwrap_or_default();
        found.retain(is_within);
        let is_inexact = found.is_empty();
        if is_inexact {
            let part = query.unwrap_or_default().trim().to_lowercase();
            found.extend(
                map.definitions().filter(|it| is_within(it) && it.name().to_lowercase().contains(&part)),
            );
            found.sort_by_key(|it| (it.is_test(), it.file(), it.line()));
        }
        let hit = |symbol: &Defined<'_>| Hit {
            file: symbol.file().to_owned(),
            line: symbol.line(),
            text: String::new(),
            symbol: Some(symbol.name()),
            role: Some(symbol.kind().name().to_owned()),
        };
        let inexact = is_inexact && query.is_some() && !found.is_empty();
        Ok(Found { inexact, ..self.quoted(&map, &asked.scope, found.iter().map(hit).collect())? })
    }

    pub(crate) fn references(&self, query: &str, asked: &SearchQuery, files: &[&File]) -> Result<Found> {
        let (map, within) = (self.store.map()?, paths(files));
        let targets = named(&map, query, asked.ignore_case);
        if targets.is_empty() {
            return Err(unknown(&map, query));
        }
        // Namesakes have the same possible uses.
        let usages = map.usages(&targets, CANDIDATES)?.into_iter().zip(&targets);
        let usages = usages
            .flat_map(|(all, target)| all.into_iter().map(move |usage| (usage.is_possible(), usage, target)));
        let mut all = Vec::from_iter(usages.filter(|(_, usage, _)| within.contains(usage.file)));
        all.sort_by_key(|(is_possible, usage, _)| (*is_possible, usage.is_test, usage.file, usage.line));
        let mut seen = HashSet::new();
        all.retain(|(_, usage, _)| seen.insert((usage.file, usage.line)));
        let hits = all.into_iter().map(|(is_possible, usage, target)| Hit {
            file: usage.file.to_owned(),
            line: usage.line,
            text: String::new(),
            symbol: (targets.len() > 1 && !is_possible)
                .then(|| format!("{} in {}", target.name(), target.file())),
            role: Some(usage.how()),
        });
        self.quoted(&map, &asked.scope, hits.collect())
    }

    /// A page of hits, each with its line.
    fn quoted(&self, map: &CodeMap, scope: &Scope, all: Vec<Hit>) -> Result<Found> {
        let mut matches = page(scope, all);
        for hits in matches.items.chunk_by_mut(|a, b| a.file == b.file) {
            let text = self
                .file(&hits[0].file)
                .map(|file| self.decoded(file))
                .transpose()?
                .and_then(|it| it.ok())
                .unwrap_or_default();
            let lines = Vec::from_iter(text.lines());
            hits.iter_mut()
                .for_each(|hit| hit.text = around(lines.get(hit.line as usize - 1).unwrap_or(&""), 0));
        }
        let gaps = Query { map, sources: self.store, page: Page { limit: Some(UNREAD), offset: 0 } }
            .gaps(Vec::new());
        let unread = gaps.map(|gaps| {
            let (mut unread, reason) = (gaps.skipped, "it has syntax errors, and was read in part");
            unread.items.extend(
                gaps.syntax_errors
                    .items
                    .into_iter()
                    .map(|path| SkippedFile { path, reason: reason.to_owned() }),
            );
            unread.total += gaps.syntax_errors.total;
            unread
        });
        Ok(Found { matches: Some(matches), unread: unread.unwrap_or_default(), ..Found::default() })
    }
}

fn paths<'a>(files: &[&'a File]) -> HashSet<&'a str> {
    files.iter().map(|it| it.path.as_str()).collect()
}
