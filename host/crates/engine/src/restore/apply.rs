//! Previews or applies a plan. The files are saved first, so that applying it can be undone.

use std::collections::HashSet;

use shadowlens_api::Listed;
use shadowlens_api::restore::{Restore, Restored};
use shadowlens_history::{self as history, Change, History, Kind, Line, Note, Reader, Snapshot};

use super::journal::{Journal, LastRestore};
use super::plan::Plan;
use crate::failure::Result;
use crate::project::{Search, Writer, skipped_file};
use crate::timeline::{file_change, stamp};

const LISTED: usize = 100_000;

pub fn carry_out(writer: &mut Writer<'_>, plan: &Plan, asked: &Restore) -> Result<Restored> {
    let (outcome, undo) = if asked.preview {
        (preview(writer, plan)?, None)
    } else {
        apply(writer, plan, asked.author.as_deref()).map(|(outcome, undo)| (outcome, Some(undo)))?
    };
    Ok(Restored {
        to: stamp(&plan.target),
        preview: asked.preview,
        changed: Listed::first(LISTED, outcome.changed.iter().map(file_change)),
        skipped: Listed::first(LISTED, outcome.skipped.iter().map(skipped_file)),
        withheld: outcome.withheld,
        undo,
    })
}

fn preview(writer: &mut Writer<'_>, plan: &Plan) -> Result<history::Restored> {
    if plan.is_lost {
        let changed = plan.changes_from(&writer.history().reader_or_mirror()?, None)?;
        return Ok(history::Restored { changed, ..Default::default() });
    }
    let now = writer.save_aside(Search::KnownFiles)?;
    let changes = plan.changes_from(&writer.project.reader()?, Some(&now.latest))?;
    Ok(writer.history().plan_restore(changes, &plan.target)?.preview()?)
}

/// With the snapshot that takes it back.
fn apply(writer: &mut Writer<'_>, plan: &Plan, author: Option<&str>) -> Result<(history::Restored, String)> {
    let (project, target) = (writer.project, &plan.target);
    let note = |kind: Kind, title: &str| {
        let note = Note { session: project.session_id(), ..Note::new(kind, title) };
        Note { author: author.unwrap_or(&note.author).to_owned(), ..note }
    };
    if plan.is_lost {
        writer.history().revive()?;
    }
    let search = if plan.is_lost { Search::EveryFolder } else { Search::KnownFiles };
    let before = &writer.record(search, Line::Head, &note(Kind::Restore, "Before a restore"))?.head;
    let (reader, journal) = (project.reader()?, project.feature::<Journal>());
    let changes = plan.changes_from(&reader, Some(before))?;

    // Running an interrupted restore again finishes it, and its undo still takes all of it back.
    let (to, earlier) = (target.id.to_string(), journal.last()?);
    let unfinished = earlier.clone().filter(|last| {
        let is_same = last.result.is_none() && last.to == to && last.paths == plan.paths;
        is_same && is_only_restored(&reader, last, before, &changes).unwrap_or(false)
    });
    let fresh = LastRestore { to, paths: plan.paths.clone(), undo: before.id.to_string(), result: None };
    let begun = unfinished.unwrap_or(fresh);
    journal.set(Some(begun.clone()))?;
    let outcome = write_files(writer, changes, target)?;

    let title = format!("Restored to {}: {}", target.id.to_hex_with_len(8), target.note.title);
    let after =
        &writer.record(writer.search_for_own_writes(), Line::Head, &note(Kind::Restored, &title))?.head;
    // One that changed nothing must not take the place of one that can be undone.
    let did_nothing = after.id == before.id && begun.undo == before.id;
    let done = LastRestore { result: Some(after.id.to_string()), ..begun.clone() };
    journal.set(if did_nothing { earlier.filter(|last| last.result.is_some()) } else { Some(done) })?;
    Ok((outcome, begun.undo))
}

/// What the history lacks may still be in its mirror.
fn write_files(
    writer: &mut Writer<'_>,
    changes: Vec<Change>,
    target: &Snapshot,
) -> Result<history::Restored> {
    let history = writer.history();
    let write = |history: &mut History, changes| {
        history.plan_restore(changes, target).and_then(|plan| history.apply(plan))
    };
    match write(history, changes.clone()) {
        Err(history::Error::Damaged { .. }) if matches!(history.revive(), Ok(true)) => {
            Ok(write(history, changes)?)
        }
        outcome => Ok(outcome?),
    }
}

/// Whether all that changed at its paths since a restore began is that restore's own work.
fn is_only_restored(reader: &Reader, last: &LastRestore, now: &Snapshot, to_do: &[Change]) -> Result<bool> {
    let since = reader.changes(Some(reader.resolve(&last.undo)?.tree), Some(now.tree))?;
    let to_do = HashSet::<_>::from_iter(to_do.iter().map(|change| &change.path));
    Ok(since.iter().all(|change| !to_do.contains(&change.path)))
}
