//! The members that a type has to supply, and lacks or has with other parameters.

use super::eval::Evaluator;
use super::presence::Presence;
use super::value::{Sym, Value};
use crate::contracts::Signature;
use crate::facts::{DefId, ExprId, Kind, TOP};
use crate::lang::Members;
use crate::tree::FileId;

pub struct Unmet {
    pub implementer: Sym,
    /// As the interface declares it.
    pub member: Sym,
    /// Where the type says that it meets the interface.
    pub from: DefId,
    pub line: u32,
    pub is_sure: bool,
    /// The type's member of that name, if it has one.
    pub misfitting: Option<Sym>,
}

impl<'a> Evaluator<'a> {
    pub fn unmet_in(&mut self, file: FileId) -> Vec<Unmet> {
        let facts = self.facts(file);
        let is_checked =
            (self.project.language.traits.strictness.members)(self.project.layout.tree.path(file))
                == Members::Declared;
        let mut unmet = Vec::new();
        for (from, def) in (0..).zip(&facts.defs) {
            if def.kind != Kind::Class
                || def.bases.is_empty()
                || facts.contracts.abstract_types.contains(&from)
            {
                continue;
            }
            let implementer = Sym { file, def: from };
            let ancestors = self.ancestors(implementer);
            for member in self.required_by(&ancestors[1..]) {
                let supplied = self.supplied(&ancestors, self.name_of(member));
                if !supplied.is_empty() && (!is_checked || self.may_implement(&supplied, member)) {
                    continue;
                }
                let misfitting = supplied.first().copied();
                let own = misfitting.filter(|own| own.file == file && facts.def(own.def).parent == from);
                let line = own.map_or(def.line, |own| facts.def(own.def).line);
                let is_sure = is_checked && self.is_closed(implementer);
                unmet.push(Unmet { implementer, member, from, line, is_sure, misfitting });
            }
        }
        for claim in &facts.contracts.claims {
            let Some(interface) = self.type_of(file, claim.interface) else { continue };
            let asking = if claim.members.is_some() { vec![interface] } else { self.ancestors(interface) };
            let required = self.required_by(&asking);
            let implementer = if required.is_empty() { None } else { self.type_of(file, claim.implementer) };
            let Some(implementer) = implementer else { continue };
            for member in required {
                let name = self.name_of(member);
                let supplied: Vec<_> = match &claim.members {
                    Some(own) => own
                        .iter()
                        .map(|&def| Sym { file, def })
                        .filter(|own| self.name_of(*own) == name)
                        .collect(),
                    None => {
                        self.type_member(&Value::Instance(implementer, None), 0, name).symbols().collect()
                    }
                };
                let misfitting = supplied.first().copied();
                let is_sure = match (misfitting, &claim.members) {
                    (Some(_), _) if self.may_implement(&supplied, member) => continue,
                    (Some(_), _) | (None, Some(_)) => true,
                    (None, None) => match self.in_type(implementer, 0, name) {
                        Presence::Present | Presence::Unreadable => continue,
                        presence => matches!(presence, Presence::NotInTypes(_)),
                    },
                };
                let own = misfitting.filter(|_| claim.members.is_some());
                let line = own.map_or(claim.line, |own| facts.def(own.def).line);
                unmet.push(Unmet { implementer, member, from: TOP, line, is_sure, misfitting });
            }
        }
        unmet
    }

    /// What the first of these types declares by the name, and what the others declare and do not merely ask for.
    fn supplied(&self, ancestors: &[Sym], name: &str) -> Vec<Sym> {
        let each = ancestors.iter().flat_map(|owner| {
            let home = &self.project.facts[owner.file];
            let declared = (0..).zip(&home.defs).filter(move |(def, member)| {
                member.parent == owner.def
                    && home.name(member.name) == name
                    && (*owner == ancestors[0] || !home.contracts.required.contains(def))
            });
            declared.map(|(def, _)| Sym { file: owner.file, def })
        });
        each.collect()
    }

    /// By the number of parameters alone, of any overload. Also true where a signature is not known.
    fn may_implement(&self, supplied: &[Sym], required: Sym) -> bool {
        let overloads =
            |member: Sym| Vec::from_iter(self.project.facts[member.file].contracts.signatures_of(member.def));
        let may_take_fewer = self.project.language.traits.strictness.lets_implementers_take_fewer;
        let fits = |own: &Signature, asked: &Signature| {
            let needed = own.parameters.iter().filter(|parameter| !parameter.is_optional).count();
            let given = asked.parameters.len();
            own.is_wrapped
                || asked.is_wrapped
                || asked.takes_more
                || (needed <= given && (given <= own.parameters.len() || own.takes_more || may_take_fewer))
        };
        let asked = overloads(required);
        asked.is_empty()
            || supplied
                .iter()
                .map(|member| overloads(*member))
                .any(|all| all.is_empty() || all.iter().any(|own| asked.iter().any(|asked| fits(own, asked))))
    }

    /// The type itself, then those of the project that it extends or implements.
    pub fn ancestors(&mut self, of: Sym) -> Vec<Sym> {
        let lineage = self.lineage(&Value::Instance(of, None));
        lineage
            .iter()
            .filter_map(|value| if let Value::Instance(symbol, _) = value { Some(*symbol) } else { None })
            .collect()
    }

    /// Whether the map sees all that the type declares and inherits.
    pub fn is_closed(&mut self, of: Sym) -> bool {
        matches!(self.in_type(of, 0, "no such name"), Presence::NotInTypes(_))
    }

    pub fn type_of(&mut self, file: FileId, instance: ExprId) -> Option<Sym> {
        let value = self.resolve(file, instance);
        if let Value::Instance(symbol, _) = self.content(&value) { Some(symbol) } else { None }
    }

    fn required_by(&self, types: &[Sym]) -> Vec<Sym> {
        let each = types.iter().flat_map(|owner| {
            let facts = &self.project.facts[owner.file];
            let own = facts.contracts.required.iter().filter(move |def| facts.def(**def).parent == owner.def);
            own.map(move |&def| Sym { file: owner.file, def })
        });
        each.collect()
    }

    pub fn name_of(&self, symbol: Sym) -> &'a str {
        let facts = &self.project.facts[symbol.file];
        facts.name(facts.def(symbol.def).name)
    }
}
