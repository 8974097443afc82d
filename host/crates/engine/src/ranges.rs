//! Which snapshots a request means, and what changed between them.

use std::sync::Arc;

use shadowlens_api::lens::{LensQuery, Range};
use shadowlens_codemap::Comparison;
use shadowlens_history::{Kind, ObjectId, Reader, Snapshot};

use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::sources::Blobs;

/// An automatic snapshot this close before a checkpoint took some of its edits first.
const SAME_WORK_SECONDS: i64 = 600;

pub struct Span {
    /// `None` is the start of history.
    pub base: Option<Snapshot>,
    pub head: Snapshot,
    pub title: &'static str,
    pub blobs: Blobs,
}

impl Span {
    pub fn range(&self) -> Range {
        Range { base: self.base.as_ref().map(|it| it.id.to_string()), head: self.head.id.to_string() }
    }

    pub fn trees(&self) -> (Option<ObjectId>, ObjectId) {
        (self.base.as_ref().map(|it| it.tree), self.head.tree)
    }
}

impl Project {
    pub fn span(&self, range: &Range) -> Result<Span> {
        let reader = self.reader()?;
        let base =
            range.base.as_deref().filter(|it| !it.is_empty()).map(|hash| reader.resolve(hash)).transpose()?;
        Ok(Span { base, head: reader.resolve(&range.head)?, title: "This change", blobs: Blobs::new(reader) })
    }

    /// Without a head: the open or latest session, and with none the work since the last checkpoint.
    pub fn asked_span(&self, LensQuery { base, head, .. }: &LensQuery) -> Result<Span> {
        if let Some(head) = head {
            return self.span(&Range { base: base.clone(), head: head.clone() });
        }
        let latest = self.writing().catch_up()?.latest;
        if let Some(session) = self.sessions.read(|all| all.open.as_ref().or(all.finished.last()).cloned())? {
            let range = Range {
                base: Some(session.base),
                head: session.head.unwrap_or_else(|| latest.id.to_string()),
            };
            return Ok(Span { title: "This AI session", ..self.span(&range)? });
        }
        let reader = self.reader()?;
        let is_mark = |it: &Snapshot| {
            it.parent.is_none() || (it.note.kind == Kind::Checkpoint && it.tree != latest.tree)
        };
        let base =
            reader.ancestry(latest.clone()).find(|it| it.as_ref().map_or(true, is_mark)).transpose()?;
        let title = if latest.note.kind == Kind::Checkpoint {
            "The last checkpoint"
        } else {
            "Since the last checkpoint"
        };
        Ok(Span { base, head: latest, title, blobs: Blobs::new(reader) })
    }

    /// What a checkpoint at `head` is checked over: the session so far, else its own work.
    pub fn checked_range(&self, reader: &Reader, head: &Snapshot, is_new: bool) -> Result<Option<Range>> {
        let until_head = |base| Some(Range { base: Some(base), head: head.id.to_string() });
        if let Some(session) = self.open_session()? {
            return Ok(until_head(session.base));
        }
        let now = jiff::Timestamp::now().as_second();
        let is_same_work = |it: &Snapshot| {
            (is_new && it.id == head.id)
                || (it.note.kind == Kind::Automatic && now - it.time < SAME_WORK_SECONDS)
        };
        let base =
            reader.ancestry(head.clone()).find(|it| !it.as_ref().is_ok_and(is_same_work)).transpose()?;
        Ok(base.filter(|base| base.id != head.id).and_then(|base| until_head(base.id.to_string())))
    }

    pub fn compare(&self, span: &Span) -> Result<Arc<Comparison>> {
        self.maps.compared(span.trees(), || {
            let (base, head) = span.trees();
            let base = self.maps.of_tree(base, &span.blobs)?;
            Comparison::new(base, self.maps.of_tree(Some(head), &span.blobs)?, &span.blobs)
                .map_err(Failure::internal)
        })
    }
}
