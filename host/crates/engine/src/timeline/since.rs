//! Where a walk back through the timeline ends.

use std::collections::HashSet;

use shadowlens_history::{ObjectId, Reader, Snapshot};

use super::moments::{Moment, moment};
use crate::failure::Result;
use crate::project::Project;

pub enum Since {
    Time(i64),
    /// The snapshots that came after the one named, which may itself have no row.
    Newer(HashSet<ObjectId>),
}

impl Since {
    pub fn typed(project: &Project, reader: &Reader, typed: &str, utc_offset: i32) -> Result<Self> {
        let first = match moment(project, reader, typed, utc_offset)? {
            Moment::Time(time) => return Ok(Self::Time(time)),
            Moment::Snapshot(first) => first,
        };
        let mut newer = HashSet::new();
        for entry in reader.timeline()? {
            let (snapshot, _) = entry?;
            if snapshot.id == first.id {
                return Ok(Self::Newer(newer));
            }
            newer.insert(snapshot.id);
        }
        // It has expired from the timeline, so only its time can place it.
        Ok(Self::Time(first.time))
    }

    pub fn excludes(&self, snapshot: &Snapshot) -> bool {
        match self {
            Self::Time(time) => snapshot.time < *time,
            Self::Newer(newer) => !newer.contains(&snapshot.id),
        }
    }
}
