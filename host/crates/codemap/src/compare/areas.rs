//! What became of the base's areas, and which symbols changed in each.

use std::collections::BTreeMap;

use shadowlens_api::docs::{ChangeKind, ChangedSymbol, SymbolLink};
use shadowlens_api::lens::Change;

use super::{BASE, Comparison, HEAD, SymbolChange};
use crate::facts::TOP;
use crate::map::CodeMap;

pub struct AreaChange<'a> {
    pub symbol: ChangedSymbol,
    /// The ids of its area at the base and at the head.
    pub areas: [Option<&'a str>; 2],
    /// It is the same in all but its place.
    pub has_only_moved: bool,
}

impl Comparison {
    /// The base's and the head's.
    pub fn maps(&self) -> [&CodeMap; 2] {
        [&self.maps[BASE], &self.maps[HEAD]]
    }

    /// Tests, comments and spacing aside.
    pub fn area_changes(&self) -> Vec<AreaChange<'_>> {
        self.symbols.iter().filter_map(|change| self.area_change(change)).collect()
    }

    fn area_change(&self, SymbolChange { sides, change }: &SymbolChange) -> Option<AreaChange<'_>> {
        let (side, symbol) = Self::newest(sides);
        let areas = [BASE, HEAD].map(|side| self.maps[side].area_id(sides[side]?.file));
        let is_same = *change <= Change::Comments;
        let counts = if symbol.def == TOP {
            let lines = || self.changed_top_level(self.file_at[side][&symbol.file]);
            !is_same && lines().iter().any(|lines| !lines.is_empty())
        } else {
            !is_same
                || (areas[BASE] != areas[HEAD]
                    && self.maps[side].facts(symbol.file).def(symbol.def).parent == TOP)
        };
        if !counts || self.maps[side].is_test(symbol) {
            return None;
        }
        let code =
            |side: usize| Some(&self.digests[side].get(&sides[side]?.file)?.part(sides[side]?.def).code);
        let is_export = matches!(change, Change::Export | Change::Unexported);
        Some(AreaChange {
            symbol: ChangedSymbol {
                name: if symbol.def == TOP {
                    "top-level code".to_owned()
                } else {
                    self.maps[side].name(symbol)
                },
                path: self.maps[side].path(symbol.file).to_owned(),
                change: if is_export { ChangeKind::Exports } else { ChangeKind::Code },
            },
            areas,
            has_only_moved: is_same || (*change == Change::Moved && code(BASE) == code(HEAD)),
        })
    }

    /// By the ids of an area of the base and one of the head: how many files went from the one to the other.
    /// `None` stands for files that are new or gone.
    pub fn files_between_areas(&self) -> BTreeMap<[Option<&str>; 2], usize> {
        let ([base, head], mut counts) = (self.maps(), BTreeMap::new());
        let kept = base
            .files()
            .map(|old| [base.area_id(old), self.other_file(BASE, old).and_then(|new| head.area_id(new))]);
        let new = head
            .files()
            .filter(|new| self.other_file(HEAD, *new).is_none())
            .map(|new| [None, head.area_id(new)]);
        kept.chain(new).for_each(|areas| *counts.entry(areas).or_default() += 1);
        counts
    }

    /// Where a symbol of the base is at the head, if it still has its name.
    pub fn follow_link(&self, link: &SymbolLink) -> Option<SymbolLink> {
        let [base, head] = self.maps();
        let moved = || {
            let file = head.path(self.other_symbol(BASE, base.linked_symbol(link)?)?.file).to_owned();
            Some(SymbolLink { file, name: link.name.clone() })
        };
        let is_there = |link: &SymbolLink| head.has_symbol(link);
        Some(link.clone()).filter(is_there).or_else(|| moved().filter(is_there))
    }
}
