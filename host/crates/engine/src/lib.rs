//! The daemon that keeps projects' histories: it watches them, takes snapshots, holds sessions and
//! serves the HTTP API on loopback.
//!
//! It deals in facts. Judging them and wording answers is the guest's job.

mod automatic;
mod browsing;
mod changelog;
mod checkout;
mod commits;
mod daemon;
mod failure;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod http;
mod inspecting;
mod lens_routes;
mod map_routes;
mod maps;
mod memory;
mod moments;
mod packs;
mod paths;
mod project;
mod ranges;
mod registry;
mod restoring;
mod routes;
mod rule_routes;
mod session_book;
mod sessions;
mod settings;
mod sources;
mod tidying;
mod watch;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use checkout::serve_checkout;
pub use commits::serve_commits;
pub use daemon::run;
pub use project::status_on_disk;

/// A panic elsewhere is reported where it happened, and must not stop snapshots for good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
