//! Carries links over to a layout in which files came or went, so that only those that it affects are made again.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::facts::Facts;
use crate::lang::{self, Language};
use crate::layout::Layout;
use crate::link::Links;
use crate::resolve::{Reach, Target};
use crate::tree::{FileId, Tree, folders_above, parent};

/// With more words than this, looking for them costs more than asking about every import.
const MAX_WORDS: usize = 32;

pub struct Reshaping<'a> {
    old: &'a Layout,
    new: &'a Layout,
    /// For each file of the old layout, its id in the new.
    new_ids: Vec<Option<FileId>>,
    /// Of the paths that came or went: every folder above, and those whose own modules they are.
    folders_above: FxHashSet<&'a str>,
    packages_around: FxHashSet<&'a str>,
    /// In the order of the registry.
    questions: Vec<Question<'a>>,
}

/// What must be asked again of a language's resolver.
enum Question<'a> {
    Everything,
    Imports,
    ImportsNaming(Vec<&'a str>),
}

impl<'a> Reshaping<'a> {
    /// Both have the same manifests.
    pub fn new(old: &'a Layout, new: &'a Layout) -> Self {
        let new_ids = Vec::from_iter(old.tree.paths.iter().map(|path| new.tree.file(path)));
        let gone = old.tree.paths.iter().zip(&new_ids).filter(|(_, id)| id.is_none()).map(|(path, _)| path);
        let come = new.tree.paths.iter().filter(|path| old.tree.file(path).is_none());
        let paths = Vec::from_iter(gone.chain(come).map(|path| &**path));
        let (mut above, mut packages_around) = (FxHashSet::default(), FxHashSet::default());
        for path in &paths {
            above.extend(folders_above(path));
            for folder in folders_above(path) {
                packages_around.insert(folder);
                if is_package(old, folder) && is_package(new, folder) {
                    break;
                }
            }
        }
        let questions = lang::ALL.iter().map(|language| question([old, new], language, &paths));
        Self { old, new, new_ids, folders_above: above, packages_around, questions: questions.collect() }
    }

    /// By their old ids: the files that are gone, and those that see the project otherwise now.
    pub fn shaken(&self, old_facts: &[Arc<Facts>]) -> Vec<FileId> {
        let is_shaken = |old: &FileId| {
            self.new_ids[*old as usize].is_none_or(|new| self.is_shaken(*old, new, &old_facts[*old as usize]))
        };
        (0..old_facts.len() as FileId).into_par_iter().filter(is_shaken).collect()
    }

    fn is_shaken(&self, old: FileId, new: FileId, facts: &Facts) -> bool {
        let (language, path) = (self.new.language(new), self.new.tree.path(new));
        let (before, now) = (self.old.resolver(old), self.new.resolver(new));
        let words = match &self.questions[self.new.registry_position(new)] {
            Question::Everything => return true,
            Question::Imports => None,
            Question::ImportsNaming(words) => Some(words),
        };
        let names_its_neighbours =
            || language.traits.folder_is_scope || now.is_package_root(&self.new.tree, new);
        if self.old.is_test[old as usize] != self.new.is_test[new as usize]
            || self.old.has_framework(old) != self.new.has_framework(new)
            || (self.packages_around.contains(parent(path)) && names_its_neighbours())
        {
            return true;
        }
        let (old_tree, new_tree) = (&self.old.tree, &self.new.tree);
        let is_named = |word: &&str| facts.text.contains(word);
        words.is_none_or(|words| words.iter().any(is_named))
            && facts.imports.iter().any(|import| {
                let specifier = facts.name(import.specifier);
                let (was, is) =
                    (before.import(old_tree, old, specifier), now.import(new_tree, new, specifier));
                let inner_differs =
                    |member| match (before.inner(old_tree, &was, member), now.inner(new_tree, &is, member)) {
                        (Some(was), Some(is)) => self.differs(&was, &is),
                        (was, is) => was != is,
                    };
                let each =
                    before.each_imported(old_tree, old, specifier).into_iter().map(|file| self.new_id(file));
                self.differs(&was, &is)
                    || import.member.is_some_and(|member| inner_differs(facts.name(member)))
                    || each.ne(now.each_imported(new_tree, new, specifier).into_iter().map(Some))
            })
    }

    fn differs(&self, was: &Target, is: &Target) -> bool {
        match (was, is) {
            (Target::Module(old, before), Target::Module(new, now)) => {
                (self.new_id(*old), before) != (Some(*new), now)
            }
            (Target::Folder(old), Target::Folder(new)) => {
                let path = &*self.new.tree.folders[*new as usize].path;
                *self.old.tree.folders[*old as usize].path != *path || self.folders_above.contains(path)
            }
            _ => was != is,
        }
    }

    fn new_id(&self, old: FileId) -> Option<FileId> {
        self.new_ids[old as usize]
    }

    /// Ids keep their order, so whatever was sorted stays so. `None` if a file that they name is gone.
    pub fn carry_over(&self, links: &Links) -> Option<Links> {
        let mut links = links.clone();
        let used = links.edges.iter_mut().map(|edge| &mut edge.to.file);
        let imported = links.files.iter_mut().map(|link| &mut link.to);
        let consulted = links.consulted.iter_mut().filter(|key| (**key as usize) < self.new_ids.len());
        for file in used.chain(imported).chain(consulted) {
            *file = self.new_id(*file)?;
        }
        Some(links)
    }
}

fn files_in<'a>(tree: &'a Tree, folder: &str) -> &'a [FileId] {
    tree.folder(folder).map_or(&[], |folder| &tree.folders[folder as usize].files)
}

fn is_package(layout: &Layout, folder: &str) -> bool {
    files_in(&layout.tree, folder)
        .iter()
        .any(|file| layout.resolver(*file).is_package_root(&layout.tree, *file))
}

fn question<'a>(layouts: [&Layout; 2], language: &Language, paths: &[&'a str]) -> Question<'a> {
    let (mut words, mut asks_every_import) = (Vec::new(), paths.len() > MAX_WORDS);
    for layout in layouts {
        for path in paths {
            // A file may be the first of its kind in a folder, which then becomes a module too.
            let has_kin = || {
                let mut beside =
                    files_in(&layout.tree, parent(path)).iter().map(|file| layout.tree.path(*file));
                beside.any(|other| other != *path && other.rsplit('.').next() == path.rsplit('.').next())
            };
            match layout.resolver_of(language).map(|resolver| resolver.reach_of(path)) {
                Some(Reach::ImportsNaming(word)) if !asks_every_import && has_kin() => words.push(word),
                Some(Reach::ImportsNaming(_) | Reach::Imports) => asks_every_import = true,
                Some(Reach::Anything) | None => return Question::Everything,
            }
        }
    }
    if asks_every_import { Question::Imports } else { Question::ImportsNaming(words) }
}
