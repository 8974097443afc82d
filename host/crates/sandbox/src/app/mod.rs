//! The `app` import: a granted route, on the owner of a visible project.
//!
//! Invariant: of what is sent, the guest chooses only the query and the body's other fields. The
//! address, the path, the headers and `repoPath` all come from the host.

mod transport;

use std::path::Path;

use serde_json::{Map, Value};
use shadowlens_api::route::{Method, Route, Scope, Spec};
use shadowlens_api::sessions::ListSessions;
use shadowlens_home::paths::Place;
use shadowlens_home::projects::Owner;

use crate::bindings::app::{self, Recipient, Request, Response, SendError};
use crate::call::CallState;
use crate::grants::{NotHeld, find_route};
use crate::policy::Policy;
use transport::{Message, Transport};

const REPO_PATH: &str = "repoPath";
const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_QUERY_BYTES: usize = 8 << 10;

/// Why nothing was sent.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Denial {
    #[error("That is not a route that a component can use. docs/api.md lists them.")]
    UnknownRoute,
    #[error(transparent)]
    NotHeld(#[from] NotHeld),
    #[error("{0} must be sent to an owner.")]
    NeedsOwner(&'static Spec),
    #[error("{0} must be sent to a project.")]
    NeedsProject(&'static Spec),
    #[error("{0}")]
    NoCatalog(String),
    #[error("That owner has no visible project.")]
    InvisibleOwner,
    #[error("The request is too large: the limits are 8 KiB of query and 2 MiB of body. Send less.")]
    TooLarge,
    #[error("{0} takes no body.")]
    UnwantedBody(&'static Spec),
    #[error("The body of {0} must be a JSON object.")]
    NoObject(&'static Spec),
    #[error("Only the host sets repoPath. Send the request to a project instead.")]
    SetsRepoPath,
}

impl app::Host for CallState {
    async fn send(
        &mut self,
        to: Recipient,
        request: Request,
    ) -> wasmtime::Result<Result<Response, SendError>> {
        self.ledger.count_import_call(&self.sandbox.policy.limits)?;
        let (owner, project) = match to {
            Recipient::Owner(owner) => (owner.into(), None),
            Recipient::Project(project) => {
                let project = self.table.get(&project)?;
                (project.owner, Some(project.listing.path.clone()))
            }
        };
        let action = find_route(request.method, &request.route)
            .map_or("other".to_owned(), |(route, _)| route.to_string());
        // Noted before anything is sent, since the call may be stopped while it waits.
        let admitted = self.admit(owner, project.as_deref(), &request).map_err(|denial| denial.to_string());
        self.ledger.note("app", &action, project.as_deref(), admitted.as_ref().err().map(String::as_str));
        Ok(match admitted {
            Ok(message) => {
                let transport = Transport { sandbox: &self.sandbox, owner, client_name: &self.client_name };
                let answer = exchange(&transport, &message).await;
                let denial = match &answer {
                    Err(SendError::Denied(reason)) => Some(reason.as_str()),
                    Ok(Response { status: 300..400, .. }) => {
                        Some("The redirect in its answer was not followed.")
                    }
                    _ => None,
                };
                if denial.is_some() {
                    self.ledger.note("app", &action, project.as_deref(), denial);
                }
                answer
            }
            Err(reason) => Err(SendError::Denied(reason)),
        })
    }
}

impl CallState {
    fn admit(&self, owner: Owner, project: Option<&str>, request: &Request) -> Result<Message, Denial> {
        let (route, grant) = find_route(request.method, &request.route).ok_or(Denial::UnknownRoute)?;
        self.grants.check(grant)?;
        match (route.scope == Scope::Project, project) {
            (true, None) => return Err(Denial::NeedsProject(route)),
            (false, Some(_)) => return Err(Denial::NeedsOwner(route)),
            _ => {}
        }
        if !self.catalog().map_err(|error| Denial::NoCatalog(error.to_string()))?.owners.contains(&owner) {
            return Err(Denial::InvisibleOwner);
        }
        compose(route, project, request)
    }
}

pub(crate) fn compose(
    route: &'static Spec,
    project: Option<&str>,
    request: &Request,
) -> Result<Message, Denial> {
    let query_bytes: usize = request.query.iter().map(|(name, value)| name.len() + value.len() + 2).sum();
    if query_bytes > MAX_QUERY_BYTES || request.body.as_ref().is_some_and(|body| body.len() > MAX_BODY_BYTES)
    {
        return Err(Denial::TooLarge);
    }
    // Parsed and written anew, so that the recipient cannot read it differently than we did.
    let mut body: Option<Map<String, Value>> = match (route.method, &request.body) {
        (Method::Get, None) => None,
        (Method::Get, Some(_)) => return Err(Denial::UnwantedBody(route)),
        (Method::Post, json) => {
            Some(serde_json::from_str(json.as_deref().unwrap_or("{}")).map_err(|_| Denial::NoObject(route))?)
        }
    };
    let mut query = request.query.clone();
    // Some servers read `repoPath[]` in a query as `repoPath`.
    let mut names = query.iter().map(|(name, _)| name).chain(body.iter().flat_map(Map::keys));
    if names.any(|name| name.contains(REPO_PATH)) {
        return Err(Denial::SetsRepoPath);
    }
    match (project, &mut body) {
        (Some(path), Some(body)) => drop(body.insert(REPO_PATH.to_owned(), path.into())),
        (Some(path), None) => query.insert(0, (REPO_PATH.to_owned(), path.to_owned())),
        (None, _) => {}
    }
    Ok(Message { route, query, body })
}

async fn exchange(transport: &Transport<'_>, message: &Message) -> Result<Response, SendError> {
    let policy = &transport.sandbox.policy;
    match message.route.scope {
        _ if policy.shows_every_project() => transport.deliver(message).await,
        Scope::Project | Scope::Engine => transport.deliver(message).await,
        Scope::List(list) => {
            let mut response = transport.deliver(message).await?;
            if response.status == 200 {
                let rows = visible_rows(policy, &response, list)?;
                response.body = serde_json::json!({ "success": true, list: rows }).to_string().into_bytes();
            }
            Ok(response)
        }
        Scope::Session => {
            let active = transport
                .deliver(&Message { route: &ListSessions::SPEC, query: Vec::new(), body: None })
                .await?;
            let id = message.body.as_ref().and_then(|body| body.get("sessionId"));
            if !visible_rows(policy, &active, "sessions")?
                .iter()
                .any(|session| id.is_some() && session.get("id") == id)
            {
                return Err(SendError::Denied(
                    "No visible project has an active session with that id.".to_owned(),
                ));
            }
            transport.deliver(message).await
        }
    }
}

fn visible_rows(policy: &Policy, response: &Response, list: &str) -> Result<Vec<Value>, SendError> {
    let answer = serde_json::from_slice::<Map<String, Value>>(&response.body).ok();
    let Some(Value::Array(mut rows)) = answer.and_then(|mut answer| answer.remove(list)) else {
        return Err(SendError::Failed(format!("The answer holds no list of {list}. Update Shadowlens.")));
    };
    rows.retain(|row| row[REPO_PATH].as_str().is_some_and(|path| policy.shows(&Place::of(Path::new(path)))));
    Ok(rows)
}
