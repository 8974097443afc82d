//! Paths as people write and read them, and when two of them are the same folder.

use std::path::{Component, Path, PathBuf};

use shadowlens_platform as platform;

use crate::worktrees::Worktree;

/// No system has longer paths, and resolving one costs a system call for each of its parts.
pub const MAX_PATH_BYTES: usize = 4096;

pub fn user_home() -> Option<PathBuf> {
    dirs::home_dir().map(|home| real(&home))
}

/// The path in an environment variable. Empty counts as unset.
pub fn from_env(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| expand_home(Path::new(&value)))
}

/// Reads a leading `~`, which no shell has expanded in a client's configuration or a tool's argument.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// With the home folder written as `~`.
pub fn display(path: &Path) -> String {
    match user_home().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => "~".to_owned(),
        Some(rest) => Path::new("~").join(rest).display().to_string(),
        None => path.display().to_string(),
    }
}

/// Absolute, with links resolved as far as the path exists.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|start| Some((platform::canonical(start).ok()?, start)));
    let Some((mut real, start)) = existing else { return path };
    for component in path.components().skip(start.components().count()) {
        if component == Component::ParentDir {
            real.pop();
        } else {
            real.push(component);
        }
    }
    real
}

/// A path in the form that is compared: real, and lower-cased where disks usually ignore case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place(PathBuf);

impl Place {
    pub fn of(path: &Path) -> Self {
        let real = real(path);
        Self(if platform::IGNORES_CASE { real.to_string_lossy().to_lowercase().into() } else { real })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Whether `other` is this folder or lies below it.
    pub fn holds(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }
}

/// Where the client works.
#[derive(Debug, Clone)]
pub struct StartFolder {
    pub path: PathBuf,
    /// The client named it, so no other project may stand in for it.
    pub is_named: bool,
}

impl StartFolder {
    pub fn from_env() -> Self {
        let here = real(Path::new("."));
        let Some(named) = from_env("CLAUDE_PROJECT_DIR").map(|named| real(&named)) else {
            return Self { is_named: false, path: here };
        };
        // The variable goes on naming the main checkout when a client enters a worktree.
        let entered = Worktree::around(&here).and_then(|worktree| worktree.counterpart_of(&named));
        Self { is_named: true, path: entered.unwrap_or(named) }
    }

    /// The client left a variable such as `${workspaceFolder}` as it was.
    pub fn is_placeholder(&self) -> bool {
        self.path.to_string_lossy().contains("${")
    }
}
