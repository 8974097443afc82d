//! What each event does to the turns. Any event may come twice or never.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jiff::Timestamp;
use shadowlens_api::lens::Range;
use shadowlens_api::turns::{Action, Doubt, Event, EventRecorded};
use shadowlens_history::{Kind, Line, Note, Reader, Snapshot};
use shadowlens_home::sha256_hex;

use super::book::{Opening, Record, Serial, Turn, TurnBook, Update};
use super::credit::{self, Unclaimed};
use super::masking::{kept_command, kept_prompt, title};
use super::summary;
use crate::failure::{Failure, Result};
use crate::project::{Search, Writer};

/// A prompt that has no id is the same one again only within this time, once its turn has begun to work.
const SAME_PROMPT_SECONDS: i64 = 5;

struct Recorder<'a, 'p> {
    writer: &'a mut Writer<'p>,
    book: &'p TurnBook,
    reader: Reader,
}

/// `elsewhere` is the conversation's open turn in another project, which the assistant has left for this one.
pub fn record(writer: &mut Writer<'_>, event: &Event, elsewhere: Option<&Opening>) -> Result<EventRecorded> {
    let mut recorder = Recorder::new(writer)?;
    let parent = recorder.book.read(|turns| turns.parent_of(&event.conversation).cloned())?;
    let conversation = parent.as_ref().unwrap_or(&event.conversation);
    let current = recorder.book.read(|turns| turns.of_conversation(conversation).next().cloned())?;
    let mut check = None;
    match (&event.action, current) {
        (Action::Start { parent: Some(parent) }, _) => {
            let parent = recorder.book.read(|turns| turns.parent_of(parent).unwrap_or(parent).clone())?;
            recorder.book.add(Record::Subagent { conversation: event.conversation.clone(), parent })?;
        }
        (Action::BeforeCommand { .. } | Action::AfterCommand { .. } | Action::AfterEdit { .. }, current) => {
            let turn = match (current, elsewhere) {
                (Some(turn), None) => turn,
                (Some(turn), Some(other)) if turn.is_open || turn.opening.time > other.time => turn,
                _ => recorder.open_unprompted(event, conversation, elsewhere)?,
            };
            recorder.tool(&turn, event)?;
        }
        // A subagent's prompts and stops are not the person's.
        _ if parent.is_some() => {}
        (Action::Prompt { text, key }, current) => recorder.prompt(event, text, key.as_deref(), current)?,
        (Action::Resume, Some(turn)) => {
            recorder.resume(&turn)?;
            recorder.update(turn.serial, Update::Reminded)?
        }
        (Action::Notice, Some(turn)) => recorder.resume(&turn)?,
        (Action::Stop { is_repeat }, Some(turn)) => check = recorder.stop(event, turn, *is_repeat)?,
        (Action::Interrupt, Some(turn)) if turn.is_open => drop(recorder.close_now(event, turn.serial)?),
        (Action::End, Some(turn)) if turn.is_open => recorder.close_unreported(&turn)?,
        _ => {}
    }
    Ok(EventRecorded { check })
}

/// Ends the turns that nothing has been heard of for as long as a session may idle.
pub fn close_abandoned(writer: &mut Writer<'_>) -> Result<()> {
    let project = writer.project;
    let oldest = project
        .feature::<TurnBook>()
        .read(|turns| turns.open().min_by_key(|turn| turn.last_event).cloned())?;
    let is_abandoned =
        |turn: &Turn| now().abs_diff(turn.last_event) > project.settings().session_idle.as_secs();
    oldest.filter(is_abandoned).map_or(Ok(()), |turn| Recorder::new(writer)?.close_unreported(&turn))
}

pub fn sum_up_open(writer: &mut Writer<'_>) -> Result<()> {
    let mut recorder = Recorder::new(writer)?;
    // An open turn of a project that is gone is summed up as it stands.
    if let Ok(saved) = recorder.writer.catch_up() {
        // Nothing is settled, since an edit tool may be about to name a file that is nobody's so far.
        credit::give_to_suspects(recorder.book, &recorder.reader, &saved.latest, None)?;
    }
    let open = recorder
        .book
        .read(|turns| Vec::from_iter(turns.open().filter(|turn| turn.number.is_some()).cloned()))?;
    open.iter().try_for_each(|turn| recorder.sum_up(turn, &recorder.reader.resolve(turn.end())?))
}

fn now() -> i64 {
    Timestamp::now().as_second()
}

fn is_late(event: &Event) -> bool {
    Timestamp::now().as_millisecond() > event.deadline
}

fn digest(text: &str) -> String {
    sha256_hex(text.as_bytes())[..12].to_owned()
}

