//! What is derived from a map's links to answer questions: who uses each symbol, and the areas.

use std::sync::OnceLock;

use crate::areas::Areas;
use crate::facts::{How, TOP};
use crate::lang::Language;
use crate::link::Sym;
use crate::map::CodeMap;
use crate::processes::{self, Process};
use crate::tree::FileId;

#[derive(Clone, Copy)]
pub struct User {
    pub from: Sym,
    pub how: How,
    pub line: u32,
}

pub struct Graph {
    /// For each file, the number of its first symbol.
    first_symbol: Vec<u32>,
    /// For each symbol's number, where its users begin.
    first_user: Vec<u32>,
    users: Vec<User>,
    /// By the hash of their names, tests aside: symbols, and the files with such an unresolved name.
    symbols_by_name: Vec<(u32, Sym)>,
    unresolved_by_name: Vec<(u32, FileId)>,
    pub areas: Areas,
    processes: OnceLock<Vec<Process>>,
}

impl Graph {
    pub fn new(map: &CodeMap) -> Self {
        let mut first_symbol = vec![0];
        map.facts.iter().for_each(|facts| {
            first_symbol.push(first_symbol[first_symbol.len() - 1] + facts.defs.len() as u32)
        });
        let number = |symbol: Sym| (first_symbol[symbol.file as usize] + symbol.def) as usize;
        let edges = || {
            (0..).zip(&map.links).flat_map(|(file, links)| links.edges.iter().map(move |edge| (file, edge)))
        };

        let mut first_user = vec![0; first_symbol[map.facts.len()] as usize + 2];
        edges().for_each(|(_, edge)| first_user[number(edge.to) + 2] += 1);
        (1..first_user.len()).for_each(|at| first_user[at] += first_user[at - 1]);
        let nobody = User { from: Sym { file: 0, def: TOP }, how: How::CALLS, line: 0 };
        let mut users = vec![nobody; first_user[first_user.len() - 1] as usize];
        for (file, edge) in edges() {
            let next = &mut first_user[number(edge.to) + 1];
            users[*next as usize] =
                User { from: Sym { file, def: edge.from }, how: edge.how, line: edge.line };
            *next += 1;
        }
        let key = |file: FileId, name| name_key(map.facts(file).name(name));
        let symbols = map.files().flat_map(|file| map.symbols(file));
        let mut symbols_by_name: Vec<_> =
            symbols.map(|it| (key(it.file, map.facts(it.file).def(it.def).name), it)).collect();
        let unresolved = map.files().flat_map(|file| {
            map.links[file as usize].unresolved.iter().map(move |(name, _)| (key(file, *name), file))
        });
        let mut unresolved_by_name: Vec<_> = unresolved.collect();
        symbols_by_name.sort_unstable();
        unresolved_by_name.sort_unstable();
        unresolved_by_name.dedup();
        Self {
            first_symbol,
            first_user,
            users,
            symbols_by_name,
            unresolved_by_name,
            areas: Areas::new(map),
            processes: OnceLock::new(),
        }
    }

    pub fn symbol_count(&self) -> usize {
        self.first_user.len() - 2
    }

    pub fn number(&self, symbol: Sym) -> usize {
        (self.first_symbol[symbol.file as usize] + symbol.def) as usize
    }

    /// Tests too, in the order of their files.
    pub fn users(&self, symbol: Sym) -> &[User] {
        let at = self.number(symbol);
        &self.users[self.first_user[at] as usize..self.first_user[at + 1] as usize]
    }
}

/// A Rust field is looked up with a dot before its name.
fn name_key(name: &str) -> u32 {
    crate::link::extension_key(name.trim_start_matches('.'))
}

fn with_key<T: Copy>(index: &[(u32, T)], name: &str) -> impl Iterator<Item = T> {
    let key = name_key(name);
    index[index.partition_point(|(it, _)| *it < key)..]
        .iter()
        .take_while(move |(it, _)| *it == key)
        .map(|(_, item)| *item)
}

impl CodeMap {
    pub(crate) fn is_test(&self, symbol: Sym) -> bool {
        self.layout.is_test[symbol.file as usize]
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
        with_key(&self.graph().symbols_by_name, name).filter(is_named)
    }

    /// The files and lines where this name is used on something unknown.
    pub(crate) fn unresolved<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (FileId, u32)> {
        with_key(&self.graph().unresolved_by_name, name).flat_map(move |file| {
            let all = self.links[file as usize].unresolved.iter();
            all.filter(move |(used, _)| self.facts(file).name(*used).trim_start_matches('.') == name)
                .map(move |(_, line)| (file, *line))
        })
    }

    /// What a symbol uses, tests aside.
    pub(crate) fn uses(&self, from: Sym) -> impl Iterator<Item = &crate::link::Edge> {
        let edges = &self.links[from.file as usize].edges;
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
        (0..self.facts.len() as FileId).filter(move |&file| {
            let (facts, mut unresolved) = (self.facts(file), self.links[file as usize].unresolved.iter());
            self.layout.language(file).family() == language.family()
                && unresolved.any(|(used, _)| facts.name(*used).trim_start_matches('.') == name)
        })
    }

    pub(crate) fn processes(&self) -> &[Process] {
        self.graph().processes.get_or_init(|| processes::find(self))
    }
}
