//! One project: the right to write its history, and the last snapshot that a writer published.
//!
//! Invariant: a reader takes no write lock to read. It waits for a writer only when edits are
//! unsaved, since its view must hold them. Tested by `a_view_does_not_wait_for_a_writer`.

use std::any::Any;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use shadowlens_api::projects::{ProjectStatus, Stage};
use shadowlens_history::{
    Checkout, History, Kind, Limits, Line, Location, Note, Reader, Recorded, Scope, Snapshot, Versions,
};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

use super::doubts::Doubts;
use super::progress;
use super::settings::{Settings, SettingsFile};
use super::status::{error_now, skipped_files, stamp, status_on_disk};
use super::view::View;
use super::watch::Watch;
use crate::failure::{Failure, Result};
use crate::lock::lock;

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

/// Where a project's files are read from.
pub enum Origin {
    /// Its shadow history. Only such a project is watched and written to.
    Tracked,
    /// The folder as it is on disk.
    Folder,
    Commits(Box<OwnBranch>),
}

/// Two commits of the project's own git.
pub struct OwnBranch {
    reader: Mutex<Reader>,
    pub base: Option<Snapshot>,
    pub head: Snapshot,
}

impl OwnBranch {
    pub fn new(reader: Reader, base: Option<Snapshot>, head: Snapshot) -> Self {
        Self { reader: Mutex::new(reader), base, head }
    }
}

/// How hard a snapshot looks for edits.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    EveryFolder,
    /// Wherever the watcher reports once it has caught up, and at the files in doubt. Nothing is thinned out.
    KnownFiles,
    /// Where the watcher has reported any so far.
    Reported,
}

pub struct Project {
    /// As it was when the project was opened. [`Self::location`] says where the history is now.
    pub listing: Listing,
    location: Mutex<Location>,
    pub home: Home,
    pub origin: Origin,
    settings: Arc<SettingsFile>,
    features: Vec<Box<dyn Feature>>,
    pub(super) watch: Watch,
    pub(super) doubts: Arc<Doubts>,
    /// Held during a repack, which a purge must not overlap.
    pub repacking: Mutex<()>,
    pub(super) repack_error: Mutex<Option<shadowlens_history::Error>>,
    /// Held for the whole of anything that writes, so that each sees the state the last one left.
    recorder: Mutex<Recorder>,
    /// `None` before the first snapshot and after a failed one.
    published: Mutex<Option<Arc<Recorded>>>,
    status: Mutex<ProjectStatus>,
}

struct Recorder {
    history: History,
    /// When the last full scan began, and how long it took.
    full_scan: Option<(Instant, Duration)>,
}

/// The right to write a project's history.
pub struct Writer<'a> {
    pub project: &'a Project,
    recorder: MutexGuard<'a, Recorder>,
}

impl Project {
    pub(super) fn new(
        listing: Listing,
        origin: Origin,
        home: &Home,
        settings: &Arc<SettingsFile>,
        features: Vec<Box<dyn Feature>>,
    ) -> Self {
        let is_watched = matches!(origin, Origin::Tracked) && settings.current().watch;
        let location = super::location(home, &listing);
        Self {
            home: home.clone(),
            settings: settings.clone(),
            watch: Watch::start(listing.root(), is_watched.then_some(shadowlens_platform::watch)),
            doubts: Arc::default(),
            repacking: Mutex::default(),
            repack_error: Mutex::default(),
            recorder: Mutex::new(Recorder {
                history: History::new(&location, Limits::default()),
                full_scan: None,
            }),
            location: Mutex::new(location),
            published: Mutex::default(),
            status: Mutex::new(status_on_disk(home, &listing)),
            features,
            origin,
            listing,
        }
    }

    pub fn root(&self) -> &Path {
        self.listing.root()
    }

    pub fn location(&self) -> Location {
        lock(&self.location).clone()
    }

    pub fn settings(&self) -> Settings {
        self.settings.current()
    }

    /// `None` while the file has a mistake.
    pub fn settings_as_written(&self) -> Option<Settings> {
        self.settings.read().ok()
    }

    pub fn feature<T: Feature>(&self) -> &T {
        let found = self.features().find_map(|feature| (feature as &dyn Any).downcast_ref());
        found.expect("`rooms::features` lists every feature")
    }

    pub(super) fn features(&self) -> impl Iterator<Item = &dyn Feature> {
        self.features.iter().map(Box::as_ref)
    }

    pub fn session_id(&self) -> Option<String> {
        self.features().find_map(|feature| feature.session_id(self))
    }

    pub fn open_comments(&self) -> u64 {
        self.features().map(Feature::open_comments).sum()
    }

    pub fn revisions(&self) -> Vec<String> {
        self.features().filter_map(Feature::revision).collect()
    }

    pub fn note_request(&self) {
        if matches!(self.origin, Origin::Tracked) {
            self.location().mend_pointer();
            self.features().for_each(|feature| feature.on_request(self));
        }
    }

