//! The project's own npm packages, and the files that their entry points name.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::lang::json::parse_json;
use crate::lang::test_paths::is_test_folder;
use crate::tree::{Tree, folders_above};

/// Conditions of `exports`, with those likeliest to name a source first.
const CONDITIONS: [&str; 5] = ["source", "import", "default", "require", "types"];

/// A path, or several by condition or subpath.
#[derive(Default, Deserialize)]
#[serde(untagged)]
pub enum Entry {
    #[default]
    None,
    Path(String),
    List(Vec<Entry>),
    Map(BTreeMap<String, Entry>),
    Other(IgnoredAny),
}

impl Entry {
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Path(path) => vec![path],
            Self::List(entries) => entries.iter().flat_map(Self::paths).collect(),
            Self::Map(entries) => {
                let mut entries = Vec::from_iter(entries);
                entries.sort_by_key(|(condition, _)| {
                    CONDITIONS.iter().position(|it| it == condition).unwrap_or(CONDITIONS.len())
                });
                entries.into_iter().flat_map(|(_, entry)| entry.paths()).collect()
            }
            Self::None | Self::Other(_) => Vec::new(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Package {
    #[serde(skip)]
    pub folder: String,
    pub name: String,
    exports: Entry,
    imports: Entry,
    source: Entry,
    module: Entry,
    main: Entry,
    types: Entry,
    pub bin: Entry,
}

impl Package {
    /// The files that may be meant by a subpath, which is empty for the package itself.
    pub fn entries(&self, subpath: &str) -> Vec<String> {
        let mut paths = match &self.exports {
            Entry::Map(subpaths) if subpaths.keys().any(|key| key.starts_with('.')) => {
                expand(subpaths, format!("./{subpath}").trim_end_matches('/'))
            }
            whole => whole.paths().into_iter().filter(|_| subpath.is_empty()).map(str::to_owned).collect(),
        };
        let mains = [&self.source, &self.module, &self.main, &self.types].into_iter().flat_map(Entry::paths);
        paths.extend(mains.filter(|_| subpath.is_empty()).chain([subpath]).map(str::to_owned));
        paths
    }

    /// Each subpath that it publishes, with the text that names it in the manifest.
    pub fn subpaths(&self) -> Vec<(&str, String)> {
        match &self.exports {
            Entry::Map(subpaths) if subpaths.keys().any(|key| key.starts_with('.')) => {
                let plain = subpaths.keys().filter(|key| !key.contains('*'));
                plain.map(|key| (key.trim_start_matches('.').trim_start_matches('/'), key.clone())).collect()
            }
            _ => self
                .entries("")
                .into_iter()
                .take(1)
                .filter(|main| !main.is_empty())
                .map(|main| ("", main))
                .collect(),
        }
    }

    /// The files that may be meant by a `#name`.
    pub fn private_entries(&self, specifier: &str) -> Vec<String> {
        if let Entry::Map(imports) = &self.imports { expand(imports, specifier) } else { Vec::new() }
    }
}

fn expand(patterns: &BTreeMap<String, Entry>, wanted: &str) -> Vec<String> {
    let matched = best_match(patterns, wanted).into_iter();
    matched
        .flat_map(|(entry, star)| entry.paths().into_iter().map(move |path| path.replace('*', star)))
        .collect()
}

/// The exact key, else the pattern with the longest start, with what its `*` stands for.
pub fn best_match<'p, 'w, T>(patterns: &'p BTreeMap<String, T>, wanted: &'w str) -> Option<(&'p T, &'w str)> {
    let starred = patterns.iter().filter_map(|(pattern, value)| {
        let (start, end) = pattern.split_once('*')?;
        Some((start.len(), value, wanted.strip_prefix(start)?.strip_suffix(end)?))
    });
    patterns
        .get(wanted)
        .map(|value| (value, ""))
        .or_else(|| starred.max_by_key(|(length, ..)| *length).map(|(_, value, star)| (value, star)))
}

pub struct Packages {
    pub all: Vec<Package>,
    by_folder: FxHashMap<String, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Packages {
    pub fn new(tree: &Tree) -> Self {
        let read = |(folder, text): (&str, &str)| {
            Some(Package { folder: folder.to_owned(), ..parse_json(text).ok()? })
        };
        let all: Vec<_> = tree.manifests("package.json").filter_map(read).collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        all.iter()
            .enumerate()
            .for_each(|(at, package)| by_name.entry(package.name.clone()).or_default().push(at));
        Self { by_folder: all.iter().map(|it| it.folder.clone()).zip(0..).collect(), by_name, all }
    }

    pub fn at(&self, folder: &str) -> Option<&Package> {
        self.by_folder.get(folder).map(|at| &self.all[*at])
    }

    pub fn around(&self, path: &str) -> impl Iterator<Item = &Package> {
        folders_above(path).filter_map(|folder| self.at(folder))
    }

    /// The package that a specifier names, with the subpath. Of namesakes, the nearest to `from`.
    pub fn named<'s>(&self, specifier: &'s str, from: &str) -> Option<(&Package, &'s str)> {
        let name = package_of(specifier);
        // A stand-in among fixtures is not what the code outside them imports.
        let is_real = |it: &&Package| {
            crate::tree::is_under(from, crate::tree::parent(&it.folder)) || !is_test_folder(&it.folder)
        };
        let namesakes = self.by_name.get(name)?.iter().map(|at| &self.all[*at]).filter(is_real);
        let nearest = namesakes
            .max_by_key(|it| from.split('/').zip(it.folder.split('/')).take_while(|(a, b)| a == b).count())?;
        Some((nearest, specifier[name.len()..].trim_start_matches('/')))
    }
}

/// Without the subpath, and with the scope.
pub fn package_of(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(end, _)| &specifier[..end])
}
