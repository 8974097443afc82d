//! Finds a Python module under the folders that would be on `sys.path`.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::django;
use super::frameworks::DJANGO;
use crate::facts::IMPLIED;
use crate::facts::{Facts, TOP};
use crate::lang::descriptor::Family;
use crate::lang::framework;
use crate::lang::traits::StandardLibrary;
use crate::lookups::AllFacts;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, folders_above, is_under, join, parent};

/// The minor versions of Python 3 whose standard libraries count, since modules come and go.
const VERSIONS: [u8; 2] = [9, 14];
/// They come with Python or with every type checker, and ruff's list lacks them.
const UNLISTED: [&str; 3] = ["__future__", "__main__", "_typeshed"];

pub const STANDARD_LIBRARY: StandardLibrary = StandardLibrary {
    prefix: None,
    has: |name| {
        UNLISTED.contains(&name)
            || VERSIONS.iter().any(|minor| ruff_python_stdlib::sys::is_known_standard_library(*minor, name))
    },
};

pub struct Roots {
    /// For each top-level name, the folders that hold such a module or package.
    homes: FxHashMap<String, Vec<Home>>,
    /// The folders that a manifest puts on the path.
    declared: FxHashSet<String>,
    packages: Vec<(String, String)>,
    django: framework::Roots,
}

struct Home {
    folder: String,
    /// Files outside the folder can import from it too, as from an installed package.
    is_installed: bool,
    /// A folder without `__init__.py`, which any other module of its name hides.
    is_namespace: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    project: Project,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    name: Option<String>,
}

pub fn is_test(tree: &Tree, path: &str) -> bool {
    // A `test` package within another, such as `django.test`, is a library for tests.
    let in_test_folder =
        folders_above(path).any(|it| file_name(it) == "test" && !is_package(tree, parent(it)));
    in_test_folder || has_test_name(path)
}

pub fn has_test_name(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with("test_") || name.ends_with("_test.py") || matches!(name, "tests.py" | "conftest.py")
}

fn is_package(tree: &Tree, folder: &str) -> bool {
    tree.file(&join(folder, "__init__.py")).is_some()
}

fn module_at(tree: &Tree, path: &str) -> Option<Target> {
    let file = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"]
        .iter()
        .find_map(|end| tree.file(format!("{path}{end}").trim_start_matches('/')));
    file.map(|file| Target::Module(file, TOP)).or_else(|| tree.folder(path).map(Target::Folder))
}

impl Roots {
    pub fn new(family: &Family<'_>) -> Self {
        let tree = family.tree;
        let manifests =
            tree.manifests("pyproject.toml").chain(tree.manifests("setup.cfg")).map(|(folder, _)| folder);
        let setups = tree.paths.iter().filter(|path| file_name(path) == "setup.py").map(|path| parent(path));
        let declared: FxHashSet<_> =
            manifests.chain(setups).chain([""]).flat_map(|it| [it.to_owned(), join(it, "src")]).collect();
        let packages: FxHashSet<_> =
            tree.paths.iter().filter_map(|it| it.strip_suffix("/__init__.py")).collect();

        let (mut homes, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        let paths = family.files.iter().map(|file| tree.path(*file));
        for path in paths.filter(|path| path.ends_with(".py") || path.ends_with(".pyi")) {
            let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            let folders = folders_above(path)
                .filter(|folder| !folder.is_empty())
                .take_while(|folder| seen.insert(*folder));
            for (entry, is_folder) in
                [(module, false)].into_iter().chain(folders.map(|folder| (folder, true)))
            {
                let (folder, is_package) = (parent(entry), is_folder && packages.contains(entry));
                if !packages.contains(folder) || declared.contains(folder) {
                    let is_top = is_package
                        && !folders_above(entry)
                            .any(|it| packages.contains(it) || file_name(it).starts_with("test"));
                    let home = Home {
                        folder: folder.to_owned(),
                        is_installed: is_top || declared.contains(folder),
                        is_namespace: is_folder && !is_package,
                    };
                    homes.entry(file_name(entry).to_owned()).or_default().push(home);
                }
            }
        }
        homes.values_mut().for_each(|homes| homes.sort_by(|one, other| one.folder.cmp(&other.folder)));
        let named = |(folder, text): (&str, &str)| {
            Some((toml::from_str::<Manifest>(text).ok()?.project.name?, folder.to_owned()))
        };
        let django = DJANGO.roots(tree, &super::LANGUAGE);
        Self {
            homes,
            declared,
            packages: tree.manifests("pyproject.toml").filter_map(named).collect(),
            django,
        }
    }

    fn implied(&self, tree: &Tree, from: FileId, specifier: &str) -> Option<Target> {
        let root = || self.django.around(tree.path(from));
        let found = if let Some(label) = specifier.strip_prefix(django::MODELS) {
            django::models_of(tree, root()?, from, label).iter().find_map(|path| module_at(tree, path))?
        } else if let Some(module) = specifier.strip_prefix(django::MODULE) {
            root().map(|_| self.import(tree, from, module))?
        } else {
            self.import(tree, from, specifier)
        };
        matches!(found, Target::Module(..) | Target::Folder(_)).then_some(found)
    }
}

impl Resolver for Roots {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        if let Some(implied) = specifier.strip_prefix(IMPLIED) {
            return self.implied(tree, from, implied).unwrap_or(Target::Asset);
        }
        let (importer, dotted) = (tree.path(from), specifier.trim_start_matches('.'));
        let path = dotted.replace('.', "/");
        if let Some(up) = (specifier.len() - dotted.len()).checked_sub(1) {
            let base = folders_above(importer).nth(up);
            return base.and_then(|base| module_at(tree, &join(base, &path))).unwrap_or(Target::Missing);
        }
        let top = package_of(dotted);
        let is_standard = (STANDARD_LIBRARY.has)(top);
        let is_visible = |home: &&Home| match is_under(importer, &home.folder) {
            true if is_standard => home.is_installed && !home.is_namespace,
            true => true,
            false => home.is_installed && !is_standard,
        };
        // `redis.py` that imports `redis` means the package.
        let is_itself = |home: &&Home| {
            importer.strip_suffix(".py").is_some_and(|it| file_name(it) == top && parent(it) == home.folder)
        };
        let mut homes: Vec<_> = self
            .homes
            .get(top)
            .into_iter()
            .flatten()
            .filter(is_visible)
            .filter(|it| !is_itself(it))
            .collect();
        let shared =
            |home: &Home| importer.split('/').zip(home.folder.split('/')).take_while(|(a, b)| a == b).count();
        homes.sort_by_key(|home| {
            (home.is_namespace, Reverse((is_under(importer, &home.folder), shared(home))))
        });
        match homes.iter().find_map(|home| module_at(tree, &join(&home.folder, &path))) {
            Some(found) => found,
            None if homes.iter().any(|home| !home.is_namespace) => Target::Missing,
            None => Target::External { name: specifier.to_owned(), is_standard },
        }
    }

