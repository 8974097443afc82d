//! Takes snapshots of one project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::ObjectId;

use crate::commit::{Line, Recorded, commit};
use crate::filter::{Filter, Verdict};
use crate::mirror::Mirror;
use crate::reader::Reader;
use crate::scan::{Scan, Scope, Visit};
use crate::sink::Sink;
use crate::snapshot::Note;
use crate::store::Store;
use crate::tree::Folder;
use crate::{Error, Result, index};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Limits {
    /// A larger file is skipped and listed.
    pub max_file_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_file_bytes: 50 << 20 }
    }
}

pub struct History {
    pub(crate) root: PathBuf,
    pub limits: Limits,
    /// Dropped whenever a snapshot fails, so that nothing unsaved is ever taken for saved.
    seen: Option<Seen>,
    pub(crate) mirror: Option<Mirror>,
    mirror_is_current: bool,
    /// Why the mirror lags, if it does. That fails no snapshot.
    pub mirror_error: Option<Error>,
}

/// The project at the last snapshot.
struct Seen {
    latest: ObjectId,
    tree: Arc<Folder>,
    filter: Filter,
}

impl History {
    /// Does not touch the disk yet. `root` is a real path.
    pub fn new(root: &Path, limits: Limits) -> Self {
        Self {
            root: root.to_owned(),
            limits,
            seen: None,
            mirror: None,
            mirror_is_current: false,
            mirror_error: None,
        }
    }

    /// Keeps a second copy of the store in `folder`.
    pub fn mirrored_in(self, folder: PathBuf) -> Self {
        Self { mirror: Some(Mirror(Store::at(folder))), ..self }
    }

    pub(crate) fn store(&self) -> Result<Store> {
        Store::open(&self.root)
    }

    pub(crate) fn forget(&mut self) {
        (self.seen, self.mirror_is_current) = (None, false);
    }

    /// Brings back from the mirror what the store lacks, and the project's folder if that is gone too.
    /// Returns whether there is a mirror of this history.
    pub fn revive(&mut self) -> Result<bool> {
        let Some((mirror, head)) = self.mirror.as_ref().and_then(|it| Some((it, it.head()?))) else {
            return Ok(false);
        };
        if Reader::open(&self.root).is_ok_and(|it| {
            it.head().is_ok_and(|own| own.is_some()) && it.resolve(&head.to_string()).is_err()
        }) {
            return Ok(false);
        }
        std::fs::create_dir_all(&self.root).map_err(Error::io(&self.root))?;
        let store = Store::create(&self.root)?;
        let _writing = store.lock()?;
        mirror.give_back(&store)?;
        self.forget();
        Ok(true)
    }

    /// Reads the store, or else its mirror.
    pub fn reader_or_mirror(&self) -> Result<Reader> {
        Reader::open(&self.root).or_else(|error| {
            self.mirror.as_ref().filter(|it| it.head().is_some()).map_or(Err(error), |it| Reader::of(&it.0))
        })
    }

    /// Comes last in each write, under its lock.
    pub(crate) fn update_mirror(&mut self, store: &Store) {
        let Some(mirror) = &self.mirror else { return };
        let written = store.take_written();
        let outcome = if self.mirror_is_current && mirror.0.dir.is_dir() {
            mirror.add(store, &written)
        } else {
            mirror.catch_up(store)
        };
        (self.mirror_is_current, self.mirror_error) = (outcome.is_ok(), outcome.err());
    }

    /// Makes the store if there is none.
    pub fn create_store(&self) -> Result<()> {
        Store::create(&self.root).map(drop)
    }

    /// Adds to `scope` the known files that were written in a way that no watcher reports, such as
    /// through a hard link or a memory map. It costs a fraction of a full scan.
    pub fn add_unreported(&self, scope: &mut Scope) {
        let touched = self.seen.iter().flat_map(|seen| seen.tree.touched(&self.root));
        touched.for_each(|path| scope.add(path.strip_prefix(&self.root).unwrap_or(Path::new(""))));
        // What the project's own repository tracks or excludes may have changed too.
        scope.add(Path::new(".git"));
    }

    /// Saves the files as they are now, unless that line has them already.
    ///
    /// Files outside `scope` are taken to be unchanged. `on_folder` is called with each folder
    /// before it is listed. The first snapshot always goes to `HEAD`.
    pub fn record(
        &mut self,
        scope: &Scope,
        on_folder: &(dyn Fn(&Path) + Sync),
        line: Line,
        note: &Note,
    ) -> Result<Recorded> {
        let seen = self.seen.take();
        let store = self.store()?;
        let _writing = store.lock()?;
        let is_current = |seen: &Seen| {
            Reader::of(&store)
                .and_then(|reader| reader.latest())
                .is_ok_and(|it| it.is_some_and(|it| it.id == seen.latest))
        };
        let (known, known_filter) = match seen.filter(is_current) {
            Some(seen) => (Some(seen.tree), Some(seen.filter)),
            None => {
                self.mirror_is_current = false;
                (self.recover(&store)?.map(Arc::new), None)
            }
        };

        let sink = Sink::new(&store);
        let filter = Filter::reload(&self.root, known_filter.as_ref())?;
        let same_rules = known_filter.as_ref() == Some(&filter);
        let tree = match known {
            Some(known) if same_rules && scope.is_empty() => known,
            _ => {
                // At each scan, since `git init` may come after tracking.
                crate::exclude_store(&self.root);
                let scan = Scan { filter: &filter, limits: self.limits, sink: &sink, on_folder };
                let (folder, known) = (self.root.as_path(), known.as_deref());
                let verdict = Verdict::Stored;
                Arc::new(scan.root(Visit {
                    folder,
                    prefix: &[],
                    known,
                    scope,
                    outer: None,
                    verdict,
                    same_rules,
                })?)
            }
        };
        let recorded = commit(&store, sink, &tree, line, note)?;
        self.note_empty_folders(&store, &tree);
        self.seen = Some(Seen { latest: recorded.latest.id, tree, filter });
        self.update_mirror(&store);
        Ok(recorded)
    }

    /// Picks up from whatever state the store is in, and returns what need not be read again.
    fn recover(&self, store: &Store) -> Result<Option<Folder>> {
        let is_ours = store.is_ours()?;
        let lost_objects = store.sweep()?;
        if !is_ours {
            // Git may have converted line ends, so its stamps do not vouch for raw bytes.
            let index = store.dir.join("index");
            crate::if_present(std::fs::remove_file(&index)).map_err(Error::io(&index))?;
            store.adopt(&self.root)?;
        }
        let reader = Reader::of(store)?;
        let Some(head) = reader.head()? else { return Ok(None) };
        // Reading every file again brings back the lost objects that are still in the project.
        Ok(index::load(store, &reader, head.tree).ok().filter(|_| !lost_objects))
    }
}
