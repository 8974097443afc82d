//! Which projects there are, and who owns each.
//!
//! Invariant: a project has one owner. One that both lists name was adopted, and is the engine's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::Stored;
use crate::paths::Place;
use crate::worktrees::Worktree;
use crate::{Error, Home, shadowgit};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    Engine,
    ShadowGit,
}

/// An entry of either list.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    pub path: String,
    /// Without one, it comes from the path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default)]
    pub storage: Storage,
    /// For a linked worktree: the key of its main checkout.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_memory: Option<String>,
}

/// Where a history is. Each name is that of a folder in `histories`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Storage {
    #[default]
    InProject,
    /// In the project, and partly copied out.
    Leaving(String),
    /// In the state folder, and not yet removed from the project.
    Arrived(String),
    StateFolder(String),
}

impl Listing {
    pub fn new(name: &str, path: &str) -> Self {
        let (name, path) = (name.to_owned(), path.to_owned());
        Self { name, path, key: None, storage: Storage::InProject, shared_memory: None }
    }

    /// Names the project's files in the state folder. It stays the same when the project moves.
    pub fn key(&self) -> String {
        self.key.clone().unwrap_or_else(|| Self::key_of(&self.path))
    }

    pub fn memory_key(&self) -> String {
        self.shared_memory.clone().unwrap_or_else(|| self.key())
    }

    pub fn key_of(path: &str) -> String {
        crate::sha256_hex(path.as_bytes())[..32].to_owned()
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.path)
    }

    pub fn is_at(&self, folder: &Path) -> bool {
        Place::of(self.root()) == Place::of(folder)
    }

    /// `None` if the history is in the project.
    pub fn outside_store(&self, home: &Home) -> Option<PathBuf> {
        match &self.storage {
            Storage::InProject | Storage::Leaving(_) => None,
            Storage::Arrived(name) | Storage::StateFolder(name) => Some(home.file("histories").join(name)),
        }
    }

    /// Only a history in the project has one.
    pub fn mirror(&self, home: &Home) -> PathBuf {
        home.file("mirrors").join(self.key())
    }
}

/// The engine's list. Only the engine writes it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EngineProjects {
    pub projects: Vec<Listing>,
    /// Those that were untracked, or whose path another project took. The newest comes first.
    #[serde(default)]
    pub former: Vec<Listing>,
}

impl Stored for EngineProjects {
    const VERSION: u32 = 2;
}

impl EngineProjects {
    pub fn load(home: &Home) -> Result<Self, Error> {
        Ok(Self::read(&Self::path(home))?.unwrap_or_default())
    }

    pub fn save(&self, home: &Home) -> Result<(), Error> {
        self.write(&Self::path(home))
    }

    pub fn all(&self) -> impl Iterator<Item = &Listing> {
        self.projects.iter().chain(&self.former)
    }

    /// Replaces the listing that has this key.
    pub fn update(&mut self, listing: &Listing) {
        let all = self.projects.iter_mut().chain(&mut self.former);
        all.filter(|known| known.key() == listing.key()).for_each(|known| *known = listing.clone());
    }

    /// Lists it as tracked, in place of any other at its path.
    pub fn enter(&mut self, listing: &Listing) {
        let key = listing.key();
        let others = self.projects.extract_if(.., |other| other.key() != key && other.is_at(listing.root()));
        self.former.splice(..0, others);
        self.former.retain(|other| other.key() != key);
        self.update(listing);
        if self.projects.iter().all(|other| other.key() != key) {
            self.projects.push(listing.clone());
        }
    }

    pub fn retire(&mut self, key: &str) {
        self.former.splice(..0, self.projects.extract_if(.., |listing| listing.key() == key));
    }

    fn path(home: &Home) -> PathBuf {
        home.file("projects.json")
    }
}

#[derive(Debug, Clone)]
pub struct Project {
    pub listing: Listing,
    pub owner: Owner,
    pub place: Place,
}

/// Both lists as they are now.
#[derive(Debug, Clone)]
pub struct Catalog {
    /// The ShadowGit app's, then the engine's.
    pub projects: Vec<Project>,
    /// Those worth asking about sessions.
    pub owners: Vec<Owner>,
}

impl Catalog {
    pub fn load(home: &Home) -> Result<Self, Error> {
        let owned_by =
            |owner| move |listing: Listing| Project { place: Place::of(listing.root()), listing, owner };
        let ours: Vec<_> =
            EngineProjects::load(home)?.projects.into_iter().map(owned_by(Owner::Engine)).collect();
        let repos = shadowgit::repos()?;
        let app_installed = repos.is_some();
        let mut projects: Vec<_> = repos.into_iter().flatten().map(owned_by(Owner::ShadowGit)).collect();
        projects.retain(|theirs| ours.iter().all(|project| project.place != theirs.place));

        // Once every project is adopted, the closed app is nothing to report.
        let app_in_use = !projects.is_empty() || (app_installed && ours.is_empty());
        let owners = [app_in_use.then_some(Owner::ShadowGit), (!ours.is_empty()).then_some(Owner::Engine)];
        projects.extend(ours);
        Ok(Self { projects, owners: owners.into_iter().flatten().collect() })
    }

    /// The project that `place` belongs to. A linked worktree is no part of a project around it.
    pub fn holding(&self, place: &Place) -> Option<&Project> {
        let worktree = Worktree::around(place.path()).map(|worktree| Place::of(&worktree.root));
        self.around(place).filter(|project| worktree.is_none_or(|worktree| worktree.holds(&project.place)))
    }

    /// The deepest project at or above `place`.
    pub fn around(&self, place: &Place) -> Option<&Project> {
        self.projects.iter().filter(|project| project.place.holds(place)).max_by_key(|project| &project.place)
    }

    /// For a folder in a linked worktree: the engine's project that has the same folder of the main
    /// checkout, and the root that stands for it in the worktree.
    pub fn main_checkout_of(&self, folder: &Path) -> Option<(&Project, PathBuf)> {
        let worktree = Worktree::around(folder)?;
        let main = worktree.main()?;
        let same_folder = main.join(folder.strip_prefix(&worktree.root).ok()?);
        let project = self.holding(&Place::of(&same_folder)).filter(|found| found.owner == Owner::Engine)?;
        Some((project, worktree.counterpart_of(project.listing.root()).unwrap_or(worktree.root)))
    }
}
