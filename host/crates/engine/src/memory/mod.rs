//! A project's memory, joined to the map and the history.

mod anchors;
mod briefing;
mod entries;
mod import;
mod mining;
mod store;
mod tied;

pub use mining::{Counting, MinedSteps, evidence};
use shadowlens_api::memory::{
    AddEntry, AmendEntry, EraseEntries, ExportMemory, GetBriefing, GetBriefingWithGit, GetConditions,
    GetTiedEntries, ImportMemory, RecallEntries, SumUpSession, SumUpSessionWithGit,
};
use shadowlens_api::route::Nothing;
use shadowlens_memory::now;
pub use store::ProjectMemory;
pub use tied::ToldEntries;

use crate::server::Routes;
use store::with_memory;

pub fn routes(routes: &mut Routes) {
    routes.on::<AddEntry>(entries::add);
    routes.on::<AmendEntry>(entries::amend);
    routes.on::<RecallEntries>(entries::recall);
    routes.on_call::<GetTiedEntries>(tied::tied);
    routes.on::<GetConditions>(|project, asked| {
        with_memory(project, |memory| Ok(memory.conditions(&asked.keys, now())))
    });
    routes.on::<GetBriefing>(|project, asked| briefing::briefing(project, asked, Counting::Snapshots));
    routes.on::<GetBriefingWithGit>(|project, asked| briefing::briefing(project, asked, Counting::OwnGitToo));
    routes
        .on::<SumUpSession>(|project, asked| briefing::session_summary(project, asked, Counting::Snapshots));
    routes.on::<SumUpSessionWithGit>(|project, asked| {
        briefing::session_summary(project, asked, Counting::OwnGitToo)
    });
    // These three work even if the project's folder or history is gone.
    routes.on::<ExportMemory>(|project, _| with_memory(project, |memory| Ok(memory.export())));
    routes.on::<ImportMemory>(import::import);
    routes.on::<EraseEntries>(|project, asked| {
        with_memory(project, |memory| Ok(memory.erase(&asked.ids)?)).map(|()| Nothing {})
    });
}
