//! What is derived from a map's links to answer questions: who uses each symbol, and the areas.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::areas::Areas;
use crate::facts::{How, TOP};
use crate::lang::Language;
use crate::link::Sym;
use crate::lookups::union;
use crate::map::CodeMap;
use crate::names::Names;
use crate::processes::{self, Process};
use crate::tree::FileId;
pub use crate::users::User;
use crate::users::Users;

/// With more than this share of the files changed, a new graph costs less than a patch.
const PATCHED_SHARE: usize = 4;
const ALWAYS_PATCHED: usize = 16;

/// A patched one shares whatever the edit left alone.
pub struct Graph {
    users: Users,
    /// Tests aside: symbols, and the files with such an unresolved name.
    symbols_by_name: Names<Sym>,
    unresolved_by_name: Names<FileId>,
    pub areas: Areas,
    processes: OnceLock<Vec<Process>>,
}

impl Graph {
    pub fn new(map: &CodeMap) -> Self {
        // Not on a pool: a thread that waits there takes other work, which may wait for this graph.
        std::thread::scope(|scope| {
            let users = scope.spawn(|| Users::new(&map.links));
            Self {
                symbols_by_name: Names::new(map.files().flat_map(|file| symbol_keys(map, file))),
                unresolved_by_name: Names::new(map.files().flat_map(|file| unresolved_keys(map, file))),
                areas: Areas::new(map),
                processes: OnceLock::new(),
                users: users.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            }
        })
    }

    /// From that of `old`, which `new` was patched from. `None` if that saves nothing.
    pub fn patched(&self, old: &CodeMap, new: &CodeMap) -> Option<Self> {
        let changed = union([old.links.unshared(&new.links), old.facts.unshared(&new.facts)].concat());
        let changed = union([changed, old.layout.is_test.differing(&new.layout.is_test, bool::eq)].concat());
        if changed.len() > ALWAYS_PATCHED.max(new.facts.len() / PATCHED_SHARE) {
            return None;
        }
        let [was_code, is_code] = [old, new].map(|map| {
            Vec::from_iter(
                changed.iter().copied().filter(|file| map.layout.is_test.get(*file) == Some(&false)),
            )
        });
        let sides = [(old, &was_code), (new, &is_code)];
        let [old_symbols, symbols] =
            sides.map(|(map, code)| code.iter().flat_map(|it| symbol_keys(map, *it)));
        let [old_unresolved, unresolved] =
            sides.map(|(map, code)| code.iter().flat_map(|it| unresolved_keys(map, *it)));
        Some(Self {
            users: self.users.patched(&old.links, &new.links, &changed),
            symbols_by_name: self.symbols_by_name.patched(old_symbols, symbols),
            unresolved_by_name: self.unresolved_by_name.patched(old_unresolved, unresolved),
            areas: self.areas.patched(new, &was_code, &is_code).unwrap_or_else(|| Areas::new(new)),
            processes: OnceLock::new(),
        })
    }

    /// Tests too, in the order of their files.
    pub fn users(&self, symbol: Sym) -> &[User] {
        self.users.of(symbol)
    }

    /// Those that use any symbol of the file.
    pub fn files_using(&self, file: FileId) -> FxHashSet<FileId> {
        self.users.of_file(file).iter().map(|user| user.from.file).collect()
    }

    #[cfg(test)]
    pub fn equals(&self, other: &Self) -> bool {
        (&self.users, &self.symbols_by_name, &self.unresolved_by_name, &self.areas)
            == (&other.users, &other.symbols_by_name, &other.unresolved_by_name, &other.areas)
    }
}

/// A Rust field is looked up with a dot before its name.
fn name_key(name: &str) -> &str {
    name.trim_start_matches('.')
}

fn symbol_keys(map: &CodeMap, file: FileId) -> impl Iterator<Item = (&str, Sym)> {
    map.symbols(file).map(|symbol| (name_key(map.own_name(symbol)), symbol))
}

