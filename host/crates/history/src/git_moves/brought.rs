//! Works out which changes to the files are git's, by playing its moves over the last snapshot.

use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::EntryKind;
use imara_diff::{Algorithm, Diff, InternedInput};

use super::draft::{Draft, Files};
use super::moves::{Action, Move};
use crate::{OwnCommits, Result, Version};

const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// A move, with the files that differ between its ends.
pub(super) struct Step {
    action: Action,
    /// The tree that it ends at.
    to: Option<ObjectId>,
    changes: BTreeMap<BString, [Option<Version>; 2]>,
}

impl Step {
    pub fn read(own: &OwnCommits, step: &Move) -> Result<Self> {
        let tree = |end: &Option<String>| match end {
            // Only a stash with untracked files has a third parent.
            Some(revision) if revision.ends_with("^3") => Ok(own.tree(revision).unwrap_or(None)),
            Some(revision) => own.tree(revision),
            None => Ok(None),
        };
        let (from, to) = (tree(&step.from)?, tree(&step.to)?);
        let changes = own.objects().changes(from, to)?.into_iter().map(|change| {
            let files =
                [change.before, change.after].map(|side| side.filter(|file| file.kind != EntryKind::Commit));
            (change.path, files)
        });
        Ok(Self { action: step.action.clone(), to, changes: changes.collect() })
    }
}

/// Both are to be laid over the last snapshot.
#[derive(Default)]
pub(super) struct Brought {
    /// Edits that were committed or stashed before a snapshot saw them.
    pub before: Files,
    pub after: Files,
}

pub(super) struct Replay<'a> {
    pub draft: Draft<'a>,
    pub own: &'a OwnCommits,
    pub steps: Vec<Step>,
    /// Whether a snapshot may hold this version of a path.
    pub admits: &'a dyn Fn(&BStr, Version) -> bool,
}

impl Replay<'_> {
    pub fn between(&mut self, last: ObjectId, present: ObjectId) -> Result<Brought> {
        let history = self.draft.history;
        let changed = history.changes(Some(last), Some(present))?.into_iter();
        let mut paths =
            BTreeMap::from_iter(changed.map(|change| (change.path, [change.before, change.after])));
        let recorded = self.steps.iter().filter(|step| matches!(step.action, Action::Commit | Action::Stash));
        for path in recorded.flat_map(|step| step.changes.keys()) {
            if !paths.contains_key(path) {
                let file = history.find(last, path)?.filter(|file| !file.is_folder());
                paths.insert(path.clone(), [file, file]);
            }
        }
        let mut brought = Brought::default();
        for (path, [saved, now]) in paths {
            let [before, after] =
                self.follow(path.as_bstr(), saved, now)?.map(|file| self.as_on_disk(file, saved, now));
            let is_admitted = |file: Option<Version>| {
                file.is_none_or(|new| file == saved || (self.admits)(path.as_bstr(), new))
            };
            let before = if is_admitted(before) { before } else { saved };
            let after = if after == now || is_admitted(after) { after } else { now };
            // Edits that git then left alone belong to the next snapshot.
            if before != after {
                brought.before.insert(path.clone(), before);
                brought.after.insert(path, after);
            }
        }
        Ok(brought)
    }

    /// One file before git first changed it, and after git last did.
    fn follow(
        &mut self,
        path: &BStr,
        saved: Option<Version>,
        now: Option<Version>,
    ) -> Result<[Option<Version>; 2]> {
        let (mut before, mut file, mut is_moved) = (saved, saved, false);
        for step in &self.steps {
            let change = step.changes.get(path).copied();
            match (&step.action, change) {
                (Action::Commit, Some([old, new])) if !is_moved && self.draft.is_same(file, old) => {
                    (before, file) = (new, new);
                }
                (Action::Commit, _) => {}
                (Action::Stash, Some([stashed, clean])) => {
                    let is_edited_again = saved == now && !self.draft.is_same(now, clean);
                    if !is_moved && !is_edited_again {
                        before = stashed;
                    }
                    (file, is_moved) = (clean, true);
                }
                (Action::Reset { .. } | Action::Switch { .. }, _) => {
                    let is_reset = matches!(step.action, Action::Reset { .. });
                    let clean = self.committed(step, path)?;
                    let is_overwritten = match change {
                        Some(_) if !is_reset => true,
                        // Nothing tells `--hard` from `--soft` but the files.
                        Some(_) => self.is_nearer(now, clean, file),
                        None if clean.is_none() => is_reset && now.is_none(),
                        None => (is_reset || !step.changes.is_empty()) && self.draft.is_same(now, clean),
                    };
                    if is_overwritten && !self.draft.is_same(file, clean) {
                        (file, is_moved) = (clean, true);
                    }
                }
                (_, Some([_, new])) if self.draft.is_same(now, new) => (file, is_moved) = (new, true),
                (_, Some(change)) => (file, is_moved) = (self.draft.apply(file, change), true),
                // As in `rebase --abort`, which also drops the conflicts that it had left.
                (Action::Update(_), None) if self.has_conflicts(file) && !self.has_conflicts(now) => {
                    (file, is_moved) = (self.committed(step, path)?, true);
                }
                (_, None) => {}
            }
        }
        Ok([before, if saved == now { now } else { file }])
    }

    fn committed(&self, step: &Step, path: &BStr) -> Result<Option<Version>> {
        if let Some([_, new]) = step.changes.get(path) {
            return Ok(*new);
        }
        let found = step.to.map(|tree| self.own.objects().find(tree, path)).transpose()?;
        Ok(found.flatten().filter(|file| file.is_regular_file() || file.is_link()))
    }

    fn has_conflicts(&self, file: Option<Version>) -> bool {
        let text = file.and_then(|file| self.draft.text(file)).unwrap_or_default();
        text.lines().any(|line| line.starts_with(b"<<<<<<< "))
    }

    /// Whether `file` is more like `one` than like `other`.
    fn is_nearer(&self, file: Option<Version>, one: Option<Version>, other: Option<Version>) -> bool {
        let text =
            |version: Option<Version>| version.and_then(|file| self.draft.text(file)).unwrap_or_default();
        let distance = |version| {
            let (old, new) = (text(version), text(file));
            let diff = Diff::compute(Algorithm::Myers, &InternedInput::new(old.as_slice(), new.as_slice()));
            diff.count_additions() + diff.count_removals()
        };
        self.draft.is_same(file, one) || distance(one) < distance(other)
    }

    /// Git converts line ends and fills in large files as it writes them.
    fn as_on_disk(
        &mut self,
        file: Option<Version>,
        saved: Option<Version>,
        now: Option<Version>,
    ) -> Option<Version> {
        let version = file?;
        if file == saved || file == now {
            return file;
        }
        let is_unknown = self.draft.content(version).is_none_or(|content| content.starts_with(LFS_POINTER));
        if is_unknown || self.draft.is_same(file, now) {
            return now;
        }
        Some(now.or(saved).map_or(version, |model| self.draft.with_line_ends_of(model, version)))
    }
}
