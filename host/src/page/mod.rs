//! The page's server. The page itself is in `host/page`.

mod backend;
mod document;
mod gate;

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
pub use backend::Backend;
pub use document::Document;
pub use gate::Gate;
use shadowlens_api::Failure;

/// It is apart from the document, so that only the map pays for its size.
const LAYOUT_WORKER: &str = include_str!("../../page/dist/layout.js");

pub fn router(gate: Gate, backend: Backend) -> Router {
    let Document { html, policy } = Document::live();
    let page = ([(header::CONTENT_SECURITY_POLICY, policy + "; frame-ancestors 'none'")], Html(html));
    let worker_headers =
        [(header::CONTENT_TYPE, "text/javascript"), (header::CONTENT_SECURITY_POLICY, "default-src 'none'")];
    Router::new()
        .route("/", get(async move || page))
        .route("/layout.js", get(async move || (worker_headers, LAYOUT_WORKER)))
        .route("/api/{name}", post(answer))
        .with_state(Arc::new(backend))
        .layer(middleware::from_fn_with_state(Arc::new(gate), gate::admit))
}

async fn answer(
    State(backend): State<Arc<Backend>>,
    Path(name): Path<String>,
    Json(request): Json<backend::Request>,
) -> Response {
    match backend.answer(&name, request).await {
        Ok(answer) => Json(answer).into_response(),
        Err(error) => (StatusCode::BAD_REQUEST, Json(Failure { error: error.to_string() })).into_response(),
    }
}
