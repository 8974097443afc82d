//! Carries out a plan. Each step is judged just before it is written, since files and rules change meanwhile.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use gix::bstr::{BString, ByteSlice};
use shadowlens_platform as platform;

use super::empty_folders::SEEN_EMPTY;
use super::entries::{create, remove_empty};
use super::judge::{Judge, Obstacle, Place, Reason, all_or_none};
use super::plan::{Plan, Step};
use super::spelling::{Case, respell};
use super::staging::Staged;
use super::{Restored, with_folders};
use crate::filter::Filter;
use crate::{Change, History, Reader, Result, Snapshot, withheld};

type Written = std::result::Result<(), Obstacle>;

impl History {
    pub fn apply(&mut self, plan: Plan) -> Result<Restored> {
        let store = self.store()?;
        let (_writing, reader) = (store.lock()?, Reader::of(&store)?);
        let changes_rules = plan.changes_rules();
        withheld::note_private(&store, &self.root, plan.files.iter().flat_map(|step| &step.changes))?;
        if changes_rules {
            withheld::hold_all_ignored(&store, &self.location)?;
        }
        self.update_mirror(&store);

        let (mut writer, mut restored) = (Writer::new(self, &reader, &plan.target)?, Restored::default());
        writer.take_steps(plan.rules, &mut restored)?;
        if changes_rules {
            restored.withheld = withheld::release_harmless(&store, &self.location, &plan.target)?;
        }
        writer.judge.obey(Filter::load(&self.location)?);
        writer.take_steps(plan.files, &mut restored)?;
        writer.take_steps(plan.late_rules, &mut restored)?;
        writer.respell_folders(&mut restored);
        self.update_mirror(&store);
        Ok(restored.sorted())
    }
}

struct Writer<'a> {
    root: &'a Path,
    reader: &'a Reader,
    target: &'a Snapshot,
    judge: Judge<'a>,
    /// What only its owner could read when a restore removed it.
    private: HashSet<PathBuf>,
    seen_empty: BTreeSet<BString>,
}

impl<'a> Writer<'a> {
    fn new(history: &'a History, reader: &'a Reader, target: &'a Snapshot) -> Result<Self> {
        let (root, store) = (history.root.as_path(), history.location.store_dir());
        let private =
            withheld::PRIVATE.read(&store)?.iter().map(|path| root.join(path.to_path_lossy())).collect();
        let seen_empty = SEEN_EMPTY.read(&store)?;
        Ok(Self { root, reader, target, judge: Judge::new(root), private, seen_empty })
    }

    fn take_steps(&self, steps: Vec<Step>, restored: &mut Restored) -> Result<()> {
        for step in steps {
            // All of a step is staged before any of it is put in place, so a full disk splits no database.
            let mut ready = Vec::new();
            for (change, verdict) in step.changes.iter().zip(self.judge.admit_all(&step)) {
                let content = self.reader.content(change.after)?;
                ready.push(verdict.and_then(|place| Ok((stage(change, &place, &content)?, place))));
            }
            let (mut written, mut has_failed) = (Vec::new(), false);
            for (change, ready) in step.changes.into_iter().zip(all_or_none(ready)) {
                let outcome = ready.and_then(|(staged, place)| match has_failed {
                    true => Err(Reason::DatabaseIncomplete.into()),
                    false => self.put_in_place(&change, &place, staged),
                });
                has_failed |= matches!(outcome, Err(Obstacle::Because(_)));
                written.push((change, outcome));
            }
            for (change, outcome) in written {
                if outcome.is_ok() && change.after.is_none() {
                    self.remove_emptied_folders(&change.path);
                }
                restored.add(change, outcome);
            }
        }
        Ok(())
    }

    fn put_in_place(&self, change: &Change, place: &Place, staged: Staged) -> Written {
        match (change.before, change.after) {
            (Some(saved), None) => staged.remove(&place.path, saved),
            (Some(saved), Some(_)) => staged.replace(&place.path, saved),
            (None, _) => Ok(self.add(place, &staged)?),
        }
    }

    fn add(&self, Place { path, found }: &Place, staged: &Staged) -> io::Result<()> {
        let new_folders = Vec::from_iter(path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        fs::create_dir_all(path.parent().unwrap_or(self.root))?;
        new_folders
            .into_iter()
            .filter(|folder| self.private.contains(*folder))
            .try_for_each(platform::make_private)?;
        if self.private.contains(path) && !staged.path().is_symlink() {
            platform::make_private(staged.path())?;
        }
        if found.as_ref().is_some_and(Metadata::is_dir) {
            remove_empty(path)?;
        }
        staged.add_as(path)
    }

    /// Only those go that came with their files.
    fn remove_emptied_folders(&self, file: &[u8]) {
        for folder in Vec::from_iter(with_folders(file)).into_iter().rev().skip(1) {
            let path = self.root.join(folder.to_path_lossy());
            let is_empty = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none());
            let stays = !is_empty || self.seen_empty.contains(folder) || self.target_has_folder(folder);
            if stays || fs::remove_dir(path).is_err() {
                break;
            }
        }
    }

    fn target_has_folder(&self, path: &[u8]) -> bool {
        self.reader
            .find(self.target.tree, path)
            .is_ok_and(|found| found.is_some_and(|found| found.is_folder()))
    }

    /// A folder that had to stay has kept its newer spelling so far.
    fn respell_folders(&self, restored: &mut Restored) {
        if self.judge.case == Case::Distinct {
            return;
        }
        let added = restored.changed.iter().filter(|change| change.before.is_none());
        let folders =
            added.flat_map(|file| with_folders(&file.path).filter(|path| path.len() < file.path.len()));
        for folder in BTreeSet::from_iter(folders) {
            if let Err(error) = respell(&self.root.join(folder.to_path_lossy())) {
                let reason = format!("the case of its name cannot be changed: {}", error.kind());
                restored.skipped.push(crate::Skipped { path: folder.into(), reason });
            }
        }
    }
}

fn stage(change: &Change, place: &Place, content: &[u8]) -> io::Result<Staged> {
    let staged = Staged::near(&place.path)?;
    if let Some(after) = change.after {
        create(staged.path(), after.kind, content, place.found.as_ref().filter(|found| found.is_file()))?;
    }
    Ok(staged)
}
