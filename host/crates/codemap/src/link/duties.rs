//! The members that a type has to supply, and does not.

use super::eval::Evaluator;
use super::presence::Presence;
use super::value::{Sym, Value};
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
            let has = |owner: &Sym, name: &str| {
                let home = &self.project.facts[owner.file as usize];
                let mut declared = home.defs.iter().zip(0..).filter(|(member, _)| member.parent == owner.def);
                declared.any(|(member, id)| {
                    home.name(member.name) == name
                        && (*owner == implementer || !home.contracts.required.contains(&id))
                })
            };
            let mut lacking = self.required_by(&ancestors[1..]);
            lacking.retain(|member| !ancestors.iter().any(|owner| has(owner, self.name_of(*member))));
            let is_sure = is_checked && !lacking.is_empty() && self.is_closed(implementer);
            unmet.extend(lacking.into_iter().map(|member| Unmet {
                implementer,
                member,
                from,
                line: def.line,
                is_sure,
            }));
        }
        for claim in &facts.contracts.claims {
            let [Some(implementer), Some(interface)] =
                [claim.implementer, claim.interface].map(|expr| self.type_of(file, expr))
            else {
                continue;
            };
            let asking = if claim.members.is_some() { vec![interface] } else { self.ancestors(interface) };
            for member in self.required_by(&asking) {
                let name = self.name_of(member);
                let is_sure = match &claim.members {
                    Some(own) if own.iter().any(|def| self.name_of(Sym { file, def: *def }) == name) => {
                        continue;
                    }
                    Some(_) => true,
                    None if self.type_member(&Value::Instance(implementer, None), 0, name).is_known() => {
                        continue;
                    }
                    None => match self.in_type(implementer, 0, name) {
                        Presence::Present | Presence::Unreadable => continue,
                        presence => matches!(presence, Presence::NotInTypes(_)),
                    },
                };
                unmet.push(Unmet { implementer, member, from: TOP, line: claim.line, is_sure });
            }
        }
        unmet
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
            let facts = &self.project.facts[owner.file as usize];
            let own = facts.contracts.required.iter().filter(move |def| facts.def(**def).parent == owner.def);
            own.map(move |&def| Sym { file: owner.file, def })
        });
        each.collect()
    }

    pub fn name_of(&self, symbol: Sym) -> &'a str {
        let facts = &self.project.facts[symbol.file as usize];
        facts.name(facts.def(symbol.def).name)
    }
}
