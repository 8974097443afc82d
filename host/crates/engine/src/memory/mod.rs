//! The routes of a project's memory, which join it to the map and the history.

mod anchors;
mod briefing;
mod mining;

use std::path::Path;
use std::sync::Mutex;

use axum::response::Response;
use serde_json::Value;
use shadowlens_api::memory::{Add, Amend, ConditionsQuery, Entry, Erase, Import, Recall, Recalled, Record};
use shadowlens_home::files::Stored;
use shadowlens_memory::{Memory, now};

use crate::failure::{Failure, Result};
use crate::http::{Call, success};
use crate::project::Project;
use crate::{lock, paths};

#[derive(Default)]
pub struct Remembering {
    /// Opened on first need, and held for the whole of a request.
    memory: Mutex<Option<Memory>>,
    mine: Mutex<mining::Mine>,
}

/// Its entries are read one by one, so that an error can tell which is at fault.
#[derive(serde::Serialize, serde::Deserialize)]
struct ExportFile {
    entries: Vec<Value>,
}

/// A key that is not read is refused, since what it says would be lost.
fn read_entry((place, typed): (u32, Value)) -> Result<Entry> {
    let fault = |cause: String| {
        Failure::bad_request(format!(
            "Entry {place}: {cause}. Nothing was imported; an export shows the form."
        ))
    };
    let entry: Entry = serde_json::from_value(typed.clone()).map_err(|error| fault(error.to_string()))?;
    let read = serde_json::to_value(&entry).map_err(Failure::internal)?;
    let says_something = |value: &Value| !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty());
    match typed
        .as_object()
        .into_iter()
        .flatten()
        .find(|(key, value)| read.get(key).is_none() && says_something(value))
    {
        Some((key, _)) => Err(fault(format!("{key:?} is no field of it"))),
        None => Ok(entry),
    }
}

impl Stored for ExportFile {
    const VERSION: u32 = Memory::EXPORT_VERSION;
}

impl Project {
    pub fn answer_memory(&self, route: &str, call: &Call) -> Result<Response> {
        Ok(match route {
            "/memory/add" => {
                let Add { content, about, author } = call.input()?;
                let record = Record { author, session: self.open_session_id(), ..Record::default() };
                success(self.with_fresh_memory(|memory, files| {
                    Ok(memory.add(content, self.anchors(&about, files)?, record, now())?)
                })?)
            }
            "/memory/amend" => {
                let asked: Amend = call.input()?;
                success(self.with_fresh_memory(|memory, files| {
                    let code = asked.about.as_ref().map(|about| self.anchors(about, files)).transpose()?;
                    Ok(memory.amend(&asked, code, now())?)
                })?)
            }
            "/memory/recall" => {
                let asked: Recall = call.input()?;
                let file =
                    asked.file.as_ref().map(|file| paths::inside(self.listing.root(), file)).transpose()?;
                let entries =
                    self.with_fresh_memory(|memory, _| Ok(memory.recall(&Recall { file, ..asked }, now())?))?;
                success(Recalled { entries })
            }
            "/memory/conditions" => {
                let ConditionsQuery { keys } = call.input()?;
                success(self.with_memory(|memory| Ok(memory.conditions(&keys, now())))?)
            }
            "/memory/brief" | "/git/memory/brief" => {
                success(self.briefing(call.input()?, route.starts_with("/git/"))?)
            }
            "/memory/session" | "/git/memory/session" => {
                success(self.session_summary(call.input()?, route.starts_with("/git/"))?)
            }
            // These three work even if the project's folder or history is gone.
            "/admin/memory/export" => success(self.with_memory(|memory| Ok(memory.export()))?),
            "/admin/memory/import" => {
                let Import { file } = call.input()?;
                let missing = || Failure::bad_request(format!("There is no file {file:?}. Check the path."));
                let ExportFile { entries } = ExportFile::read(Path::new(&file))?.ok_or_else(missing)?;
                let entries = (1..)
                    .zip(entries)
                    .map(|typed| self.with_clean_paths(read_entry(typed)?))
                    .collect::<Result<_>>()?;
                success(self.with_memory(|memory| Ok(memory.import(entries, now())?))?)
            }
            "/admin/memory/erase" => {
                let Erase { ids } = call.input()?;
                success(self.with_memory(|memory| Ok(memory.erase(&ids)?))?)
            }
            _ => return Err(Failure::unknown_route()),
        })
    }

    fn with_clean_paths(&self, mut entry: Entry) -> Result<Entry> {
        for anchor in &mut entry.code {
            anchor.file = paths::inside(self.listing.root(), &anchor.file)?;
        }
        Ok(entry)
    }

    fn with_memory<T>(&self, work: impl FnOnce(&mut Memory) -> Result<T>) -> Result<T> {
        match &mut *lock(&self.remembering.memory) {
            Some(memory) => work(memory),
            unopened => {
                let file = self.home.folder("memory")?.join(format!("{}.sqlite", self.listing.key()));
                work(unopened.insert(Memory::open(&file)?))
            }
        }
    }

    /// With its anchors brought up to the files as they are, whose snapshot `work` is given too.
    fn with_fresh_memory<T>(
        &self,
        work: impl FnOnce(&mut Memory, &anchors::Files) -> Result<T>,
    ) -> Result<T> {
        self.with_memory(|memory| {
            let files = anchors::Files::new(self.writing().catch_up()?.latest, self.reader()?);
            files.lead(memory)?;
            work(memory, &files)
        })
    }
}
