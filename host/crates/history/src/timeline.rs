//! The one order in time, over the snapshots in `HEAD` and those beside it.
//!
//! Invariant: the order comes from the refs and never from a clock. Each of `HEAD`'s snapshots is followed by
//! the chain beside it, and that by `HEAD`'s next. A chain that expires leaves its neighbours adjacent.
//!
//! A git parent is not the snapshot before in time: in `HEAD` it skips the chain.

use crate::{Change, Kind, Reader, Result, Snapshot, refs};

/// One row of the timeline.
#[derive(Debug, Clone)]
pub struct Step {
    pub snapshot: Snapshot,
    pub in_head: bool,
    /// The row before it in time. The first has none.
    pub base: Option<Snapshot>,
}

impl Reader {
    /// Every snapshot, newest first. Each comes with whether it is in `HEAD`.
    pub fn timeline(&self) -> Result<impl Iterator<Item = Result<(Snapshot, bool)>>> {
        // In this order, so that a chain cannot grow unseen behind a `HEAD` that moves meanwhile.
        let (head, chains) = (self.head()?, self.refs.chains()?);
        Ok(head.into_iter().flat_map(|head| self.ancestry(head)).flat_map(move |own| {
            let Ok(own) = own else { return vec![own.map(|own| (own, true))] };
            let tip = chains.get(&refs::aside(own.id)).and_then(|tip| self.snapshot(*tip).ok());
            let chain = tip.into_iter().flat_map(|tip| self.ancestry(tip));
            let beside = chain.take_while(|read| !read.as_ref().is_ok_and(|older| older.id == own.id));
            let mut all: Vec<_> = beside.map(|read| read.map(|snapshot| (snapshot, false))).collect();
            all.push(Ok((own, true)));
            all
        }))
    }

    /// The timeline's rows, newest first. A snapshot beside `HEAD` whose files the next one merely took over
    /// has no row: the next one tells its change.
    pub fn steps(&self) -> Result<impl Iterator<Item = Result<Step>>> {
        Ok(into_steps(self.timeline()?))
    }

    /// The rows from `newest` back. It has a row even if it was taken over, or has left the timeline.
    pub fn steps_from(&self, newest: Snapshot) -> Result<Box<dyn Iterator<Item = Result<Step>> + '_>> {
        let id = newest.id;
        let is_newer =
            move |read: &Result<(Snapshot, bool)>| read.as_ref().is_ok_and(|(own, _)| own.id != id);
        let mut rest = self.timeline()?.skip_while(is_newer).peekable();
        if rest.peek().is_some() {
            return Ok(Box::new(into_steps(rest)));
        }
        let older = newest.parent.map(|parent| self.steps_from(self.snapshot(parent)?)).transpose()?;
        let base = newest.parent.map(|parent| self.snapshot(parent)).transpose()?;
        let own = Step { snapshot: newest, in_head: false, base };
        Ok(Box::new(std::iter::once(Ok(own)).chain(older.into_iter().flatten())))
    }

    pub fn changes_in(&self, step: &Step) -> Result<Vec<Change>> {
        self.changes(step.base.as_ref().map(|base| base.tree), Some(step.snapshot.tree))
    }

    /// Where the work that led to a snapshot began: at the checkpoint, session mark or restore before it.
    pub fn start_of_work(&self, snapshot: &Snapshot) -> Result<Option<Snapshot>> {
        let is_within_work = |older: &Snapshot| {
            matches!(older.note.kind, Kind::Automatic | Kind::Pending) && older.parent.is_some()
        };
        let mut older = self.ancestry(snapshot.clone()).skip(1);
        older.find(|read| !read.as_ref().is_ok_and(is_within_work)).transpose()
    }
}

fn into_steps(
    timeline: impl Iterator<Item = Result<(Snapshot, bool)>>,
) -> impl Iterator<Item = Result<Step>> {
    let (mut newer_tree, mut precedes_git) = (None, false);
    let has_row = move |read: &Result<(Snapshot, bool)>| {
        let Ok((snapshot, in_head)) = read else { return true };
        let is_git = snapshot.note.kind == Kind::Git;
        // One that caught git partway is told by git's row.
        if precedes_git
            && !in_head
            && !is_git
            && snapshot.note.checkout.as_ref().is_some_and(|git| git.is_busy)
        {
            return false;
        }
        precedes_git = *in_head && (is_git || snapshot.is_before_git());
        // A switch that changed no file must not take over the edits before it.
        let taken_over = std::mem::replace(&mut newer_tree, (!is_git).then_some(snapshot.tree));
        taken_over != Some(snapshot.tree) || *in_head || is_git
    };
    let mut rows = timeline.filter(has_row).peekable();
    std::iter::from_fn(move || {
        let row = rows.next()?;
        // A row whose base cannot be read must not pass for the first.
        let base = match rows.peek() {
            Some(Ok((base, _))) => Some(base.clone()),
            Some(Err(_)) => return rows.next()?.err().map(Err),
            None => None,
        };
        Some(row.map(|(snapshot, in_head)| Step { snapshot, in_head, base }))
    })
}
