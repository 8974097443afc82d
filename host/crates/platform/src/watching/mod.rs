//! Learning from the system that files changed.

#[cfg(any(not(target_os = "linux"), feature = "cookies"))]
mod cookies;
#[cfg(target_os = "linux")]
mod place;
#[cfg(target_os = "linux")]
mod queue;
mod tripwires;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

#[cfg(any(not(target_os = "linux"), feature = "cookies"))]
pub use cookies::watch_with_cookies;
pub use tripwires::{Tripwires, has_writer};

const COOKIE: &str = ".shadowlens-cookie-";

/// A watcher writes such a file and removes it at once. No snapshot may hold one.
pub fn is_cookie(name: &[u8]) -> bool {
    name.strip_prefix(COOKIE.as_bytes())
        .is_some_and(|number| !number.is_empty() && number.iter().all(u8::is_ascii_digit))
}

pub enum Report<'a> {
    /// It, or anything below it, may have changed.
    Changed(&'a Path),
    /// Reports were lost, so anything may have.
    Lost,
}

pub trait Watcher: Send + Sync {
    /// Comes before each listing of a folder. [`io::ErrorKind::StorageFull`] is the system's limit on watches.
    fn cover(&self, folder: &Path) -> io::Result<()>;

    /// Stops watching other folders, where each is watched apart.
    fn keep_only(&self, _folders: &HashSet<PathBuf>) {}

    /// Hands over the reports that have come.
    fn drain(&self, note: &mut dyn FnMut(Report<'_>));

    /// Drains until every change made so far has been reported. False if that cannot be known.
    fn catch_up(&self, note: &mut dyn FnMut(Report<'_>)) -> bool;
}

/// The best that this system has.
pub fn watch(root: &Path) -> io::Result<Box<dyn Watcher>> {
    cfg_select! {
        target_os = "linux" => Ok(Box::new(queue::Folders::new(root)?)),
        _ => watch_with_cookies(root),
    }
}
