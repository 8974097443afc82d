//! Starting, joining and ending sessions, and checkpoints.
//!
//! A project has at most one open session. It ends when its last live participant ends it, or
//! when nothing has happened in it for the idle time.

use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use shadowlens_api::sessions::{
    ActiveSession, Checkpoint, CheckpointSaved, NothingToSave, SessionEnded, SessionStarted, StartSession,
};
use shadowlens_history::{Kind, Line, Note};
use shadowlens_home::presence;

use crate::failure::{Failure, Result};
use crate::lock;
use crate::project::{Look, Project, Writing, skipped_files};
use crate::session_book::{Participant, Session};

/// Activity is written down only once it moves the expiry by this fraction of the idle time.
const ACTIVITY_STEPS: u32 = 60;

impl Session {
    fn idle(&self) -> Duration {
        Timestamp::now().duration_since(self.last_activity).try_into().unwrap_or_default()
    }
}

impl Project {
    /// The open session, unless it has expired.
    pub fn open_session(&self) -> Result<Option<Session>> {
        let open = self.sessions.read(|sessions| sessions.open.clone())?;
        Ok(open.filter(|session| session.idle() < self.settings.current().session_idle))
    }

    pub fn open_session_id(&self) -> Option<String> {
        self.open_session().ok().flatten().map(|session| session.id)
    }

    pub fn active_session(&self) -> Option<ActiveSession> {
        self.open_session().ok().flatten().map(|session| ActiveSession {
            id: session.id,
            repo_path: self.listing.path.clone(),
            description: Some(session.description),
            started_at: session.started_at.strftime("%Y-%m-%d %H:%M:%S").to_string(),
            ai_tool: Some(session.started_by),
        })
    }

    /// Keeps the open session from expiring. If that cannot be written, it merely expires sooner.
    pub fn note_activity(&self) {
        let is_due =
            |session: Session| session.idle() > self.settings.current().session_idle / ACTIVITY_STEPS;
        if self.open_session().ok().flatten().is_some_and(is_due) {
            let _ = self
                .sessions
                .change(|all| all.open.iter_mut().for_each(|open| open.last_activity = Timestamp::now()));
        }
    }

    /// Once the assistants are gone, edits are the user's own and do not prolong their session.
    pub fn count_edits_as_activity(&self) {
        if self
            .open_session()
            .ok()
            .flatten()
            .is_some_and(|session| !self.live(session.participants).is_empty())
        {
            self.note_activity();
        }
    }

    fn live(&self, mut participants: Vec<Participant>) -> Vec<Participant> {
        participants.retain(|participant| presence::is_live(&self.home, &participant.id));
        participants
    }
}

