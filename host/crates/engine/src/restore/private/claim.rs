//! Tells which arguments of a typed restore mean private files, and from when.

use shadowlens_api::private::{Claim, TypedRestore, When};
use shadowlens_history::{Reader, Snapshot, is_within};

use super::keeping::PrivateCopies;
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};
use crate::restore::last_version::is_before_deletion;
use crate::timeline::{Moment, moment, snapshot_at, stamp};

pub fn claim(project: &Project, asked: TypedRestore) -> Result<Claim> {
    let mut writer = project.writer();
    // Neither a lost project nor a damaged index stands in the way of the history's restore.
    let _ = writer.catch_up();
    let (index, damage) = match project.feature::<PrivateCopies>().store.index() {
        Ok(index) => (index, None),
        Err(damage) => (Default::default(), Some(damage)),
    };
    let path_at =
        |at: usize| paths::inside(project.root(), asked.paths.get(at)?).ok().filter(|path| !path.is_empty());
    let has_copies =
        |path: &String| index.files.keys().any(|file| is_within(file.as_bytes(), path.as_bytes()));
    let kept =
        Vec::from_iter((0..asked.paths.len()).filter_map(|at| Some((at, path_at(at).filter(has_copies)?))));
    let Ok(reader) = writer.history().reader_or_mirror() else { return Ok(Claim::default()) };
    let Ok(Some(latest)) = reader.latest() else { return Ok(Claim::default()) };
    let is_path = |path: String| has_copies(&path) || was_ever_stored(&reader, &path).unwrap_or(false);
    if let (Some(damage), Some(first)) = (damage, &asked.first)
        && !is_before_deletion(first)
        && let Err(unknown) = moment(project, &reader, first, asked.utc_offset)
        && !path_at(0).is_some_and(is_path)
    {
        return Err(Failure::bad_request(format!(
            "{unknown} The private copies could not be searched. {damage}"
        )));
    }
    let first = asked.first.as_deref().filter(|_| !index.files.is_empty());
    let (starts_with_moment, when, target) =
        match first.map(|first| (first, moment(project, &reader, first, asked.utc_offset))) {
            Some((_, Ok(Moment::Snapshot(snapshot)))) => {
                (true, When::Snapshot(snapshot.id.to_string()), *snapshot)
            }
            Some((first, Ok(Moment::Time(time)))) => {
                (true, When::Time(time), snapshot_at(project, &reader, first, asked.utc_offset)?)
            }
            Some((first, Err(_))) if is_before_deletion(first) => (true, When::Last, latest),
            Some((_, Err(failure))) if !kept.is_empty() && !path_at(0).is_some_and(is_path) => {
                return Err(failure);
            }
            _ => (false, When::Last, latest),
        };
    let mut positions = Vec::new();
    for (at, path) in kept.into_iter().filter(|(at, _)| *at > 0 || !starts_with_moment) {
        let is_in_history = if index.files.contains_key(&path) {
            holds(&reader, &target, &path)?
        } else {
            was_ever_stored(&reader, &path)?
        };
        positions.extend((!is_in_history).then_some(at));
    }
    let to = (!positions.is_empty()).then(|| stamp(&target));
    Ok(Claim { positions, starts_with_moment, when, to })
}

fn holds(reader: &Reader, snapshot: &Snapshot, path: &str) -> Result<bool> {
    Ok(reader.find(snapshot.tree, path)?.is_some())
}

fn was_ever_stored(reader: &Reader, path: &str) -> Result<bool> {
    for entry in reader.timeline()? {
        if holds(reader, &entry?.0, path)? {
            return Ok(true);
        }
    }
    Ok(false)
}
