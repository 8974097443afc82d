//! `GET /history`: the snapshots in which a file or symbol really changed, across moves and renames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::Offset;
use shadowlens_api::history::{Entry, HistoryAnswer, HistoryQuery};
use shadowlens_api::lens::{Change, ChangedSymbol, Lines};
use shadowlens_api::map::{ContextQuery, SymbolName, Target};
use shadowlens_codemap::{CodeMap, Comparison, Edit, is_mapped};
use shadowlens_history::{self as history, Reader, Snapshot, Version};

use crate::failure::{Failure, Result};
use crate::moments::Moment;
use crate::project::Project;
use crate::sources::{Blobs, content_of};

const PATIENCE: Duration = Duration::from_secs(20);
const DIFF_LINES: usize = 16;
const CONTEXT: u32 = 1;

/// What is being followed, by the names that it has at this point of the walk back.
struct Trail<'a> {
    file: Option<String>,
    symbol: Option<String>,
    reader: &'a Reader,
    blobs: &'a Blobs,
}

struct Found {
    file: String,
    symbol: Option<String>,
    change: Change,
    was: Option<String>,
    diff: String,
}

impl Project {
    pub fn changelog(&self, asked: &HistoryQuery) -> Result<HistoryAnswer> {
        let (recorded, began) = (self.writing().catch_up()?, Instant::now());
        let (reader, blobs) = (self.reader()?, Blobs::new(self.reader()?));
        let since =
            asked.since.as_ref().map(|since| self.moment(&reader, since, asked.utc_offset)).transpose()?;
        let file =
            asked.file.as_ref().map(|file| crate::paths::inside(self.listing.root(), file)).transpose()?;
        let mut trail = Trail { file, symbol: asked.symbol.clone(), reader: &reader, blobs: &blobs };
        let hint = self.locate(&mut trail)?;

        // Pending edits count as one snapshot on top of `HEAD`.
        let pending = Some(Snapshot { parent: Some(recorded.head.id), ..recorded.latest })
            .filter(|it| it.id != recorded.head.id);
        let mut answer = HistoryAnswer { entries: Vec::new(), stopped_at: None };
        for snapshot in pending.map(Ok).into_iter().chain(reader.ancestry(recorded.head)) {
            let snapshot = snapshot?;
            match &since {
                Some(Moment::Time(time)) if snapshot.time < *time => return Ok(answer),
                Some(Moment::Snapshot(it)) if it.id == snapshot.id || snapshot.time < it.time => {
                    return Ok(answer);
                }
                _ if began.elapsed() > PATIENCE => {
                    return Ok(HistoryAnswer { stopped_at: Some(snapshot.id.to_string()), ..answer });
                }
                _ => {}
            }
            let Some(found) = trail.step(&snapshot)? else { continue };
            if answer.entries.len() >= asked.limit as usize {
                return Ok(HistoryAnswer { stopped_at: Some(snapshot.id.to_string()), ..answer });
            }
            answer.entries.push(self.entry(snapshot, found, asked.utc_offset)?);
        }
        if answer.entries.is_empty() {
            let what = asked.symbol.as_ref().or(asked.file.as_ref()).cloned().unwrap_or_default();
            return Err(Failure::bad_request(format!(
                "No snapshot has {what:?}. Check the spelling, and that no ignore rule leaves it out.{hint}"
            )));
        }
        Ok(answer)
    }

    /// Completes the names from the map. What is not on it may still be in the past; then this returns the near names.
    fn locate(&self, trail: &mut Trail<'_>) -> Result<String> {
        let query = match (&trail.symbol, &trail.file) {
            (Some(name), file) => ContextQuery {
                symbols: vec![SymbolName { name: name.clone(), file: file.clone() }],
                ..ContextQuery::default()
            },
            (None, Some(file)) if is_mapped(file) => {
                ContextQuery { files: vec![file.clone()], ..ContextQuery::default() }
            }
            _ => return Ok(String::new()),
        };
        match self.present(None)?.target(&query)? {
            Some(Target::Symbol(found)) => {
                (trail.file, trail.symbol) = (Some(found.symbol.file), Some(found.symbol.name))
            }
            Some(Target::File(found)) => trail.file = Some(found.file),
            Some(Target::Missing { near, .. }) if !near.is_empty() => return Ok(format!(" Near: {near:?}.")),
            _ => {}
        }
        Ok(String::new())
    }

