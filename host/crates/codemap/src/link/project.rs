//! All the files, as linking one of them sees them.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::facts::Facts;
use crate::lang::Language;
use crate::layout::Layout;
use crate::tree::FileId;

/// For each name of a type: the files that extend such a type, with the extension's position.
pub type Extensions<'a> = FxHashMap<&'a str, Vec<(FileId, u32)>>;

pub struct Project<'a> {
    pub layout: &'a Layout,
    pub facts: &'a [Arc<Facts>],
    pub extensions: &'a Extensions<'a>,
    /// Of the file being linked.
    pub language: &'static Language,
}

/// Stands for a type's name among file ids, none of which has the top bit.
pub fn extension_key(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32 | 1 << 31
}

pub fn index_extensions(facts: &[Arc<Facts>]) -> Extensions<'_> {
    let mut index = Extensions::default();
    for (file, facts) in (0..).zip(facts) {
        for (at, extension) in (0..).zip(&facts.extensions) {
            index.entry(facts.name(extension.name)).or_default().push((file, at));
        }
    }
    index
}
