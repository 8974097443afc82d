//! One recursive watch, as macOS and Windows have it, whose reports arrive a little later.
//!
//! To know that all have arrived, it writes a file, a cookie, and waits for the report of that.
//! Reports keep their order only within one watch, so the cookie lies in the project.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{COOKIE, Report, Watcher, is_cookie};

const PATIENCE: Duration = Duration::from_secs(1);
/// After a cookie that never came, so that not every question waits.
const PAUSE: Duration = Duration::from_secs(60);

struct Cookies {
    root: PathBuf,
    state: Mutex<State>,
}

struct State {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    is_watching: bool,
    /// The last cookie's. They begin apart, since the watchers of nested projects see each other's.
    number: u64,
    paused_until: Instant,
}

pub fn watch_with_cookies(root: &Path) -> io::Result<Box<dyn Watcher>> {
    let (sender, events) = channel();
    let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
    let watcher = RecommendedWatcher::new(sender, config).map_err(io::Error::other)?;
    let number = fastrand::u64(..1 << 62);
    let state = State { watcher, events, is_watching: false, number, paused_until: Instant::now() };
    Ok(Box::new(Cookies { root: root.to_owned(), state: Mutex::new(state) }))
}

impl Cookies {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, state: &mut State, event: notify::Result<Event>, note: &mut dyn FnMut(Report<'_>)) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            state.is_watching = false;
            return note(Report::Lost);
        };
        for path in &event.paths {
            // Windows tells so of each folder whose entries changed, beside telling of the entries.
            let is_echo = || event.kind == EventKind::Modify(ModifyKind::Any) && path.is_dir();
            if path.file_name().is_some_and(|name| is_cookie(name.as_encoded_bytes())) || is_echo() {
                continue;
            }
            // Another folder may now be there, and needs a watch of its own.
            state.is_watching &= *path != self.root;
            note(Report::Changed(path));
            self.as_listed(path).inspect(|listed| note(Report::Changed(listed)));
        }
    }

    /// A report may have a short name, or the case that a program typed.
    fn as_listed(&self, path: &Path) -> Option<PathBuf> {
        let mut present = path.ancestors().filter(|it| crate::IGNORES_CASE && !it.is_symlink());
        let (real, typed) = present.find_map(|typed| Some((typed.canonicalize().ok()?, typed)))?;
        let inside = real.strip_prefix(self.root.canonicalize().ok()?).ok()?;
        Some(self.root.join(inside).join(path.strip_prefix(typed).ok()?))
    }
}

impl Watcher for Cookies {
    fn cover(&self, folder: &Path) -> io::Result<()> {
        if folder != self.root {
            return Ok(());
        }
        let mut state = self.state();
        if !state.is_watching {
            let _ = state.watcher.unwatch(folder);
            state.watcher.watch(folder, RecursiveMode::Recursive).map_err(io::Error::other)?;
            state.is_watching = true;
        }
        Ok(())
    }

    fn drain(&self, note: &mut dyn FnMut(Report<'_>)) {
        let mut state = self.state();
        while let Ok(event) = state.events.try_recv() {
            self.report(&mut state, event, note);
        }
    }

    fn catch_up(&self, note: &mut dyn FnMut(Report<'_>)) -> bool {
        let mut state = self.state();
        if !state.is_watching || Instant::now() < state.paused_until {
            return false;
        }
        state.number += 1;
        let name = format!("{COOKIE}{}", state.number);
        // The tools that watch a project mostly leave out its git directory.
        let git =
            Some(self.root.join(".git")).filter(|git| git.symlink_metadata().is_ok_and(|it| it.is_dir()));
        let cookie = git.as_ref().unwrap_or(&self.root).join(&name);
        if fs::File::create_new(&cookie).is_err() {
            return false;
        }
        let (deadline, mut has_come) = (Instant::now() + PATIENCE, false);
        while !has_come
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && let Ok(event) = state.events.recv_timeout(left)
        {
            has_come = event.iter().flat_map(|event| &event.paths).any(|path| path.ends_with(&name));
            self.report(&mut state, event, note);
        }
        let _ = fs::remove_file(&cookie);
        if !has_come {
            (state.is_watching, state.paused_until) = (false, Instant::now() + PAUSE);
        }
        has_come
    }
}
