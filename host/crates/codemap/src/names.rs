//! Finds things by a 64-bit hash of their name. A patched index shares the parts that did not change.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

const PARTS: usize = 512;

#[derive(Clone, PartialEq)]
pub struct Names<T>(Vec<Arc<Part<T>>>);

/// Sorted by hash and then by item, with nothing twice.
#[derive(PartialEq)]
struct Part<T> {
    hashes: Box<[u64]>,
    items: Box<[T]>,
}

impl<T: Copy + Ord> Part<T> {
    fn new(mut entries: Vec<(u64, T)>) -> Arc<Self> {
        entries.sort_unstable();
        entries.dedup();
        let (hashes, items) = (entries.iter().map(|entry| entry.0), entries.iter().map(|entry| entry.1));
        Arc::new(Self { hashes: hashes.collect(), items: items.collect() })
    }
}

fn hashed<T>((name, item): (&str, T)) -> (u64, T) {
    (FxBuildHasher.hash_one(name), item)
}

fn part_of(hash: u64) -> usize {
    hash as usize % PARTS
}

impl<T: Copy + Ord> Names<T> {
    pub fn new<'a>(entries: impl Iterator<Item = (&'a str, T)>) -> Self {
        let mut parts = vec![Vec::new(); PARTS];
        entries.map(hashed).for_each(|entry| parts[part_of(entry.0)].push(entry));
        Self(parts.into_iter().map(Part::new).collect())
    }

    /// With the entries `new` in the place of `old`.
    pub fn patched<'a>(
        &self,
        old: impl Iterator<Item = (&'a str, T)>,
        new: impl Iterator<Item = (&'a str, T)>,
    ) -> Self {
        let (old, new) = (BTreeSet::from_iter(old.map(hashed)), BTreeSet::from_iter(new.map(hashed)));
        let mut differing = Vec::from_iter(old.symmetric_difference(&new).copied());
        differing.sort_by_key(|entry| part_of(entry.0));
        let mut parts = self.0.clone();
        for entries in differing.chunk_by(|one, other| part_of(one.0) == part_of(other.0)) {
            let part = &mut parts[part_of(entries[0].0)];
            let known = part.hashes.iter().copied().zip(part.items.iter().copied());
            let kept = known.filter(|entry| entries.binary_search(entry).is_err());
            *part =
                Part::new(kept.chain(entries.iter().copied().filter(|entry| new.contains(entry))).collect());
        }
        Self(parts)
    }

    pub fn get(&self, name: &str) -> &[T] {
        let (hash, ()) = hashed((name, ()));
        let Part { hashes, items } = &*self.0[part_of(hash)];
        let first = hashes.partition_point(|listed| *listed < hash);
        &items[first..][..hashes[first..].partition_point(|listed| *listed == hash)]
    }
}
