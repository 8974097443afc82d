//! The snapshots in which a file or symbol really changed.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use jiff::tz::Offset;
use shadowlens_api::history::{Entry, EntryTurn, HistoryAnswer, HistoryQuery};
use shadowlens_api::map::{ContextQuery, SymbolName, Target};
use shadowlens_api::timeline::SnapshotKind;
use shadowlens_api::turns::LoggedTurn;
use shadowlens_codemap::is_mapped;
use shadowlens_history::{Kind, Reader, Snapshot};

use super::Reach;
use super::before_tracking::BeforeTracking;
use super::changes::snapshot_kind;
use super::since::Since;
use super::trail::{Found, Trail};
use super::turn_names::TurnIndex;
use crate::code::{Blobs, present};
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};
use crate::sessions::{self, turns};

const PATIENCE: Duration = Duration::from_secs(20);
const DIFF_LINES: usize = 16;
const NAMESAKES: usize = 5;

pub fn changelog(project: &Project, asked: HistoryQuery, reach: Reach) -> Result<HistoryAnswer> {
    // The status reports turns that cannot be read.
    let _ = turns::bring_up_to_date(project);
    let (view, began) = (project.view()?, Instant::now());
    let (reader, blobs) = (view.reader.clone(), Blobs::new(view.reader.clone()));
    let since = asked
        .since
        .as_ref()
        .map(|since| Since::typed(project, &reader, since, asked.utc_offset))
        .transpose()?;
    let file = asked.file.as_ref().map(|file| paths::inside(project.root(), file)).transpose()?;
    let mut trail = Trail { file, symbol: asked.symbol.clone(), reader: &reader, blobs: &blobs };
    let hint = locate(project, view.latest(), &mut trail, began + PATIENCE / 2)?;

    let turns = TurnIndex::new(project, &reader).unwrap_or_default();
    let mut answer = HistoryAnswer { entries: Vec::new(), stopped_at: None, git_unread: None };
    // The version that a checkpoint saved is credited to it, since it says why and never expires.
    let mut checkpoint: Option<Snapshot> = None;
    let mut is_since_reached = false;
    for step in reader.steps()? {
        let step = step?;
        let stopped_at = Some(step.snapshot.id.to_string());
        if since.as_ref().is_some_and(|since| since.excludes(&step.snapshot)) {
            return Ok(answer);
        } else if began.elapsed() > PATIENCE {
            return Ok(HistoryAnswer { stopped_at, ..answer });
        } else if step.snapshot.note.kind == Kind::Checkpoint {
            checkpoint = Some(step.snapshot.clone());
        } else if step.in_head {
            // One that only gave a title to an automatic snapshot speaks for it.
            let is_automatic = step.snapshot.note.kind == Kind::Automatic;
            checkpoint = checkpoint.filter(|titled| is_automatic && titled.tree == step.snapshot.tree);
        }
        if step.base.is_none()
            && reach == Reach::OwnGitToo
            && (asked.file.is_some() || asked.symbol.is_some())
        {
            match BeforeTracking::open(project, &reader, &step.snapshot) {
                Ok(Some(git)) if !trail.file.as_ref().is_some_and(|file| git.filter.keeps_back(file)) => {
                    let told_before = answer.entries.len();
                    let mut visit = |commit: &Snapshot, found: Option<Found>| {
                        let is_wanted = since.as_ref().is_none_or(|since| !since.excludes(commit));
                        is_since_reached = !is_wanted;
                        let Some(found) = found.filter(|_| is_wanted) else { return is_wanted };
                        if answer.entries.len() >= asked.limit as usize {
                            answer.stopped_at = Some(commit.id.to_string());
                            return false;
                        }
                        let told = entry(project, commit.clone(), found, asked.utc_offset);
                        let is_commit = commit.id != step.snapshot.id;
                        answer.entries.push(if is_commit {
                            Entry { kind: SnapshotKind::Commit, ..told }
                        } else {
                            told
                        });
                        true
                    };
                    let outcome = git.follow(&trail, &step.snapshot, &mut visit);
                    answer.git_unread = outcome.map_or_else(
                        |failure| Some(failure.to_string()),
                        |end| end.map(|why| why.to_string()),
                    );
                    // If no commit could be read, the first snapshot still tells that it had it.
                    if answer.git_unread.is_none() || answer.entries.len() > told_before {
                        break;
                    }
                }
                Ok(_) => {}
                Err(failure) => answer.git_unread = Some(failure.to_string()),
            }
        }
        let Some(found) = trail.step(&step)? else { continue };
        if answer.entries.len() >= asked.limit as usize {
            return Ok(HistoryAnswer { stopped_at, ..answer });
        }
        let turn = turns.author(&step.snapshot, &found.file);
        // A turn's checkpoint also saves what others did meanwhile.
        let is_own = |saved: &Snapshot| turns.of(saved).is_none_or(|ends| turn == Some(ends));
        let credited = checkpoint.take().filter(is_own).unwrap_or(step.snapshot);
        let turn = turn.map(|LoggedTurn { label, .. }| EntryTurn {
            id: label.id,
            client: label.client.clone(),
            prompt: label.prompt.as_deref().map(turns::first_line),
        });
        answer.entries.push(Entry { turn, ..entry(project, credited, found, asked.utc_offset) });
    }
    if answer.entries.is_empty() && !is_since_reached {
        let unread = answer.git_unread.map(|why| format!(" {why}")).unwrap_or_default();
        return Err(Failure::bad_request(not_found(&trail, began)? + &hint + &unread));
    }
    Ok(answer)
}

