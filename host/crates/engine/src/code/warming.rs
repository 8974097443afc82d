//! Keeps a checkpoint from waiting for the first map of a very large project.

use std::sync::Arc;

use super::maps::Maps;
use crate::failure::{Failure, Result};
use crate::project::{Feature, Project};

/// Up to here a first map takes about a second, which a check is worth.
const MAX_FILES_AWAITED: u64 = 10_000;

/// The map is made meanwhile, for the next question.
pub fn refuse_long_wait(project: &Arc<Project>) -> Result<()> {
    let is_large = project.published().is_some_and(|last| last.files > MAX_FILES_AWAITED);
    if is_large && project.feature::<Maps>().is_cold() {
        let project = project.clone();
        std::thread::spawn(move || project.feature::<Maps>().prepare(&project));
        return Err(Failure::StillWorking);
    }
    Ok(())
}
