//! How a change passes from file to file where no symbol carries it: by loading, and through a framework.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use crate::facts::{Expr, ImportMode, TOP};
use crate::link::Sym;
use crate::map::CodeMap;
use crate::query::is_listed;
use crate::tree::{FileId, file_name, folders_above, parent};

/// After this many files, finding the importers of all costs less than asking for each.
const ASKED_SINGLY: usize = if cfg!(test) { 2 } else { 200 };

/// For each file, those that load it.
pub struct Importers<'a> {
    map: &'a CodeMap,
    known: RefCell<FxHashMap<FileId, Rc<[FileId]>>>,
    has_all: Cell<bool>,
}

impl<'a> Importers<'a> {
    pub fn new(map: &'a CodeMap) -> Self {
        Self { map, known: RefCell::default(), has_all: Cell::new(false) }
    }

    pub fn of(&self, file: FileId) -> Rc<[FileId]> {
        let (links, known) = (&self.map.links, &mut *self.known.borrow_mut());
        let loaded =
            |by: FileId| links[by].files.iter().filter(|it| it.mode != ImportMode::TypesOnly).map(|it| it.to);
        if known.len() == ASKED_SINGLY && !self.has_all.replace(true) {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            links.ids().for_each(|by| loaded(by).for_each(|file| all.entry(file).or_default().push(by)));
            known.extend(all.into_iter().map(|(file, importers)| (file, importers.into())));
        }
        let find = || links.importing_any(&[file]).filter(|by| loaded(*by).any(|it| it == file)).collect();
        known.entry(file).or_insert_with(|| if self.has_all.get() { Rc::default() } else { find() }).clone()
    }
}

pub fn loading(file: FileId) -> Node {
    Node::Symbol(Sym { file, def: TOP })
}

pub struct Files<'a> {
    map: &'a CodeMap,
    /// In order.
    runnable: Vec<FileId>,
    importers: Importers<'a>,
}

impl<'a> Files<'a> {
    pub fn new(map: &'a CodeMap) -> Self {
        let runnable = map.facts.runnable(|file, facts| {
            (map.layout.is_test[file] || facts.defs.iter().any(|def| def.is_test))
                && (map.layout.language(file).testing.is_runnable)(map.path(file), facts)
        });
        Self { map, runnable, importers: Importers::new(map) }
    }

    pub fn runnable(&self) -> impl Iterator<Item = FileId> {
        self.runnable.iter().copied()
    }

    pub fn is_runnable(&self, file: FileId) -> bool {
        self.runnable.binary_search(&file).is_ok()
    }

    pub fn importers(&self, file: FileId) -> Rc<[FileId]> {
        self.importers.of(file)
    }

    /// Those in the nearest folder above `path` that has any, or below that folder.
    pub fn tests_around(&self, path: &str) -> Vec<Node> {
        let within = |folder| {
            let tests = self.map.layout.tree.files_under(folder).filter(|file| self.is_runnable(*file));
            Vec::from_iter(tests.map(Node::Test))
        };
        folders_above(path).map(within).find(|tests| !tests.is_empty()).unwrap_or_default()
    }

    pub fn is_self_contained_test(&self, file: FileId) -> bool {
        self.is_runnable(file)
            && !self.map.layout.language(file).traits.links_by_reference
            && self.importers(file).is_empty()
    }

    pub fn is_preloaded(&self, file: FileId) -> bool {
        is_listed(self.map.layout.language(file).testing.preloaded, file_name(self.map.path(file)))
    }

    /// Test code that no file imports and no runner takes is loaded by its path, as a mock or a sample application is.
    pub fn is_loaded_by_path(&self, file: FileId) -> bool {
        self.map.layout.is_test[file]
            && !self.is_runnable(file)
            && !self.is_preloaded(file)
            && !self.map.layout.language(file).traits.links_by_reference
            && self.importers(file).is_empty()
    }

    pub fn after_loading(&self, file: FileId) -> Vec<Node> {
        let (layout, path) = (&self.map.layout, self.map.path(file));
        let mut next = Vec::from_iter(self.is_runnable(file).then_some(Node::Test(file)));
        if self.is_preloaded(file) {
            next.extend(self.tests_around(path));
        }
        if layout.language(file).traits.links_by_reference {
            next.extend([Node::Whole(file), Node::Entry(file)]);
            return next;
        }
        next.extend(self.importers(file).iter().copied().chain(self.injected_into(file)).map(loading));
        if layout.resolver(file).is_package_root(&layout.tree, file) {
            next.extend(layout.tree.files_under(parent(path)).map(loading));
        } else if self.is_loaded_by_path(file) {
            next.extend(self.tests_around(path));
        } else if self.importers(file).is_empty() {
            next.push(Node::Entry(file));
        }
        next
    }

    /// The files that import this one as a whole, and take no name from it that the map can see.
    pub fn after_exports(&self, file: FileId) -> Vec<Node> {
        if self.map.layout.language(file).traits.links_by_reference {
            return Vec::new();
        }
        let (named, importers) = (self.map.graph().files_using(file), self.importers(file));
        let unnamed = importers.iter().copied().filter(|importer| !named.contains(importer));
        let opaque = unnamed.filter(|importer| self.is_opaque(*importer, file));
        let passing_on = importers.iter().filter(|importer| !self.map.facts(**importer).globs.is_empty());
        opaque
            .chain(self.injected_into(file))
            .map(Node::Whole)
            .chain(passing_on.copied().map(Node::Exports))
            .collect()
    }

    fn is_opaque(&self, importer: FileId, file: FileId) -> bool {
        let (facts, links) = (self.map.facts(importer), &self.map.links[importer]);
        let Ok(at) = links.files.binary_search_by_key(&file, |link| link.to) else { return false };
        let is_it = |module| match facts.expr(module) {
            Expr::Import(import) | Expr::Required(import) => {
                facts.imports[*import as usize].line == links.files[at].line
            }
            _ => false,
        };
        let passed_on = || FxHashSet::from_iter(self.map.links[file].files.iter().map(|link| link.to));
        !links.files[at].is_followed
            && !facts.globs.iter().any(|(_, module)| is_it(*module))
            && !facts.exprs.iter().any(|expr| matches!(expr, Expr::Member(module, _) if is_it(*module)))
            && passed_on().is_disjoint(
                &links.files.iter().filter(|link| link.is_followed).map(|link| link.to).collect(),
            )
    }

    fn injected_into(&self, file: FileId) -> impl Iterator<Item = FileId> {
        let is_named = |names: &str, file: FileId| is_listed(names, file_name(self.map.path(file)));
        let injection =
            self.map.layout.language(file).testing.injected.filter(|[runtime, _]| is_named(runtime, file));
        injection
            .into_iter()
            .flat_map(move |[_, users]| self.map.facts.ids().filter(move |user| is_named(users, *user)))
    }

    pub fn drivers(&self, language: usize) -> Vec<Node> {
        let drives = |file: &FileId| {
            let own = self.map.layout.language(*file);
            own.family() == crate::lang::ALL[language].family()
                && self
                    .map
                    .facts(*file)
                    .names()
                    .any(|name| is_listed(own.testing.drivers, name.trim_end_matches('!')))
        };
        self.runnable().filter(drives).map(Node::Test).collect()
    }
}