/// It claims no more than was searched, since the user may be told that the work is lost.
fn not_found(trail: &Trail<'_>, began: Instant) -> Result<String> {
    const CHECK: &str = "Check the spelling, and that no ignore rule leaves it out.";
    let file = trail.file.as_deref().unwrap_or_default();
    if let Some(symbol) = &trail.symbol {
        let place = if file.is_empty() { String::new() } else { format!(" in {file:?}") };
        return Ok(format!(
            "No snapshot has {symbol:?} as a mapped symbol{place}. {CHECK} `shadowlens log -S TEXT` searches all text."
        ));
    }
    let elsewhere = Vec::from_iter(namesakes(trail.reader, file, began)?);
    Ok(match elsewhere.is_empty() {
        true => format!("No snapshot has {file:?}. {CHECK}"),
        false => format!("No snapshot has that path, but some have {elsewhere:?}. Give the whole path."),
    })
}

/// The first few files that ever had the same name, in whatever folder or case.
fn namesakes(reader: &Reader, path: &str, began: Instant) -> Result<BTreeSet<String>> {
    let name_of = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (name, mut found) = (name_of(path), BTreeSet::new());
    for step in reader.steps()? {
        let changed = reader.changes_in(&step?)?.into_iter().map(|change| change.path.to_string());
        found.extend(changed.filter(|other| name_of(other) == name).take(NAMESAKES));
        if found.len() >= NAMESAKES || began.elapsed() > PATIENCE {
            break;
        }
    }
    Ok(found)
}

fn ever_had(reader: &Reader, path: &str) -> Result<bool> {
    for entry in reader.timeline()? {
        if reader.find(entry?.0.tree, path)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Completes the names from the map. What is not on it may be in the past, or have another name by now; then this
/// returns the near names.
fn locate(project: &Project, latest: &Snapshot, trail: &mut Trail<'_>, deadline: Instant) -> Result<String> {
    let is_gone = |file: &str| -> Result<bool> {
        Ok(trail.reader.find(latest.tree, file)?.is_none() && ever_had(trail.reader, file)?)
    };
    let query = match (&trail.symbol, &trail.file) {
        // The map would take its path for the end of another's.
        (_, Some(file)) if is_gone(file)? => {
            trail.take_last_names(deadline)?;
            return Ok(String::new());
        }
        (Some(name), file) => ContextQuery {
            symbols: vec![SymbolName { name: name.clone(), file: file.clone() }],
            ..ContextQuery::default()
        },
        (None, Some(file)) if is_mapped(file) => {
            ContextQuery { files: vec![file.clone()], ..ContextQuery::default() }
        }
        _ => return Ok(String::new()),
    };
    match present(project, None)?.target(&query)? {
        Some(Target::Symbol(found)) => {
            (trail.file, trail.symbol) = (Some(found.symbol.file), Some(found.symbol.name))
        }
        Some(Target::File(found)) => trail.file = Some(found.file),
        Some(Target::Missing { near, .. }) => {
            if trail.symbol.is_some() {
                trail.take_last_names(deadline)?;
            }
            if !near.is_empty() {
                return Ok(format!(" Near: {near:?}."));
            }
        }
        _ => {}
    }
    Ok(String::new())
}

fn entry(project: &Project, snapshot: Snapshot, found: Found, utc_offset: i32) -> Entry {
    let (kind, Snapshot { id, time, note, .. }) = (snapshot_kind(&snapshot), snapshot);
    let description = sessions::read(project, |sessions| {
        let session = sessions.all().find(|session| Some(&session.id) == note.session.as_ref())?;
        Some(session.description.clone())
    });
    let mut lines = found.diff.lines().map(|line| line.chars().take(200).collect::<String>() + "\n");
    let diff: String = lines.by_ref().take(DIFF_LINES).collect();
    Entry {
        snapshot: id.to_string(),
        time: Timestamp::from_second(time)
            .unwrap_or_default()
            .display_with_offset(Offset::from_seconds(utc_offset).unwrap_or(Offset::UTC))
            .to_string(),
        kind,
        // Its id stands in where the sessions file cannot be read, which the status reports.
        session: description.unwrap_or_default().or(note.session),
        turn: None,
        title: note.title,
        author: note.author,
        file: found.file,
        symbol: found.symbol,
        change: found.change,
        was: found.was,
        diff: match lines.count() {
            0 => diff,
            more => format!("{diff}… {more} more lines\n"),
        },
    }
}
