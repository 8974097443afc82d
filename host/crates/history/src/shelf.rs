//! Small named files that are kept with a history, such as the words of a Lens.
//!
//! They are the flat tree of the commit at `refs/shadowlens/shelf`. Each write is a new commit.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::tree::{Entry, EntryKind};
use gix::objs::{Kind as ObjectKind, Tree, WriteTo};

use crate::refs::{self, SHELF};
use crate::sink::Sink;
use crate::snapshot::{self, Kind, Note};
use crate::{History, Reader, Result, Version};

impl Reader {
    pub fn shelved(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.shelf()?.get(name.as_bytes()).map(|file| self.blob(file.id)).transpose()
    }

    /// Changes with every write.
    pub fn shelf_version(&self) -> Result<Option<ObjectId>> {
        self.refs.read(SHELF)
    }

    pub(crate) fn shelf(&self) -> Result<BTreeMap<BString, Version>> {
        self.refs.read(SHELF)?.map_or(Ok(BTreeMap::new()), |id| self.tree(self.snapshot(id)?.tree, &[]))
    }
}

impl History {
    /// `named` are the snapshots that these files speak of, which then never expire.
    pub fn shelve(&mut self, files: &[(String, Vec<u8>)], named: &[ObjectId]) -> Result<()> {
        let store = self.store()?;
        let (_writing, reader, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        let (mut shelf, parent) = (reader.shelf()?, reader.refs.read(SHELF)?);
        let mut write = || {
            for (name, content) in files {
                shelf.insert(
                    name.as_str().into(),
                    Version { id: sink.put(ObjectKind::Blob, content)?, kind: EntryKind::Blob },
                );
            }
            let commit = snapshot::encode(
                put_tree(&sink, &shelf)?,
                parent,
                &Note::new(Kind::Automatic, "Words"),
                &[],
            )?;
            sink.put(ObjectKind::Commit, &commit)
        };
        let id = write().map_err(|error| sink.failed(error))?;
        sink.finish()?;
        named.iter().try_for_each(|snapshot| reader.refs.set(&refs::kept(*snapshot), *snapshot))?;
        reader.refs.set(SHELF, id)?;
        self.update_mirror(&store);
        Ok(())
    }
}

pub(crate) fn put_tree(sink: &Sink, entries: &BTreeMap<BString, Version>) -> std::io::Result<ObjectId> {
    let entries =
        entries.iter().map(|(name, it)| Entry { mode: it.kind.into(), filename: name.clone(), oid: it.id });
    let (mut tree, mut bytes) = (Tree { entries: entries.collect() }, Vec::new());
    tree.entries.sort();
    tree.write_to(&mut bytes)?;
    sink.put(ObjectKind::Tree, &bytes)
}
