//! Carries out a plan. Each step is judged just before it is written, since files and rules change meanwhile.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use shadowlens_platform as platform;
use tempfile::TempPath;

use super::Restored;
use super::entries::{create, remove_empty, version_at};
use super::judge::{Judge, Obstacle, Place, Reason};
use super::plan::{Plan, Step};
use crate::filter::Filter;
use crate::{History, Reader, Result, STORE_DIR, Version, store, withheld};

type Written = std::result::Result<(), Obstacle>;

impl History {
    pub fn apply(&mut self, plan: Plan) -> Result<Restored> {
        let store = self.store()?;
        let (_writing, reader) = (store.lock()?, Reader::of(&store)?);
        let changes_rules = plan.changes_rules();
        withheld::note_private(&store, &self.root, plan.files.iter().map(|step| &step.change))?;
        if changes_rules {
            withheld::hold_all_ignored(&store, &self.root)?;
        }
        self.update_mirror(&store);

        let (mut writer, mut restored) = (Writer::new(&self.root, &reader)?, Restored::default());
        writer.take_steps(plan.rules, &mut restored)?;
        if changes_rules {
            restored.withheld = withheld::release_harmless(&store, &self.root, &plan.target)?;
        }
        writer.judge.obey(Filter::load(&self.root)?);
        writer.take_steps(plan.files, &mut restored)?;
        writer.take_steps(plan.late_rules, &mut restored)?;
        self.update_mirror(&store);
        Ok(restored.sorted())
    }
}

struct Writer<'a> {
    root: &'a Path,
    reader: &'a Reader,
    judge: Judge<'a>,
    /// What only its owner could read when a restore removed it.
    private: HashSet<PathBuf>,
}

impl<'a> Writer<'a> {
    fn new(root: &'a Path, reader: &'a Reader) -> Result<Self> {
        let private =
            withheld::PRIVATE.read(root)?.iter().map(|path| root.join(path.to_path_lossy())).collect();
        Ok(Self { root, reader, judge: Judge::new(root), private })
    }

    fn take_steps(&self, steps: Vec<Step>, restored: &mut Restored) -> Result<()> {
        for step in steps {
            let content = self.reader.content(step.change.after)?;
            let written = self.take_step(&step, &content);
            restored.add(step.change, written);
        }
        Ok(())
    }

    fn take_step(&self, step: &Step, content: &[u8]) -> Written {
        let place = self.judge.admit(step)?;
        let staged = store::temporary_in(&self.root.join(STORE_DIR))?.into_temp_path();
        let Some(after) = step.change.after else {
            return self.remove(&place.path, step.change.before, staged);
        };
        fs::remove_file(&staged)?;
        create(&staged, after.kind, content, place.found.as_ref().filter(|found| found.is_file()))?;
        match step.change.before {
            Some(before) => replace(&place.path, before, &staged),
            None => Ok(self.add(&place, after, staged)?),
        }
    }

    fn remove(&self, file: &Path, saved: Option<Version>, aside: TempPath) -> Written {
        fs::rename(file, &aside)?;
        if version_at(&aside)? != saved {
            aside.persist_noclobber(file).map_err(io::Error::from)?;
            return Err(Reason::Changed.into());
        }
        for folder in file.ancestors().skip(1) {
            if folder == self.root || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn add(&self, Place { path, found }: &Place, version: Version, staged: TempPath) -> io::Result<()> {
        let new_folders = Vec::from_iter(path.ancestors().skip(1).take_while(|folder| !folder.exists()));
        fs::create_dir_all(path.parent().unwrap_or(self.root))?;
        new_folders
            .into_iter()
            .filter(|folder| self.private.contains(*folder))
            .try_for_each(platform::make_private)?;
        if self.private.contains(path) && !version.is_link() {
            platform::make_private(&staged)?;
        }
        if found.as_ref().is_some_and(Metadata::is_dir) {
            remove_empty(path)?;
        }
        Ok(staged.persist_noclobber(path)?)
    }
}

/// What was swapped out is looked at again, so that not even a write in this instant is lost.
fn replace(file: &Path, saved: Version, staged: &Path) -> Written {
    if platform::exchange(staged, file).is_err() {
        fs::rename(staged, file)?;
    } else if version_at(staged)? != Some(saved) {
        platform::exchange(staged, file)?;
        return Err(Reason::Changed.into());
    }
    Ok(())
}