    fn reach_of<'a>(&self, tree: &Tree, path: &'a str, _: &Facts) -> Reach<'a> {
        match file_name(path).split('.').next() {
            // These make packages and roots, or are found by an app's label.
            Some("__init__" | "setup" | "models") | None => Reach::Imports,
            _ if tree.has_folder_named_like(path) => Reach::Imports,
            Some(module) => Reach::ImportsNaming(module),
        }
    }

    fn outlives(&self, tree: &Tree, path: &str) -> bool {
        is_package(tree, parent(path)) && !self.declared.contains(parent(path))
    }

    fn expected_at(&self, tree: &Tree, facts: &AllFacts, from: FileId, specifier: &str) -> Vec<String> {
        let dotted = specifier.trim_start_matches('.');
        let roots: Vec<&str> = match (specifier.len() - dotted.len()).checked_sub(1) {
            Some(up) => folders_above(tree.path(from)).nth(up).into_iter().collect(),
            None => {
                self.homes.get(package_of(dotted)).into_iter().flatten().map(|home| &*home.folder).collect()
            }
        };
        let places = Vec::from_iter(roots.into_iter().map(|root| join(root, &dotted.replace('.', "/"))));
        // As with `six.moves`, a module may make others as it runs, or only hide a package of its name.
        let makes_modules = |folder: &str| {
            let init = tree.file(&join(folder, "__init__.py"));
            tree.file(&format!("{folder}.py")).is_some()
                || init.is_some_and(|init| {
                    let init = &facts[init];
                    init.contracts.open_scopes.contains(&TOP)
                        && init.bound(TOP, "__getattr__").next().is_none()
                })
        };
        if places.iter().any(|place| folders_above(place).any(makes_modules)) { Vec::new() } else { places }
    }

    fn is_package_root(&self, tree: &Tree, file: FileId) -> bool {
        file_name(tree.path(file)).starts_with("__init__.")
    }

    fn has_declarations_beside(&self, tree: &Tree, file: FileId) -> bool {
        let path = tree.path(file);
        path.ends_with(".pyi") || tree.file(&format!("{path}i")).is_some()
    }

    fn inner(&self, tree: &Tree, module: &Target, name: &str) -> Option<Target> {
        let folder = match module {
            Target::Module(file, TOP) if file_name(tree.path(*file)).starts_with("__init__.") => {
                parent(tree.path(*file))
            }
            Target::Folder(folder) => &tree.folders[*folder as usize].path,
            _ => return None,
        };
        module_at(tree, &join(folder, name))
    }

    fn packages(&self) -> Vec<(String, String)> {
        self.packages.clone()
    }
}

pub fn package_of(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}
