//! The entries that are tied to code which is about to be edited, or was.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use shadowlens_api::Listed;
use shadowlens_api::lens::{Change, Range};
use shadowlens_api::memory::{Recalled, Touched};
use shadowlens_memory::now;

use super::store::{has_memory, with_fresh_memory, with_memory};
use crate::code::Span;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Project};
use crate::server::Call;

/// A client may outlive its conversation, so after this long an entry is given again.
const TOLD_FOR: Duration = Duration::from_secs(30 * 60);

/// When an entry was given, by client, occasion and id.
#[derive(Default)]
pub struct ToldEntries(Mutex<HashMap<[String; 3], Instant>>);

impl Feature for ToldEntries {}

type Place = (String, Option<String>);

pub fn tied(call: &Call, asked: Touched) -> Result<Recalled> {
    let project = &*call.project()?;
    if !has_memory(project) || !with_memory(project, |memory| Ok(memory.has_anchors()))? {
        return Ok(Recalled { entries: Listed::default() });
    }
    let changed = asked.range.as_ref().map(|range| changed_in(project, range)).transpose()?;
    let places = BTreeSet::from_iter(asked.places.into_iter().chain(changed.into_iter().flatten()));
    let mut entries =
        with_fresh_memory(project, |memory, _| Ok(memory.tied_to(&places, asked.critical_only, now())))?;
    if let Some((client, occasion)) = call.caller.clone().zip(asked.occasion) {
        let mut told = lock(&project.feature::<ToldEntries>().0);
        let key = |id: &str| [client.clone(), occasion.clone(), id.to_owned()];
        told.retain(|_, at| at.elapsed() < TOLD_FOR);
        entries.retain(|entry| !told.contains_key(&key(&entry.id)));
        told.extend(entries.iter().take(asked.limit).map(|entry| (key(&entry.id), Instant::now())));
    }
    Ok(Recalled { entries: Listed::first(asked.limit, entries.into_iter()) })
}

/// Each changed symbol, and each changed file with an empty symbol, so that what is tied to its other symbols is not met.
fn changed_in(project: &Project, range: &Range) -> Result<Vec<Place>> {
    let span = Span::of_range(project, range)?;
    let files = span.blobs.with(|reader| reader.changes(span.trees().0, Some(span.head.tree)))?;
    let files = files.into_iter().map(|change| (change.path.to_string(), Some(String::new())));
    let comparison = span.compare()?;
    let symbols = comparison.symbols().filter(|symbol| symbol.change > Some(Change::Comments));
    Ok(files.chain(symbols.map(|symbol| (symbol.path, Some(symbol.name)))).collect())
}
