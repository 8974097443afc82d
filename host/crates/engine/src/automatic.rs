//! Automatic snapshots, on a thread for each project.
//!
//! Every edit is saved aside within one interval. Outside a session it then goes to `HEAD` by
//! ShadowGit's timing: at once if it is large, else after a wait.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use jiff::Timestamp;
use shadowlens_history::{Change, Kind, Line, Note, Recorded};

use crate::failure::{Failure, Result};
use crate::project::{Look, Project, Writing};
use crate::tidying::Tidying;

/// Finds what no watcher reports, such as a write through a hard link.
const FULL_SCAN_EVERY: Duration = Duration::from_secs(600);
/// When polling or failing, scans take at most this fraction of the time.
const POLLING_SHARE: u32 = 50;
const PATHS_IN_TITLE: usize = 3;

pub struct Automatic {
    stop: Sender<()>,
    thread: JoinHandle<()>,
}

impl Automatic {
    pub fn start(project: Arc<Project>) -> Self {
        let (stop, stopped) = channel();
        let thread = std::thread::spawn(move || {
            let mut tidying = Tidying::default();
            loop {
                let outcome = catch_unwind(AssertUnwindSafe(|| project.writing().tick()));
                if let Err(failure) = outcome.unwrap_or_else(|_| Err(Failure::panicked())) {
                    project.note_failure(&failure.message);
                }
                project.maps.tidy(false);
                tidying.start_if_due(&project);
                if stopped.recv_timeout(project.settings.current().interval) != Err(RecvTimeoutError::Timeout)
                {
                    // Nothing watches from now on. A failure has nobody left to tell.
                    let _ = project.writing().save_aside(Look::Everywhere);
                    project.maps.tidy(true);
                    tidying.stop();
                    return;
                }
            }
        });
        Self { stop, thread }
    }

    /// Returns once pending edits are saved.
    pub fn stop(self) {
        drop(self.stop);
        let _ = self.thread.join();
    }
}

impl Writing<'_> {
    fn tick(&mut self) -> Result<()> {
        let before = self.recorder.last.as_ref().map(|last| last.latest.id);
        let is_polling = before.is_none() || self.project.watch.polling().is_some();
        let scan_is_due = self.recorder.full_scan.is_none_or(|(began, took)| {
            began.elapsed() >= if is_polling { took * POLLING_SHARE } else { FULL_SCAN_EVERY }
        });
        let saved = if scan_is_due {
            self.save_aside(Look::Everywhere).map(drop)
        } else if before.is_some() && self.project.watch.has_changes() {
            self.save_aside(Look::WhereReported).map(drop)
        } else {
            Ok(())
        };
        let after = self.recorder.last.clone();
        if before.is_some() && after.as_ref().is_some_and(|after| Some(after.latest.id) != before) {
            self.project.count_edits_as_activity();
        }
        // A sessions file that cannot be read shows in the status, and does not stop snapshots.
        let _ = self.end_idle_session();
        match self.recorder.last.clone() {
            Some(last) if self.project.open_session_id().is_none() => self.advance_head(&last),
            _ => saved,
        }
    }

    /// The snapshot that holds every edit reported so far. One is saved aside if none does.
    pub fn catch_up(&mut self) -> Result<Recorded> {
        let watch = &self.project.watch;
        match (watch.catch_up(), &self.recorder.last) {
            (true, Some(last)) if !watch.has_changes() => Ok(last.clone()),
            (is_sure, _) => self.save_aside(if is_sure { Look::WhereReported } else { Look::Everywhere }),
        }
    }

    /// Saves the files as they are, and leaves `HEAD` alone.
    pub fn save_aside(&mut self, look: Look) -> Result<Recorded> {
        let note = match self.project.open_session_id() {
            Some(id) => Note { session: Some(id), ..Note::new(Kind::Automatic, "Automatic snapshot") },
            None => Note::new(Kind::Pending, "Pending edits"),
        };
        self.record(look, Line::Aside, &note)
    }

    fn advance_head(&mut self, last: &Recorded) -> Result<()> {
        if last.latest.tree == last.head.tree {
            return Ok(());
        }
        let (settings, reader) = (self.project.settings.current(), self.project.reader()?);
        let changes = reader.changes(Some(last.head.tree), Some(last.latest.tree))?;
        // A clock that was set back must not hold snapshots up.
        let waited = Duration::from_secs(Timestamp::now().as_second().abs_diff(last.head.time));
        let large = settings.large_change_lines;
        if waited >= settings.small_change_wait || reader.changed_lines(&changes, large)? >= large {
            self.record(Look::WhereReported, Line::Head, &Note::new(Kind::Automatic, &title(&changes)))?;
        }
        Ok(())
    }
}

fn title(changes: &[Change]) -> String {
    let paths: Vec<_> = changes.iter().take(PATHS_IN_TITLE).map(|change| change.path.to_string()).collect();
    let more = if changes.len() > paths.len() {
        format!(" and {} more", changes.len() - paths.len())
    } else {
        String::new()
    };
    format!("Automatic snapshot: {}{more}", paths.join(", "))
}
