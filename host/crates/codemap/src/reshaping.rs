//! Finds the layout of a map in which files came, went or declare other modules, and the few files whose links that can change.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::facts::{EACH_FILE, Facts};
use crate::lang::{self, Language};
use crate::layout::{Layout, language_position};
use crate::link::extension_key;
use crate::lookups::{AllFacts, intersect, union};
use crate::map::CodeMap;
use crate::numbering::{Paths, Shift};
use crate::resolve::{Reach, Target};
use crate::tree::{FileId, file_name, folders_above, parent};
use crate::updating::{extension_keys, keys_of};

/// With more files than this, looking for their names costs more than asking about every import.
const MAX_NAMED: usize = 32;

pub struct Reshaping<'a> {
    map: &'a CodeMap,
    shift: &'a Shift,
    /// Edited files that declare other modules now.
    restated: &'a [FileId],
    pub layout: Layout,
    /// In the order of the registry.
    questions: Vec<Question>,
    /// Of the paths that came or went: their own folders, every folder above, and those whose own modules they are.
    folders: FxHashSet<String>,
    folders_above: FxHashSet<String>,
    packages_around: FxHashSet<String>,
    /// What the links of others have consulted, if they looked for such a module, or a type that a new file extends.
    keys: Vec<u32>,
}

/// What must be asked again of a language's resolver, the least first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    ImportsNaming { words: Vec<String>, needs_new_resolver: bool },
    Imports,
    Everything,
}

/// A file that came or went.
struct Changed<'a> {
    path: &'a str,
    facts: &'a Facts,
    /// Its folder keeps another file of its kind. The first of a kind may make a module of the folder too.
    has_kin: bool,
    /// And one of those declares the same modules.
    has_twin: bool,
    /// The languages of the files that have its whole name in them.
    named_in: Vec<&'static Language>,
}

impl<'a> Reshaping<'a> {
    /// `paths` and `facts` are those after the shift. The manifests are the same.
    pub fn new(
        map: &'a CodeMap,
        shift: &'a Shift,
        restated: &'a [FileId],
        paths: Paths,
        facts: &AllFacts,
    ) -> Self {
        let (old, tree) = (&*map.layout, map.layout.tree.shifted(paths.clone(), shift));
        let gone = shift.gone.iter().map(|file| (map.path(*file), map.facts(*file)));
        let changed = Vec::from_iter(gone.chain(shift.come.iter().map(|it| (&*paths[*it], &*facts[*it]))));
        let changed = Changed::all(map, shift, changed);

        let ask =
            |layout: &Layout| Vec::from_iter((0..lang::ALL.len()).map(|at| question(layout, at, &changed)));
        let mut questions = ask(old);
        for (at, question) in questions.iter_mut().enumerate() {
            let own = restated.iter().filter(|file| old.language(**file).family() == lang::ALL[at].family());
            let mut versions =
                own.flat_map(|it| [map.facts(*it), &facts[*it]].map(|facts| (map.path(*it), facts)));
            if versions
                .any(|(path, facts)| old.resolver_at(at).reach_of(&old.tree, path, facts) == Reach::Anything)
            {
                *question = Question::Everything;
            }
        }
        let is_plain = restated.is_empty()
            && changed.iter().all(|file| file.has_kin && !lang::is_marker(file.path))
            && questions.iter().all(|question| matches!(question, Question::ImportsNaming { .. }));
        let layout = if is_plain {
            let is_outdated = |at: &usize| {
                matches!(questions[*at], Question::ImportsNaming { needs_new_resolver: true, .. })
            };
            old.shifted(tree, facts, shift, &Vec::from_iter((0..questions.len()).filter(is_outdated)))
        } else {
            let layout = Layout::new(tree, facts);
            let both = questions.into_iter().zip(ask(&layout));
            questions = both.map(|(before, now)| before.max(now).max(Question::Imports)).collect();
            layout
        };

        let (mut above, mut packages_around) = (FxHashSet::default(), FxHashSet::default());
        for Changed { path, .. } in &changed {
            above.extend(folders_above(path).map(str::to_owned));
            for folder in folders_above(path) {
                packages_around.insert(folder.to_owned());
                if is_package(old, folder) && is_package(&layout, folder) {
                    break;
                }
            }
        }
        let folders = changed.iter().map(|file| parent(file.path).to_owned()).collect();
        let modules =
            changed.iter().flat_map(|file| file.path.split(['/', '.']).rev().nth(1)).map(extension_key);
        let keys = shift.come.iter().flat_map(|file| extension_keys(&facts[*file])).chain(modules).collect();
        Self { map, shift, restated, layout, questions, folders, folders_above: above, packages_around, keys }
    }

