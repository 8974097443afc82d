//! Swaps the component when its file changes. One that does not pass leaves the working one in place.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use shadowlens_platform::Inode;

use crate::output;
use crate::tools::{Tools, cannot_use};

/// Looking at one file also sees it renamed over, or a link to it turned, which a watcher does not.
const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Clone, PartialEq)]
pub struct WatchedFile {
    path: PathBuf,
    /// `None` while there is no such file.
    stamp: Option<Stamp>,
}

#[derive(Clone, PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Shows a copy that kept the size and time of what it replaced.
    inode: Option<Inode>,
}

impl WatchedFile {
    /// Made before the file is read, so that a change in between is seen.
    pub fn new(path: &Path) -> Self {
        let stamp = path.metadata().ok().map(|file| Stamp {
            size: file.len(),
            modified: file.modified().ok(),
            inode: Inode::of(&file),
        });
        Self { path: path.to_owned(), stamp }
    }
}

pub async fn follow(tools: Arc<Tools>) {
    let Some(mut loaded) = tools.file.clone() else { return };
    let mut last_look = loaded.clone();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let look = WatchedFile::new(&loaded.path);
        // A file that is still being written differs from one look to the next.
        if std::mem::replace(&mut last_look, look.clone()) != look || look == loaded {
            continue;
        }
        loaded = look;
        match tools.current().successor(&loaded.path).await {
            Ok(Some(toolbox)) => drop(tools.toolbox.send_replace(Arc::new(toolbox))),
            Ok(None) => {}
            Err(error) => output::complain(format!(
                "{} The previous one stays in use.",
                cannot_use(Some(&loaded.path), &error)
            )),
        }
    }
}
