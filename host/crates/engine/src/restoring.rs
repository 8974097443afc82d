//! Restore, undo and purge.

use std::collections::HashSet;

use shadowlens_api::Listed;
use shadowlens_api::projects::{SkippedFile, SnapshotStamp};
use shadowlens_api::restore::{FileChange, FileChangeKind, Purge, Purged, Restore, Restored};
use shadowlens_api::sessions::Checkpoint;
use shadowlens_history::{self as history, Change, Kind, Line, Note, Reader, Snapshot, is_within};

use crate::browsing::stamp;
use crate::failure::{Failure, Result};
use crate::project::{Look, Project, Writing};
use crate::session_book::LastRestore;
use crate::{lock, paths};

const LISTED: usize = 100_000;
/// Begins the title of the snapshot after a restore.
pub const RESTORED_TO: &str = "Restored to";

pub fn file_change(change: &Change) -> FileChange {
    let kind = match (change.before, change.after) {
        (None, _) => FileChangeKind::Added,
        (_, None) => FileChangeKind::Removed,
        _ => FileChangeKind::Modified,
    };
    FileChange { path: change.path.to_string(), change: kind }
}

/// No paths stand for all.
pub fn is_among(change: &Change, paths: &[String]) -> bool {
    paths.is_empty() || paths.iter().any(|path| is_within(&change.path, path.as_bytes()))
}

/// Whether all that changed at its paths since a restore began is that restore's own work.
fn is_only_restored(project: &Project, last: &LastRestore, now: &Snapshot, to_do: &[Change]) -> Result<bool> {
    let reader = project.reader()?;
    let since = reader.changes(Some(reader.resolve(&last.undo)?.tree), Some(now.tree))?;
    let to_do = HashSet::<_>::from_iter(to_do.iter().map(|it| &it.path));
    Ok(since.iter().all(|it| !to_do.contains(&it.path)))
}

