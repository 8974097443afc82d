//! The facts of a Lens: steps with their symbols, cards and flows. It has no diffs and no words.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use shadowlens_api::lens::{
    Card, Credit, Delta, Flow, LayerName, Lens, NewCall, Step, StepKind, WordsSource,
};
use shadowlens_api::links::ChangedGroups;

use super::digest::Digest;
use super::{BASE, Change, Comparison, HEAD, Sides, SymbolChange};
use crate::facts::{DefId, How, TOP};
use crate::link::Sym;
use crate::map::Sources;
use crate::tree::FileId;
use crate::workers::workers;

const CONTEXT_CARDS: usize = 3;
const NEW_CALLS: usize = 3;

/// A function or type with its members, by path and name.
pub type CardKey = (String, String);

pub struct Story {
    pub lens: Lens,
    /// For each step.
    pub files: Vec<Vec<StoryFile>>,
    /// For the guest to judge, and so to fill in the `dependencies` of the Lens and its steps.
    pub groups: ChangedGroups,
}

pub struct StoryFile {
    /// Before and after.
    pub paths: Sides<String>,
    /// About 5 for an edit of one line, and 50 for a new public function of twenty.
    pub importance: usize,
    /// Its changed lines outside all symbols, before and after.
    pub top_level: [Vec<u32>; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    FoundationsFirst,
    WeightiestFirst,
}

struct Canvas<'c> {
    comparison: &'c Comparison,
    cards: Vec<Card>,
    card_at: FxHashMap<CardKey, usize>,
    /// For each side and file that has a card: its symbols outside all others, by name.
    outermost: FxHashMap<(usize, FileId), FxHashMap<String, Sym>>,
    flows: BTreeMap<(usize, usize), How>,
    layers: Vec<LayerName>,
}

impl Comparison {
    /// Each step and file comes after those that it builds on. `None` if no code changed.
    pub fn story(&self) -> Option<Story> {
        Some(self.story_in(Order::FoundationsFirst, &|_| false)).filter(|story| !story.files.is_empty())
    }

    /// Within each step, the files and symbols that matter most come first.
    pub fn ranked_story(&self, is_set_aside: &dyn Fn(&str) -> bool) -> Story {
        self.story_in(Order::WeightiestFirst, is_set_aside)
    }

    fn story_in(&self, order: Order, is_set_aside: &dyn Fn(&str) -> bool) -> Story {
        let (mut planned, importances) = (self.steps(is_set_aside), self.file_importances());
        if order == Order::WeightiestFirst {
            planned.iter_mut().for_each(|(_, files)| files.sort_by_key(|file| Reverse(importances[*file])));
        }
        let mut by_file = vec![Vec::new(); self.files.len()];
        for symbol in self.symbols.iter().filter(|it| it.change != Change::Unchanged) {
            let (side, it) = Self::newest(&symbol.sides);
            by_file[self.file_at[side][&it.file]]
                .extend((it.def != TOP && self.lines(side, it).is_some()).then_some(symbol));
        }
        let symbols_of = |files: &[usize]| {
            let symbols = files.iter().flat_map(|file| by_file[*file].iter().copied()).collect();
            if order == Order::WeightiestFirst { self.ranked(symbols) } else { self.by_size(symbols) }
        };

        let mut canvas = Canvas {
            comparison: self,
            cards: Vec::new(),
            card_at: FxHashMap::default(),
            outermost: FxHashMap::default(),
            flows: BTreeMap::new(),
            layers: Vec::new(),
        };
        let on_canvas = |kind: StepKind, files: &[usize]| {
            if kind == StepKind::Code { symbols_of(files) } else { Vec::new() }
        };
        let changed: Vec<_> =
            planned.iter().map(|(kind, files)| canvas.changed_cards(&on_canvas(*kind, files))).collect();
        let steps = (1..).zip(planned.iter().zip(changed)).map(|(number, ((kind, files), mut cards))| {
            let symbols = on_canvas(*kind, files);
            canvas.connect(&symbols, &mut cards);
            Step {
                id: format!("c{number}"),
                kind: Some(*kind),
                components: cards.iter().map(|card| canvas.cards[*card].id.clone()).collect(),
                files: files.iter().map(|file| self.path_of(*file).to_owned()).collect(),
                symbols: Some(symbols_of(files).iter().map(|it| self.describe(it)).collect()),
                new_calls: symbols
                    .iter()
                    .flat_map(|it| self.new_calls(it, symbols.len() > NEW_CALLS))
                    .take(NEW_CALLS)
                    .collect(),
                ..Step::default()
            }
        });
        let steps: Vec<_> = steps.collect();
        let groups = self.changed_groups(&steps);
        let flows = (1..).zip(&canvas.flows).map(|(number, ((from, to), how))| {
            let label = if how.has_any(How::RUNS) {
                "calls"
            } else if how.has_any(How::EXTENDS.and(How::IMPLEMENTS)) {
                "extends"
            } else {
                "uses"
            };
            Flow {
                id: format!("f{number}"),
                from: canvas.cards[*from].id.clone(),
                to: canvas.cards[*to].id.clone(),
                label: label.to_owned(),
            }
        });
        let lens = Lens {
            title: String::new(),
            words: Credit { source: WordsSource::Facts, author: None },
            summary: None,
            quotes: None,
            dependencies: None,
            flows: flows.collect(),
            components: canvas.cards,
            layers: canvas.layers,
            steps,
        };
        let paths: Vec<_> = self.paths().collect();
        let files = planned.iter().map(|(_, files)| {
            let described = |file: &usize| StoryFile {
                paths: paths[*file].map(|path| path.map(str::to_owned)),
                importance: importances[*file],
                top_level: self.changed_top_level(*file),
            };
            files.iter().map(described).collect()
        });
        Story { lens, files: files.collect(), groups }
    }