impl Writing<'_> {
    pub fn start_session(&mut self, request: StartSession, caller: &str) -> Result<SessionStarted> {
        self.end_idle_session()?;
        let now = Timestamp::now();
        let newcomer = Participant { id: caller.to_owned(), name: request.ai_tool.clone() };
        let (session, joined) = match self.project.open_session()? {
            Some(mut open) => {
                self.save_aside(Look::Thoroughly)?;
                open.participants = self.project.live(open.participants);
                open.participants.retain(|participant| participant.id != caller);
                open.participants.push(newcomer);
                let joined = Some(open.description.clone());
                (Session { last_activity: now, ..open }, joined)
            }
            None => {
                let before = self.record(
                    Look::Thoroughly,
                    Line::Head,
                    &Note::new(Kind::SessionStart, "Edits before a session"),
                )?;
                let session = Session {
                    id: session_id(&request.ai_tool, now),
                    description: request.description,
                    started_by: request.ai_tool,
                    started_at: now,
                    last_activity: now,
                    base: before.head.id.to_string(),
                    head: None,
                    participants: vec![newcomer],
                };
                (session, None)
            }
        };
        let session_id = session.id.clone();
        self.project.sessions.change(|sessions| sessions.open = Some(session))?;
        Ok(SessionStarted { session_id, joined })
    }

    pub fn end_session(&mut self, id: &str, caller: &str) -> Result<SessionEnded> {
        let Some(mut session) = self.project.open_session()?.filter(|session| session.id == id) else {
            return Ok(SessionEnded::default());
        };
        session.participants = self.project.live(session.participants);
        session.participants.retain(|participant| participant.id != caller);
        if session.participants.is_empty() {
            let head = self.closing_snapshot(&session)?;
            self.finish(Some(head.clone()))?;
            return Ok(SessionEnded { commit: Some(head), still_open_for: Vec::new() });
        }
        let commit = Some(self.save_aside(Look::Thoroughly)?.latest.id.to_string());
        let still_open_for =
            session.participants.iter().map(|participant| participant.name.clone()).collect();
        self.project.sessions.change(|sessions| sessions.open = Some(session))?;
        Ok(SessionEnded { commit, still_open_for })
    }

    pub fn end_idle_session(&mut self) -> Result<()> {
        if self.project.open_session()?.is_none() { self.end_any_session() } else { Ok(()) }
    }

    /// Ends the session even if the project can no longer be saved.
    pub fn end_any_session(&mut self) -> Result<()> {
        let Some(session) = self.project.sessions.read(|sessions| sessions.open.clone())? else {
            return Ok(());
        };
        let last_head = || Some(self.project.reader().ok()?.head().ok()??.id.to_string());
        let before = last_head();
        let head = self.closing_snapshot(&session).ok().or(before);
        self.finish(head)
    }

    fn closing_snapshot(&mut self, session: &Session) -> Result<String> {
        let title = format!("End of session: {}", session.description);
        let note = Note {
            session: Some(session.id.clone()),
            author: session.started_by.clone(),
            ..Note::new(Kind::SessionEnd, &title)
        };
        Ok(self.record(Look::Thoroughly, Line::Head, &note)?.head.id.to_string())
    }

    fn finish(&self, head: Option<String>) -> Result<()> {
        self.project.sessions.change(|sessions| {
            let ended = sessions.open.take().map(|open| Session { head, participants: Vec::new(), ..open });
            sessions.finished.extend(ended);
        })
    }

    pub fn checkpoint(
        &mut self,
        request: Checkpoint,
    ) -> Result<std::result::Result<CheckpointSaved, NothingToSave>> {
        if request.title.trim().is_empty() {
            return Err(Failure::bad_request("A checkpoint needs a title. Say what the step did."));
        }
        let mut note = Note::new(Kind::Checkpoint, &request.title);
        note.body = request.message.unwrap_or_default();
        note.author = request.author.unwrap_or(note.author);
        note.session = self.project.open_session_id();
        let recorded = self.record(Look::Thoroughly, Line::Head, &note)?;

        let commit = recorded.head.id.to_string();
        let skipped = Some(skipped_files(&recorded.skipped)).filter(|skipped| skipped.total > 0);
        let reader = self.project.reader()?;
        // The commit is reported whatever becomes of this.
        let range = self.project.checked_range(&reader, &recorded.head, recorded.moved_head).ok().flatten();
        if !recorded.moved_head {
            return Ok(Err(NothingToSave { saved_in: Some(commit), range, skipped }));
        }
        let before = recorded.head.parent.map(|parent| reader.snapshot(parent)).transpose()?;
        let files_changed =
            reader.changes(before.map(|before| before.tree), Some(recorded.head.tree))?.len() as u64;
        Ok(Ok(CheckpointSaved { commit, files_changed, range, skipped }))
    }
}

/// In ShadowGit's form, and unique even if two projects start one in the same millisecond.
fn session_id(assistant: &str, now: Timestamp) -> String {
    static LAST: Mutex<i64> = Mutex::new(0);
    let mut last = lock(&LAST);
    *last = now.as_millisecond().max(*last + 1);
    format!("{}-{last}", assistant.to_lowercase().split_whitespace().collect::<Vec<_>>().join("-"))
}
