//! Checks the revisions and paths that a caller typed.

use shadowlens_platform as platform;

use crate::{Result, refuse};

const MAX_PATHS: usize = 1000;

/// A revision or a branch's name. With a colon it could name a file's content.
pub fn revision(typed: &str) -> Result<&str> {
    if typed.is_empty()
        || typed.starts_with('-')
        || typed.contains(|letter: char| letter == ':' || letter.is_control())
    {
        refuse!(
            "{typed:?} is no revision or branch. Give one such as HEAD~1 or main, with no leading - and no colon."
        );
    }
    Ok(typed)
}

/// From the root, with `/`.
pub fn relative(typed: &str) -> Result<String> {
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
pub fn pathspecs(paths: &[String], magic: &str) -> Result<Vec<String>> {
    if paths.len() > MAX_PATHS || paths.iter().any(|path| path.trim().is_empty()) {
        refuse!("Give at most {MAX_PATHS} paths, none of them empty. A folder stands for all in it.");
    }
    let literal = |path: &str| if path.contains(['*', '?']) { "" } else { ",literal" };
    paths.iter().map(|path| Ok(format!(":(top{magic}{}){}", literal(path), relative(path)?))).collect()
}
