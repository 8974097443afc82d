//! Typed requests to a project's owner, and the wording of their failures.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use shadowlens_api::route::{Method, Nothing, Route, Spec};
use shadowlens_api::sessions::{ActiveSession, ListSessions};
use shadowlens_api::text::decode;
use shadowlens_api::{Both, UNKNOWN_ROUTE};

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
pub struct Reply<R> {
    owner: Owner,
    pub body: Vec<u8>,
    route: PhantomData<R>,
}

impl<R: Route> Reply<R> {
    pub fn read(&self) -> Result<R::Response, AppError>
    where
        R::Response: DeserializeOwned,
    {
        self.parse()
    }

    /// For a route whose answer goes by the request.
    pub fn read_as<T: DeserializeOwned + Into<R::Response>>(&self) -> Result<T, AppError> {
        self.parse()
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, AppError> {
        parse(&self.body).map_err(|cause| self.unknown_shape(cause.to_string()))
    }

    pub fn unknown_shape(&self, cause: String) -> AppError {
        AppError { owner: self.owner, cause: Cause::UnknownShape(cause) }
    }
}

/// Only the engine sends the second part.
impl<A: DeserializeOwned, B: DeserializeOwned, R: Route<Response = Both<A, B>>> Reply<R> {
    pub fn read_first(&self) -> Result<A, AppError> {
        self.parse()
    }

    pub fn read_both(&self) -> Result<(A, B), AppError> {
        Ok((self.parse()?, self.parse()?))
    }
}

/// All JSON goes through `from_str`, so that the component holds one parser for each type.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&decode(body))
}

/// Sends a request and reads its answer.
pub fn ask<'a, R: Route>(
    host: &dyn Host,
    to: impl Into<Recipient<'a>>,
    request: &R::Request,
) -> Result<R::Response, AppError>
where
    R::Response: DeserializeOwned,
{
    send::<R>(host, to, request)?.read()
}

pub fn send<'a, R: Route>(
    host: &dyn Host,
    to: impl Into<Recipient<'a>>,
    request: &R::Request,
) -> Result<Reply<R>, AppError> {
    const { assert!(R::SPEC.grant.is_some(), "no component can be granted this route") };
    let to = to.into();
    let owner = match to {
        Recipient::Project(project) => project.owner,
        Recipient::Owner(owner) => owner,
    };
    match host.send(to, frame(&R::SPEC, tool::json(request))) {
        Ok(Response { status: 200, body }) => Ok(Reply { owner, body, route: PhantomData }),
        Ok(response) => Err(AppError { owner, cause: Cause::Refused(response) }),
        Err(error) => Err(AppError { owner, cause: Cause::Send(error) }),
    }
}

/// The query of a GET leaves out the fields that are `None`.
fn frame(spec: &Spec, json: String) -> Request<'static> {
    if spec.method == Method::Post {
        return Request { route: spec.path, query: Vec::new(), body: Some(json) };
    }
    // A request that may repeat a name is a list of pairs.
    if let Ok(query) = serde_json::from_str(&json) {
        return Request { route: spec.path, query, body: None };
    }
    let fields: serde_json::Map<_, _> = serde_json::from_str(&json).unwrap_or_default();
    let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
    let query =
        fields.map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
    Request { route: spec.path, query: query.collect(), body: None }
}

pub fn active_sessions(host: &dyn Host, owner: Owner) -> Result<Vec<ActiveSession>, AppError> {
    Ok(ask::<ListSessions>(host, owner, &Nothing {})?.sessions)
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
                .map(|failure| failure.error)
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
