//! Which listing a folder is: one that is known at its path, one that has moved there, or a new one.

use std::path::Path;

use shadowlens_history::{Location, Standing, holds_store};
use shadowlens_home::Home;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{Catalog, EngineProjects, Listing, Storage};

use crate::failure::{Failure, Result};

/// Where the list says that a project's history is.
pub fn location(home: &Home, listing: &Listing) -> Location {
    let root = paths::real(listing.root());
    match listing.outside_store(home) {
        Some(store) => Location::outside(&root, store),
        None => Location::mirrored(&root, listing.mirror(home)),
    }
}

pub(super) fn has_history(home: &Home, listing: &Listing) -> bool {
    let location = location(home, listing);
    location.store_dir().is_dir() || location.lasting_dir().is_some_and(Path::is_dir)
}

/// The listing whose history lasts in this folder of the state folder.
pub(super) fn owner_of_history<'a>(
    home: &Home,
    list: &'a EngineProjects,
    folder: &str,
) -> Option<&'a Listing> {
    let place = Place::of(Path::new(folder));
    list.all().find(|listing| location(home, listing).lasting_dir().map(Place::of).as_ref() == Some(&place))
}

/// The listing that has left its path for `folder`.
pub fn moved_to<'a>(home: &Home, list: &'a EngineProjects, folder: &Path) -> Option<&'a Listing> {
    list.all().find(|listing| location(home, listing).has_moved_to(folder))
}

/// The listing that `root` already has, under this path or an earlier one.
pub(super) fn recognise<'a>(home: &Home, list: &'a EngineProjects, root: &Path) -> Option<&'a Listing> {
    let is_here =
        |listing: &&Listing| listing.is_at(root) && location(home, listing).standing() == Standing::Present;
    let with_history = list.all().filter(is_here).find(|listing| has_history(home, listing));
    with_history.or_else(|| moved_to(home, list, root)).or_else(|| list.all().find(is_here))
}

/// The listing whose history is meant by a project's path or a history's. The first release listed no
/// untracked projects.
pub fn to_delete(home: &Home, list: &EngineProjects, path: &str) -> Listing {
    let at_path = || list.all().filter(|listing| listing.is_at(Path::new(path)));
    let found = owner_of_history(home, list, path)
        .or_else(|| list.projects.iter().find(|listing| listing.is_at(Path::new(path))))
        .or_else(|| at_path().find(|listing| has_history(home, listing)));
    found.cloned().unwrap_or_else(|| Listing::new("", path))
}

/// A listing for `root`, which goes on from `known` if there is one.
pub(super) fn listing_for(
    home: &Home,
    list: &EngineProjects,
    root: &Path,
    known: Option<&Listing>,
    wants_in_project: bool,
) -> Result<Listing> {
    let path = root
        .to_str()
        .ok_or_else(|| Failure::bad_request("The folder's real path is not UTF-8. Rename it."))?;
    let mut listing = Listing::new(&root.file_name().unwrap_or_default().to_string_lossy(), path);
    if let Some(known) = known {
        listing.key = Some(known.key());
    } else if is_key_taken(home, list, &listing) {
        listing.key = Some(random_name(home)?);
    }
    listing.storage = match known.filter(|known| has_history(home, known)) {
        Some(known) => known.storage.clone(),
        None if wants_in_project || holds_store(root) || listing.mirror(home).is_dir() => Storage::InProject,
        None => Storage::StateFolder(random_name(home)?),
    };
    if wants_in_project && listing.outside_store(home).is_some() {
        return Err(Failure::bad_request(
            "This project's history is in the state folder already, and was left there. To start a new one in \
             the project, run `shadowlens untrack --delete` first.",
        ));
    }
    let main = Catalog::load(home)?.main_checkout_of(root).map(|(main, _)| main.listing.memory_key());
    listing.shared_memory = known.and_then(|known| known.shared_memory.clone()).or(main);
    Ok(listing)
}

/// A listing that gives `root` a history of the state folder that the list has lost.
pub(super) fn listing_for_unlisted(
    home: &Home,
    list: &EngineProjects,
    history: &str,
    root: &Path,
) -> Result<Listing> {
    let name = Path::new(history).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let listing =
        Listing { storage: Storage::StateFolder(name), ..listing_for(home, list, root, None, false)? };
    let kept = location(home, &listing);
    if Place::of(&kept.store_dir()) != Place::of(Path::new(history)) || kept.lasting_reader().is_none() {
        return Err(Failure::bad_request(format!(
            "{history:?} is not a history that is kept. `shadowlens doctor` names those."
        )));
    }
    Ok(listing)
}

/// By a project that had this path earlier.
fn is_key_taken(home: &Home, list: &EngineProjects, new: &Listing) -> bool {
    list.all().any(|listing| listing.key() == new.key())
        || location(home, new).standing() == Standing::Replaced
}

pub(super) fn random_name(home: &Home) -> Result<String> {
    Ok(shadowlens_home::random_hex().map_err(shadowlens_home::Error::io(home.dir()))?)
}
