//! The files of the last snapshot with their stamps, for finding writes that no watcher reports.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use crate::stamp::Stamp;
use crate::tree::{File, Folder, Node};

/// Cheap to clone. All paths here are whole.
#[derive(Clone)]
pub struct KnownFiles {
    pub(crate) root: PathBuf,
    pub(crate) tree: Arc<Folder>,
}

impl KnownFiles {
    pub fn count(&self) -> u64 {
        self.tree.files
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.find(path).is_some()
    }

    /// Whether the file at `path`, which the disk describes so, is sure to be the one that was saved.
    pub fn matches(&self, path: &Path, found: &Metadata) -> bool {
        self.find(path).is_some_and(|file| file.stamp == Some(Stamp::of(found)))
    }

    /// Those that no longer match their stamps. It looks at each on disk.
    pub fn touched(&self) -> Vec<PathBuf> {
        touched(&self.tree, &self.root)
    }

    /// The regular files that `earlier` lacks, or has with another stamp. Its cost follows the difference.
    pub fn changed_since(&self, earlier: Option<&Self>) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        collect_changed(&self.tree, earlier.map(|earlier| &*earlier.tree), &self.root, &mut changed);
        changed
    }

    fn find(&self, path: &Path) -> Option<&File> {
        let mut names = path.strip_prefix(&self.root).ok()?.iter().map(|name| name.as_encoded_bytes());
        let name = names.next_back()?;
        names.try_fold(&*self.tree, Folder::folder)?.entry(name).and_then(Node::as_file)
    }
}

fn touched(folder: &Folder, at: &Path) -> Vec<PathBuf> {
    let found = folder.entries.par_iter().flat_map_iter(|(name, node)| {
        let path = at.join(name.to_path_lossy());
        let is_same = |stamp| path.symlink_metadata().is_ok_and(|found| Stamp::of(&found) == stamp);
        match node {
            Node::Folder(inner) => touched(inner, &path),
            Node::File(file) if file.stamp.is_some_and(is_same) => Vec::new(),
            Node::File(_) => vec![path],
        }
    });
    found.collect()
}

fn collect_changed(folder: &Folder, earlier: Option<&Folder>, at: &Path, changed: &mut Vec<PathBuf>) {
    for (name, node) in &folder.entries {
        let path = || at.join(name.to_path_lossy());
        match (node, earlier.and_then(|earlier| earlier.entry(name))) {
            (Node::Folder(inner), Some(Node::Folder(before))) if Arc::ptr_eq(inner, before) => {}
            (Node::Folder(inner), _) => {
                collect_changed(inner, earlier.and_then(|earlier| earlier.folder(name)), &path(), changed)
            }
            (Node::File(file), Some(Node::File(before))) if file == before => {}
            // A link cannot be written to, only replaced.
            (Node::File(file), _) => changed.extend((file.kind != EntryKind::Link).then(path)),
        }
    }
}
