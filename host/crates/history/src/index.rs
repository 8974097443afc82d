//! The store's index. It equals `HEAD`, so that plain `git status` and `git diff` show unsaved
//! edits, and its stamps spare a restarted engine from reading every file.

use std::io::{self, Write};
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode};
use gix::objs::tree::EntryKind;

use crate::reader::Reader;
use crate::stamp::Stamp;
use crate::store::{self, Store};
use crate::tree::{File, Folder, Node};
use crate::{Error, HASH, Result};

/// Not synced: a damaged index fails its checksum and is written again.
pub(crate) fn write(store: &Store, tree: &Folder) -> Result<()> {
    let mut state = gix::index::State::new(HASH);
    tree.each_file(&mut Vec::new(), &mut |path, file| {
        let stat = file.stamp.map(|stamp| stamp.0).unwrap_or_default();
        state.dangerously_push_entry(stat, file.id, Flags::empty(), mode(file.kind), path.as_bstr());
    });
    state.sort_entries();
    let path = store.dir.join("index");
    let write = || {
        let mut bytes = Vec::new();
        gix::index::File::from_state(state, &path)
            .write_to(&mut bytes, Default::default())
            .map_err(io::Error::other)?;
        let mut file = store::temporary_in(&store.dir)?;
        file.write_all(&bytes)?;
        shadowlens_platform::persist(file, &path)
    };
    write().map_err(Error::io(&path))
}

/// Reads a commit's tree with the stamps that the index has for it, and mends an index that a
/// crash left behind.
pub(crate) fn load(store: &Store, reader: &Reader, tree: ObjectId) -> Result<Folder> {
    let path = store.dir.join("index");
    let index =
        path.is_file().then(|| gix::index::File::at(&path, HASH, false, Default::default()).ok()).flatten();
    let mut loader = Loader { reader, index: index.as_deref(), matched: 0 };
    let folder = loader.folder(tree, &[])?;
    if index.as_ref().is_none_or(|index| index.entries().len() as u64 != folder.files)
        || loader.matched != folder.files
    {
        write(store, &folder)?;
    }
    Ok(folder)
}

struct Loader<'a> {
    reader: &'a Reader,
    index: Option<&'a gix::index::State>,
    matched: u64,
}

impl Loader<'_> {
    fn folder(&mut self, id: ObjectId, prefix: &[u8]) -> Result<Folder> {
        let mut entries = Vec::new();
        for (name, version) in self.reader.tree(id, prefix)? {
            let path = [prefix, &name].concat();
            let node = if version.kind == EntryKind::Tree {
                Node::Folder(Arc::new(self.folder(version.id, &[&path, b"/".as_slice()].concat())?))
            } else {
                let entry = self.index.and_then(|index| index.entry_by_path(path.as_bstr()));
                let entry = entry.filter(|entry| entry.id == version.id && entry.mode == mode(version.kind));
                self.matched += u64::from(entry.is_some());
                let written_at = self.index.map(|index| index.timestamp().into());
                let stamp = entry.zip(written_at).and_then(|(entry, at)| Stamp(entry.stat).if_settled(at));
                Node::File(File { id: version.id, kind: version.kind, stamp })
            };
            entries.push((name, node));
        }
        let files = entries.iter().map(|(_, node)| node.files()).sum();
        Ok(Folder { id, entries, files, skipped: Vec::new(), rules: None })
    }
}

fn mode(kind: EntryKind) -> Mode {
    Mode::from(gix::objs::tree::EntryMode::from(kind))
}
