//! The project as it was last seen, kept in memory so that a snapshot reads only what changed.
//!
//! Invariant: every id in a kept tree is reachable from a ref.

use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::tree::EntryKind;

use crate::filter::{GitRules, Verdict};
use crate::snapshot::Skipped;
use crate::stamp::Stamp;

#[derive(Clone)]
pub(crate) enum Node {
    File(File),
    Folder(Arc<Folder>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct File {
    pub id: ObjectId,
    pub kind: EntryKind,
    /// `None` if the file must be read again to know whether it changed.
    pub stamp: Option<Stamp>,
}

pub(crate) struct Folder {
    pub id: ObjectId,
    /// By name. Empty folders are here, but not in the git tree.
    pub entries: Vec<(BString, Node)>,
    /// Here and below.
    pub files: u64,
    /// Here and below.
    pub skipped: Vec<Skipped>,
    /// What the entries were chosen by. `None` if they come from a commit and not from the disk.
    pub rules: Option<(GitRules, Verdict)>,
}

impl Folder {
    pub fn entry(&self, name: &[u8]) -> Option<&Node> {
        let found = self.entries.binary_search_by(|(listed, _)| listed.as_slice().cmp(name));
        found.ok().map(|at| &self.entries[at].1)
    }

    pub fn folder(&self, name: &[u8]) -> Option<&Self> {
        if let Node::Folder(folder) = self.entry(name)? { Some(folder) } else { None }
    }

    /// Calls `visit` with each file and its path from this folder.
    pub fn each_file(&self, prefix: &mut Vec<u8>, visit: &mut impl FnMut(&[u8], &File)) {
        let length = prefix.len();
        for (name, node) in &self.entries {
            prefix.extend_from_slice(name);
            match node {
                Node::File(file) => visit(prefix, file),
                Node::Folder(folder) => {
                    prefix.push(b'/');
                    folder.each_file(prefix, visit);
                }
            }
            prefix.truncate(length);
        }
    }
}

impl Node {
    pub fn as_file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn files(&self) -> u64 {
        match self {
            Self::File(_) => 1,
            Self::Folder(folder) => folder.files,
        }
    }
}

/// The entries as a git tree has them.
pub(crate) fn stored(entries: &[(BString, Node)]) -> impl Iterator<Item = (&BString, EntryKind, ObjectId)> {
    entries.iter().filter(|(_, node)| node.files() > 0).map(|(name, node)| match node {
        Node::File(file) => (name, file.kind, file.id),
        Node::Folder(folder) => (name, EntryKind::Tree, folder.id),
    })
}
