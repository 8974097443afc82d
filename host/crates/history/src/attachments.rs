//! Small named files that are kept with a history, such as the words of a Lens.
//!
//! They are the flat tree of the commit at `refs/shadowlens/shelf`. Each write is a new commit.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::tree::{Entry, EntryKind};
use gix::objs::{Kind as ObjectKind, Tree, WriteTo};

use crate::refs::{self, ATTACHMENTS};
use crate::sink::Sink;
use crate::snapshot::{self, Kind, Note};
use crate::{History, Reader, Result, Version};

impl Reader {
    pub fn attachment(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.attachments()?.get(name.as_bytes()).map(|file| self.blob(file.id)).transpose()
    }

    pub fn attachment_names(&self) -> Result<Vec<String>> {
        Ok(self.attachments()?.keys().map(ToString::to_string).collect())
    }

    /// Changes with every write.
    pub fn attachments_version(&self) -> Result<Option<ObjectId>> {
        self.refs.read(ATTACHMENTS)
    }

    pub(crate) fn attachments(&self) -> Result<BTreeMap<BString, Version>> {
        self.refs.read(ATTACHMENTS)?.map_or(Ok(BTreeMap::new()), |id| self.tree(self.snapshot(id)?.tree, &[]))
    }
}

impl History {
    /// `keeps` are the snapshots that these files speak of, which then never expire.
    pub fn attach(&mut self, files: &[(String, Vec<u8>)], keeps: &[ObjectId]) -> Result<()> {
        let store = self.store()?;
        let (_writing, reader, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        let (mut attached, parent) = (reader.attachments()?, reader.refs.read(ATTACHMENTS)?);
        let mut write = || {
            for (name, content) in files {
                attached.insert(
                    name.as_str().into(),
                    Version { id: sink.put(ObjectKind::Blob, content)?, kind: EntryKind::Blob },
                );
            }
            let commit = snapshot::encode(
                put_tree(&sink, &attached)?,
                parent,
                &Note::new(Kind::Automatic, "Words"),
                &[],
            )?;
            sink.put(ObjectKind::Commit, &commit)
        };
        let id = write().map_err(|error| sink.failed(error))?;
        sink.finish()?;
        keeps.iter().try_for_each(|snapshot| reader.refs.set(&refs::kept(*snapshot), *snapshot))?;
        reader.refs.set(ATTACHMENTS, id)?;
        self.update_mirror(&store);
        Ok(())
    }
}

pub(crate) fn put_tree(sink: &Sink, entries: &BTreeMap<BString, Version>) -> std::io::Result<ObjectId> {
    let entries = entries.iter().map(|(name, version)| Entry {
        mode: version.kind.into(),
        filename: name.clone(),
        oid: version.id,
    });
    let (mut tree, mut bytes) = (Tree { entries: entries.collect() }, Vec::new());
    tree.entries.sort();
    tree.write_to(&mut bytes)?;
    sink.put(ObjectKind::Tree, &bytes)
}
