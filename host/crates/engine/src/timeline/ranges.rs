//! Which snapshots a request means when it names none, or names a range in words.

use std::collections::HashSet;

use shadowlens_api::lens::{LensQuery, Range};
use shadowlens_api::ranges::NewerWork;
use shadowlens_api::timeline::{Browse, NamedRanges};
use shadowlens_api::words::Subject;
use shadowlens_history::{Kind, Reader, Snapshot};

use super::moments::parse_time;
use super::turn_names::{current_turn_range, last_turn_range, turn_moment};
use crate::code::Span;
use crate::failure::{Failure, Result};
use crate::project::{Origin, Project};
use crate::sessions::{self, turns};

/// Without a head: the session or turn that made the files as they are, else the latest session, else the work since the last checkpoint.
pub fn asked_span<'a>(project: &'a Project, asked: &LensQuery) -> Result<(Span<'a>, Subject)> {
    if let Some(head) = asked.head.clone() {
        let range = Range {
            base: asked.base.as_deref().map(|base| as_hash(project, base)).transpose()?,
            head: as_hash(project, &head)?,
        };
        return Ok((Span::of_range(project, &range)?, Subject::Given));
    } else if let Some(span) = Span::of_own_branch(project)? {
        return Ok((span, Subject::Given));
    }
    let _ = turns::bring_up_to_date(project);
    let view = project.view()?;
    let latest = view.latest().clone();
    let session_ends_here =
        |range: &Range| view.reader.resolve(&range.head).is_ok_and(|end| end.tree == latest.tree);
    if let Some(range) = current_turn_range(project, &view.reader, &latest)
        && last_session(project, &latest)?.filter(session_ends_here).is_none()
    {
        return Ok((Span::of_range(project, &range)?, Subject::LastCheckpoint));
    }
    if let Some(range) = last_session(project, &latest)? {
        return Ok((Span::of_range(project, &range)?, Subject::Session));
    }
    let base = last_checkpoint(&view.reader, &latest)?;
    let subject =
        if latest.note.kind == Kind::Checkpoint { Subject::LastCheckpoint } else { Subject::SinceCheckpoint };
    Ok((Span::new(project, view.reader, base, latest)?, subject))
}

/// The latest turn or session up to the files as they are. After a later checkpoint, only the work since that.
pub fn work_so_far(project: &Project) -> Result<Span<'_>> {
    let (span, _) = asked_span(project, &LensQuery::default())?;
    if !matches!(project.origin, Origin::Tracked) {
        return Ok(span);
    }
    let view = project.view()?;
    let latest = view.latest().clone();
    let ranges = [last_turn_range(project), last_session(project, &latest)?].into_iter().flatten();
    let ends = |range: Range| {
        Some((view.reader.resolve(&range.base?).ok()?, view.reader.resolve(&range.head).ok()?))
    };
    let last = ranges.filter_map(ends).max_by_key(|(_, end)| end.time);
    let Some((start, end)) = last.filter(|(_, end)| end.tree != latest.tree) else { return Ok(span) };
    let base = match last_checkpoint(&view.reader, &latest)? {
        Some(mark) if mark.time <= end.time && latest.note.kind != Kind::Checkpoint => Some(start),
        mark => mark,
    };
    Span::new(project, view.reader, base, latest)
}

/// The newest that has other files than `latest`, else the first snapshot.
fn last_checkpoint(reader: &Reader, latest: &Snapshot) -> Result<Option<Snapshot>> {
    let is_mark = |snapshot: &Snapshot| {
        snapshot.parent.is_none() || (snapshot.note.kind == Kind::Checkpoint && snapshot.tree != latest.tree)
    };
    Ok(reader.ancestry(latest.clone()).find(|read| read.as_ref().map_or(true, is_mark)).transpose()?)
}

/// What was edited after the span's head. What the project's own git brought is no work.
pub fn newer_work(span: &Span<'_>) -> Result<Option<NewerWork>> {
    let (view, head) = (span.project.view()?, &span.head);
    if view.latest().tree == head.tree {
        return Ok(None);
    }
    let credited = span.project.credited_base(&view.reader, head, view.latest())?;
    let files = view.reader.changes(Some(credited.tree), Some(view.latest().tree))?.len() as u64;
    let mut checkpoints = 0;
    for snapshot in view.reader.ancestry(view.latest().clone()) {
        let snapshot = snapshot?;
        if snapshot.id == head.id || snapshot.time < head.time {
            break;
        }
        checkpoints += u64::from(snapshot.note.kind == Kind::Checkpoint);
    }
    Ok((files > 0).then_some(NewerWork { checkpoints, files }))
}

