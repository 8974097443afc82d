//! Finds what each file and symbol of the base became, across moves and renames.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::digest::{likeness, shingles};
use super::{BASE, Change, Comparison, FileChange, HEAD, Sides, SymbolChange};
use crate::facts::{DefId, TOP};
use crate::link::Sym;
use crate::tree::{FileId, file_name};

/// Beyond this many candidates, only equal texts are paired.
const MAX_COMPARED: usize = 10_000;
/// A shorter text says nothing of where it came from.
const TELLING_TOKENS: usize = 12;

/// What is not yet paired on each side, and what is.
struct Pool<T> {
    open: [Vec<T>; 2],
    pairs: Vec<Sides<T>>,
}

impl<T: Copy + PartialEq> Pool<T> {
    /// Pairs those with the same key that are alike enough, the most alike first.
    fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(usize, T) -> Option<K>,
        at_least: usize,
        text: impl Fn(usize, T) -> Vec<u32>,
    ) {
        let mut groups = FxHashMap::<K, [Vec<usize>; 2]>::default();
        for side in [BASE, HEAD] {
            for (at, item) in self.open[side].iter().enumerate() {
                key(side, *item).into_iter().for_each(|key| groups.entry(key).or_default()[side].push(at));
            }
        }
        let mut scored = Vec::new();
        for [olds, news] in groups.values() {
            if at_least == 0 {
                scored.extend(olds.iter().zip(news).map(|(old, new)| (Reverse(0), *old, *new)));
            } else if (1..=MAX_COMPARED).contains(&(olds.len() * news.len())) {
                let texts = |side: usize, all: &[usize]| {
                    Vec::from_iter(all.iter().map(|at| (*at, text(side, self.open[side][*at]))))
                };
                let (olds, news) = (texts(BASE, olds), texts(HEAD, news));
                let all = olds.iter().flat_map(|(old, one)| {
                    news.iter().map(move |(new, other)| (Reverse(likeness(one, other)), *old, *new))
                });
                scored.extend(all.filter(|(Reverse(score), ..)| *score >= at_least));
            }
        }
        scored.sort_unstable();
        let mut open = self.open.each_ref().map(|side| Vec::from_iter(side.iter().copied().map(Some)));
        for (_, old, new) in scored {
            if open[BASE][old].is_some() && open[HEAD][new].is_some() {
                self.pairs.push([open[BASE][old].take(), open[HEAD][new].take()]);
            }
        }
        self.open = open.map(|side| side.into_iter().flatten().collect());
    }

    fn pair_equal<K: Hash + Eq>(&mut self, key: impl Fn(usize, T) -> Option<K>) {
        self.pair(key, 0, |_, _| Vec::new());
    }

    fn finish(self) -> impl Iterator<Item = Sides<T>> {
        let [gone, new] = self.open;
        self.pairs
            .into_iter()
            .chain(gone.into_iter().map(|it| [Some(it), None]))
            .chain(new.into_iter().map(|it| [None, Some(it)]))
    }
}

impl Comparison {
    pub(super) fn pair_all(&mut self) {
        for sides in self.paired_files() {
            (0..2)
                .for_each(|side| self.file_at[side].extend(sides[side].map(|file| (file, self.files.len()))));
            self.files.push(FileChange { sides, change: Change::Unchanged });
        }
        // Members follow what their parents became, so each depth waits for the one above.
        for depth in 0.. {
            let paired = self.paired_symbols(depth);
            if paired.is_empty() {
                break;
            }
            for sides in paired {
                (0..2).for_each(|side| {
                    self.symbol_at[side].extend(sides[side].map(|symbol| (symbol, self.symbols.len())))
                });
                self.symbols.push(SymbolChange { sides, change: self.classify(sides) });
            }
        }
        for SymbolChange { sides, change } in &self.symbols {
            for (side, symbol) in sides.iter().enumerate().filter_map(|(side, it)| Some((side, (*it)?))) {
                let file = &mut self.files[self.file_at[side][&symbol.file]];
                file.change = file.change.max(*change.min(&Change::Code));
            }
        }
        for FileChange { sides, change } in &mut self.files {
            let [old, new] = [BASE, HEAD].map(|side| {
                let (file, digests) = (sides[side]?, &self.digests[side]);
                Some(((digests[&file].code, digests[&file].directives), self.maps[side].contents[file]))
            });
            *change = match (old, new) {
                (Some(old), Some(new)) if old == new => Change::Unchanged,
                (Some(old), Some(new)) if old.0 == new.0 => {
                    (*change).clamp(Change::Spacing, Change::Comments)
                }
                _ => Change::Code,
            };
        }
    }

