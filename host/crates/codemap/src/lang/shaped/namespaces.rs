//! Tells an import of one of the project's own namespaces from that of an external package.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Facts, GLOBAL_USING};
use crate::lang::descriptor::Family;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, folders_above};

pub struct Namespaces {
    declared: FxHashSet<String>,
    /// The first names of the standard library's namespaces.
    standard: &'static [&'static str],
    /// By the folder of a project.
    global_usings: FxHashMap<String, Vec<String>>,
}

impl Namespaces {
    /// `projects` has each project's folder, and the namespaces that its manifest opens.
    pub fn new(
        family: &Family<'_>,
        standard: &'static [&'static str],
        projects: impl IntoIterator<Item = (String, Vec<String>)>,
    ) -> Self {
        let global_usings = [(String::new(), Vec::new())].into_iter().chain(projects).collect();
        let mut namespaces = Self { declared: FxHashSet::default(), standard, global_usings };
        for &file in &family.files {
            for (name, mark) in family.facts[file].declared_modules() {
                let project = folders_above(family.tree.path(file))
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

    fn reach_of<'a>(&self, _: &Tree, path: &'a str, _: &Facts) -> Reach<'a> {
        Reach::by_stem(path, Reach::Declarations)
    }

    fn opens(&self, tree: &Tree, from: FileId) -> &[String] {
        folders_above(tree.path(from))
            .find_map(|folder| self.global_usings.get(folder))
            .map_or(&[], Vec::as_slice)
    }
}
