//! Learns from the system which paths of a project changed.
//!
//! Only folders that a snapshot lists are watched, so a busy ignored folder costs nothing. Whenever
//! the watcher cannot be sure, it says that everything may have changed.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use shadowlens_history::{IGNORE_FILE, STORE_DIR, Scope};
use shadowlens_home::Home;
use shadowlens_platform::{WATCHES_EACH_FOLDER, is_remote};
use tempfile::TempDir;

use crate::lock::lock;

/// Past this many events, a full scan is cheaper than keeping their paths.
const MAX_EVENTS: usize = 100_000;
const BARRIER_PATIENCE: Duration = Duration::from_secs(1);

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

pub struct Watch {
    root: PathBuf,
    watcher: Mutex<Result<RecommendedWatcher, Polling>>,
    seen: Arc<Mutex<Seen>>,
    barrier: Option<Mutex<Barrier>>,
}

/// A folder of our own under the same watcher. Its events queue behind all earlier ones.
struct Barrier {
    folder: TempDir,
    raised: u64,
    passed: Receiver<PathBuf>,
}

#[derive(Default)]
struct Seen {
    changed: Scope,
    /// Changes were taken, and the snapshot that holds them is not yet published.
    is_being_saved: bool,
    events: usize,
    watched: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn start(root: &Path, home: &Home, wanted: bool) -> Self {
        let scratch = wanted.then(|| home.scratch().ok()).flatten();
        let folder = scratch.and_then(|scratch| TempDir::with_prefix_in("watch-", scratch).ok());
        let (pass, passed) = channel();
        let seen = Arc::new(Mutex::new(Seen::default()));
        let handler = {
            let (root, seen, own) =
                (root.to_owned(), seen.clone(), folder.as_ref().map(|folder| folder.path().to_owned()));
            move |event: notify::Result<Event>| match event {
                Ok(Event { mut paths, .. })
                    if paths.first().is_some_and(|path| path.parent() == own.as_deref()) =>
                {
                    let _ = pass.send(paths.remove(0));
                }
                event => lock(&seen).note(&root, event.ok()),
            }
        };
        let mut watcher = if !wanted {
            Err(Polling::Unwanted)
        } else if is_remote(root) {
            Err(Polling::Remote)
        } else {
            // Without reads among the events, our own scans cannot set off more scans.
            let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
            RecommendedWatcher::new(handler, config).map_err(|error| Polling::DidNotStart(error.to_string()))
        };
        // Only inotify promises one order for all folders.
        let watches = |folder: &TempDir| {
            WATCHES_EACH_FOLDER
                && watcher
                    .as_mut()
                    .is_ok_and(|watcher| watcher.watch(folder.path(), RecursiveMode::NonRecursive).is_ok())
        };
        let barrier = folder.filter(watches).map(|folder| Mutex::new(Barrier { folder, raised: 0, passed }));
        Self { root: root.to_owned(), watcher: Mutex::new(watcher), seen, barrier }
    }

    /// Waits until every edit made so far has been reported. False if that cannot be known.
    pub fn catch_up(&self) -> bool {
        let Some(mut barrier) = self.barrier.as_ref().filter(|_| self.polling().is_none()).map(lock) else {
            return false;
        };
        barrier.raised += 1;
        let marker = barrier.folder.path().join(barrier.raised.to_string());
        let mut events = std::iter::from_fn(|| barrier.passed.recv_timeout(BARRIER_PATIENCE).ok());
        fs::write(&marker, "").and_then(|()| fs::remove_file(&marker)).is_ok()
            && events.any(|path| path == marker)
    }

    pub fn polling(&self) -> Option<Polling> {
        lock(&self.watcher).as_ref().err().cloned()
    }

    /// Whether any edit was reported that the published snapshot lacks.
    pub fn has_unsaved(&self) -> bool {
        let seen = lock(&self.seen);
        seen.is_being_saved || !seen.changed.is_empty()
    }

    pub fn is_being_saved(&self) -> bool {
        lock(&self.seen).is_being_saved
    }

    pub fn note_saved(&self) {
        lock(&self.seen).is_being_saved = false;
    }

    /// What was reported since the last call. An edit made just now may not be among it.
    pub fn take_changes(&self) -> Scope {
        let mut seen = lock(&self.seen);
        seen.events = 0;
        seen.is_being_saved |= !seen.changed.is_empty();
        std::mem::take(&mut seen.changed)
    }

    pub fn cover(&self, folder: &Path) {
        if !(WATCHES_EACH_FOLDER || folder == self.root)
            || !lock(&self.seen).watched.insert(folder.to_owned())
        {
            return;
        }
        let mut watcher = lock(&self.watcher);
        let mode = if WATCHES_EACH_FOLDER { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        match watcher.as_mut().map(|watcher| watcher.watch(folder, mode)) {
            Ok(Err(notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. })) => {
                *watcher = Err(Polling::TooManyFolders);
            }
            // It is gone or unreadable. Its parent reports when that changes.
            Ok(Err(_)) => drop(lock(&self.seen).watched.remove(folder)),
            Ok(Ok(())) | Err(_) => {}
        }
    }

    /// Stops watching the folders that a full scan did not enter.
    pub fn keep_only(&self, folders: &HashSet<PathBuf>) {
        let ignored: Vec<_> =
            lock(&self.seen).watched.extract_if(.., |folder| !folders.contains(folder)).collect();
        if let Ok(watcher) = &mut *lock(&self.watcher) {
            ignored.iter().for_each(|folder| drop(watcher.unwatch(folder)));
        }
    }
}

impl Seen {
    fn note(&mut self, root: &Path, event: Option<Event>) {
        let Some(event) = event.filter(|event| !event.need_rescan()) else {
            self.watched.clear();
            self.changed = Scope::Everything;
            return;
        };
        for path in &event.paths {
            let Ok(inside) = path.strip_prefix(root) else { continue };
            // Another folder may now have this name, and needs a watch of its own.
            if matches!(
                event.kind,
                EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
            ) {
                let below = self.watched.range(path.clone()..).take_while(|folder| folder.starts_with(path));
                for folder in below.cloned().collect::<Vec<_>>() {
                    self.watched.remove(&folder);
                }
            }
            if inside
                .parent()
                .is_some_and(|folder| folder.iter().any(|name| name == STORE_DIR || name == ".git"))
            {
                continue;
            }
            self.events += 1;
            let changes_rules = inside.ends_with(".gitignore") || inside.ends_with(IGNORE_FILE);
            self.changed.add(if changes_rules || self.events > MAX_EVENTS { Path::new("") } else { inside });
        }
    }
}
