//! Two promises to users of release b2a0fef: what was written against it keeps working, and what it stored opens whole.
//!
//! `fixtures/` holds what that release offered and stored. Additions pass; never edit a fixture to make a test pass.
//! `snapshots/` holds whole answers. Those of `routes` and of the released guest are promises too. The built-in guest
//! shares the released guest's; where its answer changes on purpose, it gets a file of its own in `answers.rs`.
//!
//! To pin more, record both folders again from a build of that commit:
//!
//! ```sh
//! gzip -9n < OLD/target/component/wasm32-wasip2/guest/shadowlens_guest.wasm > tests/e2e/released/fixtures/guest.wasm.gz
//! RECORD_RELEASED=OLD/target/release/shadowlens INSTA_UPDATE=always cargo test --workspace released::
//! ```
//!
//! The archive `fixtures/stored.tar.gz` is only written if it is missing.

mod answers;
mod commands;
mod configuration;
mod fixtures;
pub mod http;
mod routes;
mod schemas;
mod shop;
mod stored;
mod transcript;

const ALL_TOOLSETS: [&str; 2] = ["--toolsets", "core,memory,inspect,git"];
