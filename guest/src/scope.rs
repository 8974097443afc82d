//! The inputs that choose among a project's files.

use schemars::JsonSchema;
use serde::Deserialize;
use shadowlens_api::inspect::{self as api, At};

use crate::host::Host;
use crate::paging::Paging;
use crate::text::say;

/// Leaves room for the words around it.
pub const READ_CHARS: usize = crate::size::MAX_CHARS - 3000;

#[derive(Deserialize, JsonSchema)]
pub struct Scope {
    /// A file or folder.
    pub path: Option<String>,
    /// A glob, such as *.py or src/**/index.ts. A leading ! excludes.
    #[schemars(length(min = 1))]
    pub pattern: Option<String>,
    #[serde(flatten)]
    pub moment: Moment,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Deserialize, JsonSchema)]
pub struct Moment {
    /// A snapshot, time, checkpoint title or "session start". Default: now.
    #[schemars(length(min = 1))]
    pub at: Option<String>,
}

impl Moment {
    pub fn query(&self, host: &dyn Host) -> At {
        At {
            at: self.at.as_deref().map(|at| crate::times::moment(host, at)),
            utc_offset: host.utc_offset(host.now()),
        }
    }
}

impl Scope {
    pub fn query(&self, host: &dyn Host, default_limit: u32) -> api::Scope {
        api::Scope {
            path: self.path.clone(),
            pattern: self.pattern.clone(),
            limit: self.paging.limit.unwrap_or(default_limit) as usize,
            offset: self.paging.offset.unwrap_or(0) as usize,
            at: self.moment.query(host),
        }
    }
}

/// Says that a list goes on, if it does.
pub fn say_rest(text: &mut String, offset: u64, shown: usize, total: u64) {
    let next = offset + shown as u64;
    if next < total {
        say!(
            text,
            "[Cut: {shown} of {total} shown. Narrow it with `path` or `pattern`, or pass offset {next}.]"
        );
    } else if shown == 0 && total > 0 {
        say!(text, "[The list ends at {total}. Give a lower `offset`.]");
    }
}
