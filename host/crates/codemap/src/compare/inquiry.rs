//! What the searches for breaks and faults share: both maps, ready to be asked about names and imports.

use std::collections::BTreeSet;

use shadowlens_api::breaks::Doubt;
use shadowlens_api::text::decode;

use super::{BASE, Comparison, HEAD};
use crate::error::Error;
use crate::facts::{How, Import, TOP};
use crate::link::{Evaluator, Sym};
use crate::lookups::intersect;
use crate::map::{CodeMap, Sources};
use crate::resolve::Target;
use crate::tree::{FileId, parent};

/// The files of the head that a map does not hold: those that are ignored, too large, or no source.
pub trait Surroundings: Sync {
    /// Whether `importer` may find something at `stem`, which may lack its ending, now or after a build.
    fn may_supply(&self, stem: &str, importer: &str) -> bool;

    /// Whether the folder of this source has others of its kind that no snapshot holds.
    fn has_unseen_siblings(&self, source: &str) -> bool;

    /// Whether the range changed a file that says what this source is built with.
    fn has_new_build(&self, source: &str) -> bool;
}

pub struct Inquiry<'a> {
    pub comparison: &'a Comparison,
    pub base: &'a CodeMap,
    pub head: &'a CodeMap,
    pub sources: &'a dyn Sources,
    pub surroundings: &'a dyn Surroundings,
    changed: [Vec<FileId>; 2],
}

/// Where an import of the head leads.
#[derive(PartialEq)]
pub enum Destination {
    Somewhere,
    Nowhere(Option<Doubt>),
}

impl<'a> Inquiry<'a> {
    pub fn new(
        comparison: &'a Comparison,
        sources: &'a dyn Sources,
        surroundings: &'a dyn Surroundings,
    ) -> Self {
        let [base, head] = &comparison.maps;
        let changed = [BASE, HEAD].map(|side| comparison.changed_files(side));
        Self { comparison, base, head, sources, surroundings, changed }
    }

    /// Asks about names as this file sees them.
    pub fn evaluate<T>(&self, side: usize, file: FileId, ask: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        self.comparison.maps[side].evaluate(file, ask)
    }

    pub fn source(&self, side: usize, file: FileId) -> Result<String, Error> {
        let bytes = self.sources.read(self.comparison.maps[side].contents[file])?;
        Ok(decode(&bytes).to_string())
    }

    /// All at the head that extend or implement these, at any depth.
    pub fn subtypes(&self, types: &[Sym]) -> BTreeSet<Sym> {
        let (mut pending, mut found) = (types.to_vec(), BTreeSet::new());
        while let Some(symbol) = pending.pop() {
            let users = self.head.graph().users(symbol).iter();
            let extending = users
                .filter(|user| user.from.def != TOP && user.how.has_any(How::EXTENDS.and(How::IMPLEMENTS)));
            pending.extend(extending.map(|user| user.from).filter(|subtype| found.insert(*subtype)));
        }
        found
    }

    /// Whether the range changed this file, or one that its links rest on.
    pub fn is_affected(&self, side: usize, file: FileId) -> bool {
        intersect(&self.changed[side], &self.comparison.maps[side].links[file].consulted)
    }

    pub fn target(&self, side: usize, file: FileId, specifier: &str) -> Target {
        let layout = &self.comparison.maps[side].layout;
        layout.resolver(file).import(&layout.tree, file, specifier)
    }

    pub fn destination(&self, file: FileId, import: &Import) -> Destination {
        let (layout, facts) = (&self.head.layout, self.head.facts(file));
        let specifier = facts.name(import.specifier);
        let lost = self.lost_place(file, specifier);
        let places: Vec<_> = match self.target(HEAD, file, specifier) {
            Target::Missing => {
                let expected =
                    layout.resolver(file).expected_at(&layout.tree, &self.head.facts, file, specifier);
                expected.into_iter().chain(lost).collect()
            }
            Target::External { name, is_standard: false }
                if lost.is_some() && !self.may_be_installed(file, &name) =>
            {
                lost.into_iter().collect()
            }
            _ => return Destination::Somewhere,
        };
        let may_exist = |place: &String| self.surroundings.may_supply(place, self.head.path(file));
        Destination::Nowhere(if facts.contracts.is_guarded(import.line) {
            Some(Doubt::Guarded)
        } else {
            (places.is_empty() || places.iter().any(may_exist)).then_some(Doubt::Unseen)
        })
    }

    /// Where the specifier led at the base, without the ending, if that is gone.
    fn lost_place(&self, file: FileId, specifier: &str) -> Option<String> {
        let (before, now) = (&self.base.layout.tree, &self.head.layout.tree);
        match self.target(BASE, self.comparison.other_file(HEAD, file)?, specifier) {
            Target::Module(module, _) if now.file(before.path(module)).is_none() => {
                Some(before.path(module).rsplit_once('.')?.0.to_owned())
            }
            Target::Folder(folder) => {
                let path = &before.folders[folder as usize].path;
                now.folder(path).is_none().then(|| path.to_string())
            }
            _ => None,
        }
    }

    /// A module of the project may have given way to a package of its name.
    fn may_be_installed(&self, file: FileId, name: &str) -> bool {
        let language = self.head.layout.language(file);
        let (package, before) = ((language.traits.package_of)(name), &self.base.layout.tree.configs);
        let mut manifests =
            self.head.layout.tree.configs.iter().filter(|(path, _)| (language.is_manifest)(path));
        manifests.any(|(path, text)| {
            let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"_-@/".contains(letter));
            before.get(path) != Some(text) || words.any(|word| word.eq_ignore_ascii_case(package))
        })
    }

    /// Whether a file that the map lacks may give `module` this name.
    pub fn may_gain(&self, module: FileId, name: &str) -> bool {
        let (layout, path) = (&self.head.layout, self.head.path(module));
        if layout.language(module).traits.folder_is_scope {
            return self.surroundings.has_unseen_siblings(path);
        }
        layout.resolver(module).is_package_root(&layout.tree, module)
            && self.surroundings.may_supply(&crate::tree::join(parent(path), name), path)
    }
}
