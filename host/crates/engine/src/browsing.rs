//! The log, named ranges and diffs, for people. They work from the mirror if the project is gone.

use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::restore::{Browse, Diff, FileDiff, Log, Logged, LoggedSession, Stamp};
use shadowlens_api::timeline::{NamedRanges, Pulse};
use shadowlens_history::{Kind, Reader, Snapshot};
use shadowlens_home::sha256_hex;

use crate::failure::{Failure, Result};
use crate::moments::{Moment, parse_time};
use crate::paths;
use crate::project::Project;
use crate::restoring::{file_change, is_among};

pub fn stamp(snapshot: &Snapshot) -> Stamp {
    Stamp { snapshot: snapshot.id.to_string(), time: snapshot.time, title: snapshot.note.title.clone() }
}

impl Project {
    /// With pending edits saved, if they can be.
    fn current_reader(&self) -> Result<Reader> {
        let mut writing = self.writing();
        let _ = writing.catch_up();
        Ok(writing.recorder.history.reader_or_mirror()?)
    }

    /// It saves nothing, so asking every second adds no snapshots.
    pub fn pulse(&self) -> Result<Pulse> {
        let status = self.status();
        let marks =
            self.reader().and_then(|reader| Ok((reader.head()?.map(|it| it.id), reader.shelf_version()?)));
        let marks = format!("{:?}", (status.last_snapshot, marks.ok(), self.open_session_id()));
        Ok(Pulse { revision: sha256_hex(marks.as_bytes()), error: status.error.map(|it| it.message) })
    }

    pub fn named_ranges(&self, asked: &Browse) -> Result<NamedRanges> {
        let reader = self.current_reader()?;
        let now = reader
            .latest()?
            .ok_or_else(|| Failure::bad_request("The history is empty. Run `shadowlens track`."))?;
        let until_now = |base: Option<String>| Range { base, head: now.id.to_string() };
        // The first snapshot stands in where the history is younger than the mark.
        let since = |is_mark: &dyn Fn(&Snapshot) -> bool| -> Result<Range> {
            let mut older = reader.timeline()?.map(|entry| entry.map(|(snapshot, _)| snapshot));
            let mark = older.find(|it| it.as_ref().map_or(true, |it| it.parent.is_none() || is_mark(it)));
            Ok(until_now(mark.transpose()?.map(|it| it.id.to_string())))
        };
        let midnight = parse_time("today", jiff::Timestamp::now(), asked.utc_offset).unwrap_or_default();
        let session = self.sessions.read(|all| all.open.as_ref().or(all.finished.last()).cloned())?;
        let session =
            session.map(|it| Range { base: Some(it.base), head: it.head.unwrap_or(now.id.to_string()) });
        let session_end = session.as_ref().and_then(|it| reader.resolve(&it.head).ok());
        let is_earlier_mark = |it: &Snapshot| {
            it.tree != now.tree
                && (it.note.kind == Kind::Checkpoint
                    || session_end.as_ref().is_some_and(|end| end.id == it.id))
        };
        let is_current = session_end.as_ref().is_some_and(|end| end.tree == now.tree);
        Ok(NamedRanges {
            latest: session.clone().filter(|_| is_current).map_or_else(|| since(&is_earlier_mark), Ok)?,
            checkpoint: since(&|it| it.note.kind == Kind::Checkpoint)?,
            today: since(&|it| it.time < midnight)?,
            session,
        })
    }

    pub fn log(&self, asked: &Browse) -> Result<Log> {
        let (reader, paths) = (self.current_reader()?, paths::all_inside(self.listing.root(), &asked.paths)?);
        let since =
            asked.from.as_ref().map(|since| self.moment(&reader, since, asked.utc_offset)).transpose()?;
        let sessions =
            self.sessions.read(|all| Vec::from_iter(all.finished.iter().chain(&all.open).cloned()))?;
        let (mut log, mut skipping) = (Log { snapshots: Vec::new(), more: false }, asked.offset);
        let mut timeline = reader.timeline()?;
        let mut newer_tree = None;
        while let Some((snapshot, in_head)) = timeline.next().transpose()? {
            match &since {
                Some(Moment::Time(time)) if snapshot.time < *time => break,
                Some(Moment::Snapshot(it)) if it.id == snapshot.id => break,
                _ => {}
            }
            // One beside `HEAD` that the next snapshot merely took over says nothing of its own.
            if newer_tree.replace(snapshot.tree) == Some(snapshot.tree) && !in_head {
                continue;
            }
            let parent = snapshot.parent.map(|it| reader.snapshot(it)).transpose()?;
            let changes = || reader.changes(parent.as_ref().map(|it| it.tree), Some(snapshot.tree));
            if !paths.is_empty() && !changes()?.iter().any(|it| is_among(it, &paths)) {
                continue;
            } else if skipping > 0 {
                skipping -= 1;
                continue;
            } else if Some(log.snapshots.len()) == asked.limit {
                return Ok(Log { more: true, ..log });
            }
            let session = sessions.iter().rfind(|it| Some(&it.id) == snapshot.note.session.as_ref()).cloned();
            log.snapshots.push(Logged {
                stamp: stamp(&snapshot),
                parent: snapshot.parent.map(|it| it.to_string()),
                kind: snapshot.note.kind.name().to_owned(),
                files: changes()?.len() as u64,
                author: snapshot.note.author,
                message: snapshot.note.body,
                in_head,
                session: session.map(|it| LoggedSession {
                    id: it.id,
                    description: it.description,
                    author: it.started_by,
                    base: it.base,
                    head: it.head,
                }),
            });
        }
        Ok(log)
    }

    pub fn diff(&self, asked: &Browse) -> Result<Diff> {
        let (reader, paths) = (self.current_reader()?, paths::all_inside(self.listing.root(), &asked.paths)?);
        let at = |typed: &str| self.snapshot_at(&reader, typed, asked.utc_offset);
        let from =
            Some(asked.from.as_deref().unwrap_or("HEAD")).filter(|it| !it.is_empty()).map(at).transpose()?;
        let to = at(asked.to.as_deref().unwrap_or("now"))?;
        let mut changes = reader.changes(from.as_ref().map(|it| it.tree), Some(to.tree))?;
        changes.retain(|it| is_among(it, &paths));
        let items = changes.iter().skip(asked.offset).take(asked.limit.unwrap_or(usize::MAX)).map(|change| {
            let sides = [change.before, change.after]
                .map(|side| side.map(|version| (change.path.to_string(), version)));
            let mut diff = if asked.names_only { String::new() } else { reader.file_diff(&sides)? };
            let end =
                asked.max_bytes.filter(|most| diff.len() > *most).map(|most| diff.floor_char_boundary(most));
            diff.truncate(end.map_or(diff.len(), |end| diff[..end].rfind('\n').map_or(0, |at| at + 1)));
            Ok(FileDiff { file: file_change(change), diff, cut: end.is_some() })
        });
        Ok(Diff {
            from: from.as_ref().map(stamp),
            to: stamp(&to),
            files: Listed { items: items.collect::<Result<_>>()?, total: changes.len() as u64 },
        })
    }
}
