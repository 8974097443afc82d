//! Paths that a restore must not expose: what was ignored or purged before it brought back older
//! ignore rules, and what only its owner could read when it removed it.

use std::collections::BTreeSet;
use std::path::Path;

use gix::bstr::{BString, ByteSlice};
use shadowlens_api::text::quote_path;
use shadowlens_platform as platform;

use crate::filter::Filter;
use crate::restore::version_at;
use crate::store::Store;
use crate::{Change, Location, Reader, Result, Snapshot, read_if_present};

pub(crate) const REASON: &str = "it was ignored before a restore; to save it, take its line out of shadowlens-withheld in the history's folder";

/// A file of the store, with a quoted path on each line.
#[derive(Clone, Copy)]
pub(crate) struct PathList(pub &'static str);

pub(crate) const WITHHELD: PathList = PathList("shadowlens-withheld");
pub(crate) const PURGED: PathList = PathList("shadowlens-purged");
pub(crate) const PRIVATE: PathList = PathList("shadowlens-private");

impl PathList {
    pub fn read(self, store_dir: &Path) -> Result<BTreeSet<BString>> {
        let text = read_if_present(&store_dir.join(self.0))?.unwrap_or_default();
        let paths = text
            .lines()
            .filter_map(|line| Some(gix::quote::ansi_c::undo(line.trim().as_bstr()).ok()?.0.into_owned()));
        Ok(paths.filter(|it| !it.is_empty()).collect())
    }

    pub fn write(self, store: &Store, paths: &BTreeSet<BString>) -> Result<()> {
        store.replace(self.0, paths.iter().map(|path| quote_path(path) + "\n").collect::<String>().as_bytes())
    }

    pub fn add(self, store: &Store, paths: impl IntoIterator<Item = BString>) -> Result<()> {
        let (known, new) = (self.read(&store.dir)?, BTreeSet::from_iter(paths));
        if new.is_subset(&known) { Ok(()) } else { self.write(store, &(&known | &new)) }
    }
}

/// Comes before any ignore file changes, so that a crash exposes nothing.
pub(crate) fn hold_all_ignored(store: &Store, location: &Location) -> Result<()> {
    let ignored = Filter::load(location)?
        .survey()?
        .into_iter()
        .filter(|(_, verdict)| !verdict.is_stored())
        .map(|(path, _)| path);
    WITHHELD.add(store, ignored.chain(PURGED.read(&store.dir)?))
}

/// Keeps only what would now let in a file that `target` does not hold byte for byte anyway. Returns those.
pub(crate) fn release_harmless(store: &Store, location: &Location, target: &Snapshot) -> Result<Vec<String>> {
    // What they kept out is held by now.
    crate::remembered::Remembered::read(&store.dir)?.forget_missing(store, &location.root)?;
    let (reader, mut filter) = (Reader::of(store)?, Filter::load(location)?);
    let (held, mut exposing) = (std::mem::take(&mut filter.withheld), BTreeSet::new());
    for (file, _) in filter.survey()?.into_iter().filter(|(_, verdict)| verdict.is_stored()) {
        let mut above = file.find_iter("/").chain([file.len()]).map(|end| &file[..end]);
        let Some(entry) = above.find(|path| held.contains(*path)).filter(|path| !exposing.contains(*path))
        else {
            continue;
        };
        let saved = reader.find(target.tree, &file)?;
        if saved.is_none() || version_at(&location.root.join(file.to_path_lossy())).ok().flatten() != saved {
            exposing.insert(BString::from(entry));
        }
    }
    WITHHELD.write(store, &(&exposing | &PURGED.read(&store.dir)?))?;
    Ok(exposing.iter().map(ToString::to_string).collect())
}

/// Notes which of the files that are about to go, and of their folders, others cannot read.
pub(crate) fn note_private<'a>(
    store: &Store,
    root: &Path,
    changes: impl Iterator<Item = &'a Change>,
) -> Result<()> {
    let removed = changes.filter(|change| change.after.is_none()).map(|change| &change.path);
    let paths = BTreeSet::from_iter(
        removed.flat_map(|path| path.find_iter("/").chain([path.len()]).map(|end| &path[..end])),
    );
    let is_private = |found| platform::is_private(&found);
    PRIVATE.add(
        store,
        paths
            .into_iter()
            .filter(|it| root.join(it.to_path_lossy()).symlink_metadata().is_ok_and(is_private))
            .map(BString::from),
    )
}
