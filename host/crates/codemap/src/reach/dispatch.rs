//! Who may run a member without being bound to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use super::steps::{Route, Steps};
use super::unbound::Callers;
use crate::facts::{Expr, ExprId, Facts, How, Kind, UNKNOWN};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::query::{INERT, is_listed};
use crate::tree::FileId;

impl Steps<'_> {
    pub fn after_member(&mut self, member: Sym) -> Vec<(Node, Option<Route>)> {
        let (map, name) = (self.map, self.map.own_name(member));
        let (def, language) = (map.facts(member.file).def(member.def), map.layout.language(member.file));
        let owners = self.owners(member);
        let kinds = || owners.iter().map(|owner| map.facts(owner.file).def(owner.def).kind);
        let is_concrete =
            !owners.is_empty() && kinds().all(|kind| matches!(kind, Kind::Class | Kind::Struct | Kind::Enum));
        let is_object = kinds().any(|kind| matches!(kind, Kind::Constant | Kind::Variable | Kind::Property));
        let is_in_module = kinds().any(|kind| kind == Kind::Module);
        // Making the value runs it, or the language, a library or a computed name does.
        let is_run_unnamed = (!is_in_module && !matches!(def.kind, Kind::Method | Kind::Function))
            || is_object
            || name == language.traits.constructor
            || (map.is_test(member) && is_listed("test* Test*", name))
            || is_listed(language.testing.implicit, name)
            || self.is_decorated(member)
            || self.implements_outside_trait(member)
            || owners.iter().any(|owner| self.names.is_open(*owner));
        // A container or a framework makes the value, so its users do not lead to the caller.
        let is_made_unnamed = !is_concrete
            || owners.iter().any(|owner| self.is_decorated(*owner) || self.runners(*owner).next().is_none());

        let mut next = Vec::new();
        if is_run_unnamed || !is_in_module {
            let only = (!is_run_unnamed).then_some(Route::ByType);
            next.extend(owners.iter().map(|owner| (Node::Symbol(*owner), only)));
        }
        if name != language.traits.constructor {
            let only = (!is_made_unnamed).then_some(Route::ByName);
            next.extend(self.overridden(member).chain([self.names.node(member)]).map(|node| (node, only)));
        }
        next
    }

    fn owners(&self, member: Sym) -> Vec<Sym> {
        let facts = self.map.facts(member.file);
        let def = facts.def(member.def);
        let Some(owner) = def.owner else { return vec![Sym { def: def.parent, ..member }] };
        let family = self.map.layout.language(member.file).family();
        let is_it = |symbol: &Sym| {
            let found = self.map.facts(symbol.file).def(symbol.def);
            (found.is_type || found.kind == Kind::Type)
                && self.map.layout.language(symbol.file).family() == family
        };
        self.map.named(facts.name(owner)).filter(is_it).collect()
    }

    fn implements_outside_trait(&self, member: Sym) -> bool {
        let mut extensions = self.map.facts(member.file).extensions.iter();
        extensions.any(|extension| extension.base != UNKNOWN && extension.members.contains(&member.def))
            && self.overridden(member).next().is_none()
    }
}

/// The uses of members, by name alone.
pub struct Names<'a> {
    map: &'a CodeMap,
    numbers: FxHashMap<&'a str, u32>,
    /// By number.
    spellings: Vec<&'a str>,
    callers: Callers,
    is_open: FxHashMap<Sym, bool>,
    is_reflective: FxHashMap<FileId, bool>,
}

impl<'a> Names<'a> {
    pub fn new(map: &'a CodeMap) -> Self {
        let (numbers, spellings, callers, is_open, is_reflective) = Default::default();
        Self { map, numbers, spellings, callers, is_open, is_reflective }
    }

    fn node(&mut self, member: Sym) -> Node {
        let name = self.map.own_name(member);
        Node::Name(*self.numbers.entry(name).or_insert_with(|| {
            self.spellings.push(name);
            self.spellings.len() as u32 - 1
        }))
    }

    /// The code that uses a member of this name, unless that is surely one class's own.
    pub fn unbound_callers(&mut self, number: u32) -> Vec<Node> {
        self.callers.of(self.map, self.spellings[number as usize]).into_iter().map(Node::Symbol).collect()
    }

    /// Whether a base outside the project, or code that computes names, may call any of its members.
    fn is_open(&mut self, owner: Sym) -> bool {
        if let Some(known) = self.is_open.get(&owner) {
            return *known;
        }
        let (map, inherits) = (self.map, How::EXTENDS.and(How::IMPLEMENTS));
        let (mut pending, mut seen, mut is_open) = (vec![owner], FxHashSet::from_iter([owner]), false);
        while let Some(class) = pending.pop().filter(|_| !is_open) {
            let (facts, edges) = (map.facts(class.file), &map.links[class.file].edges);
            let own = edges[edges.partition_point(|edge| edge.from < class.def)..].iter();
            let own = own.take_while(|edge| edge.from == class.def).filter(|edge| edge.how.has_any(inherits));
            let bases = Vec::from_iter(own.map(|edge| edge.to));
            let written = facts.def(class.def).bases.iter().filter(|base| !is_inert(facts, **base));
            let reflection = map.layout.language(class.file).testing.reflection;
            is_open = written.count() > bases.len()
                || *self
                    .is_reflective
                    .entry(class.file)
                    .or_insert_with(|| facts.names().any(|name| is_listed(reflection, name)));
            for base in bases.into_iter().filter(|base| seen.insert(*base)) {
                match self.is_open.get(&base) {
                    Some(known) => is_open |= known,
                    None => pending.push(base),
                }
            }
        }
        // If it is closed, so is each of its ancestors.
        self.is_open.extend(
            seen.into_iter().filter(|class| !is_open || *class == owner).map(|class| (class, is_open)),
        );
        is_open
    }
}

fn is_inert(facts: &Facts, base: ExprId) -> bool {
    match facts.expr(base) {
        Expr::Instance(of, _) => is_inert(facts, *of),
        named => named.name().is_some_and(|name| is_listed(INERT, facts.name(name))),
    }
}
