//! Makes the project's files as a snapshot has them.
//!
//! Invariant: a file is replaced or removed only if its bytes are those of the snapshot that was
//! just taken, so that all of it can be taken back. Nothing is written through a link.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gix::bstr::{BStr, ByteSlice};
use gix::objs::tree::EntryKind;
use shadowlens_platform as platform;

use crate::filter::{Filter, is_linked_worktree};
use crate::store;
use crate::{
    Change, Error, History, IGNORE_FILE, Reader, Result, STORE_DIR, Skipped, Snapshot, Version, if_present,
    scan, withheld,
};

#[derive(Default)]
pub struct Restored {
    pub changed: Vec<Change>,
    pub skipped: Vec<Skipped>,
    /// Ignored until now, and kept out of snapshots though the restored rules would let them in.
    pub withheld: Vec<String>,
}

/// Why a path is left as it is.
enum Obstacle {
    Because(&'static str),
    Io(io::Error),
    /// It is as it should be already.
    Nothing,
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

const CHANGED: Obstacle = Obstacle::Because("it changed during the restore");
const UNSAVED: Obstacle =
    Obstacle::Because("what is there now is in no snapshot, so it could not be brought back");

pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
}

fn is_ignore_file(change: &Change) -> bool {
    change.path == IGNORE_FILE || change.path.rsplit_str("/").next() == Some(b".gitignore")
}

struct Restorer<'a> {
    root: &'a Path,
    target: &'a Snapshot,
    reader: &'a Reader,
    /// `None` where the rules that will hold are not known yet.
    filter: Option<Filter>,
    private: HashSet<PathBuf>,
    /// In a preview: what would have been removed by now.
    previewed: Option<Vec<PathBuf>>,
}

impl History {
    /// `changes` lead from the snapshot that was just taken to `target`.
    pub fn restore(
        &mut self,
        mut changes: Vec<Change>,
        target: &Snapshot,
        is_preview: bool,
    ) -> Result<Restored> {
        let store = self.store()?;
        let (_writing, reader) = (store.lock()?, Reader::of(&store)?);
        // A missing object must be found before the first file is touched.
        changes.iter().filter_map(|it| it.after).try_for_each(|version| reader.require(version))?;
        changes.sort_by_key(|change| (!is_ignore_file(change), change.after.is_some()));
        let others = changes.split_off(changes.partition_point(is_ignore_file));
        let (mut restored, changes_rules) = (Restored::default(), !changes.is_empty());
        if !is_preview {
            withheld::note_private(&store, &self.root, &others)?;
            if changes_rules {
                withheld::hold_all_ignored(&store, &self.root)?;
            }
            self.update_mirror(&store);
        }
        let private =
            withheld::PRIVATE.read(&self.root)?.iter().map(|it| self.root.join(it.to_path_lossy())).collect();
        let mut restorer = Restorer {
            root: &self.root,
            target,
            reader: &reader,
            filter: None,
            private,
            previewed: is_preview.then(Vec::new),
        };
        // An ignore file may wait for a link or file to make way for its folder.
        let (first, late): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|it| restorer.clear_way(&it.path.to_path_lossy()).is_ok());
        restorer.apply(first, &mut restored)?;
        if changes_rules && !is_preview {
            restored.withheld = withheld::release_harmless(&store, &self.root, target)?;
        }
        restorer.filter = (!changes_rules || !is_preview).then(|| Filter::load(&self.root)).transpose()?;
        restorer.apply([others, late].concat(), &mut restored)?;
        if !is_preview {
            self.update_mirror(&store);
        }
        restored.changed.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(restored)
    }
}

