//! Adding, changing and finding entries.

use shadowlens_api::memory::{Add, Amend, Recall, Recalled, Record, Remembered};
use shadowlens_memory::now;

use super::anchors::places;
use super::store::with_fresh_memory;
use crate::failure::Result;
use crate::project::{Project, paths};

pub fn add(project: &Project, Add { content, about, author }: Add) -> Result<Remembered> {
    let record = Record { author, session: project.session_id(), ..Record::default() };
    // This may make a map, which nobody else who needs the memory should wait for.
    let code = places(project, &about)?;
    with_fresh_memory(project, |memory, files| Ok(memory.add(content, files.tie(code)?, record, now())?))
}

pub fn amend(project: &Project, asked: Amend) -> Result<Remembered> {
    let code = asked.about.as_ref().map(|about| places(project, about)).transpose()?;
    with_fresh_memory(project, |memory, files| {
        Ok(memory.amend(&asked, code.map(|code| files.tie(code)).transpose()?, now())?)
    })
}

pub fn recall(project: &Project, asked: Recall) -> Result<Recalled> {
    let file = asked.file.as_ref().map(|file| paths::inside(project.root(), file)).transpose()?;
    with_fresh_memory(project, |memory, _| {
        Ok(Recalled { entries: memory.recall(&Recall { file, ..asked }, now())? })
    })
}
