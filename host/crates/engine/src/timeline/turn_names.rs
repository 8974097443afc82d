//! The turn that a person means by `turn 7` or `last turn`, and the turn that a snapshot belongs to.

use std::collections::HashMap;

use shadowlens_api::lens::Range;
use shadowlens_api::turns::LoggedTurn;
use shadowlens_history::{Kind, Reader, Snapshot};

use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::sessions::turns::{self, Turn, Turns};

#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    /// Perhaps an assistant, through a tool.
    Anyone,
    CommandLine,
}

/// `None` if the text does not speak of a turn.
pub fn named_turn(project: &Project, typed: &str, asker: Asker) -> Result<Option<Turn>> {
    let lower = typed.to_lowercase().replace(['-', '_', '#'], " ");
    let number = match Vec::from_iter(lower.split_whitespace())[..] {
        ["last" | "latest", "turn"] | ["the", "last", "turn"] => None,
        ["turn", number] if let Ok(number) = number.parse::<u32>() => Some(number),
        _ => return Ok(None),
    };
    turns::read(project, |turns| number.map_or_else(|| last(turns, asker), |number| numbered(turns, number)))?
        .map(Some)
}

/// `turn 7` is the snapshot at its end, and `before turn 7` the one at its prompt.
pub fn turn_moment(project: &Project, reader: &Reader, typed: &str) -> Result<Option<Snapshot>> {
    let typed = typed.trim().to_lowercase().replace(['-', '_'], " ");
    let before = typed.strip_prefix("before ");
    let Some(turn) = named_turn(project, before.unwrap_or(&typed), Asker::Anyone)? else { return Ok(None) };
    Ok(Some(reader.resolve(if before.is_some() { &turn.opening.start } else { turn.end() })?))
}

pub fn last_turn_range(project: &Project) -> Option<Range> {
    let range = turns::read(project, |turns| turns.listed().next_back()?.range.clone()).ok()??;
    Some(Range { base: Some(range.base), head: range.head })
}

/// That of the newest turn, if the files are still as it left them.
pub fn current_turn_range(project: &Project, reader: &Reader, latest: &Snapshot) -> Option<Range> {
    let range = last_turn_range(project)?;
    let (base, head) = (reader.resolve(&range.base?).ok()?, reader.resolve(&range.head).ok()?);
    (head.tree == latest.tree).then(|| Range { base: Some(base.id.to_string()), head: head.id.to_string() })
}

fn numbered(turns: &Turns, number: u32) -> Result<Turn> {
    let found = turns.listed().rfind(|turn| turn.number == Some(number)).cloned();
    found.ok_or_else(|| {
        Failure::bad_request(format!("There is no turn {number}. `shadowlens turns` lists them."))
    })
}

/// The turn that asks, and has changed nothing yet, is not meant. An earlier one never stands in unasked.
fn last(turns: &Turns, asker: Asker) -> Result<Turn> {
    let listed = turns.listed().next_back().ok_or_else(|| {
        Failure::bad_request(
            "No turn has changed a file here. `shadowlens connect` installs the hooks that record turns.",
        )
    })?;
    // A turn that was interrupted stays open too.
    let may_be_asking = |turn: &Turn| {
        let runs_us =
            !turn.running.is_empty() && turn.commands.last().is_some_and(|last| last.contains("shadowlens"));
        turn.is_open && (asker == Asker::Anyone || runs_us)
    };
    let newest = turns.listed().map(|turn| turn.serial).max();
    let Some(later) = turns.all().iter().rfind(|turn| Some(turn.serial) > newest && !may_be_asking(turn))
    else {
        return Ok(listed.clone());
    };
    let prompt = |turn: &Turn| {
        turn.opening.prompt.as_ref().map(|_| format!(" ({:?})", turns::title(turn))).unwrap_or_default()
    };
    let number = listed.number.unwrap_or_default();
    Err(Failure::bad_request(format!(
        "The last turn{} made no edit that snapshots hold. The last one that did is turn {number}{}: name it as \"turn {number}\" if you \
         mean that one. `restore` brings back what a git command or a write to an ignored file such as .env took.",
        prompt(later),
        prompt(listed)
    )))
}

/// The turn that each snapshot belongs to, for listing them.
#[derive(Default)]
pub struct TurnIndex {
    by_snapshot: HashMap<String, usize>,
    /// The paths of a snapshot that each turn is credited with.
    credits: HashMap<String, Vec<(usize, Vec<String>)>>,
    labels: Vec<LoggedTurn>,
}

impl TurnIndex {
    /// A snapshot that several turns have a part in belongs to the one that it ends, else to the earliest.
    pub fn new(project: &Project, reader: &Reader) -> Result<Self> {
        let (mut index, renamed) = (Self::default(), reader.purged_names()?);
        turns::read(project, |turns| {
            for (turn, label) in turns.listed().filter_map(|turn| Some((turn, turn.label()?))) {
                let at = index.labels.len();
                for credit in &turn.credits {
                    index.by_snapshot.entry(credit.to.clone()).or_insert(at);
                    index.credits.entry(credit.to.clone()).or_default().push((at, credit.paths.clone()));
                }
                for stop in turn.stops.iter().filter(|stop| **stop != turn.opening.start) {
                    index.by_snapshot.entry(stop.clone()).or_insert(at);
                }
                if turn.end() != turn.opening.start {
                    index.by_snapshot.insert(turn.end().to_owned(), at);
                }
                let base = turn.range.as_ref().map_or(&turn.opening.start, |range| &range.base).clone();
                index.labels.push(LoggedTurn { label, base, head: turn.end().to_owned() });
            }
        })?;
        for (old, new) in renamed {
            index.credits.extend(index.credits.get(&old).map(|credits| (new.clone(), credits.clone())));
            index.by_snapshot.extend(index.by_snapshot.get(&old).map(|at| (new, *at)));
        }
        Ok(index)
    }

    /// The turn that changed this path in this snapshot. Once those beside `HEAD` have expired, its checkpoint stands in.
    pub fn author(&self, snapshot: &Snapshot, path: &str) -> Option<&LoggedTurn> {
        let has_path = |(_, paths): &&(usize, Vec<String>)| paths.iter().any(|credited| credited == path);
        let of_checkpoint = || {
            let ends = self
                .by_snapshot
                .get(&snapshot.id.to_string())
                .filter(|_| snapshot.note.kind == Kind::Checkpoint)?;
            self.credits.values().flatten().filter(|(at, _)| at == ends).find(has_path)
        };
        let credit =
            self.credits.get(&snapshot.id.to_string()).and_then(|credits| credits.iter().find(has_path));
        credit.or_else(of_checkpoint).map(|(at, _)| &self.labels[*at])
    }

    pub fn of(&self, snapshot: &Snapshot) -> Option<&LoggedTurn> {
        self.by_snapshot.get(&snapshot.id.to_string()).map(|at| &self.labels[*at])
    }
}
