//! Finds an included file: beside the includer, on its include path, or else by the end of its path.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::facts::{Facts, INCLUDE, TOP};
use crate::lang::descriptor::Family;
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, join, parent, shared_folders};

const STANDARD: &str = "assert ctype errno fcntl float inttypes limits locale math pthread setjmp signal stdarg stdbool stddef stdint stdio stdlib string sys time unistd wchar";

pub struct Includes {
    by_name: FxHashMap<String, Vec<FileId>>,
    /// From `compile_commands.json`: for a source, and under `None` for any other file.
    search_paths: FxHashMap<Option<FileId>, Vec<String>>,
    direct: FxHashMap<FileId, (Vec<FileId>, OnceLock<FxHashSet<FileId>>)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Compilation {
    directory: String,
    file: String,
    command: String,
    arguments: Vec<String>,
}

impl Includes {
    pub fn new(&Family { tree, facts, ref files }: &Family<'_>) -> Self {
        let mut includes = Self {
            by_name: FxHashMap::default(),
            search_paths: FxHashMap::default(),
            direct: FxHashMap::default(),
        };
        for &file in files {
            includes.by_name.entry(file_name(tree.path(file)).to_owned()).or_default().push(file);
        }
        for compilation in tree
            .manifests("compile_commands.json")
            .filter_map(|(_, text)| serde_json::from_str::<Vec<Compilation>>(text).ok())
            .flatten()
        {
            includes.add(tree, &compilation);
        }
        for &file in files {
            let included = facts[file]
                .declared_modules()
                .filter(|(_, mark)| *mark == INCLUDE)
                .map(|(path, _)| includes.import(tree, file, path));
            let included = included
                .filter_map(|it| if let Target::Module(header, _) = it { Some(header) } else { None })
                .collect();
            includes.direct.insert(file, (included, OnceLock::new()));
        }
        includes
    }

    /// Its paths are absolute. The project's root is what the source's path has before a file of the map.
    fn add(&mut self, tree: &Tree, compilation: &Compilation) -> Option<()> {
        let absolute = |path: &str| {
            if path.starts_with('/') { join("", path) } else { join(&join("", &compilation.directory), path) }
        };
        let source = absolute(&compilation.file);
        let file = *self
            .by_name
            .get(file_name(&source))?
            .iter()
            .filter(|it| source.ends_with(tree.path(**it)))
            .max_by_key(|it| tree.path(**it).len())?;
        let root = source.strip_suffix(tree.path(file))?;
        let words = Vec::from_iter(
            compilation.arguments.iter().map(String::as_str).chain(compilation.command.split_whitespace()),
        );
        for (word, next) in words.iter().zip(words.iter().skip(1).chain([&""])) {
            let named = ["-I", "-isystem", "-iquote"]
                .iter()
                .find_map(|flag| word.strip_prefix(flag))
                .map(|rest| if rest.is_empty() { next } else { rest });
            let Some(folder) = named
                .and_then(|it| Some(join("", (absolute(it.trim_matches('"')) + "/").strip_prefix(root)?)))
            else {
                continue;
            };
            for paths in [Some(file), None] {
                let paths = self.search_paths.entry(paths).or_default();
                paths.extend((!paths.contains(&folder)).then(|| folder.clone()));
            }
        }
        Some(())
    }
}

impl Resolver for Includes {
    /// `specifier` has its quotes or angle brackets.
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        let (includer, is_quoted, path) =
            (tree.path(from), specifier.starts_with('"'), specifier.trim_matches(['"', '<', '>']));
        let searched = self
            .search_paths
            .get(&Some(from))
            .or(self.search_paths.get(&None))
            .into_iter()
            .flatten()
            .map(String::as_str);
        let listed = is_quoted
            .then(|| parent(includer))
            .into_iter()
            .chain(searched)
            .find_map(|folder| tree.file(&join(folder, path)));
        let is_standard = !is_quoted
            && (!path.contains('.')
                || STANDARD.split(' ').any(|it| path.split(['.', '/']).next() == Some(it)));
        let by_ending = || {
            let ends_so = |file: &&FileId| {
                **file != from
                    && tree
                        .path(**file)
                        .strip_suffix(path)
                        .is_some_and(|start| start.is_empty() || start.ends_with('/'))
            };
            let namesakes =
                self.by_name.get(file_name(path)).filter(|_| !is_standard)?.iter().filter(ends_so);
            namesakes
                .max_by_key(|it| {
                    (shared_folders(includer, tree.path(**it)), tree.path(**it).contains("include/"))
                })
                .copied()
        };
        listed.or_else(by_ending).map_or_else(
            || Target::External { name: path.to_owned(), is_standard },
            |file| Target::Module(file, TOP),
        )
    }

    fn reach_of<'a>(&self, _: &Tree, _: &'a str, _: &Facts) -> Reach<'a> {
        Reach::Imports
    }

    fn includers(&self, files: &[FileId]) -> Vec<FileId> {
        let mut by_header = FxHashMap::<_, Vec<_>>::default();
        for (includer, (headers, _)) in &self.direct {
            headers.iter().for_each(|header| by_header.entry(*header).or_default().push(*includer));
        }
        let mut all = reached(files, |header| by_header.get(&header).map_or(&[], Vec::as_slice));
        all.extend(files.iter().filter(|file| self.direct.contains_key(file)));
        all.into_iter().collect()
    }

    /// Whether `one` includes `other`, however indirectly.
    fn are_built_together(&self, _: &Tree, one: FileId, other: FileId) -> bool {
        // An included file may be of another language.
        let all = || reached(&[one], |file| self.direct.get(&file).map_or(&[], |(headers, _)| headers));
        self.direct.get(&one).is_some_and(|(_, known)| known.get_or_init(all).contains(&other))
    }
}

/// In one step or more.
fn reached<'a>(starts: &[FileId], next: impl Fn(FileId) -> &'a [FileId]) -> FxHashSet<FileId> {
    let (mut seen, mut pending) = (FxHashSet::default(), starts.to_vec());
    while let Some(file) = pending.pop() {
        pending.extend(next(file).iter().filter(|it| seen.insert(**it)));
    }
    seen
}
