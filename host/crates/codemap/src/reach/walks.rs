//! The two walks from what changed. The steps after a node are worked out once for both.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Node;
use super::steps::{Route, Steps};
use crate::error::Error;
use crate::tree::FileId;

pub struct Reach {
    /// Those that both walks came to.
    pub tests: BTreeSet<FileId>,
    /// The nodes that lead to one of them on both.
    pub tested: FxHashSet<Node>,
}

impl Reach {
    pub fn from(starts: &[Node], steps: &mut Steps<'_>) -> Result<Self, Error> {
        let mut ground = Ground::default();
        let mut walks =
            [ground.walk(starts, steps, Route::ByName)?, ground.walk(starts, steps, Route::ByType)?];
        walks.iter_mut().for_each(|walk| walk.is_visited.resize(ground.nodes.len(), false));
        let in_both =
            ground.nodes.iter().enumerate().filter(|(at, _)| walks.iter().all(|it| it.is_visited[*at]));
        let test = |(at, (node, _)): (usize, &(Node, _))| {
            if let Node::Test(file) = node { Some((at, *file)) } else { None }
        };
        let (ends, tests): (Vec<_>, _) = in_both.filter_map(test).unzip();
        let [by_name, by_type] = walks.map(|walk| walk.leading_to(ends.clone()));
        let leading = ground.nodes.iter().enumerate().filter(|(at, _)| by_name[*at] && by_type[*at]);
        Ok(Self { tests, tested: leading.map(|(_, (node, _))| *node).collect() })
    }
}

/// The nodes that either walk has met.
#[derive(Default)]
struct Ground {
    positions: FxHashMap<Node, u32>,
    /// Each with the steps that leave it, once a walk has come to it.
    nodes: Vec<(Node, Option<Range<u32>>)>,
    /// Each has the node that it leads to, and the route if it is of one only.
    steps: Vec<(u32, Option<Route>)>,
}

/// By the positions of the nodes.
#[derive(Default)]
struct Walk {
    is_visited: Vec<bool>,
    /// The last step that led there.
    last_steps: Vec<Option<u32>>,
    /// Each has the node that it left, and the step before it that led to the same place.
    steps: Vec<(u32, Option<u32>)>,
}

impl Ground {
    fn position(&mut self, node: Node) -> u32 {
        *self.positions.entry(node).or_insert_with(|| {
            self.nodes.push((node, None));
            self.nodes.len() as u32 - 1
        })
    }

    fn steps_from(&mut self, at: usize, steps: &mut Steps<'_>) -> Result<Range<usize>, Error> {
        let known = match self.nodes[at].clone() {
            (_, Some(known)) => known,
            (node, None) => {
                let first = self.steps.len() as u32;
                for (next, route) in steps.after(node)? {
                    let next = self.position(next);
                    self.steps.push((next, route));
                }
                self.nodes[at].1.insert(first..self.steps.len() as u32).clone()
            }
        };
        Ok(known.start as usize..known.end as usize)
    }

    fn walk(&mut self, starts: &[Node], steps: &mut Steps<'_>, route: Route) -> Result<Walk, Error> {
        let (mut walk, mut order) = (Walk::default(), Vec::new());
        order.extend(starts.iter().map(|start| self.position(*start)).filter(|start| walk.visit(*start)));
        let mut done = 0;
        while let Some(&at) = order.get(done) {
            let leaving = self.steps_from(at as usize, steps)?;
            for &(next, _) in self.steps[leaving].iter().filter(|(_, only)| only.is_none_or(|it| it == route))
            {
                order.extend(walk.visit(next).then_some(next));
                let earlier = walk.last_steps[next as usize].replace(walk.steps.len() as u32);
                walk.steps.push((at, earlier));
            }
            done += 1;
        }
        Ok(walk)
    }
}

impl Walk {
    /// True the first time.
    fn visit(&mut self, node: u32) -> bool {
        let count = self.is_visited.len().max(node as usize + 1);
        self.is_visited.resize(count, false);
        self.last_steps.resize(count, None);
        !std::mem::replace(&mut self.is_visited[node as usize], true)
    }

    /// For each node, whether it leads to one of these.
    fn leading_to(&self, mut pending: Vec<usize>) -> Vec<bool> {
        let mut leads = vec![false; self.is_visited.len()];
        pending.iter().for_each(|at| leads[*at] = true);
        while let Some(at) = pending.pop() {
            let steps = std::iter::successors(self.last_steps[at], |step| self.steps[*step as usize].1);
            let sources = steps.map(|step| self.steps[step as usize].0 as usize);
            pending.extend(sources.filter(|source| !std::mem::replace(&mut leads[*source], true)));
        }
        leads
    }
}