impl<'a, 'p> Recorder<'a, 'p> {
    fn new(writer: &'a mut Writer<'p>) -> Result<Self> {
        Ok(Self { book: writer.project.feature(), reader: writer.project.reader()?, writer })
    }

    fn update(&self, serial: Serial, update: Update) -> Result<()> {
        self.book.add(Record::Turn(serial, update))
    }

    fn turn(&self, serial: Serial) -> Result<Turn> {
        let turn = self.book.read(|turns| turns.get(serial).cloned())?;
        turn.ok_or_else(|| Failure::internal("The turn was erased while it was recorded."))
    }

    /// Saves what is unsaved, and credits it.
    fn settle(&mut self, reporting: Option<Serial>) -> Result<Snapshot> {
        let latest = self.writer.catch_up()?.latest.clone();
        credit::settle(self.book, &self.reader, &latest, reporting).map(|()| latest)
    }

    /// Puts the files as they were just settled into `HEAD`, where they never expire.
    fn save_to_head(&mut self, note: Note) -> Result<Snapshot> {
        let note = Note { session: self.writer.project.session_id(), ..note };
        Ok(self.writer.record(Search::Reported, Line::Head, &note)?.head.clone())
    }

    fn prompt(&mut self, event: &Event, text: &str, key: Option<&str>, current: Option<Turn>) -> Result<()> {
        let fingerprint = digest(&format!("{key:?}{text}"));
        if let Some(turn) = current.filter(|turn| turn.is_open) {
            let is_fresh = !turn.has_used_tools || now() - turn.opening.time <= SAME_PROMPT_SECONDS;
            if turn.opening.fingerprint == fingerprint && (key.is_some() || is_fresh) {
                return Ok(());
            }
            self.close_unreported(&turn)?;
        }
        let prompt = self.writer.project.settings().keep_prompts.then(|| kept_prompt(text));
        self.open(event, &event.conversation, prompt, fingerprint, key.is_some()).map(drop)
    }

    fn open_unprompted(
        &mut self,
        event: &Event,
        conversation: &str,
        elsewhere: Option<&Opening>,
    ) -> Result<Turn> {
        let prompt = elsewhere.and_then(|opening| opening.prompt.clone());
        let serial = self.open(event, conversation, prompt, String::new(), elsewhere.is_some())?;
        if elsewhere.is_none() || !matches!(event.action, Action::BeforeCommand { .. }) {
            self.update(serial, Update::Doubted(Doubt::NoPrompt))?;
        }
        self.turn(serial)
    }

    fn open(
        &mut self,
        event: &Event,
        conversation: &str,
        prompt: Option<String>,
        fingerprint: String,
        has_key: bool,
    ) -> Result<Serial> {
        let before_edit =
            self.writer.project.published().filter(|_| matches!(event.action, Action::AfterEdit { .. }));
        let latest = self.writer.catch_up()?.latest.clone();
        let asked_at = event.time;
        let start = match is_late(event) {
            _ if let Some(saved) = before_edit => saved.latest.clone(),
            true => self.last_snapshot_before(asked_at / 1000)?.unwrap_or(latest.clone()),
            false => {
                self.settle(None)?;
                self.save_to_head(Note::new(Kind::Automatic, "Edits before a turn"))?
            }
        };
        self.writer.history().keep(&start)?;
        let (serial, start) = (self.book.read(|turns| turns.next_serial())?, start.id.to_string());
        let (client, conversation) = (event.client.clone(), conversation.to_owned());
        let opening =
            Opening { client, conversation, prompt, fingerprint, has_key, time: now(), start: start.clone() };
        self.update(serial, Update::Opened(opening))?;
        self.book.add(Record::Settled(start))?;
        if is_late(event) {
            self.update(serial, Update::Doubted(Doubt::LateStart))?;
            let (root, asked_at) =
                (self.writer.project.root(), UNIX_EPOCH + Duration::from_millis(asked_at as u64));
            // The assistant did not wait, so the disk's own times must tell its edits from the person's.
            let modified =
                |path: &Path| path.ancestors().find_map(|path| path.symlink_metadata().ok()?.modified().ok());
            self.claim(serial, &latest, |path| modified(&root.join(path)) >= Some(asked_at))?;
            self.book.add(Record::Settled(latest.id.to_string()))?;
        }
        Ok(serial)
    }

    fn last_snapshot_before(&self, time: i64) -> Result<Option<Snapshot>> {
        let found = self
            .reader
            .timeline()?
            .find(|read| read.as_ref().map_or(true, |(snapshot, _)| snapshot.time <= time));
        Ok(found.transpose()?.map(|(snapshot, _)| snapshot))
    }

