//! What changed between two maps: files, symbols, and what that leaves behind.

mod areas;
mod arity;
mod breaks;
mod calls;
mod dependencies;
mod digest;
mod edits;
mod faults;
mod getters;
mod heirs;
mod inquiry;
mod lens;
mod mentioned;
mod outline;
mod pairing;
mod ranking;
mod seeds;
mod soundness;
mod steps;
mod unbound;
mod unused;
mod written_types;

use std::sync::Arc;

pub use areas::AreaChange;
use digest::Digest;
pub(crate) use digest::LastDigest;
pub use inquiry::Surroundings;
pub use lens::{CardKey, Story, StoryFile};
pub use outline::Outline;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shadowlens_api::lens::{Change, ChangedSymbol, Lines};

use crate::error::Error;
use crate::facts::{Kind, TOP};
use crate::link::Sym;
use crate::lookups::union;
use crate::map::{CodeMap, Sources};
use crate::tree::FileId;
use crate::workers::workers;

/// Something as the base has it, and as the head has it.
type Sides<T> = [Option<T>; 2];
const BASE: usize = 0;
const HEAD: usize = 1;

pub struct Comparison {
    maps: [Arc<CodeMap>; 2],
    files: Vec<FileChange>,
    /// Of every symbol in those files, changed or not.
    symbols: Vec<SymbolChange>,
    /// For each side, from a file or symbol to its position above.
    file_at: [FxHashMap<FileId, usize>; 2],
    symbol_at: [FxHashMap<Sym, usize>; 2],
    digests: [FxHashMap<FileId, Arc<Digest>>; 2],
}

struct FileChange {
    sides: Sides<FileId>,
    /// The greatest change in it.
    change: Change,
}

struct SymbolChange {
    sides: Sides<Sym>,
    change: Change,
}

impl Comparison {
    pub fn new(base: Arc<CodeMap>, head: Arc<CodeMap>, sources: &dyn Sources) -> Result<Self, Error> {
        let maps = [base, head];
        let digests = |side: usize| {
            let (own, other) = (&maps[side], &maps[1 - side]);
            let differs = |file: &FileId| {
                let there = other.layout.tree.file(own.path(*file));
                there.is_none_or(|there| other.contents[there] != own.contents[*file])
            };
            let mut files = own.facts.unshared(&other.facts);
            files.retain(|file| own.facts.has(*file) && differs(file));
            files
                .into_par_iter()
                .map(|file| Ok((file, Digest::of(own, file, sources)?)))
                .collect::<Result<_, Error>>()
        };
        let (of_base, of_head) = workers()?.join(|| digests(BASE), || digests(HEAD));
        let digests = [of_base?, of_head?];
        let (files, symbols, file_at, symbol_at) = Default::default();
        let mut comparison = Self { maps, files, symbols, file_at, symbol_at, digests };
        comparison.pair_all();
        Ok(comparison)
    }

    /// Files then have the same ids on both sides, and imports lead to the same files.
    fn has_one_layout(&self) -> bool {
        Arc::ptr_eq(&self.maps[BASE].layout, &self.maps[HEAD].layout)
    }

    /// In order: the changed files of one side.
    fn changed_files(&self, side: usize) -> Vec<FileId> {
        union(self.file_at[side].keys().copied())
    }

    /// In order: those, and the files whose links rest on one.
    fn affected_files(&self, side: usize) -> Vec<FileId> {
        let changed = self.changed_files(side);
        union(self.maps[side].links.resting_on(&changed).into_iter().chain(changed))
    }

    /// In order: the files of one side whose links the other side does not share.
    fn relinked_files(&self, side: usize) -> Vec<FileId> {
        let mut files = self.maps[BASE].links.unshared(&self.maps[HEAD].links);
        files.retain(|file| self.maps[side].links.has(*file));
        files
    }

    /// The file that a file of one side is on the other.
    fn other_file(&self, side: usize, file: FileId) -> Option<FileId> {
        match self.file_at[side].get(&file) {
            Some(at) => self.files[*at].sides[1 - side],
            None if self.has_one_layout() => Some(file),
            None => self.maps[1 - side].layout.tree.file(self.maps[side].path(file)),
        }
    }

