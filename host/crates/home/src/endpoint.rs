//! How a running engine makes itself known.
//!
//! Invariant: `engine.json` is believed only while `engine.lock` is held. The system releases
//! the lock when the engine dies, so a stale file never sends the token to whatever program has
//! taken the port since.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::files::{self, Stored};
use crate::{Error, Home};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Endpoint {
    pub port: u16,
    pub token: String,
    pub pid: u32,
    pub build: Build,
}

impl Stored for Endpoint {
    const VERSION: u32 = 1;
}

/// Orders binaries from old to new: by release, then by when the file was installed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    release: Vec<u32>,
    installed: u64,
}

impl Build {
    /// Read once, so that a binary replaced on disk does not pass for its successor.
    pub fn of_this_process() -> &'static Self {
        static BUILD: LazyLock<Build> = LazyLock::new(|| {
            let modified = std::env::current_exe().and_then(fs::metadata).and_then(|file| file.modified());
            Build {
                release: env!("CARGO_PKG_VERSION")
                    .split(['.', '-'])
                    .map_while(|part| part.parse().ok())
                    .collect(),
                installed: modified
                    .ok()
                    .and_then(|at| at.duration_since(UNIX_EPOCH).ok())
                    .map_or(0, |at| at.as_secs()),
            }
        });
        &BUILD
    }
}

impl Endpoint {
    /// That of a running engine which is at least as new as this binary.
    pub fn current(home: &Home) -> Result<Option<Self>, Error> {
        Ok(Self::find(home)?.filter(|endpoint| endpoint.build >= *Build::of_this_process()))
    }

    /// The running engine's, if one is ready for requests.
    pub fn find(home: &Home) -> Result<Option<Self>, Error> {
        if engine_is_alive(home) { Self::read(&endpoint_path(home)) } else { Ok(None) }
    }
}

pub(crate) fn engine_is_alive(home: &Home) -> bool {
    files::is_locked(&lock_path(home))
}

/// Clears what a killed engine left, before its successor takes the lock.
pub(crate) fn withdraw(home: &Home) {
    let _ = fs::remove_file(endpoint_path(home));
}

/// The right to be the one engine of a state folder.
pub struct EngineSeat {
    home: Home,
    _lock: File,
}

impl EngineSeat {
    /// `None` if another engine has it.
    pub fn take(home: &Home) -> Result<Option<Self>, Error> {
        // A client that checks for a live engine holds the lock for an instant.
        for _ in 0..100 {
            if let Some(lock) = files::try_lock(&lock_path(home))? {
                withdraw(home);
                return Ok(Some(Self { home: home.clone(), _lock: lock }));
            }
            std::thread::sleep(Duration::from_millis(3));
        }
        Ok(None)
    }

    pub fn announce(&self, endpoint: &Endpoint) -> Result<(), Error> {
        endpoint.write(&endpoint_path(&self.home))
    }

    /// From now on clients wait for this engine to end, then start another.
    pub fn withdraw(&self) {
        withdraw(&self.home);
    }

    /// Whether the state folder was deleted, so that no client can find or stop this engine.
    pub fn is_lost(&self) -> bool {
        !engine_is_alive(&self.home)
    }
}

fn endpoint_path(home: &Home) -> PathBuf {
    home.file("engine.json")
}

fn lock_path(home: &Home) -> PathBuf {
    home.file("engine.lock")
}
