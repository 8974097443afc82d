//! Paths as callers type them.

use std::path::Path;

use crate::failure::{Failure, Result};

/// From the project's root, with `/`, and empty for the root itself.
pub fn inside(root: &Path, typed: &str) -> Result<String> {
    let outside =
        || Failure::bad_request(format!("{typed:?} is outside the project. Give a path from its root."));
    // A backslash is a separator, unless a file really has one in its name.
    let path =
        if root.join(typed).symlink_metadata().is_ok() { typed.to_owned() } else { typed.replace('\\', "/") };
    let relative = if path.starts_with('/') {
        Path::new(&path).strip_prefix(root).map_err(|_| outside())?.to_string_lossy()
    } else {
        path.as_str().into()
    };
    let mut parts = Vec::new();
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." { _ = parts.pop().ok_or_else(outside)? } else { parts.push(part) }
    }
    Ok(parts.join("/"))
}
