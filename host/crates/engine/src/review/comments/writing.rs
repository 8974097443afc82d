//! Each way in which the comments change.

use shadowlens_api::comments::{
    Action, CommentChange, CommentIds, MAX_REPLY_CHARS, NewComment, NewReply, Replied, Reply, Sending, Side,
    SideLines, Status, Tag, Thread,
};
use shadowlens_api::lens::{Lines, Range};
use shadowlens_api::route::Nothing;
use shadowlens_api::text::count;
use shadowlens_history::{Reader, Snapshot};

use super::book::{Book, Entry, now};
use super::recent::Recent;
use super::{Comments, reading};
use crate::failure::{Failure, Result};
use crate::lock::lock;
use crate::project::{Project, paths};
use crate::review::viewed;
use crate::timeline::text_of;

const MAX_BODY_CHARS: usize = 4000;
const MAX_REPLIES: usize = 50;
const MAX_COMMENTS: usize = 5000;
const AUTHOR_CHARS: usize = 100;
const UNVIEWED_LISTED: usize = 20;

fn write<R>(project: &Project, change: impl FnOnce(&mut Book) -> Result<R>) -> Result<R> {
    project.feature::<Comments>().book.change(|book| {
        book.changes += 1;
        change(book)
    })
}

fn checked_text(what: &str, text: &str, limit: usize) -> Result<String> {
    match text.trim().chars().count() {
        0 => Err(Failure::bad_request(format!("The {what} is blank. Write something."))),
        length if length > limit => Err(Failure::bad_request(format!(
            "The {what} has {length} characters, and at most {limit} are kept. Shorten it."
        ))),
        _ => Ok(text.trim().to_owned()),
    }
}

fn checked_tag(tag: Tag) -> Result<Tag> {
    match tag {
        Tag::Other(text) => {
            Err(Failure::bad_request(format!("{text:?} is no tag. Use change, question or note.")))
        }
        known => Ok(known),
    }
}

fn check_place(reader: &Reader, snapshot: &Snapshot, path: &str, lines: Option<Lines>) -> Result<()> {
    let version = reader.file(snapshot.tree, path.as_bytes())?.ok_or_else(|| {
        Failure::bad_request(format!(
            "{path:?} is no file of the snapshot {}. Check the path, and that no ignore rule leaves it out.",
            snapshot.id.to_hex_with_len(8)
        ))
    })?;
    let Some(Lines { start, end }) = lines else { return Ok(()) };
    let text = text_of(&reader.content(Some(version))?).ok_or_else(|| {
        Failure::bad_request(format!("{path:?} is binary, and has no lines. Comment on the whole file."))
    })?;
    let length = text.lines().count() as u64;
    if start == 0 || end < start {
        Err(Failure::bad_request(format!(
            "{start}-{end} is no range of lines. Count from 1, and put the first one first."
        )))
    } else if u64::from(end) > length {
        Err(Failure::bad_request(format!("{path:?} has {}, so it has no line {end}.", count(length, "line"))))
    } else {
        Ok(())
    }
}

pub fn add(project: &Project, asked: NewComment) -> Result<Thread> {
    let (body, tag) = (checked_text("comment", &asked.body, MAX_BODY_CHARS)?, checked_tag(asked.tag)?);
    let (view, path) = (project.view()?, paths::inside(project.root(), &asked.path)?);
    let reader = &view.reader;
    let head = asked
        .range
        .as_ref()
        .map_or_else(|| Ok(view.latest().clone()), |range| reader.resolve(&range.head))?;
    let (snapshot, compared_with) = match (&asked.side, asked.range.and_then(|range| range.base)) {
        (Side::Head, _) => (head, None),
        (Side::Base, Some(base)) => (reader.resolve(&base)?, Some(head)),
        _ => return Err(Failure::bad_request("The side is head, or base in a range that has one.")),
    };
    check_place(reader, &snapshot, &path, asked.lines)?;
    let mut writer = project.writer();
    compared_with.iter().chain([&snapshot]).try_for_each(|snapshot| writer.history().keep(snapshot))?;
    drop(writer);
    let entry = write(project, |book| {
        if book.comments.len() >= MAX_COMMENTS {
            let oldest = book.comments.iter().position(|entry| entry.status == Status::Resolved);
            let full =
                || Failure::bad_request(format!("{MAX_COMMENTS} comments are open. Resolve or delete some."));
            book.comments.remove(oldest.ok_or_else(full)?);
        }
        book.last_comment += 1;
        let (id, created) = (book.last_comment, now());
        book.comments.push(Entry {
            id,
            tag,
            body,
            status: Status::Draft,
            send: None,
            is_told: false,
            updated: created.clone(),
            created,
            snapshot: snapshot.id.to_string(),
            compared_with: compared_with.map(|head| head.id.to_string()),
            path,
            lines: asked.lines.map(|Lines { start, end }| SideLines { side: asked.side, start, end }),
            replies: Vec::new(),
        });
        if asked.send {
            book.send(&[id], None, None);
        }
        book.find(id).cloned()
    })?;
    Ok(reading::thread(project, &mut Recent::new(reader)?, &entry)?.0)
}

