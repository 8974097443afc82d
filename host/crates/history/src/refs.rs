//! Reads and moves the store's refs. Moving one is what publishes a snapshot.

use std::collections::BTreeMap;
use std::io::Write;

use gix::ObjectId;
use gix::refs::Target;

use crate::snapshot::Snapshot;
use crate::store::Store;
use crate::{Error, HASH, Result};

/// Snapshots outside `HEAD` form a chain from the `HEAD` commit that they came after. One ref for
/// each chain lets old ones expire without changing any other hash.
pub(crate) fn aside(head: ObjectId) -> String {
    format!("{ASIDE}{head}")
}

pub(crate) const ASIDE: &str = "refs/shadowlens/aside/";

pub(crate) const ATTACHMENTS: &str = "refs/shadowlens/shelf";

/// Keeps a snapshot that would otherwise expire.
pub(crate) fn kept(snapshot: ObjectId) -> String {
    format!("refs/shadowlens/kept/{snapshot}")
}

pub(crate) struct Refs {
    store: Store,
    files: gix::refs::file::Store,
}

impl Refs {
    pub fn open(store: &Store) -> Self {
        Self { store: store.clone(), files: gix::refs::file::Store::at(store.dir.clone(), HASH) }
    }

    /// The branch that `HEAD` names, or `HEAD` itself if it is detached.
    pub fn head_name(&self) -> Result<String> {
        match self.target("HEAD")? {
            Some(Target::Symbolic(name)) if name.as_bstr().starts_with(b"refs/") => Ok(name.to_string()),
            Some(Target::Object(_)) => Ok("HEAD".to_owned()),
            _ => Err(self.store.damaged("HEAD names no branch")),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<ObjectId>> {
        match self.target(name)? {
            Some(Target::Object(id)) => Ok(Some(id)),
            Some(Target::Symbolic(_)) => Err(self.store.damaged(format!("{name} points at another ref"))),
            None => Ok(None),
        }
    }

    fn target(&self, name: &str) -> Result<Option<Target>> {
        self.refuse_special(&[name, "packed-refs"])?;
        let find = || self.files.try_find(name).map_err(|error| self.store.damaged(error));
        // gix reads the packed refs first, and so can miss a ref that is being packed.
        let found = find()?.map_or_else(find, |found| Ok(Some(found)))?;
        Ok(found.map(|reference| reference.target))
    }

    /// gix would wait for ever on a pipe.
    fn refuse_special(&self, names: &[&str]) -> Result<()> {
        match names.iter().find(|name| shadowlens_platform::is_special(&self.store.dir.join(name))) {
            Some(name) => Err(self.store.damaged(format!("{name} is a socket, pipe or device"))),
            None => Ok(()),
        }
    }

    /// Those that name an object, by name.
    pub fn all(&self) -> Result<BTreeMap<String, ObjectId>> {
        self.refuse_special(&["packed-refs"])?;
        let platform = self.files.iter().map_err(|error| self.store.damaged(error))?;
        let all = platform
            .all()
            .map_err(|error| self.store.damaged(error))?
            .map(|it| it.map_err(|error| self.store.damaged(error)));
        all.filter_map(|it| {
            it.map(|it| Some((it.name.to_string(), it.target.try_id()?.to_owned()))).transpose()
        })
        .collect()
    }

    /// The tip of each chain beside `HEAD`, by its ref's name. Damage to another ref does not hide them.
    pub fn chains(&self) -> Result<BTreeMap<String, ObjectId>> {
        let platform = self.files.iter().map_err(|error| self.store.damaged(error))?;
        let prefix = ASIDE.try_into().map_err(|error| self.store.damaged(error))?;
        let mut chains = BTreeMap::new();
        for reference in platform.prefixed(prefix).map_err(|error| self.store.damaged(error))? {
            let reference = reference.map_err(|error| self.store.damaged(error))?;
            chains.extend(reference.target.try_id().map(|tip| (reference.name.to_string(), tip.to_owned())));
        }
        Ok(chains)
    }

    /// Leaves exactly these. Ours are packed into one file, since each would take a block of the disk.
    pub fn replace_all(&self, wanted: &BTreeMap<String, ObjectId>) -> Result<()> {
        let (before, is_ours) = (self.all()?, |name: &str| name.starts_with("refs/shadowlens/"));
        wanted.iter().filter(|(name, _)| !is_ours(name)).try_for_each(|(name, id)| self.set(name, *id))?;
        let lines =
            wanted.iter().filter(|(name, _)| is_ours(name)).map(|(name, id)| format!("{id} {name}\n"));
        self.store.replace(
            "packed-refs",
            format!("# pack-refs with: sorted \n{}", lines.collect::<String>()).as_bytes(),
        )?;
        before.keys().filter(|name| is_ours(name)).try_for_each(|name| self.store.remove(name))
    }

    /// Written by hand, because gix does not sync a ref to disk.
    pub fn set(&self, name: &str, id: ObjectId) -> Result<()> {
        self.store.replace(name, format!("{id}\n").as_bytes())
    }

    /// Lets git answer for `HEAD@{1 hour ago}`.
    pub fn log_head(&self, snapshot: &Snapshot) -> Result<()> {
        let old = snapshot.parent.unwrap_or(ObjectId::null(HASH));
        let line =
            format!("{old} {} Shadowlens <> {} +0000\t{}\n", snapshot.id, snapshot.time, snapshot.note.title);
        self.store.append_to("logs/HEAD")?.write_all(line.as_bytes()).map_err(Error::io(&self.store.dir))
    }
}
