//! All that linking needs to know besides the facts.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::facts::Facts;
use crate::lang::{self, Family, Framework, Language, Roots};
use crate::lookups::AllFacts;
use crate::numbering::Shift;
use crate::per_file::PerFile;
use crate::resolve::Resolver;
use crate::tree::{FileId, Tree};

/// It changes only when files come or go, or a manifest or module declaration changes.
pub struct Layout {
    pub tree: Tree,
    pub is_test: PerFile<bool>,
    /// Manifests that cannot be read, with the reason.
    pub faults: Vec<(Arc<str>, String)>,
    /// For each file, its language's position in the registry.
    languages: PerFile<u8>,
    /// In the order of the registry.
    resolvers: Vec<Arc<dyn Resolver>>,
    /// Likewise: where the framework whose uses a language implies is switched on.
    frameworks: Arc<[Option<Roots>]>,
    /// The same for each framework that has been asked about, by its name and its language's position.
    asked_roots: Arc<Mutex<FxHashMap<(&'static str, usize), Roots>>>,
    /// For each language, how many files it has.
    counts: Vec<usize>,
}

/// In the registry.
pub fn language_position(path: &str, facts: &Facts) -> u8 {
    let by_path = || lang::ALL.iter().position(|known| Some(*known) == lang::of(path)).map(|at| at as u8);
    facts.claimed_by.or_else(by_path).expect("a file has facts only if a language has read it")
}

impl Layout {
    pub fn new(tree: Tree, facts: &AllFacts) -> Self {
        let languages: PerFile<u8> = facts.map(|file, facts| language_position(tree.path(file), facts));
        let is_test = languages.map(|file, at| lang::ALL[*at as usize].is_test(&tree, tree.path(file)));
        let mut counts = vec![0; lang::ALL.len()];
        languages.iter().for_each(|at| counts[*at as usize] += 1);
        let resolvers = lang::ALL.iter().map(|it| resolver(it, &tree, facts, &languages)).collect();
        let manifests = tree.configs.iter().filter(|(path, _)| !lang::is_test_folder(path));
        let faults = manifests
            .filter_map(|(path, text)| Some((path.clone(), lang::manifest_fault(path, text)?)))
            .collect();
        let frameworks =
            lang::ALL.iter().map(|language| Some(language.traits.implying?.roots(&tree, language))).collect();
        Self { tree, languages, is_test, faults, resolvers, frameworks, asked_roots: Arc::default(), counts }
    }

    /// For a shift that makes no other file a test and switches no framework. `outdated` are positions in the registry.
    pub fn shifted(&self, tree: Tree, facts: &AllFacts, shift: &Shift, outdated: &[usize]) -> Self {
        let (mut languages, mut is_test) = (self.languages.clone(), self.is_test.clone());
        let (mut counts, mut resolvers) = (self.counts.clone(), self.resolvers.clone());
        for &file in &shift.gone {
            counts[self.registry_position(file)] -= 1;
            languages.remove(file);
            is_test.remove(file);
        }
        for &file in &shift.come {
            let at = language_position(tree.path(file), &facts[file]);
            counts[at as usize] += 1;
            languages.set(file, at);
            is_test.set(file, lang::ALL[at as usize].is_test(&tree, tree.path(file)));
        }
        outdated.iter().for_each(|at| resolvers[*at] = resolver(lang::ALL[*at], &tree, facts, &languages));
        let (faults, frameworks) = (self.faults.clone(), self.frameworks.clone());
        let asked_roots = self.asked_roots.clone();
        Self { tree, languages, is_test, faults, resolvers, frameworks, asked_roots, counts }
    }

    /// Whether any file is of the language's family.
    pub fn has_family(&self, language: &Language) -> bool {
        lang::ALL.iter().zip(&self.counts).any(|(it, count)| *count > 0 && it.family() == language.family())
    }

    pub fn has_framework(&self, file: FileId) -> bool {
        let roots = self.frameworks[self.registry_position(file)].as_ref();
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
        self.languages[file].into()
    }

    pub fn language(&self, file: FileId) -> &'static Language {
        lang::ALL[self.registry_position(file)]
    }

    pub fn resolver(&self, file: FileId) -> &dyn Resolver {
        &*self.resolvers[self.registry_position(file)]
    }

    pub fn resolver_at(&self, registry_position: usize) -> &dyn Resolver {
        &*self.resolvers[registry_position]
    }

    pub fn resolver_of(&self, language: &Language) -> Option<&dyn Resolver> {
        lang::ALL.iter().position(|known| *known == language).map(|at| self.resolver_at(at))
    }

    pub fn packages(&self) -> Vec<(String, String)> {
        self.resolvers.iter().flat_map(|resolver| resolver.packages()).collect()
    }
}

fn resolver(
    language: &Language,
    tree: &Tree,
    facts: &AllFacts,
    languages: &PerFile<u8>,
) -> Arc<dyn Resolver> {
    let related =
        languages.entries().filter(|(_, at)| lang::ALL[**at as usize].family() == language.family());
    (language.resolver)(&Family { tree, facts, files: related.map(|(file, _)| file).collect() }).into()
}
