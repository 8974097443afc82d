//! The past as people ask about it: the log, diffs, moments, ranges, blame, and the history of a file or symbol.

mod blame;
mod changelog;
mod changes;
mod diff;
mod file_text;
mod log;
mod moments;
mod ranges;
mod renames;
mod since;
mod successors;
mod trail;
mod turn_names;

pub use blame::blame_at;
pub use changes::{file_change, is_among, stamp};
pub use file_text::text_of;
#[cfg(any(fuzzing, test))]
pub use moments::parse_time;
pub use moments::{Moment, moment, snapshot_at};
pub use ranges::asked_span;
pub use renames::same_file;
use shadowlens_api::browsing::GetFileText;
use shadowlens_api::history::GetHistory;
use shadowlens_api::timeline::{GetDiff, GetLog, GetRanges, GetRevision};
use shadowlens_api::turns::GetBlame;
pub use turn_names::{Asker, named_turn};

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<GetLog>(log::log);
    routes.on::<GetBlame>(blame::blame);
    routes.on::<GetFileText>(file_text::file_text);
    routes.on::<GetDiff>(diff::diff);
    routes.on::<GetRanges>(ranges::named);
    routes.on::<GetHistory>(changelog::changelog);
    // An open page is no activity: it must not keep an idle session alive.
    routes.on_call::<GetRevision>(|call, _| Ok(log::revision(&*call.project_unnoticed()?)));
}
