//! Follows a comment's lines from its own snapshot to the newest, through edits, renames, deletions and restores.

use std::ops::Range;
use std::sync::Arc;

use shadowlens_api::comments::{Place, SideLines};
use shadowlens_api::text::decode;
use shadowlens_history::{ObjectId, Reader, Snapshot, Version, hunks};
use shadowlens_lines::{Followed, follow, lines};

use super::book::Entry;
use crate::failure::Result;
use crate::timeline::{same_file, text_of};

const CONTEXT: u32 = 3;

/// Some lines of one version of a file, or all of it.
#[derive(Clone)]
pub struct Spot {
    pub path: String,
    pub version: Version,
    /// From 0.
    pub lines: Option<Range<usize>>,
}

#[derive(Clone)]
pub struct Trail {
    /// `None` once the file is purged.
    pub origin: Option<Spot>,
    /// Where the lines were last seen.
    last: Option<Spot>,
    /// The file in the last snapshot that was looked at, whether or not it has the lines.
    file: Option<(String, Version)>,
    /// The name to look for while there is no file.
    path: String,
    is_present: bool,
    /// The last snapshot that changed the lines, unless they are as they were.
    pub changed_in: Option<ObjectId>,
    first_tree: ObjectId,
    /// The last snapshot that was looked at.
    pub through: Snapshot,
    /// What was worked out for the answer, while it holds.
    pub described: Option<Arc<super::reading::Description>>,
}

/// What one version of the file has of the lines.
enum Fate {
    AsAtFirst(Spot),
    AsBefore(Spot),
    Changed(Spot),
    Gone,
}

pub fn from_zero(lines: &SideLines) -> Range<usize> {
    (lines.start as usize).saturating_sub(1)..lines.end as usize
}

impl Spot {
    /// A binary file has none.
    pub fn text(&self, reader: &Reader) -> Result<String> {
        Ok(text_of(&reader.content(Some(self.version))?).unwrap_or_default())
    }

    fn own_text(&self, reader: &Reader) -> Result<Vec<u8>> {
        let text = self.text(reader)?.replace("\r\n", "\n");
        let all = lines(text.as_bytes());
        Ok(self.lines.clone().map_or(&all[..], |own| all.get(own).unwrap_or_default()).concat())
    }

    /// The same lines in another version, with whether they still say the same.
    pub fn in_version(&self, reader: &Reader, path: &str, version: Version) -> Result<Option<(Self, bool)>> {
        let spot = |lines| Self { path: path.to_owned(), version, lines };
        let Some(own) = self.lines.clone().filter(|_| version.id != self.version.id) else {
            return Ok(Some((spot(self.lines.clone()), version.id == self.version.id)));
        };
        Ok(match follow(self.text(reader)?.as_bytes(), spot(None).text(reader)?.as_bytes(), own) {
            Followed::Same(lines) => Some((spot(Some(lines)), true)),
            Followed::Edited(lines) => Some((spot(Some(lines)), false)),
            Followed::Gone => None,
        })
    }

    pub fn place(&self) -> Place {
        let lines = self.lines.as_ref();
        Place {
            path: self.path.clone(),
            start: lines.map(|lines| lines.start as u32 + 1),
            end: lines.map(|lines| lines.end as u32),
        }
    }
}

impl Trail {
    pub fn start(reader: &Reader, entry: &Entry) -> Result<Self> {
        let snapshot = reader.resolve(&entry.snapshot)?;
        let version = reader.file(snapshot.tree, entry.path.as_bytes())?;
        let origin = version.map(|version| Spot {
            path: entry.path.clone(),
            version,
            lines: entry.lines.as_ref().map(from_zero),
        });
        let mut trail = Self {
            last: origin.clone(),
            file: version.map(|version| (entry.path.clone(), version)),
            path: entry.path.clone(),
            is_present: origin.is_some(),
            origin,
            changed_in: None,
            first_tree: snapshot.tree,
            through: snapshot,
            described: None,
        };
        // What the diff itself did to its old side is no later change.
        if let Some(head) = &entry.compared_with {
            trail.step(reader, reader.resolve(head)?)?;
            trail.changed_in = None;
        }
        Ok(trail)
    }

