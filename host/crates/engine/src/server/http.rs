//! The HTTP server: who may ask, and how long they wait.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{self, HeaderMap, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use shadowlens_api::route::Method;
use shadowlens_home::endpoint::{Build, Endpoint};
use shadowlens_home::{presence, sha256_hex};
use tokio::net::TcpListener;

use super::dispatch::{Call, Engine};
use crate::failure::{Failure, Result};

const MAX_BODY_BYTES: usize = 4 << 20;

/// On a free loopback port, with a new token.
pub async fn listen() -> Result<(TcpListener, Endpoint)> {
    let bind = async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (port, token) = (listener.local_addr()?.port(), shadowlens_home::random_hex()?);
        let build = Build::of_this_process().clone();
        Ok((listener, Endpoint { port, token, pid: std::process::id(), build }))
    };
    bind.await.map_err(|cause: std::io::Error| {
        Failure::internal(format!(
            "Cannot listen on 127.0.0.1: {cause}. Check that loopback is up and allowed."
        ))
    })
}

pub async fn serve_until_exit(engine: Arc<Engine>) -> Result<Endpoint> {
    let (listener, endpoint) = listen().await?;
    tokio::spawn(axum::serve(listener, router(engine, &endpoint)).into_future());
    Ok(endpoint)
}

pub fn router(engine: Arc<Engine>, endpoint: &Endpoint) -> Router {
    Router::new()
        .fallback(handle)
        .with_state(engine)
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
        return Failure::FromWebPage.into_response();
    }
    // Comparing digests takes the same time however much of the token is right.
    let token = text(header::AUTHORIZATION).strip_prefix("Bearer ").unwrap_or_default();
    if sha256_hex(token.as_bytes()) != sha256_hex(endpoint.token.as_bytes()) {
        return Failure::WrongToken.into_response();
    }
    next.run(request).await
}

async fn handle(
    State(engine): State<Arc<Engine>>,
    method: http::Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response> {
    let method = match method {
        http::Method::GET => Method::Get,
        http::Method::POST => Method::Post,
        _ => return Err(Failure::UnknownRoute),
    };
    let route = uri.path().strip_prefix("/api").and_then(|path| engine.routes.find(method, path));
    let (spec, handler) =
        route.filter(|(spec, _)| !spec.writes || engine.projects.may_write()).ok_or(Failure::UnknownRoute)?;
    let caller = headers.get(presence::HEADER).and_then(|id| id.to_str().ok()).map(str::to_owned);
    let call = Call { engine, method, uri, body, caller };
    // The work goes on to its end even if the client leaves.
    let work = tokio::task::spawn_blocking(move || {
        let span = tracing::debug_span!("route", route = %spec, project = tracing::field::Empty);
        span.in_scope(|| handler(&call).inspect_err(|failure| log(&spec.to_string(), failure)))
    });
    let answer = tokio::time::timeout(spec.patience.unwrap_or(Duration::MAX), work).await;
    answer.map_err(|_| Failure::StillWorking)?.map_err(|_| Failure::Panicked)?
}

/// A refusal may quote what the user typed, so it is logged only on request.
fn log(route: &str, failure: &Failure) {
    match failure {
        Failure::Internal(cause) => tracing::error!(route, ?cause, "failed"),
        refusal => tracing::debug!(cause = ?refusal.to_string(), "refused"),
    }
}
