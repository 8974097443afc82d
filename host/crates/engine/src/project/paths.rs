//! Paths as callers type them.

use std::path::Path;

use shadowlens_platform::{HAS_WINDOWS_PATHS, strip_folder, with_slashes};

use crate::failure::{Failure, Result};

const MAX_PATHS: usize = 5000;

/// From the project's root, with `/`, and empty for the root itself.
pub fn inside(root: &Path, typed: &str) -> Result<String> {
    let outside =
        || Failure::bad_request(format!("{typed:?} is outside the project. Give a path from its root."));
    // A backslash is a separator, unless a file really has one in its name.
    let is_name = !HAS_WINDOWS_PATHS && root.join(typed).symlink_metadata().is_ok();
    let path = if is_name { typed.to_owned() } else { typed.replace('\\', "/") };
    let relative = if Path::new(&path).has_root() {
        with_slashes(strip_folder(Path::new(&path), root).ok_or_else(outside)?)
    } else {
        path
    };
    // `C:file` starts at that drive's working folder.
    if HAS_WINDOWS_PATHS && relative.contains(':') {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop().ok_or_else(outside)? } else { parts.push(part) }
    }
    Ok(parts.join("/"))
}

pub fn all_inside(root: &Path, typed: &[String]) -> Result<Vec<String>> {
    if typed.len() > MAX_PATHS || typed.iter().any(|path| path.trim().is_empty()) {
        return Err(Failure::bad_request(format!(
            "Give at most {MAX_PATHS} paths, none of them empty. A folder stands for all in it."
        )));
    }
    typed.iter().map(|path| inside(root, path)).collect()
}
