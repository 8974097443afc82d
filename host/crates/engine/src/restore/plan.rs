//! Decides which files are to become as in which snapshot. It changes no file.

use std::collections::HashSet;

use shadowlens_api::restore::Restore;
use shadowlens_history::{Change, Reader, Snapshot};

use super::journal::Journal;
use crate::failure::{Failure, Result};
use crate::project::{Project, Writer, paths};
use crate::timeline::{is_among, snapshot_at};

pub struct Plan {
    pub target: Snapshot,
    /// None stand for all.
    pub paths: Vec<String>,
    /// If only these files among them are meant.
    files: Option<HashSet<Vec<u8>>>,
    /// The project's folder or history is gone, and must come back from the mirror first.
    pub is_lost: bool,
}

impl Plan {
    /// What it takes to get there from a snapshot, or from nothing.
    pub fn changes_from(&self, reader: &Reader, now: Option<&Snapshot>) -> Result<Vec<Change>> {
        let mut changes = reader.changes(now.map(|now| now.tree), Some(self.target.tree))?;
        changes.retain(|change| match &self.files {
            Some(files) => files.contains(change.path.as_slice()),
            None => is_among(change, &self.paths),
        });
        Ok(changes)
    }
}

pub fn restore(writer: &mut Writer<'_>, asked: &Restore) -> Result<Plan> {
    let project = writer.project;
    let paths = paths::all_inside(project.root(), &asked.paths)?;
    let is_lost = !project.reader().is_ok_and(|reader| matches!(reader.head(), Ok(Some(_))));
    if !is_lost {
        writer.catch_up()?;
    }
    // The target is found first, so that "now" and "HEAD" do not mean this restore's own snapshot.
    let reader = writer.history().reader_or_mirror()?;
    let target = match &asked.to {
        Some(to) => Some(snapshot_at(project, &reader, to, asked.utc_offset)?),
        None if is_lost => before_deletion(&reader)?,
        None => None,
    };
    let target = target.ok_or_else(|| {
        Failure::bad_request("Say which snapshot to go back to. `shadowlens log` lists them.")
    })?;
    let is_known = |path: &String| {
        project.root().join(path).symlink_metadata().is_ok()
            || matches!(reader.find(target.tree, path), Ok(Some(_)))
    };
    if let Some(unknown) = paths.iter().find(|path| !is_known(path)) {
        return Err(Failure::bad_request(format!(
            "{unknown:?} is neither in the project nor in that snapshot, so nothing was restored. Paths are from the \
             project's root, without wildcards."
        )));
    }
    Ok(Plan { target, paths, files: None, is_lost })
}

/// Takes back the files that the last restore changed, and leaves later edits to others alone.
pub fn undo(project: &Project) -> Result<Plan> {
    let last = project.feature::<Journal>().last()?.ok_or_else(|| {
        Failure::bad_request("There is no restore to undo. `shadowlens restore` goes back to any snapshot.")
    })?;
    let reader = project.reader()?;
    let (target, reached) =
        (reader.resolve(&last.undo)?, reader.resolve(last.result.as_ref().unwrap_or(&last.to))?);
    let touched = reader.changes(Some(target.tree), Some(reached.tree))?.into_iter();
    let files =
        touched.filter(|change| is_among(change, &last.paths)).map(|change| change.path.into()).collect();
    Ok(Plan { target, paths: last.paths, files: Some(files), is_lost: false })
}

/// Once an ignore file is deleted, what it hid seems to be added.
fn is_deletion(changes: &[Change]) -> bool {
    let mut removed = changes.iter().filter(|change| change.after.is_none());
    removed.clone().count() == changes.len() || removed.any(|change| change.path.ends_with(b"ignore"))
}

/// The newest snapshot that is more than a deletion, since an `rm -rf` may itself have been saved.
fn before_deletion(reader: &Reader) -> Result<Option<Snapshot>> {
    let mut newer: Option<Snapshot> = None;
    for entry in reader.timeline()? {
        let (older, _) = entry?;
        let does_more = |newer: &Snapshot| {
            reader.changes(Some(older.tree), Some(newer.tree)).is_ok_and(|changes| !is_deletion(&changes))
        };
        if newer.as_ref().is_some_and(does_more) {
            break;
        }
        newer = Some(older);
    }
    Ok(newer)
}