    /// By their ids before the shift: the files whose links may no longer hold.
    pub fn unsettled(&self) -> Vec<FileId> {
        let (old, links, naming) = (&*self.map.layout, &self.map.links, self.naming());
        let suspects = if self.questions.iter().all(|it| matches!(it, Question::ImportsNaming { .. })) {
            union(self.folders.iter().flat_map(|folder| old.tree.files_in(folder)).chain(&naming).copied())
        } else {
            old.tree.paths.ids().collect()
        };
        let is_shaken = |file: &FileId| !self.shift.is_gone(*file) && self.is_shaken(*file, &naming);
        let mut shaken: Vec<_> = suspects.into_par_iter().with_min_len(64).filter(is_shaken).collect();
        let redirected = [&shaken, self.restated, &self.shift.gone].concat();
        for at in (0..self.questions.len()).filter(|at| self.questions[*at] == Question::Imports) {
            shaken.extend(old.resolver_at(at).includers(&redirected));
        }
        let stale =
            shaken.iter().chain(&self.shift.gone).flat_map(|file| keys_of(*file, self.map.facts(*file)));
        let mut unsettled = links.resting_on(&union(stale.chain(self.keys.iter().copied())));
        unsettled.extend(links.importing_any(&self.shift.gone));
        unsettled
    }

    /// The files with a word of their language's question, and those that import by a pattern.
    fn naming(&self) -> Vec<FileId> {
        let words_of = |at: usize| match &self.questions[at] {
            Question::ImportsNaming { words, .. } => {
                Vec::from_iter(words.iter().map(String::as_str).chain([EACH_FILE]))
            }
            _ => Vec::new(),
        };
        let words = Vec::from_iter((0..self.questions.len()).map(words_of));
        let all = Vec::from_iter(FxHashSet::from_iter(words.iter().flatten().copied()));
        let mut naming = self.map.facts.naming(&all);
        naming.retain(|file| {
            let own = &words[self.map.layout.registry_position(*file)];
            own.iter().any(|word| self.map.facts(*file).text.contains(word))
        });
        naming
    }

    /// Whether it sees the project otherwise now.
    fn is_shaken(&self, file: FileId, naming: &[FileId]) -> bool {
        let (old, new, facts) = (&*self.map.layout, &self.layout, self.map.facts(file));
        let (before, now, folder) = (old.resolver(file), new.resolver(file), parent(self.map.path(file)));
        let goes_by_words = match &self.questions[new.registry_position(file)] {
            Question::Everything => return true,
            Question::Imports => false,
            Question::ImportsNaming { .. } => true,
        };
        let has_new_neighbour = if new.language(file).traits.folder_is_scope {
            self.folders.contains(folder)
        } else {
            !goes_by_words && now.is_package_root(&new.tree, file) && self.packages_around.contains(folder)
        };
        if has_new_neighbour
            || old.is_test[file] != new.is_test[file]
            || old.has_framework(file) != new.has_framework(file)
            || (!goes_by_words && self.stands_elsewhere(file))
        {
            return true;
        }
        (!goes_by_words || naming.binary_search(&file).is_ok())
            && facts.imports.iter().any(|import| {
                let specifier = facts.name(import.specifier);
                let (was, is) =
                    (before.import(&old.tree, file, specifier), now.import(&new.tree, file, specifier));
                let inner_differs =
                    |member| match (before.inner(&old.tree, &was, member), now.inner(&new.tree, &is, member))
                    {
                        (Some(was), Some(is)) => self.differs(&was, &is),
                        (was, is) => was != is,
                    };
                let each = before.each_imported(&old.tree, file, specifier);
                self.differs(&was, &is)
                    || import.member.is_some_and(|member| inner_differs(facts.name(member)))
                    || each != now.each_imported(&new.tree, file, specifier)
                    || intersect(&union(each), &self.shift.gone)
            })
    }

