//! Decides which files are to become as in which snapshot. It changes no file.

use std::collections::HashMap;

use shadowlens_api::restore::Restore;
use shadowlens_history::{Change, Kind, Reader, Selection, Snapshot, is_on_disk, path_to_text};

use super::{last_version, named_paths};
use crate::failure::{Failure, Result};
use crate::project::{Project, Writer};
use crate::timeline::snapshot_at;

pub struct Plan {
    pub target: Snapshot,
    pub selection: Selection,
    /// How its row in the timeline begins.
    pub title: String,
    /// What follows that. Without it, the names of its files do.
    pub detail: Option<String>,
    /// The project's folder or history is gone, and must come back from the mirror first.
    pub is_lost: bool,
    /// For an undo: the content that the restore gave each file, where that is known.
    pub undoes: Option<HashMap<Vec<u8>, ContentId>>,
}

/// The hash of a file's content. `None` for no file.
pub type ContentId = Option<String>;

impl Plan {
    pub fn new(target: Snapshot, selection: Selection) -> Self {
        let title = format!("Restored to {}", target.id.to_hex_with_len(8));
        Self { target, selection, title, detail: None, is_lost: false, undoes: None }
    }

    /// What it takes to get there from a snapshot, or from nothing.
    pub fn changes_from(
        &self,
        project: &Project,
        reader: &Reader,
        now: Option<&Snapshot>,
    ) -> Result<Vec<Change>> {
        Ok(self.selection.changes(project.root(), reader, now, &self.target)?)
    }

    /// Whether this change replaces an edit that was made after the restore that it undoes.
    pub fn overwrites_edit(&self, change: &Change) -> bool {
        let restored = self.undoes.as_ref().and_then(|files| files.get(change.path.as_slice()));
        restored.is_some_and(|content| *content != change.before.map(|version| version.id.to_string()))
    }
}

pub fn restore(writer: &mut Writer<'_>, asked: &Restore) -> Result<Plan> {
    let project = writer.project;
    let is_lost = !project.reader().is_ok_and(|reader| matches!(reader.head(), Ok(Some(_))));
    if !is_lost {
        writer.catch_up()?;
    }
    // The target is found first, so that "now" and "HEAD" do not mean this restore's own snapshot.
    let reader = writer.history().reader_or_mirror()?;
    let mut paths = named_paths::read(project.root(), &reader, &asked.paths)?;
    let moment = asked.to.as_deref().map(|to| (to, snapshot_at(project, &reader, to, asked.utc_offset)));
    let target = match moment {
        Some((_, Ok(snapshot))) => snapshot,
        Some((to, Err(Failure::BadRequest(_)))) if last_version::is_before_deletion(to) => {
            match is_lost && paths.is_empty() {
                true => last_version::of_project(&reader)?,
                false => last_version::before_deletion(&reader, &paths)?,
            }
        }
        Some((_, Err(Failure::BadRequest(cause)))) if let Some(typed) = &asked.to_as_path => {
            let path =
                named_paths::read(project.root(), &reader, std::slice::from_ref(typed)).unwrap_or_default();
            if !last_version::is_in_history(&reader, &path)? {
                return Err(Failure::bad_request(format!(
                    "{cause} No snapshot has a file of that name either."
                )));
            }
            paths.extend(path);
            last_version::of_paths(&reader, &paths, is_lost)?
        }
        Some((_, Err(failure))) => return Err(failure),
        None if !paths.is_empty() => last_version::of_paths(&reader, &paths, is_lost)?,
        None if is_lost => last_version::of_project(&reader)?,
        None => {
            return Err(Failure::bad_request(
                "Say which snapshot to go back to, or which file to bring back. `shadowlens log` lists snapshots.",
            ));
        }
    };
    let is_known = |path: &&Vec<u8>| {
        is_on_disk(project.root(), path)
            || matches!(reader.find(target.tree, path), Ok(Some(_)))
            || target.could_not_save(path)
    };
    if let Some(unknown) = paths.iter().find(|path| !is_known(path)) {
        return Err(Failure::bad_request(format!(
            "{:?} is neither in the project nor in that snapshot, so nothing was restored. Paths are from the \
             project's root, without wildcards.",
            path_to_text(unknown)
        )));
    }
    // The title of another restore would nest.
    let detail =
        (!matches!(target.note.kind, Kind::Restore | Kind::Restored)).then(|| target.note.title.clone());
    Ok(Plan { is_lost, detail, ..Plan::new(target, Selection::of_paths(&paths)) })
}
