//! Spaces out the automatic versions of a large file that a program keeps rewriting.
//!
//! Invariant: only a snapshot taken with [`Versions::Thinned`] keeps an older version of a file, and it
//! lists that file as skipped. The counts are in memory, and begin anew with the process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gix::bstr::ByteSlice;

use crate::stamp::Stamp;
use crate::{Scope, Skipped};

pub(crate) const REASON: &str = "it is large and keeps being rewritten, so automatic snapshots save it \
    less and less often; a checkpoint saves it at once, and a line in .shadowgit-ignore leaves it out";

pub(crate) const LARGE_BYTES: u64 = 1 << 20;
/// A file is thinned once its rewrites have passed both.
const FREE_BYTES: u64 = 32 << 20;
const FREE_REWRITES: u32 = 2;
/// Doubles with each version that is saved.
const FIRST_WAIT: Duration = Duration::from_secs(120);
/// A file that rests this long begins anew.
const LONGEST_WAIT: Duration = Duration::from_secs(6 * 3600);
/// A file that rests for this fraction of its wait is saved early.
const REST_SHARE: u32 = 8;

/// Which versions of such files a snapshot holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Versions {
    Present,
    Thinned,
}

#[derive(Default)]
pub(crate) struct Thinning(Mutex<HashMap<PathBuf, Rewrites>>);

struct Rewrites {
    count: u32,
    bytes: u64,
    /// `None` while every version is saved.
    wait: Option<Duration>,
    saved_at: Instant,
    changed_at: Instant,
    /// The version that is waiting to be saved.
    unsaved: Option<Stamp>,
}

impl Rewrites {
    fn is_due(&self, now: Instant) -> bool {
        self.wait.is_none_or(|wait| now - self.saved_at >= wait || now - self.changed_at >= wait / REST_SHARE)
    }
}

impl Thinning {
    /// Whether the older version stays, for a file that may have changed.
    pub fn holds_back(&self, file: &Path, size: u64, stamp: Stamp, now: Instant) -> bool {
        if size < LARGE_BYTES {
            return false;
        }
        let mut files = self.files();
        let Some(rewrites) = files.get_mut(file) else { return false };
        if rewrites.unsaved.replace(stamp) != Some(stamp) {
            rewrites.changed_at = now;
        }
        !rewrites.is_due(now)
    }

    pub fn note_rewrite(&self, file: &Path, size: u64, now: Instant) {
        if size < LARGE_BYTES {
            return;
        }
        let first =
            Rewrites { count: 0, bytes: 0, wait: None, saved_at: now, changed_at: now, unsaved: None };
        let mut files = self.files();
        let rewrites = files.entry(file.to_owned()).or_insert(first);
        rewrites.count += 1;
        rewrites.bytes += size;
        (rewrites.saved_at, rewrites.changed_at, rewrites.unsaved) = (now, now, None);
        if rewrites.count >= FREE_REWRITES && rewrites.bytes >= FREE_BYTES {
            rewrites.wait = Some(rewrites.wait.map_or(FIRST_WAIT, |wait| LONGEST_WAIT.min(wait * 2)));
        }
    }

    /// The waiting files that such a snapshot must save, though no watcher reports them again.
    pub fn owed(&self, versions: Versions, now: Instant) -> Vec<PathBuf> {
        let files = self.files();
        let owed = files.iter().filter(|(_, rewrites)| {
            rewrites.unsaved.is_some() && (versions == Versions::Present || rewrites.is_due(now))
        });
        owed.map(|(file, _)| file.clone()).collect()
    }

    /// Comes before a scan, which `scope` then leads to what is owed.
    pub fn begin(&self, root: &Path, scope: &mut Scope, versions: Versions, now: Instant) {
        self.owed(versions, now).iter().for_each(|file| scope.add(file.strip_prefix(root).unwrap_or(file)));
        self.files()
            .retain(|_, rewrites| rewrites.unsaved.is_some() || now - rewrites.changed_at < LONGEST_WAIT);
    }

    /// Comes after it. What it did not hold back is saved, unchanged, ignored or gone.
    pub fn end(&self, root: &Path, skipped: &[Skipped]) {
        let held_back = skipped.iter().filter(|file| file.reason == REASON);
        let held_back = Vec::from_iter(held_back.map(|file| root.join(file.path.to_path_lossy())));
        let mut files = self.files();
        files
            .iter_mut()
            .filter(|(file, _)| !held_back.contains(file))
            .for_each(|(_, rewrites)| rewrites.unsaved = None);
    }

    fn files(&self) -> MutexGuard<'_, HashMap<PathBuf, Rewrites>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use gix::index::entry::Stat;

    use super::*;

    /// The seconds at which a file is saved that is rewritten every five until `last_write`.
    fn saved_at(size: u64, last_write: u32, end: u32) -> Vec<u32> {
        let (thinning, file, start) = (Thinning::default(), Path::new("data.bin"), Instant::now());
        let is_saved = |second: &u32| {
            let now = start + Duration::from_secs((*second).into());
            let stamp = Stamp(Stat { ino: last_write.min(*second), ..Stat::default() });
            let is_seen = *second <= last_write || !thinning.owed(Versions::Thinned, now).is_empty();
            let is_saved = is_seen && !thinning.holds_back(file, size, stamp, now);
            if is_saved {
                thinning.note_rewrite(file, size, now);
            }
            is_saved
        };
        (0..=end).step_by(5).filter(is_saved).collect()
    }

    #[test]
    fn waits_double_while_a_large_file_is_rewritten() {
        assert_eq!(saved_at(40 << 20, 3600, 3600), [0, 5, 125, 365, 845, 1805]);
        assert_eq!(saved_at(1 << 19, 3600, 3600).len(), 721);
    }

    #[test]
    fn the_last_version_is_saved_once_the_file_rests() {
        assert_eq!(saved_at(40 << 20, 30, 3600), [0, 5, 45]);
    }
}
