//! Reads and writes a private file in the project, never through a link.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use shadowlens_platform as platform;

pub const MAX_BYTES: u64 = 256 << 10;

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} KiB", MAX_BYTES >> 10))
}

/// `None` if there is nothing. An error says why what is there cannot be copied.
pub fn look(root: &Path, path: &str) -> io::Result<Option<Metadata>> {
    let is_link = |(at, _)| root.join(&path[..at]).is_symlink();
    if path.match_indices('/').any(is_link) {
        return Err(io::Error::other("a folder above it is a link"));
    }
    match root.join(path).symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is no regular file")),
        Ok(found) if found.len() > MAX_BYTES => Err(too_large()),
        found => found.map(Some),
    }
}

pub fn read(root: &Path, path: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    platform::open_regular_with(OpenOptions::new().read(true), &root.join(path))?
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// A file that was gone comes back for its owner alone, and one that is there keeps its mode.
pub fn write(root: &Path, path: &str, bytes: &[u8], is_executable: bool) -> io::Result<()> {
    let (replaced, file) = (look(root, path)?, root.join(path));
    let folder = file.parent().unwrap_or(root);
    fs::create_dir_all(folder)?;
    // If a crash leaves it, a built-in line keeps this name out of snapshots.
    let mut new = tempfile::Builder::new().prefix(".env.").suffix(".swp").tempfile_in(folder)?;
    new.write_all(bytes)?;
    match replaced {
        Some(replaced) => new.as_file().set_permissions(replaced.permissions())?,
        None if is_executable => platform::set_mode(new.path(), 0o700)?,
        None => {}
    }
    platform::sync_content(new.as_file())?;
    platform::persist(new, &file)
}
