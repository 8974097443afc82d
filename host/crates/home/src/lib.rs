//! What the server, the command line and the engine share: the state folder, the two project
//! lists, and the way to find or start the engine.

pub mod endpoint;
mod engine_client;
pub mod files;
pub mod paths;
pub mod presence;
pub mod projects;
mod rotated;
pub mod shadowgit;
pub mod worktrees;

use std::io;
use std::path::{Path, PathBuf};

pub use engine_client::{EngineClient, http_method, loopback_http};
pub use rotated::RotatedLog;
use sha2::{Digest, Sha256};

/// Each message names the cause and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "This system has no data folder for the user. Set SHADOWLENS_HOME to a folder for Shadowlens's state."
    )]
    NoStateFolder,
    #[error("Cannot use {}: {cause}. Check that the path and its permissions are right and the disk has room.", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is malformed: {}\nIt was left as it is. Correct it and try again.", path.display(), cause.trim_end())]
    Malformed { path: PathBuf, cause: String },
    #[error("{} has format version {found}, and this Shadowlens reads up to {known}. Update Shadowlens.", path.display())]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("SHADOWGIT_SESSION_API {0}. Unset it, or use the form http://localhost:45289/api.")]
    BadAppAddress(&'static str),
    #[error("The Shadowlens engine did not start: {0}")]
    EngineDidNotStart(String),
    #[error("The Shadowlens engine (process {0}) did not stop. End that process, then try again.")]
    EngineDidNotStop(u32),
    #[error("The Shadowlens engine did not answer ({0}). Try again, or run `shadowlens stop` first.")]
    EngineSilent(#[from] reqwest::Error),
    /// The engine's own sentence.
    #[error("{0}")]
    EngineRefused(String),
}

impl Error {
    /// For `map_err`.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

/// The state folder. It is owner-only, since it holds the engine's token and compiled code.
#[derive(Debug, Clone)]
pub struct Home {
    dir: PathBuf,
}

impl Home {
    pub const VARIABLE: &str = "SHADOWLENS_HOME";

    /// Opens `SHADOWLENS_HOME`, or `shadowlens` in the platform's data folder.
    pub fn locate() -> Result<Self, Error> {
        let dir =
            paths::from_env(Self::VARIABLE).or_else(|| Some(dirs::data_local_dir()?.join("shadowlens")));
        Self::open(&dir.ok_or(Error::NoStateFolder)?)
    }

    pub fn open(dir: &Path) -> Result<Self, Error> {
        files::create_private_dir(dir)?;
        Ok(Self { dir: shadowlens_platform::canonical(dir).map_err(Error::io(dir))? })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// A subfolder, made if need be.
    pub fn folder(&self, name: &str) -> Result<PathBuf, Error> {
        let folder = self.dir.join(name);
        files::create_private_dir(&folder)?;
        Ok(folder)
    }

    /// For files that matter only while their process lives.
    pub fn scratch(&self) -> Result<PathBuf, Error> {
        self.folder("tmp")
    }
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// 128 bits that nobody can guess.
pub fn random_hex() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
