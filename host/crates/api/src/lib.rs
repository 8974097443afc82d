//! The types of the HTTP API, shared by the engine that serves it and the guest that calls it.
//!
//! They cover ShadowGit's routes and the engine's own. A field that only the engine sends is
//! optional, so the same type reads the ShadowGit app's answer. Unknown fields are ignored.
//! There is no I/O here.

pub mod projects;
pub mod sessions;

use serde::{Deserialize, Serialize};

/// The body of any answer but 200.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    pub error: String,
}

/// The `error` of a 404 for a route that the owner does not have.
pub const UNKNOWN_ROUTE: &str = "Not found";

/// The first `items` of `total`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Listed<T> {
    pub items: Vec<T>,
    pub total: u64,
}

impl<T> Listed<T> {
    /// Keeps the first `limit` of `all`.
    pub fn first(limit: usize, all: impl ExactSizeIterator<Item = T>) -> Self {
        let total = all.len() as u64;
        Self { items: all.take(limit).collect(), total }
    }
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), total: 0 }
    }
}