    /// By how much their cards changed, and then they. What other files use counts for more.
    fn by_size<'s>(&self, symbols: Vec<&'s SymbolChange>) -> Vec<&'s SymbolChange> {
        let mut cards = FxHashMap::<CardKey, usize>::default();
        let weighed = symbols.into_iter().map(|symbol| {
            let (side, it) = Self::newest(&symbol.sides);
            let is_shared = self.maps[side].graph().users(it).iter().any(|user| user.from.file != it.file);
            let renaming = if matches!(symbol.change, Change::Renamed | Change::Moved) { 50 } else { 0 };
            let (card, weight) =
                (self.card_key(side, it), (self.weight(symbol) + renaming) * if is_shared { 3 } else { 1 });
            *cards.entry(card.clone()).or_default() += weight;
            (card, weight, symbol)
        });
        let mut weighed: Vec<_> = weighed.collect();
        weighed
            .sort_by_cached_key(|(card, weight, _)| (Reverse(cards[card]), card.clone(), Reverse(*weight)));
        weighed.into_iter().map(|(.., symbol)| symbol).collect()
    }

    /// In a large step, only calls to what changed too are worth telling.
    fn new_calls(&self, symbol: &SymbolChange, is_large: bool) -> Vec<NewCall> {
        let ([Some(old), Some(new)], [base, head]) = (symbol.sides, &self.maps) else { return Vec::new() };
        let before: BTreeSet<_> =
            base.uses(old).filter_map(|edge| self.other_symbol(BASE, edge.to)).collect();
        let added = head.uses(new).filter(|edge| {
            edge.how.has_any(How::RUNS) && !before.contains(&edge.to) && symbol.change > Change::Export
        });
        let told = added.filter(|edge| !is_large || self.change_of(HEAD, edge.to) > Change::Export);
        told.map(|edge| NewCall { from: head.name(new), to: head.name(edge.to) })
            .take(if is_large { 1 } else { 2 })
            .collect()
    }

    pub(super) fn card_key(&self, side: usize, symbol: Sym) -> CardKey {
        let name = self.maps[side].name(symbol);
        (self.maps[side].path(symbol.file).to_owned(), name.split('.').next().unwrap_or_default().to_owned())
    }

    /// A hash of a card's code at the head, which comments and spacing do not alter. It is stored with roles.
    pub fn code_of(&self, (path, name): &CardKey, sources: &dyn Sources) -> Option<u32> {
        let (head, file) = (&self.maps[HEAD], self.maps[HEAD].layout.tree.file(path)?);
        let (digest, mut code) =
            (workers().ok()?.install(|| Digest::of(head, file, sources)).ok()?, crc32fast::Hasher::new());
        let defs = (0..head.facts(file).defs.len() as DefId)
            .filter(|def| self.card_key(HEAD, Sym { file, def: *def }).1 == *name);
        defs.flat_map(|def| &digest.part(def).code).for_each(|token| code.update(&token.to_le_bytes()));
        Some(code.finalize())
    }
}

