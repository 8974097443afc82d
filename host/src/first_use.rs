//! Folders that are tracked at first use without being asked for: a linked worktree of a tracked
//! project, and a tracked project that has moved.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shadowlens_engine::{location, moved_to};
use shadowlens_history::Standing;
use shadowlens_home::Home;
use shadowlens_home::paths::Place;
use shadowlens_home::projects::{Catalog, EngineProjects};

use crate::commands::tracking::opt_out;

/// Whether `folder` belongs to a listed project, and not to another that has taken its path.
pub fn is_tracked(home: &Home, catalog: &Catalog, folder: &Path) -> bool {
    let project = catalog.holding(&Place::of(folder));
    project.is_some_and(|project| location(home, &project.listing).standing() != Standing::Replaced)
}

/// The root to track before acting in `folder`, if there is one.
pub fn root_to_track(home: &Home, folder: &Path) -> Result<Option<PathBuf>> {
    let (catalog, list) = (Catalog::load(home)?, EngineProjects::load(home)?);
    let has_moved_here = |root: &&Path| {
        !catalog
            .projects
            .iter()
            .any(|project| project.listing.root() == *root && is_tracked(home, &catalog, root))
            && moved_to(home, &list, root).is_some_and(|listing| !opt_out(home, listing.root()).exists())
    };
    let worktree = || {
        let (_, root) = catalog.main_checkout_of(folder)?;
        (root.is_dir() && !is_tracked(home, &catalog, folder)).then_some(root)
    };
    let root = folder.ancestors().find(has_moved_here).map(Path::to_owned).or_else(worktree);
    Ok(root.filter(|root| !opt_out(home, root).exists()))
}
