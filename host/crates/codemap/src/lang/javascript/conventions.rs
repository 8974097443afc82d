//! Where an import leads by the rule of a bundler or framework, and not by Node's or TypeScript's.

use globset::GlobBuilder;
use rustc_hash::FxHashMap;

use super::bundlers::{self, Alias, Config};
use super::frameworks::{NUXT, REACT_NATIVE};
use super::loaders::{BESIDE, FILTER, GLOB};
use super::modules::{JAVASCRIPT_FIRST, Modules};
use super::packages::Packages;
use super::pages::{ADDRESS, Inclusions};
use super::{LANGUAGE, angular, is_test, nuxt};
use crate::facts::{IMPLIED, TOP};
use crate::lang::Roots;
use crate::lang::framework::Framework;
use crate::resolve::{Export, Target};
use crate::tree::{FileId, Tree, file_name, folders_above, join, parent};

/// Metro takes `Field.ios.tsx` for `./Field`.
const PLATFORMS: [&str; 6] = ["ios", "android", "native", "web", "windows", "macos"];
/// A server gives what is in these as if it were at the site's root.
const SERVED_FOLDERS: [&str; 3] = ["", "public", "static"];
/// Nuxt writes these as it builds.
const NUXT_MODULES: [&str; 4] = ["#imports", "#components", "#app", "#build"];
const VUE_CLI: Framework = Framework::new("Vue CLI", &["@vue/cli-service"], &[]);

#[derive(Default)]
pub struct Conventions {
    /// By the folder that the tool runs in. `true` for those of a test runner.
    aliases: FxHashMap<String, Vec<(Alias, bool)>>,
    nuxt: FxHashMap<String, nuxt::App>,
    native: Roots,
    pub inclusions: Inclusions,
}

impl Conventions {
    pub fn new(tree: &Tree, packages: &Packages) -> Self {
        let (mut all, mut nuxt_configs) = (Self::default(), FxHashMap::default());
        for (path, text) in tree.configs.iter().filter(|(path, _)| bundlers::is_config(path)) {
            // Only webpack's configs are commonly kept in a folder of their own.
            let package = packages.around(path).next().filter(|_| file_name(path).starts_with("webpack"));
            let root = package.map_or(parent(path), |package| &package.folder);
            let mut config = Config::read(path, text, root);
            let is_for_tests = ["jest", "vitest"].iter().any(|runner| file_name(path).starts_with(runner));
            let aliases = std::mem::take(&mut config.aliases).into_iter().map(|alias| (alias, is_for_tests));
            all.aliases.entry(root.to_owned()).or_default().extend(aliases);
            nuxt_configs.extend(file_name(path).starts_with("nuxt.").then_some((root, config)));
        }
        for root in NUXT.roots(tree, &LANGUAGE).0 {
            let mut app =
                nuxt::App::new(tree, &root, &nuxt_configs.remove(root.as_str()).unwrap_or_default());
            all.aliases
                .entry(root.clone())
                .or_default()
                .extend(app.aliases.drain(..).map(|alias| (alias, false)));
            all.nuxt.insert(root, app);
        }
        for root in VUE_CLI.roots(tree, &LANGUAGE).0 {
            let sources = Alias::new("@", join(&root, "src"));
            all.aliases.entry(root).or_default().push((sources, false));
        }
        Self { native: REACT_NATIVE.roots(tree, &LANGUAGE), ..all }
    }

    /// The paths that the nearest configs make of a name, in the order to try them.
    pub fn aliased(&self, importer: &str, specifier: &str) -> Vec<String> {
        let aliases = folders_above(importer).filter_map(|folder| self.aliases.get(folder)).flatten();
        let fitting = aliases.filter(|(_, is_for_tests)| !is_for_tests || is_test(importer));
        fitting.filter_map(|(alias, _)| alias.apply(specifier)).collect()
    }

    fn nuxt_around(&self, path: &str) -> Option<&nuxt::App> {
        folders_above(path).filter(|_| !self.nuxt.is_empty()).find_map(|folder| self.nuxt.get(folder))
    }

    pub fn has_nuxt(&self) -> bool {
        !self.nuxt.is_empty()
    }

    pub fn providers(&self, tree: &Tree, from: FileId, name: &str) -> Vec<(FileId, Export)> {
        let imported = self.nuxt_around(tree.path(from)).map(|app| app.providers(tree, from, name));
        let scripts = self.inclusions.beside(from).into_iter().map(|script| (script, Export::Global));
        imported.into_iter().flatten().chain(scripts).collect()
    }
}

