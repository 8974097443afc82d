//! Takes back one change and keeps later work. The result is a restore to a snapshot that is made for it.
//!
//! Invariant: all files are merged before any is written, so a conflict or an unreadable version writes nothing.

mod files;
mod part;
mod subject;

use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::projects::SkippedFile;
use shadowlens_api::restore::Restore;
use shadowlens_api::revert::{Conflict, LaterLine, Revert, Reverted};
use shadowlens_api::text::decode;
use shadowlens_history::{Reader, Selection, Snapshot};

use super::apply::carry_out;
use super::plan::Plan;
use crate::failure::{Failure, Result};
use crate::project::{Project, Search, paths};
use crate::sessions::turns;
use crate::timeline::{blame_at, stamp};
use files::Blocked;

const CONFLICTS_LISTED: usize = 50;
const LINES_LISTED: usize = 12;
const LINE_CHARS: usize = 200;
const SHARED: &str = "someone else may have changed it; name its path to take it back too";

pub fn revert(project: &Project, asked: Revert) -> Result<Reverted> {
    let paths = paths::all_inside(project.root(), &asked.paths)?;
    // Turns that cannot be read must not keep a checkpoint from being taken back.
    let _ = turns::bring_up_to_date(project);
    let mut writer = project.writer();
    let now = writer.save_aside(Search::KnownFiles)?.latest.clone();
    let reader = project.reader()?;
    let subject = match &asked.range {
        Some(range) => part::of_range(&mut writer, &reader, range, asked.hunk.as_ref())?,
        None if asked.hunk.is_some() => {
            return Err(Failure::bad_request("A hunk needs the `range` whose diff it is part of."));
        }
        None => subject::find(&mut writer, &reader, &asked)?,
    };
    let outcome = files::take_back(&reader, project.root(), &subject, &now, &paths)?;
    let conflicts = outcome
        .blocked
        .iter()
        .take(CONFLICTS_LISTED)
        .map(|blocked| describe(project, &reader, &now, blocked));
    let mut answer = Reverted {
        conflicts: Listed { items: conflicts.collect::<Result<_>>()?, total: outcome.blocked.len() as u64 },
        uncertain: subject.doubt.map(|doubt| doubt.to_string()),
        what: subject.name,
        restored: None,
        range: None,
    };
    if !outcome.blocked.is_empty() {
        return Ok(answer);
    }
    let files = outcome.files.keys().cloned().collect();
    let target = writer.history().lay_over(&now, outcome.files, &now)?;
    answer.range = Some(Range { base: Some(now.id.to_string()), head: target.id.to_string() });
    let selection = Selection::Files(files);
    let plan = Plan { title: format!("Took back {}", answer.what), ..Plan::new(target, selection) };
    let request =
        Restore { preview: asked.preview, author: asked.author, plan: asked.plan, ..Restore::default() };
    let restored = answer.restored.insert(carry_out(&mut writer, &plan, &request)?);
    restored.to = stamp(&subject.base);
    restored.branches = project.other_branch(&subject.head);
    restored.skipped.total += outcome.shared.len() as u64;
    restored
        .skipped
        .items
        .extend(outcome.shared.into_iter().map(|path| SkippedFile { path, reason: SHARED.to_owned() }));
    Ok(answer)
}

fn describe(project: &Project, reader: &Reader, now: &Snapshot, blocked: &Blocked) -> Result<Conflict> {
    let path = decode(&blocked.path).into_owned();
    // Where lines were removed, the next one shows the place.
    let mut numbers =
        Vec::from_iter(blocked.lines.iter().flat_map(|lines| lines.start..lines.end.max(lines.start + 1)));
    numbers.dedup();
    // Blame only names the later turn. If it cannot, the conflict must still be told.
    let blame = (!numbers.is_empty()).then(|| blame_at(project, reader, now, path.clone()).ok()).flatten();
    let lines = blame.map(|blame| blame.lines).unwrap_or_default();
    let later = numbers.iter().filter_map(|number| lines.get(*number)).map(|line| LaterLine {
        line: line.line,
        text: line.text.chars().take(LINE_CHARS).collect(),
        turn: line.turn,
    });
    Ok(Conflict {
        path,
        kind: blocked.kind,
        lines: Listed::first(LINES_LISTED, Vec::from_iter(later).into_iter()),
    })
}