    fn entry(
        &self,
        Snapshot { id, time, note, .. }: Snapshot,
        found: Found,
        utc_offset: i32,
    ) -> Result<Entry> {
        let described = |all: &crate::session_book::Sessions| {
            all.finished
                .iter()
                .chain(&all.open)
                .find(|it| Some(&it.id) == note.session.as_ref())
                .map(|it| it.description.clone())
        };
        let mut lines = found.diff.lines().map(|line| line.chars().take(200).collect::<String>() + "\n");
        let diff: String = lines.by_ref().take(DIFF_LINES).collect();
        Ok(Entry {
            snapshot: id.to_string(),
            time: Timestamp::from_second(time)
                .unwrap_or_default()
                .display_with_offset(Offset::from_seconds(utc_offset).unwrap_or(Offset::UTC))
                .to_string(),
            kind: note.kind.name().to_owned(),
            session: self.sessions.read(described)?.or(note.session),
            title: note.title,
            author: note.author,
            file: found.file,
            symbol: found.symbol,
            change: found.change,
            was: found.was,
            diff: match lines.count() {
                0 => diff,
                more => format!("{diff}… {more} more lines\n"),
            },
        })
    }
}

impl Trail<'_> {
    fn step(&mut self, snapshot: &Snapshot) -> Result<Option<Found>> {
        let before = snapshot.parent.map(|it| self.reader.snapshot(it)).transpose()?.map(|it| it.tree);
        let path = self.file.clone().unwrap_or_default();
        let old = before.map(|tree| self.reader.find(tree, &path)).transpose()?.flatten();
        let own = history::Change {
            path: path.as_str().into(),
            before: old,
            after: self.reader.find(snapshot.tree, &path)?,
        };
        if own.before == own.after {
            return Ok(None);
        }
        let is_file = own.before.or(own.after).is_some_and(|it| it.is_regular_file());
        let all = || self.reader.changes(before, Some(snapshot.tree));
        let Some(symbol) = self.symbol.clone() else {
            return if is_file { self.file_step(own, all) } else { self.folder_step(&path, all()?) };
        };
        // Only a symbol that comes or goes here needs the other files looked at.
        let alone = is_file.then(|| self.symbol_change(&symbol, vec![own])).transpose()?;
        let found = match alone {
            Some(found)
                if before.is_none() || !matches!(found, Some((_, Change::Added | Change::Removed))) =>
            {
                found
            }
            _ => self.symbol_change(&symbol, all()?)?,
        };
        let Some((changed, change)) = found else { return Ok(None) };
        let text = |tree: Option<_>, path: Option<&String>, lines: Option<Lines>| -> Result<(Vec<u8>, u32)> {
            let (Some(tree), Some(path), Some(lines)) = (tree, path, lines) else {
                return Ok((Vec::new(), 0));
            };
            let content = self.reader.content(self.reader.find(tree, path)?)?;
            let kept = content
                .split_inclusive(|it| *it == b'\n')
                .take(lines.end as usize)
                .skip(lines.start as usize - 1);
            Ok((kept.flatten().copied().collect(), lines.start - 1))
        };
        let (old, new) = (
            text(before, changed.base_path.as_ref(), changed.base)?,
            text(Some(snapshot.tree), Some(&changed.path), changed.head)?,
        );
        let earlier_path = changed.base_path.clone().filter(|it| *it != changed.path);
        self.file = changed.base_path.or(Some(changed.path.clone()));
        self.symbol = Some(changed.base_name.clone().unwrap_or(changed.name.clone()));
        let diff = history::hunks(&old.0, &new.0, [old.1, new.1], CONTEXT);
        Ok(Some(Found {
            file: changed.path,
            symbol: Some(changed.name),
            change,
            was: changed.base_name.or(earlier_path),
            diff,
        }))
    }

    fn compare(&self, changes: &[history::Change]) -> Result<Comparison> {
        let map = |side: fn(&history::Change) -> Option<Version>| {
            let edits: Vec<_> = changes
                .iter()
                .map(|it| Edit { path: it.path.to_string(), content: side(it).and_then(content_of) })
                .collect();
            CodeMap::default().update(&edits, self.blobs).map(Arc::new)
        };
        map(|it| it.before)
            .and_then(|base| Comparison::new(base, map(|it| it.after)?, self.blobs))
            .map_err(Failure::internal)
    }

    /// A change to a member is a change to its type. Comments and spacing are none.
    fn symbol_change(
        &self,
        name: &str,
        mut changes: Vec<history::Change>,
    ) -> Result<Option<(ChangedSymbol, Change)>> {
        changes.retain(|it| is_mapped(&it.path.to_string()));
        if self.file.is_none() {
            let word = name.rsplit('.').next().unwrap_or(name);
            changes.retain(|it| {
                self.reader.content(it.before).is_ok_and(|text| String::from_utf8_lossy(&text).contains(word))
            });
        }
        let (symbols, members) = (Vec::from_iter(self.compare(&changes)?.symbols()), format!("{name}."));
        let is_it = |it: &&ChangedSymbol| match &self.file {
            Some(file) => it.path == *file && it.name == name,
            None => [Some(&it.name), it.base_name.as_ref()]
                .into_iter()
                .flatten()
                .any(|it| it == name || it.ends_with(&format!(".{name}"))),
        };
        let Some(own) = symbols.iter().find(is_it) else { return Ok(None) };
        let inner = symbols
            .iter()
            .filter(|it| it.path == own.path && it.name.starts_with(&members))
            .filter_map(|it| it.change.min(Some(Change::Code)));
        let moved = own.base_path.as_ref().filter(|it| **it != own.path).map(|_| Change::Moved);
        Ok(inner
            .chain(own.change)
            .chain(moved)
            .max()
            .filter(|it| *it > Change::Comments)
            .map(|change| (own.clone(), change)))
    }

    fn file_step(
        &mut self,
        mut own: history::Change,
        all: impl Fn() -> history::Result<Vec<history::Change>>,
    ) -> Result<Option<Found>> {
        let (file, mut was) = (own.path.to_string(), None);
        if own.before.is_none() {
            let mut gone = all()?;
            gone.retain(|it| it.after.is_none());
            let same = gone.iter().find(|it| it.before == own.after).map(|it| it.path.to_string());
            let compared = self.compare(&[&gone[..], std::slice::from_ref(&own)].concat())?;
            was =
                same.or_else(|| compared.paths().find(|[_, new]| *new == Some(&file))?[0].map(str::to_owned));
            own.before = gone.iter().find(|it| Some(it.path.to_string()) == was).and_then(|it| it.before);
            self.file = was.clone().or(Some(file.clone()));
        }
        let change = if was.is_some() { Change::Moved } else { kind_of(&own) };
        Ok(Some(Found { diff: self.short_diff(&own)?, file, symbol: None, change, was }))
    }

    fn folder_step(&self, folder: &str, all: Vec<history::Change>) -> Result<Option<Found>> {
        let inside: Vec<_> = all
            .iter()
            .filter(|it| {
                folder.is_empty() || it.path.starts_with(format!("{folder}/").as_bytes()) || it.path == folder
            })
            .collect();
        let Some(first) = inside.first() else { return Ok(None) };
        let sign = |it: &history::Change| {
            if it.before.is_none() {
                '+'
            } else if it.after.is_none() {
                '-'
            } else {
                '~'
            }
        };
        let diff = if inside.len() == 1 {
            self.short_diff(first)?
        } else {
            inside.iter().map(|it| format!("{} {}\n", sign(it), it.path)).collect()
        };
        Ok(Some(Found {
            file: first.path.to_string(),
            symbol: None,
            change: kind_of(first),
            was: None,
            diff,
        }))
    }

    fn short_diff(&self, change: &history::Change) -> Result<String> {
        let (old, new) = (self.reader.content(change.before)?, self.reader.content(change.after)?);
        Ok(if history::is_binary(&old) || history::is_binary(&new) {
            "(binary)".to_owned()
        } else {
            history::hunks(&old, &new, [0, 0], CONTEXT)
        })
    }
}

fn kind_of(change: &history::Change) -> Change {
    match (change.before, change.after) {
        (None, _) => Change::Added,
        (_, None) => Change::Removed,
        _ => Change::Code,
    }
}
