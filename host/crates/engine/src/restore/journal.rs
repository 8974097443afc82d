//! The latest restores, as `restores/KEY.json` in the state folder keeps them for `undo`.
//!
//! Invariant: taking one back needs only snapshots in `HEAD`, which never expire.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shadowlens_history::{Selection, path_to_text};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use super::plan::{ContentId, Plan};
use crate::failure::Result;
use crate::project::{Feature, Forget, Project};

const KEPT: usize = 50;

/// One restore. It is written before the first file is touched.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub to: String,
    pub paths: Vec<String>,
    pub undo: String,
    /// The snapshot after it. `None` if it was interrupted.
    pub result: Option<String>,
    /// The first release noted only `paths`.
    #[serde(default)]
    pub files: Option<Files>,
    #[serde(default)]
    pub is_undo: bool,
}

/// Which files are a restore's own work.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Files {
    /// Until it is finished: each with the content that it is to get.
    Planned(BTreeMap<String, ContentId>),
    /// Those that differ between `undo` and `result`, but for these, which changed for another reason.
    AllBut(Vec<String>),
}

impl Entry {
    pub fn begun(plan: &Plan, undo: &str, planned: BTreeMap<String, ContentId>) -> Self {
        Self {
            to: plan.target.id.to_string(),
            paths: Self::paths_of(plan),
            undo: undo.to_owned(),
            result: None,
            files: Some(Files::Planned(planned)),
            is_undo: plan.undoes.is_some(),
        }
    }

    pub fn paths_of(plan: &Plan) -> Vec<String> {
        match &plan.selection {
            Selection::Paths(paths) => paths.iter().map(|path| path_to_text(path)).collect(),
            Selection::Everything | Selection::Files(_) => Vec::new(),
        }
    }

    pub fn planned(&self) -> Option<&BTreeMap<String, ContentId>> {
        if let Some(Files::Planned(files)) = &self.files { Some(files) } else { None }
    }
}

#[derive(Serialize, Deserialize)]
struct JournalFile {
    #[serde(default)]
    last_restore: Option<Entry>,
    /// Oldest first.
    #[serde(default)]
    earlier_restores: Vec<Entry>,
}

impl Stored for JournalFile {
    const VERSION: u32 = 1;
}

/// Only the holder of the project's writer changes it.
pub struct Journal {
    home: Home,
    file_name: String,
}

impl Journal {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self { home: home.clone(), file_name: format!("{}.json", project.key()) }
    }

    fn path(&self, folder: &str) -> PathBuf {
        self.home.file(folder).join(&self.file_name)
    }

    /// Oldest first.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        // The first release kept the last one, under the same key, in the sessions file.
        let released = || JournalFile::read(&self.path("sessions")).ok().flatten();
        let file = JournalFile::read(&self.path("restores"))?.or_else(released).into_iter();
        Ok(file.flat_map(|file| file.earlier_restores.into_iter().chain(file.last_restore)).collect())
    }

    pub fn set(&self, mut entries: Vec<Entry>) -> Result<()> {
        self.home.folder("restores")?;
        entries.drain(..entries.len().saturating_sub(KEPT));
        let file = JournalFile { last_restore: entries.pop(), earlier_restores: entries };
        Ok(file.write(&self.path("restores"))?)
    }
}

impl Feature for Journal {
    fn trouble(&self, project: &Project) -> Option<String> {
        match self.entries() {
            Ok(entries) => entries
                .last()
                .filter(|last| last.result.is_none() && !project.is_being_written())
                .map(|last| {
                    let remedy = "Run it again to finish it, or run `shadowlens undo`.";
                    format!("A restore to {:.8} was interrupted. {remedy}", last.to)
                }),
            Err(failure) => Some(failure.to_string()),
        }
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.set(Vec::new()) } else { Ok(()) }
    }
}
