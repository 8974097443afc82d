//! The one list of the rooms, and the three ways to serve them.

use std::path::Path;

use shadowlens_api::turns::Event;
use shadowlens_history::Reader;
use shadowlens_home::Home;
use shadowlens_home::endpoint::Endpoint;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::project::{Feature, Origin, OwnBranch, Registry};
use crate::server::{self, Engine, Routes};
use crate::{code, inspect, memory, released, restore, review, sessions, timeline};

fn routes() -> Routes {
    let rooms = [
        server::routes,
        sessions::routes,
        code::routes,
        timeline::routes,
        restore::routes,
        review::routes,
        memory::routes,
        inspect::routes,
        released::routes,
    ];
    let mut routes = Routes::default();
    rooms.iter().for_each(|add| add(&mut routes));
    routes
}

fn features(home: &Home, listing: &Listing, origin: &Origin) -> Vec<Box<dyn Feature>> {
    vec![
        Box::new(sessions::SessionBook::new(home, listing)),
        Box::new(sessions::turns::TurnBook::new(home, listing)),
        Box::new(code::Maps::new(home, listing, origin)),
        Box::new(restore::Journal::new(home, listing)),
        Box::new(restore::PrivateCopies::new(home, listing)),
        Box::new(review::Comments::new(home, listing)),
        Box::new(review::DocsBook::new(home, listing)),
        Box::new(review::ViewedMarks::new(home, listing)),
        Box::new(memory::ProjectMemory::default()),
        Box::new(memory::ToldEntries::default()),
        Box::new(memory::MinedSteps::default()),
        Box::new(code::LastTexts::default()),
        Box::new(code::RecentFiles::default()),
        Box::new(inspect::LastListing::default()),
        Box::new(inspect::Packs::new(home, listing)),
    ]
}

/// Serves the tracked projects until it is told to stop. Returns at once if another engine has this state folder.
pub async fn run(home: Home) -> Result<()> {
    server::run_daemon(&home, || Ok(Engine::new(Registry::start(&home, features)?, routes()))).await
}

/// Serves a folder as it is on disk, for one check. It writes nothing, and ends with the process.
pub async fn serve_checkout(home: &Home, listing: Listing) -> Result<Endpoint> {
    let projects = Registry::of_one(home, listing, Origin::Folder, features);
    // The map is made while the caller loads its component.
    for project in projects.all() {
        std::thread::spawn(move || code::present(&project, None).map(drop));
    }
    server::serve_until_exit(Engine::new(projects, routes())).await
}

/// Serves what `head` adds to `base` in the project's own git, as a pull request shows it. It too writes nothing.
pub async fn serve_commits(home: &Home, listing: Listing, base: &str, head: &str) -> Result<Endpoint> {
    let (reader, base, head) = Reader::of_own_branch(Path::new(&listing.path), base, head)?;
    let origin = Origin::Commits(Box::new(OwnBranch::new(reader, base, head)));
    server::serve_until_exit(Engine::new(Registry::of_one(home, listing, origin, features), routes())).await
}

/// For a hook that got no answer in time: the engine records the event when it next hears of the project.
pub fn keep_for_later(home: &Home, event: Event) -> Result<()> {
    sessions::turns::keep_for_later(home, event)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_declared_route_has_one_handler() {
        let mut served = Vec::from_iter(super::routes().specs().map(ToString::to_string));
        let mut declared = Vec::from_iter(shadowlens_api::all_routes().map(ToString::to_string));
        served.sort();
        declared.sort();
        declared.dedup();
        assert_eq!(served, declared);
    }
}
