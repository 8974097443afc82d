//! One JSON file of a project in the state folder, read once and replaced whole at each change.
//!
//! It is outside the history, so no `git_command` can read a draft.

use std::sync::{Arc, Mutex};

use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::lock::lock;

pub struct Ledger<T> {
    home: Home,
    folder: &'static str,
    file_name: String,
    content: Mutex<Option<Arc<T>>>,
}

impl<T: Stored + Default + Clone> Ledger<T> {
    pub fn new(home: &Home, folder: &'static str, project: &Listing) -> Self {
        Self {
            home: home.clone(),
            folder,
            file_name: format!("{}.json", project.key()),
            content: Mutex::default(),
        }
    }

    fn path(&self) -> std::path::PathBuf {
        self.home.file(self.folder).join(&self.file_name)
    }

    fn load(&self, content: &mut Option<Arc<T>>) -> Result<Arc<T>> {
        Ok(match content {
            Some(known) => known.clone(),
            None => content.insert(Arc::new(T::read(&self.path())?.unwrap_or_default())).clone(),
        })
    }

    pub fn read(&self) -> Result<Arc<T>> {
        self.load(&mut lock(&self.content))
    }

    /// A change that fails, or cannot be written, leaves nothing behind. A file that cannot be read is never replaced.
    pub fn change<R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let mut content = lock(&self.content);
        let mut changed = T::clone(&*self.load(&mut content)?);
        let outcome = change(&mut changed)?;
        self.home.folder(self.folder)?;
        changed.write(&self.path())?;
        *content = Some(Arc::new(changed));
        Ok(outcome)
    }

    pub fn erase(&self) -> Result<()> {
        let (mut content, path) = (lock(&self.content), self.path());
        *content = None;
        Ok(shadowlens_home::files::remove(&path)?)
    }
}
