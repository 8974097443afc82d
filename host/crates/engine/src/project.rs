//! One tracked project: its history, its watcher and what is known of its health.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use shadowlens_api::Listed;
use shadowlens_api::projects::{ProjectError, ProjectStatus, SkippedFile, SkippedFiles, SnapshotStamp};
use shadowlens_history::{History, Limits, Line, Note, Reader, Recorded, Scope, Skipped, Snapshot};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::inspecting::LastListing;
use crate::lock;
use crate::maps::Maps;
use crate::memory::Remembering;
use crate::packs::Packs;
use crate::session_book::SessionBook;
use crate::settings::SettingsFile;
use crate::watch::Watch;

const SKIPPED_LISTED: usize = 20;

pub struct Project {
    pub listing: Listing,
    pub home: Home,
    pub settings: Arc<SettingsFile>,
    pub watch: Watch,
    pub sessions: SessionBook,
    pub maps: Maps,
    pub remembering: Remembering,
    pub last_listing: LastListing,
    pub packs: Packs,
    /// Held during a repack, which a purge must not overlap.
    pub repacking: Mutex<()>,
    pub repack_error: Mutex<Option<String>>,
    /// Held for the whole of anything that writes, so that each sees the state the last one left.
    recorder: Mutex<Recorder>,
    /// Apart from the recorder, so that asking for it never waits for a snapshot.
    status: Mutex<ProjectStatus>,
}

pub struct Recorder {
    pub history: History,
    /// `None` before the first snapshot and after a failed one.
    pub last: Option<Recorded>,
    /// When the last full scan began, and how long it took.
    pub full_scan: Option<(Instant, Duration)>,
}

/// How hard a snapshot looks for edits.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// In every folder.
    Everywhere,
    /// At every known file, and wherever the watcher reports once it has caught up.
    Thoroughly,
    /// Where the watcher has reported any so far.
    WhereReported,
}

/// The right to write a project's history.
pub struct Writing<'a> {
    pub project: &'a Project,
    pub recorder: MutexGuard<'a, Recorder>,
}

impl Project {
    pub fn new(listing: Listing, home: &Home, settings: &Arc<SettingsFile>) -> Self {
        let history = History::new(listing.root(), Limits::default()).mirrored_in(mirror(home, &listing));
        Self {
            home: home.clone(),
            settings: settings.clone(),
            watch: Watch::start(listing.root(), home, settings.current().watch),
            sessions: SessionBook::new(home, &listing),
            maps: Maps::new(home, &listing),
            remembering: Remembering::default(),
            last_listing: LastListing::default(),
            packs: Packs::default(),
            repacking: Mutex::default(),
            repack_error: Mutex::default(),
            recorder: Mutex::new(Recorder { history, last: None, full_scan: None }),
            status: Mutex::new(status_on_disk(&listing)),
            listing,
        }
    }

