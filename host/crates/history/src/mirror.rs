//! A second copy of a store, outside the project, made of hard links where it can be.
//!
//! Git's files are never written in place, so a link is as good as a copy.
//!
//! Invariant: files leave the mirror only after a repack, which has read every object that is kept.
//! So a store that is being deleted cannot empty it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use shadowlens_platform as platform;

use crate::location::FOLDER_MARK;
use crate::purge::REWRITTEN;
use crate::store::{self, Store};
use crate::withheld::{PRIVATE, PURGED, WITHHELD};
use crate::{Error, Reader, Result, if_present};

#[derive(Clone)]
pub(crate) struct Mirror(pub Store);

/// From the store's folder: objects, with each pack before its index, and then the rest.
fn files(store: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in if_present(fs::read_dir(store.join(&folder)))?.into_iter().flatten() {
            let entry = entry?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            let is_kept = [
                "objects",
                "refs",
                "HEAD",
                "packed-refs",
                WITHHELD.0,
                PURGED.0,
                PRIVATE.0,
                REWRITTEN,
                FOLDER_MARK,
                crate::remembered::FILE,
            ]
            .iter()
            .any(|it| path.starts_with(it));
            if is_kept
                && !entry.file_name().as_encoded_bytes().starts_with(store::TEMPORARY.as_bytes())
                && !kind.is_symlink()
            {
                if kind.is_dir() { &mut folders } else { &mut found }.push(path);
            }
        }
    }
    found.sort_by_key(|path| (!path.starts_with("objects"), path.extension().is_some_and(|it| it == "idx")));
    Ok(found)
}

fn link(from: &Path, to: &Path, name: &Path, replaces: bool) -> io::Result<()> {
    let (source, target) = (from.join(name), to.join(name));
    if (!replaces || name.starts_with("objects")) && target.metadata().is_ok_and(|it| it.len() > 0) {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(to))?;
    if fs::hard_link(&source, &target).is_ok() {
        return Ok(());
    }
    let staged = store::temporary_in(to)?.into_temp_path();
    fs::remove_file(&staged)?;
    fs::hard_link(&source, &staged)
        .or_else(|_| fs::copy(&source, &staged).and_then(|_| platform::sync_file(&staged)))?;
    // Renaming a link onto another link of the same file leaves both, so the staged one is dropped after.
    platform::rename(&staged, target)
}

impl Mirror {
    /// Takes in the files that one write made.
    pub fn add(&self, store: &Store, names: &[PathBuf]) -> Result<()> {
        names
            .iter()
            .try_for_each(|name| link(&store.dir, &self.0.dir, name, true))
            .map_err(Error::io(&self.0.dir))
    }

    /// Takes in all that it lacks. A mirror of some other history is set aside first.
    pub fn catch_up(&self, store: &Store) -> Result<()> {
        let (ours, head) = (Reader::of(store)?, self.head());
        if let Some(head) = head.filter(|head| ours.resolve(&head.to_string()).is_err()) {
            platform::rename(&self.0.dir, self.0.dir.with_extension(head.to_string()))
                .map_err(Error::io(&self.0.dir))?;
        }
        self.add(store, &files(&store.dir).map_err(Error::io(&store.dir))?)
    }

    pub fn make_equal(&self, store: &Store) -> Result<()> {
        let wanted = files(&store.dir).map_err(Error::io(&store.dir))?;
        self.add(store, &wanted)?;
        Reader::of(store)?.head()?.ok_or_else(|| store.damaged("HEAD is gone"))?;
        let wanted = std::collections::HashSet::<PathBuf>::from_iter(wanted);
        let remove_others = || {
            files(&self.0.dir)?
                .iter()
                .rev()
                .filter(|it| !wanted.contains(*it))
                .try_for_each(|it| fs::remove_file(self.0.dir.join(it)))
        };
        remove_others().map_err(Error::io(&self.0.dir))
    }

    pub fn head(&self) -> Option<gix::ObjectId> {
        Some(Reader::of(&self.0).ok()?.head().ok()??.id)
    }

    /// Gives the store whatever it lacks.
    pub fn give_back(&self, store: &Store) -> Result<()> {
        let give =
            || files(&self.0.dir)?.iter().try_for_each(|name| link(&self.0.dir, &store.dir, name, false));
        give().map_err(Error::io(&store.dir))
    }
}
