//! The facts of a context pack. Nothing here depends on the time, the machine or the order of a hash table.

mod artifacts;
mod commands;
mod entries;
mod prose;
mod structure;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use shadowlens_api::inspect::{Dependency, Fact};
use shadowlens_api::pack::{Basis, Counted, Declared, Past, Routes, Survey};
use shadowlens_codemap::{file_name, language_name, parent};

pub use entries::is_tooling;

use crate::manifests::{Manifests, RUNTIME};
use crate::view::{File, View, is_aside};
use crate::{Result, configs, environment, first, place, services};

const FEW: usize = 12;
const MANY: usize = 40;

impl View<'_> {
    /// With the JSON artifacts, by file name.
    pub fn survey(&self, basis: Basis, past: Past) -> Result<(Survey, BTreeMap<String, String>)> {
        let (map, all) = (self.store.map()?, Vec::from_iter(self.regular()));
        let own = Vec::from_iter(
            all.iter().copied().filter(|it| !is_aside(&it.path) && map.is_test_file(&it.path) != Some(true)),
        );
        let generated = self.generated_files(&map)?;
        let is_source = |path: &str| environment::may_name_variables(path) && !generated.contains(path);
        let sources = Vec::from_iter(own.iter().copied().filter(|file| is_source(&file.path)));
        let read = |path: &str, text: &str| {
            let length =
                Counted { name: path.to_owned(), count: text.lines().count() as u64, place: place(path, 1) };
            (length, (environment::variables_in(path, text), prose::markers(path, text)))
        };
        let (mut lengths, (variables, markers)): (Vec<_>, (Vec<_>, Vec<_>)) =
            self.each_text(&sources, read)?.0.into_iter().unzip();
        lengths.retain(|it| map.is_test_file(&it.name).is_some());
        lengths.sort_by_key(|it| Reverse(it.count));
        let mut manifests = self.manifests(&all)?;
        let (starts, routes) = self.entries(&map, &own)?;
        manifests.entry_points.extend(starts);
        manifests.commands = self.commands(&manifests, &own);
        let (dependencies, services) =
            (manifests.dependencies(&map, usize::MAX), services::find(&manifests, &map, &all));
        let variables = environment::by_name(variables.concat(), 2);
        let artifacts = artifacts::all(&map, &dependencies, (&services, &variables), (&basis, &past));
        let tests = all.iter().filter(|it| map.is_test_file(&it.path) == Some(true));
        let survey = Survey {
            files: self.files.len() as u64,
            folders: first(
                MANY,
                tally(all.iter().filter_map(|it| Some((it.path.split_once('/')?.0, it.path.as_str())))),
            ),
            languages: tally(
                lengths.iter().filter_map(|file| Some((language_name(&file.name)?, file.name.as_str()))),
            ),
            tests: first(FEW, tally(tests.map(|it| (test_root(&it.path), it.path.as_str())))),
            introduction: self.introduction()?,
            guides: first(FEW, self.guides(&own)?),
            structure: self.structure(&map, &generated),
            generated: first(FEW, self.generated_groups(&generated, &manifests.commands)?),
            declared: declared(manifests, dependencies, self.rules()?, routes, &own),
            services: first(FEW, services),
            variables: first(MANY, variables),
            configs: first(MANY, configs::among(own)),
            longest: lengths.into_iter().take(FEW).collect(),
            markers: first(FEW, markers.concat()),
            basis,
            past,
        };
        Ok((survey, artifacts))
    }
}

fn declared(
    mut manifests: Manifests,
    mut dependencies: Vec<Dependency>,
    rules: Vec<Fact>,
    routes: Vec<Routes>,
    own: &[&File],
) -> Declared {
    let is_own = |path: &str| own.binary_search_by(|it| it.path.as_str().cmp(path)).is_ok();
    let of_own = |limit, facts: Vec<Fact>| first(limit, facts.into_iter().filter(|it| is_own(&it.file)));
    // A script for the developers is an entry point only where there is no other.
    if manifests.entry_points.iter().any(|entry| is_own(&entry.file) && !entries::is_tooling(&entry.file)) {
        manifests.entry_points.retain(|entry| !entries::is_tooling(&entry.file));
    }
    dependencies.retain(|it| is_own(&it.file));
    dependencies.iter_mut().for_each(|it| it.used_in.items.truncate(1));
    let unimported =
        first(FEW, dependencies.iter().filter(|it| it.group == RUNTIME && it.used_in.total == 0).cloned());
    dependencies.sort_by_key(|it| {
        (
            !matches!(it.group.as_str(), RUNTIME | "workspace"),
            Reverse(it.used_in.total),
            it.version == "workspace",
        )
    });
    let mut seen = std::collections::HashSet::new();
    dependencies.retain(|it| seen.insert(it.name.clone()));
    manifests.commands.sort_by_key(|command| (command.file.starts_with("docs/"), commands::rank(command)));
    let commands = of_own(MANY, manifests.commands);
    let mut ci_commands = manifests.ci_commands;
    ci_commands.sort_by_key(commands::ci_rank);
    ci_commands.retain(|it| seen.insert(format!("CI {}", it.value)));
    Declared {
        packages: of_own(MANY, manifests.packages),
        versions: of_own(FEW, manifests.versions),
        toolchain: of_own(FEW, manifests.toolchain),
        entry_points: of_own(FEW, manifests.entry_points),
        routes: first(MANY, routes),
        commands,
        ci_commands: of_own(MANY / 2, ci_commands),
        rules: first(MANY, rules),
        dependencies: first(MANY / 2, dependencies),
        unimported,
        unread: first(FEW, manifests.unread),
    }
}

/// Counts files by a name, the most first. Each count cites its first file.
fn tally<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Counted> {
    let mut counts = BTreeMap::new();
    for (name, file) in files {
        let known = counts.entry(name).or_insert_with(|| Counted {
            name: name.to_owned(),
            count: 0,
            place: place(file, 1),
        });
        known.count += 1;
    }
    let mut all = Vec::from_iter(counts.into_values());
    all.sort_by_key(|it| Reverse(it.count));
    all
}

/// The outermost folder that is named for tests, else the top one.
fn test_root(path: &str) -> &str {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let is_for_tests =
        |folder: &&str| ["test", "spec", "e2e"].iter().any(|it| file_name(folder).contains(it));
    folders.clone().find(is_for_tests).or_else(|| folders.next()).unwrap_or(parent(path))
}