impl Restorer<'_> {
    fn apply(&mut self, changes: Vec<Change>, restored: &mut Restored) -> Result<()> {
        for change in changes {
            let content =
                if self.previewed.is_some() { Vec::new() } else { self.reader.content(change.after)? };
            let reason = match self.restore(&change, &content) {
                Ok(()) => {
                    restored.changed.push(change);
                    continue;
                }
                Err(Obstacle::Nothing) => continue,
                Err(Obstacle::Because(reason)) => reason.to_owned(),
                Err(Obstacle::Io(error)) => format!("it cannot be written: {}", error.kind()),
            };
            restored.skipped.push(Skipped { path: change.path, reason });
        }
        Ok(())
    }

    fn is_gone(&self, path: &Path) -> bool {
        self.previewed.as_ref().is_some_and(|removed| {
            removed.binary_search_by(|it| it.as_os_str().cmp(path.as_os_str())).is_ok()
        })
    }

    fn clear_way(&self, relative: &Path) -> std::result::Result<(), Obstacle> {
        let above: Vec<_> = relative
            .ancestors()
            .skip(1)
            .filter(|it| !it.as_os_str().is_empty())
            .map(|it| self.root.join(it))
            .collect();
        for folder in above.iter().rev().take_while(|it| !self.is_gone(it)) {
            match if_present(folder.symlink_metadata())? {
                Some(found) if !found.is_dir() => {
                    return Err(Obstacle::Because("a link or file stands where its folder was"));
                }
                Some(_) if is_linked_worktree(folder) => {
                    return Err(Obstacle::Because("it lies in a linked git worktree"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn restore(
        &mut self,
        Change { path, before, after }: &Change,
        content: &[u8],
    ) -> std::result::Result<(), Obstacle> {
        let relative = path.to_path().map_err(|_| Obstacle::Because("its name is not valid here"))?;
        if !is_safe(path.as_bstr()) || after.is_some_and(|it| it.kind == EntryKind::Commit) {
            return Err(Obstacle::Because(
                "it is part of a git directory, or a submodule whose files were not saved",
            ));
        } else if after.is_none() && self.target.skipped.iter().any(|it| is_within(path, &it.path)) {
            return Err(Obstacle::Because("it was there then, but could not be saved"));
        }
        self.clear_way(relative)?;
        let file = self.root.join(relative);
        let found =
            if_present(file.symlink_metadata())?.filter(|_| !file.ancestors().any(|it| self.is_gone(it)));
        let is_folder = found.as_ref().is_some_and(fs::Metadata::is_dir);
        match (before, found.as_ref().filter(|_| !is_folder)) {
            (None, Some(_)) => {
                return Err(if version_at(&file)? == *after { Obstacle::Nothing } else { UNSAVED });
            }
            (Some(_), _) if version_at(&file)? != *before => return Err(CHANGED),
            (None, None) if is_folder && !self.holds_nothing(&file)? => {
                return Err(Obstacle::Because("a folder with files that stay stands there"));
            }
            _ => {}
        }
        if !file.parent().is_some_and(|it| it.ancestors().any(|it| self.is_gone(it)))
            && self.filter.as_ref().is_some_and(|it| !it.would_store(relative))
        {
            return Err(Obstacle::Because("ignore rules leave it out, so the change could not be undone"));
        } else if let Some(removed) = &mut self.previewed {
            if after.is_none() {
                removed.insert(removed.partition_point(|it| it.as_os_str() < file.as_os_str()), file);
            }
            return Ok(());
        }

        let staged = store::temporary_in(&self.root.join(STORE_DIR))?.into_temp_path();
        let Some(after) = after else {
            fs::rename(&file, &staged)?;
            if version_at(&staged)? != *before {
                staged.persist_noclobber(&file).map_err(io::Error::from)?;
                return Err(CHANGED);
            }
            file.ancestors()
                .skip(1)
                .take_while(|it| *it != self.root && fs::remove_dir(it).is_ok())
                .for_each(drop);
            return Ok(());
        };
        fs::remove_file(&staged)?;
        create(&staged, after.kind, content, found.filter(fs::Metadata::is_file))?;
        if before.is_none() {
            let made = Vec::from_iter(file.ancestors().skip(1).take_while(|it| !it.exists()));
            fs::create_dir_all(file.parent().unwrap_or(self.root))?;
            made.into_iter().filter(|it| self.private.contains(*it)).try_for_each(platform::make_private)?;
            if self.private.contains(&file) && after.kind != EntryKind::Link {
                platform::make_private(&staged)?;
            }
            if is_folder {
                remove_empty(&file)?;
            }
            return Ok(staged.persist_noclobber(&file).map_err(io::Error::from)?);
        }
        // What was swapped out is looked at again, so that not even a write in this instant is lost.
        if platform::exchange(&staged, &file).is_err() {
            fs::rename(&staged, &file)?;
        } else if version_at(&staged)? != *before {
            platform::exchange(&staged, &file)?;
            return Err(CHANGED);
        }
        Ok(())
    }

    fn holds_nothing(&self, folder: &Path) -> io::Result<bool> {
        fs::read_dir(folder)?.try_fold(true, |is_empty, entry| {
            let entry = entry?;
            Ok(is_empty
                && (self.is_gone(&entry.path())
                    || (entry.file_type()?.is_dir() && self.holds_nothing(&entry.path())?)))
        })
    }
}

/// A history may have come with a clone, and name any path.
pub(crate) fn is_safe(path: &BStr) -> bool {
    path.split_str("/").all(|name| {
        scan::is_valid_name(name.as_bstr(), false) && !name.eq_ignore_ascii_case(STORE_DIR.as_bytes())
    })
}

pub(crate) fn version_at(path: &Path) -> io::Result<Option<Version>> {
    let Some((kind, found)) =
        if_present(path.symlink_metadata())?.and_then(|it| Some((scan::kind_of(&it)?, it)))
    else {
        return Ok(None);
    };
    let id = match kind {
        EntryKind::Link => crate::blob_id(&scan::read(path, &found, 0)?).into(),
        _ => {
            let mut hasher = gix::hash::io::Write::new(io::sink(), crate::HASH);
            hasher.write_all(&gix::objs::encode::loose_header(gix::objs::Kind::Blob, found.len()))?;
            io::copy(
                &mut platform::without_following(fs::OpenOptions::new().read(true)).open(path)?,
                &mut hasher,
            )?;
            hasher.hash.try_finalize().map_err(io::Error::other)?
        }
    };
    Ok(Some(Version { id, kind }))
}

fn remove_empty(folder: &Path) -> io::Result<()> {
    fs::read_dir(folder)?.try_for_each(|entry| {
        entry.and_then(|it| if it.file_type()?.is_dir() { remove_empty(&it.path()) } else { Ok(()) })
    })?;
    fs::remove_dir(folder)
}

/// A file that replaces another keeps who may read it.
fn create(path: &Path, kind: EntryKind, content: &[u8], replaced: Option<fs::Metadata>) -> io::Result<()> {
    match kind {
        EntryKind::Link => platform::create_link(path, content),
        _ => platform::create_file(path, content, kind == EntryKind::BlobExecutable, replaced.as_ref()),
    }
}

impl Reader {
    /// Writes a snapshot's files into a scratch folder, beside what is there. Links into `root` lead into that folder.
    pub fn export(&self, snapshot: &Snapshot, root: &Path, folder: &Path) -> Result<()> {
        let files =
            self.changes(None, Some(snapshot.tree))?.into_iter().filter(|it| is_safe(it.path.as_bstr()));
        let mut files: Vec<_> =
            files.filter_map(|it| Some((folder.join(it.path.to_path_lossy()), it.after?))).collect();
        // Links come last, so that nothing is written through one.
        files.sort_by_key(|(_, version)| version.kind == EntryKind::Link);
        for (path, version) in files {
            let mut content = self.content(Some(version))?;
            if let (EntryKind::Link, Ok(inside)) = (version.kind, content.to_path_lossy().strip_prefix(root))
            {
                content = folder.join(inside).into_os_string().into_encoded_bytes();
            }
            if path.ancestors().take_while(|it| *it != folder).all(|it| !it.is_symlink()) && !path.exists() {
                fs::create_dir_all(path.parent().unwrap_or(folder))
                    .and_then(|()| create(&path, version.kind, &content, None))
                    .map_err(Error::io(&path))?;
            }
        }
        Ok(())
    }
}
