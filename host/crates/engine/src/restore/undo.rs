//! The plan that takes back the files that one restore changed, and leaves later edits to others alone.

use std::collections::{HashMap, HashSet};

use shadowlens_api::restore::{LastRestore, Restore};
use shadowlens_history::{Reader, Selection, Snapshot, path_from_text};

use super::journal::{Entry, Files, Journal};
use super::plan::{ContentId, Plan};
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::timeline::is_among;

pub fn plan(project: &Project, asked: &Restore) -> Result<Plan> {
    let (entries, reader) = (project.feature::<Journal>().entries()?, project.reader()?);
    let entry = match &asked.undo {
        Some(hash) => entry_from(&entries, &reader, hash)?,
        None => last(&entries)?,
    };
    let target = reader.resolve(&entry.undo)?;
    let (selection, restored) = match restored_files(&reader, entry, &target)? {
        Some(files) => (Selection::Files(files.keys().cloned().collect()), files),
        None => {
            let paths = Vec::from_iter(entry.paths.iter().map(|path| path_from_text(path)));
            (Selection::of_paths(&paths), HashMap::new())
        }
    };
    Ok(Plan { title: "Undid a restore".to_owned(), undoes: Some(restored), ..Plan::new(target, selection) })
}

pub fn last_restore(project: &Project) -> Result<LastRestore> {
    let entries = project.feature::<Journal>().entries()?;
    Ok(LastRestore {
        undo: last(&entries).ok().filter(|entry| !entry.is_undo).map(|entry| entry.undo.clone()),
    })
}

/// An undo that was interrupted is finished, since taking it back would leave the restore in place.
fn last(entries: &[Entry]) -> Result<&Entry> {
    let (last, earlier) = entries.split_last().ok_or_else(|| {
        Failure::bad_request(
            "There is no restore to undo. `shadowlens restore PATH` brings back a file's last version, and \
             `shadowlens log` lists the snapshots to go back to.",
        )
    })?;
    let is_being_undone = |entry: &&Entry| last.is_undo && last.result.is_none() && entry.undo == last.to;
    Ok(earlier.iter().rfind(is_being_undone).unwrap_or(last))
}

fn entry_from<'a>(entries: &'a [Entry], reader: &Reader, hash: &str) -> Result<&'a Entry> {
    let before = reader.resolve(hash)?.id;
    let began_there = |entry: &&Entry| reader.resolve(&entry.undo).is_ok_and(|undo| undo.id == before);
    entries.iter().rfind(began_there).ok_or_else(|| {
        Failure::bad_request(format!(
            "No recent restore began at {hash:.8}, so nothing was undone. `shadowlens restore {hash:.8} PATH` puts \
             files back as they were then."
        ))
    })
}

/// `None` if an earlier release was interrupted on the way to a snapshot that has since expired.
fn restored_files(
    reader: &Reader,
    entry: &Entry,
    before: &Snapshot,
) -> Result<Option<HashMap<Vec<u8>, ContentId>>> {
    let others: Option<HashSet<_>> = match &entry.files {
        Some(Files::Planned(files)) => {
            return Ok(Some(
                files.iter().map(|(path, content)| (path_from_text(path), content.clone())).collect(),
            ));
        }
        Some(Files::AllBut(others)) => Some(others.iter().map(|path| path_from_text(path)).collect()),
        None => None,
    };
    let reached = match &entry.result {
        Some(result) => reader.resolve(result)?,
        None if let Ok(target) = reader.resolve(&entry.to) => target,
        None => return Ok(None),
    };
    let mut changes = reader.changes(Some(before.tree), Some(reached.tree))?;
    changes.retain(|change| match &others {
        Some(others) => !others.contains(change.path.as_slice()),
        None => is_among(change, &entry.paths),
    });
    let files = changes
        .into_iter()
        .map(|change| (change.path.into(), change.after.map(|after| after.id.to_string())));
    Ok(Some(files.collect()))
}
