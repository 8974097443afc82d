//! Reads snapshots, trees and files from a store, with no lock and no configuration.

use std::collections::{BTreeMap, HashSet};

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::{EntryKind, EntryRef};
use gix::objs::{FindExt, TreeRef};

use crate::refs::{self, Refs};
use crate::snapshot::Snapshot;
use crate::store::Store;
use crate::{Error, HASH, Result};

/// Deeper than any snapshot of ours, and shallow enough for the stack.
const MAX_DEPTH: usize = 400;

/// A file, link or folder as one tree has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Version {
    pub id: ObjectId,
    pub kind: EntryKind,
}

impl Version {
    pub fn is_regular_file(&self) -> bool {
        matches!(self.kind, EntryKind::Blob | EntryKind::BlobExecutable)
    }

    pub fn is_link(&self) -> bool {
        self.kind == EntryKind::Link
    }

    pub fn is_folder(&self) -> bool {
        self.kind == EntryKind::Tree
    }
}

/// A path that differs between two trees.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: BString,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Modified,
    Removed,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (self.before, self.after) {
            (_, None) => ChangeKind::Removed,
            (None, _) => ChangeKind::Added,
            _ => ChangeKind::Modified,
        }
    }
}

pub struct Reader {
    store: Store,
    objects: gix::odb::Handle,
    /// Where an object is looked for that `objects` lacks.
    further: Option<gix::odb::Handle>,
    pub(crate) refs: Refs,
    /// It reads the project's own repository, and not a history.
    pub(crate) is_own_git: bool,
}

/// Clones share open packs, and each serves one thread.
impl Clone for Reader {
    fn clone(&self) -> Self {
        Self {
            store: self.store.clone(),
            objects: self.objects.clone(),
            further: self.further.clone(),
            refs: Refs::open(&self.store),
            ..*self
        }
    }
}

/// gix sees that a loose object exists and then opens it. If a repack took it in between, it is in a pack by now.
fn despite_repacking<T>(mut read: impl FnMut() -> Option<T>) -> Option<T> {
    read().or_else(read)
}

impl Reader {
    pub fn open(location: &crate::Location) -> Result<Self> {
        Self::of(&Store::open_to_read(location)?)
    }

    pub(crate) fn of(store: &Store) -> Result<Self> {
        let objects = crate::open_packs::objects_at(store.objects()).map_err(Error::io(&store.dir))?;
        Ok(Self { store: store.clone(), objects, further: None, refs: Refs::open(store), is_own_git: false })
    }

    /// It also reads the files and folders of `other`, so that a tree of each can be compared.
    pub fn with_objects_of(&self, other: &Self) -> Self {
        Self { further: Some(other.objects.clone()), ..self.clone() }
    }

    fn holder(&self, id: ObjectId) -> &gix::odb::Handle {
        self.further
            .as_ref()
            .filter(|_| !gix::objs::Exists::exists(&self.objects, &id))
            .unwrap_or(&self.objects)
    }

    pub fn head(&self) -> Result<Option<Snapshot>> {
        self.refs.read(&self.refs.head_name()?)?.map(|id| self.snapshot(id)).transpose()
    }

    /// The newest snapshot, in `HEAD` or aside.
    pub fn latest(&self) -> Result<Option<Snapshot>> {
        let Some(head) = self.head()? else { return Ok(None) };
        self.refs.read(&refs::aside(head.id))?.map_or(Ok(head), |id| self.snapshot(id)).map(Some)
    }

    pub fn snapshot(&self, id: ObjectId) -> Result<Snapshot> {
        let read = || Some(Snapshot::decode(id, &self.objects.find_commit(&id, &mut Vec::new()).ok()?));
        despite_repacking(read).ok_or_else(|| self.missing("commit", id))
    }

