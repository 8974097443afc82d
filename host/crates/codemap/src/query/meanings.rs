//! What the names in a rule stand for.

use std::collections::BTreeSet;

use globset::GlobBuilder;
use shadowlens_api::rules::Meaning;

use super::search::near;
use crate::facts::NAMESPACE;
use crate::lang::{self, Ecosystem, Language};
use crate::map::CodeMap;
use crate::resolve::Target;
use crate::tree::{file_name, folders_above, is_under, join};

const UNACCOUNTED: usize = 8;

/// An external package as one language knows it.
#[derive(PartialEq, Eq, Hash)]
struct Import {
    language: &'static Language,
    /// With any subpath.
    path: String,
    /// `None` for the standard library, and for a file that is no code.
    package: Option<String>,
    prefix: Option<String>,
}

fn folded(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

/// Whether one is the other, or a subpath of it.
fn overlap(name: &str, package: &str) -> bool {
    let package = folded(package);
    [folded(name), folded(&name.replace('.', "/"))]
        .iter()
        .any(|spelling| is_under(&package, spelling) || is_under(spelling, &package))
}

impl CodeMap {
    /// `exists` tells of paths that hold no code. A pattern is taken as matched against whole paths.
    pub fn meaning(&self, name: &str, exists: &dyn Fn(&str) -> bool) -> Meaning {
        let known = Meaning { is_known: true, ..Meaning::default() };
        if name.contains(['*', '?']) {
            return Meaning { is_known: self.has_match(name), ..known };
        } else if let Some(path) = self.own_path(name) {
            let is_exempt = !self.ruled_files().any(|file| is_under(self.path(file), &path));
            return Meaning { path: Some(path), is_exempt, ..known };
        } else if exists(name) {
            return known;
        }
        let (imports, declared) = (self.imports(), self.declared());
        let package = Meaning { is_package: true, ..known };
        if imports.iter().any(|import| overlap(name, &import.path)) || self.is_standard(name) {
            return package;
        }
        let imported_as = BTreeSet::from_iter(imports.iter().flat_map(|import| import.names_for(name)));
        let declaring = Vec::from_iter(declared.iter().filter(|(_, package)| overlap(name, package)));
        if !imported_as.is_empty() {
            return Meaning { imported_as: Vec::from_iter(imported_as), ..package };
        } else if declaring.is_empty() {
            let packages =
                imports.iter().map(|import| &import.path).chain(declared.iter().map(|(_, name)| name));
            return Meaning {
                near: self.near_names(name, packages.map(String::as_str)),
                ..Meaning::default()
            };
        }
        let may_be_it = |import: &&Import| {
            !import.language.ecosystem.is_some_and(Ecosystem::imports_by_package_name)
                && declaring.iter().any(|(language, _)| language.family() == import.language.family())
                && !declared
                    .iter()
                    .any(|(_, other)| overlap(other, &import.path) || !import.names_for(other).is_empty())
        };
        let unaccounted =
            BTreeSet::from_iter(imports.iter().filter(may_be_it).filter_map(|import| import.package.clone()));
        Meaning { unaccounted: unaccounted.into_iter().take(UNACCOUNTED).collect(), ..package }
    }

    /// The file or folder of the project's own code.
    fn own_path(&self, name: &str) -> Option<String> {
        let (tree, own) = (&self.layout.tree, self.layout.packages());
        let in_package = own
            .iter()
            .filter(|(package, _)| is_under(name, package) || package.replace('-', "_") == name)
            .max_by_key(|(package, _)| package.len())
            .map(|(package, folder)| join(folder, name.get(package.len()..).unwrap_or_default()));
        let is_mapped = |path: &String| tree.file(path).is_some() || tree.folder(path).is_some();
        Some(name.to_owned())
            .filter(is_mapped)
            .or(in_package.filter(is_mapped))
            .or_else(|| self.module_path(name))
            .or_else(|| self.namespace_folder(name))
    }

    fn imports(&self) -> Vec<Import> {
        let all = self.ruled_files().flat_map(|file| {
            self.links[file].packages.iter().map(move |link| {
                let (path, way) = self.package_end(file, link);
                Import {
                    language: self.layout.language(file),
                    path,
                    package: way.package,
                    prefix: way.prefix,
                }
            })
        });
        Vec::from_iter(rustc_hash::FxHashSet::from_iter(all))
    }

    /// Each with the language of its manifest.
    fn declared(&self) -> Vec<(&'static Language, String)> {
        let tree = &self.layout.tree;
        let manifests = tree.configs.iter().filter(|(path, _)| lang::of(path).is_none());
        let declared = manifests.flat_map(|(path, text)| {
            let language = lang::ALL.iter().find(|language| (language.is_manifest)(path));
            lang::declared_packages(path, text).into_iter().filter_map(move |name| Some((*language?, name)))
        });
        // A manifest also names the project's own folders, and a slip below one of them is no package.
        declared.filter(|(_, package)| tree.folder(package).is_none()).collect()
    }

    /// Of a language that the project has. Such a module is there to be imported, though nothing does.
    fn is_standard(&self, name: &str) -> bool {
        let module = name.split(['/', '.']).next().unwrap_or(name);
        lang::ALL.iter().any(|language| {
            language.traits.standard_library.is_some_and(|library| (library.has)(module))
                && self.files().any(|file| self.layout.language(file) == *language)
        })
    }

    fn has_match(&self, pattern: &str) -> bool {
        let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
        // Whoever matches the rule may read a pattern that this cannot.
        let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return true };
        let covers = |path: &str| {
            glob.is_match(path)
                || folders_above(path).any(|folder| !folder.is_empty() && glob.is_match(folder))
        };
        let mut prefixes = lang::ALL.iter().filter_map(|language| language.traits.standard_library?.prefix);
        prefixes.any(|prefix| pattern.trim_start_matches("**/").strip_prefix(prefix) == Some("*"))
            || self.ruled_files().any(|file| covers(self.path(file)))
            || self.imports().iter().any(|import| {
                covers(&import.path)
                    || import
                        .prefix
                        .as_ref()
                        .is_some_and(|prefix| covers(&format!("{prefix}{}", import.path)))
            })
            || self.declared().iter().any(|(_, package)| covers(package))
    }

    fn near_names<'a>(&'a self, name: &str, packages: impl Iterator<Item = &'a str>) -> Vec<String> {
        let (tree, own) = (&self.layout.tree, self.layout.packages());
        let paths =
            self.files().map(|file| self.path(file)).chain(tree.folders.iter().map(|folder| &*folder.path));
        let mut all: Vec<&str> = paths.chain(BTreeSet::from_iter(packages)).collect();
        all.extend(own.iter().map(|(name, _)| name.as_str()));
        let stem = |path: &str| file_name(path).split('.').next().unwrap_or_default().to_owned();
        let mut close = near(name, all.iter().map(|known| (*known, || (*known).to_owned())));
        let namesakes = all
            .iter()
            .filter(|known| stem(known) == stem(name) && !close.iter().any(|listed| listed == **known));
        close.extend(Vec::from_iter(namesakes.take(3).map(|known| (*known).to_owned())));
        close
    }

    /// The folder of a namespace such as `com.shop.db` or of a build target, if one holds all of it and no other.
    fn namespace_folder(&self, name: &str) -> Option<String> {
        let wanted = name.replace(['.', '\\'], "/");
        let declared = self.files().filter_map(|file| {
            let own = self.facts(file).declared_modules().filter(|(_, mark)| *mark == NAMESPACE);
            let target = self.layout.resolver(file).namespace(&self.layout.tree, file);
            Some((self.path(file), own.last().map(|(namespace, _)| namespace).or(target)?))
        });
        let (inside, outside): (Vec<_>, Vec<_>) =
            declared.partition(|(_, namespace)| is_under(&namespace.replace('.', "/"), &wanted));
        let folder = folders_above(inside.first()?.0)
            .find(|folder| inside.iter().all(|(path, _)| is_under(path, folder)))?;
        (!folder.is_empty() && !outside.iter().any(|(path, _)| is_under(path, folder)))
            .then(|| folder.to_owned())
    }

    /// The folder or file of a dotted name, as `django.db`.
    fn module_path(&self, name: &str) -> Option<String> {
        if name.starts_with('.') || name.contains('/') {
            return None;
        }
        let tree = &self.layout.tree;
        lang::ALL.iter().find_map(|language| {
            let module_path = language.traits.module_path?;
            let importer = self.files().find(|file| self.layout.language(*file) == *language)?;
            match self.layout.resolver(importer).import(tree, importer, name) {
                Target::Module(file, _) => Some(module_path(self.path(file)).to_owned()),
                Target::Folder(folder) => Some(tree.folders[folder as usize].path.to_string()),
                _ => None,
            }
        })
    }
}

impl Import {
    /// Those of a package's import names that this import begins with.
    fn names_for(&self, package: &str) -> Vec<String> {
        let Some(ecosystem) = self.language.ecosystem.filter(|_| self.package.is_some()) else {
            return Vec::new();
        };
        let mut names = ecosystem.import_names(package);
        names.retain(|name| !name.is_empty() && is_under(&ecosystem.folded(&self.path), name));
        names
    }
}
