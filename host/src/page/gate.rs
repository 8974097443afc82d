//! Who may use the page's server.
//!
//! Invariant: every answer but a refusal needs the token, our own `Host`, and no other `Origin`.
//! The token is in no cookie, since a browser would send that to every port of this machine.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;
use shadowlens_home::{random_hex, sha256_hex};

pub struct Gate {
    port: u16,
    token: String,
    /// Other users can read a browser's command line, so what goes there works only once.
    ticket: String,
    is_ticket_used: AtomicBool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Credentials {
    token: String,
    ticket: String,
}

/// Comparing digests takes the same time however much of a secret is right.
fn is_same(given: &str, secret: &str) -> bool {
    sha256_hex(given.as_bytes()) == sha256_hex(secret.as_bytes())
}

impl Gate {
    pub fn new(port: u16) -> io::Result<Self> {
        Ok(Self { port, token: random_hex()?, ticket: random_hex()?, is_ticket_used: AtomicBool::new(false) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    pub fn one_time_address(&self) -> String {
        format!("http://127.0.0.1:{}/?ticket={}", self.port, self.ticket)
    }

    /// The answer to a request that does not get through.
    fn stop(&self, request: &Request) -> Option<Response> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        let is_our_host = ["127.0.0.1", "localhost"].iter().any(|it| host == format!("{it}:{}", self.port));
        if !is_our_host || text(header::ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
            return Some((StatusCode::FORBIDDEN, "Only Shadowlens's own page is served.").into_response());
        }
        let Query(given): Query<Credentials> = Query::try_from_uri(request.uri()).unwrap_or_default();
        let token =
            text(header::AUTHORIZATION).and_then(|it| it.strip_prefix("Bearer ")).unwrap_or(&given.token);
        if is_same(token, &self.token) {
            None
        } else if is_same(&given.ticket, &self.ticket) && !self.is_ticket_used.swap(true, Ordering::Relaxed) {
            Some(Redirect::to(&self.address()).into_response())
        } else {
            let remedy =
                "The token is missing or out of date. Open the whole address that `shadowlens ui` printed.";
            Some((StatusCode::UNAUTHORIZED, remedy).into_response())
        }
    }
}

pub async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let mut response = match gate.stop(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