impl Writing<'_> {
    pub fn restore(&mut self, asked: &Restore) -> Result<Restored> {
        let project = self.project;
        let paths = paths::all_inside(project.listing.root(), &asked.paths)?;
        let is_lost = !project.reader().is_ok_and(|reader| reader.head().is_ok_and(|head| head.is_some()));
        if !is_lost {
            self.catch_up()?;
        }
        // The target is found first, so that "now" and "HEAD" do not mean this restore's own snapshot.
        let reader = self.recorder.history.reader_or_mirror()?;
        let target = match &asked.to {
            Some(to) => project.snapshot_at(&reader, to, asked.utc_offset)?,
            None => before_deletion(&reader, is_lost)?,
        };
        if is_lost && asked.preview {
            let all = reader.changes(None, Some(target.tree))?.into_iter().filter(|it| is_among(it, &paths));
            return Ok(answer(
                &target,
                history::Restored { changed: all.collect(), ..Default::default() },
                None,
            ));
        } else if is_lost {
            self.recorder.history.revive()?;
        }
        let is_there = |path: &String| {
            project.listing.root().join(path).symlink_metadata().is_ok()
                || reader.find(target.tree, path).is_ok_and(|it| it.is_some())
        };
        if let Some(unknown) = paths.iter().find(|path| !is_there(path)) {
            return Err(Failure::bad_request(format!(
                "{unknown:?} is neither in the project nor in that snapshot, so nothing was restored. Paths are from the project's root, without wildcards."
            )));
        }
        self.restore_to(
            &target,
            asked,
            paths.clone(),
            &|change| is_among(change, &paths),
            if is_lost { Look::Everywhere } else { Look::Thoroughly },
        )
    }

    /// Takes back the files that the last restore changed, and leaves later edits to others alone.
    pub fn undo(&mut self, asked: &Restore) -> Result<Restored> {
        let none = || {
            Failure::bad_request(
                "There is no restore to undo. `shadowlens restore` goes back to any snapshot.",
            )
        };
        let (last, reader) = (
            self.project.sessions.read(|all| all.last_restore.clone())?.ok_or_else(none)?,
            self.project.reader()?,
        );
        let (target, reached) =
            (reader.resolve(&last.undo)?, reader.resolve(last.result.as_ref().unwrap_or(&last.to))?);
        let touched = reader
            .changes(Some(target.tree), Some(reached.tree))?
            .into_iter()
            .filter(|it| is_among(it, &last.paths));
        let touched: HashSet<_> = touched.map(|it| it.path).collect();
        self.restore_to(
            &target,
            asked,
            last.paths,
            &|change| touched.contains(&change.path),
            Look::Thoroughly,
        )
    }

    fn restore_to(
        &mut self,
        target: &Snapshot,
        asked: &Restore,
        paths: Vec<String>,
        is_wanted: &dyn Fn(&Change) -> bool,
        look: Look,
    ) -> Result<Restored> {
        let project = self.project;
        let note = |title: &str| {
            let note = Note { session: project.open_session_id(), ..Note::new(Kind::Restore, title) };
            Note { author: asked.author.clone().unwrap_or(note.author.clone()), ..note }
        };
        let before = if asked.preview {
            self.save_aside(look)?.latest
        } else {
            self.record(look, Line::Head, &note("Before a restore"))?.head
        };
        let mut changes = project.reader()?.changes(Some(before.tree), Some(target.tree))?;
        changes.retain(is_wanted);
        if asked.preview {
            return Ok(answer(target, self.recorder.history.restore(changes, target, true)?, None));
        }

        // Running an interrupted restore again finishes it, and its undo still takes all of it back.
        let (to, earlier) = (target.id.to_string(), project.sessions.read(|all| all.last_restore.clone())?);
        let unfinished = earlier.clone().filter(|last| {
            last.result.is_none()
                && last.to == to
                && last.paths == paths
                && is_only_restored(project, last, &before, &changes).unwrap_or(false)
        });
        let begun =
            unfinished.unwrap_or(LastRestore { to, paths, undo: before.id.to_string(), result: None });
        project.sessions.change(|all| all.last_restore = Some(begun.clone()))?;
        let restored = self.recorder.history.restore(changes.clone(), target, false).or_else(|error| {
            match self.recorder.history.revive() {
                Ok(true) if matches!(error, history::Error::Damaged { .. }) => {
                    self.recorder.history.restore(changes, target, false)
                }
                _ => Err(error),
            }
        });
        let restored = restored?;
        let look = if project.watch.catch_up() { Look::WhereReported } else { Look::Everywhere };
        let after = self.record(
            look,
            Line::Head,
            &Note {
                kind: Kind::Restored,
                ..note(&format!("{RESTORED_TO} {}: {}", target.id.to_hex_with_len(8), target.note.title))
            },
        )?;
        // One that changed nothing must not take the place of one that can be undone.
        let did_nothing = after.head.id == before.id && begun.undo.starts_with(&before.id.to_string());
        let done = LastRestore { result: Some(after.head.id.to_string()), ..begun.clone() };
        project.sessions.change(|all| {
            all.last_restore = if did_nothing { earlier.filter(|it| it.result.is_some()) } else { Some(done) }
        })?;
        Ok(answer(target, restored, Some(begun.undo)))
    }

    /// For a change that another program is about to make to the files.
    pub fn save_before(&mut self, asked: &Checkpoint) -> Result<SnapshotStamp> {
        let note = Note { session: self.project.open_session_id(), ..Note::new(Kind::Restore, &asked.title) };
        Ok(crate::project::stamp(&self.record(Look::Thoroughly, Line::Head, &note)?.head))
    }

    pub fn purge(&mut self, asked: &Purge) -> Result<Purged> {
        let path = paths::inside(self.project.listing.root(), &asked.path)?;
        if path.is_empty() {
            return Err(Failure::bad_request(
                "Name a file or folder. `shadowlens untrack --delete` removes the whole history.",
            ));
        }
        self.catch_up()?;
        let _no_repack = lock(&self.project.repacking);
        let purged = self.recorder.history.purge(&path, asked.preview)?;
        if !asked.preview {
            self.project.maps.discard();
            self.project.discard_packs()?;

            self.save_aside(Look::Everywhere)?;
        }
        Ok(Purged {
            snapshots: purged.snapshots,
            copies: Vec::from_iter(purged.copies),
            other_histories: self
                .project
                .set_aside_mirrors()
                .iter()
                .map(|it| it.display().to_string())
                .collect(),
        })
    }
}

/// Once an ignore file is deleted, what it hid seems to be added.
fn is_deletion(changes: &[Change]) -> bool {
    changes.iter().all(|it| it.after.is_none())
        || changes.iter().any(|it| it.after.is_none() && it.path.ends_with(b"ignore"))
}

/// The newest snapshot that is more than a deletion, since an `rm -rf` may itself have been saved.
fn before_deletion(reader: &Reader, is_lost: bool) -> Result<Snapshot> {
    let refusal = || Failure::bad_request("Say which snapshot to go back to. `shadowlens log` lists them.");
    let mut newer: Option<Snapshot> = None;
    for entry in reader.timeline()?.take_while(|_| is_lost) {
        let (older, _) = entry?;
        if let Some(newer) = newer.filter(|newer| {
            reader.changes(Some(older.tree), Some(newer.tree)).is_ok_and(|all| !is_deletion(&all))
        }) {
            return Ok(newer);
        }
        newer = Some(older);
    }
    newer.ok_or_else(refusal)
}

fn answer(target: &Snapshot, restored: history::Restored, undo: Option<String>) -> Restored {
    let skipped =
        restored.skipped.into_iter().map(|it| SkippedFile { path: it.path.to_string(), reason: it.reason });
    Restored {
        to: stamp(target),
        preview: undo.is_none(),
        changed: Listed::first(LISTED, restored.changed.iter().map(file_change)),
        skipped: Listed::first(LISTED, skipped),
        withheld: restored.withheld,
        undo,
    }
}
