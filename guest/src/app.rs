//! Typed requests to a project's owner, and the wording of their failures.

use serde::Serialize;
use serde::de::DeserializeOwned;
use shadowlens_api::UNKNOWN_ROUTE;
use shadowlens_api::sessions::{ActiveSession, ActiveSessions};

use crate::host::{Host, Owner, Project, Recipient, Request, Response, SendError};
use crate::text::{cut, one_line};
use crate::{Failure, tool};

const MAX_ERROR_CHARS: usize = 2000;

pub struct AppError {
    owner: Owner,
    pub cause: Cause,
}

pub enum Cause {
    Send(SendError),
    Refused(Response),
    UnknownShape(String),
}

impl<'a> From<&'a Project> for Recipient<'a> {
    fn from(project: &'a Project) -> Self {
        Self::Project(project)
    }
}

impl From<Owner> for Recipient<'_> {
    fn from(owner: Owner) -> Self {
        Self::Owner(owner)
    }
}

/// The body of an answer with status 200.
pub struct Reply {
    owner: Owner,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, AppError> {
        parse(&self.body).map_err(|cause| self.unknown_shape(cause))
    }

    pub fn unknown_shape(&self, cause: String) -> AppError {
        AppError { owner: self.owner, cause: Cause::UnknownShape(cause) }
    }
}

/// All JSON goes through `from_str`, so that the component holds one parser for each type.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, String> {
    serde_json::from_str(&String::from_utf8_lossy(body)).map_err(|error| error.to_string())
}

/// `query` is a struct of strings and numbers. Fields that are `None` are left out.
pub fn get<'a>(
    host: &dyn Host,
    to: impl Into<Recipient<'a>>,
    route: &str,
    query: &impl Serialize,
) -> Result<Reply, AppError> {
    let fields: serde_json::Map<_, _> = serde_json::from_str(&tool::json(query)).unwrap_or_default();
    let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
    let query =
        fields.map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    send(host, to.into(), Request { route, query: query.collect(), body: None })
}

pub fn post<'a>(
    host: &dyn Host,
    to: impl Into<Recipient<'a>>,
    route: &str,
    body: &impl Serialize,
) -> Result<Reply, AppError> {
    send(host, to.into(), Request { route, query: Vec::new(), body: Some(tool::json(body)) })
}

fn send(host: &dyn Host, to: Recipient<'_>, request: Request<'_>) -> Result<Reply, AppError> {
    let owner = match to {
        Recipient::Project(project) => project.owner,
        Recipient::Owner(owner) => owner,
    };
    match host.send(to, request) {
        Ok(Response { status: 200, body }) => Ok(Reply { owner, body }),
        Ok(response) => Err(AppError { owner, cause: Cause::Refused(response) }),
        Err(error) => Err(AppError { owner, cause: Cause::Send(error) }),
    }
}

pub fn active_sessions(host: &dyn Host, owner: Owner) -> Result<Vec<ActiveSession>, AppError> {
    Ok(get(host, owner, "/session/active", &())?.read::<ActiveSessions>()?.sessions)
}

impl AppError {
    /// The owner is closed or busy, as opposed to having answered badly.
    pub fn is_silence(&self) -> bool {
        matches!(self.cause, Cause::Send(SendError::Unreachable { .. } | SendError::TimedOut { .. }))
    }
}

impl From<AppError> for Failure {
    fn from(AppError { owner, cause }: AppError) -> Self {
        let (who, prefix, update) = match owner {
            Owner::Engine => {
                ("The Shadowlens engine", "", "Run `shadowlens stop` and try again, or update Shadowlens.")
            }
            Owner::ShadowGit => ("The ShadowGit app", "ShadowGit: ", "Update the app."),
        };
        match cause {
            Cause::Send(SendError::Unreachable { address }) => format!(
                "{who} is not running at {address}. Open it, or run `shadowlens track` in the project to do without it. \
                 git_command still works."
            ),
            Cause::Send(SendError::TimedOut { ms }) => {
                format!("{who} gave no answer within {} s. It may be busy; try again shortly.", ms / 1000)
            }
            Cause::Send(SendError::Failed(reason)) => reason,
            Cause::UnknownShape(cause) => format!(
                "{who} answered in a shape that this server does not know ({}). Update Shadowlens, the MCP server.",
                cut(&one_line(&cause), 200)
            ),
            Cause::Refused(Response { status, body }) => match parse::<shadowlens_api::Failure>(&body)
                .map(|it| it.error)
            {
                error if status == 404 && error.as_ref().ok().is_none_or(|error| error == UNKNOWN_ROUTE) => {
                    format!("{who} lacks this feature in its present version. {update}")
                }
                Ok(error) => format!("{prefix}{}", cut(&error, MAX_ERROR_CHARS)),
                Err(_) => format!(
                    "{who} answered with HTTP status {status}. Try again; if it stays so, restart it."
                ),
            },
        }
    }
}
