//! Names that are written in more than one way: on a disk that folds case, or where they are not UTF-8.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use gix::bstr::ByteSlice;
use shadowlens_api::text::quote_path;
use shadowlens_platform as platform;

/// Whether a disk takes `a` and `A` for one name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Case {
    Folded,
    Distinct,
}

impl Case {
    /// Asks the disk, since every system can have both kinds.
    pub fn of(folder: &Path) -> Self {
        let names: HashSet<_> = names_in(folder).collect();
        let mut respelled =
            names.iter().flat_map(|name| [name.to_ascii_uppercase(), name.to_ascii_lowercase()]);
        match respelled.find(|name| !names.contains(name)) {
            Some(unlisted) if folder.join(&unlisted).symlink_metadata().is_ok() => Self::Folded,
            _ => Self::Distinct,
        }
    }

    /// The same for all spellings of one path.
    pub fn key(self, path: &[u8]) -> Vec<u8> {
        match self {
            Self::Folded => path.to_lowercase(),
            Self::Distinct => path.to_vec(),
        }
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = std::ffi::OsString> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
}

/// On a disk that folds case, gives a folder the spelling that `folder` has.
pub(super) fn respell(folder: &Path) -> std::io::Result<()> {
    let (Some(parent), Some(wanted)) = (folder.parent(), folder.file_name()) else { return Ok(()) };
    let key = |name: &std::ffi::OsStr| Case::Folded.key(name.as_encoded_bytes());
    match names_in(parent).find(|name| key(name) == key(wanted)) {
        Some(name) if name != wanted => platform::rename(parent.join(&name), folder),
        _ => Ok(()),
    }
}

/// A path as text that loses nothing: in git's quotes if it is not UTF-8.
pub fn path_to_text(path: &[u8]) -> String {
    path.to_str().map_or_else(|_| quote_path(path), str::to_owned)
}

/// The reverse of [`path_to_text`].
pub fn path_from_text(text: &str) -> Vec<u8> {
    match gix::quote::ansi_c::undo(text.into()) {
        Ok((path, length)) if length == text.len() && !path.is_utf8() => path.to_vec(),
        _ => text.into(),
    }
}
