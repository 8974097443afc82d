//! A folder as it is on disk, served to the tools for one command. It need not be tracked.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shadowlens_home::Home;
use shadowlens_home::paths::Place;
use shadowlens_home::projects::{Catalog, Listing};
use shadowlens_sandbox::Sandbox;

use crate::cli::Serving;

pub struct Checkout {
    pub sandbox: Sandbox,
    /// For a tool's `repo`.
    pub name: String,
}

impl Checkout {
    pub async fn serve(home: Home, serving: &Serving, root: &Path) -> Result<Self> {
        let project = Listing::new("checkout", &root.to_string_lossy());
        let endpoint = shadowlens_engine::serve_checkout(&home, project.clone()).await?;
        Ok(Self {
            name: project.name.clone(),
            sandbox: serving.sandbox(home)?.for_checkout(project, endpoint),
        })
    }
}

/// The top of the working tree of the project's own git.
pub fn repository_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|top| top.join(".git").exists())
}

/// The tracked project or the repository around a folder, whichever is nearer, else the folder itself.
pub fn root_around(home: &Home, folder: &Path) -> Result<PathBuf> {
    let catalog = Catalog::load(home)?;
    let tracked = catalog.holding(&Place::of(folder)).map(|project| project.listing.root());
    let nearest =
        tracked.into_iter().chain(repository_around(folder)).max_by_key(|root| root.as_os_str().len());
    Ok(nearest.unwrap_or(folder).to_owned())
}
