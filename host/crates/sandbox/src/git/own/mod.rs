//! The project's own repository.
//!
//! Invariant: every argument is written here, from typed values. Git runs no program that the
//! repository's configuration names, but for the hooks, filters and signing that the policy allows.

mod plans;
mod programs;
mod reading;
mod repo;
mod writing;

pub use reading::read;
use shadowlens_platform as platform;
pub use writing::{write, writes_have_ended};

use crate::bindings::git::{OwnChange, OwnQuery, RunError};

const MAX_PATHS: usize = 1000;

macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::bindings::git::RunError::Denied(format!($($message)+))) };
}
use refuse;

impl OwnQuery {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Status(_) => "status",
            Self::Diff(_) | Self::DiffStaged(_) => "diff",
            Self::Log(_) => "log",
            Self::Show(_) => "show",
            Self::Branches => "branch",
        }
    }
}

impl OwnChange {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Add(_) => "add",
            Self::Commit(_) => "commit",
            Self::Unstage(_) => "unstage",
            Self::Restore(_) => "restore",
            Self::CreateBranch(_) => "create branch",
            Self::SwitchBranch(_) => "switch branch",
            Self::DeleteBranch(_) => "delete branch",
        }
    }
}

/// A revision or a branch's name. With a colon it could name a file's content.
fn revision(typed: &str) -> Result<&str, RunError> {
    if typed.is_empty() || typed.starts_with('-') || typed.contains(|it: char| it == ':' || it.is_control()) {
        refuse!(
            "{typed:?} is no revision or branch. Give one such as HEAD~1 or main, with no leading - and no colon."
        );
    }
    Ok(typed)
}

/// From the root, with `/`.
fn relative(typed: &str) -> Result<String, RunError> {
    let parts =
        Vec::from_iter(typed.split(std::path::is_separator).filter(|part| !matches!(*part, "" | ".")));
    let is_absolute =
        typed.starts_with(std::path::is_separator) || (platform::HAS_WINDOWS_PATHS && typed.contains(':'));
    if is_absolute || typed.contains('\0') || parts.contains(&"..") {
        refuse!("{typed:?} may lead outside the project. Give a path from its root, without `..`.");
    }
    Ok(parts.join("/"))
}

/// With magic of ours in front, so that none that was typed takes effect.
fn pathspecs(paths: &[String], magic: &str) -> Result<Vec<String>, RunError> {
    if paths.len() > MAX_PATHS || paths.iter().any(|path| path.trim().is_empty()) {
        refuse!("Give at most {MAX_PATHS} paths, none of them empty. A folder stands for all in it.");
    }
    let literal = |path: &str| if path.contains(['*', '?']) { "" } else { ",literal" };
    paths.iter().map(|path| Ok(format!(":(top{magic}{}){}", literal(path), relative(path)?))).collect()
}
