//! Every Shadowlens tool: its arguments, its judgement and the wording of its answer.
//!
//! This crate enforces nothing and touches no file or socket. It reaches the world through the
//! traits of [`host`], so all but `component` also builds and tests natively.

mod app;
mod arguments;
#[cfg(target_arch = "wasm32")]
mod component;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
pub mod host;
mod lens;
mod memory;
mod pack;
mod paging;
mod project;
mod rules;
mod schema;
mod scope;
mod size;
mod symbols;
mod text;
mod times;
mod tool;
mod tools;
mod written_docs;

pub use tool::Answer;
pub use tools::{call, instructions, list_tools};

/// A sentence for the caller that names cause and remedy.
pub type Failure = String;
