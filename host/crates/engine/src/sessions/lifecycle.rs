//! Starting, joining and ending sessions.
//!
//! A project has at most one open session. It ends when its last live participant ends it, or
//! when nothing has happened in it for the idle time.

use std::sync::Mutex;

use jiff::Timestamp;
use shadowlens_api::sessions::{ActiveSession, ActiveSessions, SessionEnded, SessionStarted, StartSession};
use shadowlens_history::{Kind, Line, Note};
use shadowlens_home::presence;

use super::book::{Participant, Session, SessionBook, Sessions};
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Forget, Project, Registry, Search, Writer};

/// Activity is written down only once it moves the expiry by this fraction of the idle time.
const ACTIVITY_STEPS: u32 = 60;

/// A sessions file that cannot be read shows in the status, and stops neither snapshots nor untracking.
impl Feature for SessionBook {
    fn session_id(&self, project: &Project) -> Option<String> {
        Some(open_session(project).ok()??.id)
    }

    fn trouble(&self, _: &Project) -> Option<String> {
        self.read(|_| ()).err().map(|failure| failure.to_string())
    }

    /// Keeps the open session from expiring. If that cannot be written, it merely expires sooner.
    fn on_request(&self, project: &Project) {
        let is_due = |session: Session| session.idle() > project.settings().session_idle / ACTIVITY_STEPS;
        if open_session(project).ok().flatten().is_some_and(is_due) {
            let _ =
                self.change(|all| all.open.iter_mut().for_each(|open| open.last_activity = Timestamp::now()));
        }
    }

    fn on_tick(&self, writer: &mut Writer<'_>, found_edits: bool) {
        let project = writer.project;
        // Once the assistants are gone, edits are the user's own and do not prolong their session.
        let is_attended = |session: Session| !live_others(project, session.participants, None).is_empty();
        if found_edits && open_session(project).ok().flatten().is_some_and(is_attended) {
            self.on_request(project);
        }
        let _ = end_if_idle(writer);
    }

    fn on_untrack(&self, writer: &mut Writer<'_>) {
        let _ = end_any(writer);
    }

    fn forget(&self, what: Forget) -> Result<()> {
        match what {
            Forget::History => self.change(|all| *all = Sessions::default()),
            Forget::Contents => Ok(()),
        }
    }
}

pub fn read<T>(project: &Project, read: impl FnOnce(&Sessions) -> T) -> Result<T> {
    project.feature::<SessionBook>().read(read)
}

fn keep_open(project: &Project, session: Session) -> Result<()> {
    project.feature::<SessionBook>().change(|all| all.open = Some(session))
}

/// The open session, unless it has expired.
pub fn open_session(project: &Project) -> Result<Option<Session>> {
    let open = read(project, |all| all.open.clone())?;
    Ok(open.filter(|session| session.idle() < project.settings().session_idle))
}

fn live_others(
    project: &Project,
    mut participants: Vec<Participant>,
    caller: Option<&str>,
) -> Vec<Participant> {
    participants
        .retain(|other| Some(other.id.as_str()) != caller && presence::is_live(&project.home, &other.id));
    participants
}

pub fn active(projects: &Registry) -> ActiveSessions {
    let sessions = projects.all().into_iter().filter_map(|project| {
        let session = open_session(&project).ok()??;
        Some(ActiveSession {
            id: session.id,
            repo_path: project.listing.path.clone(),
            description: Some(session.description),
            started_at: session.started_at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            ai_tool: Some(session.started_by),
        })
    });
    ActiveSessions { sessions: sessions.collect() }
}

pub fn start(writer: &mut Writer<'_>, request: StartSession, caller: Option<&str>) -> Result<SessionStarted> {
    end_if_idle(writer)?;
    let (project, now) = (writer.project, Timestamp::now());
    let open = open_session(project)?;
    let joined = open.as_ref().map(|open| open.description.clone());
    let mut session = match open {
        Some(open) => {
            writer.save_aside(Search::KnownFiles)?;
            Session {
                last_activity: now,
                participants: live_others(project, open.participants, caller),
                ..open
            }
        }
        None => {
            let note = Note::new(Kind::SessionStart, "Edits before a session");
            Session {
                base: writer.record(Search::KnownFiles, Line::Head, &note)?.head.id.to_string(),
                id: session_id(&request.ai_tool, now),
                description: request.description,
                started_by: request.ai_tool.clone(),
                started_at: now,
                last_activity: now,
                head: None,
                participants: Vec::new(),
            }
        }
    };
    session.participants.extend(caller.map(|id| Participant { id: id.to_owned(), name: request.ai_tool }));
    let session_id = session.id.clone();
    keep_open(project, session)?;
    Ok(SessionStarted {
        session_id,
        joined,
        open_comments: Some(project.open_comments()).filter(|open| *open > 0),
    })
}

/// Ends the session, unless others keep it open.
pub fn leave(projects: &Registry, id: &str, caller: Option<&str>) -> Result<SessionEnded> {
    let Some(project) =
        projects.all().into_iter().find(|project| project.session_id().as_deref() == Some(id))
    else {
        return Ok(SessionEnded::default());
    };
    let mut writer = project.writer();
    let Some(mut session) = open_session(&project)?.filter(|session| session.id == id) else {
        return Ok(SessionEnded::default());
    };
    session.participants = live_others(&project, session.participants, caller);
    if session.participants.is_empty() {
        let head = closing_snapshot(&mut writer, &session)?;
        finish(&project, Some(head.clone()))?;
        return Ok(SessionEnded { commit: Some(head), still_open_for: Vec::new() });
    }
    let commit = Some(writer.save_aside(Search::KnownFiles)?.latest.id.to_string());
    let still_open_for = session.participants.iter().map(|participant| participant.name.clone()).collect();
    keep_open(&project, session)?;
    Ok(SessionEnded { commit, still_open_for })
}

fn end_if_idle(writer: &mut Writer<'_>) -> Result<()> {
    if open_session(writer.project)?.is_none() { end_any(writer) } else { Ok(()) }
}

/// Ends the session even if the project can no longer be saved.
fn end_any(writer: &mut Writer<'_>) -> Result<()> {
    let project = writer.project;
    let Some(session) = read(project, |all| all.open.clone())? else { return Ok(()) };
    let last_head = || Some(project.reader().ok()?.head().ok()??.id.to_string());
    finish(project, closing_snapshot(writer, &session).ok().or_else(last_head))
}

fn closing_snapshot(writer: &mut Writer<'_>, session: &Session) -> Result<String> {
    let title = format!("End of session: {}", session.description);
    let note = Note {
        session: Some(session.id.clone()),
        author: session.started_by.clone(),
        ..Note::new(Kind::SessionEnd, &title)
    };
    Ok(writer.record(Search::KnownFiles, Line::Head, &note)?.head.id.to_string())
}

fn finish(project: &Project, head: Option<String>) -> Result<()> {
    project.feature::<SessionBook>().change(|all| {
        let ended = all.open.take().map(|open| Session { head, participants: Vec::new(), ..open });
        all.finished.extend(ended);
    })
}

/// In ShadowGit's form, and unique even if two projects start one in the same millisecond.
fn session_id(assistant: &str, now: Timestamp) -> String {
    static LAST: Mutex<i64> = Mutex::new(0);
    let mut last = lock(&LAST);
    *last = now.as_millisecond().max(*last + 1);
    format!("{}-{last}", assistant.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-"))
}
