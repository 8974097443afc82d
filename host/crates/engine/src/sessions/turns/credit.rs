//! Decides which turns made the changes that nobody has been credited with yet.

use std::collections::HashSet;

use shadowlens_history::{Kind, Reader, Snapshot};

use super::book::{Credit, Record, Serial, Turn, TurnBook, Turns, Update};
use crate::failure::Result;

/// A turn that has been silent this long is not taken to be at work, unless it reports again.
pub const AT_WORK_SECONDS: i64 = 600;
/// Only turns this recent can hold a credit that is newer than what is settled.
const RECENT_TURNS: usize = 50;

/// Changes of one snapshot.
pub struct Unclaimed {
    pub credit: Credit,
    pub time: i64,
}

/// Oldest first. What git or a restore did is never any turn's.
pub fn unclaimed(book: &TurnBook, reader: &Reader, latest: &Snapshot) -> Result<Vec<Unclaimed>> {
    let settled = book.read(|turns| turns.settled.clone())?.filter(|settled| *settled != latest.id);
    // It is gone if it expired, and then nothing after it is recent.
    let Some(settled) = settled.and_then(|settled| reader.resolve(&settled).ok()) else {
        return Ok(Vec::new());
    };
    let (mut found, mut newer): (_, Option<Snapshot>) = (Vec::new(), None);
    for entry in reader.timeline()? {
        let (older, _) = entry?;
        if let Some(newer) = newer.filter(|newer| !matches!(newer.note.kind, Kind::Git | Kind::Restored)) {
            let paths = reader
                .changes(Some(older.tree), Some(newer.tree))?
                .into_iter()
                .map(|change| change.path.to_string());
            let credit = Credit {
                from: older.id.to_string(),
                to: newer.id.to_string(),
                paths: paths.collect(),
                shared: false,
            };
            found.push(Unclaimed { credit, time: newer.time });
        }
        if older.id == settled.id || older.time < settled.time {
            break;
        }
        newer = Some(older);
    }
    book.read(|turns| {
        let recent = || turns.all().iter().rev().take(RECENT_TURNS).flat_map(|turn| &turn.credits);
        for Unclaimed { credit, .. } in &mut found {
            let taken: HashSet<_> =
                recent().filter(|known| known.to == credit.to).flat_map(|known| &known.paths).collect();
            credit.paths.retain(|path| !taken.contains(path));
        }
    })?;
    found.reverse();
    Ok(found)
}

pub fn give(book: &TurnBook, credit: &Credit, turns: &[Serial]) -> Result<()> {
    let credit = Credit { shared: turns.len() > 1, ..credit.clone() };
    let mut turns = turns.iter().filter(|_| !credit.paths.is_empty());
    turns.try_for_each(|serial| book.add(Record::Turn(*serial, Update::Credited(credit.clone()))))
}

/// For a file that the turn's edit tool has named. Another conversation's event may have come between the edit
/// and its report, and settled it.
pub fn reclaim(book: &TurnBook, reader: &Reader, latest: &Snapshot, turn: &Turn, path: &str) -> Result<()> {
    let Some(credit) = last_change(reader, latest, turn, path)? else { return Ok(()) };
    let holds = |other: &&Turn| {
        other
            .credits
            .iter()
            .any(|known| known.to == credit.to && known.paths.iter().any(|known| known == path))
    };
    let holders = book.read(|turns| {
        Vec::from_iter(turns.all().iter().rev().take(RECENT_TURNS).filter(holds).map(|other| other.serial))
    })?;
    if holders.contains(&turn.serial) {
        return Ok(());
    }
    for other in holders {
        book.add(Record::Turn(other, Update::Credited(Credit { shared: true, ..credit.clone() })))?;
    }
    give(book, &credit, &[turn.serial])
}

/// If there was one since the turn's last event, and neither git nor a restore made it.
fn last_change(reader: &Reader, latest: &Snapshot, turn: &Turn, path: &str) -> Result<Option<Credit>> {
    let (version, mut newer) = (reader.file(latest.tree, path.as_bytes())?, latest.clone());
    for entry in reader.timeline()? {
        let (older, _) = entry?;
        if newer.time < turn.last_event || newer.id == turn.opening.start {
            break;
        } else if reader.file(older.tree, path.as_bytes())? != version {
            let (from, to, paths) = (older.id.to_string(), newer.id.to_string(), vec![path.to_owned()]);
            let is_edit = !matches!(newer.note.kind, Kind::Git | Kind::Restored);
            return Ok(is_edit.then_some(Credit { from, to, paths, shared: false }));
        }
        newer = older;
    }
    Ok(None)
}

/// Credits everything up to `latest`. `reporting` is the turn that is known to be at work, if one is.
pub fn settle(book: &TurnBook, reader: &Reader, latest: &Snapshot, reporting: Option<Serial>) -> Result<()> {
    let snapshot = latest.id.to_string();
    if book.read(|turns| turns.settled.as_ref() == Some(&snapshot))? {
        return Ok(());
    }
    give_to_suspects(book, reader, latest, reporting)?;
    book.add(Record::Settled(snapshot))
}

pub fn give_to_suspects(
    book: &TurnBook,
    reader: &Reader,
    latest: &Snapshot,
    reporting: Option<Serial>,
) -> Result<()> {
    if book.read(|turns| turns.open().next().is_some())? {
        for Unclaimed { credit, time } in unclaimed(book, reader, latest)? {
            give(book, &credit, &book.read(|turns| suspects(turns, time, reporting))?)?;
        }
    }
    Ok(())
}

/// Who can have made a change that no edit tool named. With nobody, it is the person's.
fn suspects(turns: &Turns, time: i64, reporting: Option<Serial>) -> Vec<Serial> {
    let at_work = |is_suspect: &dyn Fn(&Turn) -> bool| {
        let is_at_work =
            |turn: &&Turn| Some(turn.serial) == reporting || time - turn.last_event <= AT_WORK_SECONDS;
        Vec::from_iter(
            turns.open().filter(is_at_work).filter(|turn| is_suspect(turn)).map(|turn| turn.serial),
        )
    };
    let running = at_work(&|turn| !turn.running.is_empty());
    if running.is_empty() {
        at_work(&|turn| Some(turn.serial) == reporting || !turn.is_between_tools)
    } else {
        running
    }
}