    /// The snapshot whose hash begins so, or did before a purge.
    pub fn resolve(&self, hex: &str) -> Result<Snapshot> {
        if let Some(whole) = ObjectId::from_hex(hex.as_bytes()).ok().and_then(|id| self.snapshot(id).ok()) {
            return Ok(whole);
        }
        let unknown = || Error::UnknownSnapshot(hex.to_owned());
        let prefix = gix::hash::Prefix::from_hex(hex).map_err(|_| unknown())?;
        let mut candidates = HashSet::new();
        let mut look = || self.objects.lookup_prefix(prefix, Some(&mut candidates));
        if !look().is_ok_and(|found| found.is_some()) {
            look().map_err(|error| self.store.damaged(error))?;
        }
        let mut snapshots = candidates.into_iter().filter_map(|id| self.snapshot(id).ok());
        match (snapshots.next(), snapshots.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(Error::AmbiguousSnapshot(hex.to_owned())),
            (None, _) => {
                let pairs = self.purged_names()?;
                let newest = pairs
                    .iter()
                    .fold(hex, |known, (old, new)| if old.starts_with(known) { new } else { known });
                ObjectId::from_hex(newest.as_bytes())
                    .ok()
                    .and_then(|id| self.snapshot(id).ok())
                    .ok_or_else(unknown)
            }
        }
    }

    /// Each snapshot that a purge rewrote, by its old and new hash, in the order of the purges.
    pub fn purged_names(&self) -> Result<Vec<(String, String)>> {
        let rewritten =
            crate::read_if_present(&self.store.dir.join(crate::purge::REWRITTEN))?.unwrap_or_default();
        let pairs = rewritten.lines().filter_map(|line| line.to_str().ok()?.split_once(' '));
        Ok(pairs.map(|(old, new)| (old.to_owned(), new.to_owned())).collect())
    }

    pub(crate) fn commit(&self, id: ObjectId) -> Result<gix::objs::Commit> {
        despite_repacking(|| self.objects.find_commit(&id, &mut Vec::new()).ok()?.into_owned().ok())
            .ok_or_else(|| self.missing("commit", id))
    }

    /// Fails if the store lacks it.
    pub fn require(&self, version: Version) -> Result<()> {
        let is_there =
            version.kind == EntryKind::Commit || gix::objs::Exists::exists(&self.objects, &version.id);
        if is_there { Ok(()) } else { Err(self.missing("file", version.id)) }
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        despite_repacking(|| Some(self.holder(id).find_blob(&id, &mut Vec::new()).ok()?.data.to_vec()))
            .ok_or_else(|| self.missing("file", id))
    }

    /// Without reading it.
    pub fn size(&self, id: ObjectId) -> Result<u64> {
        let header = despite_repacking(|| gix::objs::FindHeader::try_header(self.holder(id), &id).ok()?);
        header.map(|it| it.size).ok_or_else(|| self.missing("file", id))
    }

    /// The entries of the tree at `prefix`, by name.
    pub(crate) fn tree(&self, id: ObjectId, prefix: &[u8]) -> Result<BTreeMap<BString, Version>> {
        let bytes = self.tree_bytes(id, prefix)?;
        Ok(self.entries(id, &bytes)?.into_iter().map(|(name, version)| (name.into(), version)).collect())
    }

    fn tree_bytes(&self, id: ObjectId, prefix: &[u8]) -> Result<Vec<u8>> {
        if prefix.find_iter("/").count() > MAX_DEPTH {
            return Err(self.store.damaged(format!("a snapshot is more than {MAX_DEPTH} folders deep")));
        }
        let read = || {
            let mut room = Vec::new();
            let found = self.holder(id).find(&id, &mut room).ok()?;
            found.kind.is_tree().then(|| found.data.to_vec())
        };
        despite_repacking(read).ok_or_else(|| self.missing("folder", id))
    }