impl Modules {
    /// `None` if the usual rules decide.
    pub(super) fn by_convention(&self, tree: &Tree, from: FileId, specifier: &str) -> Option<Target> {
        let importer = tree.path(from);
        let is_generated = NUXT_MODULES.iter().any(|module| specifier.split('/').next() == Some(module));
        if is_generated && self.conventions.nuxt_around(importer).is_some() {
            return Some(Target::Asset);
        }
        // A folder's name is no address of its index.
        let at = |path: String| {
            self.file(tree, &path, &JAVASCRIPT_FIRST).filter(|file| parent(tree.path(*file)) == parent(&path))
        };
        let found = if let Some(path) = specifier.strip_prefix(BESIDE) {
            at(join(parent(importer), path))
        } else if let Some(path) = specifier.strip_prefix(angular::TEMPLATE) {
            tree.file(&join(parent(importer), path))
        } else if let Some(address) = specifier.strip_prefix(ADDRESS) {
            // A page's address is from its own folder, while a script's is from that of a page above it.
            let folders = folders_above(importer)
                .take(if importer.ends_with(".html") && !address.starts_with('/') { 1 } else { usize::MAX });
            folders
                .flat_map(|folder| SERVED_FOLDERS.map(|served| join(&join(folder, served), address)))
                .find_map(at)
        } else if specifier.starts_with(IMPLIED) {
            None
        } else {
            return self
                .platform_files(tree, importer, specifier)
                .first()
                .map(|file| Target::Module(*file, TOP));
        };
        Some(found.map_or(Target::Asset, |file| Target::Module(file, TOP)))
    }

    pub(super) fn each_by_convention(&self, tree: &Tree, from: FileId, specifier: &str) -> Vec<FileId> {
        match specifier.strip_prefix(GLOB) {
            Some(globs) => self.globbed(tree, tree.path(from), globs),
            None if specifier == angular::COMPONENT => {
                self.conventions.inclusions.includers.get(&from).cloned().unwrap_or_default()
            }
            None => self.platform_files(tree, tree.path(from), specifier),
        }
    }

    /// Empty unless there is one for some platform. The file for all others comes first.
    fn platform_files(&self, tree: &Tree, importer: &str, specifier: &str) -> Vec<FileId> {
        if self.conventions.native.0.is_empty() || self.conventions.native.around(importer).is_none() {
            return Vec::new();
        }
        let variants = |stem: &String| {
            let special = PLATFORMS
                .iter()
                .filter_map(|platform| self.file(tree, &format!("{stem}.{platform}"), &JAVASCRIPT_FIRST));
            let special = Some(Vec::from_iter(special)).filter(|found| !found.is_empty())?;
            Some(self.file(tree, stem, &JAVASCRIPT_FIRST).into_iter().chain(special).collect())
        };
        let paths = self.paths_meant(importer, specifier);
        paths
            .iter()
            .find_map(|path| variants(path).or_else(|| variants(&join(path, "index"))))
            .unwrap_or_default()
    }

    fn globbed(&self, tree: &Tree, importer: &str, globs: &str) -> Vec<FileId> {
        let (mut files, mut base) = (std::collections::BTreeSet::new(), String::new());
        // Those that leave files out hold wherever they stand.
        let (removing, adding): (Vec<_>, Vec<_>) =
            globs.lines().partition(|glob| glob.starts_with(['!', FILTER]));
        let matcher =
            |glob: &str| Some(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher());
        let matching = |glob: &str| {
            let fixed = &glob[..glob.find(['*', '{', '[', '?']).unwrap_or(glob.len())];
            let (start, rest) = glob.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
            let package = self.packages.around(importer).next().map_or("", |package| &package.folder);
            let folder = match start {
                _ if start.is_empty() || start.starts_with('/') => Some(join(package, start)),
                _ => {
                    self.paths_meant(importer, start).into_iter().find(|folder| tree.folder(folder).is_some())
                }
            }?;
            let matcher = matcher(rest)?;
            let fits =
                |file: &FileId| matcher.is_match(tree.path(*file)[folder.len()..].trim_start_matches('/'));
            Some((Vec::from_iter(tree.files_under(&folder).filter(fits)), folder))
        };
        for (found, folder) in adding.into_iter().filter_map(matching) {
            files.extend(found);
            base = folder;
        }
        for glob in removing {
            if let Some(Ok(filter)) = glob.strip_prefix(FILTER).map(regex::Regex::new) {
                files.retain(|file| {
                    filter.is_match(&format!("./{}", tree.path(*file)[base.len()..].trim_start_matches('/')))
                });
            } else if let Some((found, _)) = glob.strip_prefix('!').and_then(matching) {
                found.iter().for_each(|file| _ = files.remove(file));
            }
        }
        files.into_iter().collect()
    }
}
