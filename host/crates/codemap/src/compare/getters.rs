//! Uses that still read a getter which became a method, or still call a method which became a getter.

use std::collections::BTreeSet;

use shadowlens_api::breaks::{Doubt, Misfit};

use super::breaks::Finding;
use super::inquiry::Inquiry;
use super::{BASE, Change};
use crate::facts::{How, Kind, TOP};
use crate::graph::User;
use crate::link::{Sym, is_unreadable};
use crate::map::CodeMap;

#[derive(PartialEq)]
enum Access {
    Read,
    Called,
}

/// `None` for what is no member, and where a decorator may make it either.
fn access(map: &CodeMap, member: Sym) -> Option<Access> {
    let facts = map.facts(member.file);
    if member.def == TOP || is_unreadable(facts) {
        return None;
    } else if facts.contracts.getters.contains(&member.def) {
        return Some(Access::Read);
    }
    let is_plain = facts.contracts.signatures_of(member.def).any(|signature| !signature.is_wrapped);
    (facts.def(member.def).kind == Kind::Method && is_plain).then_some(Access::Called)
}

impl Inquiry<'_> {
    pub fn has_new_access(&self, old: Sym, new: Sym) -> bool {
        access(self.base, old).zip(access(self.head, new)).is_some_and(|(before, now)| before != now)
    }

    pub fn outdated_accesses(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for changed in self.comparison.symbols.iter().filter(|changed| changed.change >= Change::Code) {
            let [Some(old), Some(new)] = changed.sides else { continue };
            if !self.has_new_access(old, new) {
                continue;
            }
            // Reading a method gives the method, and a getter may give something to call.
            let (how, misfit, doubt) = match access(self.head, new) {
                Some(Access::Called) => (How::VALUE, Misfit::NowMethod, Doubt::Tolerated),
                _ => (How::CALLS, Misfit::NowProperty, Doubt::Unseen),
            };
            let earlier = self.base.graph().users(old).iter().filter(|user| user.how.has_any(how));
            let earlier =
                BTreeSet::from_iter(earlier.filter_map(|user| self.comparison.other_symbol(BASE, user.from)));
            for file in BTreeSet::from_iter(earlier.iter().map(|user| user.file)) {
                let uses = self.head.uses_in(file, new).into_iter().filter(|used| used.how == how);
                let users =
                    uses.map(|used| User { from: Sym { file, def: used.from }, how, line: used.line });
                let left = users.filter(|user| earlier.contains(&user.from));
                findings.extend(
                    left.map(|user| Finding::new(old, Change::Signature, user, misfit.clone(), Some(doubt))),
                );
            }
        }
        findings
    }
}
