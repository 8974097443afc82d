//! Reads and searches the files of one snapshot, and gathers the facts for a context pack.
//!
//! Invariant: it reads only files that the snapshot lists, so what a snapshot leaves out cannot be
//! shown. Nothing that it reads is run. It knows neither git nor HTTP.

mod bundle;
mod citations;
mod configs;
mod dependencies;
mod edit_sites;
mod environment;
mod generated;
mod listing;
mod manifests;
mod purposes;
mod reading;
mod search;
mod services;
mod survey;
mod symbols;
mod text;
mod view;

pub use generated::GeneratedPaths;
pub use manifests::{ChangedDependencies, changed_dependencies};
pub use purposes::{is_lock_file, is_manifest, purpose};
pub use reading::excerpt;
use shadowlens_api::Listed;
use shadowlens_api::inspect::{Fact, Scope};
use shadowlens_api::map::Place;
pub use survey::is_tooling;
pub use view::{File, Store, View};

/// Each message names cause and remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was at fault.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
}

impl From<shadowlens_codemap::Error> for Error {
    fn from(error: shadowlens_codemap::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::Error::Refused(format!($($message)+))) };
}
use refuse;

/// The most characters that are quoted of one line.
const LINE_CHARS: usize = 200;

fn page<T>(scope: &Scope, all: Vec<T>) -> Listed<T> {
    Listed { total: all.len() as u64, items: all.into_iter().skip(scope.offset).take(scope.limit).collect() }
}

fn first<T>(limit: usize, all: impl IntoIterator<Item = T>) -> Listed<T> {
    Listed::first(limit, Vec::from_iter(all).into_iter())
}

fn place(file: &str, line: u32) -> Place {
    Place { file: file.to_owned(), line }
}

fn fact(name: &str, value: &str, file: &str, line: u32) -> Fact {
    Fact { name: around(name, 0), value: around(value, 0), file: file.to_owned(), line }
}

/// A line without its indent. Of a long one, the part around that byte.
fn around(line: &str, at: usize) -> String {
    let is_long = line.trim().chars().nth(LINE_CHARS).is_some();
    let start = if is_long { line.floor_char_boundary(at.saturating_sub(LINE_CHARS / 3)) } else { 0 };
    let mut rest = line[start..].trim().chars();
    let shown = String::from_iter(rest.by_ref().take(LINE_CHARS));
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", mark(!line[..start].trim().is_empty()), mark(rest.next().is_some()))
}

/// Tells the line of a byte in a text.
struct LineIndex(Vec<usize>);

impl LineIndex {
    fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    fn line(&self, offset: usize) -> u32 {
        self.0.partition_point(|end| *end < offset) as u32 + 1
    }
}

fn regex(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("our own expressions are valid")
}
