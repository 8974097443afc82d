//! Tells the engine whether an assistant that took part in a session is still running.
//!
//! Each client process holds a lock on a file named by its id, and the system lets go of it
//! however the process ends.

use std::fs::File;
use std::path::PathBuf;

use crate::{Error, Home, files};

/// The request header that carries the id.
pub const HEADER: &str = "x-shadowlens-participant";

pub(crate) struct Presence {
    pub id: String,
    path: PathBuf,
    _lock: Option<File>,
}

impl Presence {
    pub fn begin(home: &Home) -> Result<Self, Error> {
        let id = crate::random_hex().map_err(Error::io(home.dir()))?;
        let path = home.scratch()?.join(&id);
        Ok(Self { _lock: files::try_lock(&path)?, id, path })
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

pub fn is_live(home: &Home, id: &str) -> bool {
    let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id && home.scratch().is_ok_and(|folder| files::is_locked(&folder.join(id)))
}
