//! What a project's past tells about its files: which are fragile, and which change together.
//! Every figure is a count. `docs/memory.md` says of what.

mod steps;
mod tally;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use shadowlens_api::memory::{Fragile, Mined, Partner};
pub use steps::{Act, Step, Touch, moves};
pub use tally::tally;

const FRAGILE_SETBACKS: u32 = 2;
/// A usual partner was in at least this many of a file's changes, and this share of them.
const MIN_TOGETHER: u32 = 2;
const MIN_PERCENT: u32 = 30;

type FileId = usize;

#[derive(Default)]
struct File {
    path: String,
    /// Positions in `Evidence::changes`.
    changes: Vec<usize>,
    restored: u32,
    reverted: u32,
    reworked: u32,
}

#[derive(Default)]
pub struct Evidence {
    pub mined: Mined,
    files: Vec<File>,
    ids: HashMap<String, FileId>,
    /// The files of each commit, session or checkpoint, oldest first.
    changes: Vec<Vec<FileId>>,
    pairs: OnceLock<Vec<Partner>>,
}

impl Evidence {
    fn id(&mut self, path: &str) -> FileId {
        self.ids.get(path).copied().unwrap_or_else(|| {
            self.files.push(File { path: path.to_owned(), ..File::default() });
            self.ids.insert(path.to_owned(), self.files.len() - 1);
            self.files.len() - 1
        })
    }

    fn rename(&mut self, old: &str, new: &str) {
        if let Some(id) = self.ids.remove(old) {
            new.clone_into(&mut self.files[id].path);
            self.ids.insert(new.to_owned(), id);
        }
    }

    /// Whether there was anything to add.
    fn add_change(&mut self, files: Vec<FileId>) -> bool {
        let is_some = !files.is_empty();
        files.iter().for_each(|id| self.files[*id].changes.push(self.changes.len()));
        self.changes.extend(is_some.then_some(files));
        is_some
    }

    /// Those most often restored or reverted first.
    pub fn fragile(&self) -> Vec<Fragile> {
        let files = self.ids.values().map(|id| &self.files[*id]);
        let mut all =
            Vec::from_iter(files.filter(|it| it.restored + it.reverted + it.reworked >= FRAGILE_SETBACKS));
        all.sort_by_key(|it| (Reverse((it.restored + it.reverted, it.reworked)), &it.path));
        let counts = |&File { ref path, restored, reverted, reworked, .. }| Fragile {
            file: path.clone(),
            restored,
            reverted,
            reworked,
        };
        all.into_iter().map(counts).collect()
    }

    /// The usual partners of these files, apart from themselves. Each is given once, with the file that needs it most.
    pub fn partners(&self, paths: &[String]) -> Vec<Partner> {
        let mut all = Vec::from_iter(
            paths.iter().filter_map(|path| self.ids.get(path)).flat_map(|id| self.partners_of(*id)),
        );
        let share = |it: &Partner, other: &Partner| u64::from(it.together) * u64::from(other.changes);
        all.sort_by(|a, b| share(b, a).cmp(&share(a, b)).then(b.together.cmp(&a.together)));
        let mut given = HashSet::<_>::from_iter(paths.iter().cloned());
        all.retain(|it| given.insert(it.partner.clone()));
        all
    }

    /// Every pair of a file and a usual partner once, those most often together first.
    pub fn pairs(&self) -> &[Partner] {
        self.pairs.get_or_init(|| {
            let mut all = Vec::from_iter(self.ids.values().flat_map(|id| self.partners_of(*id)));
            all.sort_by_cached_key(|it| {
                (Reverse(it.together), it.changes, it.file.clone(), it.partner.clone())
            });
            let mut given = HashSet::new();
            all.retain(|it| {
                !given.contains(&(it.partner.clone(), it.file.clone()))
                    && given.insert((it.file.clone(), it.partner.clone()))
            });
            all
        })
    }

    /// The most frequent first, and of those the most recent.
    fn partners_of(&self, id: FileId) -> Vec<Partner> {
        let (file, mut counts) = (&self.files[id], HashMap::<FileId, (u32, usize)>::new());
        for (other, at) in
            file.changes.iter().flat_map(|at| self.changes[*at].iter().map(move |other| (*other, *at)))
        {
            let (together, last) = counts.entry(other).or_default();
            (*together, *last) = (*together + 1, at);
        }
        let changes = file.changes.len() as u32;
        let is_usual = |together: u32| together >= MIN_TOGETHER && together * 100 >= changes * MIN_PERCENT;
        let mut usual = Vec::from_iter(
            counts.into_iter().filter(|(other, (together, _))| *other != id && is_usual(*together)),
        );
        usual.sort_by_key(|(other, counts)| (Reverse(*counts), *other));
        let partner = |(other, (together, _)): (FileId, _)| Partner {
            file: file.path.clone(),
            partner: self.files[other].path.clone(),
            together,
            changes,
        };
        usual.into_iter().map(partner).collect()
    }
}
