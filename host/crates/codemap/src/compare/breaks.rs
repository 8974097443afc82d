//! Symbols that code can no longer use as it did, with the dependents that were not updated.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::Listed;
use shadowlens_api::lens::Break;

use super::{BASE, Change, Comparison, HEAD, SymbolChange};
use crate::error::Error;
use crate::facts::{How, Reference, TOP};
use crate::graph::User;
use crate::link::Sym;
use crate::map::Sources;
use crate::query::{Page, Query};

const BREAKS: usize = 100;
const DEPENDENTS: usize = 200;
const TESTS: usize = 10;

impl Comparison {
    /// Those with the most dependents first.
    pub fn breaks(&self, sources: &dyn Sources) -> Result<Listed<Break>, Error> {
        let [base, head] = &self.maps;
        let mut found = Vec::new();
        let changed = self
            .symbols
            .iter()
            .filter_map(|it| Some((it.sides[BASE].filter(|it| it.def != TOP)?, self.breaking(it)?)));
        let candidates: BTreeMap<_, _> =
            self.out_of_reach().map(|old| (old, Change::Unexported)).chain(changed).collect();
        for (old, change) in candidates.into_iter().filter(|(old, _)| !base.is_test(*old)) {
            let new = self.other_symbol(BASE, old);
            let is_test = |user: &&User| base.is_test(user.from);
            let left = |user: User| self.left_behind(user, old, new, change);
            let tests: BTreeSet<_> = base
                .graph()
                .users(old)
                .iter()
                .filter(is_test)
                .filter_map(|it| left(*it))
                .map(|it| it.from.file)
                .collect();
            let users: Vec<_> = base.dependents(old).into_iter().filter_map(left).collect();
            found.extend((users.len() + tests.len() > 0).then_some((new, old, change, users, tests)));
        }
        found.sort_by_key(|(_, old, _, users, _)| (Reverse(users.len()), *old));
        let (total, query) = (
            found.len() as u64,
            Query { map: head, sources, page: Page { limit: Some(DEPENDENTS), offset: 0 } },
        );
        let items = found.into_iter().take(BREAKS).map(|(new, old, change, users, tests)| {
            Ok(Break {
                symbol: base.describe(old),
                change,
                now: new
                    .filter(|_| matches!(change, Change::Renamed | Change::Moved))
                    .map(|it| head.describe(it)),
                files: BTreeSet::from_iter(users.iter().map(|user| user.from.file)).len() as u64,
                dependents: query.dependents(users)?,
                tests: Listed::first(TESTS, tests.iter().map(|file| head.path(*file).to_owned())),
            })
        });
        Ok(Listed { items: items.collect::<Result<_, Error>>()?, total })
    }

    /// Symbols that an unedited file used and no longer finds, as when a re-export is gone.
    fn out_of_reach(&self) -> impl Iterator<Item = Sym> {
        let [base, head] = &self.maps;
        let unedited = (0..base.links.len() as u32).filter(|file| !self.file_at[BASE].contains_key(file));
        let links = unedited.filter_map(|file| {
            Some((&base.links[file as usize], &head.links[self.other_file(BASE, file)? as usize]))
        });
        links.filter(|(old, new)| old.edges.len() > new.edges.len()).flat_map(move |(old, new)| {
            let kept: BTreeSet<_> = new.edges.iter().map(|edge| edge.to).collect();
            let top_level = old
                .edges
                .iter()
                .map(|edge| edge.to)
                .filter(|to| base.facts(to.file).def(to.def).parent == TOP);
            top_level.filter(move |to| self.other_symbol(BASE, *to).is_some_and(|now| !kept.contains(&now)))
        })
    }

    fn breaking(&self, SymbolChange { sides, change }: &SymbolChange) -> Option<Change> {
        let [base, head] = &self.maps;
        let (old, def) = sides[BASE].map(|it| (it, base.facts(it.file).def(it.def)))?;
        let Some(new) = sides[HEAD] else {
            // A member goes with its parent, and what is in mid-edit may only be unreadable.
            let is_told =
                def.parent != TOP && self.change_of(BASE, Sym { def: def.parent, ..old }) == Change::Removed;
            return (!is_told
                && !self.other_file(BASE, old.file).is_some_and(|it| head.facts(it).has_syntax_errors))
            .then_some(Change::Removed);
        };
        match change {
            Change::Renamed | Change::Signature => Some(*change),
            _ if def.is_exported && !head.facts(new.file).def(new.def).is_exported => {
                Some(Change::Unexported)
            }
            _ => (def.parent == TOP && base.path(old.file) != head.path(new.file)).then_some(Change::Moved),
        }
    }

    /// The user as the head has it, if it still uses `old` as before.
    fn left_behind(&self, user: User, old: Sym, new: Option<Sym>, change: Change) -> Option<User> {
        let [base, head] = &self.maps;
        let from = self.other_symbol(BASE, user.from)?;
        let is_same_code = self.change_of(BASE, user.from) <= Change::Export;
        let name_of = |map: &'_ crate::CodeMap, it: Sym| {
            map.facts(it.file).name(map.facts(it.file).def(it.def).name).to_owned()
        };
        let (name, facts, links) =
            (name_of(base, old), head.facts(from.file), &head.links[from.file as usize]);
        let mut edges = links.edges.iter().filter(|edge| edge.from == from.def);
        if change == Change::Signature {
            let edge = edges.find(|edge| Some(edge.to) == new && edge.how != How::IMPORTS);
            return edge.filter(|_| is_same_code).map(|edge| User { from, how: edge.how, line: edge.line });
        }
        // A private name may still resolve here, though the compiler would refuse it.
        let is_hidden = |it: Sym| {
            Some(head.facts(it.file).def(it.def)).is_some_and(|def| {
                !def.is_exported
                    && (def.parent != TOP || head.layout.language(it.file).traits.links_by_reference)
            })
        };
        let is_enforced = change == Change::Unexported && new.is_some_and(is_hidden);
        let is_elsewhere = new.is_some_and(|symbol| {
            let private_within = head.layout.language(symbol.file).traits.private_within;
            !crate::tree::is_under(head.path(from.file), private_within(head.path(symbol.file)))
                && symbol.file != from.file
        });
        if edges.any(|edge| Some(edge.to) == new || name_of(head, edge.to) == name)
            && !(is_enforced && is_elsewhere)
        {
            return None;
        } else if !self.file_at[HEAD].contains_key(&from.file) {
            return Some(User { from, ..user });
        }
        let names_it = |it: &&Reference| {
            facts.expr(it.expr).name().is_some_and(|used| facts.name(used).trim_matches(['.', '!']) == name)
        };
        let still = facts
            .references
            .iter()
            .filter(names_it)
            .find(|it| it.from == from.def || (is_same_code && it.how == How::IMPORTS))?;
        // It may have turned to a package that has the name.
        let had = &base.links[user.from.file as usize].packages;
        links
            .packages
            .iter()
            .all(|it| it.is_standard || had.iter().any(|old| old.name == it.name))
            .then_some(User { from, line: still.line, ..user })
    }
}
