//! What keeps the page's timeline current: `POST /admin/pulse` and `POST /admin/ranges`.

use serde::{Deserialize, Serialize};

use crate::lens::Range;

#[derive(Debug, Serialize, Deserialize)]
pub struct Pulse {
    /// Changes with every snapshot, session and written word.
    pub revision: String,
    /// Why snapshots fail, if they do.
    pub error: Option<String>,
}

/// The ranges that people ask for by name. Each ends with the files as they are, or where its session ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct NamedRanges {
    /// The last session if nothing came after it, else the work since the last checkpoint, else that checkpoint.
    pub latest: Range,
    pub checkpoint: Range,
    pub today: Range,
    pub session: Option<Range>,
}
