//! Linux's inotify, read only when someone asks.
//!
//! The kernel queues an event before the call that caused it returns. So an empty queue proves that
//! nothing was missed, with no thread to wait for and no file to write.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::inotify::{self, CreateFlags, Event, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::place::Place;
use super::{Report, Watcher};

/// A program that never stops writing must not keep a reader for ever.
const MAX_EVENTS: usize = 1 << 17;

pub(super) struct Queue(pub OwnedFd);

impl Queue {
    pub fn new() -> io::Result<Self> {
        Ok(Self(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
    }

    /// False if events were lost, or are left.
    pub fn drain(&self, mut note: impl FnMut(&Event<'_>)) -> bool {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let (mut events, mut is_whole) = (inotify::Reader::new(&self.0, &mut buffer), true);
        for count in 0.. {
            if count >= MAX_EVENTS && events.is_buffer_empty() {
                break;
            }
            match events.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => is_whole = false,
                Ok(event) => note(&event),
                Err(Errno::INTR) => {}
                Err(error) => return is_whole && error == Errno::AGAIN,
            }
        }
        false
    }
}

pub(super) struct Folders {
    queue: Queue,
    /// By watch. A folder that was moved, or is mounted twice, has several paths.
    paths: Mutex<HashMap<i32, Vec<PathBuf>>>,
    place: Mutex<Place>,
}

impl Folders {
    pub fn new(root: &Path) -> io::Result<Self> {
        Ok(Self { queue: Queue::new()?, paths: Mutex::default(), place: Mutex::new(Place::new(root)?) })
    }

    fn paths(&self) -> MutexGuard<'_, HashMap<i32, Vec<PathBuf>>> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Folders {
    fn cover(&self, folder: &Path) -> io::Result<()> {
        // Without reads among the events, a scan cannot set off another. A memory map shows only as its closing.
        let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
        let contents = WatchFlags::MODIFY | WatchFlags::ATTRIB | WatchFlags::CLOSE_WRITE;
        let itself = WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF | WatchFlags::ONLYDIR;
        // Replacing a watch's events would drop those that come meanwhile.
        let flags = names | contents | itself | WatchFlags::MASK_ADD | WatchFlags::EXCL_UNLINK;
        let watch = inotify::add_watch(&self.queue.0, folder, flags)?;
        let mut paths = self.paths();
        let known = paths.entry(watch).or_insert_with(|| vec![folder.to_owned()]);
        if known.iter().all(|path| path != folder) {
            known.retain(|path| path.is_dir());
            known.push(folder.to_owned());
        }
        Ok(())
    }

    fn keep_only(&self, folders: &HashSet<PathBuf>) {
        self.paths().retain(|watch, paths| {
            paths.retain(|path| folders.contains(path));
            if paths.is_empty() {
                let _ = inotify::remove_watch(&self.queue.0, *watch);
            }
            !paths.is_empty()
        });
    }

    fn drain(&self, note: &mut dyn FnMut(Report<'_>)) {
        let mut paths = self.paths();
        let is_whole = self.queue.drain(|event| {
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            for folder in paths.get(&event.wd()).into_iter().flatten() {
                note(Report::Changed(&name.map_or_else(|| folder.clone(), |name| folder.join(name))));
            }
            if event.events().contains(ReadFlags::IGNORED) {
                paths.remove(&event.wd());
            }
        });
        if self.place.lock().unwrap_or_else(PoisonError::into_inner).has_changed() || !is_whole {
            note(Report::Lost);
        }
    }

    fn catch_up(&self, note: &mut dyn FnMut(Report<'_>)) -> bool {
        self.drain(note);
        true
    }
}
