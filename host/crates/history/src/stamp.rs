//! What tells, without reading a file, that it has not changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use gix::index::entry::Stat;
use gix::index::entry::stat::Time;
use shadowlens_platform::{Inode, Timestamp};

/// Well above a kernel's clock tick.
const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT keeps times to two seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// As git's index keeps it. On Unix it includes the time of the last change to the inode, which no program
/// can set back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stamp(pub(crate) Stat);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let size = file.len() as u32;
        let Some(inode) = Inode::of(file) else {
            let mtime = file.modified().ok().and_then(|at| Time::try_from(at).ok()).unwrap_or_default();
            return Self(Stat { mtime, ctime: mtime, size, ..Stat::default() });
        };
        let time = |at: Timestamp| Time { secs: at.seconds as u32, nsecs: at.nanoseconds as u32 };
        Self(Stat {
            mtime: time(inode.modified),
            ctime: time(inode.changed),
            dev: inode.device as u32,
            ino: inode.number as u32,
            uid: inode.user,
            gid: inode.group,
            size,
        })
    }

    /// This stamp, if any write after `read_at` is sure to change it. One within the same tick
    /// of the clock would not.
    pub fn if_settled(self, read_at: SystemTime) -> Option<Self> {
        let Time { secs, nsecs } = self.0.ctime;
        let tick = if nsecs == 0 { COARSE_TICK } else { FINE_TICK };
        (secs != 0 && UNIX_EPOCH + Duration::new(secs.into(), nsecs) + tick < read_at).then_some(self)
    }
}
