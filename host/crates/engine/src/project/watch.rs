//! Gathers which paths of a project changed.
//!
//! Whenever the watcher cannot be sure, it says that everything may have changed.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use shadowlens_history::{IGNORE_FILE, STORE_DIR, Scope, Skipped};
use shadowlens_platform::{Report, Watcher, is_held_open, is_remote, open_regular};

use crate::lock::lock;

/// Past this many events, a full scan is cheaper than keeping their paths.
const MAX_EVENTS: usize = 100_000;

/// Why edits are found by scanning instead.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Polling {
    #[error("watch is false in the settings")]
    Unwanted,
    #[error("the project is on a network or shared file system, which reports no edits from elsewhere")]
    Remote,
    #[error("the watcher did not start ({0})")]
    DidNotStart(String),
    #[error(
        "the system's limit on watched folders was reached; raise fs.inotify.max_user_watches, then run `shadowlens stop`"
    )]
    TooManyFolders,
}

pub type StartWatcher = fn(&Path) -> io::Result<Box<dyn Watcher>>;

pub struct Watch {
    root: PathBuf,
    watcher: Mutex<Result<Arc<dyn Watcher>, Polling>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    changed: Scope,
    /// Changes were taken, and the snapshot that holds them is not yet published.
    is_being_saved: bool,
    events: usize,
    /// Files that the last snapshot could not read. Nothing reports that a program has closed one.
    held_open: Vec<PathBuf>,
}

impl Watch {
    pub fn start(root: &Path, start: Option<StartWatcher>) -> Self {
        let watcher = match start {
            None => Err(Polling::Unwanted),
            Some(_) if is_remote(root) => Err(Polling::Remote),
            Some(start) => {
                start(root).map(Arc::from).map_err(|error| Polling::DidNotStart(error.to_string()))
            }
        };
        Self { root: root.to_owned(), watcher: Mutex::new(watcher), seen: Mutex::default() }
    }

    fn watcher(&self) -> Option<Arc<dyn Watcher>> {
        lock(&self.watcher).as_ref().ok().cloned()
    }

    /// Waits until every edit made so far has been reported. False if that cannot be known.
    pub fn catch_up(&self) -> bool {
        let mut seen = lock(&self.seen);
        self.watcher().is_some_and(|watcher| watcher.catch_up(&mut |report| seen.note(&self.root, report)))
    }

    fn drained(&self) -> std::sync::MutexGuard<'_, Seen> {
        let mut seen = lock(&self.seen);
        self.watcher().inspect(|watcher| watcher.drain(&mut |report| seen.note(&self.root, report)));
        let is_free = |file: &mut PathBuf| !open_regular(file).is_err_and(|error| is_held_open(&error));
        for file in Vec::from_iter(seen.held_open.extract_if(.., is_free)) {
            seen.note(&self.root, Report::Changed(&file));
        }
        seen
    }

    /// Each counts as changed once it can be opened.
    pub fn note_held_open(&self, skipped: &[Skipped]) {
        let held = skipped.iter().filter(|file| file.reason == Skipped::HELD_OPEN);
        lock(&self.seen).held_open = held.map(|file| self.root.join(file.path.to_string())).collect();
    }

    pub fn polling(&self) -> Option<Polling> {
        lock(&self.watcher).as_ref().err().cloned()
    }

    /// Whether any edit was reported that the published snapshot lacks.
    pub fn has_unsaved(&self) -> bool {
        let seen = self.drained();
        seen.is_being_saved || !seen.changed.is_empty()
    }

    /// The paths that were reported since the last snapshot began, unless they are more than `most`.
    pub fn unsaved(&self, most: usize) -> Option<Vec<PathBuf>> {
        self.drained().changed.paths(most)
    }

    pub fn is_being_saved(&self) -> bool {
        lock(&self.seen).is_being_saved
    }

    pub fn note_saved(&self) {
        lock(&self.seen).is_being_saved = false;
    }

    /// What was reported since the last call. An edit made just now may not be among it.
    pub fn take_changes(&self) -> Scope {
        let mut seen = self.drained();
        seen.events = 0;
        seen.is_being_saved |= !seen.changed.is_empty();
        std::mem::take(&mut seen.changed)
    }

    /// Any other failure means that the folder is gone or unreadable, and its parent reports when that changes.
    pub fn cover(&self, folder: &Path, make_room: impl FnOnce()) {
        let lacks_room = || {
            let failure = self.watcher().and_then(|watcher| watcher.cover(folder).err());
            failure.is_some_and(|error| error.kind() == io::ErrorKind::StorageFull)
        };
        if lacks_room() {
            make_room();
            if lacks_room() {
                *lock(&self.watcher) = Err(Polling::TooManyFolders);
            }
        }
    }

    /// Stops watching the folders that a full scan did not enter, so that a busy ignored one costs nothing.
    pub fn keep_only(&self, folders: &HashSet<PathBuf>) {
        self.watcher().inspect(|watcher| watcher.keep_only(folders));
    }
}

impl Seen {
    fn note(&mut self, root: &Path, report: Report<'_>) {
        let Report::Changed(path) = report else {
            self.changed = Scope::Everything;
            return;
        };
        let Ok(inside) = path.strip_prefix(root) else { return };
        let is_git_directory = |name: &std::ffi::OsStr| name == STORE_DIR || name == ".git";
        if inside.parent().is_some_and(|folder| folder.iter().any(is_git_directory)) {
            return;
        }
        self.events += 1;
        let changes_rules = inside.ends_with(".gitignore") || inside.ends_with(IGNORE_FILE);
        self.changed.add(if changes_rules || self.events > MAX_EVENTS { Path::new("") } else { inside });
    }
}
