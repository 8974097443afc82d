//! Opens a project's memory, `memory/KEY.sqlite` in the state folder.

use std::sync::Mutex;

use shadowlens_memory::Memory;

use super::anchors::Files;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Project};

/// Opened on first need, and held for the whole of a request.
#[derive(Default)]
pub struct ProjectMemory(Mutex<Option<Memory>>);

impl Feature for ProjectMemory {}

pub fn with_memory<T>(project: &Project, work: impl FnOnce(&mut Memory) -> Result<T>) -> Result<T> {
    match &mut *lock(&project.feature::<ProjectMemory>().0) {
        Some(memory) => work(memory),
        unopened => {
            let file = project.home.folder("memory")?.join(format!("{}.sqlite", project.listing.key()));
            work(unopened.insert(Memory::open(&file)?))
        }
    }
}

/// With its anchors brought up to the files as they are, which `work` is given too.
pub fn with_fresh_memory<T>(
    project: &Project,
    work: impl FnOnce(&mut Memory, &Files) -> Result<T>,
) -> Result<T> {
    with_memory(project, |memory| {
        let files = Files::new(project.view()?);
        files.update_anchors(memory)?;
        work(memory, &files)
    })
}
