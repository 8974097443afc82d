//! Copies a range of the project's own git into the history, where it can be read and worded like any other.
//!
//! Invariant: a copy holds no file that snapshots keep back, and is not on the timeline. The same commits give the
//! same hashes. Only the last range that was copied is kept from expiring, until words are written for it.

use gix::ObjectId;
use gix::objs::Kind as ObjectKind;
use gix::objs::tree::EntryKind;

use crate::git_moves::{Draft, Files};
use crate::sink::Sink;
use crate::snapshot::encode_at;
use crate::{Change, Filter, History, Kind, Limits, Note, Reader, Result, Snapshot, is_within};

const LAST_COPY: &str = "refs/shadowlens/copied";

#[derive(Clone)]
pub enum End {
    /// The empty tree.
    Start,
    Snapshot(Snapshot),
    /// Of the project's own git, with the project's folder as its tree.
    Commit(Snapshot),
}

pub struct OwnRange<'a> {
    /// It reads the project's own git, and then the history.
    pub both: &'a Reader,
    pub filter: &'a Filter,
    /// A copy is made by laying what differs over this snapshot.
    pub latest: &'a Snapshot,
    pub base: End,
    pub head: End,
    /// Those of the commits in the range, oldest first.
    pub notes: Vec<Note>,
}

impl End {
    pub fn commit(&self) -> Option<&Snapshot> {
        if let Self::Commit(commit) = self { Some(commit) } else { None }
    }

    fn snapshot(&self) -> Option<&Snapshot> {
        if let Self::Snapshot(snapshot) = self { Some(snapshot) } else { None }
    }
}

impl OwnRange<'_> {
    fn is_kept_back(&self, change: &Change) -> bool {
        let is_too_large = change.after.filter(|file| file.is_regular_file()).is_some_and(|file| {
            self.both.size(file.id).is_ok_and(|bytes| bytes > Limits::default().max_file_bytes)
        });
        is_too_large || self.filter.keeps_back(&change.path.to_string())
    }

    /// The files that the commits change, and that the copies lack.
    pub fn kept_back(&self) -> Result<Vec<String>> {
        let Some(head) = self.head.commit() else { return Ok(Vec::new()) };
        let base = self.base.commit().map(|commit| commit.tree);
        let changes = if self.base.snapshot().is_some() {
            Vec::new()
        } else {
            self.both.changes(base, Some(head.tree))?
        };
        Ok(changes
            .iter()
            .filter(|change| self.is_kept_back(change))
            .map(|change| change.path.to_string())
            .collect())
    }

    /// What leads from a snapshot to a commit, without what differs only because git and a disk hold files
    /// differently: line ends, modes, submodules, and files that could not be saved.
    pub fn edits_between(&self, snapshot: &Snapshot, commit: &Snapshot) -> Result<Vec<Change>> {
        let mut changes = self.both.changes(Some(snapshot.tree), Some(commit.tree))?;
        let is_submodule =
            |change: &&Change| change.after.is_some_and(|entry| entry.kind == EntryKind::Commit);
        let submodules =
            Vec::from_iter(changes.iter().filter(is_submodule).map(|change| change.path.clone()));
        let draft = Draft::new(self.both, None);
        changes.retain(|change| {
            !submodules.iter().any(|folder| is_within(&change.path, folder))
                && !snapshot.could_not_save(&change.path)
                && !self.is_kept_back(change)
                && !draft.is_same(change.before, change.after)
        });
        Ok(changes)
    }

    fn tree_of(&self, end: &End, history: &Reader, sink: &Sink) -> Result<Option<ObjectId>> {
        let End::Commit(commit) = end else { return Ok(end.snapshot().map(|snapshot| snapshot.tree)) };
        let other_end = self.base.snapshot().or(self.head.snapshot());
        let changes = match other_end {
            Some(snapshot) => self.edits_between(snapshot, commit)?,
            None => self.both.changes(Some(self.latest.tree), Some(commit.tree))?,
        };
        let (mut draft, mut files) = (Draft::new(history, Some(self.both)), Files::new());
        for change in changes {
            let mut file = change.after.filter(|_| !self.is_kept_back(&change));
            // A partial clone may lack it, which must not pass for no change.
            file.filter(|file| file.kind != EntryKind::Commit)
                .map(|file| self.both.size(file.id))
                .transpose()?;
            if let (Some(_), Some(model), Some(own)) = (other_end, change.before, file) {
                file = Some(draft.with_line_ends_of(model, own));
            }
            files.insert(change.path, file);
        }
        draft.lay_over(sink, other_end.unwrap_or(self.latest).tree, &files).map(Some)
    }
}

impl History {
    /// Gives the base and the head. Between them lies one snapshot for each note, so that those can be quoted.
    pub fn copy_range(&mut self, range: &OwnRange<'_>) -> Result<(Option<ObjectId>, ObjectId)> {
        let store = self.store()?;
        let (_writing, history, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        let seconds = range.base.commit().or(range.base.snapshot()).map_or(0, |base| base.time);
        let put = |tree, parent, note: &Note| {
            let commit = encode_at(gix::date::Time::new(seconds, 0), tree, parent, note, &[]);
            commit
                .and_then(|commit| sink.put(ObjectKind::Commit, &commit))
                .map_err(|error| sink.failed(error))
        };
        let base = match (&range.base, range.tree_of(&range.base, &history, &sink)?) {
            (End::Commit(commit), Some(tree)) => {
                Some(put(tree, None, &Note::new(Kind::Initial, &format!("Commit {}", commit.id)))?)
            }
            (other, _) => other.snapshot().map(|snapshot| snapshot.id),
        };
        let tree = range.tree_of(&range.head, &history, &sink)?.unwrap_or(range.latest.tree);
        let mut parent = base;
        for note in &range.notes {
            let quoted = Note { body: note.body.clone(), ..Note::new(Kind::Checkpoint, &note.title) };
            parent = Some(put(tree, parent, &quoted)?);
        }
        let title = range
            .head
            .commit()
            .map_or("With uncommitted work".to_owned(), |commit| format!("Commit {}", commit.id));
        let head = put(tree, parent, &Note::new(Kind::Pending, &title))?;
        sink.finish()?;
        history.refs.set(LAST_COPY, head)?;
        self.update_mirror(&store);
        Ok((base, head))
    }
}
