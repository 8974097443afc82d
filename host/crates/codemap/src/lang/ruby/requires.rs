//! Finds a required file beside the one that requires it, or below a `lib` folder.

use std::collections::BTreeSet;

use crate::facts::{Facts, TOP};
use crate::resolve::{Reach, Resolver, Target};
use crate::tree::{FileId, Tree, file_name, join, parent, shared_folders};

const STANDARD: &str = "base64 cgi date delegate digest erb fileutils forwardable json logger net open3 openssl optparse pathname securerandom set singleton socket stringio strscan tempfile time timeout tmpdir uri yaml zlib";

pub struct Requires {
    load_path: BTreeSet<String>,
}

impl Requires {
    pub fn new(tree: &Tree) -> Self {
        let libraries = tree
            .folders
            .iter()
            .map(|it| &*it.path)
            .filter(|path| matches!(file_name(path), "" | "lib" | "test" | "spec"));
        Self { load_path: libraries.map(str::to_owned).collect() }
    }
}

impl Resolver for Requires {
    fn import(&self, tree: &Tree, from: FileId, specifier: &str) -> Target {
        let (requirer, file) = (tree.path(from), format!("{}.rb", specifier.trim_end_matches(".rb")));
        if specifier.starts_with('.') {
            return tree
                .file(&join(parent(requirer), &file))
                .map_or(Target::Missing, |it| Target::Module(it, TOP));
        }
        let found = self
            .load_path
            .iter()
            .filter_map(|folder| tree.file(&join(folder, &file)))
            .max_by_key(|it| shared_folders(requirer, tree.path(*it)));
        let is_standard = STANDARD.split(' ').any(|it| specifier.split('/').next() == Some(it));
        found.map_or_else(
            || Target::External { name: specifier.to_owned(), is_standard },
            |it| Target::Module(it, TOP),
        )
    }

    fn reach_of<'a>(&self, _: &Tree, path: &'a str, _: &Facts) -> Reach<'a> {
        Reach::by_stem(path, Reach::ImportsNaming)
    }
}
