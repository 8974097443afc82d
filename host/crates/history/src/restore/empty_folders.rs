//! Git has no empty folders, so the store lists those that were seen empty, for as long as they exist.
//! A restore that takes the last file out of one leaves it standing.

use std::collections::BTreeSet;

use gix::bstr::{BString, ByteSlice};

use crate::History;
use crate::store::Store;
use crate::tree::{Folder, Node};
use crate::withheld::PathList;

pub(super) const SEEN_EMPTY: PathList = PathList("shadowlens-empty-folders");

impl History {
    /// Those of `noted` are listed already. A failure here fails no snapshot, and the next full scan tries again.
    pub(crate) fn note_empty_folders(&self, store: &Store, tree: &Folder, noted: Option<&Folder>) {
        let Ok(known) = SEEN_EMPTY.read(&store.dir) else { return };
        let still_there = known.iter().filter(|folder| self.root.join(folder.to_path_lossy()).is_dir());
        let mut folders = still_there.cloned().collect();
        collect_empty(tree, noted, &[], &mut folders);
        if folders != known {
            let _ = SEEN_EMPTY.write(store, &folders);
        }
    }
}

fn collect_empty(folder: &Folder, noted: Option<&Folder>, prefix: &[u8], found: &mut BTreeSet<BString>) {
    if noted.is_some_and(|noted| std::ptr::eq(noted, folder)) {
        return;
    }
    for (name, node) in &folder.entries {
        let Node::Folder(inner) = node else { continue };
        let path = [prefix, name].concat();
        collect_empty(
            inner,
            noted.and_then(|noted| noted.folder(name)),
            &[&path, b"/".as_slice()].concat(),
            found,
        );
        if inner.files == 0 {
            found.insert(path.into());
        }
    }
}