impl Canvas<'_> {
    fn card(&mut self, side: usize, symbol: Sym) -> usize {
        let (key, map) = (self.comparison.card_key(side, symbol), &self.comparison.maps[side]);
        *self.card_at.entry(key).or_insert_with_key(|(path, name)| {
            let facts = map.facts(symbol.file);
            let outermost = self.outermost.entry((side, symbol.file)).or_insert_with(|| {
                let mut by_name = FxHashMap::default();
                for own in map.symbols(symbol.file).filter(|own| map.own_name(*own) == map.name(*own)) {
                    by_name.entry(map.name(own)).or_insert(own);
                }
                by_name
            });
            let own = outermost.get(name).copied();
            let delta = match own.map(|it| self.comparison.change_of(side, it)) {
                Some(Change::Added) => Delta::Added,
                Some(Change::Removed) => Delta::Removed,
                _ => Delta::Unchanged,
            };
            self.cards.push(Card {
                id: format!("k{}", self.cards.len() + 1),
                name: name.clone(),
                kind: own.map_or("type", |it| facts.def(it.def).kind.name()).to_owned(),
                delta,
                context: true,
                role: None,
                path: path.clone(),
                symbols: vec![name.clone()],
            });
            let layer = map.graph().areas.layer(symbol.file);
            let named = LayerName { id: format!("{}:{}", layer.kind, layer.name), name: layer.name.clone() };
            self.layers.extend((!layer.name.is_empty() && !self.layers.contains(&named)).then_some(named));
            self.cards.len() - 1
        })
    }

    /// In the order of their first symbols.
    fn changed_cards(&mut self, symbols: &[&SymbolChange]) -> Vec<usize> {
        let mut cards = Vec::new();
        for symbol in symbols.iter().filter(|it| it.change > Change::Comments) {
            let (side, it) = Comparison::newest(&symbol.sides);
            let map = &self.comparison.maps[side];
            if map.is_test(it) {
                continue;
            }
            let at = self.card(side, it);
            let card = &mut self.cards[at];
            if std::mem::take(&mut card.context) {
                card.symbols.clear();
                if card.delta == Delta::Unchanged {
                    card.delta = Delta::Modified;
                }
                cards.push(at);
            }
            card.symbols.push(map.name(it));
        }
        cards
    }

    /// Draws the uses among a step's cards, and adds its nearest unchanged callers and callees.
    fn connect(&mut self, symbols: &[&SymbolChange], cards: &mut Vec<usize>) {
        let (comparison, head) = (self.comparison, &self.comparison.maps[HEAD]);
        let mut outside = BTreeMap::<CardKey, Vec<_>>::new();
        for symbol in symbols
            .iter()
            .filter(|it| it.change > Change::Comments)
            .filter_map(|it| it.sides[HEAD])
            .filter(|it| !head.is_test(*it))
        {
            let own = self.card(HEAD, symbol);
            let callers =
                head.graph().users(symbol).iter().filter(|it| it.from.def != TOP && !head.is_test(it.from));
            for (other, how, is_used) in head
                .uses(symbol)
                .map(|it| (it.to, it.how, true))
                .chain(callers.map(|it| (it.from, it.how, false)))
            {
                let key = comparison.card_key(HEAD, other);
                match self.card_at.get(&key).filter(|card| !self.cards[**card].context) {
                    Some(&card) if is_used && card != own => self.flow(own, card, how),
                    None if how.has_any(How::RUNS) => {
                        outside.entry(key).or_default().push((own, other, how, is_used))
                    }
                    _ => {}
                }
            }
        }
        let mut nearest = Vec::from_iter(outside);
        nearest.sort_by_key(|(_, links)| Reverse(links.len()));
        nearest.truncate(CONTEXT_CARDS);
        nearest.sort_by(|a, b| a.0.cmp(&b.0));
        let mut known = FxHashSet::from_iter(cards.iter().copied());
        for (own, other, how, is_used) in nearest.into_iter().flat_map(|(_, links)| links) {
            let card = self.card(HEAD, other);
            cards.extend(known.insert(card).then_some(card));
            if is_used { self.flow(own, card, how) } else { self.flow(card, own, how) }
        }
    }

    fn flow(&mut self, from: usize, to: usize, how: How) {
        self.flows.entry((from, to)).and_modify(|known| *known = known.and(how)).or_insert(how);
    }
}
