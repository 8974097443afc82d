//! From a request to the handler of its route, by the route's type.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::Query;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shadowlens_api::route::{InProject, Method, Route, Spec};
use tokio::sync::Notify;

use crate::failure::{Failure, Result};
use crate::project::{Project, Registry};

pub struct Engine {
    pub projects: Registry,
    pub routes: Routes,
    pub stop: Notify,
}

impl Engine {
    pub fn new(projects: Registry, routes: Routes) -> Arc<Self> {
        Arc::new(Self { projects, routes, stop: Notify::new() })
    }
}

/// One request.
pub struct Call {
    pub engine: Arc<Engine>,
    pub method: Method,
    pub uri: Uri,
    pub body: Bytes,
    /// The presence id of the client process, if it gave one.
    pub caller: Option<String>,
}

impl Call {
    pub fn projects(&self) -> &Registry {
        &self.engine.projects
    }

    /// The project that it names, without counting the call as activity there.
    pub fn project_unnoticed(&self) -> Result<Arc<Project>> {
        let project = self.projects().find(&self.input::<InProject>()?.repo_path)?;
        tracing::Span::current().record("project", &project.listing.name);
        Ok(project)
    }

    pub fn project(&self) -> Result<Arc<Project>> {
        self.project_unnoticed().inspect(|project| project.note_request())
    }

    fn input<T: DeserializeOwned>(&self) -> Result<T> {
        let malformed = |cause: String| {
            Failure::bad_request(format!("The request is malformed: {cause}. See docs/api.md."))
        };
        match self.method {
            Method::Get => {
                Ok(Query::try_from_uri(&self.uri).map_err(|error| malformed(error.body_text()))?.0)
            }
            Method::Post => {
                let body = if self.body.is_empty() { b"{}" } else { &self.body[..] };
                serde_json::from_slice(body).map_err(|error| malformed(error.to_string()))
            }
        }
    }
}

pub type Handler = Arc<dyn Fn(&Call) -> Result<Response> + Send + Sync>;

#[derive(Default)]
pub struct Routes(Vec<(Spec, Handler)>);

impl Routes {
    /// For a route about one project.
    pub fn on<R: Route>(&mut self, handle: fn(&Project, R::Request) -> Result<R::Response>) {
        let handler = move |call: &Call| Ok(success(handle(&*call.project()?, call.input()?)?));
        self.0.push((R::SPEC, Arc::new(handler)));
    }

    /// For one that spans projects, or must know its caller.
    pub fn on_call<R: Route>(&mut self, handle: fn(&Call, R::Request) -> Result<R::Response>) {
        self.0.push((R::SPEC, Arc::new(move |call| Ok(success(handle(call, call.input()?)?)))));
    }

    pub fn find(&self, method: Method, path: &str) -> Option<(Spec, Handler)> {
        self.0.iter().find(|(spec, _)| spec.method == method && spec.path == path).cloned()
    }

    #[cfg(test)]
    pub fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.0.iter().map(|(spec, _)| spec)
    }
}

#[derive(Serialize)]
struct Envelope<T> {
    success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    fields: T,
}

fn success(fields: impl Serialize) -> Response {
    Json(Envelope { success: true, error: None, fields }).into_response()
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let error = Some(self.to_string());
        let (status, fields) = match self {
            Self::BadRequest(_) => (StatusCode::BAD_REQUEST, None),
            Self::Conflict(_) => (StatusCode::CONFLICT, None),
            Self::NothingToSave(saved) => (StatusCode::CONFLICT, Some(saved)),
            Self::Internal(_) | Self::Panicked => (StatusCode::INTERNAL_SERVER_ERROR, None),
            Self::UnknownRoute | Self::NotFound(_) => (StatusCode::NOT_FOUND, None),
            Self::StillWorking => (StatusCode::ACCEPTED, None),
            Self::FromWebPage => (StatusCode::FORBIDDEN, None),
            Self::WrongToken => (StatusCode::UNAUTHORIZED, None),
        };
        (status, Json(Envelope { success: false, error, fields })).into_response()
    }
}
