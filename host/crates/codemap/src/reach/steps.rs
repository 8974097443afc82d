//! From something that a change affects to what that affects in turn.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use super::dispatch::Names;
use super::files::{Files, loading};
use crate::error::Error;
use crate::facts::{DefId, How, Kind, TOP};
use crate::link::Sym;
use crate::map::{CodeMap, Sources};
use crate::query::{INERT, is_listed};
use crate::tree::{FileId, parent};

/// Each is read to tell whether a framework loads it. Any further file is taken to be so loaded.
const MAX_ENTRIES_READ: usize = 200;
/// The map already knows who asks for these.
const BOUND_DECORATORS: &str = "fixture Override";
/// Entry points that no framework's test client comes to.
const UNDRIVEN_ROLES: [&str; 4] = ["script", "program", "configuration", "fixture"];

/// How a walk goes on from a member that may be called on a value of unknown type.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    ByName,
    ByType,
}

pub struct Steps<'a> {
    pub map: &'a CodeMap,
    sources: &'a dyn Sources,
    pub files: Files<'a>,
    pub names: Names<'a>,
    /// Found in text.
    pub mentioned: FxHashMap<Node, Vec<Node>>,
    /// Symbols and files that were come to, and that no code uses.
    pub dead_ends: BTreeSet<Sym>,
    is_self_contained: FxHashMap<FileId, bool>,
    is_entry: FxHashMap<FileId, bool>,
    decorated: FxHashMap<FileId, FxHashSet<DefId>>,
}

impl<'a> Steps<'a> {
    pub fn new(map: &'a CodeMap, sources: &'a dyn Sources) -> Self {
        let (mentioned, dead_ends, is_self_contained, is_entry, decorated) = Default::default();
        Self {
            map,
            sources,
            files: Files::new(map),
            names: Names::new(map),
            mentioned,
            dead_ends,
            is_self_contained,
            is_entry,
            decorated,
        }
    }

    /// Each with the route, if it is a step of one only.
    pub fn after(&mut self, node: Node) -> Result<Vec<(Node, Option<Route>)>, Error> {
        let mut next = Vec::from_iter(self.on_both_routes_after(node)?.into_iter().map(|next| (next, None)));
        if let Node::Symbol(symbol) = node
            && self.is_member(symbol)
        {
            next.extend(self.after_member(symbol));
        }
        next.extend(self.mentioned.get(&node).into_iter().flatten().map(|user| (*user, None)));
        self.shorten(&mut next);
        Ok(next)
    }

    fn is_member(&self, symbol: Sym) -> bool {
        let def = self.map.facts(symbol.file).defs.get(symbol.def as usize);
        def.is_some_and(|def| def.parent != TOP || def.owner.is_some())
    }

    fn on_both_routes_after(&mut self, node: Node) -> Result<Vec<Node>, Error> {
        Ok(match node {
            Node::Symbol(own_code @ Sym { file, def: TOP }) => {
                self.dead_ends.extend(self.files.importers(file).is_empty().then_some(own_code));
                self.files.after_loading(file)
            }
            Node::Symbol(symbol) => self.after_symbol(symbol),
            Node::CallOf(member) => self.runners(member).chain(self.overridden(member)).collect(),
            Node::Name(name) => self.names.unbound_callers(name),
            Node::Whole(file) => {
                let symbols =
                    (0..self.map.facts(file).defs.len() as DefId).map(|def| Node::Symbol(Sym { file, def }));
                symbols.chain(self.files.is_runnable(file).then_some(Node::Test(file))).collect()
            }
            Node::Exports(file) => self.files.after_exports(file),
            Node::Entry(file) => {
                let language =
                    crate::lang::ALL.iter().position(|known| *known == self.map.layout.language(file));
                Vec::from_iter(self.is_entry(file)?.then_some(language).flatten().map(Node::Drivers))
            }
            Node::Drivers(language) => self.files.drivers(language),
            Node::Data(_) | Node::Test(_) => Vec::new(),
        })
    }

    /// Most symbols of a project may be in tests that nothing imports, and nothing leads out of those.
    fn shorten(&mut self, next: &mut Vec<(Node, Option<Route>)>) {
        for (node, _) in next.iter_mut() {
            if let Node::Symbol(Sym { file, .. }) | Node::Whole(file) = *node
                && *self
                    .is_self_contained
                    .entry(file)
                    .or_insert_with(|| self.files.is_self_contained_test(file))
            {
                *node = Node::Test(file);
            }
        }
        next.dedup();
    }

