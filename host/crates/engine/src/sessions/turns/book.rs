//! A project's turns, as `turns/KEY.jsonl` in the state folder keeps them.
//!
//! Each line is one record with the format's version, and the turns are what the records add up to. So an event
//! costs one short write however many turns there are, and a damaged line costs only itself.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use shadowlens_api::turns::{Doubt, TurnLabel};
use shadowlens_home::projects::Listing;
use shadowlens_home::{Error, Home, files};

use crate::failure::{Failure, Result};
use crate::lock::lock;

const VERSION: u32 = 1;

/// Counts prompts, where a turn's number counts only those that changed something.
pub type Serial = u32;

#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    pub client: String,
    pub conversation: String,
    pub prompt: Option<String>,
    /// Tells the same prompt when it is reported again.
    pub fingerprint: String,
    /// Whether the client gives each of the person's prompts an id.
    pub has_key: bool,
    pub time: i64,
    /// The snapshot at the prompt.
    pub start: String,
}

/// Some of the files that one snapshot changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credit {
    /// The snapshot before it in time.
    pub from: String,
    pub to: String,
    pub paths: Vec<String>,
    /// Other turns are credited with it too.
    pub shared: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TurnRange {
    pub base: String,
    pub head: String,
    /// The turn's work nets to nothing.
    pub is_empty: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    Opened(Opening),
    /// `text` is `None` if commands are not kept.
    CommandBegan {
        key: String,
        text: Option<String>,
        time: i64,
    },
    /// An edit tool has no key.
    ToolEnded {
        key: Option<String>,
        time: i64,
    },
    Resumed {
        time: i64,
    },
    Credited(Credit),
    Doubted(Doubt),
    Summed(TurnRange),
    Closed,
    /// It was no prompt of the person's, and its work is the earlier turn's.
    FoldedInto(Serial),
    /// The assistant has been made to go on once, and is told nothing more.
    Reminded,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Turn(Serial, Update),
    Subagent {
        conversation: String,
        parent: String,
    },
    /// Every change up to this snapshot has been credited, or is nobody's.
    Settled(String),
}

#[derive(Serialize, Deserialize)]
struct Line<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

#[derive(Clone)]
pub struct Turn {
    pub serial: Serial,
    /// Given with its first credit.
    pub number: Option<u32>,
    pub opening: Opening,
    pub commands: Vec<String>,
    /// The keys of the commands that have begun and not ended.
    pub running: BTreeSet<String>,
    /// The last event was the end of a tool, so no edit is to be expected without another.
    pub is_between_tools: bool,
    pub has_used_tools: bool,
    pub last_event: i64,
    pub credits: Vec<Credit>,
    pub doubt: Option<Doubt>,
    /// As of its last stop or listing.
    pub range: Option<TurnRange>,
    /// The snapshot at each of its stops. It goes on after one if the assistant is told to mend something.
    pub stops: Vec<String>,
    pub is_open: bool,
    pub has_stopped: bool,
    pub was_reminded: bool,
}

impl Turn {
    pub fn label(&self) -> Option<TurnLabel> {
        Some(TurnLabel {
            id: self.number?,
            client: self.opening.client.clone(),
            prompt: self.opening.prompt.clone(),
            time: self.opening.time,
            commands: self.commands.clone(),
            open: self.is_open,
            uncertain: self.doubt,
        })
    }

    /// One whose first snapshot came late may have changed files unseen.
    fn is_listed(&self) -> bool {
        let is_empty = !self.is_open && self.range.as_ref().is_some_and(|range| range.is_empty);
        self.number.is_some() && (!is_empty || self.doubt == Some(Doubt::LateStart))
    }

    /// The snapshot that has the last of its work.
    pub fn end(&self) -> &str {
        let summed = self.range.as_ref().filter(|_| !self.is_open).map(|range| &range.head);
        summed.or(self.credits.last().map(|credit| &credit.to)).unwrap_or(&self.opening.start)
    }

