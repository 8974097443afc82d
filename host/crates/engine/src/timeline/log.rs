//! The log, for people. It works from the mirror if the project is gone.

use shadowlens_api::timeline::{Browse, Log, Logged, LoggedSession, Revision, Work};
use shadowlens_api::turns::LoggedTurn;
use shadowlens_history::{Kind, Reader, Snapshot, Step};
use shadowlens_home::sha256_hex;

use super::changes::{is_among, snapshot_kind, stamp, summary};
use super::moments::snapshot_at;
use super::since::Since;
use super::turn_names::TurnIndex;
use crate::failure::Result;
use crate::project::{Project, paths};
use crate::sessions::{self, Session, turns};

pub fn revision(project: &Project) -> Revision {
    let status = project.status();
    let refs = project
        .reader()
        .and_then(|reader| Ok((reader.head()?.map(|head| head.id), reader.attachments_version()?)));
    let state = format!("{:?}", (status.last_snapshot, refs.ok(), project.session_id(), project.revisions()));
    Revision { revision: sha256_hex(state.as_bytes()), error: status.error.map(|error| error.message) }
}

pub fn log(project: &Project, asked: Browse) -> Result<Log> {
    let is_current = turns::bring_up_to_date(project);
    let (reader, paths) = (project.reader_even_if_lost()?, paths::all_inside(project.root(), &asked.paths)?);
    let since = asked
        .from
        .as_ref()
        .map(|since| Since::typed(project, &reader, since, asked.utc_offset))
        .transpose()?;
    let steps = match &asked.to {
        Some(newest) => reader.steps_from(snapshot_at(project, &reader, newest, asked.utc_offset)?)?,
        None => Box::new(reader.steps()?),
    };
    let (sessions, mut warnings) = match sessions::read(project, |all| Vec::from_iter(all.all().cloned())) {
        Ok(sessions) => (sessions, Vec::new()),
        Err(failure) => (Vec::new(), vec![format!("Sessions are not shown. {failure}")]),
    };
    let turns = is_current.and_then(|()| TurnIndex::new(project, &reader));
    let turns = turns
        .inspect_err(|failure| warnings.push(format!("Turns are not shown. {failure}")))
        .unwrap_or_default();
    let (mut log, mut skipping) = (Log { snapshots: Vec::new(), more: false, warnings }, asked.offset);
    let words = asked.words.as_deref().unwrap_or_default().to_lowercase();
    for step in steps {
        let step = step?;
        if since.as_ref().is_some_and(|since| since.excludes(&step.snapshot)) {
            break;
        } else if !is_wanted(&reader, &step, &paths, asked.search.as_deref())?
            || !has_words(&reader, &step, &words, &sessions, &turns)?
        {
            continue;
        } else if skipping > 0 {
            skipping -= 1;
            continue;
        } else if Some(log.snapshots.len()) == asked.limit {
            return Ok(Log { more: true, ..log });
        }
        log.snapshots.push(row(&reader, step, &sessions, &turns)?);
    }
    Ok(log)
}

fn is_wanted(reader: &Reader, step: &Step, paths: &[String], search: Option<&str>) -> Result<bool> {
    if paths.is_empty() && search.is_none() {
        return Ok(true);
    }
    for change in reader.changes_in(step)?.iter().filter(|change| is_among(change, paths)) {
        if search.map_or(Ok(true), |text| reader.adds_or_removes(change, text))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `words` are in lower case. A turn's prompt counts for its last row, and a session's description for its rows in `HEAD`.
fn has_words(
    reader: &Reader,
    step: &Step,
    words: &str,
    sessions: &[Session],
    turns: &TurnIndex,
) -> Result<bool> {
    if words.trim().is_empty() {
        return Ok(true);
    }
    let (id, note) = (step.snapshot.id.to_string(), &step.snapshot.note);
    let turn = turns.of(&step.snapshot).filter(|turn| turn.head == id);
    let is_in_session = |session: &&Session| step.in_head && Some(&session.id) == note.session.as_ref();
    let mut texts = vec![note.title.clone(), note.body.clone()];
    texts.extend(turn.and_then(|turn| turn.label.prompt.clone()));
    texts.extend(sessions.iter().rfind(is_in_session).map(|session| session.description.clone()));
    let changes = match turn {
        Some(turn) => reader.changes(Some(reader.resolve(&turn.base)?.tree), Some(step.snapshot.tree))?,
        None => reader.changes_in(step)?,
    };
    texts.extend(changes.iter().map(|change| change.path.to_string()));
    let text = texts.join("\n").to_lowercase();
    Ok(words.split_whitespace().all(|word| text.contains(word)))
}

fn row(reader: &Reader, step: Step, sessions: &[Session], turns: &TurnIndex) -> Result<Logged> {
    let turn = turns.of(&step.snapshot).cloned();
    let (changes, work) = (reader.changes_in(&step)?, work(reader, &step, turn.as_ref())?);
    let Step { snapshot, in_head, base } = step;
    let session = sessions.iter().rfind(|session| Some(&session.id) == snapshot.note.session.as_ref());
    Ok(Logged {
        stamp: stamp(&snapshot),
        parent: snapshot.parent.map(|parent| parent.to_string()),
        base: base.map(|base| base.id.to_string()),
        kind: snapshot_kind(&snapshot),
        files: changes.len() as u64,
        summary: summary(&changes),
        work,
        turn,
        author: snapshot.note.author,
        message: snapshot.note.body,
        in_head,
        session: session.cloned().map(logged_session),
    })
}

fn work(
    reader: &Reader,
    Step { snapshot, base, .. }: &Step,
    turn: Option<&LoggedTurn>,
) -> Result<Option<Work>> {
    if snapshot.note.kind != Kind::Checkpoint {
        return Ok(None);
    }
    let is_earlier = |start: &Snapshot| base.as_ref().is_some_and(|base| base.id != start.id);
    let start = match turn.filter(|turn| turn.head == snapshot.id) {
        Some(turn) => Some(reader.resolve(&turn.base)?),
        None => reader.start_of_work(snapshot)?,
    };
    let Some(start) = start.filter(is_earlier) else { return Ok(None) };
    let changes = reader.changes(Some(start.tree), Some(snapshot.tree))?;
    let work = Work { base: start.id.to_string(), files: changes.len() as u64, summary: summary(&changes) };
    Ok(Some(work).filter(|work| work.files > 0))
}

fn logged_session(Session { id, description, started_by, base, head, .. }: Session) -> LoggedSession {
    LoggedSession { id, description, author: started_by, base, head }
}
