//! Which files a checkpoint must look at on disk, since they may have changed with no report.
//!
//! Invariant: a known file is either in doubt, or it matched its stamp when its tripwire was set and
//! nobody has opened it since. Without tripwires all are in doubt.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use shadowlens_history::KnownFiles;
use shadowlens_platform::Tripwires;

use crate::lock::lock;

/// Looking at fewer files takes about a millisecond, which is worth no wires. Tests have few files.
const FEW: usize = if cfg!(test) { 0 } else { 256 };
/// Wires set at a time, while a checkpoint may be waiting.
const BATCH: usize = 64;
/// Setting wires takes at most this fraction of the time.
const SHARE: u32 = 20;
/// Leaves the processor to the rest of the checkpoint that asked.
const DELAY: Duration = Duration::from_millis(100);
/// Files that took no wire, such as another user's, are tried again after this long.
const RETRY_AFTER: Duration = Duration::from_secs(10 * 60);
/// A project without checkpoints gives its watches back.
const FORGET_AFTER: Duration = Duration::from_secs(30 * 60);

#[derive(Default)]
pub struct Doubts {
    state: Mutex<State>,
    /// Checkpoints that want the lock.
    waiting: AtomicUsize,
}

#[derive(Default)]
struct State {
    /// As of the last checkpoint, with its time.
    known: Option<(KnownFiles, Instant)>,
    wired: Option<Wired>,
    is_wiring: bool,
    rests_until: Option<Instant>,
    /// How many files the last wiring left in doubt, and when.
    left: Option<(usize, Instant)>,
}

struct Wired {
    wires: Tripwires,
    doubted: BTreeSet<PathBuf>,
}

impl State {
    fn note_tripped(&mut self) {
        self.wired
            .take_if(|wired| wired.wires.take_tripped().map(|files| wired.doubted.extend(files)).is_none());
    }

    fn count_doubted(&self) -> usize {
        let all = self.known.as_ref().map_or(0, |(known, _)| known.count() as usize);
        self.wired.as_ref().map_or(all, |wired| wired.doubted.len())
    }

    fn wants_wires(&self) -> bool {
        let left = self.left.filter(|(_, at)| at.elapsed() < RETRY_AFTER).map_or(0, |(left, _)| left);
        self.count_doubted() > left + FEW
    }

    fn note_wiring_ended(&mut self) {
        self.note_tripped();
        self.left = Some((self.count_doubted(), Instant::now()));
    }
}

impl Doubts {
    /// The files that differ from `known`, though the watcher may not have told.
    pub fn unreported(self: &Arc<Self>, known: KnownFiles) -> Vec<PathBuf> {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let mut state = lock(&self.state);
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        state.note_tripped();
        let earlier = state.known.replace((known.clone(), Instant::now())).map(|(earlier, _)| earlier);
        let touched = match &mut state.wired {
            Some(Wired { doubted, .. }) => {
                doubted.extend(known.changed_since(earlier.as_ref()));
                doubted.retain(|path| known.contains(path));
                let is_touched =
                    |path: &&PathBuf| !path.symlink_metadata().is_ok_and(|found| known.matches(path, &found));
                doubted.par_iter().filter(is_touched).cloned().collect()
            }
            None => known.touched(),
        };
        self.start_wiring(&mut state);
        touched
    }

    /// Between checkpoints: takes out of doubt what a search or a test run has merely read.
    pub fn tidy(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        if !state.is_wiring && state.known.as_ref().is_some_and(|(_, at)| at.elapsed() > FORGET_AFTER) {
            *state = State::default();
        }
        state.note_tripped();
        self.start_wiring(&mut state);
    }

    /// For a folder that needs a watch.
    pub fn give_back_watches(&self) {
        let mut state = lock(&self.state);
        state.wired = None;
        state.note_wiring_ended();
    }

    fn start_wiring(self: &Arc<Self>, state: &mut State) {
        if state.is_wiring || !state.wants_wires() || state.rests_until > Some(Instant::now()) {
            return;
        }
        state.is_wiring = true;
        let doubts = self.clone();
        std::thread::spawn(move || {
            std::thread::sleep(DELAY);
            let began = Instant::now();
            doubts.wire();
            let mut state = lock(&doubts.state);
            state.note_wiring_ended();
            (state.is_wiring, state.rests_until) = (false, Some(Instant::now() + began.elapsed() * SHARE));
        });
    }

    pub(super) fn wire(&self) {
        for batch in self.doubted().chunks(BATCH) {
            while self.waiting.load(Ordering::Relaxed) > 0 {
                std::thread::sleep(Duration::from_millis(1));
            }
            let mut state = lock(&self.state);
            let State { known: Some((known, _)), wired: Some(wired), .. } = &mut *state else { return };
            for path in batch {
                if wired.wires.set(path).is_some_and(|found| known.matches(path, &found)) {
                    wired.doubted.remove(path);
                }
            }
        }
    }

    /// None where there are no tripwires.
    pub(super) fn doubted(&self) -> Vec<PathBuf> {
        let is_wired = lock(&self.state).wired.is_some();
        let wires = if is_wired { None } else { Tripwires::new() };
        let mut state = lock(&self.state);
        state.note_tripped();
        if let State { known: Some((known, _)), wired: wired @ None, .. } = &mut *state {
            let doubted = || known.changed_since(None).into_iter().collect();
            *wired = wires.map(|wires| Wired { wires, doubted: doubted() });
        }
        state.wired.iter().flat_map(|wired| wired.doubted.iter().cloned()).collect()
    }
}
