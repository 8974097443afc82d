//! The store's index. It equals `HEAD`, so that plain `git status` and `git diff` show unsaved
//! edits, and its stamps spare a restarted engine from reading every file.

use std::io::{self, Write};
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::State;
use gix::index::entry::{Flags, Mode};
use gix::objs::tree::EntryKind;

use crate::reader::Reader;
use crate::stamp::Stamp;
use crate::store::{self, Store};
use crate::tree::{File, Folder, Node};
use crate::{Error, HASH, Result};

pub(crate) const SHARED: &str = "sharedindex.";

/// Writes it whole.
pub(crate) fn write(store: &Store, tree: &Folder) -> Result<()> {
    put(store, "index", &encode(store, entries_of(tree))?.0)?;
    remove_shared(store, &[]);
    Ok(())
}

pub(crate) fn entries_of(tree: &Folder) -> State {
    let mut entries = State::new(HASH);
    tree.each_file(&mut Vec::new(), &mut |path, file| push(&mut entries, path, file));
    entries
}

pub(crate) fn push(entries: &mut State, path: &[u8], file: &File) {
    let stat = file.stamp.map(|stamp| stamp.0).unwrap_or_default();
    entries.dangerously_push_entry(stat, file.id, Flags::empty(), mode(file.kind), path.as_bstr());
}

/// The bytes end with the checksum that is given beside them.
pub(crate) fn encode(store: &Store, mut entries: State) -> Result<(Vec<u8>, ObjectId)> {
    entries.sort_entries();
    let (path, mut bytes) = (store.dir.join("index"), Vec::new());
    let written = gix::index::File::from_state(entries, &path).write_to(&mut bytes, Default::default());
    let (_, checksum) = written.map_err(io::Error::other).map_err(Error::io(&path))?;
    Ok((bytes, checksum))
}

/// Not synced: a damaged index fails its checksum and is written again.
pub(crate) fn put(store: &Store, name: &str, bytes: &[u8]) -> Result<()> {
    let path = store.dir.join(name);
    let write = || {
        let mut file = store::temporary_in(&store.dir)?;
        file.write_all(bytes)?;
        shadowlens_platform::persist(file, &path)
    };
    write().map_err(Error::io(&path))
}

pub(crate) fn remove_shared(store: &Store, but: &[String]) {
    for entry in std::fs::read_dir(&store.dir).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(SHARED) && !but.contains(&name) {
            let _ = store.remove(&name);
        }
    }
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
    index: Option<&'a State>,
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
