//! All that the rest of the crate knows of a language.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::testing::Testing;
use super::traits::Traits;
use crate::facts::Facts;
use crate::lookups::AllFacts;
use crate::resolve::Resolver;
use crate::tree::{FileId, Tree};

/// Each is one `static`, and so is told from the others by its address.
pub struct Language {
    /// Each name that people know it by, with the extensions of such files.
    pub dialects: &'static [(&'static str, &'static [&'static str])],
    /// Whether a file of this name is a tool's output, which the map leaves out.
    pub is_generated: fn(name: &str) -> bool,
    /// A language whose names this one uses, and the other way round.
    pub shares_names_with: Option<&'static Language>,
    /// `None` if its manifests' dependencies are not read.
    pub ecosystem: Option<Ecosystem>,
    pub traits: &'static Traits,
    pub facts: fn(path: &str, source: &str) -> Facts,
    /// For a source that `facts` has taken.
    pub lexemes: fn(path: &str, source: &str) -> Lexemes,
    pub resolver: fn(&Family<'_>) -> Box<dyn Resolver>,
    /// Whether its resolver reads this file.
    pub is_manifest: fn(path: &str) -> bool,
    /// By its own conventions, which add to those of every language.
    pub has_test_path: fn(&Tree, path: &str) -> bool,
    pub testing: Testing,
}

impl Language {
    /// Languages of one family use each other's names.
    pub fn family(&self) -> &Self {
        self.shares_names_with.unwrap_or(self)
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Language {}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.dialects.first().map(|(name, _)| name).hash(state);
    }
}

/// What a resolver is made from.
pub struct Family<'a> {
    pub tree: &'a Tree,
    /// Of every file in the tree.
    pub facts: &'a AllFacts,
    /// Those in the languages of this family.
    pub files: Vec<FileId>,
}

/// Where a language's external packages come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ecosystem {
    Npm,
    Python,
    Cargo,
    Go,
}

impl Ecosystem {
    pub fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Python => "python",
            Self::Cargo => "cargo",
            Self::Go => "go",
        }
    }
}

/// What a stretch of source is, where only a parser can tell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lexeme {
    Plain,
    Comment,
    /// Its spaces are part of it.
    Literal,
    /// Layout that has meaning, as Python's indentation does.
    Mark(u32),
}

pub type Lexemes = Vec<(Range<usize>, Lexeme)>;
