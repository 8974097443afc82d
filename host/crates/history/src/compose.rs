//! Snapshots that were never on disk as a whole, such as the files without one turn's work.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::objs::Kind as ObjectKind;

use crate::git_moves::{Draft, Files, put_child};
use crate::sink::Sink;
use crate::{History, Reader, Result, Snapshot, Version, refs};

/// What a file is to hold.
#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Stored(Version),
    /// With the mode of `like`.
    New {
        like: Version,
        bytes: Vec<u8>,
    },
}

impl Content {
    pub fn bytes(&self, reader: &Reader) -> Result<Vec<u8>> {
        match self {
            Self::Stored(version) => reader.content(Some(*version)),
            Self::New { bytes, .. } => Ok(bytes.clone()),
        }
    }
}

impl Reader {
    /// The file or link at `path`.
    pub fn file(&self, tree: ObjectId, path: &[u8]) -> Result<Option<Version>> {
        Ok(self.find(tree, path)?.filter(|version| !version.is_folder()))
    }
}

impl History {
    /// The files of `under` with these laid over them, where `None` removes one. The result is `model` if that
    /// has the same files. Otherwise it is a child of `model`, with its time and note, and not on the timeline.
    pub fn lay_over(
        &mut self,
        under: &Snapshot,
        files: BTreeMap<Vec<u8>, Option<Content>>,
        model: &Snapshot,
    ) -> Result<Snapshot> {
        let store = self.store()?;
        let (_writing, reader, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        let store_content = |content| match content {
            Content::Stored(version) => reader.require(version).map(|()| version),
            Content::New { like, bytes } => Ok(Version {
                id: sink.put(ObjectKind::Blob, &bytes).map_err(|error| sink.failed(error))?,
                ..like
            }),
        };
        let files = files
            .into_iter()
            .map(|(path, content)| Ok((path.into(), content.map(store_content).transpose()?)));
        let files: Files = files.collect::<Result<_>>()?;
        sink.finish()?;
        let (reader, sink) = (Reader::of(&store)?, Sink::new(&store));
        let tree = Draft::new(&reader, None).lay_over(&sink, under.tree, &files)?;
        let id = if tree == model.tree { model.id } else { put_child(&reader, &sink, model, tree)? };
        sink.finish()?;
        self.update_mirror(&store);
        reader.snapshot(id)
    }

    /// Keeps a snapshot from expiring. One in `HEAD` never does.
    pub fn keep(&mut self, snapshot: &Snapshot) -> Result<()> {
        let store = self.store()?;
        let (_writing, reader) = (store.lock()?, Reader::of(&store)?);
        let in_head = reader.head()?.into_iter().flat_map(|head| reader.ancestry(head)).flatten();
        if !in_head.take_while(|own| own.time >= snapshot.time).any(|own| own.id == snapshot.id) {
            reader.refs.set(&refs::kept(snapshot.id), snapshot.id)?;
            self.update_mirror(&store);
        }
        Ok(())
    }
}
