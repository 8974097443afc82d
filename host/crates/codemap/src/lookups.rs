//! Finds the few files that matter among all, at a cost that follows their number.
//!
//! Each answer is in the order of the files.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::facts::Facts;
use crate::link::{Links, Sym};
use crate::mentions::{WordFilter, clue_of, has_as_words};
use crate::per_file::{PerFile, Run};
use crate::tree::FileId;

#[derive(Default)]
pub struct FactNotes {
    words: OnceLock<WordFilter>,
    flawed: OnceLock<Vec<FileId>>,
    /// It rests on the layout too, so the facts of a file that becomes a test, or ceases to be one, are set again.
    runnable: OnceLock<Vec<FileId>>,
}

#[derive(Default)]
pub struct LinkNotes {
    consulted: OnceLock<Vec<u32>>,
    imported: OnceLock<Vec<FileId>>,
    missing_imports: OnceLock<Vec<FileId>>,
    /// It rests on facts too, so a file's links are set again whenever it is linked, even if they are the same.
    pub unbound_uses: OnceLock<Box<[(u64, Sym)]>>,
}

pub type AllFacts = PerFile<Arc<Facts>, FactNotes>;
pub type AllLinks = PerFile<Arc<Links>, LinkNotes>;

impl AllFacts {
    /// Those with one of these as a name, or as whole words of one, such as of an import's specifier.
    pub fn naming(&self, names: &[&str]) -> Vec<FileId> {
        let clues = Vec::from_iter(names.iter().map(|name| (*name, clue_of(name))));
        let in_run = |run: &Arc<Run<Arc<Facts>, FactNotes>>| {
            let all = || WordFilter::of_names(run.files().flat_map(|(_, facts)| facts.names()));
            let words = run.notes.words.get_or_init(all);
            let names = Vec::from_iter(clues.iter().filter(|(_, clue)| words.may_have(clue)).map(|it| it.0));
            let has = |facts: &Facts, name: &str| {
                facts.text.contains(name) && facts.names().any(|own| has_as_words(own, name))
            };
            let files = run.files().take_while(|_| !names.is_empty());
            Vec::from_iter(
                files.filter(|(_, facts)| names.iter().any(|name| has(facts, name))).map(|it| it.0),
            )
        };
        let runs = self.runs().par_iter().with_min_len(16).filter(|_| !names.is_empty());
        runs.flat_map_iter(in_run).collect()
    }

    /// Those that were skipped, or have syntax errors.
    pub fn flawed(&self) -> impl Iterator<Item = FileId> + Clone {
        self.runs().iter().flat_map(|run| {
            let flawed = run.files().filter(|(_, facts)| facts.skipped.is_some() || facts.has_syntax_errors);
            run.notes.flawed.get_or_init(|| flawed.map(|(file, _)| file).collect()).iter().copied()
        })
    }

    /// Those that hold tests. `judge` must always be the same.
    pub fn runnable(&self, judge: impl Fn(FileId, &Facts) -> bool) -> Vec<FileId> {
        let runs = self.runs().iter().flat_map(|run| {
            let runnable = run.files().filter(|(file, facts)| judge(*file, facts));
            run.notes.runnable.get_or_init(|| runnable.map(|(file, _)| file).collect())
        });
        runs.copied().collect()
    }
}

impl AllLinks {
    /// Those that consulted one of these files, or names of extended types. `keys` are sorted.
    pub fn resting_on(&self, keys: &[u32]) -> Vec<FileId> {
        let runs = self.runs().iter().filter(|run| {
            let all = || union(run.files().flat_map(|(_, links)| &links.consulted).copied());
            !keys.is_empty() && intersect(keys, run.notes.consulted.get_or_init(all))
        });
        let resting = runs.flat_map(|run| run.files()).filter(|(_, links)| intersect(keys, &links.consulted));
        resting.map(|(file, _)| file).collect()
    }

    /// `files` are sorted.
    pub fn importing_any(&self, files: &[FileId]) -> impl Iterator<Item = FileId> {
        let runs = self.runs().iter().filter(|run| !files.is_empty() && intersect(files, imported_by(run)));
        runs.flat_map(|run| run.files()).filter(|(_, links)| links.imports_any(files)).map(|(file, _)| file)
    }

    /// Each with the line of its import. Tests too.
    pub fn importing(&self, file: FileId) -> impl Iterator<Item = (FileId, u32)> {
        let importers = Vec::from_iter(self.importing_any(&[file]));
        importers.into_iter().filter_map(move |importer| {
            let files = &self[importer].files;
            Some((importer, files[files.binary_search_by_key(&file, |link| link.to).ok()?].line))
        })
    }

    pub fn with_missing_imports(&self) -> impl Iterator<Item = FileId> {
        self.runs().iter().flat_map(|run| {
            let missing = run.files().filter(|(_, links)| !links.missing.is_empty());
            run.notes.missing_imports.get_or_init(|| missing.map(|(file, _)| file).collect()).iter().copied()
        })
    }
}

fn imported_by(run: &Run<Arc<Links>, LinkNotes>) -> &[FileId] {
    let all = || union(run.files().flat_map(|(_, links)| &links.files).map(|link| link.to));
    run.notes.imported.get_or_init(all)
}

/// Sorted, with nothing twice.
pub fn union(all: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut all = Vec::from_iter(all);
    all.sort_unstable();
    all.dedup();
    all.shrink_to_fit();
    all
}

/// Both are sorted.
pub fn intersect(one: &[u32], other: &[u32]) -> bool {
    let (few, many) = if one.len() < other.len() { (one, other) } else { (other, one) };
    few.iter().any(|key| many.binary_search(key).is_ok())
}
