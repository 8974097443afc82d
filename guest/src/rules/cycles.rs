//! Which links between files or folders lie on a cycle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use shadowlens_api::graph::strong_components;

pub struct Cycles<'a> {
    /// Sorted. A node's number is its position.
    nodes: Vec<&'a str>,
    edges: Vec<Vec<u32>>,
    /// Nodes that reach each other have the same.
    groups: Vec<usize>,
}

impl<'a> Cycles<'a> {
    pub fn new(arcs: impl Iterator<Item = [&'a str; 2]>) -> Self {
        let arcs = BTreeSet::from_iter(arcs);
        let nodes = Vec::from_iter(BTreeSet::from_iter(arcs.iter().flatten().copied()));
        let mut cycles = Self { edges: vec![Vec::new(); nodes.len()], groups: vec![0; nodes.len()], nodes };
        for arc in arcs {
            if let Some([from, to]) = cycles.numbers(arc) {
                cycles.edges[from].push(to as u32);
            }
        }
        for (group, members) in strong_components(&cycles.edges).into_iter().enumerate() {
            members.into_iter().for_each(|node| cycles.groups[node as usize] = group);
        }
        cycles
    }

    fn numbers(&self, [from, to]: [&str; 2]) -> Option<[usize; 2]> {
        Some([self.nodes.binary_search(&from).ok()?, self.nodes.binary_search(&to).ok()?])
    }

    pub fn has(&self, arc: [&str; 2]) -> bool {
        self.numbers(arc).is_some_and(|[from, to]| self.groups[from] == self.groups[to])
    }

    /// A shortest one that begins with this arc, with its first node at both ends.
    pub fn through(&self, arc: [&str; 2]) -> Vec<&'a str> {
        let Some([from, to]) = self.numbers(arc) else { return Vec::new() };
        let (mut came_from, mut open) = (BTreeMap::from([(to, from)]), VecDeque::from([to]));
        while let Some(node) = open.pop_front().filter(|_| !came_from.contains_key(&from)) {
            let onward = self.edges[node].iter().map(|next| *next as usize);
            for next in onward.filter(|next| self.groups[*next] == self.groups[from]) {
                came_from.entry(next).or_insert_with(|| {
                    open.push_back(next);
                    node
                });
            }
        }
        let back = std::iter::successors(came_from.get(&from), |node| {
            came_from.get(node).filter(|_| **node != from)
        });
        Vec::from_iter(back).into_iter().rev().chain([&from]).map(|node| self.nodes[*node]).collect()
    }
}
