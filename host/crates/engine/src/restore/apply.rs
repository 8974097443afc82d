//! Previews or applies a plan. The files are saved first, so that applying it can be undone.

use std::collections::HashSet;

use shadowlens_api::Listed;
use shadowlens_api::restore::{Restore, Restored};
use shadowlens_history::{
    self as history, Change, History, Kind, Line, Note, Reader, Snapshot, path_to_text,
};

use super::journal::{Entry, Files, Journal};
use super::plan::Plan;
use crate::failure::{Failure, Result};
use crate::project::{Search, Writer, skipped_file};
use crate::timeline::{file_change, stamp};

const LISTED: usize = 100_000;
const NAMED_IN_TITLE: usize = 3;

pub fn carry_out(writer: &mut Writer<'_>, plan: &Plan, asked: &Restore) -> Result<Restored> {
    let shown = (asked.preview || asked.plan.is_some()).then(|| preview(writer, plan)).transpose()?;
    let (outcome, undo) = match shown {
        Some(shown) if asked.preview || asked.plan != Some(token(plan, &shown)) => (shown, None),
        shown => {
            apply(writer, plan, shown, asked.author.as_deref()).map(|(done, undo)| (done, Some(undo)))?
        }
    };
    let overwritten = outcome.changed.iter().filter(|change| plan.overwrites_edit(change));
    Ok(Restored {
        to: stamp(&plan.target),
        preview: undo.is_none(),
        plan: undo.is_none().then(|| token(plan, &outcome)),
        changed: Listed::first(LISTED, outcome.changed.iter().map(file_change)),
        skipped: Listed::first(LISTED, outcome.skipped.iter().map(skipped_file)),
        overwritten: overwritten.map(|change| change.path.to_string()).collect(),
        withheld: outcome.withheld,
        branches: writer.project.other_branch(&plan.target),
        undo,
    })
}

