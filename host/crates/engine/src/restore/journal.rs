//! The last restore, as `restores/KEY.json` in the state folder keeps it for `undo`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::project::{Feature, Forget, Project};

/// Written before the first file is touched.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastRestore {
    pub to: String,
    pub paths: Vec<String>,
    pub undo: String,
    /// The snapshot after it. `None` if it was interrupted.
    pub result: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct JournalFile {
    #[serde(default)]
    last_restore: Option<LastRestore>,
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

    pub fn last(&self) -> Result<Option<LastRestore>> {
        // The first release kept it, under the same key, in the sessions file.
        let earlier = || JournalFile::read(&self.path("sessions")).ok().flatten();
        Ok(JournalFile::read(&self.path("restores"))?.or_else(earlier).and_then(|file| file.last_restore))
    }

    pub fn set(&self, last_restore: Option<LastRestore>) -> Result<()> {
        self.home.folder("restores")?;
        Ok(JournalFile { last_restore }.write(&self.path("restores"))?)
    }
}

impl Feature for Journal {
    fn trouble(&self, project: &Project) -> Option<String> {
        match self.last() {
            Ok(last) => {
                last.filter(|last| last.result.is_none() && !project.is_being_written()).map(|last| {
                    let remedy = "Run it again to finish it, or run `shadowlens undo`.";
                    format!("A restore to {:.8} was interrupted. {remedy}", last.to)
                })
            }
            Err(failure) => Some(failure.to_string()),
        }
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.set(None) } else { Ok(()) }
    }
}
