//! A project's recent maps. Each new one is made from the last, and one is cached on disk.
//!
//! Invariant: two questions about one tree make its map once, and a question about another tree
//! waits for neither. Only the first map is waited for, since all others are made from it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use shadowlens_api::projects::Stage;
use shadowlens_codemap::{CodeMap, Comparison, Edit, Sources};
use shadowlens_history::ObjectId;
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;

use super::draft::{Drafts, Need};
use super::map_cache;
use super::sources::{Blobs, Counted, FolderFiles};
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Forget, Origin, Project, progress};

/// Maps share what did not change, so a few cost little more than one.
const KEPT: usize = 4;
/// A project that nobody asks about gives its memory back.
const FORGET_AFTER: Duration = Duration::from_secs(30 * 60);
/// The cache is written again once this many files have been read since.
const STALE_EDITS: usize = 200;

pub type Trees = (Option<ObjectId>, ObjectId);
type TreeMap = (ObjectId, Arc<CodeMap>);
type Shelf = Mutex<Arc<Kept>>;

/// Each project's maps, by its cache, so that a worktree shares the memory of its main checkout's.
static SHELVES: Mutex<BTreeMap<PathBuf, Weak<Shelf>>> = Mutex::new(BTreeMap::new());

pub struct Maps {
    project: Listing,
    /// `None` if there is to be none, or the state folder has no room. A cache may always be missing.
    cache: Option<PathBuf>,
    /// A worktree starts from its main checkout's, and reads only the files whose content differs.
    cache_of_main: Option<PathBuf>,
    /// Replaced whole when all is forgotten, so that a map still in the making cannot bring anything back.
    kept: Arc<Shelf>,
    /// The one reading of a folder that is not tracked.
    checkout: Mutex<Option<(Arc<CodeMap>, Arc<FolderFiles>)>>,
}

#[derive(Default)]
struct Kept {
    /// Set once the cache has been read.
    loaded: OnceLock<()>,
    /// Held while a map is made from nothing.
    making_first: Mutex<()>,
    /// Never waited for, so that a question about another tree is not held up.
    drafts: Mutex<Drafts>,
    /// Never held while a map is made.
    lists: Mutex<Lists>,
}

#[derive(Default)]
struct Lists {
    /// The last used last.
    maps: Vec<TreeMap>,
    /// Whoever makes a tree's map holds its lock.
    making: Vec<(ObjectId, Arc<Mutex<()>>)>,
    worktree: Option<Arc<CodeMap>>,
    /// The last one, since a check and a Lens ask about one range several times.
    compared: Option<(Trees, Arc<Comparison>)>,
    used: Option<Instant>,
    uncached_edits: usize,
}

impl Lists {
    fn find(&mut self, tree: ObjectId) -> Option<Arc<CodeMap>> {
        let at = self.maps.iter().position(|(known, _)| *known == tree)?;
        self.maps[at..].rotate_left(1);
        self.maps.last().map(|(_, map)| map.clone())
    }

    fn turn_to_make(&mut self, tree: ObjectId) -> Arc<Mutex<()>> {
        self.making.retain(|(_, turn)| Arc::strong_count(turn) > 1);
        let known = self.making.iter().find(|(known, _)| *known == tree).map(|(_, turn)| turn.clone());
        known.unwrap_or_else(|| self.making.push_mut((tree, Arc::default())).1.clone())
    }
}

impl Kept {
    /// `make` is given the last map, and gives the new one with the number of files that it read.
    fn find_or_make(
        &self,
        tree: ObjectId,
        make: impl FnOnce(Option<TreeMap>) -> Result<(Arc<CodeMap>, usize)>,
    ) -> Result<Arc<CodeMap>> {
        let turn = lock(&self.lists).turn_to_make(tree);
        let _making = lock(&turn);
        let is_first = || lock(&self.lists).maps.is_empty();
        let _first = is_first().then(|| lock(&self.making_first)).filter(|_| is_first());
        let mut lists = lock(&self.lists);
        lists.used = Some(Instant::now());
        if let Some(map) = lists.find(tree) {
            return Ok(map);
        }
        let last = lists.maps.last().cloned();
        drop(lists);

        let (map, edits) = make(last)?;
        let mut lists = lock(&self.lists);
        lists.uncached_edits += edits;
        lists.maps.push((tree, map.clone()));
        let oldest = (lists.maps.len() > KEPT).then(|| lists.maps.remove(0));
        // Freeing a map takes time too.
        drop(lists);
        drop(oldest);
        Ok(map)
    }
}

