//! Finds things by the hash of their name. A patched index shares the parts that did not change.

use std::collections::BTreeSet;
use std::sync::Arc;

const PARTS: usize = 1024;

/// Each part is sorted, and has nothing twice.
#[derive(PartialEq)]
pub struct Names<T>(Vec<Arc<Vec<(u32, T)>>>);

/// A Rust field is looked up with a dot before its name.
pub fn name_key(name: &str) -> u32 {
    crate::link::extension_key(name.trim_start_matches('.'))
}

fn part_of(key: u32) -> usize {
    key as usize % PARTS
}

impl<T: Copy + Ord> Names<T> {
    pub fn new(entries: impl Iterator<Item = (u32, T)>) -> Self {
        let mut parts = vec![Vec::new(); PARTS];
        entries.for_each(|entry| parts[part_of(entry.0)].push(entry));
        let finish = |mut part: Vec<_>| {
            part.sort_unstable();
            part.dedup();
            part.shrink_to_fit();
            Arc::new(part)
        };
        Self(parts.into_iter().map(finish).collect())
    }

    /// With the entries `new` in the place of `old`.
    pub fn patched(&self, old: impl Iterator<Item = (u32, T)>, new: impl Iterator<Item = (u32, T)>) -> Self {
        let (old, new, mut parts) = (BTreeSet::from_iter(old), BTreeSet::from_iter(new), self.0.clone());
        new.difference(&old).for_each(|entry| Arc::make_mut(&mut parts[part_of(entry.0)]).push(*entry));
        for at in BTreeSet::from_iter(old.symmetric_difference(&new).map(|entry| part_of(entry.0))) {
            let part = Arc::make_mut(&mut parts[at]);
            part.retain(|entry| !old.contains(entry) || new.contains(entry));
            part.sort();
        }
        Self(parts)
    }

    /// Those with the name, and by chance a few others.
    pub fn get(&self, name: &str) -> impl Iterator<Item = T> {
        let key = name_key(name);
        let part = &self.0[part_of(key)];
        let from_first = part[part.partition_point(|(listed, _)| *listed < key)..].iter();
        from_first.take_while(move |(listed, _)| *listed == key).map(|(_, item)| *item)
    }
}
