//! The moments that only paths can name: their last version, and `before deletion`.

use shadowlens_history::{Change, Reader, Selection, Snapshot, Version, is_ignore_file, path_to_text};

use crate::failure::{Failure, Result};

pub fn is_before_deletion(typed: &str) -> bool {
    typed.trim().replace(['-', '_'], " ").eq_ignore_ascii_case("before deletion")
}

fn newest(reader: &Reader, mut fits: impl FnMut(&Snapshot) -> Result<bool>) -> Result<Option<Snapshot>> {
    for entry in reader.timeline()? {
        let (snapshot, _) = entry?;
        if fits(&snapshot)? {
            return Ok(Some(snapshot));
        }
    }
    Ok(None)
}

fn has_all(reader: &Reader, snapshot: &Snapshot, paths: &[Vec<u8>]) -> Result<bool> {
    paths.iter().try_fold(true, |has_all, path| Ok(has_all && reader.find(snapshot.tree, path)?.is_some()))
}

pub fn is_in_history(reader: &Reader, paths: &[Vec<u8>]) -> Result<bool> {
    let has_them = |snapshot: &Snapshot| {
        Ok(has_all(reader, snapshot, paths)? || paths.iter().all(|path| snapshot.could_not_save(path)))
    };
    Ok(!paths.is_empty() && newest(reader, has_them)?.is_some())
}

/// The newest snapshot that had all the paths, and after which a file among them was gone.
pub fn before_deletion(reader: &Reader, paths: &[Vec<u8>]) -> Result<Snapshot> {
    if paths.is_empty() {
        return Err(Failure::bad_request("\"before deletion\" needs the paths that were deleted."));
    }
    let (selection, mut newer_tree) = (Selection::of_paths(paths), None);
    let precedes_loss = |snapshot: &Snapshot| {
        let Some(newer) = newer_tree.replace(snapshot.tree) else { return Ok(false) };
        let is_loss = |change: &Change| change.after.is_none() && selection.holds(&change.path);
        Ok(has_all(reader, snapshot, paths)?
            && reader.changes(Some(snapshot.tree), Some(newer))?.iter().any(is_loss))
    };
    if let Some(snapshot) = newest(reader, precedes_loss)? {
        return Ok(snapshot);
    }
    paths.iter().try_for_each(|path| last_of(reader, path, false).map(drop))?;
    Err(Failure::bad_request(match newest(reader, |snapshot| has_all(reader, snapshot, paths))? {
        Some(_) => "No file there was deleted, so nothing was restored. Name another moment.",
        None => "No one snapshot had all those paths, so nothing was restored. Restore them one at a time.",
    }))
}

/// The snapshot in which each path has its newest version that is not the present one.
pub fn of_paths(reader: &Reader, paths: &[Vec<u8>], is_lost: bool) -> Result<Snapshot> {
    let last = paths.iter().map(|path| last_of(reader, path, is_lost)).collect::<Result<Vec<_>>>()?;
    let has_them = |snapshot: &Snapshot| {
        paths.iter().zip(&last).try_fold(true, |has_them, (path, (_, version))| {
            Ok(has_them && reader.find(snapshot.tree, path)? == Some(*version))
        })
    };
    newest(reader, has_them)?.ok_or_else(|| {
        let places = paths.iter().zip(&last).take(5).map(|(path, (snapshot, _))| {
            format!("{:?} is in {}", path_to_text(path), snapshot.id.to_hex_with_len(8))
        });
        Failure::bad_request(format!(
            "The last versions of those paths are in different snapshots, so nothing was restored: {}. Restore them \
             one at a time.",
            Vec::from_iter(places).join(", ")
        ))
    })
}

/// The present version, if it never had another.
fn last_of(reader: &Reader, path: &[u8], is_lost: bool) -> Result<(Snapshot, Version)> {
    let latest = reader.latest()?.filter(|_| !is_lost);
    let present = latest.as_ref().map(|latest| reader.find(latest.tree, path)).transpose()?.flatten();
    let mut why_unsaved = None;
    for entry in reader.timeline()? {
        let (snapshot, _) = entry?;
        if let Some(version) = reader.find(snapshot.tree, path)?.filter(|version| Some(*version) != present) {
            return Ok((snapshot, version));
        }
        why_unsaved = why_unsaved.or(snapshot.skipped.into_iter().find(|file| file.path == path));
    }
    latest.zip(present).ok_or_else(|| {
        let cause = why_unsaved.map_or_else(
            || "Check the spelling, and that no ignore rule leaves it out.".to_owned(),
            |file| format!("It was skipped because {}.", file.reason),
        );
        Failure::bad_request(format!(
            "No snapshot has {:?}, so nothing was restored. {cause}",
            path_to_text(path)
        ))
    })
}

/// Once an ignore file is deleted, what it hid seems to be added.
fn is_deletion(changes: &[Change]) -> bool {
    let mut removed = changes.iter().filter(|change| change.after.is_none());
    removed.clone().count() == changes.len() || removed.any(|change| is_ignore_file(&change.path))
}

/// For a deleted project: the newest snapshot that is more than a deletion, since an `rm -rf` may itself
/// have been saved.
pub fn of_project(reader: &Reader) -> Result<Snapshot> {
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
    newer.ok_or_else(|| {
        Failure::bad_request("The history has no snapshot. `shadowlens track` takes the first.")
    })
}
