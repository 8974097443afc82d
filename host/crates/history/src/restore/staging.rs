//! A file on its way into the project, or out of it.
//!
//! It lies in the nearest folder of its place, so that it is on the same disk wherever the history is. No
//! snapshot holds one, and the next scan removes any that a kill left behind.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use shadowlens_platform::{self as platform, retry_while_in_use};

use super::entries::version_at;
use super::judge::{Obstacle, Reason};
use crate::{Version, if_present};

const PREFIX: &str = ".shadowlens-restoring-";

pub(crate) fn is_staged(name: &[u8]) -> bool {
    name.strip_prefix(PREFIX.as_bytes()).is_some_and(|number| matches!(number, [b'0'..=b'9']))
}

/// Those that a restore still needs. A project inside the one that is restored may be scanned meanwhile.
static IN_USE: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn in_use() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn remove_if_left_over(staged: &Path) {
    let in_use = in_use();
    if !in_use.contains(staged) {
        let _ = platform::remove_file(staged);
    }
}

/// A name for one, which is free again once this is dropped.
pub(super) struct Staged(PathBuf);

impl Staged {
    pub fn near(file: &Path) -> io::Result<Self> {
        let folder =
            file.ancestors().skip(1).find(|folder| folder.is_dir()).ok_or(io::ErrorKind::NotFound)?;
        let mut names = (0..10).map(|digit| folder.join(format!("{PREFIX}{digit}")));
        let staged =
            Self(names.find(|name| in_use().insert(name.clone())).ok_or(io::ErrorKind::ResourceBusy)?);
        if_present(platform::remove_file(&staged.0))?;
        Ok(staged)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Fails if anything has that name.
    pub fn add_as(&self, file: &Path) -> io::Result<()> {
        retry_while_in_use(|| {
            let mut staged = tempfile::TempPath::try_from_path(&self.0)?;
            staged.disable_cleanup(true);
            Ok(staged.persist_noclobber(file)?)
        })
    }

    /// What was swapped out is looked at again, so that not even a write in this instant is lost.
    pub fn replace(&self, file: &Path, saved: Version) -> Result<(), Obstacle> {
        if platform::exchange(&self.0, file).is_err() {
            return Ok(platform::rename(&self.0, file)?);
        }
        if self.holds(saved) {
            return Ok(());
        }
        platform::exchange(&self.0, file)?;
        Err(Reason::Changed.into())
    }

    pub fn remove(&self, file: &Path, saved: Version) -> Result<(), Obstacle> {
        platform::rename(file, &self.0)?;
        if self.holds(saved) {
            return Ok(());
        }
        self.add_as(file)?;
        Err(Reason::Changed.into())
    }

    fn holds(&self, version: Version) -> bool {
        version_at(&self.0).is_ok_and(|found| found == Some(version))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = retry_while_in_use(|| platform::remove_file(&self.0));
        in_use().remove(&self.0);
    }
}
