//! The projects that the engine tracks.

use std::path::Path;
use std::sync::{Arc, Mutex};

use shadowlens_api::projects::{ProjectStatus, Tracked};
use shadowlens_history::{Kind, Line, Note};
use shadowlens_home::Home;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{EngineProjects, Listing};

use crate::automatic::Automatic;
use crate::failure::{Failure, Result};
use crate::lock;
use crate::project::{Look, Project};
use crate::settings::SettingsFile;

pub struct Registry {
    home: Home,
    settings: Arc<SettingsFile>,
    running: Mutex<Vec<(Arc<Project>, Automatic)>>,
    /// Held while the list changes, which can take as long as a first snapshot.
    changing: Mutex<()>,
}

impl Registry {
    pub fn start(home: &Home) -> std::result::Result<Self, shadowlens_home::Error> {
        let settings = Arc::new(SettingsFile::new(home));
        let projects = EngineProjects::load(home)?.projects.into_iter();
        let projects = projects.map(|listing| Arc::new(Project::new(listing, home, &settings)));
        let running = projects.map(|project| (project.clone(), Automatic::start(project))).collect();
        Ok(Self { home: home.clone(), running: Mutex::new(running), settings, changing: Mutex::default() })
    }

    pub fn all(&self) -> Vec<Arc<Project>> {
        lock(&self.running).iter().map(|(project, _)| project.clone()).collect()
    }

    pub fn find(&self, path: &str) -> Result<Arc<Project>> {
        let projects = self.all();
        let listed = projects.iter().find(|project| project.listing.path == path);
        let same_place = || {
            projects.iter().find(|project| Place::of(project.listing.root()) == Place::of(Path::new(path)))
        };
        let unknown =
            || Failure::bad_request(format!("{path:?} is not tracked. `shadowlens status` lists what is."));
        listed.or_else(same_place).cloned().ok_or_else(unknown)
    }

    /// Returns once the first snapshot is saved.
    pub fn track(&self, path: &str) -> Result<Tracked> {
        let _changing = lock(&self.changing);
        self.settings.read()?;
        let known = self.find(path).ok();
        let project = match &known {
            Some(project) => project.clone(),
            None => Arc::new(Project::new(self.listing(path)?, &self.home, &self.settings)),
        };
        let mut writing = project.writing();
        shadowlens_history::check_root(project.listing.root(), None)?;
        writing.recorder.history.revive()?;
        writing.create_store()?;
        let recorded = match project.reader().and_then(|reader| Ok(reader.head()?)) {
            Ok(Some(_)) if project.open_session_id().is_some() => writing.save_aside(Look::Everywhere)?,
            Ok(Some(_)) => writing.record(
                Look::Everywhere,
                Line::Head,
                &Note::new(Kind::Automatic, "Tracking resumed"),
            )?,
            _ => {
                writing.record(Look::Everywhere, Line::Head, &Note::new(Kind::Initial, "Initial snapshot"))?
            }
        };
        drop(writing);
        if known.is_none() {
            self.save(self.all().iter().chain([&project]))?;
            lock(&self.running).push((project.clone(), Automatic::start(project.clone())));
        }
        Ok(Tracked { project: project.status(), files: recorded.files, already_tracked: known.is_some() })
    }

    fn listing(&self, path: &str) -> Result<Listing> {
        let root = paths::real(Path::new(path));
        shadowlens_history::check_root(&root, paths::user_home().as_deref())?;
        if Place::of(&root).holds(&Place::of(self.home.dir())) {
            return Err(Failure::bad_request(format!(
                "Cannot track {path:?}: it holds Shadowlens's own state folder. Name one project, or set \
                 SHADOWLENS_HOME to a folder outside it."
            )));
        }
        let path = root
            .to_str()
            .ok_or_else(|| Failure::bad_request("The folder's real path is not UTF-8. Rename it."))?;
        Ok(Listing {
            name: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: path.to_owned(),
        })
    }

    /// Saves pending edits, and keeps the history unless told to delete it.
    pub fn untrack(&self, path: &str, delete: bool) -> Result<ProjectStatus> {
        let _changing = lock(&self.changing);
        // The history of a project that was untracked earlier can be deleted too.
        let untracked = || Listing { name: String::new(), path: path.to_owned() };
        let project = self.find(path).or_else(|error| {
            if delete {
                Ok(Arc::new(Project::new(untracked(), &self.home, &self.settings)))
            } else {
                Err(error)
            }
        })?;
        self.save(self.all().iter().filter(|other| !Arc::ptr_eq(other, &project)))?;
        let removed: Vec<_> =
            lock(&self.running).extract_if(.., |(other, _)| Arc::ptr_eq(other, &project)).collect();
        removed.into_iter().for_each(|(_, automatic)| automatic.stop());
        // An unreadable sessions file must not make a project impossible to untrack.
        let _ = project.writing().end_any_session();
        if delete {
            project.delete_history()?;
        }
        Ok(project.status())
    }

    pub fn stop(&self) {
        let _changing = lock(&self.changing);
        let running = std::mem::take(&mut *lock(&self.running));
        running.into_iter().for_each(|(_, automatic)| automatic.stop());
    }

    fn save<'a>(&self, projects: impl Iterator<Item = &'a Arc<Project>>) -> Result<()> {
        Ok(EngineProjects { projects: projects.map(|project| project.listing.clone()).collect() }
            .save(&self.home)?)
    }
}
