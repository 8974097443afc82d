//! Chains of calls, from a symbol that nothing calls to one that calls nothing.
//!
//! There can be exponentially many, so each entry is explored breadth first within a budget, and
//! gives at most one chain for each end.

use std::cmp::Reverse;

use crate::facts::How;
use crate::link::Sym;
use crate::map::CodeMap;

const MIN_SYMBOLS: usize = 3;
const SYMBOLS_EXPLORED: usize = 60;
const CHAINS_PER_ENTRY: usize = 5;

pub type Process = Box<[Sym]>;

/// Longest first, and those that begin in generated code last.
pub fn find(map: &CodeMap) -> Vec<Process> {
    let graph = map.graph();
    let callees =
        |symbol: Sym| map.uses(symbol).filter(|edge| edge.how.has_any(How::RUNS)).map(|edge| edge.to);
    let is_called = |symbol: Sym| {
        graph
            .users(symbol)
            .iter()
            .any(|it| it.how.has_any(How::RUNS) && it.from.def != crate::facts::TOP && !map.is_test(it.from))
    };
    let mut first_symbol = vec![0];
    map.facts
        .iter()
        .for_each(|facts| first_symbol.push(first_symbol[first_symbol.len() - 1] + facts.defs.len()));
    let number = |symbol: Sym| first_symbol[symbol.file as usize] + symbol.def as usize;
    let mut seen_by = vec![None; first_symbol[map.facts.len()]];
    let mut processes: Vec<Process> = Vec::new();
    for entry in map.files().flat_map(|file| map.symbols(file)).filter(|symbol| !is_called(*symbol)) {
        let mark = number(entry);
        seen_by[mark] = Some(mark);
        // Each symbol, with the position of its caller.
        let (mut reached, mut ends) = (vec![(entry, 0)], Vec::new());
        let mut next = 0;
        while let Some(&(symbol, _)) = reached.get(next).filter(|_| next < SYMBOLS_EXPLORED) {
            let mut called = callees(symbol).peekable();
            ends.extend(called.peek().is_none().then_some(next));
            reached.extend(
                called
                    .filter(|callee| seen_by[number(*callee)].replace(mark) != Some(mark))
                    .map(|callee| (callee, next)),
            );
            next += 1;
        }
        let chains = ends.into_iter().rev().take(CHAINS_PER_ENTRY).rev().map(|end| {
            let back: Vec<_> =
                std::iter::successors(Some(end), |at| (*at > 0).then(|| reached[*at].1)).collect();
            back.into_iter().rev().map(|at| reached[at].0).collect::<Process>()
        });
        processes.extend(chains.filter(|chain| chain.len() >= MIN_SYMBOLS));
    }
    processes.sort_by_key(|process| (map.facts(process[0].file).is_generated, Reverse(process.len())));
    processes
}

/// `entry -> end`, each spelt as in the code, so that it can be searched for.
pub fn label(map: &CodeMap, process: &Process) -> String {
    format!("{} -> {}", map.name(process[0]), map.name(process[process.len() - 1]))
}
