//! All that linking needs to know besides the facts.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::facts::Facts;
use crate::lang::{self, Family, Framework, Language, Roots};
use crate::per_file::PerFile;
use crate::resolve::Resolver;
use crate::tree::{FileId, Tree};

/// It changes only when files come or go, or a manifest or module declaration changes.
pub struct Layout {
    pub tree: Tree,
    pub is_test: Vec<bool>,
    /// Manifests that cannot be read, with the reason.
    pub faults: Vec<(Arc<str>, String)>,
    /// For each file, its language's position in the registry.
    languages: Vec<usize>,
    /// In the order of the registry.
    resolvers: Vec<Box<dyn Resolver>>,
    /// Likewise: where the framework whose uses a language implies is switched on.
    frameworks: Vec<Option<Roots>>,
    /// The same for each framework that has been asked about, by its name and its language's position.
    asked_roots: Mutex<FxHashMap<(&'static str, usize), Roots>>,
}

impl Layout {
    pub fn new(tree: Tree, facts: &PerFile<Facts>) -> Self {
        let position = |language| lang::ALL.iter().position(|known| *known == language);
        let language = |(path, facts): (&Arc<str>, &Arc<Facts>)| {
            facts.claimed_by.map(usize::from).or_else(|| position(lang::of(path)?))
        };
        let languages: Vec<_> = tree.paths.iter().zip(facts.iter()).filter_map(language).collect();
        let files = || (0..).zip(&languages).map(|(file, at)| (file, lang::ALL[*at]));
        let is_test = files().map(|(file, language)| language.is_test(&tree, tree.path(file))).collect();
        let resolver = |language: &&Language| {
            let related = files().filter(|(_, other)| other.family() == language.family());
            (language.resolver)(&Family {
                tree: &tree,
                facts,
                files: related.map(|(file, _)| file).collect(),
            })
        };
        let resolvers = lang::ALL.iter().map(resolver).collect();
        let manifests = tree.configs.iter().filter(|(path, _)| !lang::is_test_folder(path));
        let faults = manifests
            .filter_map(|(path, text)| Some((path.clone(), lang::manifest_fault(path, text)?)))
            .collect();
        let frameworks =
            lang::ALL.iter().map(|language| Some(language.traits.implying?.roots(&tree, language))).collect();
        Self { tree, languages, is_test, faults, resolvers, frameworks, asked_roots: Mutex::default() }
    }

    pub fn has_framework(&self, file: FileId) -> bool {
        let roots = self.frameworks[self.languages[file as usize]].as_ref();
        roots.is_some_and(|roots| roots.around(self.tree.path(file)).is_some())
    }

    /// Whether a manifest above the file switches on this framework of its language.
    pub fn is_switched_on(&self, framework: &Framework, file: FileId) -> bool {
        let mut known = self.asked_roots.lock().unwrap_or_else(PoisonError::into_inner);
        let roots = known.entry((framework.name, self.registry_position(file)));
        let roots = roots.or_insert_with(|| framework.roots(&self.tree, self.language(file)));
        roots.around(self.tree.path(file)).is_some()
    }

    pub fn registry_position(&self, file: FileId) -> usize {
        self.languages[file as usize]
    }

    pub fn language(&self, file: FileId) -> &'static Language {
        lang::ALL[self.languages[file as usize]]
    }

    pub fn resolver(&self, file: FileId) -> &dyn Resolver {
        &*self.resolvers[self.languages[file as usize]]
    }

    pub fn resolver_of(&self, language: &Language) -> Option<&dyn Resolver> {
        lang::ALL.iter().position(|known| *known == language).map(|at| &*self.resolvers[at])
    }

    pub fn packages(&self) -> Vec<(String, String)> {
        self.resolvers.iter().flat_map(|resolver| resolver.packages()).collect()
    }
}
