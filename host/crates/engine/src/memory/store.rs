//! Opens a project's memory, `memory/KEY.sqlite` in the state folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use shadowlens_memory::Memory;

use super::anchors::Files;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Project};

/// Opened on first need, and held for the whole of a request.
type Shared = Mutex<Option<Memory>>;

#[derive(Default)]
pub struct ProjectMemory(OnceLock<Arc<Shared>>);

impl Feature for ProjectMemory {}

fn file_of(project: &Project) -> PathBuf {
    project.home.file("memory").join(format!("{}.sqlite", project.listing.memory_key()))
}

/// Asking this makes none.
pub fn has_memory(project: &Project) -> bool {
    file_of(project).exists()
}

pub fn with_memory<T>(project: &Project, work: impl FnOnce(&mut Memory) -> Result<T>) -> Result<T> {
    let file = file_of(project);
    match &mut *lock(project.feature::<ProjectMemory>().0.get_or_init(|| shared(&file))) {
        Some(memory) => work(memory),
        unopened => {
            project.home.folder("memory")?;
            work(unopened.insert(Memory::open(&file)?))
        }
    }
}

/// A checkout and its worktrees use one file, which must be open only once, since its entries are cached.
fn shared(file: &Path) -> Arc<Shared> {
    static OPEN: Mutex<BTreeMap<PathBuf, Weak<Shared>>> = Mutex::new(BTreeMap::new());
    let mut open = lock(&OPEN);
    let memory = open.get(file).and_then(Weak::upgrade).unwrap_or_default();
    open.insert(file.to_owned(), Arc::downgrade(&memory));
    memory
}

/// With its anchors brought up to the files as they are, which `work` is given too.
pub fn with_fresh_memory<T>(
    project: &Project,
    work: impl FnOnce(&mut Memory, &Files) -> Result<T>,
) -> Result<T> {
    with_memory(project, |memory| {
        let files = Files::new(project.view()?);
        // A rename in a worktree must not lead an anchor away from where the main checkout has it.
        let follows_renames = project.listing.shared_memory.is_none();
        files.update_anchors(memory, follows_renames)?;
        work(memory, &files)
    })
}