impl Maps {
    pub fn new(home: &Home, project: &Listing, origin: &Origin) -> Self {
        let folder = matches!(origin, Origin::Tracked).then(|| home.folder("maps").ok()).flatten();
        let [cache, cache_of_main] =
            [project.key(), project.memory_key()].map(|key| Some(folder.as_ref()?.join(key)));
        let kept = Arc::default();
        lock(&SHELVES).extend(cache.clone().map(|cache| (cache, Arc::downgrade(&kept))));
        Self { project: project.clone(), cache, cache_of_main, kept, checkout: Mutex::default() }
    }

    fn kept(&self) -> Arc<Kept> {
        lock(&self.kept).clone()
    }

    fn caches(&self) -> impl Iterator<Item = &Path> {
        self.cache.iter().chain(&self.cache_of_main).map(PathBuf::as_path)
    }

    fn last_of_main(&self) -> Option<TreeMap> {
        let shelf = lock(&SHELVES).get(self.cache_of_main.as_ref()?)?.upgrade()?;
        let kept = lock(&shelf).clone();
        lock(&kept.lists).maps.last().cloned()
    }

    /// Whether the next map must be made from nothing.
    pub fn is_cold(&self) -> bool {
        let has_none = lock(&self.kept().lists).maps.is_empty();
        has_none && self.last_of_main().is_none() && !self.caches().any(Path::exists)
    }

    fn loaded(&self) -> Arc<Kept> {
        let kept = self.kept();
        kept.loaded.get_or_init(|| {
            let load = |cache: &Option<PathBuf>| map_cache::load(cache.as_ref()?);
            let of_main = || self.last_of_main().or_else(|| load(&self.cache_of_main));
            let cached =
                load(&self.cache).or_else(|| (self.cache != self.cache_of_main).then(of_main).flatten());
            lock(&kept.lists).maps.extend(cached);
        });
        kept
    }

    /// Reads the cache meanwhile, if that is still to do. After a start, `work` waits for a full scan.
    pub fn loading_beside<T>(&self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            if self.kept().loaded.get().is_none() {
                scope.spawn(|| self.loaded());
            }
            work()
        })
    }

    /// Starts on the map of the files as they are, if the last map is at hand.
    pub(super) fn draft(&self, project: &Project, need: Need) {
        let kept = self.kept();
        let last = lock(&kept.lists).maps.last().cloned();
        if let (Some(last), Ok(mut drafts)) = (last, kept.drafts.try_lock()) {
            drafts.start(project, last, need);
        }
    }

    /// `None` is the empty tree.
    pub fn of_tree(&self, tree: Option<ObjectId>, blobs: &Blobs) -> Result<Arc<CodeMap>> {
        let Some(tree) = tree else { return Ok(Arc::default()) };
        let kept = self.loaded();
        kept.find_or_make(tree, |last| {
            if let Some(drafted) =
                kept.drafts.try_lock().ok().and_then(|mut drafts| drafts.map_of(tree, blobs))
            {
                return Ok(drafted);
            }
            let (known, last) = last.map_or((None, Arc::default()), |(known, map)| (Some(known), map));
            // That tree is not in this history if the map is another checkout's, or the history was replaced.
            let edits = blobs.edits(known, Some(tree)).or_else(|_| {
                let files = blobs.edits(None, Some(tree))?.into_iter();
                Result::Ok(
                    last.edits_towards(&files.filter_map(|file| Some((file.path, file.content?))).collect()),
                )
            })?;
            let _span = tracing::debug_span!("map", edits = edits.len()).entered();
            Ok((if edits.is_empty() { last } else { self.update(&last, &edits, blobs)? }, edits.len()))
        })
    }

    fn update(&self, last: &CodeMap, edits: &[Edit], sources: &dyn Sources) -> Result<Arc<CodeMap>> {
        let total = edits.iter().filter(|edit| edit.content.is_some()).count() as u64;
        let count = progress::count(Stage::Mapping, &self.project, Some(total));
        Ok(Arc::new(last.update(edits, &Counted(sources, &count))?))
    }

    pub fn compare(&self, trees: Trees, blobs: &Blobs) -> Result<Arc<Comparison>> {
        let kept = self.kept();
        let known = lock(&kept.lists).compared.clone();
        if let Some((_, comparison)) = known.filter(|(known, _)| *known == trees) {
            return Ok(comparison);
        }
        // A session's base is kept, but its head is nearer to the last head.
        if lock(&kept.lists).maps.iter().any(|(tree, _)| Some(*tree) == trees.0) {
            self.of_tree(Some(trees.1), blobs)?;
        }
        let base = self.of_tree(trees.0, blobs)?;
        let comparison = Arc::new(Comparison::new(base, self.of_tree(Some(trees.1), blobs)?, blobs)?);
        lock(&kept.lists).compared = Some((trees, comparison.clone()));
        Ok(comparison)
    }

    pub fn of_worktree(&self, files: &FolderFiles) -> Result<Arc<CodeMap>> {
        let kept = self.kept();
        let lists = lock(&kept.lists);
        let last =
            lists.worktree.as_ref().or(lists.maps.last().map(|(_, map)| map)).cloned().unwrap_or_default();
        drop(lists);
        let map = self.update(&last, &last.edits_towards(&files.mapped), files)?;
        let mut lists = lock(&kept.lists);
        (lists.worktree, lists.used) = (Some(map.clone()), Some(Instant::now()));
        Ok(map)
    }

    /// The folder is read once, so that all answers of one check agree.
    pub fn of_checkout(
        &self,
        read: impl FnOnce() -> Result<FolderFiles>,
    ) -> Result<(Arc<CodeMap>, Arc<FolderFiles>)> {
        let mut checkout = lock(&self.checkout);
        if let Some(known) = &*checkout {
            return Ok(known.clone());
        }
        let files = read()?;
        Ok(checkout.insert((self.of_worktree(&files)?, Arc::new(files))).clone())
    }
}

