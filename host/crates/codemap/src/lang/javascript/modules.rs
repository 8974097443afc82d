//! Resolves an import as TypeScript and bundlers do, against the files of a snapshot.
//!
//! `oxc_resolver` would look in `node_modules` and at built files, and a snapshot holds neither.

use rustc_hash::FxHashMap;

use super::conventions::Conventions;
use super::packages::{Package, Packages, package_of};
use super::pages::Inclusions;
use super::tsconfig::Aliases;
use crate::facts::{Facts, TOP};
use crate::lang::descriptor::Family;
use crate::lang::traits::StandardLibrary;
use crate::lookups::AllFacts;
use crate::resolve::Export;
use crate::resolve::{EntryPoint, Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, folders_above, join, parent};

const TYPESCRIPT_FIRST: [&str; 9] = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
pub const JAVASCRIPT_FIRST: [&str; 9] =
    [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".d.ts", ".mts", ".cts"];
/// What a compiled file's ending may have been.
const COMPILED: [(&str, &[&str]); 7] = [
    (".d.ts", &[".ts", ".tsx"]),
    (".d.mts", &[".mts", ".ts"]),
    (".d.cts", &[".cts", ".ts"]),
    (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts", ".mjs", ".d.mts", ".ts", ".tsx", ".js"]),
    (".cjs", &[".cts", ".cjs", ".d.cts", ".ts", ".tsx", ".js"]),
];
/// Endings of what bundlers import besides code that the map reads.
const ASSETS: &str = "astro avif css csv gif glsl gql graphql html ico jpeg jpg json less md mdx mp3 mp4 node otf png sass scss sql \
    styl svg toml ttf txt wasm wav webm webp woff woff2 xml yaml yml";
const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns \
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream \
    string_decoder timers tls tty url util v8 vm wasi worker_threads zlib";

pub const BUILT_IN: StandardLibrary = StandardLibrary {
    prefix: Some("node:"),
    has: |name| {
        NODE_MODULES.split_whitespace().any(|module| module == name.trim_start_matches("node:"))
            || matches!(name, "node:sea" | "node:sqlite" | "node:test")
    },
};

pub struct Modules {
    pub(super) packages: Packages,
    pub(super) conventions: Conventions,
    /// By folder. `tsconfig.app.json` and its like count too, after the main file.
    aliases: FxHashMap<String, Vec<Aliases>>,
    /// A manifest has one such as `icon-*`, by which an import may hold only a part of its file's name.
    has_glued_patterns: bool,
}

fn manifests(tree: &Tree) -> impl Iterator<Item = &str> {
    let own = tree.configs.iter().filter(|(path, _)| (super::LANGUAGE.is_manifest)(path));
    own.map(|(_, text)| &**text)
}

fn has_glued_pattern(text: &str) -> bool {
    let is_of_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    text.as_bytes()
        .windows(2)
        .any(|pair| matches!(*pair, [b'*', other] | [other, b'*'] if is_of_a_name(other)))
}

impl Modules {
    pub fn new(family: &Family<'_>) -> Self {
        let tree = family.tree;
        let (packages, mut aliases) = (Packages::new(tree), FxHashMap::<_, Vec<_>>::default());
        let mut configs: Vec<_> = tree
            .configs
            .keys()
            .filter(|it| ["tsconfig.", "jsconfig."].iter().any(|start| file_name(it).starts_with(start)))
            .collect();
        configs.sort_by_key(|path| path.len());
        for path in configs {
            aliases.entry(parent(path).to_owned()).or_default().push(Aliases::read(tree, &packages, path));
        }
        let (conventions, has_glued_patterns) =
            (Conventions::new(tree, &packages), manifests(tree).any(has_glued_pattern));
        let mut modules = Self { conventions, packages, aliases, has_glued_patterns };
        modules.conventions.inclusions = Inclusions::new(family, &modules);
        modules
    }

    /// What a relative or aliased name may stand for, in the order to try them.
    pub(super) fn paths_meant(&self, importer: &str, specifier: &str) -> Vec<String> {
        if specifier.starts_with('.') {
            return vec![join(parent(importer), specifier)];
        }
        let configs =
            folders_above(importer).find_map(|folder| self.aliases.get(folder)).into_iter().flatten();
        let aliased = configs
            .flat_map(|config| config.aliased(specifier).into_iter().chain(config.under_base(specifier)));
        aliased.chain(self.conventions.aliased(importer, specifier)).collect()
    }

    pub(super) fn file(&self, tree: &Tree, path: &str, endings: &[&str]) -> Option<FileId> {
        let with = |stem: &str, endings: &[&str]| {
            endings.iter().find_map(|ending| tree.file(&format!("{stem}{ending}")))
        };
        let compiled_from =
            || COMPILED.iter().find_map(|(ending, sources)| with(path.strip_suffix(ending)?, sources));
        let main = || {
            self.packages
                .at(path)?
                .entries("")
                .iter()
                .filter(|it| !join("", it).is_empty())
                .find_map(|it| with(&join(path, it), &["", ".js"]))
        };
        let exact = || tree.file(path);
        let found = if endings == TYPESCRIPT_FIRST && path.ends_with(".js") {
            compiled_from()
        } else {
            exact().or_else(compiled_from)
        };
        found.or_else(|| with(path, endings)).or_else(main).or_else(|| with(&join(path, "index"), endings))
    }

    /// Entry points mostly name built files, so `dist/esm/a.js` is also looked for as `src/a.ts`.
    fn entry(&self, tree: &Tree, package: &Package, entries: &[String]) -> Option<FileId> {
        let find = |path: &str| self.file(tree, &join(&package.folder, path), &TYPESCRIPT_FIRST);
        let source_of = |entry: &String| {
            let entry = join("", entry);
            let rests = [0].into_iter().chain(entry.match_indices('/').map(|(at, _)| at + 1));
            rests.take(3).find_map(|at| {
                ["src", "source", "lib"].iter().find_map(|folder| find(&join(folder, &entry[at..])))
            })
        };
        entries.iter().find_map(|entry| find(entry).or_else(|| source_of(entry)))
    }
}

impl Resolver for Modules {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        if let Some(found) = self.by_convention(tree, from, specifier) {
            return found;
        }
        let (importer, specifier) = (tree.path(from), specifier.split('?').next().unwrap_or(specifier));
        let endings = if importer.ends_with("ts") || importer.ends_with(".tsx") {
            &TYPESCRIPT_FIRST
        } else {
            &JAVASCRIPT_FIRST
        };
        let is_asset = || {
            specifier
                .rsplit_once('.')
                .is_some_and(|(_, ending)| ASSETS.split_whitespace().any(|it| it == ending))
        };
        let own = |file: Option<FileId>| {
            file.map_or_else(
                || if is_asset() { Target::Asset } else { Target::Missing },
                |it| Target::Module(it, TOP),
            )
        };

        if specifier.starts_with('.') {
            let path = join(parent(importer), specifier);
            if is_asset() && self.file(tree, &path, endings).is_none() {
                return Target::Data(path);
            }
            let is_folder = specifier.ends_with(['.', '/']);
            return own(self
                .file(tree, &if is_folder { join(&path, "index") } else { path.clone() }, endings)
                .or_else(|| self.file(tree, &path, endings)));
        }
        let configs = folders_above(importer)
            .find_map(|folder| self.aliases.get(folder))
            .map_or(&[][..], Vec::as_slice);
        let aliased = self.paths_meant(importer, specifier).into_iter();
        if let Some(file) =
            aliased.filter_map(|path| self.file(tree, &path, endings)).find(|file| *file != from)
        {
            return Target::Module(file, TOP);
        } else if specifier.starts_with('#') {
            return own(self
                .packages
                .around(importer)
                .find_map(|it| self.entry(tree, it, &it.private_entries(specifier))));
        }
        let name = package_of(specifier);
        let is_standard = name.contains(':') || NODE_MODULES.split_whitespace().any(|it| it == name);
        match self.packages.named(specifier, importer).filter(|_| !is_standard) {
            Some((package, subpath)) => own(self.entry(tree, package, &package.entries(subpath))),
            // SvelteKit declares this alias in a file that it generates.
            None if let Some(rest) = specifier.strip_prefix("$lib") => own(self
                .packages
                .around(importer)
                .find_map(|it| self.file(tree, &join(&it.folder, &format!("src/lib{rest}")), endings))),
            None if specifier.starts_with(['/', '~'])
                || specifier.starts_with("@/")
                || configs.iter().any(|it| it.claims(specifier)) =>
            {
                own(None)
            }
            None => Target::External { name: specifier.to_owned(), is_standard },
        }
    }

    fn reach_of<'a>(&self, tree: &Tree, path: &'a str, facts: &Facts) -> Reach<'a> {
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let may_be_reached_unnamed = matches!(stem, "" | "index")
            || self.has_glued_patterns
            || tree.has_folder_named_like(path)
            || manifests(tree).any(|text| text.contains(stem));
        let may_provide = self.conventions.has_nuxt()
            || facts.declared_modules().next().is_some()
            || self.conventions.inclusions.may_have(stem, may_be_reached_unnamed);
        match () {
            () if may_provide => Reach::Anything,
            () if may_be_reached_unnamed => Reach::Imports,
            () => Reach::ImportsNaming(stem),
        }
    }

    fn takes_whole_folders(&self) -> bool {
        self.conventions.has_nuxt()
    }

    fn expected_at(&self, tree: &Tree, _: &AllFacts, from: FileId, specifier: &str) -> Vec<String> {
        let importer = tree.path(from);
        // Frameworks write these into a folder of their own, which `rootDirs` lays over the sources.
        if specifier.contains("/$") || specifier.contains("/+") {
            return Vec::new();
        }
        let paths = if specifier.starts_with('.') {
            vec![join(parent(importer), specifier)]
        } else {
            let configs =
                folders_above(importer).find_map(|folder| self.aliases.get(folder)).into_iter().flatten();
            configs
                .filter(|config| config.claims(specifier))
                .flat_map(|config| config.aliased(specifier))
                .collect()
        };
        let stem = |path: String| {
            COMPILED.iter().find_map(|(ending, _)| path.strip_suffix(ending)).unwrap_or(&path).to_owned()
        };
        paths.into_iter().map(stem).collect()
    }

    fn has_declarations_beside(&self, tree: &Tree, file: FileId) -> bool {
        let stem = tree.path(file).rsplit_once('.').map_or("", |(stem, _)| stem);
        [".d.ts", ".d.mts", ".d.cts"].iter().any(|ending| tree.file(&format!("{stem}{ending}")).is_some())
    }

    fn entry_points(&self, tree: &Tree) -> Vec<EntryPoint> {
        let of_each = self.packages.all.iter().flat_map(|package| {
            let published =
                package.subpaths().into_iter().map(|(subpath, written)| (package.entries(subpath), written));
            let commands =
                package.bin.paths().into_iter().map(|path| (vec![path.to_owned()], path.to_owned()));
            published.chain(commands).map(move |(entries, written)| EntryPoint {
                manifest: join(&package.folder, "package.json"),
                written,
                source: self.entry(tree, package, &entries),
            })
        });
        of_each.collect()
    }

    fn each_imported(&self, tree: &Tree, from: FileId, specifier: &str) -> Vec<FileId> {
        self.each_by_convention(tree, from, specifier)
    }

    fn providers(&self, tree: &Tree, from: FileId, name: &str) -> Vec<(FileId, Export)> {
        self.conventions.providers(tree, from, name)
    }

    fn packages(&self) -> Vec<(String, String)> {
        self.packages
            .all
            .iter()
            .filter(|it| !it.name.is_empty())
            .map(|it| (it.name.clone(), it.folder.clone()))
            .collect()
    }
}
