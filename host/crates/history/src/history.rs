//! Takes snapshots of one project.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use gix::ObjectId;

use crate::commit::{Line, Recorded, commit};
use crate::filter::{Filter, Verdict};
use crate::git_moves::{Checkout, Look};
use crate::mirror::Mirror;
use crate::reader::Reader;
use crate::scan::{Scan, Scope, Visit};
use crate::sink::Sink;
use crate::snapshot::Note;
use crate::split_index::SplitIndex;
use crate::store::Store;
use crate::thinning::{Thinning, Versions};
use crate::tree::Folder;
use crate::{Error, Location, Result, index, location, purge_journal};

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
    pub(crate) location: Location,
    pub limits: Limits,
    /// For the next snapshot only.
    pub versions: Versions,
    /// For the next snapshot only, which counts here the files that it looks at.
    pub files_seen: Arc<AtomicU64>,
    thinning: Thinning,
    /// Dropped whenever a snapshot fails, so that nothing unsaved is ever taken for saved.
    seen: Option<Seen>,
    index: SplitIndex,
    pub(crate) mirror: Option<Mirror>,
    mirror_is_current: bool,
    left_out: crate::LeftOut,
    /// Why the mirror lags, if it does. That fails no snapshot.
    pub mirror_error: Option<Error>,
}

/// The project at the last snapshot.
struct Seen {
    latest: ObjectId,
    tree: Arc<Folder>,
    filter: Filter,
    checkout: Option<Checkout>,
}

impl History {
    /// Does not touch the disk yet.
    pub fn new(location: &Location, limits: Limits) -> Self {
        Self {
            root: location.root.clone(),
            location: location.clone(),
            limits,
            versions: Versions::Present,
            files_seen: Arc::default(),
            thinning: Thinning::default(),
            seen: None,
            index: SplitIndex::default(),
            mirror: location.mirror().map(|folder| Mirror(Store::at(folder.to_owned()))),
            mirror_is_current: false,
            left_out: Default::default(),
            mirror_error: None,
        }
    }

    pub(crate) fn store(&self) -> Result<Store> {
        Store::open(&self.location)
    }

    pub(crate) fn forget(&mut self) {
        (self.seen, self.mirror_is_current) = (None, false);
    }

    /// Makes the project's folder again if it is gone, and brings back from the mirror what the store lacks.
    /// Returns whether there was a copy of this history to go on from.
    pub fn revive(&mut self) -> Result<bool> {
        self.refuse_another_project()?;
        self.claim_folder()
    }

    /// As [`Self::revive`], whichever folder is at the project's path.
    pub fn claim_folder(&mut self) -> Result<bool> {
        let Some(head) = self.location.lasting_reader().and_then(|reader| reader.head().ok()?) else {
            return Ok(false);
        };
        if Reader::open(&self.location).is_ok_and(|own| {
            own.head().is_ok_and(|head| head.is_some()) && own.resolve(&head.id.to_string()).is_err()
        }) {
            return Ok(false);
        }
        std::fs::create_dir_all(&self.root).map_err(Error::io(&self.root))?;
        let store = Store::create(&self.location)?;
        let _writing = store.lock()?;
        self.mirror.iter().try_for_each(|mirror| mirror.give_back(&store))?;
        self.forget();
        Ok(true)
    }

    /// An empty folder at the project's path has nothing to lose.
    fn refuse_another_project(&self) -> Result<()> {
        match self.store() {
            Err(error @ Error::Replaced { .. }) if !location::is_empty(&self.root) => Err(error),
            _ => Ok(()),
        }
    }

    /// Reads the store, or what outlives it and the project's folder.
    pub fn reader_or_mirror(&self) -> Result<Reader> {
        self.refuse_another_project()?;
        Reader::open(&self.location).or_else(|error| self.location.lasting_reader().ok_or(error))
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
        Store::create(&self.location).map(drop)
    }

