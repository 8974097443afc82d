//! Makes files and trees that were never on disk as a whole.

use std::collections::{BTreeMap, HashMap};

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::objs::Kind as ObjectKind;
use gix::objs::tree::EntryKind;

use crate::attachments::put_tree;
use crate::sink::Sink;
use crate::{HASH, Reader, Result, Version, is_binary};

/// What each path is to hold. `None` removes it.
pub(crate) type Files = BTreeMap<BString, Option<Version>>;

pub(crate) struct Draft<'a> {
    pub history: &'a Reader,
    own_git: Option<&'a Reader>,
    made: HashMap<ObjectId, Vec<u8>>,
}

impl<'a> Draft<'a> {
    pub fn new(history: &'a Reader, own_git: Option<&'a Reader>) -> Self {
        Self { history, own_git, made: HashMap::new() }
    }

    /// `None` where it is missing, as in a partial clone.
    pub fn content(&self, version: Version) -> Option<Vec<u8>> {
        let stored = || self.history.blob(version.id).ok().or_else(|| self.own_git?.blob(version.id).ok());
        self.made.get(&version.id).cloned().or_else(stored)
    }

    /// With line ends as git stores them.
    pub fn text(&self, version: Version) -> Option<Vec<u8>> {
        Some(self.content(version).filter(|content| !is_binary(content))?.replace("\r\n", "\n"))
    }

    /// Whether they differ in nothing but line ends.
    pub fn is_same(&self, one: Option<Version>, other: Option<Version>) -> bool {
        let (Some(one), Some(other)) = (one, other) else { return one == other };
        one.id == other.id || self.text(one).is_some_and(|text| Some(text) == self.text(other))
    }

    /// What `file` becomes by the change from `old` to `new`. Where they conflict, that is `new`.
    pub fn apply(&mut self, file: Option<Version>, [old, new]: [Option<Version>; 2]) -> Option<Version> {
        if self.is_same(file, old) {
            return new;
        }
        let mut merge = || {
            let merged = diffy::merge_bytes(&self.text(old?)?, &self.text(file?)?, &self.text(new?)?).ok()?;
            let merged = self.make(merged, new?.kind)?;
            Some(self.with_line_ends_of(file?, merged))
        };
        merge().or(new)
    }

    pub fn with_line_ends_of(&mut self, model: Version, file: Version) -> Version {
        let has_crlf = self.content(model).is_some_and(|content| content.contains_str("\r\n"));
        let text = has_crlf.then(|| self.text(file)).flatten();
        text.and_then(|text| self.make(text.replace("\n", "\r\n"), file.kind)).unwrap_or(file)
    }

    fn make(&mut self, content: Vec<u8>, kind: EntryKind) -> Option<Version> {
        let id = gix::objs::compute_hash(HASH, ObjectKind::Blob, &content).ok()?;
        self.made.insert(id, content);
        Some(Version { id, kind })
    }

    /// Stores `tree` with these files laid over it. One whose content is missing is left as it was.
    pub fn lay_over(&self, sink: &Sink, tree: ObjectId, files: &Files) -> Result<ObjectId> {
        let mut stored = Vec::new();
        for (path, version) in files {
            if let Some(new) = version.filter(|version| self.history.require(*version).is_err()) {
                let Some(content) = self.content(new) else { continue };
                sink.put(ObjectKind::Blob, &content).map_err(|error| sink.failed(error))?;
            }
            stored.push((path.as_bytes(), *version));
        }
        let root = self.folder(sink, Some(tree), stored)?;
        put_tree(sink, &root).map_err(|error| sink.failed(error))
    }

    fn folder(
        &self,
        sink: &Sink,
        tree: Option<ObjectId>,
        files: Vec<(&[u8], Option<Version>)>,
    ) -> Result<BTreeMap<BString, Version>> {
        let mut entries = tree.map(|tree| self.history.tree(tree, &[])).transpose()?.unwrap_or_default();
        let mut below = BTreeMap::<_, Vec<_>>::new();
        for (path, version) in files {
            match (path.split_once_str("/"), version) {
                (Some((name, rest)), _) => below.entry(name).or_default().push((rest, version)),
                (None, Some(version)) => _ = entries.insert(path.into(), version),
                (None, None) if entries.get(path).is_some_and(Version::is_folder) => {}
                (None, None) => _ = entries.remove(path),
            }
        }
        for (name, files) in below {
            let known = entries.get(name).filter(|entry| entry.is_folder()).map(|folder| folder.id);
            let inner = self.folder(sink, known, files)?;
            if !inner.is_empty() {
                let id = put_tree(sink, &inner).map_err(|error| sink.failed(error))?;
                entries.insert(name.into(), Version { id, kind: EntryKind::Tree });
            } else if known.is_some() {
                entries.remove(name);
            }
        }
        Ok(entries)
    }
}
