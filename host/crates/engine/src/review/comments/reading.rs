//! Comments with their quotes, and with where their lines are now.

use std::sync::Arc;

use shadowlens_api::comments::{
    Anchor, Batch, Bookkeeping, Comment, CommentRecord, SendRecord, Sends, Shown, Side, SideLines, Since,
    Status, Thread, Threads, ThreadsQuery,
};
use shadowlens_codemap::{CodeMap, Edit};
use shadowlens_history::{Reader, Snapshot};

use super::Comments;
use super::book::Entry;
use super::recent::Recent;
use super::trail::{Spot, Trail};
use crate::code::{Blobs, content_of};
use crate::failure::Result;
use crate::lock::lock;
use crate::project::Project;

/// Of ShadowGit's records.
const RECORD_VERSION: u32 = 1;
const QUOTED_LINES: usize = 40;
const QUOTED_LINE_CHARS: usize = 500;
/// Resolved comments pile up, so each takes all older snapshots in one step.
const STEPS_WHEN_RESOLVED: usize = 100;
const MAX_CHANGE_BYTES: usize = 16 << 10;

/// What takes reading the files.
pub struct Description {
    quote: Vec<String>,
    symbol: Option<String>,
    change: Option<String>,
}

pub fn sends(project: &Project) -> Result<Sends> {
    let (book, view) = (project.feature::<Comments>().book.read()?, project.view()?);
    let (mut sends, mut recent) = (Vec::new(), Recent::new(&view.reader)?);
    for send in book.sends.iter().cloned() {
        let records = book.open().filter(|entry| entry.send == Some(send.id)).map(|entry| {
            let bookkeeping = Bookkeeping {
                version: RECORD_VERSION,
                status: entry.status,
                send: send.id,
                created: entry.created.clone(),
                updated: entry.updated.clone(),
            };
            let comment = thread(project, &mut recent, entry)?.0.comment;
            Ok(CommentRecord { comment, bookkeeping: Some(bookkeeping) })
        });
        let comments = records.collect::<Result<Vec<_>>>()?;
        if !comments.is_empty() {
            let super::book::Send { id, at, range, unviewed, more_unviewed } = send;
            let send = Batch { id, at, range, comments, unviewed, more_unviewed };
            sends.push(SendRecord { version: RECORD_VERSION, send });
        }
    }
    Ok(Sends { sends })
}

pub fn threads(project: &Project, asked: ThreadsQuery) -> Result<Threads> {
    let book = project.feature::<Comments>().book.read()?;
    if book.comments.is_empty() {
        return Ok(Threads { comments: Vec::new() });
    }
    let reader = project.view()?.reader;
    let base = asked.range.as_ref().and_then(|range| range.base.as_deref());
    let base = base.map(|hash| reader.resolve(hash)).transpose()?;
    let head = asked.range.as_ref().map(|range| reader.resolve(&range.head)).transpose()?;
    let mut recent = Recent::new(&reader)?;
    let threads = book.comments.iter().map(|entry| {
        let (mut thread, trail) = thread(project, &mut recent, entry)?;
        if let (Some(head), Some(trail)) = (&head, trail) {
            thread.shown = shown(&reader, entry, &trail, base.as_ref(), head)?;
        }
        Ok(thread)
    });
    Ok(Threads { comments: threads.collect::<Result<_>>()? })
}

/// Without a trail if the history no longer has the comment's snapshot. Its lines then count as gone.
pub fn thread(project: &Project, recent: &mut Recent<'_>, entry: &Entry) -> Result<(Thread, Option<Trail>)> {
    let reader = recent.reader;
    let mut trails = lock(&project.feature::<Comments>().trails);
    let mut trail = match trails.remove(&entry.id) {
        None if reader.resolve(&entry.snapshot).is_err() => None,
        None => Some(Trail::start(reader, entry)?),
        known => known,
    };
    if let Some(trail) = &mut trail {
        let limit = if entry.status == Status::Resolved { STEPS_WHEN_RESOLVED } else { usize::MAX };
        trail.catch_up(reader, recent.after(&trail.through, limit)?)?;
        if trail.described.is_none() {
            trail.described = Some(Arc::new(describe(reader, trail)?));
        }
        trails.insert(entry.id, trail.clone());
    }
    let described = trail.as_ref().and_then(|trail| trail.described.as_deref());
    let anchor = Anchor {
        snapshot: entry.snapshot.clone(),
        path: entry.path.clone(),
        lines: entry.lines.clone(),
        quote: described.map(|described| described.quote.clone()).unwrap_or_default(),
        symbol: described.and_then(|described| described.symbol.clone()),
    };
    let comment = Comment {
        id: entry.id,
        tag: entry.tag.clone(),
        body: entry.body.clone(),
        anchor,
        since: trail.as_ref().and_then(|trail| trail.changed_in).map(|id| Since { snapshot: id.to_string() }),
        replies: entry.replies.clone(),
        now: Some(trail.as_ref().and_then(Trail::now).map(Spot::place)),
    };
    let change = described.and_then(|described| described.change.clone());
    Ok((Thread { comment, status: entry.status, created: entry.created.clone(), change, shown: None }, trail))
}