/// Stands for what a preview shows. What a listed file holds now is no part of that, or a file that a
/// program keeps rewriting could never be restored.
fn token(plan: &Plan, shown: &history::Restored) -> String {
    let line = |change: &Change| {
        let after = change.after.map(|version| (version.id, version.kind));
        format!(
            "{:?} {:?} {after:?} {}\n",
            path_to_text(&change.path),
            change.kind(),
            plan.overwrites_edit(change)
        )
    };
    let hash = history::blob_id(String::from_iter(shown.changed.iter().map(line)).as_bytes());
    hash[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn preview(writer: &mut Writer<'_>, plan: &Plan) -> Result<history::Restored> {
    let project = writer.project;
    if plan.is_lost {
        let changed = plan.changes_from(project, &writer.history().reader_or_mirror()?, None)?;
        return Ok(history::Restored { changed, ..Default::default() });
    }
    let (now, reader) = (&writer.save_aside(Search::KnownFiles)?.latest, project.reader()?);
    let changes = plan.changes_from(project, &reader, Some(now))?;
    let mut shown =
        reviving(writer.history(), |history| history.plan_restore(changes.clone(), &plan.target))?
            .preview()?;
    shown.also_skip(plan.selection.beyond_reach(project.root(), &reader, now, &plan.target)?);
    Ok(shown)
}

/// With the snapshot that takes it back. No file changes that is not in `shown`.
fn apply(
    writer: &mut Writer<'_>,
    plan: &Plan,
    shown: Option<history::Restored>,
    author: Option<&str>,
) -> Result<(history::Restored, String)> {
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
    let mut changes = plan.changes_from(project, &reader, Some(before))?;
    let left_out = match shown {
        Some(shown) => {
            let agreed = HashSet::<_>::from_iter(shown.changed.iter().map(|change| &change.path));
            changes.retain(|change| agreed.contains(&change.path));
            shown.skipped
        }
        None => plan.selection.beyond_reach(project.root(), &reader, before, target)?,
    };

    // A journal that cannot be read must not bar the way back.
    let earlier = journal.entries().unwrap_or_default();
    let resumed = earlier.last().filter(|last| is_resumed(&reader, last, plan, before, &changes));
    let mut kept = earlier[..earlier.len() - usize::from(resumed.is_some())].to_vec();
    let undo = resumed.map_or_else(|| before.id.to_string(), |last| last.undo.clone());
    let mut planned = resumed.and_then(Entry::planned).cloned().unwrap_or_default();
    let mut touched = HashSet::<_>::from_iter(planned.keys().cloned());
    planned.extend(
        changes
            .iter()
            .map(|change| (path_to_text(&change.path), change.after.map(|after| after.id.to_string()))),
    );
    let begun = Entry::begun(plan, &undo, planned);
    journal.set([&kept[..], std::slice::from_ref(&begun)].concat())?;

    let write = |history: &mut History| {
        history.plan_restore(changes.clone(), target).and_then(|steps| history.apply(steps))
    };
    let mut outcome = match reviving(writer.history(), write) {
        Ok(outcome) => outcome,
        Err(error) if writer.history().has_made_none_of(&changes) => {
            journal.set(earlier)?;
            return Err(Failure::internal(format!("{error} No file was changed.")));
        }
        Err(error) => return Err(cut_short("Only some files were restored.", error.into())),
    };
    let is_whole = outcome.skipped.is_empty();
    outcome.also_skip(left_out);

    let mut finish = || -> Result<()> {
        // One that changed nothing must not take the place of one that can be undone.
        if outcome.changed.is_empty() && resumed.is_none() {
            let is_settled = |entry: &Entry| begun.is_undo && is_whole && entry.undo == begun.to;
            kept.retain(|entry| entry.result.is_some() || !is_settled(entry));
            return journal.set(std::mem::take(&mut kept));
        }
        let note = note(Kind::Restored, &title(plan, &outcome.changed));
        let after = &writer.record(writer.search_for_own_writes(), Line::Head, &note)?.head;
        touched.extend(outcome.changed.iter().map(|change| path_to_text(&change.path)));
        let since = reader.changes(Some(reader.resolve(&undo)?.tree), Some(after.tree))?;
        let others =
            since.iter().map(|change| path_to_text(&change.path)).filter(|path| !touched.contains(path));
        // Of an interrupted restore by an earlier release, only the paths are known.
        let files = resumed.is_none_or(|last| last.files.is_some()).then(|| Files::AllBut(others.collect()));
        kept.push(Entry { result: Some(after.id.to_string()), files, ..begun.clone() });
        journal.set(std::mem::take(&mut kept))
    };
    finish().map_err(|failure| {
        cut_short("Files were restored, but their new state could not be saved.", failure)
    })?;
    Ok((outcome, undo))
}

fn cut_short(state: &str, cause: Failure) -> Failure {
    Failure::internal(format!("{state} {cause} Then run it again to finish it, or run `shadowlens undo`."))
}

fn title(plan: &Plan, changed: &[Change]) -> String {
    if let Some(detail) = &plan.detail {
        return format!("{}: {detail}", plan.title);
    }
    let names =
        Vec::from_iter(changed.iter().take(NAMED_IN_TITLE).map(|change| change.path.to_string())).join(", ");
    match changed.len() {
        0 => plan.title.clone(),
        1..=NAMED_IN_TITLE => format!("{}: {names}", plan.title),
        all => format!("{}: {names} and {} more", plan.title, all - NAMED_IN_TITLE),
    }
}

/// What the history lacks may still be in its mirror.
fn reviving<T>(
    history: &mut History,
    act: impl Fn(&mut History) -> history::Result<T>,
) -> history::Result<T> {
    match act(history) {
        Err(history::Error::Damaged { .. }) if matches!(history.revive(), Ok(true)) => act(history),
        outcome => outcome,
    }
}

/// Running an interrupted restore again finishes it, and its undo still takes all of it back. That holds
/// only while none of the files that are still to do was edited since it began.
fn is_resumed(reader: &Reader, last: &Entry, plan: &Plan, now: &Snapshot, to_do: &[Change]) -> bool {
    let is_same = last.result.is_none() && last.to == plan.target.id && last.paths == Entry::paths_of(plan);
    let is_unedited = || {
        let since =
            reader.resolve(&last.undo).and_then(|began| reader.changes(Some(began.tree), Some(now.tree)));
        let to_do = HashSet::<_>::from_iter(to_do.iter().map(|change| &change.path));
        since.is_ok_and(|since| since.iter().all(|change| !to_do.contains(&change.path)))
    };
    is_same && is_unedited()
}