    pub fn shared_paths(&self) -> BTreeSet<&str> {
        self.credits
            .iter()
            .filter(|credit| credit.shared)
            .flat_map(|credit| &credit.paths)
            .map(String::as_str)
            .collect()
    }
}

#[derive(Default)]
pub struct Turns {
    /// Oldest first.
    all: Vec<Turn>,
    last_number: u32,
    parents: HashMap<String, String>,
    pub settled: Option<String>,
    /// Names the lines that could not be read.
    pub damage: Option<String>,
}

impl Turns {
    pub fn all(&self) -> &[Turn] {
        &self.all
    }

    pub fn open(&self) -> impl Iterator<Item = &Turn> {
        self.all.iter().filter(|turn| turn.is_open)
    }

    /// Those that changed something, in the order in which they began to.
    pub fn listed(&self) -> impl DoubleEndedIterator<Item = &Turn> {
        let mut listed = Vec::from_iter(self.all.iter().filter(|turn| turn.is_listed()));
        listed.sort_by_key(|turn| turn.number);
        listed.into_iter()
    }

    pub fn get(&self, serial: Serial) -> Option<&Turn> {
        self.position(serial).map(|at| &self.all[at])
    }

    fn position(&self, serial: Serial) -> Option<usize> {
        self.all.binary_search_by_key(&serial, |turn| turn.serial).ok()
    }

    pub fn next_serial(&self) -> Serial {
        self.all.last().map_or(1, |turn| turn.serial + 1)
    }

    /// The conversation that a subagent works for.
    pub fn parent_of(&self, conversation: &str) -> Option<&String> {
        self.parents.get(conversation)
    }

    /// Newest first.
    pub fn of_conversation(&self, conversation: &str) -> impl Iterator<Item = &Turn> {
        self.all.iter().rev().filter(move |turn| turn.opening.conversation == conversation)
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Settled(snapshot) => self.settled = Some(snapshot),
            Record::Subagent { conversation, parent } => drop(self.parents.insert(conversation, parent)),
            Record::Turn(serial, Update::Opened(opening)) if serial >= self.next_serial() => {
                self.all.push(Turn {
                    serial,
                    number: None,
                    commands: Vec::new(),
                    running: BTreeSet::new(),
                    is_between_tools: false,
                    has_used_tools: false,
                    last_event: opening.time,
                    credits: Vec::new(),
                    doubt: None,
                    range: None,
                    is_open: true,
                    has_stopped: false,
                    was_reminded: false,
                    stops: Vec::new(),
                    opening,
                })
            }
            Record::Turn(serial, Update::FoldedInto(earlier)) => self.fold(serial, earlier),
            Record::Turn(serial, update) => {
                let Some(at) = self.position(serial) else { return };
                let turn = &mut self.all[at];
                update.apply(turn);
                let may_have_changed =
                    !turn.credits.is_empty() || (turn.has_used_tools && turn.doubt == Some(Doubt::LateStart));
                if turn.number.is_none() && may_have_changed {
                    self.last_number += 1;
                    turn.number = Some(self.last_number);
                }
            }
        }
    }

    fn fold(&mut self, serial: Serial, earlier: Serial) {
        let Some((at, into)) =
            self.position(serial).zip(self.position(earlier)).filter(|(at, into)| into < at)
        else {
            return;
        };
        let folded = self.all.remove(at);
        let turn = &mut self.all[into];
        if turn.number.is_some() && folded.number == Some(self.last_number) {
            self.last_number -= 1;
        }
        turn.number = turn.number.or(folded.number);
        turn.commands.extend(folded.commands);
        turn.credits.extend(folded.credits);
        (turn.is_open, turn.last_event, turn.running) = (true, folded.last_event, folded.running);
    }
}

