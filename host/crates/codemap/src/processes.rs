//! Chains of calls, from a symbol that nothing calls to one that calls nothing.
//!
//! There can be exponentially many, so each entry is explored breadth first within a budget, and
//! gives at most one chain for each end.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::facts::{How, TOP};
use crate::link::Sym;
use crate::map::CodeMap;

const MIN_SYMBOLS: usize = 3;
const SYMBOLS_EXPLORED: usize = 60;
const CHAINS_PER_ENTRY: usize = 5;
/// With more symbols leading to one, the list of all processes is quicker: if it is known, and even if not.
const FEW_ABOVE: usize = 20;
const MANY_ABOVE: usize = 3000;

pub type Process = Box<[Sym]>;

/// Longest first, and those that begin in generated code last.
pub fn find(map: &CodeMap) -> Vec<Process> {
    let entries = map.files().flat_map(|file| map.symbols(file));
    from_entries(map, &Vec::from_iter(entries.filter(|symbol| callers(map, *symbol).next().is_none())))
}

/// Those of [`find`] that hold the symbol. Where little leads to it, the rest of the project is not explored.
pub fn through(map: &CodeMap, symbol: Sym) -> Vec<Process> {
    let holding = |all: &[Process]| all.iter().filter(|process| process.contains(&symbol)).cloned().collect();
    let (mut above, mut pending) = (BTreeSet::from([symbol]), vec![symbol]);
    while let Some(next) = pending.pop() {
        pending.extend(callers(map, next).filter(|caller| above.insert(*caller)));
        if above.len() > if map.known_processes().is_some() { FEW_ABOVE } else { MANY_ABOVE } {
            return holding(map.processes());
        }
    }
    above.retain(|entry| !map.is_test(*entry) && callers(map, *entry).next().is_none());
    holding(&from_entries(map, &Vec::from_iter(above)))
}

fn callers(map: &CodeMap, symbol: Sym) -> impl Iterator<Item = Sym> {
    let running = map.graph().users(symbol).iter().filter(|user| user.how.has_any(How::RUNS));
    running.map(|user| user.from).filter(|caller| caller.def != TOP && !map.is_test(*caller))
}

fn from_entries(map: &CodeMap, entries: &[Sym]) -> Vec<Process> {
    let each = entries
        .par_iter()
        .with_min_len(256)
        .map_init(FxHashSet::default, |seen, entry| chains(map, *entry, seen));
    let mut processes: Vec<_> = each.flatten_iter().collect();
    processes.sort_by_cached_key(|process| (map.facts(process[0].file).is_generated, Reverse(process.len())));
    processes
}

/// `seen` only lends its room.
fn chains(map: &CodeMap, entry: Sym, seen: &mut FxHashSet<Sym>) -> Vec<Process> {
    seen.clear();
    seen.insert(entry);
    // Each symbol, with the position of its caller.
    let (mut reached, mut ends) = (vec![(entry, 0)], Vec::new());
    let mut next = 0;
    while let Some(&(symbol, _)) = reached.get(next).filter(|_| next < SYMBOLS_EXPLORED) {
        let mut called =
            map.uses(symbol).filter(|edge| edge.how.has_any(How::RUNS)).map(|edge| edge.to).peekable();
        ends.extend(called.peek().is_none().then_some(next));
        reached.extend(called.filter(|callee| seen.insert(*callee)).map(|callee| (callee, next)));
        next += 1;
    }
    let chains = ends.into_iter().rev().take(CHAINS_PER_ENTRY).rev().map(|end| {
        let back: Vec<_> = std::iter::successors(Some(end), |at| (*at > 0).then(|| reached[*at].1)).collect();
        back.into_iter().rev().map(|at| reached[at].0).collect::<Process>()
    });
    chains.filter(|chain| chain.len() >= MIN_SYMBOLS).collect()
}

/// `entry -> end`, each spelt as in the code, so that it can be searched for.
pub fn label(map: &CodeMap, process: &Process) -> String {
    format!("{} -> {}", map.name(process[0]), map.name(process[process.len() - 1]))
}
