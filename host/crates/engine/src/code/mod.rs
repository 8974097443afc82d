//! Maps, context, and the facts behind the Lens, breaks and rules.

mod breaks;
mod context;
mod draft;
mod map_cache;
mod maps;
mod mentions;
mod picks;
mod present;
mod recent;
mod rules;
mod rules_file;
mod sources;
mod span;
mod surroundings;
mod warming;

pub use breaks::break_facts;
pub use context::{as_of, context, map};
pub use maps::Maps;
pub use mentions::LastTexts;
pub use picks::of_span as test_facts;
pub use present::present;
pub use recent::RecentFiles;
pub use rules::link_facts;
pub use rules_file::on_disk as rules_on_disk;
use shadowlens_api::browsing::{FindSymbols, GetFileGraph};
use shadowlens_api::map::{GetContextFacts, GetMapFacts};
use shadowlens_api::picks::GetTestFactsSinceCommit;
use shadowlens_api::rules::{GetLinkFacts, GetLinks, GetLinksSinceCommit, GetMeanings, GetRulesFile};
pub use sources::{Blobs, content_of};
pub use span::Span;
pub use warming::refuse_long_wait;

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<GetMapFacts>(map);
    routes.on::<GetContextFacts>(context::with_mentions);
    routes.on::<GetFileGraph>(|project, _| Ok(present(project, None)?.map.file_graph()));
    routes.on::<FindSymbols>(|project, asked| Ok(present(project, None)?.map.symbols_like(&asked.text)));
    routes.on::<GetRulesFile>(rules::file);
    routes.on::<GetMeanings>(rules::meanings);
    routes.on::<GetLinks>(rules::links);
    routes.on::<GetLinksSinceCommit>(rules::links_since_commit);
    routes.on::<GetLinkFacts>(link_facts);
    routes.on::<GetTestFactsSinceCommit>(picks::since_commit);
}