/// A turn's moment as a hash, and anything else as it is.
fn as_hash(project: &Project, typed: &str) -> Result<String> {
    if typed.bytes().all(|letter| letter.is_ascii_hexdigit()) {
        return Ok(typed.to_owned());
    }
    Ok(turn_moment(project, &project.reader()?, typed)?
        .map_or(typed.to_owned(), |snapshot| snapshot.id.to_string()))
}

/// An open one ends at `latest`.
fn last_session(project: &Project, latest: &Snapshot) -> Result<Option<Range>> {
    let session = sessions::read(project, |sessions| sessions.all().next_back().cloned())?;
    Ok(session.map(|session| Range {
        base: Some(session.base),
        head: session.head.unwrap_or(latest.id.to_string()),
    }))
}

pub fn named(project: &Project, asked: Browse) -> Result<NamedRanges> {
    let reader = project.reader_even_if_lost()?;
    let now = reader
        .latest()?
        .ok_or_else(|| Failure::bad_request("The history is empty. Run `shadowlens track`."))?;
    // The first snapshot stands in where the history is younger than the mark.
    let since = |is_mark: &dyn Fn(&Snapshot) -> bool| -> Result<Range> {
        let is_base = |(snapshot, _): &(Snapshot, bool)| snapshot.parent.is_none() || is_mark(snapshot);
        let base = reader.timeline()?.find(|read| read.as_ref().map_or(true, is_base)).transpose()?;
        Ok(Range { base: base.map(|(snapshot, _)| snapshot.id.to_string()), head: now.id.to_string() })
    };
    let today = asked.from.as_deref().unwrap_or("today");
    let midnight = parse_time(today, jiff::Timestamp::now(), asked.utc_offset).ok_or_else(|| {
        Failure::bad_request(format!("{today:?} is not a time. Say when today began, in ISO 8601."))
    })?;
    // The log and the status report a sessions file that cannot be read.
    let session = last_session(project, &now).unwrap_or_default();
    let session_end = session.as_ref().and_then(|range| reader.resolve(&range.head).ok());
    let work_up_to = |end: &Snapshot| {
        let is_earlier_mark = |snapshot: &Snapshot| {
            let ends_session = session_end.as_ref().is_some_and(|end| end.id == snapshot.id);
            snapshot.tree != end.tree && (snapshot.note.kind == Kind::Checkpoint || ends_session)
        };
        let is_current = session_end.as_ref().is_some_and(|it| it.tree == end.tree);
        let named =
            session.clone().filter(|_| is_current).or_else(|| current_turn_range(project, &reader, end));
        named.map_or_else(|| since(&is_earlier_mark), Ok)
    };
    let is_restore = |snapshot: &Snapshot| matches!(snapshot.note.kind, Kind::Restore | Kind::Restored);
    let reviewed =
        reader.ancestry(now.clone()).find(|read| !read.as_ref().is_ok_and(is_restore)).transpose()?;
    let remainder = match reviewed.filter(|reviewed| reviewed.id != now.id) {
        Some(reviewed) => what_is_left(&reader, work_up_to(&reviewed)?, &reviewed, &now)?,
        None => None,
    };
    Ok(NamedRanges {
        latest: remainder.map_or_else(|| work_up_to(&now), Ok)?,
        checkpoint: since(&|snapshot| snapshot.note.kind == Kind::Checkpoint)?,
        today: since(&|snapshot| snapshot.time < midnight)?,
        session,
    })
}

/// The work that ended at `end`, up to `now`, if only a part of it was taken back between the two.
fn what_is_left(reader: &Reader, work: Range, end: &Snapshot, now: &Snapshot) -> Result<Option<Range>> {
    let Some(base) = work.base.as_deref().and_then(|base| reader.resolve(base).ok()) else { return Ok(None) };
    let changed = |head: &Snapshot| -> Result<HashSet<_>> {
        Ok(reader.changes(Some(base.tree), Some(head.tree))?.into_iter().map(|change| change.path).collect())
    };
    let left = changed(now)?;
    let is_part = !left.is_empty() && left.is_subset(&changed(end)?);
    Ok(is_part.then(|| Range { head: now.id.to_string(), ..work }))
}