    pub fn prepare(&self) {
        self.features().for_each(|feature| feature.prepare(self));
    }

    pub fn forget(&self, what: Forget) -> Result<()> {
        self.features().try_for_each(|feature| feature.forget(what))
    }

    /// The files as they are now. Unsaved edits are saved aside first.
    pub fn view(&self) -> Result<View> {
        Ok(View { recorded: self.caught_up()?, reader: self.reader()? })
    }

    fn caught_up(&self) -> Result<Arc<Recorded>> {
        if !matches!(self.origin, Origin::Tracked) {
            return Err(Failure::UnknownRoute);
        }
        let is_sure = self.watch.catch_up();
        self.published_if_current(is_sure).map_or_else(|| self.writer().save_unsaved(is_sure), Ok)
    }

    fn published_if_current(&self, is_sure: bool) -> Option<Arc<Recorded>> {
        // In this order, since a writer publishes before it marks its edits as saved.
        (is_sure && !self.has_unsaved()).then(|| self.published()).flatten()
    }

    /// Edits, or a move of the project's own git, which no watcher reports.
    pub(super) fn has_unsaved(&self) -> bool {
        self.watch.has_unsaved()
            || self.published().is_some_and(|last| last.checkout != Checkout::of(self.root()))
    }

    /// From the root: where the watcher has seen edits that no snapshot holds, unless in more than `most` places.
    pub fn unsaved_paths(&self, most: usize) -> Option<Vec<PathBuf>> {
        self.watch.unsaved(most)
    }

    /// The last snapshot that was taken, whatever has been edited since.
    pub fn published(&self) -> Option<Arc<Recorded>> {
        lock(&self.published).clone()
    }

    pub fn reader(&self) -> Result<Reader> {
        match &self.origin {
            Origin::Commits(branch) => Ok(lock(&branch.reader).clone()),
            _ => Ok(Reader::open(&self.location())?),
        }
    }

    /// For the way back: with unsaved edits saved if they can be, and even if the project is gone.
    pub fn reader_even_if_lost(&self) -> Result<Reader> {
        let _ = self.caught_up();
        Ok(History::new(&self.location(), Limits::default()).reader_or_mirror()?)
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer { project: self, recorder: lock(&self.recorder) }
    }

    pub fn is_being_written(&self) -> bool {
        matches!(self.recorder.try_lock(), Err(std::sync::TryLockError::WouldBlock))
    }

    pub fn status(&self) -> ProjectStatus {
        let trouble = || {
            let of_store =
                shadowlens_history::check_store(&self.location()).err().map(|error| error.to_string());
            of_store
                .or_else(|| self.features().find_map(|feature| feature.trouble(self)))
                .or_else(|| self.settings.read().err().map(|error| error.to_string()))
                .or_else(|| lock(&self.repack_error).as_ref().map(ToString::to_string))
        };
        let status = lock(&self.status).clone();
        ProjectStatus {
            polling: self.watch.polling().map(|why| why.to_string()),
            error: status.error.or_else(|| trouble().map(error_now)),
            ..status
        }
    }

    pub(super) fn note_failure(&self, cause: &dyn std::error::Error) {
        let (message, error) = (cause.to_string(), &mut lock(&self.status).error);
        if error.as_ref().is_none_or(|known| known.message != message) {
            tracing::error!(project = self.listing.name, cause = ?message, "no snapshot was taken");
        }
        error.get_or_insert_with(|| error_now("")).message = message;
    }

    /// Those of earlier histories at this path.
    pub fn set_aside_mirrors(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.home.file("mirrors")).into_iter().flatten().flatten();
        let is_ours = |path: &PathBuf| {
            path.extension().is_some() && path.with_extension("") == self.listing.mirror(&self.home)
        };
        entries.map(|entry| entry.path()).filter(is_ours).collect()
    }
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

    fn save_unsaved(&mut self, is_sure: bool) -> Result<Arc<Recorded>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_does_not_wait_for_a_writer() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("shop");
        std::fs::create_dir(&root).unwrap();
        std::fs::write(root.join("a.txt"), "one").unwrap();
        let home = Home::open(&scratch.path().join("state")).unwrap();
        let listing = Listing::new("shop", root.to_str().unwrap());
        let settings = Arc::new(SettingsFile::new(&home));
        let project = Arc::new(Project::new(listing, Origin::Tracked, &home, &settings, Vec::new()));
        let mut writer = project.writer();
        writer.history().create_store().unwrap();
        writer.save_aside(Search::EveryFolder).unwrap();
        let saved = writer.catch_up().unwrap().latest.id;

        let (send, receive) = std::sync::mpsc::channel();
        let reading = project.clone();
        std::thread::spawn(move || send.send(reading.view().unwrap().latest().id));
        assert_eq!(receive.recv_timeout(Duration::from_secs(60)), Ok(saved));
    }
}
