//! Which crate and module each Rust file is, from the manifests and the `mod` declarations.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::facts::{Facts, TOP};
use crate::lookups::AllFacts;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, folders_above, join, parent};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Manifest {
    package: Option<Entry>,
    lib: Entry,
    bin: Vec<Entry>,
    dependencies: BTreeMap<String, Dependency>,
    dev_dependencies: BTreeMap<String, Dependency>,
    build_dependencies: BTreeMap<String, Dependency>,
    target: BTreeMap<String, Manifest>,
    workspace: Option<Box<Manifest>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: Option<String>,
    path: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Dependency {
    Detailed { path: Option<String>, workspace: Option<bool> },
    Version(IgnoredAny),
}

#[derive(Default)]
struct Package {
    name: String,
    folder: String,
    /// What each name of a crate means in it.
    crates: FxHashMap<String, Target>,
}

#[derive(Clone, Copy)]
struct Module {
    root: FileId,
    parent: Option<FileId>,
    package: Option<usize>,
}

pub struct Crates {
    packages: Vec<Package>,
    modules: FxHashMap<FileId, Module>,
    /// By the declaring file and the path that it gives.
    declared: FxHashMap<FileId, Vec<(String, FileId)>>,
}

impl Crates {
    pub fn new(tree: &Tree, facts: &AllFacts) -> Self {
        let manifests: BTreeMap<&str, Manifest> = tree
            .manifests("Cargo.toml")
            .filter_map(|(folder, text)| Some((folder, toml::from_str(text).ok()?)))
            .collect();
        let packages: Vec<_> =
            manifests.keys().filter_map(|folder| package(tree, &manifests, folder)).collect();
        let positions: FxHashMap<String, usize> =
            packages.iter().map(|it| it.folder.clone()).zip(0..).collect();
        let package_of =
            |file: FileId| folders_above(tree.path(file)).find_map(|folder| positions.get(folder)).copied();
        let mut crates = Self { packages, modules: FxHashMap::default(), declared: FxHashMap::default() };

        let mut files: Vec<_> = tree.paths.entries().filter(|(_, path)| path.ends_with(".rs")).collect();
        let named = manifests.iter().flat_map(|(folder, it)| {
            it.bin.iter().chain([&it.lib]).filter_map(|it| tree.file(&join(folder, it.path.as_ref()?)))
        });
        let named: Vec<_> = named.collect();
        let is_root = |file: FileId, path: &str| {
            let folder = package_of(file).map(|_| file_name(parent(path)));
            named.contains(&file)
                || matches!(file_name(path), "lib.rs" | "main.rs" | "build.rs")
                || matches!(folder, Some("bin" | "examples" | "tests" | "benches"))
        };
        // Roots claim their modules first. What nothing declares, such as a new file, comes last.
        files.sort_by_key(|(file, path)| {
            (
                file_name(path) != "lib.rs",
                !is_root(*file, path),
                path.matches('/').count(),
                file_name(path) != "mod.rs",
            )
        });
        for (file, path) in files {
            if crates.modules.contains_key(&file) {
                continue;
            }
            let above = if file_name(path) == "mod.rs" { parent(parent(path)) } else { parent(path) };
            let likely =
                [join(above, "mod.rs"), format!("{above}.rs"), join(above, "lib.rs"), join(above, "main.rs")];
            let parent = likely.iter().find_map(|it| tree.file(it)).filter(|_| !is_root(file, path));
            let root = parent.and_then(|it| crates.modules.get(&it)).map_or(file, |it| it.root);
            crates.claim(tree, facts, file, Module { root, parent, package: package_of(file) });
        }
        crates
    }

    fn claim(&mut self, tree: &Tree, facts: &AllFacts, first: FileId, module: Module) {
        self.modules.insert(first, module);
        let mut pending = vec![(first, first == module.root)];
        while let Some((file, owns_folder)) = pending.pop() {
            let path = tree.path(file);
            let own_folder = if owns_folder || file_name(path) == "mod.rs" {
                parent(path)
            } else {
                path.trim_end_matches(".rs")
            };
            for (name, member) in facts[file].declared_modules() {
                let is_path = member == "path";
                let candidates = match is_path {
                    true => [join(parent(path), name), join(own_folder, name)],
                    false => {
                        [join(own_folder, &format!("{name}.rs")), join(own_folder, &format!("{name}/mod.rs"))]
                    }
                };
                let Some(child) = candidates.iter().find_map(|it| tree.file(it)) else { continue };
                self.declared.entry(file).or_default().push((name.to_owned(), child));
                self.modules.entry(child).or_insert_with(|| {
                    pending.push((child, is_path));
                    Module { parent: Some(file), ..module }
                });
            }
        }
    }
}

fn package(tree: &Tree, manifests: &BTreeMap<&str, Manifest>, folder: &str) -> Option<Package> {
    let library = |folder: &str| {
        let file =
            tree.file(&join(folder, manifests.get(folder)?.lib.path.as_deref().unwrap_or("src/lib.rs")))?;
        Some(Target::Module(file, TOP))
    };
    let manifest = &manifests[folder];
    let name = manifest.package.as_ref()?.name.clone()?;
    let path = join(folder, "Cargo.toml");
    let workspace =
        folders_above(&path).find_map(|above| Some((above, manifests.get(above)?.workspace.as_ref()?)));
    let sections = manifest.target.values().chain([manifest]);
    let dependencies =
        sections.flat_map(|it| [&it.dependencies, &it.dev_dependencies, &it.build_dependencies]).flatten();
    let mut crates = FxHashMap::default();
    for (key, dependency) in dependencies {
        let (base, dependency) = match (dependency, workspace) {
            (Dependency::Detailed { workspace: Some(true), .. }, Some((above, shared))) => {
                (above, shared.dependencies.get(key))
            }
            _ => (folder, Some(dependency)),
        };
        let home = if let Some(Dependency::Detailed { path: Some(path), .. }) = dependency {
            Some(join(base, path))
        } else {
            None
        };
        let own_name = home.as_ref().and_then(|home| manifests.get(home.as_str())?.lib.name.as_ref());
        let target = home
            .as_deref()
            .and_then(library)
            .unwrap_or_else(|| Target::External { name: key.clone(), is_standard: false });
        crates.extend([key].into_iter().chain(own_name).map(|name| (name.replace('-', "_"), target.clone())));
    }
    crates.extend(
        library(folder).map(|own| (manifest.lib.name.as_ref().unwrap_or(&name).replace('-', "_"), own)),
    );
    Some(Package { name, folder: folder.to_owned(), crates })
}

impl Resolver for Crates {
    fn import(&self, _: &Tree, from: FileId, specifier: &str) -> Target {
        let declared =
            self.declared.get(&from).and_then(|all| all.iter().find(|(name, _)| name == specifier));
        declared.map_or(Target::Missing, |(_, file)| Target::Module(*file, TOP))
    }

    fn reach_of<'a>(&self, _: &Tree, _: &'a str, _: &Facts) -> Reach<'a> {
        Reach::Imports
    }

    fn modules_around(&self, file: FileId) -> Vec<(&str, FileId)> {
        let Some(module) = self.modules.get(&file) else { return Vec::new() };
        let mut around = vec![("crate", module.root)];
        around.extend(module.parent.map(|parent| ("super", parent)));
        if let Some(package) = module.package.map(|at| &self.packages[at]) {
            // The package decides which external crates there are.
            around.push((&package.folder, file));
            around.extend(package.crates.iter().filter_map(|(name, target)| match target {
                Target::Module(library, _) => Some((name.as_str(), *library)),
                _ => None,
            }));
        }
        around
    }

    fn inner(&self, _: &Tree, module: &Target, name: &str) -> Option<Target> {
        let (Target::Module(file, TOP), "super") = (module, name) else { return None };
        Some(Target::Module(self.modules.get(file)?.parent?, TOP))
    }

    fn unbound(&self, from: FileId, name: &str) -> Option<Target> {
        let module = self.modules.get(&from)?;
        match name {
            "crate" => Some(Target::Module(module.root, TOP)),
            "std" | "core" | "alloc" => Some(Target::External { name: name.to_owned(), is_standard: true }),
            _ => self.packages[module.package?].crates.get(name).cloned(),
        }
    }

    fn packages(&self) -> Vec<(String, String)> {
        self.packages.iter().map(|it| (it.name.clone(), it.folder.clone())).collect()
    }
}
