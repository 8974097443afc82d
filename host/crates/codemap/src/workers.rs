//! Threads with stacks for parsers, which recurse as deep as the code is nested.
//!
//! Invariant: a job has its threads to itself, so a small one never waits behind a large one.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Error;

/// Address space only: pages are used as far as the deepest file needs them.
const STACK_BYTES: usize = 1 << 30;

/// Starting threads takes longer than most jobs.
static IDLE: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());

/// `None` only while it is dropped.
pub struct Workers(Option<ThreadPool>);

pub fn workers() -> Result<Workers, Error> {
    let idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner).pop();
    Ok(Workers(Some(idle.map_or_else(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build(), Ok)?)))
}

/// They give back whatever stack they took.
pub fn end_idle_workers() {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

impl Deref for Workers {
    type Target = ThreadPool;

    fn deref(&self) -> &ThreadPool {
        self.0.as_ref().expect("it has not been dropped")
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        IDLE.lock().unwrap_or_else(PoisonError::into_inner).extend(self.0.take());
    }
}
