//! A project's recent maps. Each new one is made from the last, and one is cached on disk.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use shadowlens_codemap::{CodeMap, Comparison};
use shadowlens_history::ObjectId;
use shadowlens_home::endpoint::Build;
use shadowlens_home::projects::Listing;
use shadowlens_home::{Home, files};

use crate::failure::{Failure, Result};
use crate::lock;
use crate::sources::{Blobs, FolderFiles};

/// Maps share what did not change, so a few cost little more than one.
const KEPT: usize = 4;
/// A project that nobody asks about gives its memory back.
const FORGET_AFTER: Duration = Duration::from_secs(30 * 60);
/// The cache is written again once this many files have been read since.
const STALE_EDITS: usize = 200;

type Trees = (Option<ObjectId>, ObjectId);

pub struct Maps {
    /// `None` if the state folder has no room for one. A cache may always be missing.
    cache: Option<PathBuf>,
    /// Held while a map is made, so that two questions do not both make it.
    kept: Mutex<Kept>,
    /// The last one, since a check and a Lens ask about one range several times.
    compared: Mutex<Option<(Trees, Arc<Comparison>)>>,
}

#[derive(Default)]
struct Kept {
    /// By tree, the last used last.
    maps: Vec<(ObjectId, Arc<CodeMap>)>,
    worktree: Option<Arc<CodeMap>>,
    used: Option<Instant>,
    uncached_edits: usize,
}

impl Maps {
    pub fn new(home: &Home, project: &Listing) -> Self {
        let cache = home.folder("maps").ok().map(|folder| folder.join(project.key()));
        Self { cache, kept: Mutex::default(), compared: Mutex::default() }
    }

    /// `None` is the empty tree.
    pub fn of_tree(&self, tree: Option<ObjectId>, blobs: &Blobs) -> Result<Arc<CodeMap>> {
        let Some(tree) = tree else { return Ok(Arc::default()) };
        let mut kept = lock(&self.kept);
        if kept.used.replace(Instant::now()).is_none() {
            kept.maps.extend(self.load());
        }
        let map = match kept.maps.iter().position(|(known, _)| *known == tree) {
            Some(at) => kept.maps.remove(at).1,
            None => {
                // The last map's tree is gone if the history was replaced.
                let from_last = kept.maps.last().and_then(|(known, map)| {
                    Some((map.clone(), blobs.edits(Some(*known), Some(tree)).ok()?))
                });
                let (last, edits) = from_last
                    .map_or_else(|| blobs.edits(None, Some(tree)).map(|all| (Arc::default(), all)), Ok)?;
                kept.uncached_edits += edits.len();
                if edits.is_empty() {
                    last
                } else {
                    Arc::new(last.update(&edits, blobs).map_err(Failure::internal)?)
                }
            }
        };
        if kept.maps.len() >= KEPT {
            kept.maps.remove(0);
        }
        kept.maps.push((tree, map.clone()));
        Ok(map)
    }

    pub fn compared(
        &self,
        trees: Trees,
        compare: impl FnOnce() -> Result<Comparison>,
    ) -> Result<Arc<Comparison>> {
        let known = lock(&self.compared).clone().filter(|(known, _)| *known == trees);
        let comparison = known.map_or_else(|| compare().map(Arc::new), |(_, known)| Ok(known))?;
        *lock(&self.compared) = Some((trees, comparison.clone()));
        Ok(comparison)
    }

    pub fn of_worktree(&self, files: &FolderFiles) -> Result<Arc<CodeMap>> {
        let mut kept = lock(&self.kept);
        let last =
            kept.worktree.as_ref().or(kept.maps.last().map(|(_, map)| map)).cloned().unwrap_or_default();
        let map =
            Arc::new(last.update(&last.edits_towards(&files.mapped), files).map_err(Failure::internal)?);
        (kept.worktree, kept.used) = (Some(map.clone()), Some(Instant::now()));
        Ok(map)
    }

    /// Leaves no trace of what the maps held.
    pub fn discard(&self) {
        *lock(&self.kept) = Kept::default();
        *lock(&self.compared) = None;
        self.cache.iter().for_each(|file| _ = std::fs::remove_file(file));
    }

    /// Called now and then, and with `is_last` before the engine stops.
    pub fn tidy(&self, is_last: bool) {
        let Ok(mut kept) = self.kept.try_lock() else { return };
        let is_done = is_last || kept.used.is_some_and(|at| at.elapsed() > FORGET_AFTER);
        let is_due = kept.uncached_edits >= if is_done { 1 } else { STALE_EDITS };
        let newest = kept.maps.last().filter(|_| is_due).cloned();
        if is_done {
            (*kept, *lock(&self.compared)) = Default::default();
        } else if is_due {
            kept.uncached_edits = 0;
        }
        drop(kept);
        newest.and_then(|(tree, map)| self.save(tree, &map));
    }

    /// The file is a checksum, the build that wrote it, the tree and the map.
    fn save(&self, tree: ObjectId, map: &CodeMap) -> Option<()> {
        let content = [&build()?, tree.as_bytes(), &map.encode()?].concat();
        files::replace(
            self.cache.as_ref()?,
            &[&crc32fast::hash(&content).to_le_bytes(), &content[..]].concat(),
        )
        .ok()
    }

    fn load(&self) -> Option<(ObjectId, Arc<CodeMap>)> {
        let bytes = std::fs::read(self.cache.as_ref()?).ok()?;
        let (_, content) = bytes
            .split_first_chunk()
            .filter(|(sum, content)| u32::from_le_bytes(**sum) == crc32fast::hash(content))?;
        let (tree, map) = content.strip_prefix(&build()?[..])?.split_first_chunk::<20>()?;
        Some(((*tree).into(), Arc::new(CodeMap::decode(map)?)))
    }
}

fn build() -> Option<Vec<u8>> {
    serde_json::to_vec(Build::of_this_process()).ok()
}
