//! A project's sessions as the state folder keeps them.

use std::path::PathBuf;
use std::sync::Mutex;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::lock;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sessions {
    pub open: Option<Session>,
    /// Oldest first.
    pub finished: Vec<Session>,
    #[serde(default)]
    pub last_restore: Option<LastRestore>,
}

/// Written before the first file is touched.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastRestore {
    pub to: String,
    pub paths: Vec<String>,
    pub undo: String,
    /// The snapshot after it. `None` if it was interrupted.
    pub result: Option<String>,
}

impl Stored for Sessions {
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub description: String,
    pub started_by: String,
    pub started_at: Timestamp,
    pub last_activity: Timestamp,
    /// `HEAD` when it began, with all earlier edits saved.
    pub base: String,
    /// `HEAD` when it ended.
    pub head: Option<String>,
    /// Those who joined and have not left.
    pub participants: Vec<Participant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Participant {
    /// Names a client process, whose presence lock tells whether it still runs.
    pub id: String,
    pub name: String,
}

pub struct SessionBook {
    home: Home,
    file_name: String,
    /// `None` until the file has been read. One that cannot be read is never overwritten.
    loaded: Mutex<Option<Sessions>>,
}

impl SessionBook {
    pub fn new(home: &Home, project: &Listing) -> Self {
        let file_name = format!("{}.json", project.key());
        Self { home: home.clone(), file_name, loaded: Mutex::default() }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Sessions) -> T) -> Result<T> {
        self.with(|sessions| Ok(look(sessions)))
    }

    /// The change is on disk when this returns, or else is not made.
    pub fn change(&self, edit: impl FnOnce(&mut Sessions)) -> Result<()> {
        self.with(|sessions| {
            let mut changed = sessions.clone();
            edit(&mut changed);
            changed.write(&self.path()?)?;
            *sessions = changed;
            Ok(())
        })
    }

    fn with<T>(&self, act: impl FnOnce(&mut Sessions) -> Result<T>) -> Result<T> {
        match &mut *lock(&self.loaded) {
            Some(sessions) => act(sessions),
            unread => act(unread.insert(Sessions::read(&self.path()?)?.unwrap_or_default())),
        }
    }

    fn path(&self) -> Result<PathBuf> {
        Ok(self.home.folder("sessions")?.join(&self.file_name))
    }
}
