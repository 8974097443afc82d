//! An engine for the Lens of commits of a project's own git, which need not be tracked. It writes
//! nothing, and ends with the process.

use std::path::Path;
use std::sync::Arc;

use shadowlens_api::lens::LensQuery;
use shadowlens_codemap::{CodeMap, Comparison};
use shadowlens_history::Reader;
use shadowlens_home::endpoint::Endpoint;

use crate::failure::{Failure, Result};
use crate::http::{self, Call, success};
use crate::ranges::Span;
use crate::rule_routes::Subject;
use crate::sources::Blobs;

/// Serves what `head` adds to `base`, as a pull request shows it.
pub async fn serve_commits(root: &Path, base: &str, head: &str) -> std::result::Result<Endpoint, String> {
    let (span, map, comparison) = compare(root, base, head).map_err(|failure| failure.message)?;
    let (listener, endpoint) = http::listen().await.map_err(|error| error.to_string())?;
    let root = root.to_owned();
    let answer = move |call: &Call| match call.route() {
        "/lens" => Ok(success(span.lens(&root, &comparison, call.input::<LensQuery>()?.step.as_deref())?)),
        route => Subject {
            root: &root,
            map: map.clone(),
            sources: &span.blobs,
            comparison: Some(comparison.clone()),
        }
        .answer(route, &call.input()?),
    };
    tokio::spawn(axum::serve(listener, http::router(Arc::new(answer), &endpoint)).into_future());
    Ok(endpoint)
}

fn compare(root: &Path, base: &str, head: &str) -> Result<(Span, Arc<CodeMap>, Arc<Comparison>)> {
    let (reader, base, head) = Reader::of_own_branch(root, base, head)?;
    let span = Span { base, head, title: "This change", blobs: Blobs::new(reader) };
    let ((base, head), blobs) = (span.trees(), &span.blobs);
    let before = CodeMap::default().update(&blobs.edits(None, base)?, blobs).map_err(Failure::internal)?;
    let after = Arc::new(before.update(&blobs.edits(base, Some(head))?, blobs).map_err(Failure::internal)?);
    let comparison = Comparison::new(Arc::new(before), after.clone(), blobs).map_err(Failure::internal)?;
    Ok((span, after, Arc::new(comparison)))
}
