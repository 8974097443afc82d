//! Finds the change that is to be taken back.

use std::collections::BTreeSet;

use shadowlens_api::revert::Revert;
use shadowlens_api::turns::Doubt;
use shadowlens_history::{Kind, Reader, Snapshot};

use crate::failure::{Failure, Result};
use crate::project::{Project, Writer, credited_base};
use crate::sessions::turns::{self, Turn};
use crate::sessions::{self, Session};
use crate::timeline::{Asker, named_turn, snapshot_at};

pub struct Subject {
    pub name: String,
    pub base: Snapshot,
    pub head: Snapshot,
    /// Files that another assistant may have changed instead.
    pub shared: BTreeSet<String>,
    pub doubt: Option<Doubt>,
}

pub fn find(writer: &mut Writer<'_>, reader: &Reader, asked: &Revert) -> Result<Subject> {
    let project = writer.project;
    let asker = if asked.author.is_some() { Asker::Anyone } else { Asker::CommandLine };
    if let Some(turn) = named_turn(project, &asked.what, asker)? {
        return of_turn(reader, &turn);
    }
    let session = named_session(project, &asked.what)?;
    let (name, base, head) = match session.clone() {
        Some(session) => {
            let head = session.head.map_or_else(
                || Ok(writer.catch_up()?.latest.clone()),
                |head| Ok::<_, Failure>(reader.resolve(&head)?),
            )?;
            (format!("the session {:?}", session.description), Some(reader.resolve(&session.base)?), head)
        }
        None => {
            let head = snapshot_at(project, reader, &asked.what, asked.utc_offset)?;
            // Turns that cannot be read must not keep a checkpoint from being taken back.
            let ends_here =
                turns::read(project, |turns| turns.listed().rfind(|turn| turn.end() == head.id).cloned());
            if let Ok(Some(turn)) = ends_here {
                return of_turn(reader, &turn);
            }
            let base = match head.note.kind {
                Kind::Checkpoint => reader.start_of_work(&head)?,
                _ => reader.steps_from(head.clone())?.next().transpose()?.and_then(|step| step.base),
            };
            (format!("{} {:?}", head.id.to_hex_with_len(8), head.note.title), base, head)
        }
    };
    let base = base.ok_or_else(|| {
        Failure::bad_request(format!(
            "{name} is the first snapshot, so taking it back would remove every file. Name a later change."
        ))
    })?;
    let base = if head.note.kind == Kind::Git { base } else { credited_base(writer, &base, &head)? };
    let shared =
        session.map(|session| others_files(project, reader, &session, [&base, &head])).transpose()?;
    Ok(Subject { name, base, head, shared: shared.unwrap_or_default(), doubt: None })
}

/// A session holds all that changed while it was open. If a turn began it, turns tell what its conversation did not do alone.
fn others_files(
    project: &Project,
    reader: &Reader,
    session: &Session,
    [base, head]: [&Snapshot; 2],
) -> Result<BTreeSet<String>> {
    let changes = reader.changes(Some(base.tree), Some(head.tree))?;
    let started = session.started_at.as_second();
    let others = turns::read(project, |turns| {
        let during = turns
            .all()
            .iter()
            .filter(|turn| (turn.is_open || turn.last_event >= started) && turn.opening.time <= head.time);
        let first = during.clone().rfind(|turn| turn.opening.start == session.base).or(during.clone().next());
        let conversation = &first.filter(|turn| turn.opening.time <= started)?.opening.conversation;
        let files = |is_own: bool| {
            let credits = during
                .clone()
                .filter(|turn| (turn.opening.conversation == *conversation) == is_own)
                .flat_map(|turn| &turn.credits);
            BTreeSet::from_iter(credits.flat_map(|credit| &credit.paths))
        };
        let (own, foreign) = (files(true), files(false));
        let paths = changes.iter().map(|change| change.path.to_string());
        Some(paths.filter(|path| !own.contains(path) || foreign.contains(path)).collect())
    });
    Ok(others.ok().flatten().unwrap_or_default())
}

fn of_turn(reader: &Reader, turn: &Turn) -> Result<Subject> {
    let number = turn.number.unwrap_or_default();
    let range = turn
        .range
        .as_ref()
        .ok_or_else(|| Failure::Conflict(format!("Turn {number} has only just begun. Try again.")))?;
    let prompt =
        turn.opening.prompt.as_ref().map(|_| format!(" {:?}", turns::title(turn))).unwrap_or_default();
    Ok(Subject {
        name: format!("turn {number}{prompt}"),
        base: reader.resolve(&range.base)?,
        head: reader.resolve(&range.head)?,
        shared: turn.shared_paths().into_iter().map(str::to_owned).collect(),
        doubt: turn.doubt,
    })
}

fn named_session(project: &Project, typed: &str) -> Result<Option<Session>> {
    let words = typed.trim().to_lowercase().replace(['-', '_'], " ");
    if ["session", "last session", "the session", "this session", "the last session"]
        .contains(&words.as_str())
    {
        let last = sessions::read(project, |sessions| sessions.all().next_back().cloned())?;
        return last.map(Some).ok_or_else(|| {
            Failure::bad_request("This project has had no session. Name a turn or a checkpoint.")
        });
    }
    let by_id = sessions::read(project, |sessions| {
        sessions.all().rfind(|session| session.id == typed.trim()).cloned()
    });
    Ok(by_id.ok().flatten())
}
