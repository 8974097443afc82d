//! Paths that were ignored before a restore brought back older ignore rules. They stay out of snapshots.

use std::collections::BTreeSet;
use std::path::Path;

use gix::bstr::{BString, ByteSlice};

use crate::filter::{Filter, Verdict};
use crate::restore::version_at;
use crate::store::Store;
use crate::{Reader, Result, STORE_DIR, Snapshot, read_if_present, snapshot};

const FILE: &str = "shadowlens-withheld";
pub(crate) const REASON: &str =
    "it was ignored before a restore; to save it, take its line out of .shadowgit.git/shadowlens-withheld";

pub(crate) fn read(root: &Path) -> Result<BTreeSet<BString>> {
    let text = read_if_present(&root.join(STORE_DIR).join(FILE))?.unwrap_or_default();
    Ok(text
        .lines()
        .filter_map(|line| Some(gix::quote::ansi_c::undo(line.trim().as_bstr()).ok()?.0.into_owned()))
        .filter(|it| !it.is_empty())
        .collect())
}

fn write(store: &Store, paths: impl Iterator<Item = BString>) -> Result<()> {
    store.replace(FILE, paths.map(|path| snapshot::quoted(&path) + "\n").collect::<String>().as_bytes())
}

/// Comes before any ignore file changes, so that a crash exposes nothing.
pub(crate) fn hold_all_ignored(store: &Store, root: &Path) -> Result<()> {
    write(
        store,
        Filter::load(root)?
            .survey()?
            .into_iter()
            .filter(|(_, verdict)| !verdict.is_stored())
            .map(|(path, _)| path),
    )
}

/// Lets go of what the rules still ignore, and of what `target` holds byte for byte anyway.
pub(crate) fn release_harmless(store: &Store, root: &Path, target: &Snapshot) -> Result<()> {
    let reader = Reader::of(store)?;
    let exposed =
        Filter::load(root)?.survey()?.into_iter().filter(|(_, verdict)| *verdict == Verdict::Withheld);
    write(
        store,
        exposed.map(|(path, _)| path).filter(|path| !is_in(&reader, target, root, &path.to_str_lossy())),
    )
}

fn is_in(reader: &Reader, target: &Snapshot, root: &Path, path: &str) -> bool {
    let Ok(Some(saved)) = reader.find(target.tree, path) else { return false };
    match std::fs::read_dir(root.join(path)) {
        Ok(mut entries) if !root.join(path).is_symlink() => entries.all(|it| {
            it.is_ok_and(|it| is_in(reader, target, root, &format!("{path}/{}", it.file_name().display())))
        }),
        _ => version_at(&root.join(path)).is_ok_and(|found| found == Some(saved)),
    }
}
