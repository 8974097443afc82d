//! From what an import says to the file that it means. Each language has its own rules.

use std::sync::Arc;

use crate::facts::{DefId, Facts};
use crate::lang::{self, Language};
use crate::tree::{FileId, FolderId, Tree};

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    /// A file, or a module within it.
    Module(FileId, DefId),
    /// A Go package, or a Python one without `__init__.py`.
    Folder(FolderId),
    /// `name` is as imported, with any subpath.
    External { name: String, is_standard: bool },
    /// A file of the project that is no code, such as a style sheet.
    Data(String),
    /// Nothing to link to.
    Asset,
    /// It should be in the project, and is not.
    Missing,
}

pub trait Resolver: Send + Sync {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target;

    /// A module that `name` means within `module`, though nothing there binds it.
    fn inner(&self, _tree: &Tree, _module: &Target, _name: &str) -> Option<Target> {
        None
    }

    /// A module that `name` means anywhere in `from`, such as another crate.
    fn unbound(&self, _from: FileId, _name: &str) -> Option<Target> {
        None
    }

    /// False if `one` cannot see `other`, as when they are meant for different platforms.
    fn are_built_together(&self, _tree: &Tree, _one: FileId, _other: FileId) -> bool {
        true
    }

    /// The project's own packages: name and folder.
    fn packages(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The namespace of a whole file, where a manifest says it and the file does not.
    fn namespace(&self, _tree: &Tree, _file: FileId) -> Option<&str> {
        None
    }

    /// Namespaces that are in scope in this file, though it does not say so.
    fn opens(&self, _tree: &Tree, _from: FileId) -> &[String] {
        &[]
    }
}

/// All that linking needs to know besides the facts. It changes only when files come or go, or a
/// manifest or module declaration changes.
pub struct Layout {
    pub tree: Tree,
    pub languages: Vec<Language>,
    pub is_test: Vec<bool>,
    /// Manifests that cannot be read, with the reason.
    pub faults: Vec<(Arc<str>, String)>,
    resolvers: Vec<Box<dyn Resolver>>,
}

impl Layout {
    pub fn new(tree: Tree, facts: &[Arc<Facts>]) -> Self {
        let languages: Vec<_> = tree.paths.iter().filter_map(|path| Language::of(path)).collect();
        let is_test =
            tree.paths.iter().zip(&languages).map(|(path, language)| language.is_test(&tree, path)).collect();
        let resolvers = Language::ALL.iter().map(|language| language.resolver(&tree, facts)).collect();
        let manifests = tree.configs.iter().filter(|(path, _)| !lang::is_test_folder(path));
        let faults = manifests
            .filter_map(|(path, text)| Some((path.clone(), lang::manifest_fault(path, text)?)))
            .collect();
        Self { tree, languages, is_test, faults, resolvers }
    }

    pub fn language(&self, file: FileId) -> Language {
        self.languages[file as usize]
    }

    pub fn resolver(&self, file: FileId) -> &dyn Resolver {
        &*self.resolvers[self.language(file) as usize]
    }

    pub fn packages(&self) -> Vec<(String, String)> {
        self.resolvers.iter().flat_map(|resolver| resolver.packages()).collect()
    }
}