pub fn change(project: &Project, CommentChange { id, action }: CommentChange) -> Result<Nothing> {
    // While it was resolved, its lines were followed less closely.
    if matches!(action, Action::Reopen | Action::Delete) {
        lock(&project.feature::<Comments>().trails).remove(&id);
    }
    write(project, |book| {
        let entry = book.find(id)?;
        entry.updated = now();
        match (action, entry.status) {
            (Action::Edit { tag, body }, _) => {
                (entry.tag, entry.body) =
                    (checked_tag(tag)?, checked_text("comment", &body, MAX_BODY_CHARS)?);
                entry.is_told = false;
            }
            (Action::Resolve | Action::Reopen, Status::Draft) => {
                return Err(Failure::Conflict(format!("Comment {id} is a draft. Send it or delete it.")));
            }
            (Action::Resolve, _) => entry.status = Status::Resolved,
            (Action::Reopen, Status::Resolved) => (entry.status, entry.is_told) = (Status::Sent, false),
            (Action::Reopen, Status::Sent) => {}
            (Action::Delete, _) => book.comments.retain(|entry| entry.id != id),
        }
        let Book { sends, comments, .. } = book;
        let used = std::collections::HashSet::<_>::from_iter(comments.iter().filter_map(|entry| entry.send));
        sends.retain(|send| used.contains(&send.id));
        Ok(Nothing {})
    })
}

pub fn send(project: &Project, Sending { range }: Sending) -> Result<CommentIds> {
    let unviewed = range.as_ref().map(|range| {
        let range = Range { base: range.base.clone(), head: range.head.clone() };
        let (_, mut unviewed) = viewed::split(project, &project.reader()?, &range)?;
        let more = unviewed.split_off(unviewed.len().min(UNVIEWED_LISTED)).len() as u64;
        Ok::<_, Failure>((unviewed, more))
    });
    let unviewed = unviewed.transpose()?;
    write(project, |book| {
        let drafts = book.comments.iter().filter(|entry| entry.status == Status::Draft);
        let ids = Vec::from_iter(drafts.map(|entry| entry.id));
        if !ids.is_empty() {
            book.send(&ids, range, unviewed);
        }
        Ok(CommentIds { ids })
    })
}

pub fn reply(project: &Project, NewReply { id, text, author }: NewReply) -> Result<Replied> {
    let author = author.filter(|name| !name.trim().is_empty());
    let reply = Reply {
        by: author.map_or("AI".to_owned(), |name| name.trim().chars().take(AUTHOR_CHARS).collect()),
        text: checked_text("reply", &text, MAX_REPLY_CHARS)?,
        at: now(),
        snapshot: Some(project.view()?.latest().id.to_string()),
    };
    write(project, |book| {
        // A draft is answered as one that does not exist.
        let entry = book.find(id).ok().filter(|entry| entry.status == Status::Sent).ok_or_else(|| {
            Failure::NotFound(format!(
                "No open comment has the id {id}. It may have been resolved; read the comments again."
            ))
        })?;
        if entry.replies.len() >= MAX_REPLIES {
            return Err(Failure::bad_request(format!(
                "Comment {id} has {MAX_REPLIES} replies, and takes no more. Tell the user directly."
            )));
        }
        entry.replies.push(reply.clone());
        (entry.is_told, entry.updated) = (true, reply.at.clone());
        Ok(Replied { reply })
    })
}

pub fn mark_told(project: &Project, CommentIds { ids }: CommentIds) -> Result<CommentIds> {
    write(project, |book| {
        let mut newly_told = Vec::new();
        for entry in book.comments.iter_mut().filter(|entry| ids.contains(&entry.id) && !entry.is_told) {
            entry.is_told = true;
            newly_told.push(entry.id);
        }
        Ok(CommentIds { ids: newly_told })
    })
}
