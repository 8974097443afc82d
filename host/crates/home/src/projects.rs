//! Which projects there are, and who owns each.
//!
//! Invariant: a project has one owner. One that both lists name was adopted, and is the engine's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::Stored;
use crate::paths::Place;
use crate::{Error, Home, shadowgit};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Owner {
    Engine,
    ShadowGit,
}

/// An entry of either list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    pub path: String,
}

impl Listing {
    /// Names the project's files in the state folder.
    pub fn key(&self) -> String {
        Self::key_of(&self.path)
    }

    pub fn key_of(path: &str) -> String {
        crate::sha256_hex(path.as_bytes())[..32].to_owned()
    }

    pub fn root(&self) -> &Path {
        Path::new(&self.path)
    }
}

/// The engine's list. Only the engine writes it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct EngineProjects {
    pub projects: Vec<Listing>,
}

impl Stored for EngineProjects {
    const VERSION: u32 = 1;
}

impl EngineProjects {
    pub fn load(home: &Home) -> Result<Self, Error> {
        Ok(Self::read(&Self::path(home))?.unwrap_or_default())
    }

    pub fn save(&self, home: &Home) -> Result<(), Error> {
        self.write(&Self::path(home))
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

    /// The deepest project that holds `place`.
    pub fn holding(&self, place: &Place) -> Option<&Project> {
        self.projects.iter().filter(|project| project.place.holds(place)).max_by_key(|project| &project.place)
    }
}
