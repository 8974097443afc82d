//! Reads an exported memory, which a person may have edited.

use std::path::Path;

use serde_json::Value;
use shadowlens_api::memory::{Entry, Import, Imported};
use shadowlens_home::files::Stored;
use shadowlens_memory::{Memory, now};

use super::store::with_memory;
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};

/// Its entries are read one by one, so that an error can tell which is at fault.
#[derive(serde::Serialize, serde::Deserialize)]
struct ExportFile {
    entries: Vec<Value>,
}

impl Stored for ExportFile {
    const VERSION: u32 = Memory::EXPORT_VERSION;
}

pub fn import(project: &Project, Import { file }: Import) -> Result<Imported> {
    let missing = || Failure::bad_request(format!("There is no file {file:?}. Check the path."));
    let ExportFile { entries } = ExportFile::read(Path::new(&file))?.ok_or_else(missing)?;
    let entries = (1..).zip(entries).map(|(place, typed)| read_entry(project.root(), place, &typed));
    let entries = entries.collect::<Result<_>>()?;
    with_memory(project, |memory| Ok(memory.import(entries, now())?))
}

/// A key that is not read is refused, since what it says would be lost.
fn read_entry(root: &Path, place: u32, typed: &Value) -> Result<Entry> {
    let fault = |cause: String| {
        Failure::bad_request(format!(
            "Entry {place}: {cause}. Nothing was imported; an export shows the form."
        ))
    };
    let mut entry: Entry = serde_json::from_value(typed.clone()).map_err(|error| fault(error.to_string()))?;
    let read = serde_json::to_value(&entry).map_err(Failure::internal)?;
    let says_something =
        |value: &Value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty());
    let mut fields = typed.as_object().into_iter().flatten();
    if let Some((key, _)) = fields.find(|(key, value)| read.get(key).is_none() && says_something(value)) {
        return Err(fault(format!("{key:?} is no field of it")));
    }
    for anchor in &mut entry.code {
        anchor.file = paths::inside(root, &anchor.file)?;
    }
    Ok(entry)
}