    /// In git's order. `bytes` are those of the tree `id`.
    fn entries<'a>(&self, id: ObjectId, bytes: &'a [u8]) -> Result<Vec<(&'a BStr, Version)>> {
        let tree = TreeRef::from_bytes(bytes, HASH).map_err(|_| self.missing("folder", id))?;
        let version = |entry: &EntryRef<'_>| Version { id: entry.oid.to_owned(), kind: entry.mode.kind() };
        Ok(tree.entries.iter().map(|entry| (entry.filename, version(entry))).collect())
    }

    /// The file or folder at `path`.
    pub fn find(&self, tree: ObjectId, path: impl AsRef<[u8]>) -> Result<Option<Version>> {
        let (mut found, mut bytes) = (Some(Version { id: tree, kind: EntryKind::Tree }), Vec::new());
        for name in path.as_ref().split_str("/").filter(|name| !name.is_empty()) {
            let Some(Version { id, kind: EntryKind::Tree }) = found else { return Ok(None) };
            let read = || {
                let mut entries = self.holder(id).find_tree_iter(&id, &mut bytes).ok()?.flatten();
                let entry = entries.find(|entry| entry.filename == name);
                Some(entry.map(|entry| Version { id: entry.oid.to_owned(), kind: entry.mode.kind() }))
            };
            found = despite_repacking(read).ok_or_else(|| self.missing("folder", id))?;
        }
        Ok(found)
    }

    /// The tree of the folder at `path`.
    pub fn folder(&self, tree: ObjectId, path: &str) -> Result<Option<ObjectId>> {
        Ok(self.find(tree, path)?.filter(Version::is_folder).map(|it| it.id))
    }

    /// A snapshot and all before it, newest first.
    pub fn ancestry(&self, newest: Snapshot) -> impl Iterator<Item = Result<Snapshot>> {
        std::iter::successors(Some(Ok(newest)), |it: &Result<Snapshot>| {
            Some(self.snapshot(it.as_ref().ok()?.parent?))
        })
    }

    /// The files that differ between two trees. `None` is the empty tree.
    pub fn changes(&self, before: Option<ObjectId>, after: Option<ObjectId>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare(before, after, &[], &mut changes)?;
        Ok(changes)
    }

    /// What a snapshot changed in `folder`, with paths from there. One without a parent added all its files.
    pub fn changes_of(&self, snapshot: &Snapshot, folder: &str) -> Result<Vec<Change>> {
        let before = match snapshot.parent {
            Some(parent) => self.folder(self.snapshot(parent)?.tree, folder)?,
            None => None,
        };
        self.changes(before, self.folder(snapshot.tree, folder)?)
    }

    fn compare(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        prefix: &[u8],
        out: &mut Vec<Change>,
    ) -> Result<()> {
        if old == new {
            return Ok(());
        }
        for (name, pair) in self.differing_entries([old, new], prefix)? {
            let path = BString::from([prefix, &name].concat());
            let [old, new] =
                pair.map(|version| version.filter(|it| it.kind == EntryKind::Tree).map(|it| it.id));
            let [before, after] = pair.map(|version| version.filter(|it| it.kind != EntryKind::Tree));
            self.compare(old, new, &[&path, b"/".as_slice()].concat(), out)?;
            if before != after {
                out.push(Change { path, before, after });
            }
        }
        Ok(())
    }

    /// By name: the entries that are not the same in two trees.
    fn differing_entries(
        &self,
        trees: [Option<ObjectId>; 2],
        prefix: &[u8],
    ) -> Result<BTreeMap<BString, [Option<Version>; 2]>> {
        let [old, new] = trees.map(|id| id.map(|id| self.tree_bytes(id, prefix)).transpose());
        let bytes = [old?.unwrap_or_default(), new?.unwrap_or_default()];
        let [old, new] =
            [0, 1].map(|side| trees[side].map_or(Ok(Vec::new()), |id| self.entries(id, &bytes[side])));
        let (old, new) = (old?, new?);
        // Mostly one entry differs, and all before and after it need no look.
        let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let end = old[start..]
            .iter()
            .rev()
            .zip(new[start..].iter().rev())
            .take_while(|(old, new)| old == new)
            .count();
        let mut pairs: BTreeMap<BString, [Option<Version>; 2]> = BTreeMap::new();
        for (side, entries) in [old, new].iter().enumerate() {
            for (name, version) in &entries[start..entries.len() - end] {
                pairs.entry((*name).into()).or_default()[side] = Some(*version);
            }
        }
        pairs.retain(|_, [before, after]| before != after);
        Ok(pairs)
    }

    fn missing(&self, what: &str, id: ObjectId) -> Error {
        let cause = format!("the {what} {id} is missing or unreadable");
        if self.is_own_git {
            crate::own_layout::missing_object(&self.store.dir, &cause)
        } else {
            self.store.damaged(cause)
        }
    }
}