    fn paired_files(&self) -> Vec<Sides<FileId>> {
        let mut pool = Pool {
            open: self.digests.each_ref().map(|all| all.keys().copied().collect::<Vec<_>>()),
            pairs: Vec::new(),
        };
        pool.open.iter_mut().for_each(|files| files.sort_unstable());
        let path = |side: usize, file| self.maps[side].path(file);
        let text = |side: usize, file| shingles(self.digests[side][&file].tokens());
        let code = |side: usize, file| {
            Some(&self.digests[side][&file]).filter(|it| it.tokens().next().is_some()).map(|it| it.code)
        };
        pool.pair_equal(|side, file| Some(path(side, file)));
        pool.pair_equal(|side, file| Some((file_name(path(side, file)), self.digests[side][&file].code)));
        pool.pair_equal(code);
        pool.pair(|side, file| Some(file_name(path(side, file))), 50, text);
        pool.pair(|side, file| Some(self.maps[side].layout.language(file)), 70, text);
        pool.finish().collect()
    }

    fn paired_symbols(&self, depth: usize) -> Vec<Sides<Sym>> {
        let def = |side: usize, it: Sym| self.maps[side].facts(it.file).def(it.def);
        let at_depth = |side: usize| {
            let files = self
                .files
                .iter()
                .filter(|file| !self.is_unread(file))
                .filter_map(move |file| file.sides[side]);
            let all = files.flat_map(|file| {
                (0..self.maps[side].facts(file).defs.len() as DefId)
                    .chain([TOP])
                    .map(move |def| Sym { file, def })
            });
            all.filter(|it| {
                std::iter::successors(Some(it.def), |at| {
                    (*at != TOP).then(|| def(side, Sym { def: *at, ..*it }).parent)
                })
                .count()
                    == depth + 1
            })
            .collect()
        };
        let mut pool = Pool { open: [at_depth(BASE), at_depth(HEAD)], pairs: Vec::new() };
        if depth == 0 {
            pool.pair_equal(|side, it| Some(self.file_at[side][&it.file]));
            return pool.finish().collect();
        }
        let parent =
            |side: usize, it: Sym| self.symbol_at[side].get(&Sym { def: def(side, it).parent, ..it });
        let facts = |side: usize, it: Sym| self.maps[side].facts(it.file);
        let name = |side, it| {
            (
                def(side, it).owner.map(|owner| facts(side, it).name(owner)),
                facts(side, it).name(def(side, it).name),
            )
        };
        let text = |side: usize, it: Sym| shingles(self.tokens_within(side, it));
        let is_telling = |side, it| self.tokens_within(side, it).nth(TELLING_TOKENS).is_some();
        let kind = |side, it| def(side, it).kind as u8;
        pool.pair_equal(|side, it| Some((parent(side, it), name(side, it))));
        pool.pair(
            |side, it| (depth == 1 || is_telling(side, it)).then(|| (kind(side, it), name(side, it).1)),
            60,
            text,
        );
        pool.pair(
            |side, it| Some((parent(side, it), kind(side, it))).filter(|_| is_telling(side, it)),
            70,
            text,
        );
        pool.pair_equal(|side, it| {
            self.lines(side, it).map(|lines| (parent(side, it), kind(side, it), text(side, it), lines.start))
        });
        pool.pair_equal(|side, it| is_telling(side, it).then(|| text(side, it)));
        pool.finish().collect()
    }

    /// A skipped file has no symbols, which must not pass for their removal.
    fn is_unread(&self, file: &FileChange) -> bool {
        (0..2).any(|side| file.sides[side].is_some_and(|it| self.maps[side].facts(it).skipped.is_some()))
    }

    pub(super) fn tokens_within(&self, side: usize, symbol: Sym) -> impl Iterator<Item = u32> {
        let (facts, digest) = (self.maps[side].facts(symbol.file), &self.digests[side][&symbol.file]);
        let has_members = facts.def(symbol.def).is_type;
        let members = digest.members(symbol.def).take_while(move |_| has_members);
        [symbol.def].into_iter().chain(members).flat_map(|def| digest.part(def).code.iter().copied())
    }

    fn classify(&self, sides: Sides<Sym>) -> Change {
        let [Some(old), Some(new)] = sides else {
            return if sides[BASE].is_some() { Change::Removed } else { Change::Added };
        };
        let [before, after] =
            [(BASE, old), (HEAD, new)].map(|(side, it)| self.digests[side][&it.file].part(it.def));
        let [was, is] = [(BASE, old), (HEAD, new)].map(|(side, it)| {
            let facts = self.maps[side].facts(it.file);
            (it.def != TOP).then(|| (facts.name(facts.def(it.def).name), facts.def(it.def).is_exported))
        });
        let is_top_level = new.def != TOP && self.maps[HEAD].facts(new.file).def(new.def).parent == TOP;
        match () {
            () if was.map(|it| it.0) != is.map(|it| it.0) => Change::Renamed,
            () if before.signature != after.signature => Change::Signature,
            () if is_top_level && self.file_at[BASE][&old.file] != self.file_at[HEAD][&new.file] => {
                Change::Moved
            }
            () if before.code != after.code || before.directives != after.directives => Change::Code,
            () if was != is => Change::Export,
            () if before.comments != after.comments => Change::Comments,
            () => Change::Unchanged,
        }
    }
}
