//! Turns: one prompt, and all that the assistant did for it.
//!
//! Each change on the timeline is credited to the turns that can have made it, or to none. A turn's range
//! is then made of its credits alone, so it holds nothing of the person's, of git's or of another assistant's.

mod book;
mod credit;
mod delivery;
mod masking;
mod recording;
mod summary;

use std::collections::BTreeSet;

pub use book::{Turn, TurnBook, Turns};
pub use delivery::{keep_for_later, record};
pub use masking::{first_line, title};
use shadowlens_api::turns::{self as api, TurnsQuery};
use shadowlens_history::Reader;

use crate::failure::Result;
use crate::project::{Feature, Forget, Project, Writer};

impl Feature for TurnBook {
    fn trouble(&self, _: &Project) -> Option<String> {
        self.read(|turns| turns.damage.clone()).unwrap_or_else(|failure| Some(failure.to_string()))
    }

    fn on_tick(&self, writer: &mut Writer<'_>, _: bool) {
        let _ = recording::close_abandoned(writer);
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.erase() } else { Ok(()) }
    }
}

pub fn read<T>(project: &Project, read: impl FnOnce(&Turns) -> T) -> Result<T> {
    project.feature::<TurnBook>().read(read)
}

/// Takes in the events that came late, and gives each open turn its range so far.
pub fn bring_up_to_date(project: &Project) -> Result<()> {
    delivery::record_late(project);
    if read(project, |turns| turns.open().next().is_some())? {
        recording::sum_up_open(&mut project.writer())?;
    }
    Ok(())
}

pub fn list(project: &Project, asked: TurnsQuery) -> Result<api::Turns> {
    bring_up_to_date(project)?;
    let reader = project.reader_even_if_lost()?;
    let (page, more) = read(project, |turns| {
        let mut listed = turns.listed().rev();
        let page = Vec::from_iter(listed.by_ref().take(asked.limit.unwrap_or(usize::MAX)).cloned());
        (page, listed.next().is_some())
    })?;
    let turns = page.iter().filter_map(|turn| describe(&reader, turn).transpose());
    let warnings = read(project, |turns| Vec::from_iter(turns.damage.clone()))?;
    Ok(api::Turns { turns: turns.collect::<Result<_>>()?, more, warnings })
}

fn describe(reader: &Reader, turn: &Turn) -> Result<Option<api::Turn>> {
    let (Some(label), Some(range)) = (turn.label(), &turn.range) else { return Ok(None) };
    let (base, head) = (reader.resolve(&range.base)?, reader.resolve(&range.head)?);
    let changes = reader.changes(Some(base.tree), Some(head.tree))?;
    let files = Vec::from_iter(changes.iter().map(|change| change.path.to_string()));
    let doubtful: BTreeSet<_> = turn.shared_paths();
    let shared = files.iter().filter(|file| doubtful.contains(file.as_str())).cloned().collect();
    Ok(Some(api::Turn { label, base: base.id.to_string(), head: head.id.to_string(), files, shared }))
}
