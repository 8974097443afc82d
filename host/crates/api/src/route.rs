//! What a route is. Each is declared once, as a type, beside its request and response.
//!
//! The guest's calls, the sandbox's grants, the engine's dispatch, the command line and the table in
//! `docs/api.md` all come from that declaration.

use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Route: 'static {
    const SPEC: Spec;
    /// The query of a GET, or the body of a POST.
    type Request: Serialize + DeserializeOwned;
    /// The fields of an answer with status 200.
    type Response: Serialize;

    /// Naming it for a route that no component can be granted does not compile.
    const GRANT: &str = Self::SPEC.grant.expect("no component can be granted this route");
}

/// What is known of a route without its types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spec {
    pub method: Method,
    pub path: &'static str,
    /// The name in a tool's `needs`. Routes that give the same power share one.
    pub grant: Option<&'static str>,
    pub writes: bool,
    pub scope: Scope,
    pub in_app: InApp,
    /// Past it the answer is 202, and the work goes on.
    pub patience: Option<Duration>,
    /// The names of its two types.
    pub takes: &'static str,
    pub answers: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Method {
    Get,
    Post,
}

/// What a route is about, and so how it is kept to the visible projects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    /// The project that `repoPath` names.
    Project,
    /// The answer's list of this name, whose rows have a `repoPath`.
    List(&'static str),
    /// The session that the body's `sessionId` names.
    Session,
    /// The engine as a whole.
    Engine,
}

/// Whether the ShadowGit app has the route too.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InApp {
    No,
    Yes,
    /// It answers at once or not at all.
    Quick,
}

/// For a route that may have to make a map first.
pub const MAP_PATIENCE: Duration = Duration::from_secs(50);

impl Spec {
    pub const fn get(path: &'static str) -> Self {
        Self {
            method: Method::Get,
            path,
            grant: None,
            writes: false,
            scope: Scope::Project,
            in_app: InApp::No,
            patience: None,
            takes: "",
            answers: "",
        }
    }

    pub const fn post(path: &'static str) -> Self {
        Self { method: Method::Post, ..Self::get(path) }
    }

    pub const fn grant(self, grant: &'static str) -> Self {
        Self { grant: Some(grant), ..self }
    }

    pub const fn writes(self) -> Self {
        Self { writes: true, ..self }
    }

    pub const fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    pub const fn in_app(self, in_app: InApp) -> Self {
        Self { in_app, ..self }
    }

    pub const fn patience(self, patience: Duration) -> Self {
        Self { patience: Some(patience), ..self }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Get => "GET",
            Self::Post => "POST",
        })
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path)
    }
}

/// A request or response with no fields.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Nothing {}

/// The field that every request about one project has.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InProject {
    pub repo_path: String,
}

/// Declares a module's routes, as `Name(Request) -> Response = spec;`, and lists them in its `ROUTES`.
macro_rules! routes {
    ($($(#[$doc:meta])* $name:ident($request:ty) -> $response:ty = $spec:expr;)*) => {
        $(
            $(#[$doc])*
            pub struct $name;

            impl $crate::route::Route for $name {
                const SPEC: $crate::route::Spec =
                    $crate::route::Spec { takes: stringify!($request), answers: stringify!($response), ..$spec };
                type Request = $request;
                type Response = $response;
            }
        )*

        pub(crate) const ROUTES: &[$crate::route::Spec] = &[$(<$name as $crate::route::Route>::SPEC),*];
    };
}
pub(crate) use routes;
