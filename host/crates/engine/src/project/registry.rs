//! The projects that the engine tracks.

use std::path::Path;
use std::sync::{Arc, Mutex};

use shadowlens_api::projects::{ProjectStatus, Tracked};
use shadowlens_history::{Kind, Line, Note};
use shadowlens_home::Home;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{EngineProjects, Listing};

use super::automatic::Automatic;
use super::settings::SettingsFile;
use super::state::{Feature, Forget, Origin, Project, Search};
use crate::failure::{Failure, Result};
use crate::lock::lock;

/// Makes each room's state for a project.
pub type MakeFeatures = fn(&Home, &Listing, &Origin) -> Vec<Box<dyn Feature>>;

pub struct Registry {
    home: Home,
    settings: Arc<SettingsFile>,
    features: MakeFeatures,
    /// Only a tracked project has automatic snapshots.
    running: Mutex<Vec<(Arc<Project>, Option<Automatic>)>>,
    /// Held while the list changes, which can take as long as a first snapshot.
    changing: Mutex<()>,
}

impl Registry {
    fn empty(home: &Home, features: MakeFeatures) -> Self {
        let settings = Arc::new(SettingsFile::new(home));
        Self { home: home.clone(), settings, features, running: Mutex::default(), changing: Mutex::default() }
    }

    /// Of the state folder's projects, each watched from now on.
    pub fn start(home: &Home, features: MakeFeatures) -> Result<Self> {
        let registry = Self::empty(home, features);
        for listing in EngineProjects::load(home)?.projects {
            registry.run(registry.open(listing, Origin::Tracked));
        }
        Ok(registry)
    }

    pub fn of_one(home: &Home, listing: Listing, origin: Origin, features: MakeFeatures) -> Self {
        let registry = Self::empty(home, features);
        registry.run(registry.open(listing, origin));
        registry
    }

    fn open(&self, listing: Listing, origin: Origin) -> Arc<Project> {
        let features = (self.features)(&self.home, &listing, &origin);
        Arc::new(Project::new(listing, origin, &self.home, &self.settings, features))
    }

    fn run(&self, project: Arc<Project>) {
        let automatic = matches!(project.origin, Origin::Tracked).then(|| Automatic::start(project.clone()));
        lock(&self.running).push((project, automatic));
    }

    /// Only the daemon may.
    pub fn may_write(&self) -> bool {
        lock(&self.running).iter().all(|(_, automatic)| automatic.is_some())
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
            None => self.open(self.listing(path)?, Origin::Tracked),
        };
        let mut writer = project.writer();
        shadowlens_history::check_root(project.root(), None)?;
        writer.history().revive()?;
        writer.history().create_store()?;
        let has_snapshots = project.reader().is_ok_and(|reader| matches!(reader.head(), Ok(Some(_))));
        let recorded = if !has_snapshots {
            writer.record(Search::EveryFolder, Line::Head, &Note::new(Kind::Initial, "Initial snapshot"))?
        } else if project.session_id().is_some() {
            writer.save_aside(Search::EveryFolder)?
        } else {
            writer.record(Search::EveryFolder, Line::Head, &Note::new(Kind::Automatic, "Tracking resumed"))?
        };
        drop(writer);
        if known.is_none() {
            self.save(self.all().iter().chain([&project]))?;
            self.run(project.clone());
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
        let project = match self.find(path) {
            // The history of a project that was untracked earlier can be deleted too.
            Err(_) if delete => {
                self.open(Listing { name: String::new(), path: path.to_owned() }, Origin::Tracked)
            }
            found => found?,
        };
        self.save(self.all().iter().filter(|other| !Arc::ptr_eq(other, &project)))?;
        let removed: Vec<_> =
            lock(&self.running).extract_if(.., |(other, _)| Arc::ptr_eq(other, &project)).collect();
        removed.into_iter().filter_map(|(_, automatic)| automatic).for_each(Automatic::stop);
        project.features().for_each(|feature| feature.on_untrack(&mut project.writer()));
        if delete {
            delete_history(&project)?;
        }
        Ok(project.status())
    }

    pub fn stop(&self) {
        let _changing = lock(&self.changing);
        let running = std::mem::take(&mut *lock(&self.running));
        running.into_iter().filter_map(|(_, automatic)| automatic).for_each(Automatic::stop);
    }

    fn save<'a>(&self, projects: impl Iterator<Item = &'a Arc<Project>>) -> Result<()> {
        Ok(EngineProjects { projects: projects.map(|project| project.listing.clone()).collect() }
            .save(&self.home)?)
    }
}

fn delete_history(project: &Project) -> Result<()> {
    project.forget(Forget::History)?;
    let stores = [project.root().join(shadowlens_history::STORE_DIR), project.mirror()];
    for store in stores.into_iter().chain(project.set_aside_mirrors()).filter(|store| store.exists()) {
        std::fs::remove_dir_all(&store).map_err(shadowlens_home::Error::io(&store))?;
    }
    Ok(())
}
