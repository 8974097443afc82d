//! Facts about the links between files and between groups of them, for the guest to judge and word.

use serde::{Deserialize, Serialize};

use crate::Listed;
use crate::lens::End;

/// What one link between two files consists of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LinkFacts {
    pub from: String,
    /// A file's path, or a package as the import spells it.
    pub to: String,
    /// Of the import.
    pub line: u32,
    pub types_only: bool,
    /// The file that passes the names on, if the import goes through one.
    pub through: Option<String>,
    /// The calls and inheritance that go with the import.
    pub uses: Listed<LinkUse>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinkUse {
    pub from: Site,
    pub kind: UseKind,
    pub to: Site,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub name: String,
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum UseKind {
    Calls,
    Extends,
    Implements,
}

/// How a range changes the links from one area or package to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupLinks {
    pub from: End,
    pub to: End,
    /// They always differ.
    pub forth: LinkCounts,
    /// From `to` to `from`.
    pub back: LinkCounts,
    /// The first of the links that came or went, those that came first.
    pub examples: Vec<LinkFacts>,
    /// The ids of the steps that add or remove them.
    pub steps: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LinkCounts {
    pub before: u64,
    pub after: u64,
}

/// Each list is in the map's order of the groups, by `from` and then by `to`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChangedGroups {
    pub areas: Vec<GroupLinks>,
    pub packages: Vec<GroupLinks>,
}
