//! What the user allows a component to do.

use shadowlens_home::paths::Place;

use crate::grants::{GIT_READ, Grants, ROUTES};
use crate::limits::Limits;
use crate::manifest::{DEFAULT_TOOLSET, Tool};

pub struct Policy {
    pub toolsets: Vec<String>,
    pub(crate) limits: Limits,
}

/// How a tool's needs fare under the policy.
pub(crate) struct Verdict {
    pub grants: Grants,
    /// Needs that the policy does not give. A tool with any is not offered.
    pub refused: Vec<String>,
}

impl Policy {
    pub fn new(toolsets: Option<Vec<String>>) -> Self {
        Self {
            toolsets: toolsets.unwrap_or_else(|| vec![DEFAULT_TOOLSET.to_owned()]),
            limits: Limits::default(),
        }
    }

    pub fn shows(&self, _project: &Place) -> bool {
        true
    }

    pub(crate) fn shows_every_project(&self) -> bool {
        true
    }

    pub(crate) fn judge(&self, tool: &Tool) -> Verdict {
        let mut verdict = Verdict { grants: Grants::default(), refused: Vec::new() };
        for need in &tool.needs {
            match ROUTES.iter().find(|route| route.grant == need) {
                Some(route) if route.writes && tool.is_read_only() => {}
                Some(route) => verdict.grants.0.push(route.grant),
                None if need == GIT_READ => verdict.grants.0.push(GIT_READ),
                None => verdict.refused.push(need.clone()),
            }
        }
        verdict
    }
}
