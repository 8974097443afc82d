//! Everything that a component can be granted. What is not in this file cannot be: engine
//! administration (track, untrack, stop, purge) has no entry.

use std::fmt;
use std::time::Duration;

use crate::bindings::app::Method;

pub const GIT_READ: &str = "git.read";
pub const OWN_GIT_READ: &str = "git.own.read";
pub const OWN_GIT_WRITE: &str = "git.own.write";
pub const GIT_GRANTS: [&str; 3] = [GIT_READ, OWN_GIT_READ, OWN_GIT_WRITE];

pub struct Route {
    /// The name in a tool's `needs`.
    pub grant: &'static str,
    pub method: Method,
    pub path: &'static str,
    pub scope: Scope,
    pub writes: bool,
    /// The ShadowGit app answers this at once or not at all.
    quick_in_app: bool,
}

/// How a route is kept to the visible projects.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The host names the project.
    Project,
    /// The answer's list of this name is filtered by `repoPath`.
    List(&'static str),
    /// The body's `sessionId` must be a session of a visible project.
    Session,
}

pub const ACTIVE_SESSIONS: Route =
    Route::get("app.session.active", "/session/active").listing("sessions").quick();

pub static ROUTES: &[Route] = &[
    Route::get("app.projects", "/projects").listing("projects"),
    ACTIVE_SESSIONS,
    Route::post("app.session.start", "/session/start").writing().quick(),
    Route { scope: Scope::Session, ..Route::post("app.session.end", "/session/end").writing() },
    Route::post("app.checkpoint", "/checkpoint").writing(),
    Route::get("app.map", "/map"),
    Route::post("app.map.context", "/map/context"),
    Route::get("app.lens", "/lens"),
    Route::post("app.lens.words", "/lens/words").writing(),
    Route::post("app.restore", "/restore").writing(),
    Route::get("app.changes", "/changes"),
    Route::get("app.history", "/history"),
    Route::post("app.rules.file", "/rules/file"),
    Route::post("app.rules.names", "/rules/names"),
    Route::post("app.rules.links", "/rules/links"),
    Route::post("app.rules.evidence", "/rules/evidence"),
    Route::post("app.git.rules.links", "/git/rules/links"),
    Route::post("app.memory.add", "/memory/add").writing(),
    Route::post("app.memory.amend", "/memory/amend").writing(),
    Route::post("app.memory.recall", "/memory/recall"),
    Route::post("app.memory.conditions", "/memory/conditions"),
    Route::post("app.memory.brief", "/memory/brief"),
    Route::post("app.git.memory.brief", "/git/memory/brief"),
    Route::post("app.memory.session", "/memory/session").writing(),
    Route::post("app.git.memory.session", "/git/memory/session").writing(),
    Route::post("app.files", "/files"),
    Route::post("app.search", "/search"),
    Route::post("app.pack.read", "/pack/read"),
    Route::post("app.pack.write", "/pack/write").writing(),
    Route::post("app.git.pack.read", "/git/pack/read"),
    Route::post("app.git.pack.write", "/git/pack/write").writing(),
];

impl Route {
    /// Under the minute after which MCP clients give up.
    pub const DEADLINE: Duration = Duration::from_secs(58);

    const fn get(grant: &'static str, path: &'static str) -> Self {
        Self { grant, method: Method::Get, path, scope: Scope::Project, writes: false, quick_in_app: false }
    }

    const fn post(grant: &'static str, path: &'static str) -> Self {
        Self { method: Method::Post, ..Self::get(grant, path) }
    }

    const fn writing(self) -> Self {
        Self { writes: true, ..self }
    }

    const fn quick(self) -> Self {
        Self { quick_in_app: true, ..self }
    }

    const fn listing(self, list: &'static str) -> Self {
        Self { scope: Scope::List(list), ..self }
    }

    /// Matches the exact spelling only, so there is no path to normalise and none to get wrong.
    pub fn find(method: Method, path: &str) -> Option<&'static Self> {
        ROUTES.iter().find(|route| route.method == method && route.path == path)
    }

    pub fn deadline_in_app(&self) -> Duration {
        if self.quick_in_app { Duration::from_secs(3) } else { Self::DEADLINE }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method.verb(), self.path)
    }
}

impl Method {
    pub fn verb(self) -> reqwest::Method {
        match self {
            Self::Get => reqwest::Method::GET,
            Self::Post => reqwest::Method::POST,
        }
    }
}

/// The grants that one call holds.
#[derive(Debug, Clone, Default)]
pub struct Grants(pub Vec<&'static str>);

impl Grants {
    pub fn check(&self, grant: &str) -> Result<(), String> {
        if self.0.contains(&grant) {
            Ok(())
        } else {
            Err(format!(
                "This call does not hold the grant {grant}. `shadowlens audit` shows what each tool is given."
            ))
        }
    }
}
