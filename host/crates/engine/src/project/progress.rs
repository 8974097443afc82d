//! Counts the files of long work, for whoever waits for it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use shadowlens_api::projects::{Job, Jobs, Stage};
use shadowlens_home::projects::Listing;

use crate::lock::lock;

static RUNNING: Mutex<Vec<(Job, Weak<AtomicU64>)>> = Mutex::new(Vec::new());

/// The job is listed for as long as its count is held.
pub fn count(stage: Stage, project: &Listing, total: Option<u64>) -> Arc<AtomicU64> {
    let job = Job { stage, name: project.name.clone(), repo_path: project.path.clone(), done: 0, total };
    let (count, mut running) = (Arc::default(), lock(&RUNNING));
    running.retain(|(_, count)| count.strong_count() > 0);
    running.push((job, Arc::downgrade(&count)));
    count
}

/// Of this process, the oldest first.
pub fn jobs() -> Jobs {
    let job = |(job, count): &(Job, Weak<AtomicU64>)| {
        let done = count.upgrade()?.load(Ordering::Relaxed);
        Some(Job { done: done.min(job.total.unwrap_or(done)), ..job.clone() })
    };
    Jobs { jobs: lock(&RUNNING).iter().filter_map(job).collect() }
}
