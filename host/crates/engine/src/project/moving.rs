//! `track --move`: takes a history out of its project.
//!
//! Invariant: at every moment the list names a whole copy, and any other copy that may exist. So a kill
//! loses nothing, and the next start removes what is left over.

use shadowlens_history::{copy_store, remove_old_store};
use shadowlens_home::Home;
use shadowlens_home::projects::{EngineProjects, Listing, Storage};

use super::identity::{location, random_name};
use super::state::Project;
use super::writer::Search;
use crate::failure::Result;
use crate::lock::lock;

pub(super) fn move_out(project: &Project, listing: &Listing) -> Result<()> {
    let (home, mut writer) = (&project.home, project.writer());
    let _no_repack = lock(&project.repacking);
    let listing = settle(home, listing)?;
    if listing.storage != Storage::InProject {
        return Ok(());
    }
    let name = random_name(home)?;
    let leaving = save(home, &listing, Storage::Leaving(name.clone()))?;
    let arrived = Listing { storage: Storage::Arrived(name), ..listing };
    if let Err(error) = copy_store(&location(home, &leaving), &location(home, &arrived)) {
        settle(home, &leaving)?;
        return Err(error.into());
    }
    save(home, &arrived, arrived.storage.clone())?;
    writer.relocate(location(home, &arrived));
    settle(home, &arrived)?;
    writer.save_aside(Search::EveryFolder).map(drop)
}

/// Removes the copy that does not count, if a move left one.
pub(super) fn settle(home: &Home, listing: &Listing) -> Result<Listing> {
    let kept = |storage| location(home, &Listing { storage, ..listing.clone() });
    match &listing.storage {
        Storage::Leaving(name) => {
            kept(Storage::StateFolder(name.clone())).delete()?;
            save(home, listing, Storage::InProject)
        }
        Storage::Arrived(name) => {
            remove_old_store(&kept(Storage::InProject), &location(home, listing))?;
            save(home, listing, Storage::StateFolder(name.clone()))
        }
        Storage::InProject | Storage::StateFolder(_) => Ok(listing.clone()),
    }
}

fn save(home: &Home, listing: &Listing, storage: Storage) -> Result<Listing> {
    let (mut list, listing) = (EngineProjects::load(home)?, Listing { storage, ..listing.clone() });
    list.update(&listing);
    list.save(home)?;
    Ok(listing)
}
