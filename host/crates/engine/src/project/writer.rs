//! Taking a project's snapshots, and publishing each for its readers.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use shadowlens_api::projects::Stage;
use shadowlens_history::{History, Kind, Limits, Line, Location, Note, Recorded, Scope, Versions};

use super::progress;
use super::state::Project;
use super::status::{error_now, skipped_files, stamp};
use crate::failure::Result;
use crate::lock::lock;

/// How hard a snapshot looks for edits.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    EveryFolder,
    /// Wherever the watcher reports once it has caught up, and at the files in doubt. Nothing is thinned out.
    KnownFiles,
    /// Where the watcher has reported any so far.
    Reported,
}

pub(super) struct Recorder {
    history: History,
    /// When the last full scan began, and how long it took.
    full_scan: Option<(Instant, Duration)>,
}

impl Recorder {
    pub fn new(location: &Location) -> Self {
        Self { history: History::new(location, Limits::default()), full_scan: None }
    }
}

/// The right to write a project's history.
pub struct Writer<'a> {
    pub project: &'a Project,
    pub(super) recorder: MutexGuard<'a, Recorder>,
}

impl Writer<'_> {
    pub fn history(&mut self) -> &mut History {
        &mut self.recorder.history
    }

    pub(super) fn relocate(&mut self, location: Location) {
        self.recorder.history = History::new(&location, self.recorder.history.limits);
        *lock(&self.project.location) = location;
    }

    pub(super) fn last_full_scan(&self) -> Option<(Instant, Duration)> {
        self.recorder.full_scan
    }

    /// Readers wait for the next snapshot, since the history is about to be rewritten.
    pub fn withdraw_view(&mut self) {
        *lock(&self.project.published) = None;
    }

    /// The snapshot that holds every edit so far. One is saved aside if none does.
    pub fn catch_up(&mut self) -> Result<Arc<Recorded>> {
        self.save_unsaved(self.project.watch.catch_up())
    }

    pub(super) fn save_unsaved(&mut self, is_sure: bool) -> Result<Arc<Recorded>> {
        let search = if is_sure { Search::Reported } else { Search::EveryFolder };
        self.project.published_if_current(is_sure).map_or_else(|| self.save_aside(search), Ok)
    }

    /// The cheapest search that finds what this process has just written.
    pub fn search_for_own_writes(&self) -> Search {
        if self.project.watch.catch_up() { Search::Reported } else { Search::EveryFolder }
    }

    /// Saves the files as they are, and leaves `HEAD` alone.
    pub fn save_aside(&mut self, search: Search) -> Result<Arc<Recorded>> {
        let note = match self.project.session_id() {
            Some(id) => Note { session: Some(id), ..Note::new(Kind::Automatic, "Automatic snapshot") },
            None => Note::new(Kind::Pending, "Pending edits"),
        };
        self.record(search, Line::Aside, &note)
    }

    /// Saves the files as they are, unless that line has them already.
    pub fn record(&mut self, search: Search, line: Line, note: &Note) -> Result<Arc<Recorded>> {
        let Self { project, recorder } = self;
        let _span =
            tracing::debug_span!("snapshot", project = project.listing.name, kind = ?note.kind).entered();
        let is_sure = search != Search::KnownFiles || project.watch.catch_up();
        if note.kind == Kind::Checkpoint {
            project.features().for_each(|feature| feature.on_checkpoint(project));
        }
        // Edits that a panic left half saved are in no report any more.
        let was_cut_short = project.watch.is_being_saved();
        let mut scope = project.watch.take_changes();
        let limits = Limits { max_file_bytes: project.settings().max_file_bytes };
        let is_full = search == Search::EveryFolder
            || !is_sure
            || was_cut_short
            || matches!(scope, Scope::Everything)
            || project.published().is_none()
            || recorder.history.limits != limits;
        recorder.history.limits = limits;
        if search != Search::KnownFiles && matches!(note.kind, Kind::Automatic | Kind::Pending) {
            recorder.history.versions = Versions::Thinned;
        }
        if is_full {
            scope = Scope::Everything;
        } else if search == Search::KnownFiles {
            let unreported = recorder.history.known_files().map(|known| project.doubts.unreported(known));
            let inside =
                unreported.iter().flatten().filter_map(|path| path.strip_prefix(project.root()).ok());
            // What the project's own repository tracks or excludes may have changed too.
            inside.chain([Path::new(".git")]).for_each(|path| scope.add(path));
        }

        recorder.history.files_seen = progress::count(Stage::Saving, &project.listing, None);
        let (began, entered) = (Instant::now(), Mutex::new(HashSet::new()));
        let on_folder = |folder: &Path| {
            project.watch.cover(folder, || project.doubts.give_back_watches());
            lock(&entered).insert(folder.to_owned());
        };
        let outcome = recorder.history.record(&scope, &on_folder, line, note).map(Arc::new);
        if is_full {
            recorder.full_scan = Some((began, began.elapsed()));
        }
        // A folder that was empty or gone has had no pointer.
        if project.published().is_none_or(|last| last.files == 0) {
            project.location().mend_pointer();
        }
        *lock(&project.published) = outcome.as_ref().ok().cloned();
        outcome.iter().for_each(|recorded| project.watch.note_held_open(&recorded.skipped));
        project.watch.note_saved();
        let recorded = outcome.inspect_err(|error| project.note_failure(error))?;
        if is_full {
            project.watch.keep_only(&lock(&entered));
        }
        let mut status = lock(&project.status);
        status.last_snapshot = Some(stamp(&recorded.latest));
        status.skipped = skipped_files(&recorded.skipped);
        let mirror_error = recorder.history.mirror_error.as_ref();
        status.error =
            mirror_error.map(|error| error_now(format!("The mirror of the history lags. {error}")));
        drop(status);
        let project = self.project;
        project.features().for_each(|feature| feature.on_snapshot(self, &recorded));
        Ok(recorded)
    }
}