    /// `None` if the next snapshot looks at every file anyway.
    pub fn known_files(&self) -> Option<crate::KnownFiles> {
        self.seen.as_ref().map(|seen| crate::KnownFiles { root: self.root.clone(), tree: seen.tree.clone() })
    }

    /// Whether such a snapshot would save a file that thinning has held back.
    pub fn owes_versions(&self, versions: Versions) -> bool {
        !self.thinning.owed(versions, Instant::now()).is_empty()
    }

    /// What scans have left out since the last call.
    pub fn take_left_out(&mut self) -> crate::LeftOut {
        std::mem::take(&mut self.left_out)
    }

    pub fn would_store(&self, path: &str) -> Result<bool> {
        Ok(Filter::load(&self.location)?.would_store(Path::new(path)))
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
        let (seen, versions) = (self.seen.take(), std::mem::replace(&mut self.versions, Versions::Present));
        let (files_seen, store) = (&*std::mem::take(&mut self.files_seen), self.store()?);
        let _writing = store.lock()?;
        let is_current = |seen: &Seen| {
            Reader::of(&store)
                .and_then(|reader| reader.latest())
                .is_ok_and(|it| it.is_some_and(|it| it.id == seen.latest))
        };
        let seen = seen.filter(is_current);
        let known_checkout = seen.as_ref().and_then(|seen| seen.checkout.clone());
        let (known, known_filter) = match seen {
            Some(seen) => (Some(seen.tree), Some(seen.filter)),
            None => {
                self.mirror_is_current = false;
                self.thinning = Thinning::default();
                (self.recover(&store)?.map(Arc::new), None)
            }
        };

        self.location.mark_folder(&store)?;
        let mut git = Look::take(&self.root, &store, known_checkout)?;
        // Git may have gone on writing after the scope was settled.
        let scope = &mut if git.found_moves() { Scope::Everything } else { scope.clone() };
        let mut sink = Sink::new(&store);
        self.thinning.begin(&self.root, scope, versions, Instant::now());
        let mut filter = Filter::reload(&self.location, known_filter.as_ref())?;
        let same_rules = known_filter.as_ref() == Some(&filter);
        let tree = match &known {
            Some(known) if same_rules && scope.is_empty() => known.clone(),
            _ => {
                // At each scan, since `git init` may come after tracking.
                crate::exclude_store(&self.root);
                let (limits, thinning, left_out) = (self.limits, &self.thinning, &self.left_out);
                let scan = Scan {
                    filter: &filter,
                    limits,
                    sink: &sink,
                    thinning,
                    versions,
                    left_out,
                    on_folder,
                    files_seen,
                };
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
        filter.remember(&store, &tree, known.as_deref().filter(|_| same_rules))?;
        self.thinning.end(&self.root, &tree.skipped);
        let note = &git.finish(note);
        if git.found_moves() {
            std::mem::replace(&mut sink, Sink::new(&store)).finish()?;
            git.record(&store, &tree, (&filter, self.limits), note)?;
        }
        let recorded = commit(&store, &self.root, sink, &tree, line, note)?;
        if recorded.moved_head {
            // The snapshot is saved whatever becomes of this. A stale index is mended at the next start.
            let _ = self.index.write(&store, &tree);
        }
        self.note_empty_folders(&store, &tree, known.as_deref());
        self.seen = Some(Seen { latest: recorded.latest.id, tree, filter, checkout: git.now });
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
            store.adopt(&self.location)?;
        }
        if purge_journal::move_refs(store)? {
            // A repack that fails stops no snapshot, and is tried again at the next start.
            let _ = self.drop_purged_objects(store);
        }
        let reader = Reader::of(store)?;
        let Some(head) = reader.head()? else { return Ok(None) };
        // Reading every file again brings back the lost objects that are still in the project.
        Ok(index::load(store, &reader, head.tree).ok().filter(|_| !lost_objects))
    }
}