impl Update {
    fn apply(self, turn: &mut Turn) {
        match self {
            Self::CommandBegan { key, text, time } => {
                turn.running.insert(key);
                turn.commands.extend(text);
                (turn.is_open, turn.has_used_tools, turn.is_between_tools, turn.last_event) =
                    (true, true, false, time);
            }
            Self::ToolEnded { key, time } => {
                key.map(|key| turn.running.remove(&key));
                (turn.is_open, turn.has_used_tools, turn.last_event) = (true, true, time);
                turn.is_between_tools = turn.running.is_empty();
            }
            Self::Resumed { time } => {
                (turn.is_open, turn.is_between_tools, turn.last_event) = (true, false, time)
            }
            Self::Credited(credit) => turn.credits.push(credit),
            Self::Doubted(doubt) => turn.doubt = turn.doubt.or(Some(doubt)),
            Self::Summed(range) => turn.range = Some(range),
            Self::Closed => {
                (turn.is_open, turn.has_stopped, turn.running) = (false, true, BTreeSet::new());
                turn.stops.extend(turn.range.iter().map(|range| range.head.clone()));
            }
            Self::Reminded => turn.was_reminded = true,
            Self::Opened(_) | Self::FoldedInto(_) => {}
        }
    }
}

/// Only the holder of the project's writer adds to it.
pub struct TurnBook {
    home: Home,
    path: PathBuf,
    /// `None` until the file has been read.
    loaded: Mutex<Option<Turns>>,
}

impl TurnBook {
    pub fn new(home: &Home, project: &Listing) -> Self {
        let path = home.file("turns").join(format!("{}.jsonl", project.key()));
        Self { home: home.clone(), path, loaded: Mutex::default() }
    }

    pub fn read<T>(&self, read: impl FnOnce(&Turns) -> T) -> Result<T> {
        self.with(|turns| Ok(read(turns)))
    }

    /// Each record begins a line, so a write that was cut short spoils no later one.
    pub fn add(&self, record: Record) -> Result<()> {
        self.with(|turns| {
            let json = serde_json::to_string(&Line { version: VERSION, record: &record }).map_err(Failure::internal)?;
            if turns.all.is_empty() {
                self.home.folder("turns")?;
            }
            let mut file = files::open_private(&self.path)?;
            file.write_all(format!("\n{json}").as_bytes()).map_err(Error::io(&self.path))?;
            // A turn that has ended with work in it is acknowledged. The rest only has to outlive the engine.
            if matches!(record, Record::Turn(serial, Update::Closed) if turns.get(serial).is_some_and(Turn::is_listed)) {
                file.sync_data().map_err(Error::io(&self.path))?;
            }
            turns.apply(record);
            Ok(())
        })
    }

    pub fn erase(&self) -> Result<()> {
        *lock(&self.loaded) = None;
        Ok(shadowlens_home::files::remove(&self.path)?)
    }

    fn with<T>(&self, act: impl FnOnce(&mut Turns) -> Result<T>) -> Result<T> {
        match &mut *lock(&self.loaded) {
            Some(turns) => act(turns),
            unread => act(unread.insert(self.load()?)),
        }
    }

    fn load(&self) -> Result<Turns> {
        let bytes = self
            .path
            .is_file()
            .then(|| std::fs::read(&self.path))
            .transpose()
            .map_err(Error::io(&self.path))?;
        let (mut turns, mut damaged) = (Turns::default(), 0);
        for line in bytes.unwrap_or_default().split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            match serde_json::from_slice::<Line<Record>>(line) {
                Ok(Line { version: ..=VERSION, record }) => turns.apply(record),
                _ => match serde_json::from_slice::<Line<shadowlens_api::route::Nothing>>(line) {
                    Ok(Line { version: found, .. }) if found > VERSION => {
                        return Err(
                            Error::NewerFormat { path: self.path.clone(), found, known: VERSION }.into()
                        );
                    }
                    _ => damaged += 1,
                },
            }
        }
        turns.damage = (damaged > 0).then(|| {
            let lines = shadowlens_api::text::count(damaged, "line");
            format!("{lines} of {} cannot be read, so a turn may be missing or incomplete. No snapshot is affected. Remove them to clear this.", self.path.display())
        });
        Ok(turns)
    }
}