    pub fn now(&self) -> Option<&Spot> {
        self.last.as_ref().filter(|_| self.is_present)
    }

    /// `later` is newest first.
    pub fn catch_up(&mut self, reader: &Reader, later: &[Snapshot]) -> Result<()> {
        later.iter().rev().try_for_each(|snapshot| self.step(reader, snapshot.clone()))
    }

    fn step(&mut self, reader: &Reader, snapshot: Snapshot) -> Result<()> {
        if let (Some(origin), Some(last)) = (self.origin.clone(), self.last.clone()) {
            let file = self.file_in(reader, &snapshot, &last)?;
            if file != self.file {
                let fate = match &file {
                    Some((path, version)) => self.fate(reader, (&origin, &last), path, *version)?,
                    None => Fate::Gone,
                };
                self.changed_in = match fate {
                    Fate::AsAtFirst(_) => None,
                    Fate::AsBefore(_) => self.changed_in,
                    Fate::Gone if !self.is_present => self.changed_in,
                    Fate::Changed(_) | Fate::Gone => Some(snapshot.id),
                };
                self.is_present = !matches!(fate, Fate::Gone);
                if let Fate::AsAtFirst(spot) | Fate::AsBefore(spot) | Fate::Changed(spot) = fate {
                    self.last = Some(spot);
                }
                file.iter().for_each(|(path, _)| self.path.clone_from(path));
                (self.file, self.described) = (file, None);
            }
        }
        self.through = snapshot;
        Ok(())
    }

    fn fate(
        &self,
        reader: &Reader,
        (origin, last): (&Spot, &Spot),
        path: &str,
        version: Version,
    ) -> Result<Fate> {
        // From the start first, so that lines that a restore brings back are found exactly.
        if let Some((spot, true)) = origin.in_version(reader, path, version)? {
            return Ok(Fate::AsAtFirst(spot));
        }
        let were_removed_from_file = !self.is_present && self.file.is_some();
        Ok(match last.in_version(reader, path, version)? {
            Some((spot, true)) if self.is_present => Fate::AsBefore(spot),
            // They may come back, but what is later written in their place is not them.
            Some((_, false)) if were_removed_from_file => Fate::Gone,
            Some((spot, _)) => Fate::Changed(spot),
            None => Fate::Gone,
        })
    }

    fn file_in(
        &self,
        reader: &Reader,
        snapshot: &Snapshot,
        last: &Spot,
    ) -> Result<Option<(String, Version)>> {
        if let Some(version) = reader.file(snapshot.tree, self.path.as_bytes())? {
            return Ok(Some((self.path.clone(), version)));
        }
        // A move may take two snapshots, with the copy first or the removal first.
        let added_since = |tree: ObjectId| -> Result<Option<(String, Version)>> {
            let changes = reader.changes(Some(tree), Some(snapshot.tree))?;
            let added = changes.iter().filter(|change| change.before.is_none());
            let added =
                Vec::from_iter(added.filter_map(|change| Some((change.path.as_slice(), change.after?))));
            let version = self.file.as_ref().map_or(last.version, |(_, version)| *version);
            let found = same_file(reader, (self.path.as_bytes(), version), &added)?;
            Ok(found.map(|at| (decode(added[at].0).into_owned(), added[at].1)))
        };
        match added_since(self.through.tree)? {
            None if self.file.is_some() => added_since(self.first_tree),
            found => Ok(found),
        }
    }

    /// From the lines as they were to what they are now.
    pub fn change(&self, reader: &Reader) -> Result<Option<String>> {
        let Some(origin) = self.origin.as_ref().filter(|_| self.changed_in.is_some()) else {
            return Ok(None);
        };
        let after = self.now().map(|now| now.own_text(reader)).transpose()?.unwrap_or_default();
        let above = |spot: &Spot| spot.lines.as_ref().map_or(0, |lines| lines.start as u32);
        let skipped = [above(origin), self.now().map_or(0, above)];
        Ok(Some(hunks(&origin.own_text(reader)?, &after, skipped, CONTEXT)).filter(|text| !text.is_empty()))
    }
}
