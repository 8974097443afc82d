//! The log, for people. It works from the mirror if the project is gone.

use shadowlens_api::timeline::{Browse, Log, Logged, LoggedSession, Revision};
use shadowlens_home::sha256_hex;

use super::changes::{is_among, snapshot_kind, stamp};
use super::moments::{Moment, moment};
use crate::failure::Result;
use crate::project::{Project, paths};
use crate::sessions::{self, Session};

pub fn revision(project: &Project) -> Revision {
    let status = project.status();
    let refs = project
        .reader()
        .and_then(|reader| Ok((reader.head()?.map(|head| head.id), reader.attachments_version()?)));
    let state = format!("{:?}", (status.last_snapshot, refs.ok(), project.session_id()));
    Revision { revision: sha256_hex(state.as_bytes()), error: status.error.map(|error| error.message) }
}

pub fn log(project: &Project, asked: Browse) -> Result<Log> {
    let (reader, paths) = (project.reader_even_if_lost()?, paths::all_inside(project.root(), &asked.paths)?);
    let since =
        asked.from.as_ref().map(|since| moment(project, &reader, since, asked.utc_offset)).transpose()?;
    let sessions = sessions::read(project, |sessions| Vec::from_iter(sessions.all().cloned()))?;
    let (mut log, mut skipping) = (Log { snapshots: Vec::new(), more: false }, asked.offset);
    let mut newer_tree = None;
    for entry in reader.timeline()? {
        let (snapshot, in_head) = entry?;
        match &since {
            Some(Moment::Time(time)) if snapshot.time < *time => break,
            Some(Moment::Snapshot(first)) if first.id == snapshot.id => break,
            _ => {}
        }
        // One beside `HEAD` that the next snapshot merely took over says nothing of its own.
        if newer_tree.replace(snapshot.tree) == Some(snapshot.tree) && !in_head {
            continue;
        }
        let changes = || reader.changes_of(&snapshot, "");
        if !paths.is_empty() && !changes()?.iter().any(|change| is_among(change, &paths)) {
            continue;
        } else if skipping > 0 {
            skipping -= 1;
            continue;
        } else if Some(log.snapshots.len()) == asked.limit {
            return Ok(Log { more: true, ..log });
        }
        let session = sessions.iter().rfind(|session| Some(&session.id) == snapshot.note.session.as_ref());
        log.snapshots.push(Logged {
            stamp: stamp(&snapshot),
            parent: snapshot.parent.map(|parent| parent.to_string()),
            kind: snapshot_kind(&snapshot),
            files: changes()?.len() as u64,
            author: snapshot.note.author,
            message: snapshot.note.body,
            in_head,
            session: session.cloned().map(logged_session),
        });
    }
    Ok(log)
}

fn logged_session(Session { id, description, started_by, base, head, .. }: Session) -> LoggedSession {
    LoggedSession { id, description, author: started_by, base, head }
}
