//! Symbols whose last use the range removed.
//!
//! Invariant: one is listed only if no use, possible use or mention of it is left, and no framework calls it.

use std::collections::BTreeSet;

use shadowlens_api::Listed;
use shadowlens_api::map::Symbol;

use super::{BASE, Change, Comparison, HEAD};
use crate::error::Error;
use crate::facts::{How, Kind, TOP};
use crate::link::{Sym, is_unreadable};
use crate::map::{CodeMap, Sources};
use crate::mentions::{ReadText, Sought, Texts};

/// Each is searched for in all text.
const MAX_SEARCHED: usize = 200;

/// Symbols that the map alone takes for unused.
pub struct Abandoned<'a> {
    head: &'a CodeMap,
    symbols: Vec<Sym>,
}

impl Comparison {
    /// `None` if there is none, or if a changed file does not parse and so may hide a use.
    pub fn abandoned(&self) -> Option<Abandoned<'_>> {
        let [base, head] = &self.maps;
        if self.file_at[HEAD].keys().any(|file| is_unreadable(head.facts(*file))) {
            return None;
        }
        let used = self.file_at[BASE].keys().flat_map(|file| &base.links[*file].edges);
        let used = BTreeSet::from_iter(used.filter(|edge| edge.how != How::OVERRIDES).map(|edge| edge.to));
        // A renamed or moved one has uses that are yet to follow it.
        let in_place = used.into_iter().filter(|old| is_used(base, *old)).filter_map(|old| {
            let now = self.other_symbol(BASE, old)?;
            let is_in_place =
                self.change_of(BASE, old) != Change::Renamed && base.path(old.file) == head.path(now.file);
            (is_in_place && !head.is_test(now) && !is_used(head, now)).then_some(now)
        });
        let unused = BTreeSet::from_iter(in_place.filter(|symbol| !may_be_reached(head, *symbol)));
        let is_told = |symbol: &Sym| {
            unused.contains(&Sym { def: head.facts(symbol.file).def(symbol.def).parent, ..*symbol })
        };
        let symbols =
            Vec::from_iter(unused.iter().copied().filter(|symbol| !is_told(symbol)).take(MAX_SEARCHED));
        (!symbols.is_empty()).then_some(Abandoned { head, symbols })
    }
}

impl Abandoned<'_> {
    /// `texts` are the files of the head.
    pub fn unmentioned(
        &self,
        sources: &dyn Sources,
        texts: &Texts,
        read: &ReadText<'_>,
    ) -> Result<Listed<Symbol>, Error> {
        let sought = Vec::from_iter(self.symbols.iter().map(|symbol| Sought::symbol(self.head, *symbol)));
        let mut items = Vec::new();
        for (symbol, mentions) in self.symbols.iter().zip(self.head.mentions(&sought, texts, read)?) {
            if mentions.is_empty() && self.head.entry_point(*symbol, sources)?.is_none() {
                items.push(self.head.describe(*symbol));
            }
        }
        Ok(Listed { total: items.len() as u64, items })
    }
}

/// From outside itself. An import counts, since it may pass the name on.
fn is_used(map: &CodeMap, symbol: Sym) -> bool {
    let mut users = map.graph().users(symbol).iter();
    users.any(|user| {
        user.from.file != symbol.file || !map.facts(symbol.file).is_within(user.from.def, symbol.def)
    })
}

/// Through a value of unknown type, an interface, one of its members, or with no name at all.
fn may_be_reached(map: &CodeMap, symbol: Sym) -> bool {
    let (facts, language, name) =
        (map.facts(symbol.file), map.layout.language(symbol.file), map.own_name(symbol));
    let def = facts.def(symbol.def);
    let mut members = map.symbols(symbol.file).filter(|member| facts.def(member.def).parent == symbol.def);
    let is_used_elsewhere =
        |member: Sym| map.graph().users(member).iter().any(|user| user.from.file != symbol.file);
    // Data is also read by copying, printing and storing its holder.
    (def.parent != TOP && matches!(def.kind, Kind::Property | Kind::Constant | Kind::Variable))
        || name == language.traits.constructor
        || map.uses(symbol).any(|edge| edge.how.has_any(How::OVERRIDES))
        || members.any(is_used_elsewhere)
        || !map.possible_uses(symbol).is_empty()
        || map.files_with_unresolved(name, language).next().is_some()
}
