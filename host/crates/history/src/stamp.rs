//! What tells, without reading a file, that it has not changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gix::index::entry::Stat;
use gix::index::entry::stat::Time;

/// Well above a kernel's clock tick.
const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT keeps times to two seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// As git's index keeps it. On Unix it includes the time of the last change to the inode, which no program
/// can set back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Stamp(pub Stat);

impl Stamp {
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(Stat {
            mtime: Time { secs: file.mtime() as u32, nsecs: file.mtime_nsec() as u32 },
            ctime: Time { secs: file.ctime() as u32, nsecs: file.ctime_nsec() as u32 },
            dev: file.dev() as u32,
            ino: file.ino() as u32,
            uid: file.uid(),
            gid: file.gid(),
            size: file.len() as u32,
        })
    }

    #[cfg(not(unix))]
    pub fn of(file: &Metadata) -> Self {
        let mtime = file.modified().ok().and_then(|at| Time::try_from(at).ok()).unwrap_or_default();
        Self(Stat { mtime, ctime: mtime, size: file.len() as u32, ..Stat::default() })
    }

    /// This stamp, if any write after `read_at` is sure to change it. One within the same tick
    /// of the clock would not.
    pub fn if_settled(self, read_at: SystemTime) -> Option<Self> {
        let Time { secs, nsecs } = self.0.ctime;
        let tick = if nsecs == 0 { COARSE_TICK } else { FINE_TICK };
        (secs != 0 && UNIX_EPOCH + Duration::new(secs.into(), nsecs) + tick < read_at).then_some(self)
    }
}
