//! One item for each file, kept in runs that maps share.
//!
//! A copy costs one pointer for each run. What is noted of a run is worked out once, and holds until one of
//! its items is replaced, so a search through all files skips most runs unread.

use std::ops::Index;
use std::sync::Arc;

use crate::tree::FileId;

/// Tests have few files.
const RUN: usize = if cfg!(test) { 2 } else { 64 };

pub trait Noted {
    /// Begins empty, and is filled in when it is first needed.
    type Notes: Default;
}

pub struct PerFile<T: Noted>(Vec<Arc<Run<T>>>);

pub struct Run<T: Noted> {
    first: FileId,
    items: Vec<Arc<T>>,
    pub notes: T::Notes,
}

impl<T: Noted> Run<T> {
    pub fn files(&self) -> impl Iterator<Item = (FileId, &T)> + Clone {
        (self.first..).zip(self.items.iter().map(Arc::as_ref))
    }
}

impl<T: Noted> PerFile<T> {
    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |run| run.first as usize + run.items.len())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<T>> + Clone {
        self.0.iter().flat_map(|run| &run.items)
    }

    pub fn runs(&self) -> &[Arc<Run<T>>] {
        &self.0
    }

    pub fn set(&mut self, file: FileId, item: Arc<T>) {
        let run = &mut self.0[file as usize / RUN];
        if Arc::get_mut(run).is_none() {
            *run = Arc::new(Run { first: run.first, items: run.items.clone(), notes: T::Notes::default() });
        }
        let run = Arc::get_mut(run).expect("it was just copied");
        (run.items[file as usize % RUN], run.notes) = (item, T::Notes::default());
    }

    /// In order: the files whose item is not shared with `other`, which has the same ids.
    pub fn unshared(&self, other: &Self) -> impl Iterator<Item = FileId> {
        let runs = self.0.iter().zip(&other.0).filter(|(own, other)| !Arc::ptr_eq(own, other));
        let pairs = runs.flat_map(|(own, other)| (own.first..).zip(own.items.iter().zip(&other.items)));
        pairs.filter(|(_, (own, other))| !Arc::ptr_eq(own, other)).map(|(file, _)| file)
    }
}

impl<T: Noted> Index<usize> for PerFile<T> {
    type Output = Arc<T>;

    #[inline]
    fn index(&self, file: usize) -> &Arc<T> {
        &self.0[file / RUN].items[file % RUN]
    }
}

impl<T: Noted> From<Vec<Arc<T>>> for PerFile<T> {
    fn from(items: Vec<Arc<T>>) -> Self {
        let (firsts, mut items) = ((0..items.len() as FileId).step_by(RUN), items.into_iter());
        let run =
            |first| Run { first, items: items.by_ref().take(RUN).collect(), notes: T::Notes::default() };
        Self(firsts.map(run).map(Arc::new).collect())
    }
}

impl<T: Noted> Clone for PerFile<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Noted> Default for PerFile<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[cfg(test)]
impl<T: Noted + PartialEq> PartialEq for PerFile<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