fn describe(reader: &Reader, trail: &Trail) -> Result<Description> {
    let mut change = trail.change(reader)?;
    if let Some(text) = change.as_mut().filter(|text| text.len() > MAX_CHANGE_BYTES) {
        text.truncate(text.floor_char_boundary(MAX_CHANGE_BYTES));
        text.push('…');
    }
    let Some((origin, own)) = trail.origin.as_ref().and_then(|origin| Some((origin, origin.lines.clone()?)))
    else {
        return Ok(Description { quote: Vec::new(), symbol: None, change });
    };
    let text = origin.text(reader)?;
    let quoted = text.lines().skip(own.start).take(own.len().min(QUOTED_LINES)).map(|line| {
        let cut = line.chars().nth(QUOTED_LINE_CHARS).map(|_| '…');
        line.chars().take(QUOTED_LINE_CHARS).chain(cut).collect()
    });
    let quote = quoted.chain((own.len() > QUOTED_LINES).then(|| "…".to_owned())).collect();
    let offset = |line: usize| text.split_inclusive('\n').take(line).map(str::len).sum::<usize>();
    let symbol =
        symbol_around(reader, origin, offset(own.start + 1).saturating_sub(1), offset(own.end - 1) + 1);
    Ok(Description { quote, symbol, change })
}

/// From a map of this file alone, so that a comment never waits for that of the project.
fn symbol_around(reader: &Reader, origin: &Spot, begun_by: usize, lasting_to: usize) -> Option<String> {
    let file = Edit { path: origin.path.clone(), content: content_of(origin.version) };
    let map = CodeMap::default().update(&[file], &Blobs::new(reader.clone())).ok()?;
    map.symbol_around(&origin.path, begun_by, lasting_to)
}

/// Where a diff has the comment's lines. `None` if neither of its ends has the file.
fn shown(
    reader: &Reader,
    entry: &Entry,
    trail: &Trail,
    base: Option<&Snapshot>,
    head: &Snapshot,
) -> Result<Option<Shown>> {
    let Some(origin) = &trail.origin else { return Ok(None) };
    let at = |side: Side, spot: &Spot| {
        let lines = spot.lines.as_ref();
        let lines =
            lines.map(|lines| SideLines { side, start: lines.start as u32 + 1, end: lines.end as u32 });
        Some(Shown { path: spot.path.clone(), lines })
    };
    let holds = |snapshot: Option<&Snapshot>, spot: &Spot| -> Result<bool> {
        let version =
            snapshot.map(|snapshot| reader.file(snapshot.tree, spot.path.as_bytes())).transpose()?;
        Ok(version.flatten() == Some(spot.version))
    };
    if entry.compared_with.is_some() && holds(base, origin)? {
        return Ok(at(Side::Base, origin));
    }
    for spot in [Some(origin), trail.now()].into_iter().flatten() {
        if holds(Some(head), spot)? {
            return Ok(at(Side::Head, spot));
        }
    }
    let version = reader.file(head.tree, origin.path.as_bytes())?;
    let followed = version.map(|version| origin.in_version(reader, &origin.path, version)).transpose()?;
    Ok(match followed.flatten() {
        Some((spot, _)) => at(Side::Head, &spot),
        None if holds(base, origin)? => at(Side::Base, origin),
        None => version.map(|_| Shown { path: origin.path.clone(), lines: None }),
    })
}