fn unresolved_keys(map: &CodeMap, file: FileId) -> impl Iterator<Item = (&str, FileId)> {
    let unresolved = map.links[file].unresolved.iter();
    unresolved.map(move |(name, _)| (name_key(map.facts(file).name(*name)), file))
}

impl CodeMap {
    pub(crate) fn is_test(&self, symbol: Sym) -> bool {
        self.layout.is_test[symbol.file]
            || (symbol.def != TOP && self.facts(symbol.file).def(symbol.def).is_test)
    }

    /// Those that are no test code.
    pub(crate) fn symbols(&self, file: FileId) -> impl Iterator<Item = Sym> {
        (0..)
            .zip(&self.facts(file).defs)
            .filter(|(_, def)| !def.is_test)
            .map(move |(def, _)| Sym { file, def })
    }

    pub(crate) fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Sym> {
        let is_named = move |it: &Sym| self.facts(it.file).name(self.facts(it.file).def(it.def).name) == name;
        self.graph().symbols_by_name.get(name_key(name)).iter().copied().filter(is_named)
    }

    /// The files and lines where this name is used on something unknown.
    pub(crate) fn unresolved<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (FileId, u32)> {
        self.graph().unresolved_by_name.get(name_key(name)).iter().flat_map(move |&file| {
            let all = self.links[file].unresolved.iter();
            all.filter(move |(used, _)| self.facts(file).name(*used).trim_start_matches('.') == name)
                .map(move |(_, line)| (file, *line))
        })
    }

    /// What a symbol uses, tests aside.
    pub(crate) fn uses(&self, from: Sym) -> impl Iterator<Item = &crate::link::Edge> {
        let edges = &self.links[from.file].edges;
        let own = edges[edges.partition_point(|edge| edge.from < from.def)..]
            .iter()
            .take_while(move |edge| edge.from == from.def);
        own.filter(|edge| !self.is_test(edge.to))
    }

    /// The code outside a symbol that uses it, tests aside. A file that only imports it is left
    /// out if a symbol in that file is listed.
    pub(crate) fn dependents(&self, symbol: Sym) -> Vec<User> {
        let facts = self.facts(symbol.file);
        let is_outside =
            |user: &&User| user.from.file != symbol.file || !facts.is_within(user.from.def, symbol.def);
        let users =
            self.graph().users(symbol).iter().filter(is_outside).filter(|user| !self.is_test(user.from));
        let mut users: Vec<_> = users.copied().collect();
        // A file's own code sorts after its symbols.
        users.dedup_by(|user, before| {
            user.from.def == TOP && user.how == How::IMPORTS && before.from.file == user.from.file
        });
        users.sort_by_key(|user| (user.from.file, self.line(user.from)));
        users
    }

    pub(crate) fn line(&self, symbol: Sym) -> u32 {
        if symbol.def == TOP { 0 } else { self.facts(symbol.file).def(symbol.def).line }
    }

    pub(crate) fn name(&self, symbol: Sym) -> String {
        self.facts(symbol.file).full_name(symbol.def)
    }

    /// Without that of its type.
    pub(crate) fn own_name(&self, symbol: Sym) -> &str {
        let facts = self.facts(symbol.file);
        facts.name(facts.def(symbol.def).name)
    }

    /// Those of the language's family, tests too, that use this name on something unknown.
    pub(crate) fn files_with_unresolved<'a>(
        &'a self,
        name: &'a str,
        language: &'a Language,
    ) -> impl Iterator<Item = FileId> {
        self.facts.naming(&[name]).into_iter().filter(move |&file| {
            let (facts, mut unresolved) = (self.facts(file), self.links[file].unresolved.iter());
            self.layout.language(file).family() == language.family()
                && unresolved.any(|(used, _)| facts.name(*used).trim_start_matches('.') == name)
        })
    }

    /// `None` until they have all been found.
    pub(crate) fn known_processes(&self) -> Option<&[Process]> {
        self.graph().processes.get().map(Vec::as_slice)
    }

    pub(crate) fn processes(&self) -> &[Process] {
        self.graph().processes.get_or_init(|| processes::find(self))
    }
}
