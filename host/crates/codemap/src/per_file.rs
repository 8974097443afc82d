//! One item for each file, kept in runs that maps share.
//!
//! A copy costs one pointer for each run. What is noted of a run is worked out once, and holds until one of
//! its items is replaced, so a search through all files skips most runs unread.

use std::cmp::Ordering;
use std::ops::Index;
use std::sync::Arc;

use crate::numbering::{FileId, GAP};

/// How many files a run begins with. Tests have few.
const RUN: usize = if cfg!(test) { 2 } else { 64 };

/// `Notes` begin empty, and are filled in when they are first needed.
pub struct PerFile<T, Notes = ()>(Vec<Arc<Run<T, Notes>>>);

pub struct Run<T, Notes> {
    /// By id.
    entries: Vec<(FileId, T)>,
    pub notes: Notes,
}

fn run_of(file: FileId) -> usize {
    (file / GAP) as usize / RUN
}

impl<T, Notes> Run<T, Notes> {
    pub fn files(&self) -> impl DoubleEndedIterator<Item = (FileId, &T)> + Clone {
        self.entries.iter().map(|(file, item)| (*file, item))
    }

    #[inline]
    fn position(&self, file: FileId) -> Result<usize, usize> {
        // Where it is until a file before it comes or goes.
        let first_place = (file / GAP) as usize % RUN;
        match self.entries.get(first_place) {
            Some((there, _)) if *there == file => Ok(first_place),
            _ => self.entries.binary_search_by_key(&file, |(there, _)| *there),
        }
    }
}

impl<T, Notes> PerFile<T, Notes> {
    pub fn len(&self) -> usize {
        self.0.iter().map(|run| run.entries.len()).sum()
    }

    #[inline]
    pub fn get(&self, file: FileId) -> Option<&T> {
        let run = self.0.get(run_of(file))?;
        Some(&run.entries[run.position(file).ok()?].1)
    }

    pub fn has(&self, file: FileId) -> bool {
        self.get(file).is_some()
    }

    pub fn entries(&self) -> impl Iterator<Item = (FileId, &T)> + Clone {
        self.0.iter().flat_map(|run| run.files())
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + Clone {
        self.entries().map(|(file, _)| file)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.entries().map(|(_, item)| item)
    }

    pub fn runs(&self) -> &[Arc<Run<T, Notes>>] {
        &self.0
    }

    pub fn map<U, Other: Default>(&self, mut make: impl FnMut(FileId, &T) -> U) -> PerFile<U, Other> {
        let run = |run: &Arc<Run<T, Notes>>| {
            let entries = run.files().map(|(file, item)| (file, make(file, item))).collect();
            Arc::new(Run { entries, notes: Other::default() })
        };
        PerFile(self.0.iter().map(run).collect())
    }

    /// The entries for which `is_before` holds, nearest first, and then the rest. The former must all come first.
    pub fn split(
        &self,
        is_before: impl Fn(&T) -> bool,
    ) -> (impl Iterator<Item = (FileId, &T)>, impl Iterator<Item = (FileId, &T)>) {
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            // Its own first entry, unless it has lost all.
            let first = self.0[middle..high].iter().find_map(|run| run.entries.first());
            if first.is_some_and(|(_, item)| is_before(item)) { low = middle + 1 } else { high = middle }
        }
        let (earlier, later) = self.0.split_at(low);
        let (mixed, earlier) =
            earlier.split_last().map_or((&[][..], earlier), |(run, earlier)| (&run.entries[..], earlier));
        let (before, after) = mixed.split_at(mixed.partition_point(|(_, item)| is_before(item)));
        let before = earlier.iter().flat_map(|run| &run.entries).chain(before).rev();
        let after = after.iter().chain(later.iter().flat_map(|run| &run.entries));
        (before.map(|(file, item)| (*file, item)), after.map(|(file, item)| (*file, item)))
    }

    /// In order: the ids that only one of the two has, and those whose items are not the same.
    pub fn differing(&self, other: &Self, is_same: impl Fn(&T, &T) -> bool) -> Vec<FileId> {
        let mut found = Vec::new();
        for at in 0..self.0.len().max(other.0.len()) {
            let runs = [self, other].map(|all| all.0.get(at));
            if matches!(runs, [Some(own), Some(other)] if Arc::ptr_eq(own, other)) {
                continue;
            }
            let [mut own, mut other] = runs.map(|run| run.map_or(&[][..], |run| &run.entries));
            while let ([(file, item), ..], [(there, other_item), ..]) = (own, other) {
                let order = file.cmp(there);
                found.extend((order.is_ne() || !is_same(item, other_item)).then(|| *file.min(there)));
                own = &own[usize::from(order != Ordering::Greater)..];
                other = &other[usize::from(order != Ordering::Less)..];
            }
            found.extend(own.iter().chain(other).map(|(file, _)| *file));
        }
        found
    }
}

impl<T: ?Sized, Notes> PerFile<Arc<T>, Notes> {
    /// In order: the ids whose item the two do not share.
    pub fn unshared(&self, other: &Self) -> Vec<FileId> {
        self.differing(other, Arc::ptr_eq)
    }
}

impl<T: Clone, Notes: Default> PerFile<T, Notes> {
    pub fn set(&mut self, file: FileId, item: T) {
        let run = self.own_run(file);
        match run.position(file) {
            Ok(at) => run.entries[at].1 = item,
            Err(at) => run.entries.insert(at, (file, item)),
        }
    }

    pub fn remove(&mut self, file: FileId) {
        if self.has(file) {
            self.own_run(file).entries.retain(|(there, _)| *there != file);
        }
    }

    /// Shared with no other, and without its notes.
    fn own_run(&mut self, file: FileId) -> &mut Run<T, Notes> {
        let with = |entries| Arc::new(Run { entries, notes: Notes::default() });
        self.0.resize_with(self.0.len().max(run_of(file) + 1), || with(Vec::new()));
        let run = &mut self.0[run_of(file)];
        if Arc::get_mut(run).is_none() {
            *run = with(run.entries.clone());
        }
        let run = Arc::get_mut(run).expect("it was just copied");
        run.notes = Notes::default();
        run
    }
}

impl<T, Notes> Index<FileId> for PerFile<T, Notes> {
    type Output = T;

    #[inline]
    fn index(&self, file: FileId) -> &T {
        self.get(file).expect("an id is used only with a map that has the file")
    }
}

/// From entries in the order of their ids.
impl<T, Notes: Default> FromIterator<(FileId, T)> for PerFile<T, Notes> {
    fn from_iter<I: IntoIterator<Item = (FileId, T)>>(entries: I) -> Self {
        let mut runs = Vec::new();
        for entry in entries {
            runs.resize_with(run_of(entry.0) + 1, || Vec::with_capacity(RUN));
            runs[run_of(entry.0)].push(entry);
        }
        Self(runs.into_iter().map(|entries| Arc::new(Run { entries, notes: Notes::default() })).collect())
    }
}

impl<T, Notes> Clone for PerFile<T, Notes> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T, Notes> Default for PerFile<T, Notes> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq, Notes> PartialEq for PerFile<T, Notes> {
    fn eq(&self, other: &Self) -> bool {
        self.differing(other, T::eq).is_empty()
    }
}
