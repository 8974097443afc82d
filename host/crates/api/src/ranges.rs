//! From the names that a person gives the ends of a range to its snapshots. Under `/git` they may be commits of the
//! project's own git, which are then copied into the history.

use serde::{Deserialize, Serialize};

use crate::Listed;
use crate::lens::Range;
use crate::route::{MAP_PATIENCE, Spec, routes};

routes! {
    FindRange(RangeNames) -> FoundRange = Spec::post("/lens/range").grant("app.lens");
    FindRangeWithGit(RangeNames) -> FoundRange =
        Spec::post("/git/lens/range").grant("app.git.lens").patience(MAP_PATIENCE);
}

/// Before a name, it means the project's own git even if a snapshot is called so.
pub const GIT_PREFIX: &str = "git:";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RangeNames {
    /// Empty for the start of history. Default: just before `head`. It may name both ends, as `main...HEAD` does.
    pub base: Option<String>,
    /// Default: the files as they are.
    pub head: Option<String>,
    /// Seconds east of UTC, for a time that names no zone.
    pub utc_offset: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FoundRange {
    pub range: Range,
    /// If an end is a commit of the project's own git.
    pub commits: Option<Commits>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commits {
    /// The hash of each end that is a commit. The base is where the head left it.
    pub base: Option<String>,
    pub head: Option<String>,
    /// How many files differ from the commit that is checked out, if the range ends there or at the files as they are.
    pub uncommitted: u64,
    /// Files that the commits change, and that no snapshot may hold.
    pub kept_back: Listed<String>,
}

/// The work after a range that was not asked for by name.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct NewerWork {
    pub checkpoints: u64,
    pub files: u64,
}
