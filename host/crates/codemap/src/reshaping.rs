//! Carries links over to a layout in which files came or went, so that only those that it affects are made again.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::lang::{self, Language};
use crate::layout::Layout;
use crate::link::Links;
use crate::lookups::{intersect, union};
use crate::map::CodeMap;
use crate::resolve::{Reach, Target};
use crate::tree::{FileId, Tree, folders_above, parent};
use crate::updating::keys_of;

/// With more words than this, looking for them costs more than asking about every import.
const MAX_WORDS: usize = 32;

pub struct Reshaping<'a> {
    map: &'a CodeMap,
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
    pub fn new(map: &'a CodeMap, new: &'a Layout) -> Self {
        let (old, mut paths) = (&*map.layout, Vec::new());
        let mut coming = (0..).zip(new.tree.paths.iter()).peekable();
        let new_ids = old.tree.paths.iter().map(|path| {
            let is_same = |(_, other): &(FileId, &Arc<str>)| Arc::ptr_eq(other, path) || *other == path;
            while let Some((_, come)) = coming.next_if(|other| !is_same(other) && other.1 < path) {
                paths.push(&**come);
            }
            let kept = coming.next_if(is_same);
            paths.extend(kept.is_none().then_some(&**path));
            kept.map(|(id, _)| id)
        });
        let new_ids = Vec::from_iter(new_ids);
        paths.extend(coming.map(|(_, path)| &**path));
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
        Self { map, old, new, new_ids, folders_above: above, packages_around, questions: questions.collect() }
    }

    /// By their new ids, the links that still hold. `stale` has keys that none may rest on.
    pub fn carried_over(&self, mut stale: Vec<u32>) -> Vec<Option<Arc<Links>>> {
        let words = self.questions.iter().flat_map(|question| match question {
            Question::ImportsNaming(words) => &words[..],
            _ => &[],
        });
        let words = Vec::from_iter(FxHashSet::from_iter(words.copied()));
        let naming = self.map.facts.naming(&words);
        let is_shaken = |old: &FileId| self.new_id(*old).is_none_or(|new| self.is_shaken(*old, new, &naming));
        let shaken: Vec<_> = (0..self.new_ids.len() as FileId).into_par_iter().filter(is_shaken).collect();
        stale.extend(shaken.into_iter().flat_map(|file| keys_of(file, self.map.facts(file))));

        let around = self.packages_around.iter().flat_map(|folder| files_in(&self.old.tree, folder));
        let is_root = |file: &&FileId| self.old.resolver(**file).is_package_root(&self.old.tree, **file);
        let (stale, roots) = (union(stale), union(around.filter(is_root).copied()));
        let carry = |old: usize| {
            let (new, links) = (self.new_ids[old]?, &self.map.links[old]);
            // A package has a new module only for code that says its name.
            let may_find_module = intersect(&roots, &links.consulted) && intersect(&naming, &links.consulted);
            let is_naming = naming.binary_search(&(old as FileId)).is_ok();
            let holds = !may_find_module && !is_naming && !intersect(&stale, &links.consulted);
            Some((new, holds.then(|| self.renumbered(links))??))
        };
        let mut kept = vec![None; self.new.tree.paths.len()];
        for (file, links) in (0..self.new_ids.len()).into_par_iter().filter_map(carry).collect::<Vec<_>>() {
            kept[file as usize] = Some(links);
        }
        kept
    }

    /// Whether it sees the project otherwise now. `naming` are the files with a word of the questions.
    fn is_shaken(&self, old: FileId, new: FileId, naming: &[FileId]) -> bool {
        let (language, path, facts) = (self.new.language(new), self.new.tree.path(new), self.map.facts(old));
        let (before, now) = (self.old.resolver(old), self.new.resolver(new));
        let goes_by_words = match &self.questions[self.new.registry_position(new)] {
            Question::Everything => return true,
            Question::Imports => false,
            Question::ImportsNaming(_) => true,
        };
        let names_its_neighbours =
            language.traits.folder_is_scope || (!goes_by_words && now.is_package_root(&self.new.tree, new));
        if self.old.is_test[old as usize] != self.new.is_test[new as usize]
            || self.old.has_framework(old) != self.new.has_framework(new)
            || (names_its_neighbours && self.packages_around.contains(parent(path)))
        {
            return true;
        }
        let (old_tree, new_tree) = (&self.old.tree, &self.new.tree);
        (!goes_by_words || naming.binary_search(&old).is_ok())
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
    fn renumbered(&self, links: &Arc<Links>) -> Option<Arc<Links>> {
        let named = links.edges.iter().map(|edge| edge.to.file).chain(links.files.iter().map(|link| link.to));
        let mut named = named.chain(links.consulted.iter().copied());
        if named.all(|key| self.new_ids.get(key as usize).is_none_or(|new| *new == Some(key))) {
            return Some(links.clone());
        }
        let mut links = Links::clone(links);
        let used = links.edges.iter_mut().map(|edge| &mut edge.to.file);
        let imported = links.files.iter_mut().map(|link| &mut link.to);
        let consulted = links.consulted.iter_mut().filter(|key| (**key as usize) < self.new_ids.len());
        for file in used.chain(imported).chain(consulted) {
            *file = self.new_id(*file)?;
        }
        Some(Arc::new(links))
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
