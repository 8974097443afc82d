//! Files that import each other when they are loaded.
//!
//! Imports of types and those inside functions make no cycle. Nor do Go's or Rust's files, which
//! are compiled together.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use shadowlens_api::graph::strong_components;

use crate::facts::ImportMode;
use crate::map::CodeMap;
use crate::tree::FileId;

/// For each group of such files, largest first: its size and a shortest loop through its first file.
pub fn find(map: &CodeMap) -> Vec<(usize, Vec<FileId>)> {
    let files =
        Vec::from_iter(map.files().filter(|file| !map.layout.language(*file).traits.links_by_reference));
    let imported = |file: &FileId| {
        let eager =
            map.links[*file].files.iter().filter(|it| !it.is_followed && it.mode == ImportMode::Eager);
        eager.filter_map(|link| Some(files.binary_search(&link.to).ok()? as u32)).collect()
    };
    let imports = Vec::from_iter(files.iter().map(imported));
    let mut groups: Vec<_> =
        strong_components(&imports).into_iter().filter(|group| group.len() > 1).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_by_key(|group| (Reverse(group.len()), group[0]));
    let files_of = |group| shortest_loop(&imports, group).into_iter().map(|at| files[at as usize]).collect();
    groups.iter().map(|group| (group.len(), files_of(group))).collect()
}

fn shortest_loop(edges: &[Vec<u32>], group: &[u32]) -> Vec<u32> {
    let (mut came_from, mut open) = (FxHashMap::default(), VecDeque::from([group[0]]));
    while let Some(node) = open.pop_front().filter(|_| !came_from.contains_key(&group[0])) {
        for next in edges[node as usize].iter().filter(|next| group.binary_search(next).is_ok()) {
            came_from.entry(*next).or_insert_with(|| {
                open.push_back(*next);
                node
            });
        }
    }
    let back = std::iter::successors(came_from.get(&group[0]), |node| {
        came_from.get(node).filter(|_| **node != group[0])
    });
    back.copied().collect::<Vec<_>>().into_iter().rev().collect()
}
