//! The daemon that keeps projects' histories: it watches them, takes snapshots, holds sessions and
//! serves the HTTP API on loopback.
//!
//! It deals in facts. Judging them and wording answers is the guest's job.
//!
//! Each folder is a room that owns its handlers, its state and its stored format. `server` and
//! `project` know no room; `rooms` joins them all. `.shadowgit-rules` holds which may use which.

mod code;
mod failure;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod inspect;
mod lock;
mod memory;
mod project;
mod released;
mod restore;
mod review;
mod rooms;
mod server;
mod sessions;
mod timeline;

pub use failure::Failure;
pub use project::progress::jobs;
pub use project::{location, moved_to, status_on_disk, to_delete};
pub use rooms::{keep_for_later, run, serve_checkout, serve_commits};
