//! What the memory tools share: judging reopen rules and risk, and the wording of entries.

pub mod briefing;
mod conditions;
pub mod pulse;
pub mod reviews;
pub mod text;
pub mod tied;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use shadowlens_api::route::Route;

use crate::app::{self, AppError};
use crate::host::{Host, Project};

pub fn now(host: &dyn Host) -> Timestamp {
    Timestamp::from_second(host.now()).unwrap_or_default()
}

/// Asks the twin of `R` that reads the project's own git too, if the policy allows that one.
pub fn ask_widest<R, WithGit>(
    host: &dyn Host,
    project: &Project,
    request: &R::Request,
) -> Result<R::Response, AppError>
where
    R: Route<Response: DeserializeOwned>,
    WithGit: Route<Request = R::Request, Response = R::Response>,
{
    if host.holds(WithGit::GRANT) {
        app::ask::<WithGit>(host, project, request)
    } else {
        app::ask::<R>(host, project, request)
    }
}