impl Feature for Maps {
    /// The check at the turn's end then has only the turn's edits to map.
    fn prepare(&self, project: &Project) {
        let _ = project
            .view()
            .and_then(|view| self.of_tree(Some(view.latest().tree), &Blobs::new(view.reader.clone())));
    }

    fn on_checkpoint(&self, project: &Project) {
        self.draft(project, Need::Comparison);
    }

    fn tidy(&self, is_last: bool) {
        shadowlens_codemap::end_idle_workers();
        let kept = self.kept();
        kept.drafts.try_lock().iter_mut().for_each(|drafts| drafts.drop_last());
        let mut lists = lock(&kept.lists);
        let is_done = is_last || lists.used.is_some_and(|at| at.elapsed() > FORGET_AFTER);
        let is_due = lists.uncached_edits >= if is_done { 1 } else { STALE_EDITS };
        let newest = lists.maps.last().filter(|_| is_due).cloned();
        if is_due {
            lists.uncached_edits = 0;
        }
        drop(lists);
        if is_done {
            *lock(&self.kept) = Arc::default();
        }
        newest.zip(self.cache.as_ref()).and_then(|((tree, map), cache)| map_cache::save(cache, tree, &map));
    }

    fn forget(&self, _: Forget) -> Result<()> {
        *lock(&self.kept) = Arc::default();
        self.cache.iter().for_each(|file| _ = std::fs::remove_file(file));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_does_not_wait_for_the_making_of_another() {
        let (kept, [slow, quick]) = (Arc::new(Kept::default()), [[1; 20], [2; 20]].map(ObjectId::from));
        kept.find_or_make([0; 20].into(), |_| Ok(Default::default())).unwrap();
        let made = kept.find_or_make(slow, |_| {
            let (other, (send, receive)) = (kept.clone(), std::sync::mpsc::channel());
            std::thread::spawn(move || {
                send.send(other.find_or_make(quick, |_| Ok(Default::default())).is_ok())
            });
            assert_eq!(receive.recv_timeout(Duration::from_secs(60)), Ok(true));
            Ok(Default::default())
        });
        let again = kept.find_or_make(slow, |_| panic!("it was made twice"));
        assert!(Arc::ptr_eq(&made.unwrap(), &again.unwrap()));
    }

    #[test]
    fn a_worktree_starts_from_the_map_that_its_main_checkout_has_in_memory() {
        let state = tempfile::tempdir().unwrap();
        let home = Home::open(state.path()).unwrap();
        let maps = |listing: &Listing| Maps::new(&home, listing, &Origin::Tracked);
        let listing = |path: &str| Listing::new("shop", path);
        let main = maps(&listing("/shop"));
        let worktree = || maps(&Listing { shared_memory: Some(main.project.key()), ..listing("/feature") });
        assert!(worktree().is_cold());

        let map = main.kept().find_or_make([1; 20].into(), |_| Ok(Default::default())).unwrap();
        assert!(!worktree().is_cold() && maps(&listing("/other")).is_cold());
        assert!(Arc::ptr_eq(&lock(&worktree().loaded().lists).maps[0].1, &map));
        main.forget(Forget::Contents).unwrap();
        assert!(worktree().is_cold());
    }

    #[test]
    fn of_trees_asked_about_at_once_only_one_is_mapped_from_nothing() {
        let (kept, from_nothing) = (Kept::default(), Mutex::new(0));
        let make = |last: Option<TreeMap>| {
            *lock(&from_nothing) += usize::from(last.is_none());
            std::thread::sleep(Duration::from_millis(50));
            Ok(Default::default())
        };
        std::thread::scope(|scope| {
            for number in 0..8 {
                let kept = &kept;
                scope.spawn(move || kept.find_or_make([number; 20].into(), make).is_ok());
            }
        });
        assert_eq!(*lock(&from_nothing), 1);
    }
}
