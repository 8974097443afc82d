//! The import aliases that `tsconfig.json` and `jsconfig.json` declare.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::packages::{Entry, Packages, best_match};
use crate::lang::json::parse_json;
use crate::tree::{Tree, join, parent};

const MAX_EXTENDS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Config {
    extends: Entry,
    compiler_options: Options,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Options {
    base_url: Option<String>,
    paths: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Default)]
pub struct Aliases {
    /// The folder of the file that was asked for, which `${configDir}` stands for.
    folder: String,
    base_url: Option<String>,
    /// With the folder of the file that declares them.
    paths: Option<(String, BTreeMap<String, Vec<String>>)>,
}

impl Aliases {
    pub fn read(tree: &Tree, packages: &Packages, path: &str) -> Self {
        let mut aliases = Self { folder: parent(path).to_owned(), ..Self::default() };
        // Each file wins over those that it extends, and of those the last one wins.
        let mut pending = vec![path.to_owned()];
        for _ in 0..MAX_EXTENDS {
            let Some(path) = pending.pop() else { break };
            let config: Config =
                tree.configs.get(path.as_str()).and_then(|text| parse_json(text).ok()).unwrap_or_default();
            let (folder, Options { base_url, paths }) = (parent(&path), config.compiler_options);
            aliases.base_url = aliases.base_url.take().or(base_url.map(|it| aliases.locate(folder, &it)));
            aliases.paths = aliases.paths.or(paths.map(|it| (folder.to_owned(), it)));
            pending.extend(config.extends.paths().into_iter().filter_map(|name| {
                let base = if name.starts_with('.') {
                    join(folder, name)
                } else {
                    packages.named(name, &path).map(|(it, rest)| join(&it.folder, rest))?
                };
                [base.clone(), format!("{base}.json"), join(&base, "tsconfig.json")]
                    .into_iter()
                    .find(|it| tree.configs.contains_key(it.as_str()))
            }));
        }
        aliases
    }

    fn locate(&self, folder: &str, path: &str) -> String {
        path.strip_prefix("${configDir}").map_or_else(|| join(folder, path), |rest| join(&self.folder, rest))
    }

    /// The paths that an alias stands for, in the order to try them.
    pub fn aliased(&self, specifier: &str) -> Vec<String> {
        let Some((folder, paths)) = &self.paths else { return Vec::new() };
        let base = self.base_url.as_ref().unwrap_or(folder);
        let targets = best_match(paths, specifier).into_iter();
        targets
            .flat_map(|(targets, star)| {
                targets.iter().map(move |it| self.locate(base, &it.replace('*', star)))
            })
            .collect()
    }

    /// Whether the project claims the name, so that it is no package. A bare `*` claims nothing.
    pub fn claims(&self, specifier: &str) -> bool {
        let matched = self.paths.as_ref().and_then(|(_, paths)| best_match(paths, specifier));
        matched.is_some_and(|(targets, star)| {
            star != specifier && !targets.iter().any(|it| it.contains("node_modules"))
        })
    }

    pub fn under_base(&self, specifier: &str) -> Option<String> {
        self.base_url.as_ref().map(|base| join(base, specifier))
    }
}
