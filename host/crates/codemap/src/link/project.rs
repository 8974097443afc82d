//! All the files, as linking one of them sees them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::facts::Facts;
use crate::lang::Language;
use crate::layout::Layout;
use crate::lookups::AllFacts;
use crate::map::CodeMap;
use crate::names::Names;
use crate::tree::FileId;

/// For each name of a type: the files that extend such a type, with the extension's position.
pub type Extensions = Names<(FileId, u32)>;

pub struct Project<'a> {
    pub layout: &'a Layout,
    pub facts: &'a AllFacts,
    pub extensions: &'a Extensions,
    /// Of the file being linked.
    pub language: &'static Language,
}

impl<'a> Project<'a> {
    /// It reads none of the map's links.
    pub fn of(map: &'a CodeMap, file: FileId) -> Self {
        let (layout, facts) = (&*map.layout, &map.facts);
        Self { layout, facts, extensions: map.extensions(), language: layout.language(file) }
    }
}

/// Stands for the name of a type or module among file ids, none of which has the top bit.
pub fn extension_key(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32 | 1 << 31
}

pub fn extensions_of(file: FileId, facts: &Facts) -> impl Iterator<Item = (&str, (FileId, u32))> {
    (0..).zip(&facts.extensions).map(move |(at, extension)| (facts.name(extension.name), (file, at)))
}
