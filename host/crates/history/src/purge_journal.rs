//! The last steps of a purge, written down first so that the next writer finishes them after a kill.
//!
//! Invariant: the refs are moved before any other snapshot is taken, and the log of `HEAD` is
//! rewritten before any object goes.

use std::collections::{BTreeMap, HashMap};

use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::purge::{REWRITTEN, with_new_ids};
use crate::store::Store;
use crate::{Error, History, Reader, Result, index, read_if_present, refs};

/// After the version, a hash and a ref on each line. With no ref, only the repack is left to do.
const FILE: &str = "shadowlens-purging";
const VERSION: &str = "1";

type Tips = BTreeMap<String, ObjectId>;

/// The refs that the purge is to leave. Their objects are on disk.
pub(crate) fn write(store: &Store, wanted: &Tips) -> Result<()> {
    let lines: String = wanted.iter().map(|(name, tip)| format!("{tip} {name}\n")).collect();
    store.replace(FILE, format!("{VERSION}\n{lines}").as_bytes())
}

fn read(store: &Store) -> Result<Option<Tips>> {
    let Some(text) = read_if_present(&store.dir.join(FILE))? else { return Ok(None) };
    let mut lines = text.lines();
    if let Some(found) = lines.next().filter(|found| *found != VERSION.as_bytes()) {
        return Err(Error::NewerFormat { store: store.dir.clone(), found: found.as_bstr().to_string() });
    }
    let tips = lines.filter_map(hash_and_rest).map(|(tip, name)| (name.as_bstr().to_string(), tip));
    Ok(Some(tips.collect()))
}

fn hash_and_rest(line: &[u8]) -> Option<(ObjectId, &[u8])> {
    let (hash, rest) = line.split_once_str(" ")?;
    Some((ObjectId::from_hex(hash).ok()?, rest))
}

/// Makes the rewritten snapshots the history. Returns whether a purge is under way.
pub(crate) fn move_refs(store: &Store) -> Result<bool> {
    let Some(wanted) = read(store)? else { return Ok(false) };
    let pairs = read_if_present(&store.dir.join(REWRITTEN))?.unwrap_or_default();
    let pairs = pairs.lines().filter_map(hash_and_rest);
    let new_ids: HashMap<_, _> =
        pairs.filter_map(|(old, new)| Some((old, ObjectId::from_hex(new).ok()?))).collect();
    let reader = Reader::of(store)?;
    if wanted.is_empty() {
        return Ok(true);
    }
    if still_fits(&reader, &wanted, &new_ids)? {
        reader.refs.replace_all(&wanted)?;
        rewrite_log(store, &new_ids)?;
        if let Some(head) = reader.head()? {
            // A shared index may still name the file.
            index::write(store, &index::load(store, &reader, head.tree)?)?;
        }
    }
    write(store, &Tips::new()).map(|()| true)
}

/// False if a program that knows no journal has saved snapshots or repacked since.
fn still_fits(reader: &Reader, wanted: &Tips, new_ids: &HashMap<ObjectId, ObjectId>) -> Result<bool> {
    let is_wanted = |tip: &ObjectId| wanted.values().any(|wanted| wanted == tip);
    let is_covered = |(name, tip): (&String, &ObjectId)| {
        name == refs::ATTACHMENTS || is_wanted(tip) || new_ids.get(tip).is_some_and(is_wanted)
    };
    Ok(reader.refs.all()?.iter().all(is_covered) && wanted.values().all(|tip| reader.commit(*tip).is_ok()))
}

/// The log is the one place left that names the old snapshots.
fn rewrite_log(store: &Store, new_ids: &HashMap<ObjectId, ObjectId>) -> Result<()> {
    let log = read_if_present(&store.dir.join("logs/HEAD"))?.unwrap_or_default();
    let ours = log.lines_with_terminator().filter(|line| line.contains_str(" Shadowlens <> "));
    let log: String = ours.map(|line| with_new_ids(&line.to_str_lossy(), new_ids)).collect();
    std::fs::remove_dir_all(store.dir.join("logs/refs")).ok();
    store.replace("logs/HEAD", log.as_bytes())
}

impl History {
    /// The step after [`move_refs`].
    pub(crate) fn drop_purged_objects(&self, store: &Store) -> Result<()> {
        self.repacker()?.repack_now()?;
        store.remove(FILE)
    }
}
