//! A project's sessions as the state folder keeps them.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::lock::lock;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sessions {
    pub open: Option<Session>,
    /// Oldest first.
    pub finished: Vec<Session>,
    /// The first release kept its restore journal here. It is carried along for `restore` to read.
    #[serde(default)]
    last_restore: serde_json::Value,
}

impl Sessions {
    /// Oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Session> {
        self.finished.iter().chain(&self.open)
    }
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

impl Session {
    pub fn idle(&self) -> Duration {
        Timestamp::now().duration_since(self.last_activity).try_into().unwrap_or_default()
    }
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

    pub fn read<T>(&self, read: impl FnOnce(&Sessions) -> T) -> Result<T> {
        self.with(|sessions| Ok(read(sessions)))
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
