//! Takes a store out of its project, in two steps that can each be repeated after a crash.
//!
//! The caller records which copy counts between the two, and lets nothing write meanwhile.

use std::fs;
use std::io;
use std::path::Path;

use shadowlens_platform as platform;

use crate::location::holds_store;
use crate::store::{self, Store};
use crate::{Error, Location, Reader, Result, STORE_DIR, Standing};

/// Copies the store to its new place. All of it is on disk when this returns.
pub fn copy_store(from: &Location, to: &Location) -> Result<()> {
    let (source, target) = (Store::open(from)?, Store::at(to.store_dir()));
    let _writing = source.lock()?;
    source.sweep()?;
    store::remove_folder(&target.dir)?;
    copy_folder(&source.dir, &target.dir, false).map_err(Error::io(&target.dir))?;
    target.remove(".git")?;
    to.mark_folder(&target)?;
    target.dir.parent().map_or(Ok(()), platform::sync_folder).map_err(Error::io(&target.dir))?;
    let (old, new) = (Reader::of(&source)?, Reader::of(&target)?);
    let latest = |reader: &Reader| reader.latest().map(|found| found.map(|snapshot| snapshot.id));
    if old.refs.all()? != new.refs.all()? || latest(&old)? != latest(&new)? {
        return Err(target.damaged("it changed while it was copied"));
    }
    Ok(())
}

/// Removes the store in the project and its mirror, and leaves a pointer.
pub fn remove_old_store(from: &Location, to: &Location) -> Result<()> {
    if to.standing() == Standing::Present && holds_store(&to.root) {
        store::remove_folder(&to.root.join(STORE_DIR))?;
    }
    to.mend_pointer();
    from.mirror().map_or(Ok(()), store::remove_folder)
}

/// Objects are never written in place, so on one disk a link is as good as a copy.
fn copy_folder(from: &Path, to: &Path, holds_objects: bool) -> io::Result<()> {
    platform::private_folder_builder().recursive(true).create(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, target, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
        if kind.is_dir() {
            copy_folder(&source, &target, holds_objects || entry.file_name() == "objects")?;
        } else if kind.is_file() && !(holds_objects && fs::hard_link(&source, &target).is_ok()) {
            copy_file(&source, &target)?;
        }
    }
    platform::sync_folder(to)
}

fn copy_file(source: &Path, target: &Path) -> io::Result<()> {
    // An empty file may be the lock, which some systems let nobody read.
    let mut copy = fs::File::create_new(target)?;
    if source.metadata()?.len() > 0 {
        io::copy(&mut fs::File::open(source)?, &mut copy)?;
    }
    platform::sync_content(&copy)
}
