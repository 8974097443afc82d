//! The ids of files.
//!
//! Invariant: ids are in the order of the paths, so whatever is sorted by id is sorted the same in a map that was
//! built from nothing. They are far apart, so a file keeps its id when others come and go.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::per_file::PerFile;

pub type FileId = u32;
pub type Paths = PerFile<Arc<str>>;

/// Between the ids that a map begins with. Tests should run out of room often.
pub const GAP: FileId = if cfg!(test) { 4 } else { 1024 };
/// How far apart files that must move end up: the more they are, the longer that room has to last.
const SPREAD: [FileId; 2] = if cfg!(test) { [2, 3] } else { [8, 128] };

/// Those of a map that is built from nothing, from the file at this position on.
pub fn first_ids(position: u32) -> impl Iterator<Item = FileId> {
    (position..).map(|position| position * GAP + GAP / 2)
}

fn came_lately(file: FileId) -> bool {
    file % GAP != GAP / 2
}

/// Gives each of `coming`, which are sorted, an id between its neighbours'. Where there is none, neighbours move.
pub fn place(paths: &mut Paths, mut coming: &[&str]) {
    while let Some(first) = coming.first() {
        let (earlier, later) = paths.split(|path| **path < **first);
        let (mut earlier, mut later) = (earlier.peekable(), later.peekable());
        let together = coming.partition_point(|path| later.peek().is_none_or(|(_, next)| **path < ***next));
        let mut placed = VecDeque::from_iter(coming[..together].iter().copied().map(Arc::from));
        let mut moved = Vec::new();
        let ids = loop {
            let low = earlier.peek().map(|(file, _)| *file);
            let Some(&(high, _)) = later.peek() else {
                break Vec::from_iter(first_ids(low.map_or(0, |low| low / GAP + 1)).take(placed.len()));
            };
            let (low, count) = (low.unwrap_or(0), placed.len() as FileId);
            let step = (high - low) / (count + 1);
            let least = if moved.is_empty() { 1 } else { count.clamp(SPREAD[0], SPREAD[1]) };
            if step >= least {
                // Names in a series, such as those of migrations, go on away from the last.
                let near = (step / 8).max(1);
                break match [count == 1, came_lately(low), came_lately(high)] {
                    [true, true, false] => vec![low + near],
                    [true, false, true] => vec![high - near],
                    _ => (1..=count).map(|at| low + at * step).collect(),
                };
            }
            // Little rests on a file that came lately, so those move first.
            if let Some((file, path)) = earlier.next_if(|(file, _)| came_lately(*file)) {
                placed.push_front(path.clone());
                moved.push(file);
            } else if let Some((file, path)) = later.next() {
                placed.push_back(path.clone());
                moved.push(file);
            }
        };
        drop((earlier, later));
        moved.into_iter().for_each(|file| paths.remove(file));
        ids.into_iter().zip(placed).for_each(|(file, path)| paths.set(file, path));
        coming = &coming[together..];
    }
}

/// The files that one map has and the next lacks, and the other way round. One that got a new id is in both.
#[derive(Default)]
pub struct Shift {
    pub gone: Vec<FileId>,
    pub come: Vec<FileId>,
}

impl Shift {
    pub fn between(old: &Paths, new: &Paths) -> Self {
        let differing = old.differing(new, Arc::eq);
        let [gone, come] =
            [old, new].map(|paths| differing.iter().copied().filter(|file| paths.has(*file)).collect());
        Self { gone, come }
    }

    pub fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.come.is_empty()
    }

    pub fn is_gone(&self, file: FileId) -> bool {
        self.gone.binary_search(&file).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn ids_stay_in_the_order_of_the_paths() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut paths, mut wanted) = (Paths::default(), BTreeSet::new());
            for _ in 0..30 {
                for file in Vec::from_iter(paths.ids().filter(|_| random.u8(..8) == 0)) {
                    wanted.remove(&*paths[file]);
                    paths.remove(file);
                }
                let names = (0..random.usize(..6)).map(|_| format!("{:03}", random.u16(..500)));
                let coming = BTreeSet::from_iter(names.filter(|name| wanted.insert(name.clone())));
                place(&mut paths, &Vec::from_iter(coming.iter().map(String::as_str)));
                assert!(paths.iter().map(|path| &**path).eq(&wanted), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_file_that_finds_room_moves_no_other() {
        let old = Paths::from_iter(first_ids(0).zip(["a", "c", "e"].map(Arc::from)));
        let mut new = old.clone();
        place(&mut new, &["b", "d", "f"]);
        let Shift { gone, come } = Shift::between(&old, &new);
        assert_eq!((gone, come), (vec![], vec![4, 8, 14]));
    }
}
