//! What the rest of the crate knows of a framework: when a project uses it, and what it calls by itself.

use super::descriptor::Language;
use super::manifests::declares;
use crate::tree::{Tree, folders_above, is_under, parent};

pub struct Framework {
    pub name: &'static str,
    /// A manifest that depends on one of these switches it on. With none, it is part of the language.
    pub packages: &'static [&'static str],
    /// So does a file of such a name.
    pub markers: &'static [&'static str],
    /// The first that fits counts.
    pub entries: &'static [Entry],
}

/// Code that is called from outside the project. Each list is of words, and one that is not empty must have a match.
#[derive(Clone, Copy)]
pub struct Entry {
    /// Such as `route`.
    pub role: &'static str,
    /// Globs for the end of the file's path. Without another list, all that the file exports is meant.
    pub paths: &'static str,
    /// Of the symbol. A word may begin or end with `*`.
    pub names: &'static str,
    pub decorators: &'static str,
    /// Of the type, or of the type that a method is in.
    pub bases: &'static str,
}

impl Entry {
    pub const fn new(role: &'static str) -> Self {
        Self { role, paths: "", names: "", decorators: "", bases: "" }
    }

    pub const fn at(self, paths: &'static str) -> Self {
        Self { paths, ..self }
    }

    pub const fn named(self, names: &'static str) -> Self {
        Self { names, ..self }
    }

    pub const fn decorated(self, decorators: &'static str) -> Self {
        Self { decorators, ..self }
    }

    pub const fn extending(self, bases: &'static str) -> Self {
        Self { bases, ..self }
    }
}

impl Framework {
    pub const fn of_language(name: &'static str, entries: &'static [Entry]) -> Self {
        Self::new(name, &[], entries)
    }

    pub const fn new(
        name: &'static str,
        packages: &'static [&'static str],
        entries: &'static [Entry],
    ) -> Self {
        Self { name, packages, markers: &[], entries }
    }

    /// By the manifests above this file alone.
    pub fn is_around(&self, tree: &Tree, language: &Language, file: &str) -> bool {
        let mut above = tree.configs.iter().filter(|(path, _)| is_under(file, parent(path)));
        above.any(|(path, text)| self.is_declared_in(path, text, language))
    }

    fn is_declared_in(&self, path: &str, text: &str, language: &Language) -> bool {
        (language.is_manifest)(path)
            && super::of(path).is_none()
            && self.packages.iter().any(|package| declares(text, package))
    }

    /// The folders whose manifest or config switches it on.
    pub fn roots(&self, tree: &Tree, language: &Language) -> Roots {
        let manifests = tree.configs.iter().filter(|(path, text)| self.is_declared_in(path, text, language));
        // `requirements/base.txt` speaks for the folder above.
        let declared =
            manifests.map(|(path, _)| parent(path).trim_end_matches("requirements").trim_end_matches('/'));
        let marked = self.markers.iter().flat_map(|marker| {
            let paths = tree.paths.iter().chain(tree.configs.keys());
            paths
                .filter_map(move |path| path.strip_suffix(marker))
                .filter_map(|start| if start.is_empty() { Some(start) } else { start.strip_suffix('/') })
        });
        Roots(declared.chain(marked).map(str::to_owned).collect())
    }
}

#[derive(Default)]
pub struct Roots(pub std::collections::BTreeSet<String>);

impl Roots {
    /// The nearest above this file.
    pub fn around<'a>(&self, path: &'a str) -> Option<&'a str> {
        folders_above(path).find(|folder| self.0.contains(*folder))
    }
}

/// Whether a file at this path switches a framework on.
pub fn is_marker(path: &str) -> bool {
    let frameworks = super::ALL.iter().flat_map(|language| language.traits.frameworks);
    frameworks.flat_map(|framework| framework.markers).any(|marker| path.ends_with(marker))
}
