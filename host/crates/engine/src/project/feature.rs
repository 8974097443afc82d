//! How a room takes part in a project's life.

use std::any::Any;

use shadowlens_history::Recorded;

use super::state::Project;
use super::writer::Writer;
use crate::failure::Result;

/// A room's state for one project, and what it must do when something happens there.
pub trait Feature: Any + Send + Sync {
    /// The open session, which snapshots are credited to.
    fn session_id(&self, _project: &Project) -> Option<String> {
        None
    }

    /// What `status` should warn of.
    fn trouble(&self, _project: &Project) -> Option<String> {
        None
    }

    /// Review comments that wait for an assistant.
    fn open_comments(&self) -> u64 {
        0
    }

    /// Changes whenever something does that the page shows and no snapshot holds.
    fn revision(&self) -> Option<String> {
        None
    }

    fn on_request(&self, _project: &Project) {}

    /// An assistant has begun a turn. It runs on a thread of its own, and no lock is held.
    fn prepare(&self, _project: &Project) {}

    /// Just before a checkpoint is saved. The writer's lock is held, so whatever takes time belongs on a thread.
    fn on_checkpoint(&self, _project: &Project) {}

    /// After each look for edits, with whether it found any.
    fn on_tick(&self, _writer: &mut Writer<'_>, _found_edits: bool) {}

    /// After each snapshot, and each attempt that found nothing to save.
    fn on_snapshot(&self, _writer: &mut Writer<'_>, _recorded: &Recorded) {}

    /// Between looks, and with `is_last` once watching ends. No lock is held.
    fn tidy(&self, _is_last: bool) {}

    fn on_untrack(&self, _writer: &mut Writer<'_>) {}

    fn forget(&self, _what: Forget) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Forget {
    /// Whatever was derived from the files' contents, since one was purged.
    Contents,
    /// That, and whatever names snapshots, since the history is deleted.
    History,
}
