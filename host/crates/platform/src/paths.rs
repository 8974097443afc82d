//! The many ways in which one path can be written.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::{HAS_WINDOWS_PATHS, IGNORES_CASE};

/// As [`Path::canonicalize`]. Windows puts `\\?\` before the answer, which git and people do not expect. That
/// is left off wherever the path means the same without it, however long, so that a file starts with its folder.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = path.canonicalize()?;
    let plain = match (prefix(&real), real.to_str()) {
        (Some(Prefix::VerbatimDisk(_)), Some(text)) => text.replacen(r"\\?\", "", 1),
        (Some(Prefix::VerbatimUNC(..)), Some(text)) => text.replacen(r"?\UNC\", "", 1),
        _ => return Ok(real),
    };
    // It would differ for a name such as `NUL`, or one that ends in a dot.
    let is_same = std::path::absolute(&plain).is_ok_and(|read| read.as_os_str() == plain.as_str());
    Ok(if is_same { plain.into() } else { real })
}

/// As [`Path::strip_prefix`], but with [`IGNORES_CASE`] the folder may be in any case. It asks no disk.
pub fn strip_folder<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    let folded =
        |name: Component| name.as_os_str().to_str().map(|name| name.to_lowercase().replace('/', r"\"));
    let is_same = |one, other| {
        one == other || (IGNORES_CASE && folded(one).is_some_and(|it| Some(it) == folded(other)))
    };
    let mut rest = path.components();
    let is_inside = folder.components().all(|name| rest.next().is_some_and(|found| is_same(found, name)));
    is_inside.then_some(rest.as_path())
}

/// On Windows, some editors give `C:\src` as the path of its URL, `/c:/src`.
pub fn from_editor(path: &str) -> &Path {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if HAS_WINDOWS_PATHS && drive.is_ascii_alphabetic() => Path::new(&path[1..]),
        _ => Path::new(path),
    }
}

/// What to run for a name typed as in a shell. Windows itself finds only an `.exe`, and `npm` is `npm.cmd`.
pub fn program_named(name: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").filter(|_| cfg!(windows)).unwrap_or_default();
    std::env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .flat_map(|folder| ["exe", "bat", "cmd"].map(|ending| folder.join(format!("{name}.{ending}"))))
        .find(|file| file.is_file())
        .unwrap_or_else(|| name.into())
}

/// `None` on Unix.
pub(crate) fn prefix(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_stripped_by_whole_names_and_in_another_case_only_where_disks_ignore_it() {
        let stripped = |path| strip_folder(Path::new(path), Path::new("/my/café")).and_then(Path::to_str);
        assert_eq!(stripped("/my/café/Src/a.ts"), Some("Src/a.ts"));
        assert_eq!(stripped("/my/café"), Some(""));
        assert_eq!(["/my/cafés/a.ts", "/my", "my/café/a.ts"].map(stripped), [None; 3]);
        assert_eq!(stripped("/MY/CAFÉ/a.ts"), IGNORES_CASE.then_some("a.ts"));
    }
}
