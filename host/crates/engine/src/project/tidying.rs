//! Repacks histories in the background, one at a time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use shadowlens_history::ObjectId;

use super::state::Project;
use crate::lock::lock;

/// Snapshots expire even in a project that nobody edits.
const IDLE_LOOK: Duration = Duration::from_secs(6 * 3600);
/// Looking for work takes at most this fraction of the time, and so does the work.
const SHARE: u32 = 3;

#[derive(Default)]
pub struct Tidying {
    stop: Arc<AtomicBool>,
    /// Gives the earliest time for the next.
    thread: Option<JoinHandle<Instant>>,
    not_before: Option<Instant>,
    last_look: Option<(ObjectId, Instant)>,
}

impl Tidying {
    pub fn start_if_due(&mut self, project: &Arc<Project>) {
        if let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) {
            self.not_before = thread.join().ok();
        }
        let Some(latest) = project.published().map(|last| last.latest.id) else { return };
        let has_news = self.last_look.is_none_or(|(seen, at)| seen != latest || at.elapsed() > IDLE_LOOK);
        if self.thread.is_some() || !has_news || self.not_before > Some(Instant::now()) {
            return;
        }
        let Ok(repacker) = project.writer().history().repacker() else { return };
        self.last_look = Some((latest, Instant::now()));
        let (project, stop) = (project.clone(), self.stop.clone());
        self.thread = Some(std::thread::spawn(move || {
            static TURN: Mutex<()> = Mutex::new(());
            let (_turn, _repacking) = (lock(&TURN), lock(&project.repacking));
            let (began, settings) = (Instant::now(), project.settings());
            let expiry =
                jiff::Timestamp::now().as_second().saturating_sub_unsigned(settings.keep_aside.as_secs());
            let outcome = repacker.tidy(settings.repack_after_objects, expiry, &stop);
            *lock(&project.repack_error) =
                outcome.err().inspect(|cause| tracing::error!(%cause, "no repack was made"));
            Instant::now() + began.elapsed() * (SHARE - 1)
        }));
    }

    pub fn stop(self) {
        self.stop.store(true, Ordering::Relaxed);
        self.thread.map(JoinHandle::join);
    }
}
