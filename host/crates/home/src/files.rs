//! Reading and writing the files of the state folder.
//!
//! Every format has a `version`. A write replaces the file whole and is on disk when it returns,
//! so a crash leaves the old content or the new.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shadowlens_api::text::BOM;
use shadowlens_platform as platform;

use crate::Error;

/// A JSON object that Shadowlens stores.
pub trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;

    /// `None` if there is no such file.
    fn read(path: &Path) -> Result<Option<Self>, Error> {
        let Some(text) = read_text(path)? else { return Ok(None) };
        let header: Header = parse_json(path, &text)?;
        header.check(path, Self::VERSION)?;
        parse_json(path, &text).map(Some)
    }

    fn write(&self, path: &Path) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            version: u32,
            #[serde(flatten)]
            content: &'a T,
        }
        let json = serde_json::to_vec_pretty(&Versioned { version: Self::VERSION, content: self });
        replace(path, &json.map_err(io::Error::other).map_err(Error::io(path))?)
    }
}

#[derive(Deserialize)]
struct Header {
    /// People may leave it out of the files that they type.
    version: Option<u32>,
}

impl Header {
    fn check(&self, path: &Path, known: u32) -> Result<(), Error> {
        match self.version {
            Some(found) if found > known => Err(Error::NewerFormat { path: path.to_owned(), found, known }),
            _ => Ok(()),
        }
    }
}

/// Reads a TOML file that people edit. An error shows the line at fault.
pub fn read_toml<T: DeserializeOwned>(path: &Path, known_version: u32) -> Result<Option<T>, Error> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    let malformed =
        |error: toml::de::Error| Error::Malformed { path: path.to_owned(), cause: error.to_string() };
    toml::from_str::<Header>(&text).map_err(malformed)?.check(path, known_version)?;
    toml::from_str(&text).map(Some).map_err(malformed)
}

pub(crate) fn parse_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Error> {
    serde_json::from_str(text)
        .map_err(|error| Error::Malformed { path: path.to_owned(), cause: error.to_string() })
}

pub(crate) fn read_text(path: &Path) -> Result<Option<String>, Error> {
    match platform::read_regular_text(path) {
        Ok(text) => Ok(Some(text.trim_start_matches(BOM).to_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(Error::Malformed { path: path.to_owned(), cause: "it is not UTF-8 text.".to_owned() })
        }
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// Replaces `path` with an owner-only file.
pub fn replace(path: &Path, content: &[u8]) -> Result<(), Error> {
    replace_with(path, |file| file.write_all(content))
}

/// As [`replace`], with what `fill` writes.
pub fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<(), Error> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        fill(file.as_file_mut())?;
        platform::sync_content(file.as_file())?;
        platform::order_writes(file.as_file());
        platform::persist(file, path)?;
        platform::sync_folder(folder)
    };
    write().map_err(Error::io(path))
}

/// A file that is not there is no error.
pub fn remove(path: &Path) -> Result<(), Error> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}

/// Replaces the folder `path` with one that `fill` has filled. A reader sees the old one or the new.
pub fn replace_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
    let beside = tempfile::tempdir_in(path.parent().unwrap_or(path)).map_err(Error::io(path))?;
    let new = beside.path().join("new");
    fs::create_dir(&new).map_err(Error::io(path))?;
    fill(&new)?;
    if platform::exchange(&new, path).is_ok() {
        return Ok(());
    }
    // Where two folders cannot be exchanged, there is a moment with none.
    let moved = if path.exists() { platform::rename(path, beside.path().join("old")) } else { Ok(()) };
    moved.and_then(|()| platform::rename(&new, path)).map_err(Error::io(path))
}

pub fn create_private_dir(dir: &Path) -> Result<(), Error> {
    platform::private_folder_builder().recursive(true).create(dir).map_err(Error::io(dir))
}

/// Opens an owner-only file to append to or to lock, creating it if need be.
pub fn open_private(path: &Path) -> Result<File, Error> {
    let mut options = platform::private_file_options();
    platform::without_waiting(options.create(true).read(true).append(true))
        .open(path)
        .map_err(Error::io(path))
}

/// Locks `path` until the file is dropped, or gives `None` if it is locked already.
pub fn try_lock(path: &Path) -> Result<Option<File>, Error> {
    let file = open_private(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(Error::io(path)(error)),
    }
}

/// Whether a live process holds the lock. Unlike a process id, this cannot go stale.
pub(crate) fn is_locked(path: &Path) -> bool {
    platform::open_regular(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
