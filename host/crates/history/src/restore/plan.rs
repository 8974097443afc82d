//! What a restore will do, and in which order. Nothing here writes.

use std::path::PathBuf;

use gix::bstr::ByteSlice;
use gix::objs::tree::EntryKind;

use super::Restored;
use super::entries::is_safe;
use super::judge::{Judge, Obstacle, Reason};
use crate::filter::Filter;
use crate::{Change, ChangeKind, History, IGNORE_FILE, Reader, Result, Snapshot};

/// The steps of a restore. Those in each list remove before they add.
pub struct Plan {
    root: PathBuf,
    pub(super) target: Snapshot,
    /// Ignore files come first, since they decide which other files may be written.
    pub(super) rules: Vec<Step>,
    pub(super) files: Vec<Step>,
    /// Ignore files that wait for a link or file to make way for their folder.
    pub(super) late_rules: Vec<Step>,
}

pub(super) struct Step {
    pub change: Change,
    /// Why it is left out, whatever is on disk.
    pub barred: Option<Reason>,
}

impl History {
    /// `changes` lead from the snapshot that was just taken to `target`.
    pub fn plan_restore(&self, mut changes: Vec<Change>, target: &Snapshot) -> Result<Plan> {
        let reader = Reader::open(&self.root)?;
        // A missing object must be found before the first file is touched.
        changes.iter().filter_map(|change| change.after).try_for_each(|version| reader.require(version))?;
        changes.sort_by_key(|change| change.kind() != ChangeKind::Removed);
        let steps = changes.into_iter().map(|change| Step { barred: why_barred(&change, target), change });
        let (rules, files): (Vec<_>, Vec<_>) = steps.partition(|step| is_ignore_file(&step.change));
        let judge = Judge::new(&self.root);
        let (rules, late_rules) =
            rules.into_iter().partition(|step| judge.check_way(&step.change.path.to_path_lossy()).is_ok());
        Ok(Plan { root: self.root.clone(), target: target.clone(), rules, files, late_rules })
    }
}

impl Plan {
    /// What applying it would do to the files as they are now. Ignore rules that it changes are not foreseen.
    pub fn preview(self) -> Result<Restored> {
        let (mut judge, mut outcome) = (Judge::new(&self.root), Restored::default());
        if !self.changes_rules() {
            judge.obey(Filter::load(&self.root)?);
        }
        for step in self.rules.into_iter().chain(self.files).chain(self.late_rules) {
            let verdict = foresee(&mut judge, &step);
            outcome.add(step.change, verdict);
        }
        Ok(outcome.sorted())
    }

    pub(super) fn changes_rules(&self) -> bool {
        !self.rules.is_empty() || !self.late_rules.is_empty()
    }
}

fn foresee(judge: &mut Judge, step: &Step) -> std::result::Result<(), Obstacle> {
    let place = judge.admit(step)?;
    if step.change.kind() == ChangeKind::Removed {
        judge.assume_removed(place.path);
    }
    Ok(())
}

fn is_ignore_file(change: &Change) -> bool {
    change.path == IGNORE_FILE || change.path.rsplit_str("/").next() == Some(b".gitignore")
}

fn why_barred(change: &Change, target: &Snapshot) -> Option<Reason> {
    let is_submodule = change.after.is_some_and(|version| version.kind == EntryKind::Commit);
    if change.path.to_path().is_err() {
        Some(Reason::InvalidName)
    } else if !is_safe(change.path.as_bstr()) || is_submodule {
        Some(Reason::BelongsToGit)
    } else if change.kind() == ChangeKind::Removed && target.could_not_save(&change.path) {
        Some(Reason::SkippedInTarget)
    } else {
        None
    }
}
