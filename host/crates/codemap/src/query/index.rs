//! The map item by item: each symbol with its uses, and each import.

use std::collections::BTreeSet;

use crate::facts::{Def, How, Kind, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::tree::FileId;

#[derive(Clone, Copy)]
pub struct Defined<'a> {
    pub(super) map: &'a CodeMap,
    pub(super) symbol: Sym,
}

/// A line on which some symbol, or a file's own code, uses another.
pub struct Usage<'a> {
    pub file: &'a str,
    pub line: u32,
    pub is_test: bool,
    pub(super) how: Option<How>,
}

pub struct Imported<'a> {
    pub file: &'a str,
    pub line: u32,
    pub is_test: bool,
    /// A file of the project, or a package as it is written.
    pub target: &'a str,
}

impl Usage<'_> {
    pub fn is_possible(&self) -> bool {
        self.how.is_none()
    }

    pub fn how(&self) -> String {
        self.how.map_or("possible".to_owned(), |how| how.names().join(", "))
    }
}

impl<'a> Defined<'a> {
    fn def(&self) -> &'a Def {
        self.map.facts(self.symbol.file).def(self.symbol.def)
    }

    /// Such as `Cart.save`.
    pub fn name(&self) -> String {
        self.map.name(self.symbol)
    }

    pub fn last_name(&self) -> &'a str {
        self.map.facts(self.symbol.file).name(self.def().name)
    }

    pub fn kind(&self) -> Kind {
        self.def().kind
    }

    pub fn file(&self) -> &'a str {
        self.map.path(self.symbol.file)
    }

    pub fn line(&self) -> u32 {
        self.def().line
    }

    pub fn is_test(&self) -> bool {
        self.map.is_test(self.symbol)
    }

    pub fn is_member(&self) -> bool {
        self.def().parent != TOP || self.def().owner.is_some()
    }

    /// The first in each symbol, in the order of their files.
    pub fn uses(&self) -> impl Iterator<Item = Usage<'a>> + use<'a> {
        let map = self.map;
        map.graph().users(self.symbol).iter().map(move |user| Usage {
            file: map.path(user.from.file),
            line: user.line,
            is_test: map.is_test(user.from),
            how: Some(user.how),
        })
    }
}

impl CodeMap {
    /// Tests too, in the order of their files.
    pub fn definitions(&self) -> impl Iterator<Item = Defined<'_>> {
        let all = self
            .facts
            .entries()
            .flat_map(|(file, it)| (0..it.defs.len() as u32).map(move |def| Sym { file, def }));
        all.map(|symbol| Defined { map: self, symbol })
    }

    /// `None` if the file is not on the map.
    pub fn is_test_file(&self, path: &str) -> Option<bool> {
        self.layout.tree.file(path).map(|file| self.layout.is_test[file])
    }

    /// By its name or its opening comment.
    pub fn is_generated_file(&self, path: &str) -> bool {
        self.layout.tree.file(path).is_some_and(|file| self.facts(file).is_generated)
    }

    /// Whether most of them are.
    pub(crate) fn are_generated(&self, files: &[FileId]) -> bool {
        files.iter().filter(|file| self.facts(**file).is_generated).count() * 2 > files.len()
    }

    /// Its folder. `None` for a test, and for a file that is not on the map.
    pub fn area_of(&self, path: &str) -> Option<&str> {
        let file = self.layout.tree.file(path).filter(|file| !self.layout.is_test[*file])?;
        let area = self.graph().areas.area(file);
        Some(if area.path.is_empty() { &area.label } else { &area.path })
    }

    /// One for each pair of files, tests aside.
    pub fn file_imports(&self) -> impl Iterator<Item = Imported<'_>> {
        self.files().flat_map(move |file| {
            let links = self.links[file].files.iter().filter(|it| !self.layout.is_test[it.to]);
            links.map(move |it| Imported {
                file: self.path(file),
                line: it.line,
                is_test: false,
                target: self.path(it.to),
            })
        })
    }

    /// Tests too. The standard library is left out.
    pub fn package_imports(&self) -> impl Iterator<Item = Imported<'_>> {
        self.links.entries().flat_map(move |(file, links)| {
            let (path, is_test) = (self.path(file), self.layout.is_test[file]);
            let external = links.packages.iter().filter(|it| !it.is_standard);
            external.map(move |it| Imported { file: path, line: it.line, is_test, target: &it.name })
        })
    }

    /// Uses of its name on values of unknown type, or through an interface or base.
    pub(crate) fn possible_uses(&self, symbol: Sym) -> BTreeSet<(FileId, u32)> {
        let (map, home) = (self, self.facts(symbol.file));
        let name = home.name(home.def(symbol.def).name);
        let is_same_language =
            |file: FileId| map.layout.language(file).family() == map.layout.language(symbol.file).family();
        let mut places: BTreeSet<_> =
            map.unresolved(name).filter(|(file, _)| is_same_language(*file)).collect();
        // A call through an interface, or through a method that this one overrides, may end here.
        let overridden = map.uses(symbol).filter(|edge| edge.how.has_any(How::OVERRIDES)).map(|edge| edge.to);
        let is_method = home.def(symbol.def).kind == Kind::Method;
        let abstract_ones = map.named(name).filter(|other| {
            let (facts, parent) = (map.facts(other.file), map.facts(other.file).def(other.def).parent);
            is_method
                && is_same_language(other.file)
                && parent != TOP
                && facts.def(parent).kind == Kind::Interface
        });
        for other in overridden.chain(abstract_ones).filter(|other| *other != symbol) {
            let users =
                map.graph().users(other).iter().filter(|user| user.how.has_any(How::CALLS.and(How::VALUE)));
            places.extend(
                users
                    .filter(|user| user.from != symbol && !map.is_test(user.from))
                    .map(|user| (user.from.file, user.line)),
            );
        }
        places
    }
}