    /// Credits only some files, and leaves the others for whoever names them.
    fn claim(&self, serial: Serial, latest: &Snapshot, is_its: impl Fn(&str) -> bool) -> Result<()> {
        for Unclaimed { mut credit, .. } in credit::unclaimed(self.book, &self.reader, latest)? {
            credit.paths.retain(|path| is_its(path));
            credit::give(self.book, &credit, &[serial])?;
        }
        Ok(())
    }

    fn tool(&mut self, turn: &Turn, event: &Event) -> Result<()> {
        let (serial, reporting) = (turn.serial, turn.is_open.then_some(turn.serial));
        match &event.action {
            Action::BeforeCommand { command } if !turn.running.contains(&digest(command)) => {
                self.settle(reporting)?;
                let text = self.writer.project.settings().keep_prompts.then(|| kept_command(command));
                self.update(serial, Update::CommandBegan { key: digest(command), text, time: now() })
            }
            Action::AfterCommand { command } if turn.is_open => {
                self.settle(reporting)?;
                self.update(serial, Update::ToolEnded { key: Some(digest(command)), time: now() })
            }
            Action::AfterEdit { paths } => {
                let root = self.writer.project.root();
                let latest = self.writer.catch_up()?.latest.clone();
                self.claim(serial, &latest, |path| {
                    paths.iter().any(|edited| root.join(path).starts_with(edited))
                })?;
                for path in paths.iter().filter_map(|path| Path::new(path).strip_prefix(root).ok()) {
                    credit::reclaim(
                        self.book,
                        &self.reader,
                        &latest,
                        turn,
                        &shadowlens_platform::with_slashes(path),
                    )?;
                }
                self.update(serial, Update::ToolEnded { key: None, time: now() })
            }
            _ => Ok(()),
        }
    }

    fn resume(&mut self, turn: &Turn) -> Result<()> {
        if !turn.is_open {
            self.settle(None)?;
            self.update(turn.serial, Update::Resumed { time: now() })?;
        }
        Ok(())
    }

    fn stop(&mut self, event: &Event, mut turn: Turn, is_repeat: bool) -> Result<Option<Range>> {
        if is_repeat {
            turn = self.fold_reminder(turn)?;
            if !turn.is_open && turn.was_reminded {
                return Ok(None);
            }
            self.update(turn.serial, Update::Resumed { time: now() })?;
            self.update(turn.serial, Update::Reminded)?;
        } else if !turn.is_open {
            return Ok(None);
        }
        let turn = self.close_now(event, turn.serial)?;
        let may_speak = !turn.was_reminded && self.writer.project.settings().speak_at_stop;
        let range = turn.range.filter(|range| may_speak && !range.is_empty);
        Ok(range.map(|range| Range { base: Some(range.base), head: range.head }))
    }

    /// Some clients report another hook's objection as a prompt. It shows only now, as a stop that is
    /// a repeat of none.
    fn fold_reminder(&self, turn: Turn) -> Result<Turn> {
        let earlier =
            self.book.read(|turns| Some(turns.of_conversation(&turn.opening.conversation).nth(1)?.serial))?;
        let Some(earlier) = earlier.filter(|_| !turn.has_stopped && !turn.opening.has_key) else {
            return Ok(turn);
        };
        self.update(turn.serial, Update::FoldedInto(earlier))?;
        self.turn(earlier)
    }

    fn close_now(&mut self, event: &Event, serial: Serial) -> Result<Turn> {
        self.settle(Some(serial))?;
        let turn = self.turn(serial)?;
        if turn.number.is_some() {
            let mut note = Note::new(Kind::Checkpoint, &title(&turn));
            note.author.clone_from(&turn.opening.client);
            let head = self.save_to_head(note)?;
            self.sum_up(&turn, &head)?;
        }
        if is_late(event) {
            self.update(serial, Update::Doubted(Doubt::LateEnd))?;
        }
        self.update(serial, Update::Closed)?;
        self.turn(serial)
    }

    /// After a tool had ended, what follows is the person's. Otherwise nobody can tell.
    fn close_unreported(&mut self, turn: &Turn) -> Result<()> {
        self.settle(None)?;
        let settled = self.turn(turn.serial)?;
        if !turn.is_between_tools && settled.number.is_some() {
            self.update(turn.serial, Update::Doubted(Doubt::NoStop))?;
        }
        if settled.number.is_some() {
            self.sum_up(&settled, &self.reader.resolve(settled.end())?)?;
        }
        self.update(turn.serial, Update::Closed)
    }

    fn sum_up(&mut self, turn: &Turn, head: &Snapshot) -> Result<()> {
        if turn.range.as_ref().is_some_and(|range| range.head == head.id) {
            return Ok(());
        }
        let range = summary::range(self.writer, &self.reader, turn, head)?;
        self.update(turn.serial, Update::Summed(range))
    }
}
