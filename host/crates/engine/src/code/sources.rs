//! Where a map's files come from: a tree of a git directory, or a folder as it is on disk.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use shadowlens_codemap::{ContentId, Edit, Sources, is_read};
use shadowlens_history::{Filter, ObjectId, Reader, Version};

use crate::failure::{Failure, Result};
use crate::lock::lock;

const SMALL_BYTES: u64 = 512 << 10;

/// Reads blobs from many threads, each of which borrows a reader.
pub struct Blobs {
    idle: Mutex<Vec<Reader>>,
}

impl Blobs {
    pub fn new(reader: Reader) -> Self {
        Self { idle: Mutex::new(vec![reader]) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&Reader) -> T) -> T {
        let reader = {
            let mut idle = lock(&self.idle);
            if idle.len() > 1 { idle.swap_remove(1) } else { idle[0].clone() }
        };
        let result = work(&reader);
        lock(&self.idle).push(reader);
        result
    }

    pub fn content_at(&self, tree: ObjectId, path: &str) -> Result<Option<ContentId>> {
        Ok(self.with(|reader| reader.find(tree, path))?.and_then(content_of))
    }

    /// What a map must take in to get from one tree to another.
    pub fn edits(&self, from: Option<ObjectId>, to: Option<ObjectId>) -> Result<Vec<Edit>> {
        let changes = self.with(|reader| reader.changes(from, to))?.into_iter();
        let edits = changes
            .map(|change| Edit { path: change.path.to_string(), content: change.after.and_then(content_of) });
        Ok(edits.filter(|edit| is_read(&edit.path)).collect())
    }
}

impl Sources for Blobs {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, shadowlens_codemap::Error> {
        self.with(|reader| reader.blob(id.into()))
            .map_err(|error| shadowlens_codemap::Error::Unreadable(error.to_string()))
    }
}

/// Counts the files that are read.
pub struct Counted<'a>(pub &'a dyn Sources, pub &'a AtomicU64);

impl Sources for Counted<'_> {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, shadowlens_codemap::Error> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.read(id)
    }
}

pub fn content_of(version: Version) -> Option<ContentId> {
    version.id.as_bytes().try_into().ok().filter(|_| version.is_regular_file())
}

/// The files that a snapshot of a folder would hand to the map. Nothing is written.
#[derive(Default)]
pub struct FolderFiles {
    pub mapped: BTreeMap<String, ContentId>,
    contents: HashMap<ContentId, Vec<u8>>,
}

impl FolderFiles {
    /// Reads the files that `is_wanted` picks. The others seem empty.
    pub fn read(root: &Path, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Result<Self> {
        let paths = Filter::load(&shadowlens_history::Location::in_project(root))?.stored_files()?;
        let read = paths.par_iter().filter(|path| is_read(path)).map(|path| {
            let bytes = if is_wanted(path) {
                shadowlens_codemap::read_source(&root.join(path))
            } else {
                Ok(Vec::new())
            };
            let bytes = bytes.map_err(|cause| {
                Failure::bad_request(format!("Cannot read {path:?}: {cause}. Check its permissions."))
            })?;
            let id: ContentId = shadowlens_history::blob_id(&bytes);
            Ok(((path.clone(), id), (id, bytes)))
        });
        let (mapped, contents) = read.collect::<Result<_>>()?;
        Ok(Self { mapped, contents })
    }

    /// Takes in one more file. `None` if there is no regular file at that path.
    pub fn read_if_small(&mut self, root: &Path, path: &str) -> io::Result<Option<ContentId>> {
        let file = root.join(path);
        match file.symlink_metadata().ok().filter(Metadata::is_file) {
            None => Ok(None),
            Some(found) if found.len() > SMALL_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            Some(_) => {
                let bytes = shadowlens_codemap::read_source(&file)?;
                let id = shadowlens_history::blob_id(&bytes);
                self.contents.insert(id, bytes);
                Ok(Some(id))
            }
        }
    }
}

impl Sources for FolderFiles {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, shadowlens_codemap::Error> {
        self.contents.get(&id).cloned().ok_or_else(|| {
            shadowlens_codemap::Error::Unreadable("A file changed while it was read. Ask again.".to_owned())
        })
    }
}