    pub fn writing(&self) -> Writing<'_> {
        Writing { project: self, recorder: lock(&self.recorder) }
    }

    pub fn reader(&self) -> Result<Reader> {
        Ok(Reader::open(self.listing.root())?)
    }

    pub fn status(&self) -> ProjectStatus {
        let mut status = lock(&self.status).clone();
        status.polling = self.watch.polling();
        let store_error =
            shadowlens_history::check_store(self.listing.root()).err().map(|error| error.to_string());
        let other_error = || self.sessions.read(|_| ()).err().map(|error| error.message);
        let interrupted = || {
            let last = self.sessions.read(|all| all.last_restore.clone()).ok()??;
            let remedy = "Run it again to finish it, or run `shadowlens undo`.";
            (last.result.is_none() && self.recorder.try_lock().is_ok())
                .then(|| format!("A restore to {:.8} was interrupted. {remedy}", last.to))
        };
        let settings_error = || self.settings.read().err().map(|error| error.to_string());
        status.error = status.error.or_else(|| {
            store_error
                .or_else(other_error)
                .or_else(settings_error)
                .or_else(interrupted)
                .or_else(|| lock(&self.repack_error).clone())
                .map(error_now)
        });
        status
    }

    /// Those of earlier histories at this path.
    pub fn set_aside_mirrors(&self) -> Vec<PathBuf> {
        let all = std::fs::read_dir(self.home.file("mirrors"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        all.filter(|it| {
            it.extension().is_some() && it.with_extension("") == mirror(&self.home, &self.listing)
        })
        .collect()
    }

    /// For a project that is no longer tracked.
    pub fn delete_history(&self) -> Result<()> {
        self.maps.discard();
        self.discard_packs()?;
        self.sessions.change(|all| *all = Default::default())?;
        let stores =
            [self.listing.root().join(shadowlens_history::STORE_DIR), mirror(&self.home, &self.listing)];
        let mut folders = stores.into_iter().chain(self.set_aside_mirrors()).filter(|it| it.exists());
        folders
            .try_for_each(|it| std::fs::remove_dir_all(&it).map_err(shadowlens_home::Error::io(&it)))
            .map_err(Into::into)
    }

    pub fn note_failure(&self, message: &str) {
        let error = &mut lock(&self.status).error;
        error.get_or_insert_with(|| error_now(String::new())).message = message.to_owned();
    }
}

impl Writing<'_> {
    pub fn create_store(&self) -> Result<()> {
        Ok(self.recorder.history.create_store()?)
    }

    /// Saves the files as they are, unless that line has them already.
    pub fn record(&mut self, look: Look, line: Line, note: &Note) -> Result<Recorded> {
        let Self { project, recorder } = self;
        let is_sure = look != Look::Thoroughly || project.watch.catch_up();
        let mut reported = project.watch.take_changes();
        let limits = Limits { max_file_bytes: project.settings.current().max_file_bytes };
        let is_full = look == Look::Everywhere
            || !is_sure
            || matches!(reported, Scope::Everything)
            || recorder.last.take().is_none()
            || recorder.history.limits != limits;
        recorder.history.limits = limits;
        if look == Look::Thoroughly && !is_full {
            recorder.history.add_unreported(&mut reported);
        }

        let (began, entered) = (Instant::now(), Mutex::new(HashSet::new()));
        let on_folder = |folder: &Path| {
            project.watch.cover(folder);
            lock(&entered).insert(folder.to_owned());
        };
        let outcome = recorder.history.record(
            if is_full { &Scope::Everything } else { &reported },
            &on_folder,
            line,
            note,
        );
        if is_full {
            recorder.full_scan = Some((began, began.elapsed()));
        }
        recorder.last = outcome.as_ref().ok().cloned();
        let recorded = outcome.inspect_err(|error| project.note_failure(&error.to_string()))?;
        if is_full {
            project.watch.keep_only(&lock(&entered));
        }
        let mut status = lock(&project.status);
        status.last_snapshot = Some(stamp(&recorded.latest));
        status.skipped = skipped_files(&recorded.skipped);
        status.error = recorder
            .history
            .mirror_error
            .as_ref()
            .map(|error| error_now(format!("The mirror of the history lags. {error}")));
        Ok(recorded)
    }
}

fn mirror(home: &Home, listing: &Listing) -> PathBuf {
    home.file("mirrors").join(listing.key())
}

/// What a project's history tells without an engine.
pub fn status_on_disk(listing: &Listing) -> ProjectStatus {
    let latest = Reader::open(listing.root()).and_then(|reader| reader.latest());
    let error = latest.as_ref().err().map(|error| error_now(error.to_string()));
    let latest = latest.ok().flatten();
    ProjectStatus {
        name: listing.name.clone(),
        repo_path: listing.path.clone(),
        last_snapshot: latest.as_ref().map(stamp),
        error,
        polling: None,
        skipped: latest.map(|latest| skipped_files(&latest.skipped)).unwrap_or_default(),
    }
}

pub fn skipped_files(skipped: &[Skipped]) -> SkippedFiles {
    Listed::first(SKIPPED_LISTED, skipped.iter().map(skipped_file))
}

pub fn skipped_file(file: &Skipped) -> SkippedFile {
    SkippedFile { path: file.path.to_string(), reason: file.reason.clone() }
}

pub fn stamp(snapshot: &Snapshot) -> SnapshotStamp {
    SnapshotStamp { commit: snapshot.id.to_string(), time: snapshot.time }
}

fn error_now(message: String) -> ProjectError {
    ProjectError { message, since: Timestamp::now().as_second() }
}
