//! The projects that the engine tracks.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use shadowlens_api::projects::{Folder, ProjectStatus, Tracked};
use shadowlens_history::{Kind, Line, Note, Recorded, Standing};
use shadowlens_home::Home;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{EngineProjects, Listing};

use super::automatic::Automatic;
use super::feature::{Feature, Forget};
use super::identity::{self, location};
use super::moving;
use super::settings::SettingsFile;
use super::state::{Origin, Project};
use super::writer::Search;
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
            if let Err(cause) = moving::settle(home, &listing) {
                tracing::error!(project = listing.name, %cause, "what a move left over was not removed");
            }
            location(home, &listing).mend_pointer();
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
    pub fn track(&self, asked: &Folder) -> Result<Tracked> {
        let _changing = lock(&self.changing);
        self.settings.read()?;
        let (home, root) = (&self.home, self.checked_root(&asked.repo_path)?);
        let mut list = EngineProjects::load(home)?;
        let known = match &asked.history {
            Some(history) => Some(self.unused_history(&list, history, &root)?),
            None => identity::recognise(home, &list, &root).cloned(),
        };
        let known = known.as_ref();
        let mut listing = identity::listing_for(home, &list, &root, known, asked.in_project)?;
        let moved_from = known.filter(|known| !known.is_at(&root)).map(|known| known.path.clone());
        let earlier = list.projects.iter().find(|other| other.is_at(&root) && other.key() != listing.key());
        let earlier_history =
            earlier.and_then(|other| Some(location(home, other).lasting_dir()?.display().to_string()));

        let running = self.find(&asked.repo_path).ok().filter(|project| {
            project.listing.key() == listing.key() && project.location() == location(home, &listing)
        });
        let project = match &running {
            Some(project) => {
                (listing.name, listing.path) = (project.listing.name.clone(), project.listing.path.clone());
                project.clone()
            }
            None => {
                self.stop_where(|other| other.key() == listing.key() || other.is_at(&root));
                self.open(listing.clone(), Origin::Tracked)
            }
        };
        // The list names a history before that exists, so that no kill leaves one that nothing names.
        if known.is_none() && !project.location().is_in_project() {
            list.former.insert(0, listing.clone());
            list.save(home)?;
        }
        let recorded = save_on_tracking(&project)?;
        list.enter(&listing);
        list.save(home)?;
        if running.is_none() {
            self.run(project.clone());
        }
        if asked.move_out {
            moving::move_out(&project, &listing)?;
        }
        project.location().mend_pointer();
        Ok(Tracked {
            project: project.status(),
            files: recorded.files,
            already_tracked: running.is_some(),
            history: project.location().store_dir().display().to_string(),
            moved_from,
            earlier_history,
        })
    }

    fn checked_root(&self, path: &str) -> Result<PathBuf> {
        let root = paths::real(Path::new(path));
        shadowlens_history::check_root(&root, paths::user_home().as_deref())?;
        if Place::of(&root).holds(&Place::of(self.home.dir())) {
            return Err(Failure::bad_request(format!(
                "Cannot track {path:?}: it holds Shadowlens's own state folder. Name one project, or set \
                 SHADOWLENS_HOME to a folder outside it."
            )));
        }
        Ok(root)
    }

    /// The listing of a history that no folder but `root` is using.
    fn unused_history(&self, list: &EngineProjects, history: &str, root: &Path) -> Result<Listing> {
        let Some(owner) = identity::owner_of_history(&self.home, list, history) else {
            return identity::listing_for_unlisted(&self.home, list, history, root);
        };
        if !owner.is_at(root) && location(&self.home, owner).standing() == Standing::Present {
            return Err(Failure::bad_request(format!(
                "That history belongs to {:?}, which is still there. Run `shadowlens track` without --history.",
                owner.path
            )));
        }
        Ok(owner.clone())
    }

    /// Saves pending edits, and keeps the history unless told to delete it. `path` may then be the history's.
    pub fn untrack(&self, path: &str, delete: bool) -> Result<ProjectStatus> {
        let _changing = lock(&self.changing);
        let (home, mut list) = (&self.home, EngineProjects::load(&self.home)?);
        let listing =
            if delete { identity::to_delete(home, &list, path) } else { self.find(path)?.listing.clone() };
        list.retire(&listing.key());
        list.save(home)?;
        let stopped = self.stop_where(|other| other.key() == listing.key()).pop();
        let project = stopped.unwrap_or_else(|| self.open(listing.clone(), Origin::Tracked));
        project.features().for_each(|feature| feature.on_untrack(&mut project.writer()));
        if delete {
            moving::settle(home, &listing)?;
            delete_history(&project)?;
        }
        Ok(project.status())
    }

    /// Returns those projects once their pending edits are saved.
    fn stop_where(&self, is_meant: impl Fn(&Listing) -> bool) -> Vec<Arc<Project>> {
        let removed =
            Vec::from_iter(lock(&self.running).extract_if(.., |(project, _)| is_meant(&project.listing)));
        let (projects, threads): (Vec<_>, Vec<_>) = removed.into_iter().unzip();
        threads.into_iter().flatten().for_each(Automatic::stop);
        projects
    }

    pub fn stop(&self) {
        let _changing = lock(&self.changing);
        self.stop_where(|_| true);
    }
}

fn save_on_tracking(project: &Project) -> Result<Arc<Recorded>> {
    let mut writer = project.writer();
    writer.history().claim_folder()?;
    writer.history().create_store()?;
    let has_snapshots = project.reader().is_ok_and(|reader| matches!(reader.head(), Ok(Some(_))));
    if !has_snapshots {
        writer.record(Search::EveryFolder, Line::Head, &Note::new(Kind::Initial, "Initial snapshot"))
    } else if project.session_id().is_some() {
        writer.save_aside(Search::EveryFolder)
    } else {
        writer.record(Search::EveryFolder, Line::Head, &Note::new(Kind::Automatic, "Tracking resumed"))
    }
}

fn delete_history(project: &Project) -> Result<()> {
    project.forget(Forget::History)?;
    project.location().delete()?;
    for mirror in project.set_aside_mirrors() {
        std::fs::remove_dir_all(&mirror).map_err(shadowlens_home::Error::io(&mirror))?;
    }
    Ok(())
}
