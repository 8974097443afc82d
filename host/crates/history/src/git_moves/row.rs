//! Puts what git brought into the history, ahead of the snapshot that is being taken.

use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BStr, ByteSlice};
use gix::objs::Kind as ObjectKind;

use super::brought::{Brought, Replay, Step};
use super::checkout::Checkout;
use super::draft::Draft;
use super::moves::{self, Action, Move};
use crate::own_repo::OwnRepo;
use crate::sink::Sink;
use crate::store::Store;
use crate::tree::Folder;
use crate::{
    Filter, Kind, Limits, Note, OwnCommits, Reader, Result, Snapshot, Version, index, refs, snapshot,
};

const BEFORE_GIT: &str = "Edits before a git command";
const UNREAD: &str =
    "Git's commits could not be read, so edits made at the same time are in this snapshot too.";

/// What the project's git has done since the last snapshot.
pub(crate) struct Look<'a> {
    root: &'a Path,
    then: Option<Checkout>,
    pub now: Option<Checkout>,
    moves: Vec<Move>,
}

impl Snapshot {
    /// Whether it only holds the edits that were pending when git changed the files.
    pub fn is_before_git(&self) -> bool {
        self.note.kind == Kind::Automatic && self.note.title == BEFORE_GIT
    }
}

impl<'a> Look<'a> {
    /// Comes before the files are read. `known` is from a look since the last snapshot, if there was one.
    pub fn take(root: &'a Path, store: &Store, known: Option<Checkout>) -> Result<Self> {
        let mut look = Self { root, then: known, now: Checkout::once_settled(root), moves: Vec::new() };
        if look.now.is_some()
            && look.now != look.then
            && let Some(latest) = Reader::of(store)?.latest()?
        {
            look.then = look.then.or(latest.note.checkout);
            if let (Some((_, repo)), Some(then), Some(now)) = (OwnRepo::around(root), &look.then, &look.now) {
                look.moves = moves::between(&repo, then, latest.time, now);
            }
        }
        Ok(look)
    }

    pub fn found_moves(&self) -> bool {
        self.moves.iter().any(|step| step.action != Action::Commit)
    }

    /// Comes after the files are read, and gives the note for their snapshot.
    pub fn finish(&mut self, note: &Note) -> Note {
        if let Some(now) = &mut self.now {
            now.is_busy |= Checkout::of(self.root).as_ref() != Some(now);
        }
        Note { checkout: self.now.clone(), ..note.clone() }
    }

    /// The objects of `present` are in the store already.
    pub fn record(
        &self,
        store: &Store,
        present: &Folder,
        rules: (&Filter, Limits),
        note: &Note,
    ) -> Result<()> {
        let (reader, sink) = (Reader::of(store)?, Sink::new(store));
        let (Some(head), Some(latest)) = (reader.head()?, reader.latest()?) else { return Ok(()) };
        let last = self.last_settled(&reader, &head, &latest)?;
        let mut row = Note {
            session: note.session.clone(),
            checkout: self.now.clone(),
            ..Note::new(Kind::Git, &moves::title(&self.moves))
        };
        let [before, after] = match self.replay(&reader, &sink, [last.tree, present.id], rules)? {
            Some(trees) => trees,
            None if self.surely_changed_files() => {
                row.body = UNREAD.to_owned();
                [last.tree, present.id]
            }
            None => [last.tree; 2],
        };
        let put = |tree, parent, note: &Note, skipped| {
            let commit = snapshot::encode(tree, Some(parent), note, skipped);
            commit.and_then(|bytes| sink.put(ObjectKind::Commit, &bytes)).map_err(|error| sink.failed(error))
        };
        if before == after {
            // It stays beside `HEAD`, so that pending edits are still the next checkpoint's.
            if self.moves.iter().any(|step| matches!(&step.action, Action::Switch { from, to } if from != to))
            {
                let id = put(latest.tree, latest.id, &row, &latest.skipped)?;
                sink.finish()?;
                reader.refs.set(&refs::aside(head.id), id)?;
            }
            return Ok(());
        }
        let edits = Note {
            session: note.session.clone(),
            checkout: self.then.clone(),
            ..Note::new(Kind::Automatic, BEFORE_GIT)
        };
        let pending =
            (before != head.tree).then(|| put(before, head.id, &edits, &last.skipped)).transpose()?;
        let id = put(after, pending.unwrap_or(head.id), &row, &present.skipped)?;
        sink.finish()?;
        reader.refs.set(&reader.refs.head_name()?, id)?;
        // As after any snapshot, neither the log nor the index is needed for it to be safe.
        for new in pending.into_iter().chain([id]) {
            let _ = reader.refs.log_head(&reader.snapshot(new)?);
        }
        let _ = if after == present.id {
            index::write(store, present)
        } else {
            index::load(store, &reader, after).map(drop)
        };
        Ok(())
    }

    /// Snapshots that caught git partway are no one's edits. They stay beside `HEAD`.
    fn last_settled(&self, reader: &Reader, head: &Snapshot, latest: &Snapshot) -> Result<Snapshot> {
        let is_busy = |checkout: &Option<Checkout>| checkout.as_ref().is_some_and(|seen| seen.is_busy);
        let mut last = latest.clone();
        while let Some(parent) = last.parent.filter(|_| last.id != head.id)
            && is_busy(&self.then)
            && is_busy(&last.note.checkout)
        {
            last = reader.snapshot(parent)?;
        }
        Ok(last)
    }

    /// Stores the trees from just before and just after git's work. `None` if its commits cannot be read.
    fn replay(
        &self,
        reader: &Reader,
        sink: &Sink,
        [last, present]: [ObjectId; 2],
        (filter, limits): (&Filter, Limits),
    ) -> Result<Option<[ObjectId; 2]>> {
        let Ok(own) = OwnCommits::open(self.root, "HEAD") else { return Ok(None) };
        let Ok(steps) = self.moves.iter().map(|step| Step::read(&own, step)).collect() else {
            return Ok(None);
        };
        let admits = |path: &BStr, file: Version| {
            let is_too_large = own.objects().size(file.id).is_ok_and(|size| size > limits.max_file_bytes);
            !is_too_large && filter.would_store(&path.to_path_lossy())
        };
        let mut replay =
            Replay { draft: Draft::new(reader, Some(own.objects())), own: &own, steps, admits: &admits };
        let Ok(Brought { before, after }) = replay.between(last, present) else { return Ok(None) };
        Ok(Some([replay.draft.lay_over(sink, last, &before)?, replay.draft.lay_over(sink, last, &after)?]))
    }

    fn surely_changed_files(&self) -> bool {
        self.moves.iter().any(|step| step.action != Action::Commit && step.from != step.to)
    }
}
