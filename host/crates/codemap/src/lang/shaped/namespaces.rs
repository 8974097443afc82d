//! Tells an import of one of the project's own namespaces from that of an external package.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Facts;
use crate::lang::Language;
use crate::resolve::{Resolver, Target};
use crate::tree::{FileId, Tree, folders_above, parent};

/// Each marks an import that is part of the layout.
pub const NAMESPACE: &str = "namespace";
pub const GLOBAL_USING: &str = "global using";
pub const INCLUDE: &str = "include";

pub struct Namespaces {
    declared: FxHashSet<String>,
    /// The first names of the standard library's namespaces.
    standard: &'static [&'static str],
    /// By the folder of a C# project.
    global_usings: FxHashMap<String, Vec<String>>,
}

impl Namespaces {
    pub fn new(
        tree: &Tree,
        facts: &[Arc<Facts>],
        language: Language,
        standard: &'static [&'static str],
    ) -> Self {
        let projects =
            tree.configs.iter().filter(|(path, _)| language == Language::CSharp && path.ends_with(".csproj"));
        let projects = projects.map(|(path, text)| {
            let usings = text.split("<Using Include=\"").skip(1).filter_map(|it| it.split('"').next());
            (parent(path).to_owned(), usings.map(str::to_owned).collect())
        });
        let global_usings = [(String::new(), Vec::new())].into_iter().chain(projects).collect();
        let mut namespaces = Self { declared: FxHashSet::default(), standard, global_usings };
        for (path, facts) in tree
            .paths
            .iter()
            .zip(facts)
            .filter(|(path, _)| Language::of(path).is_some_and(|it| it.family() == language.family()))
        {
            for (name, mark) in facts.declared_modules() {
                let project = folders_above(path)
                    .find(|folder| namespaces.global_usings.contains_key(*folder))
                    .unwrap_or_default();
                match namespaces.global_usings.get_mut(project) {
                    Some(usings) if mark == GLOBAL_USING => usings.push(name.to_owned()),
                    _ => _ = namespaces.declared.insert(name.to_owned()),
                }
            }
        }
        namespaces
    }
}

impl Resolver for Namespaces {
    /// Links to the project's own code come from the names that are used.
    fn import(&self, _: &Tree, _: FileId, specifier: &str) -> Target {
        // What follows the namespace is a type or function, and perhaps a member of that type.
        let mut starts = specifier.rmatch_indices('.').map(|(at, _)| specifier.split_at(at));
        let is_within = starts.any(|(start, rest)| {
            self.declared.contains(start)
                && (!rest[1..].contains('.') || rest[1..].starts_with(char::is_uppercase))
        });
        if is_within || self.declared.contains(specifier) {
            return Target::Asset;
        }
        let is_standard = self.standard.contains(&specifier.split('.').next().unwrap_or_default());
        Target::External { name: specifier.to_owned(), is_standard }
    }

    fn opens(&self, tree: &Tree, from: FileId) -> &[String] {
        folders_above(tree.path(from))
            .find_map(|folder| self.global_usings.get(folder))
            .map_or(&[], Vec::as_slice)
    }
}
