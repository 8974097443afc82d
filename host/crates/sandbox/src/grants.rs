//! Everything that a component can be granted: git, and the routes that `api` declares with a grant.
//! Engine administration (track, untrack, stop, purge) has none.

use std::time::Duration;

use shadowlens_api::route::{InApp, Method, Spec};

use crate::bindings::app;

pub const GIT_READ: &str = "git.read";
pub const OWN_GIT_READ: &str = "git.own.read";
pub const OWN_GIT_WRITE: &str = "git.own.write";
pub const GIT_GRANTS: [&str; 3] = [GIT_READ, OWN_GIT_READ, OWN_GIT_WRITE];

/// Under the minute after which MCP clients give up.
pub const DEADLINE: Duration = Duration::from_secs(58);
const QUICK_DEADLINE: Duration = Duration::from_secs(3);

/// The routes that can be granted, each with its grant.
pub fn routes() -> impl Iterator<Item = (&'static Spec, &'static str)> + Clone {
    shadowlens_api::all_routes().filter_map(|route| Some((route, route.grant?)))
}

/// Matches the exact spelling only, so there is no path to normalise and none to get wrong.
pub fn find_route(method: app::Method, path: &str) -> Option<(&'static Spec, &'static str)> {
    let method = match method {
        app::Method::Get => Method::Get,
        app::Method::Post => Method::Post,
    };
    routes().find(|(route, _)| route.method == method && route.path == path)
}

pub fn deadline_in_app(route: &Spec) -> Duration {
    if route.in_app == InApp::Quick { QUICK_DEADLINE } else { DEADLINE }
}

#[derive(Debug, thiserror::Error)]
#[error("This call does not hold the grant {0}. `shadowlens audit` shows what each tool is given.")]
pub struct NotHeld(String);

/// The grants that one call holds.
#[derive(Debug, Clone, Default)]
pub struct Grants(pub Vec<&'static str>);

impl Grants {
    pub fn check(&self, grant: &str) -> Result<(), NotHeld> {
        if self.0.contains(&grant) { Ok(()) } else { Err(NotHeld(grant.to_owned())) }
    }
}