    fn after_symbol(&mut self, symbol: Sym) -> Vec<Node> {
        let (map, file) = (self.map, symbol.file);
        let (def, language) = (map.facts(file).def(symbol.def), map.layout.language(file));
        let mut next = Vec::from_iter(self.runners(symbol));
        let is_unused = next.is_empty();
        if map.is_test(symbol) && self.files.is_runnable(file) {
            next.push(Node::Test(file));
        } else if is_unused {
            self.dead_ends.insert(symbol);
            next.push(Node::Entry(file));
        }
        if self.is_member(symbol) {
            return next;
        }
        let importers = map.graph().users(symbol).iter().filter(|user| user.how.has_any(How::IMPORTS));
        let holders = importers.map(|user| user.from.file).chain(def.is_exported.then_some(file));
        next.extend(holders.map(Node::Exports));

        let is_implicit = is_listed(language.testing.implicit, map.own_name(symbol));
        let is_kept_for_its_effect = is_unused
            && matches!(def.kind, Kind::Variable | Kind::Constant)
            && map.uses(symbol).any(|edge| edge.how.has_any(How::CALLS));
        if is_implicit && language.traits.folder_is_scope {
            next.extend(map.layout.tree.files_in(parent(map.path(file))).iter().copied().map(Node::Whole));
        } else if is_implicit || is_kept_for_its_effect || (is_unused && self.files.is_loaded_by_path(file)) {
            next.push(loading(file));
        } else if self.is_decorated(symbol) {
            // The decorator may have registered it for whoever loads the file.
            next.push(Node::Entry(file));
            next.extend((!language.traits.links_by_reference).then(|| loading(file)));
        }
        next
    }

    /// The code that is bound to a symbol in a way that may run it.
    pub fn runners(&self, symbol: Sym) -> impl Iterator<Item = Node> + use<'a> {
        let language = self.map.layout.language(symbol.file);
        let runs = How::RUNS.and(How::VALUE).and(How::EXTENDS).and(How::DECORATOR);
        let declares = How::TYPE.and(How::IMPLEMENTS);
        let users = self.map.graph().users(symbol).iter().filter(move |user| {
            user.how.has_any(runs)
                || (user.how.has_any(declares) && !language.testing.erases_types && user.from.def != TOP)
        });
        users.map(|user| Node::Symbol(user.from))
    }

    pub fn overridden(&self, member: Sym) -> impl Iterator<Item = Node> + use<'a> {
        let edges = &self.map.links[member.file].edges;
        let own = edges[edges.partition_point(|edge| edge.from < member.def)..].iter();
        let own = own.take_while(move |edge| edge.from == member.def);
        own.filter(|edge| edge.how.has_any(How::OVERRIDES)).map(|edge| Node::CallOf(edge.to))
    }

    pub fn is_decorated(&mut self, symbol: Sym) -> bool {
        let facts = self.map.facts(symbol.file);
        let decorated = self.decorated.entry(symbol.file).or_insert_with(|| {
            let is_inert = |name: &str| is_listed(INERT, name) || is_listed(BOUND_DECORATORS, name);
            let uses = facts.references.iter().filter(|used| used.how.has_any(How::DECORATOR));
            let active = uses
                .filter(|used| !facts.expr(used.expr).name().is_some_and(|name| is_inert(facts.name(name))));
            active.map(|used| used.from).collect()
        });
        decorated.contains(&symbol.def)
    }

    fn is_entry(&mut self, file: FileId) -> Result<bool, Error> {
        if self.map.layout.is_test[file] || self.map.layout.language(file).testing.drivers.is_empty() {
            return Ok(false);
        } else if let Some(known) = self.is_entry.get(&file) {
            return Ok(*known);
        } else if self.is_entry.len() == MAX_ENTRIES_READ {
            return Ok(true);
        }
        let found = self.map.entry_point(Sym { file, def: TOP }, self.sources)?;
        let is_entry =
            found.is_some_and(|entry| entry.certain && !UNDRIVEN_ROLES.contains(&entry.role.as_str()));
        self.is_entry.insert(file, is_entry);
        Ok(is_entry)
    }

    /// Whether it is gone by the time the code runs.
    pub fn is_erased(&self, symbol: Sym) -> bool {
        let facts = self.map.facts(symbol.file);
        let mut outwards = std::iter::successors(Some(symbol.def), |def| {
            Some(facts.def(*def).parent).filter(|def| *def != TOP)
        });
        // A constant and a type of one name are one symbol.
        let has_value = |def: DefId| {
            let mut users = self.map.graph().users(Sym { def, ..symbol }).iter();
            facts.def(def).parent == TOP && users.any(|user| user.how.has_any(How::RUNS.and(How::VALUE)))
        };
        self.map.layout.language(symbol.file).testing.erases_types
            && outwards
                .any(|def| matches!(facts.def(def).kind, Kind::Type | Kind::Interface) && !has_value(def))
    }

    /// Only a test that names an erased type can check it.
    pub fn tests_of_type(&self, symbol: Sym) -> Vec<Node> {
        let owner = Sym { def: self.map.facts(symbol.file).def(symbol.def).parent, ..symbol };
        let users = [symbol, owner]
            .into_iter()
            .filter(|named| named.def != TOP)
            .flat_map(|named| self.map.graph().users(named));
        let files = users.map(|user| user.from.file).chain([symbol.file]);
        files.filter(|file| self.files.is_runnable(*file)).map(Node::Test).collect()
    }
}
