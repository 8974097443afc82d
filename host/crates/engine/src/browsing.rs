//! The log and diffs, for people. Both work from the mirror if the project is gone.

use shadowlens_api::Listed;
use shadowlens_api::restore::{Browse, Diff, FileDiff, Log, Logged, LoggedSession, Stamp};
use shadowlens_history::{Reader, Snapshot};

use crate::failure::Result;
use crate::moments::Moment;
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
            Ok(FileDiff {
                file: file_change(change),
                diff: if asked.names_only { String::new() } else { reader.file_diff(&sides)? },
            })
        });
        Ok(Diff {
            from: from.as_ref().map(stamp),
            to: stamp(&to),
            files: Listed { items: items.collect::<Result<_>>()?, total: changes.len() as u64 },
        })
    }
}
