//! What each file becomes without the change.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use shadowlens_api::revert::ConflictKind;
use shadowlens_api::text::decode;
use shadowlens_history::{Change, Content, Reader, Snapshot, Version, database_with, is_binary, is_within};

use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::timeline::same_file;

type File<'a> = (&'a [u8], Version);

#[derive(Default)]
pub struct Outcome {
    /// `None` removes one.
    pub files: BTreeMap<Vec<u8>, Option<Content>>,
    pub blocked: Vec<Blocked>,
    /// Left alone, since they may be another assistant's work.
    pub shared: Vec<String>,
}

pub struct Blocked {
    pub path: Vec<u8>,
    pub kind: ConflictKind,
    /// Of the present file, from 0.
    pub lines: Vec<Range<usize>>,
}

/// One file before the change, after it, and now, each under the name that it had then.
struct Life<'a> {
    before: Option<File<'a>>,
    after: Option<File<'a>>,
    now: Option<File<'a>>,
}

pub fn take_back(
    reader: &Reader,
    root: &std::path::Path,
    subject: &Subject,
    now: &Snapshot,
    paths: &[String],
) -> Result<Outcome> {
    let changes = reader.changes(Some(subject.base.tree), Some(subject.head.tree))?;
    let mut later = reader.changes(Some(subject.head.tree), Some(now.tree))?;
    later.sort_by(|one, other| one.path.cmp(&other.path));
    let lives = lives(reader, subject, paths, &changes, &later)?;
    let is_at = |life: &Life<'_>, path: &String| life.names().any(|name| is_within(name, path.as_bytes()));
    if let Some(untouched) = paths.iter().find(|path| !lives.iter().any(|life| is_at(life, path))) {
        return Err(Failure::bad_request(format!(
            "{untouched:?} was not changed by {}, so nothing was taken back. Paths are from the project's root, without wildcards.",
            subject.name
        )));
    }
    let mut outcome = Outcome::default();
    for life in lives.iter().filter(|life| paths.is_empty() || paths.iter().any(|path| is_at(life, path))) {
        let is_named = life.names().any(|name| paths.iter().any(|path| path.as_bytes() == name));
        match life.names().map(decode).find(|name| subject.shared.contains(&**name)) {
            Some(name) if !is_named => outcome.shared.push(name.into_owned()),
            _ => outcome.add(reader, subject, life)?,
        }
    }
    // A database and its log are sound only as a set.
    let torn = outcome.files.keys().filter(|path| {
        let was_changed_since =
            |member: &[u8]| later.binary_search_by(|change| change.path.as_slice().cmp(member)).is_ok();
        database_with(path, root, reader, now, was_changed_since)
    });
    Vec::from_iter(torn.cloned())
        .iter()
        .for_each(|path| outcome.block(path, ConflictKind::Unmergeable, Vec::new()));
    outcome.check_room(reader, now, &lives)?;
    Ok(outcome)
}

fn lives<'a>(
    reader: &Reader,
    subject: &Subject,
    named: &[String],
    changes: &'a [Change],
    later: &'a [Change],
) -> Result<Vec<Life<'a>>> {
    let file = |change: &'a Change, version: Option<Version>| Some((change.path.as_slice(), version?));
    let mut removed = Vec::from_iter(
        changes
            .iter()
            .filter(|change| change.after.is_none())
            .filter_map(|change| file(change, change.before)),
    );
    let mut added_since = Vec::from_iter(
        later.iter().filter(|change| change.before.is_none()).filter_map(|change| file(change, change.after)),
    );
    let since = HashMap::<_, _>::from_iter(later.iter().map(|change| (change.path.as_slice(), change)));
    let take_same = |wanted: File<'_>, among: &mut Vec<File<'a>>| -> Result<Option<File<'a>>> {
        Ok(same_file(reader, wanted, among)?.map(|at| among.remove(at)))
    };
    let mut lives = Vec::new();
    for (change, after) in changes.iter().filter_map(|change| Some((change, file(change, change.after)?))) {
        let mut before = file(change, change.before)
            .map_or_else(|| take_same(after, &mut removed), |before| Ok(Some(before)))?;
        // A likeness is only a guess, and must not carry a revert to a file that was not named.
        let is_named = |path: &[u8]| named.iter().any(|named| is_within(path, named.as_bytes()));
        removed.extend(
            before.take_if(|before| before.1.id != after.1.id && is_named(before.0) && !is_named(after.0)),
        );
        let now = match since.get(after.0) {
            None => Some(after),
            Some(Change { after: Some(version), .. }) => Some((after.0, *version)),
            Some(_) if before.is_none() && is_commonplace(reader, &subject.head, after)? => None,
            Some(_) => take_same(after, &mut added_since)?,
        };
        lives.push(Life { before, after: Some(after), now });
    }
    let present = |path: &[u8]| since.get(path).and_then(|change| file(change, change.after));
    lives.extend(removed.into_iter().map(|before| Life {
        before: Some(before),
        after: None,
        now: present(before.0),
    }));
    Ok(lives)
}

