//! Takes a folder's events in the order that they happened, each once, however late.
//!
//! A hook that gets no answer in time leaves its event in `hooks/late` in the state folder, since it
//! cannot know whether the engine has it.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use shadowlens_api::projects::Folder;
use shadowlens_api::turns::{Action, Event, EventRecorded};
use shadowlens_history::Standing;
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use super::book::Opening;
use super::masking::{kept_command, kept_prompt};
use super::recording;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Project, Registry};

const LATE: &str = "hooks/late";
const IDS_REMEMBERED: usize = 1000;

/// The ids of the last events. Its lock is fair, which keeps waiting events in order.
type Queue = tokio::sync::Mutex<VecDeque<String>>;

#[derive(Serialize, Deserialize)]
struct LateEvent {
    event: Event,
}

impl Stored for LateEvent {
    const VERSION: u32 = 1;
}

pub fn keep_for_later(home: &Home, mut event: Event) -> Result<()> {
    match &mut event.action {
        Action::Prompt { text, .. } => *text = kept_prompt(text),
        Action::BeforeCommand { command } | Action::AfterCommand { command } => {
            *command = kept_command(command)
        }
        _ => {}
    }
    let file = home.folder(LATE)?.join(file_name(&event));
    Ok(LateEvent { event }.write(&file)?)
}

/// A folder's names sort by time.
fn file_name(event: &Event) -> String {
    let id = shadowlens_home::sha256_hex(event.id.as_bytes());
    format!("{}-{}-{id:.16}.json", Listing::key_of(&event.folder), event.time)
}

fn queue(folder: &str) -> Arc<Queue> {
    static QUEUES: Mutex<BTreeMap<String, Arc<Queue>>> = Mutex::new(BTreeMap::new());
    lock(&QUEUES).entry(folder.to_owned()).or_default().clone()
}

pub fn record(projects: &Registry, event: &Event) -> Result<EventRecorded> {
    let queue = queue(&event.folder);
    let mut seen = queue.blocking_lock();
    let is_in_place = |project: &Arc<Project>| project.location().standing() != Standing::Replaced;
    let project = projects.find(&event.folder).ok().filter(is_in_place).map(Ok).unwrap_or_else(|| {
        projects.track(&Folder { repo_path: event.folder.clone(), ..Folder::default() })?;
        projects.find(&event.folder)
    })?;
    drain(&project, &mut seen, event.time);

    // The assistant may have walked into a worktree or another project in mid-turn.
    let mut left =
        projects.all().into_iter().filter(|other| !Arc::ptr_eq(other, &project)).filter_map(|other| {
            let open = super::read(&other, |turns| {
                let turn = turns.open().find(|turn| turn.opening.conversation == event.conversation)?;
                Some(turn.opening.clone())
            });
            Some((other, open.ok()??))
        });
    let left = left.next().filter(|_| !event.conversation.is_empty());
    let recorded = record_once(&project, event, left.as_ref().map(|(_, opening)| opening), &mut seen)?;
    let _ = fs::remove_file(project.home.file(LATE).join(file_name(event)));
    if let (Some((other, _)), Action::Stop { .. } | Action::Interrupt | Action::End) = (left, &event.action) {
        recording::record(&mut other.writer(), event, None)?;
    }
    if matches!(event.action, Action::Prompt { .. }) && project.settings().speak_at_stop {
        std::thread::spawn(move || project.prepare());
    }
    Ok(recorded)
}

pub fn record_late(project: &Project) {
    if !late_files(project).is_empty() {
        drain(project, &mut queue(&project.listing.path).blocking_lock(), i64::MAX);
    }
}

fn late_files(project: &Project) -> Vec<PathBuf> {
    let key = Listing::key_of(&project.listing.path);
    let entries = fs::read_dir(project.home.file(LATE)).into_iter().flatten().flatten();
    let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&key));
    let mut files = Vec::from_iter(
        own.map(|entry| entry.path()).filter(|file| file.extension() == Some("json".as_ref())),
    );
    files.sort();
    files
}

/// Those that happened before `until`.
fn drain(project: &Project, seen: &mut VecDeque<String>, until: i64) {
    for file in late_files(project) {
        let outcome = match LateEvent::read(&file) {
            Ok(Some(late)) if late.event.time > until => break,
            Ok(late) => late.map(|late| record_once(project, &late.event, None, seen)).transpose().map(drop),
            Err(error) => Err(error.into()),
        };
        if let Err(cause) = outcome {
            tracing::error!(%cause, "a hook's event was not recorded");
        }
        let _ = fs::remove_file(file);
    }
}

fn record_once(
    project: &Project,
    event: &Event,
    elsewhere: Option<&Opening>,
    seen: &mut VecDeque<String>,
) -> Result<EventRecorded> {
    if seen.contains(&event.id) {
        return Ok(EventRecorded::default());
    }
    seen.push_front(event.id.clone());
    seen.truncate(IDS_REMEMBERED);
    project.note_request();
    recording::record(&mut project.writer(), event, elsewhere)
}
