//! The past as people ask about it: the log, diffs, moments, ranges, blame, and the history of a file or symbol.

mod before_tracking;
mod blame;
mod blame_commits;
mod changelog;
mod changes;
mod diff;
mod file_text;
mod log;
mod moments;
mod range_names;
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
pub use ranges::{asked_span, newer_work, work_so_far};
pub use renames::same_file;
use shadowlens_api::browsing::GetFileText;
use shadowlens_api::history::{GetHistory, GetHistoryWithGit};
use shadowlens_api::ranges::{FindRange, FindRangeWithGit};
use shadowlens_api::timeline::{GetDiff, GetLog, GetRanges, GetRevision};
use shadowlens_api::turns::GetBlame;
pub use turn_names::{Asker, named_turn};

use crate::server::Routes;

/// Whether a route's grant lets it read the project's own git.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Snapshots,
    OwnGitToo,
}

pub fn routes(routes: &mut Routes) {
    routes.on::<GetLog>(log::log);
    routes.on::<GetBlame>(blame::blame);
    routes.on::<GetFileText>(file_text::file_text);
    routes.on::<GetDiff>(diff::diff);
    routes.on::<GetRanges>(ranges::named);
    routes.on::<GetHistory>(|project, asked| changelog::changelog(project, asked, Reach::Snapshots));
    routes.on::<GetHistoryWithGit>(|project, asked| changelog::changelog(project, asked, Reach::OwnGitToo));
    routes.on::<FindRange>(|project, asked| range_names::find(project, &asked, Reach::Snapshots));
    routes.on::<FindRangeWithGit>(|project, asked| range_names::find(project, &asked, Reach::OwnGitToo));
    // An open page is no activity: it must not keep an idle session alive.
    routes.on_call::<GetRevision>(|call, _| Ok(log::revision(&*call.project_unnoticed()?)));
}
