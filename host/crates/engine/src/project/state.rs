//! One project: the right to write its history, and the last snapshot that a writer published.
//!
//! Invariant: a reader takes no write lock to read. It waits for a writer only when edits are
//! unsaved, since its view must hold them. Tested by `a_view_does_not_wait_for_a_writer`.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use shadowlens_api::projects::ProjectStatus;
use shadowlens_history::{Checkout, History, Limits, Location, Reader, Recorded, Snapshot};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

use super::doubts::Doubts;
use super::feature::{Feature, Forget};
use super::settings::{Settings, SettingsFile};
use super::status::{error_now, status_on_disk};
use super::view::View;
use super::watch::Watch;
use super::writer::{Recorder, Writer};
use crate::failure::{Failure, Result};
use crate::lock::lock;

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

pub struct Project {
    /// As it was when the project was opened. [`Self::location`] says where the history is now.
    pub listing: Listing,
    pub(super) location: Mutex<Location>,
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
    pub(super) published: Mutex<Option<Arc<Recorded>>>,
    pub(super) status: Mutex<ProjectStatus>,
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
            recorder: Mutex::new(Recorder::new(&location)),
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

    pub(super) fn published_if_current(&self, is_sure: bool) -> Option<Arc<Recorded>> {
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::project::Search;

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
