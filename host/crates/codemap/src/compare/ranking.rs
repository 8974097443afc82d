//! How much a change matters to a reviewer: what is public and comes or goes, how far it reaches, and its size.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lens::CardKey;
use super::{BASE, Change, Comparison, HEAD, SymbolChange};
use crate::facts::TOP;

/// Of a file's changed top-level lines, on each side.
const TOP_LEVEL_LINES: usize = 40;

impl Comparison {
    /// The tokens that came or went, wherever they stand in the symbol.
    pub(super) fn changed_tokens(&self, symbol: &SymbolChange) -> usize {
        let mut balance = FxHashMap::<u32, isize>::default();
        for (side, step) in [(BASE, -1), (HEAD, 1)] {
            let Some(own) = symbol.sides[side].filter(|_| symbol.change > Change::Comments) else { continue };
            for token in &self.digests[side][&own.file].part(own.def).code {
                *balance.entry(*token).or_default() += step;
            }
        }
        balance.values().map(|count| count.unsigned_abs()).sum::<usize>()
            + usize::from(symbol.change > Change::Comments)
    }

    /// About 5 for an edit of one line, and 50 for a new public function of twenty.
    pub(super) fn importance(&self, symbol: &SymbolChange) -> usize {
        let (side, own) = Self::newest(&symbol.sides);
        let map = &self.maps[side];
        let size = 2 * self.changed_tokens(symbol).isqrt();
        if own.def == TOP || size == 0 {
            return size;
        } else if map.is_test(own) {
            return 1;
        }
        let def = map.facts(own.file).def(own.def);
        let is_member = def.parent != TOP || def.owner.is_some();
        let is_public = (def.is_exported || is_member) && !map.own_name(own).starts_with(['_', '#']);
        let for_its_kind = match symbol.change {
            Change::Removed => 50,
            Change::Renamed | Change::Unexported => 30,
            Change::Added => 20,
            Change::Signature | Change::Moved | Change::Export => 10,
            _ => 0,
        };
        let for_its_kind = for_its_kind / if is_public { 1 } else { 5 } / if is_member { 2 } else { 1 };
        let users = map.graph().users(own).iter().map(|user| user.from.file).filter(|file| *file != own.file);
        let reach = (1 + FxHashSet::from_iter(users).len()).ilog2().min(4) as usize;
        (size + for_its_kind) * (4 + reach) / 4
    }

    /// By their cards, and within a card by themselves. Many small changes do not outweigh one that is large.
    pub(super) fn ranked<'s>(&self, symbols: Vec<&'s SymbolChange>) -> Vec<&'s SymbolChange> {
        let mut squares = FxHashMap::<CardKey, usize>::default();
        let weighed = symbols.into_iter().map(|symbol| {
            let (side, own) = Self::newest(&symbol.sides);
            let (card, importance) = (self.card_key(side, own), self.importance(symbol));
            *squares.entry(card.clone()).or_default() += importance * importance;
            (card, importance, symbol)
        });
        let mut weighed = Vec::from_iter(weighed);
        weighed.sort_by_cached_key(|(card, importance, _)| {
            (Reverse(squares[card]), card.clone(), Reverse(*importance))
        });
        weighed.into_iter().map(|(.., symbol)| symbol).collect()
    }

    /// For each changed file, summed like the symbols of a card.
    pub(super) fn file_importances(&self) -> Vec<usize> {
        let mut squares = vec![0; self.files.len()];
        for symbol in &self.symbols {
            let (side, own) = Self::newest(&symbol.sides);
            squares[self.file_at[side][&own.file]] += self.importance(symbol).pow(2);
        }
        squares.into_iter().map(usize::isqrt).collect()
    }

    /// The lines outside all symbols whose code only one side has, imports aside.
    pub(super) fn changed_top_level(&self, file: usize) -> [Vec<u32>; 2] {
        let sides = self.files[file].sides;
        let lines = |side: usize| sides[side].map_or(&[][..], |own| &self.digests[side][&own].top_level);
        [BASE, HEAD].map(|side| {
            let known = FxHashSet::from_iter(lines(1 - side).iter().map(|(_, code)| *code));
            let imports = sides[side].iter().flat_map(|own| &self.maps[side].facts(*own).imports);
            let imports = FxHashSet::from_iter(imports.map(|import| import.line));
            let changed =
                lines(side).iter().filter(|(line, code)| !known.contains(code) && !imports.contains(line));
            changed.map(|(line, _)| *line).take(TOP_LEVEL_LINES).collect()
        })
    }
}
