//! The HTTP server: who may ask, and how requests and answers are framed.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shadowlens_home::endpoint::{Build, Endpoint};
use shadowlens_home::{presence, sha256_hex};
use tokio::net::TcpListener;

use crate::failure::{Failure, Result};

const MAX_BODY_BYTES: usize = 4 << 20;

/// Work that a client waits for. Past it the answer is 202, and the work goes on.
const PATIENCE: Duration = Duration::from_secs(50);
/// A checkpoint's check, which must leave time to report the commit.
const CHECK_PATIENCE: Duration = Duration::from_secs(15);

type Answerer = Arc<dyn Fn(&Call) -> Result<Response> + Send + Sync>;

/// On a free loopback port, with a new token.
pub async fn listen() -> std::io::Result<(TcpListener, Endpoint)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (port, token) = (listener.local_addr()?.port(), shadowlens_home::random_hex()?);
    Ok((listener, Endpoint { port, token, pid: std::process::id(), build: Build::of_this_process().clone() }))
}

pub fn router(answer: Answerer, endpoint: &Endpoint) -> Router {
    Router::new()
        .fallback(handle)
        .with_state(answer)
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(endpoint.clone()), admit))
}

/// A web page can reach loopback too. It gives itself away by its Origin, or by the Host of a
/// name that was rebound to this address.
async fn admit(State(endpoint): State<Arc<Endpoint>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let is_our_host = ["127.0.0.1", "localhost"]
        .iter()
        .any(|host| text(header::HOST) == format!("{host}:{}", endpoint.port));
    if !is_our_host || headers.contains_key(header::ORIGIN) {
        return Failure::new(
            StatusCode::FORBIDDEN,
            "Only programs on this machine are served, not web pages.",
        )
        .into_response();
    }
    // Comparing digests takes the same time however much of the token is right.
    let token = text(header::AUTHORIZATION).strip_prefix("Bearer ").unwrap_or_default();
    if sha256_hex(token.as_bytes()) != sha256_hex(endpoint.token.as_bytes()) {
        let message = "Send the token from engine.json in the state folder as `Authorization: Bearer TOKEN`.";
        return Failure::new(StatusCode::UNAUTHORIZED, message).into_response();
    }
    next.run(request).await
}

async fn handle(
    State(answer): State<Answerer>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let caller = headers.get(presence::HEADER).and_then(|id| id.to_str().ok()).unwrap_or_default().to_owned();
    // The work goes on to its end even if the client leaves.
    let call = Call { method, uri, body, caller };
    let patience = match call.route() {
        "/changes" => CHECK_PATIENCE,
        "/map" | "/map/context" | "/lens" | "/history" => PATIENCE,
        _ => Duration::MAX,
    };
    let work = tokio::time::timeout(patience, tokio::task::spawn_blocking(move || answer(&call))).await;
    let still_working = |_| {
        Ok(Err(Failure::new(StatusCode::ACCEPTED, "The map is still being made. Ask again in a minute.")))
    };
    work.unwrap_or_else(still_working).unwrap_or_else(|_| Err(Failure::panicked())).into_response()
}

#[derive(Default)]
pub struct Call {
    pub method: Method,
    pub uri: Uri,
    body: Bytes,
    /// The presence id of the client process, or empty.
    pub caller: String,
}

impl Call {
    pub fn route(&self) -> &str {
        self.uri.path().strip_prefix("/api").unwrap_or_default()
    }

    /// The query of a GET, or the body of a POST.
    pub fn input<T: DeserializeOwned>(&self) -> Result<T> {
        let input = match self.method {
            Method::GET => {
                Query::try_from_uri(&self.uri).map(|Query(input)| input).map_err(|error| error.body_text())
            }
            _ => serde_json::from_slice(&self.body).map_err(|error| error.to_string()),
        };
        input.map_err(|cause| {
            Failure::bad_request(format!("The request is malformed: {cause}. See docs/api.md."))
        })
    }
}

#[derive(Serialize)]
struct Envelope<'a, T> {
    success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(flatten)]
    fields: T,
}

pub fn success(fields: impl Serialize) -> Response {
    Json(Envelope { success: true, error: None, fields }).into_response()
}

pub fn refusal(status: StatusCode, error: &str, fields: impl Serialize) -> Response {
    (status, Json(Envelope { success: false, error: Some(error), fields })).into_response()
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        refusal(self.status, &self.message, ())
    }
}
