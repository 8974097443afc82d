//! The snapshots in which a file or symbol really changed.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::Offset;
use shadowlens_api::history::{Entry, HistoryAnswer, HistoryQuery};
use shadowlens_api::map::{ContextQuery, SymbolName, Target};
use shadowlens_codemap::is_mapped;
use shadowlens_history::Snapshot;

use super::changes::snapshot_kind;
use super::moments::{Moment, moment};
use super::trail::{Found, Trail};
use crate::code::{Blobs, present};
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};
use crate::sessions;

const PATIENCE: Duration = Duration::from_secs(20);
const DIFF_LINES: usize = 16;

pub fn changelog(project: &Project, asked: HistoryQuery) -> Result<HistoryAnswer> {
    let (view, began) = (project.view()?, Instant::now());
    let (reader, blobs) = (view.reader.clone(), Blobs::new(view.reader.clone()));
    let since =
        asked.since.as_ref().map(|since| moment(project, &reader, since, asked.utc_offset)).transpose()?;
    let file = asked.file.as_ref().map(|file| paths::inside(project.root(), file)).transpose()?;
    let mut trail = Trail { file, symbol: asked.symbol.clone(), reader: &reader, blobs: &blobs };
    let hint = locate(project, &mut trail)?;

    // Pending edits count as one snapshot on top of `HEAD`.
    let pending = Some(Snapshot { parent: Some(view.head().id), ..view.latest().clone() })
        .filter(|pending| pending.id != view.head().id);
    let mut answer = HistoryAnswer { entries: Vec::new(), stopped_at: None };
    for snapshot in pending.map(Ok).into_iter().chain(reader.ancestry(view.head().clone())) {
        let snapshot = snapshot?;
        match &since {
            Some(Moment::Time(time)) if snapshot.time < *time => return Ok(answer),
            Some(Moment::Snapshot(first)) if first.id == snapshot.id || snapshot.time < first.time => {
                return Ok(answer);
            }
            _ if began.elapsed() > PATIENCE => {
                return Ok(HistoryAnswer { stopped_at: Some(snapshot.id.to_string()), ..answer });
            }
            _ => {}
        }
        let Some(found) = trail.step(&snapshot)? else { continue };
        if answer.entries.len() >= asked.limit as usize {
            return Ok(HistoryAnswer { stopped_at: Some(snapshot.id.to_string()), ..answer });
        }
        answer.entries.push(entry(project, snapshot, found, asked.utc_offset)?);
    }
    if answer.entries.is_empty() {
        let what = asked.symbol.as_ref().or(asked.file.as_ref()).cloned().unwrap_or_default();
        return Err(Failure::bad_request(format!(
            "No snapshot has {what:?}. Check the spelling, and that no ignore rule leaves it out.{hint}"
        )));
    }
    Ok(answer)
}

/// Completes the names from the map. What is not on it may still be in the past; then this returns the near names.
fn locate(project: &Project, trail: &mut Trail<'_>) -> Result<String> {
    let query = match (&trail.symbol, &trail.file) {
        (Some(name), file) => ContextQuery {
            symbols: vec![SymbolName { name: name.clone(), file: file.clone() }],
            ..ContextQuery::default()
        },
        (None, Some(file)) if is_mapped(file) => {
            ContextQuery { files: vec![file.clone()], ..ContextQuery::default() }
        }
        _ => return Ok(String::new()),
    };
    match present(project, None)?.target(&query)? {
        Some(Target::Symbol(found)) => {
            (trail.file, trail.symbol) = (Some(found.symbol.file), Some(found.symbol.name))
        }
        Some(Target::File(found)) => trail.file = Some(found.file),
        Some(Target::Missing { near, .. }) if !near.is_empty() => return Ok(format!(" Near: {near:?}.")),
        _ => {}
    }
    Ok(String::new())
}

fn entry(project: &Project, snapshot: Snapshot, found: Found, utc_offset: i32) -> Result<Entry> {
    let (kind, Snapshot { id, time, note, .. }) = (snapshot_kind(&snapshot), snapshot);
    let description = sessions::read(project, |sessions| {
        let session = sessions.all().find(|session| Some(&session.id) == note.session.as_ref())?;
        Some(session.description.clone())
    })?;
    let mut lines = found.diff.lines().map(|line| line.chars().take(200).collect::<String>() + "\n");
    let diff: String = lines.by_ref().take(DIFF_LINES).collect();
    Ok(Entry {
        snapshot: id.to_string(),
        time: Timestamp::from_second(time)
            .unwrap_or_default()
            .display_with_offset(Offset::from_seconds(utc_offset).unwrap_or(Offset::UTC))
            .to_string(),
        kind,
        session: description.or(note.session),
        title: note.title,
        author: note.author,
        file: found.file,
        symbol: found.symbol,
        change: found.change,
        was: found.was,
        diff: match lines.count() {
            0 => diff,
            more => format!("{diff}… {more} more lines\n"),
        },
    })
}