    fn stands_elsewhere(&self, file: FileId) -> bool {
        let [was, is] = [&*self.map.layout, &self.layout].map(|layout| {
            let (resolver, tree) = (layout.resolver(file), &layout.tree);
            (resolver.modules_around(file), resolver.namespace(tree, file), resolver.opens(tree, file))
        });
        was != is || was.0.iter().any(|(_, module)| self.shift.is_gone(*module))
    }

    fn differs(&self, was: &Target, is: &Target) -> bool {
        match (was, is) {
            (Target::Module(file, _), _) if self.shift.is_gone(*file) => true,
            (Target::Folder(old), Target::Folder(new)) => {
                let path = &*self.layout.tree.folders[*new as usize].path;
                *self.map.layout.tree.folders[*old as usize].path != *path
                    || self.folders_above.contains(path)
            }
            _ => was != is,
        }
    }
}

impl<'a> Changed<'a> {
    fn all(map: &CodeMap, shift: &Shift, files: Vec<(&'a str, &'a Facts)>) -> Vec<Self> {
        let (tree, is_few) = (&map.layout.tree, files.len() <= MAX_NAMED);
        let names = Vec::from_iter(files.iter().filter(|_| is_few).map(|(path, _)| file_name(path)));
        let naming = map.facts.naming(&names);
        let changed = |(path, facts): (&'a str, &'a Facts)| {
            let beside = tree.files_in(parent(path)).iter().filter(|file| !shift.is_gone(**file));
            let mut kin = beside.filter(|it| tree.path(**it).rsplit('.').next() == path.rsplit('.').next());
            let has_kin = is_few && kin.clone().next().is_some();
            let has_twin =
                is_few && kin.any(|it| map.facts(*it).declared_modules().eq(facts.declared_modules()));
            let naming = naming.iter().filter(|file| map.facts(**file).text.contains(file_name(path)));
            Self {
                path,
                facts,
                has_kin,
                has_twin,
                named_in: naming.map(|file| map.layout.language(*file)).collect(),
            }
        };
        files.into_iter().map(changed).collect()
    }

    /// Code reaches a file of another family only by its whole name, by a pattern, or with all of its folder.
    fn is_stranger_to(&self, layout: &Layout, at: usize) -> bool {
        let (language, own) = (lang::ALL[at], lang::ALL[language_position(self.path, self.facts) as usize]);
        self.has_kin
            && !lang::is_marker(self.path)
            && self.named_in.iter().chain([&own]).all(|other| other.family() != language.family())
            && !layout.resolver_at(at).takes_whole_folders()
            && !layout
                .tree
                .configs
                .iter()
                .any(|(path, text)| (language.is_manifest)(path) && text.contains(file_name(self.path)))
    }
}

fn is_package(layout: &Layout, folder: &str) -> bool {
    let mut files = layout.tree.files_in(folder).iter();
    files.any(|file| layout.resolver(*file).is_package_root(&layout.tree, *file))
}

/// For the language at this position in the registry.
fn question(layout: &Layout, at: usize, changed: &[Changed<'_>]) -> Question {
    let (resolver, has_files) = (layout.resolver_at(at), layout.has_family(lang::ALL[at]));
    let (mut words, mut needs_new_resolver, mut asks_every_import) = (Vec::new(), false, false);
    for file in changed {
        let own = lang::ALL[language_position(file.path, file.facts) as usize];
        if (!has_files && own.family() != lang::ALL[at].family()) || file.is_stranger_to(layout, at) {
            continue;
        }
        match resolver.reach_of(&layout.tree, file.path, file.facts) {
            Reach::ImportsNaming(word) if file.has_kin => {
                words.push(word.to_owned());
                needs_new_resolver |= !resolver.outlives(&layout.tree, file.path);
            }
            Reach::Declarations(word) if file.has_twin => words.push(word.to_owned()),
            Reach::ImportsNaming(_) | Reach::Declarations(_) | Reach::Imports => asks_every_import = true,
            Reach::Anything => return Question::Everything,
        }
    }
    if asks_every_import { Question::Imports } else { Question::ImportsNaming { words, needs_new_resolver } }
}
