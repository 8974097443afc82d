//! What a restore will do, and in which order. Nothing here writes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::EntryKind;
use shadowlens_platform as platform;

use super::entries::{is_safe, version_at};
use super::judge::{Judge, Reason};
use super::{Restored, database, is_ignore_file};
use crate::filter::Filter;
use crate::{Change, ChangeKind, History, Location, Reader, Result, Snapshot};

/// The steps of a restore. Those in each list remove before they add.
pub struct Plan {
    location: Location,
    pub(super) target: Snapshot,
    /// Ignore files come first, since they decide which other files may be written.
    pub(super) rules: Vec<Step>,
    pub(super) files: Vec<Step>,
    /// Ignore files that wait for a link or file to make way for their folder.
    pub(super) late_rules: Vec<Step>,
}

/// One file, or all files of a database. It is taken whole or not at all.
pub(super) struct Step {
    pub changes: Vec<Change>,
    /// Why it is left out, whatever is on disk by then.
    pub barred: Option<Reason>,
}

impl Step {
    fn only_removes(&self) -> bool {
        self.changes.iter().all(|change| change.kind() == ChangeKind::Removed)
    }
}

impl History {
    /// `changes` lead from the snapshot that was just taken to `target`.
    pub fn plan_restore(&self, changes: Vec<Change>, target: &Snapshot) -> Result<Plan> {
        let reader = Reader::of(&self.store()?)?;
        // A missing object must be found before the first file is touched.
        changes.iter().filter_map(|change| change.after).try_for_each(|version| reader.require(version))?;
        let mut steps = Planner::new(&self.root, &reader, target, &changes).steps(changes);
        steps.sort_by_key(|step| !step.only_removes());
        let (rules, files): (Vec<_>, Vec<_>) = steps
            .into_iter()
            .partition(|step| step.changes.iter().any(|change| is_ignore_file(&change.path)));
        let judge = Judge::new(&self.root);
        let has_way = |change: &Change| judge.check_way(&change.path.to_path_lossy()).is_ok();
        let (rules, late_rules) = rules.into_iter().partition(|step| step.changes.iter().all(has_way));
        Ok(Plan { location: self.location.clone(), target: target.clone(), rules, files, late_rules })
    }

    /// Whether each of these files is still as it was before its change.
    pub fn has_made_none_of(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| match version_at(&self.root.join(change.path.to_path_lossy())) {
            Ok(found) => found == change.before || (change.before.is_none() && found != change.after),
            Err(error) => error.kind() == std::io::ErrorKind::NotADirectory && change.before.is_none(),
        })
    }
}

impl Plan {
    /// What applying it would do to the files as they are now. Ignore rules that it changes are not foreseen.
    pub fn preview(self) -> Result<Restored> {
        let (mut judge, mut outcome) = (Judge::new(&self.location.root), Restored::default());
        if !self.changes_rules() {
            judge.obey(Filter::load(&self.location)?);
        }
        for step in self.rules.into_iter().chain(self.files).chain(self.late_rules) {
            let verdicts = judge.admit_all(&step);
            for (change, verdict) in step.changes.into_iter().zip(verdicts) {
                if let (Ok(place), ChangeKind::Removed) = (&verdict, change.kind()) {
                    judge.assume_removed(&place.path);
                }
                outcome.add(change, verdict.map(drop));
            }
        }
        Ok(outcome.sorted())
    }

    pub(super) fn changes_rules(&self) -> bool {
        !self.rules.is_empty() || !self.late_rules.is_empty()
    }
}

struct Planner<'a> {
    root: &'a Path,
    reader: &'a Reader,
    target: &'a Snapshot,
    being_written: HashSet<PathBuf>,
}

impl<'a> Planner<'a> {
    fn new(root: &'a Path, reader: &'a Reader, target: &'a Snapshot, changes: &[Change]) -> Self {
        let paths = changes.iter().flat_map(|change| database::members(&change.path));
        let files =
            Vec::from_iter(paths.map(|path| root.join(path.to_path_lossy())).filter(|file| file.is_file()));
        Self { root, reader, target, being_written: platform::open_for_writing(&files) }
    }

    fn steps(&self, changes: Vec<Change>) -> Vec<Step> {
        let mut families: BTreeMap<_, Vec<Change>> = BTreeMap::new();
        for change in changes {
            families.entry(database::members(&change.path)).or_default().push(change);
        }
        let mut steps = Vec::new();
        for (members, changes) in families {
            if self.is_database_of_several_files(&members, &changes) {
                steps.push(self.database_step(&members, changes));
            } else {
                let alone = |change| Step { barred: self.why_barred(&change), changes: vec![change] };
                steps.extend(changes.into_iter().map(alone));
            }
        }
        steps
    }

    fn is_database_of_several_files(&self, members: &[BString], changes: &[Change]) -> bool {
        let is_involved = |companion: &BString| {
            changes.iter().any(|change| change.path == *companion)
                || self.on_disk(companion).exists()
                || self.target.could_not_save(companion)
        };
        members[1..].iter().any(is_involved)
            && database::is_database(members, self.root, self.reader, self.target)
    }

    fn database_step(&self, members: &[BString], mut changes: Vec<Change>) -> Step {
        // A log goes before its database changes, and comes only after.
        changes.sort_by_key(|change| change.kind() != ChangeKind::Removed);
        let will_match = |member: &BString| {
            changes.iter().any(|change| change.path == *member)
                || member.ends_with(database::SHARED_MEMORY.as_bytes())
                || self.is_as_in_target(member)
        };
        let barred = if members.iter().any(|member| self.being_written.contains(&self.on_disk(member))) {
            Some(Reason::DatabaseInUse)
        } else if !members.iter().all(will_match) {
            Some(Reason::DatabaseIncomplete)
        } else {
            changes.iter().find_map(|change| self.why_barred(change))
        };
        Step { changes, barred }
    }

    /// An empty log is as good as none.
    fn is_as_in_target(&self, member: &BString) -> bool {
        let file = self.on_disk(member);
        match self.reader.find(self.target.tree, member) {
            Ok(None) if self.target.could_not_save(member) => false,
            Ok(None) => !file.metadata().is_ok_and(|found| found.len() > 0),
            Ok(saved) => version_at(&file).is_ok_and(|found| found == saved),
            Err(_) => false,
        }
    }

    fn why_barred(&self, change: &Change) -> Option<Reason> {
        let becomes = |kind| change.after.is_some_and(|version| version.kind == kind);
        if change.path.to_path().is_err() {
            Some(Reason::InvalidName)
        } else if !is_safe(change.path.as_bstr()) || becomes(EntryKind::Commit) {
            Some(Reason::BelongsToGit)
        } else if change.kind() == ChangeKind::Removed && self.target.could_not_save(&change.path) {
            Some(Reason::SkippedInTarget)
        } else if becomes(EntryKind::Link) && !platform::HAS_LINKS {
            Some(Reason::NoLinks)
        } else if self.being_written.contains(&self.on_disk(&change.path)) {
            Some(Reason::BeingWritten)
        } else {
            None
        }
    }

    fn on_disk(&self, path: &BString) -> PathBuf {
        self.root.join(path.to_path_lossy())
    }
}