    fn other_symbol(&self, side: usize, symbol: Sym) -> Option<Sym> {
        match self.symbol_at[side].get(&symbol) {
            Some(at) => self.symbols[*at].sides[1 - side],
            None => Some(Sym { file: self.other_file(side, symbol.file)?, ..symbol }),
        }
    }

    fn change_of(&self, side: usize, symbol: Sym) -> Change {
        self.symbol_at[side].get(&symbol).map_or(Change::Unchanged, |at| self.symbols[*at].change)
    }

    /// Whether functions and types were only added, or functions only changed inside. No module has then lost a name.
    fn keeps_all_names(&self) -> bool {
        let has_same_doubts = |file: &FileChange| {
            let doubts = |side: usize| {
                let facts = self.maps[side].facts(file.sides[side]?);
                let late_names = facts.contracts.late_names.iter().map(|name| facts.name(*name));
                Some((facts.contracts.open_scopes.len(), Vec::from_iter(late_names)))
            };
            doubts(BASE) == doubts(HEAD)
        };
        let is_harmless = |SymbolChange { sides, change }: &SymbolChange| {
            let (side, symbol) = Self::newest(sides);
            let def = self.maps[side].facts(symbol.file).defs.get(symbol.def as usize);
            let is_function = def.is_some_and(|def| matches!(def.kind, Kind::Function | Kind::Method));
            match change {
                Change::Added => is_function || def.is_some_and(|def| def.is_type),
                Change::Code => is_function,
                _ => *change <= Change::Comments,
            }
        };
        self.has_one_layout()
            && self.files.iter().all(has_same_doubts)
            && self.symbols.iter().all(is_harmless)
    }

    /// Whether, beyond that, no type or member changed.
    fn keeps_all_types(&self) -> bool {
        let is_function = |sides: &Sides<Sym>| {
            let (side, symbol) = Self::newest(sides);
            self.maps[side].facts(symbol.file).def(symbol.def).kind == Kind::Function
        };
        self.keeps_all_names()
            && self.symbols.iter().all(|it| it.change <= Change::Comments || is_function(&it.sides))
    }

    fn lines(&self, side: usize, symbol: Sym) -> Option<Lines> {
        self.digests[side].get(&symbol.file)?.part(symbol.def).lines
    }

    /// The side that has it, the head first.
    fn newest<T: Copy>(sides: &Sides<T>) -> (usize, T) {
        let found = [HEAD, BASE].into_iter().find_map(|side| Some((side, sides[side]?)));
        found.expect("a change has a side")
    }

    fn describe(&self, SymbolChange { sides, change }: &SymbolChange) -> ChangedSymbol {
        let (side, symbol) = Self::newest(sides);
        let (map, name) = (&self.maps[side], self.maps[side].name(symbol));
        ChangedSymbol {
            path: map.path(symbol.file).to_owned(),
            base_path: sides[BASE].map(|it| self.maps[BASE].path(it.file).to_owned()),
            base: sides[BASE].and_then(|it| self.lines(BASE, it)),
            head: sides[HEAD].and_then(|it| self.lines(HEAD, it)),
            base_name: sides[BASE].map(|it| self.maps[BASE].name(it)).filter(|it| *it != name),
            change: Some(*change),
            name,
        }
    }

    /// Each changed file's path before and after. The two differ if it was moved.
    pub fn paths(&self) -> impl Iterator<Item = Sides<&str>> {
        self.files
            .iter()
            .map(|file| [BASE, HEAD].map(|side| file.sides[side].map(|it| self.maps[side].path(it))))
    }

    /// All that are declared in those files, changed or not.
    pub fn symbols(&self) -> impl Iterator<Item = ChangedSymbol> {
        let named = self.symbols.iter().filter(|it| Self::newest(&it.sides).1.def != TOP);
        named.map(|it| self.describe(it)).filter(|it| it.base.or(it.head).is_some())
    }
}
