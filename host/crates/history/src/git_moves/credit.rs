//! The base to compare with, so that a range shows nothing of what git brought within it.

use std::collections::{BTreeMap, HashSet};

use gix::ObjectId;
use gix::bstr::BString;
use gix::objs::{Kind as ObjectKind, WriteTo};

use super::draft::{Draft, Files};
use crate::sink::Sink;
use crate::{History, Kind, Reader, Result, Snapshot, Version};

fn ref_name(base: &Snapshot, newest_row: &Snapshot) -> String {
    format!("refs/shadowlens/credited/{}-{}", base.id, newest_row.id)
}

impl Reader {
    /// The snapshots after `base` and up to `head` in which git changed files, newest first.
    pub fn git_rows(&self, base: &Snapshot, head: &Snapshot) -> Result<Vec<Snapshot>> {
        let since_base = |from: &Snapshot| {
            self.ancestry(from.clone())
                .take_while(|read| read.as_ref().map_or(true, |older| older.time >= base.time))
        };
        let mut since = Vec::new();
        for snapshot in since_base(head).take_while(|read| !read.as_ref().is_ok_and(|it| it.id == base.id)) {
            since.push(snapshot?);
        }
        // A base beside the head's line shares only the start of it.
        let is_on_line = since.last().is_none_or(|oldest| oldest.parent == Some(base.id));
        let earlier = since_base(base).take(if is_on_line { 0 } else { usize::MAX });
        let earlier: HashSet<_> = earlier.map(|read| Ok(read?.id)).collect::<Result<_>>()?;
        let mut rows = Vec::new();
        for snapshot in since {
            if earlier.contains(&snapshot.id) {
                break;
            } else if snapshot.note.kind == Kind::Git && !self.changes_of(&snapshot, "")?.is_empty() {
                rows.push(snapshot);
            }
        }
        Ok(rows)
    }

    /// What [`History::credited_base`] gives, unless that has yet to be stored.
    pub fn credited_base(&self, base: &Snapshot, head: &Snapshot) -> Result<Option<Snapshot>> {
        match self.git_rows(base, head)?.first() {
            Some(newest) => self.refs.read(&ref_name(base, newest))?.map(|id| self.snapshot(id)).transpose(),
            None => Ok(Some(base.clone())),
        }
    }

    /// For each file, git's changes in order. Those that follow on from each other are joined, so that a
    /// stash and its pop cancel.
    fn net_changes(&self, rows: &[Snapshot]) -> Result<BTreeMap<BString, Vec<[Option<Version>; 2]>>> {
        let mut files = BTreeMap::<_, Vec<[Option<Version>; 2]>>::new();
        for row in rows.iter().rev() {
            for change in self.changes_of(row, "")? {
                let steps = files.entry(change.path).or_default();
                let start =
                    steps.pop_if(|[_, end]| *end == change.before).map_or(change.before, |[start, _]| start);
                steps.extend((start != change.after).then_some([start, change.after]));
            }
        }
        Ok(files)
    }
}

impl History {
    /// `base` with all that git brought between it and `head`. If that is anything, the result is a
    /// snapshot that never expires and is not on the timeline. It is a child of `base`, with its time and note.
    pub fn credited_base(&mut self, base: &Snapshot, head: &Snapshot) -> Result<Snapshot> {
        let store = self.store()?;
        let (_writing, reader, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        if let Some(known) = reader.credited_base(base, head)? {
            return Ok(known);
        }
        let rows = reader.git_rows(base, head)?;
        let (mut draft, mut files) = (Draft::new(&reader, None), Files::new());
        for (path, steps) in reader.net_changes(&rows)?.into_iter().filter(|(_, steps)| !steps.is_empty()) {
            let file = reader.find(base.tree, &path)?.filter(|file| !file.is_folder());
            files.insert(path, steps.into_iter().fold(file, |file, step| draft.apply(file, step)));
        }
        let id = put_child(&reader, &sink, base, draft.lay_over(&sink, base.tree, &files)?)?;
        sink.finish()?;
        reader.refs.set(&ref_name(base, &rows[0]), id)?;
        self.update_mirror(&store);
        reader.snapshot(id)
    }
}

pub(crate) fn put_child(reader: &Reader, sink: &Sink, base: &Snapshot, tree: ObjectId) -> Result<ObjectId> {
    let commit = gix::objs::Commit { tree, parents: [base.id].into(), ..reader.commit(base.id)? };
    let mut bytes = Vec::new();
    let id = commit.write_to(&mut bytes).and_then(|()| sink.put(ObjectKind::Commit, &bytes));
    id.map_err(|error| sink.failed(error))
}
