//! Types that no longer meet their interface, and overrides that lost what they overrode.

use rayon::prelude::*;
use shadowlens_api::breaks::{Doubt, Misfit};

use super::breaks::Finding;
use super::inquiry::Inquiry;
use super::{BASE, Change, HEAD};
use crate::facts::{How, TOP};
use crate::graph::User;
use crate::lang::Members;
use crate::link::{Presence, Sym, Unmet, is_unreadable};
use crate::map::CodeMap;
use crate::tree::FileId;

impl Inquiry<'_> {
    pub fn stranded_overrides(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for changed in &self.comparison.symbols {
            let Some(old) = changed.sides[BASE].filter(|old| old.def != TOP) else { continue };
            let Some(change @ (Change::Renamed | Change::Removed)) = self.fate(old) else { continue };
            let Some(owner) = self.comparison.other_symbol(BASE, parent(self.base, old)) else { continue };
            if owner.def == TOP || is_unreadable(self.head.facts(owner.file)) {
                continue;
            }
            let left = overriders(self.base, old).filter_map(|heir| self.comparison.other_symbol(BASE, heir));
            let left = left.filter(|heir| self.head.own_name(*heir) == self.base.own_name(old));
            let mut pending =
                Vec::from_iter(left.filter_map(|heir| Some((heir, self.doubt_of_stranded(heir, owner)?))));
            // An override of a removed member is an ordinary member now.
            pending.retain(|(_, doubt)| change == Change::Renamed || doubt.is_none());
            let mut seen = Vec::new();
            while let Some((heir, doubt)) = pending.pop() {
                if seen.contains(&heir) {
                    continue;
                }
                seen.push(heir);
                let user = User { from: heir, how: How::OVERRIDES, line: self.head.line(heir) };
                findings.push(Finding::new(old, change, user, Misfit::Stranded, doubt));
                let below = overriders(self.head, heir).filter(|_| change == Change::Renamed);
                pending.extend(below.map(|lower| (lower, Some(Doubt::Tolerated))));
            }
        }
        findings
    }

    /// `None` if it is not stranded: it overrides something else, or its type has left `owner`.
    fn doubt_of_stranded(&self, heir: Sym, owner: Sym) -> Option<Option<Doubt>> {
        let facts = self.head.facts(heir.file);
        let mut edges = self.head.links[heir.file].edges.iter();
        if is_unreadable(facts) || edges.any(|edge| edge.from == heir.def && edge.how.has_any(How::OVERRIDES))
        {
            return None;
        }
        let (class, mut claims) = (parent(self.head, heir), facts.contracts.claims.iter());
        let claim = claims.find(|claim| claim.members.as_ref().is_some_and(|own| own.contains(&heir.def)));
        self.head.evaluate(heir.file, |evaluator| {
            if let Some(claim) = claim {
                let is_open = self.head.facts(owner.file).contracts.open_scopes.contains(&owner.def);
                let is_of_owner = evaluator.type_of(heir.file, claim.interface) == Some(owner);
                return is_of_owner.then_some(is_open.then_some(Doubt::Unseen));
            } else if class.def == TOP || !evaluator.ancestors(class).contains(&owner) {
                return None;
            }
            Some(if facts.contracts.marked_overrides.contains(&heir.def) {
                let name = evaluator.name_of(heir);
                let is_lost = matches!(evaluator.in_type(class, 1, name), Presence::NotInTypes(_));
                (!is_lost).then_some(Doubt::Unseen)
            } else {
                Some(Doubt::Tolerated)
            })
        })
    }

    pub fn unmet_interfaces(&self) -> Vec<Finding> {
        let comparison = self.comparison;
        let files = if comparison.keeps_all_types() {
            comparison.changed_files(HEAD)
        } else {
            comparison.affected_files(HEAD)
        };
        let files = files.into_par_iter().filter(|file| !is_unreadable(self.head.facts(*file)));
        files.flat_map_iter(|file| self.newly_unmet(file)).collect()
    }

    fn newly_unmet(&self, file: FileId) -> Vec<Finding> {
        let now = self.evaluate(HEAD, file, |evaluator| evaluator.unmet_in(file));
        let Some(old_file) = self.comparison.other_file(HEAD, file).filter(|_| !now.is_empty()) else {
            return Vec::new();
        };
        let before = self.evaluate(BASE, old_file, |evaluator| evaluator.unmet_in(old_file));
        let each = now.iter().filter_map(|unmet| {
            // A type that lacked something before is not meant to be whole, or is not understood.
            let was = self.comparison.other_symbol(HEAD, unmet.implementer)?;
            if before.iter().any(|earlier| earlier.implementer == was) || !self.must_be_whole(unmet) {
                return None;
            }
            let (symbol, change) = self.cause_of(unmet, was)?;
            let [implementer, interface] =
                [unmet.implementer, parent(self.head, unmet.member)].map(|named| self.head.name(named));
            let member = self.head.own_name(unmet.member).to_owned();
            let misfit = match unmet.misfitting {
                Some(_) => Misfit::Mismatched { implementer, interface, member },
                None => Misfit::Unimplemented { implementer, interface, member },
            };
            let doubt = if self.head.facts(file).contracts.is_guarded(unmet.line) {
                Some(Doubt::Guarded)
            } else {
                (!unmet.is_sure || self.may_gain(unmet.implementer.file, "")).then_some(Doubt::Unseen)
            };
            let user = User { from: Sym { file, def: unmet.from }, how: How::IMPLEMENTS, line: unmet.line };
            Some(Finding::new(symbol, change, user, misfit, doubt))
        });
        each.collect()
    }

    /// Where no compiler checks it, only a class that is instantiated.
    fn must_be_whole(&self, unmet: &Unmet) -> bool {
        let (file, mut users) = (unmet.implementer.file, self.head.graph().users(unmet.implementer).iter());
        match (self.head.layout.language(file).traits.strictness.members)(self.head.path(file)) {
            _ if [file, unmet.member.file].iter().any(|file| is_unreadable(self.head.facts(*file))) => false,
            Members::Declared => true,
            Members::Dynamic => users.any(|user| user.how.has_any(How::CALLS)),
            Members::Open => false,
        }
    }

    /// The member that the type lost, or else what changed in the interface. `was` is the type at the base.
    fn cause_of(&self, unmet: &Unmet, was: Sym) -> Option<(Sym, Change)> {
        if let Some(own) = unmet.misfitting {
            let mut earlier = [unmet.member, own]
                .into_iter()
                .filter_map(|member| self.comparison.other_symbol(HEAD, member));
            let redeclared = earlier.find(|old| self.comparison.change_of(BASE, *old) == Change::Signature);
            return Some((redeclared?, Change::Signature));
        }
        let had = |name| self.base.members_named(was, name);
        let mut supplied = had(self.head.own_name(unmet.member)).into_iter();
        let lost = supplied.find_map(|old| Some((old, self.fate(old)?)));
        lost.filter(|(_, change)| matches!(change, Change::Renamed | Change::Removed)).or_else(|| match self
            .comparison
            .other_symbol(HEAD, unmet.member)
        {
            None => Some((
                self.comparison.other_symbol(HEAD, parent(self.head, unmet.member))?,
                Change::Signature,
            )),
            Some(old) if self.fate(old) == Some(Change::Renamed) => Some((old, Change::Renamed)),
            Some(old) => {
                let was_required = self.base.facts(old.file).contracts.required.contains(&old.def);
                (!was_required).then_some((old, Change::Signature))
            }
        })
    }
}

fn parent(map: &CodeMap, member: Sym) -> Sym {
    Sym { def: map.facts(member.file).def(member.def).parent, ..member }
}

fn overriders(map: &CodeMap, member: Sym) -> impl Iterator<Item = Sym> {
    map.graph().users(member).iter().filter(|user| user.how.has_any(How::OVERRIDES)).map(|user| user.from)
}
