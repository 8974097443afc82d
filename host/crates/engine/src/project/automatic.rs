//! Automatic snapshots, on a thread for each project.
//!
//! Every edit is saved aside within one interval. Outside a session it then goes to `HEAD` by
//! ShadowGit's timing: at once if it is large, else after a wait.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use shadowlens_history::{Change, Kind, Line, Note, Recorded, Versions};

use super::state::Project;
use super::tidying::Tidying;
use super::writer::{Search, Writer};
use crate::failure::{Failure, Result};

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
            let mut without_pointer = None;
            // A project that has just been tracked has nothing to look for yet.
            let mut wait = project.published().map_or(Duration::ZERO, |_| project.settings().interval);
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let outcome = catch_unwind(AssertUnwindSafe(|| tick(&mut project.writer())));
                if let Err(failure) = outcome.unwrap_or(Err(Failure::Panicked)) {
                    project.note_failure(&failure);
                }
                project.features().for_each(|feature| feature.tidy(false));
                project.doubts.tidy();
                shadowlens_history::close_idle_packs();
                without_pointer = mend_pointer_once_quiet(&project, without_pointer);
                tidying.start_if_due(&project);
                wait = project.settings().interval;
            }
            // Nothing watches from now on, and a failure is in the log.
            let _ = save_all(&mut project.writer());
            project.features().for_each(|feature| feature.tidy(true));
            tidying.stop();
            shadowlens_history::close_idle_packs();
        });
        Self { stop, thread }
    }

    /// Returns once pending edits are saved.
    pub fn stop(self) {
        drop(self.stop);
        let _ = self.thread.join();
    }
}

/// A pointer that came back in the middle of `rm -rf` would make that fail, so the folder must first stay
/// the same for a whole interval. Takes and gives the folder's time of change, while it lacks the pointer.
fn mend_pointer_once_quiet(project: &Project, earlier: Option<SystemTime>) -> Option<SystemTime> {
    let location = Some(project.location()).filter(|location| location.lacks_pointer())?;
    let changed = location.root.metadata().and_then(|folder| folder.modified()).ok();
    if changed == earlier {
        location.mend_pointer();
    }
    changed
}

fn save_all(writer: &mut Writer<'_>) -> Result<()> {
    writer.save_aside(Search::EveryFolder)?;
    if writer.history().owes_versions(Versions::Present) {
        writer.save_aside(Search::KnownFiles)?;
    }
    Ok(())
}

fn tick(writer: &mut Writer<'_>) -> Result<()> {
    let project = writer.project;
    let latest = || project.published().map(|recorded| recorded.latest.id);
    let before = latest();
    let is_polling = before.is_none() || project.watch.polling().is_some();
    let scan_is_due = writer.last_full_scan().is_none_or(|(began, took)| {
        began.elapsed() >= if is_polling { took * POLLING_SHARE } else { FULL_SCAN_EVERY }
    });
    let saved = if scan_is_due {
        writer.save_aside(Search::EveryFolder).map(drop)
    } else if before.is_some() && (project.has_unsaved() || writer.history().owes_versions(Versions::Thinned))
    {
        writer.save_aside(Search::Reported).map(drop)
    } else {
        Ok(())
    };
    let found_edits = before.zip(latest()).is_some_and(|(before, after)| before != after);
    project.features().for_each(|feature| feature.on_tick(writer, found_edits));
    match project.published() {
        Some(last) if project.session_id().is_none() => advance_head(writer, &last),
        _ => saved,
    }
}

fn advance_head(writer: &mut Writer<'_>, last: &Recorded) -> Result<()> {
    if last.latest.tree == last.head.tree || last.checkout.as_ref().is_some_and(|git| git.is_busy) {
        return Ok(());
    }
    let (settings, reader) = (writer.project.settings(), writer.project.reader()?);
    let changes = reader.changes(Some(last.head.tree), Some(last.latest.tree))?;
    // A clock that was set back must not hold snapshots up.
    let waited = Duration::from_secs(Timestamp::now().as_second().abs_diff(last.head.time));
    let large = settings.large_change_lines;
    if waited >= settings.small_change_wait || reader.changed_lines(&changes, large)? >= large {
        writer.record(Search::Reported, Line::Head, &Note::new(Kind::Automatic, &title(&changes)))?;
    }
    Ok(())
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
