//! Keeps a store's packs open between readers, since mapping them anew is most of a short read.
//!
//! Invariant: they are shared only while the folder holds the very same files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use gix::odb::Handle;

use crate::HASH;

/// Each file's name, size and time of change.
type Listing = BTreeMap<OsString, (u64, SystemTime)>;

/// By the folder of the objects.
static OPEN: Mutex<BTreeMap<PathBuf, (Listing, Handle)>> = Mutex::new(BTreeMap::new());

pub(crate) fn objects_at(folder: PathBuf) -> io::Result<Handle> {
    // Windows cannot delete a file that is mapped.
    let Some(now) = cfg!(unix).then(|| listing(&folder).ok()).flatten() else {
        return gix::odb::at(folder, HASH);
    };
    let open = || OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, objects)) = open().get(&folder).filter(|(then, _)| *then == now) {
        return Ok(objects.clone());
    }
    let objects = gix::odb::at(&folder, HASH)?;
    open().insert(folder, (now, objects.clone()));
    Ok(objects)
}

/// A pack that was deleted takes up the disk until then.
pub fn close_idle_packs() {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

fn listing(objects: &Path) -> io::Result<Listing> {
    let entry = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry?;
        let found = entry.metadata()?;
        Ok((entry.file_name(), (found.len(), found.modified()?)))
    };
    std::fs::read_dir(objects.join("pack"))?.map(entry).collect()
}
