//! The lock that Claude Code holds while it rewrites `.claude.json`: a folder beside that file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use shadowlens_home::paths;

use crate::output::complain;

/// A live holder keeps the folder's time fresh. Claude Code takes over an older lock too.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(50);

pub struct ClaudeLock {
    folder: PathBuf,
}

impl ClaudeLock {
    pub async fn take(file: &Path) -> Result<Self> {
        let folder = file.with_added_extension("lock");
        let (shown, began) = (paths::display(&folder), Instant::now());
        let mut has_said_so = false;
        while !try_to_make(&folder).map_err(|error| {
            anyhow!("Cannot take the lock {shown}: {error}. Nothing was changed. Check its permissions.")
        })? {
            ensure!(
                began.elapsed() < PATIENCE,
                "Claude Code holds the lock {shown}. Nothing was changed. Try again, or quit Claude Code first."
            );
            if !std::mem::replace(&mut has_said_so, true) {
                complain(format!("Waiting for Claude Code to release {shown}."));
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(Self { folder })
    }
}

fn try_to_make(folder: &Path) -> io::Result<bool> {
    let age = folder.metadata().and_then(|lock| lock.modified()).ok().and_then(|time| time.elapsed().ok());
    if age.is_some_and(|age| age > ABANDONED_AFTER) {
        // If another process was quicker, the next step says so.
        let _ = fs::remove_dir(folder);
    }
    match fs::create_dir(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        made => made.map(|()| true),
    }
}

impl Drop for ClaudeLock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.folder);
    }
}