/// An empty file, or one with only the project's licence, says nothing of where it went.
fn is_commonplace(reader: &Reader, snapshot: &Snapshot, (path, version): File<'_>) -> Result<bool> {
    let is_twin =
        |other: &Change| other.path != path && other.after.is_some_and(|other| other.id == version.id);
    Ok(reader.size(version.id)? == 0 || reader.changes(None, Some(snapshot.tree))?.iter().any(is_twin))
}

impl Life<'_> {
    fn names(&self) -> impl Iterator<Item = &[u8]> {
        [self.now, self.after, self.before].into_iter().flatten().map(|(path, _)| path)
    }
}

impl Outcome {
    fn block(&mut self, path: &[u8], kind: ConflictKind, lines: Vec<Range<usize>>) {
        self.blocked.push(Blocked { path: path.to_vec(), kind, lines });
    }

    fn remove(&mut self, path: &[u8]) {
        self.files.entry(path.to_vec()).or_insert(None);
    }

    fn add(&mut self, reader: &Reader, subject: &Subject, life: &Life<'_>) -> Result<()> {
        let was_not_stored = |path| subject.base.skipped.iter().any(|skipped| is_within(path, &skipped.path));
        match (life.before, life.after, life.now) {
            (None, Some((path, _)), Some(_)) if was_not_stored(path) => {
                self.block(path, ConflictKind::NotStored, Vec::new())
            }
            (None, Some((_, added)), Some((path, now))) => match changed_lines(reader, added, now)? {
                None => self.remove(path),
                Some(lines) => self.block(path, ConflictKind::AddedThenEdited, lines),
            },
            (Some((path, before)), None, None) => {
                _ = self.files.insert(path.to_vec(), Some(Content::Stored(before)))
            }
            (Some((path, before)), None, Some((_, now))) if before.id != now.id => {
                self.block(path, ConflictKind::Occupied, Vec::new())
            }
            (Some(_), Some((path, _)), None) => self.block(path, ConflictKind::Removed, Vec::new()),
            (Some(before), Some(after), Some(now)) => self.merge(reader, before, after, now)?,
            // It is already as it was before.
            _ => {}
        }
        Ok(())
    }

    fn merge(&mut self, reader: &Reader, before: File<'_>, after: File<'_>, now: File<'_>) -> Result<()> {
        // Name, mode and content each go back, unless they have changed again since.
        let path = if now.0 == after.0 { before.0 } else { now.0 };
        let (old, new, present) = (before.1, after.1, now.1);
        let like = if present.kind == new.kind { old } else { present };
        let are_files = [old, new, present].iter().all(Version::is_regular_file);
        let content = if present == new || present == old {
            Content::Stored(old)
        } else if are_files && (present.id == new.id || old.id == new.id) {
            Content::Stored(Version { id: if old.id == new.id { present.id } else { old.id }, ..like })
        } else {
            let texts =
                [reader.content(Some(old))?, reader.content(Some(new))?, reader.content(Some(present))?];
            if !are_files || texts.iter().any(|text| is_binary(text)) {
                self.block(now.0, ConflictKind::Unmergeable, Vec::new());
                return Ok(());
            }
            match shadowlens_lines::take_back(&texts[0], &texts[1], &texts[2]) {
                Ok(bytes) => Content::New { like, bytes },
                Err(conflict) => {
                    self.block(now.0, ConflictKind::Edited, conflict.places);
                    return Ok(());
                }
            }
        };
        self.remove(now.0);
        self.files.insert(path.to_vec(), Some(content));
        Ok(())
    }

    /// A file may come back only where nothing else is, or will be left.
    fn check_room(&mut self, reader: &Reader, now: &Snapshot, lives: &[Life<'_>]) -> Result<()> {
        let own =
            std::collections::HashSet::<_>::from_iter(lives.iter().filter_map(|life| Some(life.now?.0)));
        let mut occupied = Vec::new();
        for path in self
            .files
            .iter()
            .filter(|(path, content)| content.is_some() && !own.contains(path.as_slice()))
            .map(|(path, _)| path)
        {
            let name = decode(path);
            let stays = |path: &[u8]| !matches!(self.files.get(path), Some(None));
            let mut is_taken = match reader.find(now.tree, path)? {
                Some(folder) if folder.is_folder() => {
                    let inside = reader.changes(None, Some(folder.id))?;
                    inside.iter().any(|file| stays(&[path, b"/".as_slice(), &file.path].concat()))
                }
                found => found.is_some(),
            };
            for (end, _) in name.match_indices('/') {
                let folder = name[..end].as_bytes();
                is_taken |= stays(folder) && reader.file(now.tree, folder)?.is_some();
            }
            occupied.extend(is_taken.then(|| path.clone()));
        }
        occupied.iter().for_each(|path| self.block(path, ConflictKind::Occupied, Vec::new()));
        Ok(())
    }
}

/// Where `now` differs from `added`. `None` if it says the same, however it is laid out.
fn changed_lines(reader: &Reader, added: Version, now: Version) -> Result<Option<Vec<Range<usize>>>> {
    if added.id == now.id {
        return Ok(None);
    }
    let (old, new) = (reader.content(Some(added))?, reader.content(Some(now))?);
    if is_binary(&old) || is_binary(&new) {
        return Ok(Some(Vec::new()));
    }
    Ok(Some(shadowlens_lines::changed_places(&old, &new)).filter(|places| !places.is_empty()))
}
