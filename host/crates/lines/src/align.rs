//! Which lines of two texts say the same, however they are laid out.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

use crate::lines;

/// How many lines a formatter is taken to make of one, or to join.
const MAX_WRAPPED_LINES: usize = 40;
/// How far apart, among changed lines, wrapped ones are looked for.
const MAX_LINES_SKIPPED: usize = 8;

/// Lines of the old text, and the lines of the new that stand for them.
#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Where two lists differ, in order.
pub fn differences<T: Hash + Eq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> Vec<Pair> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(0) };
    input.update_before(old);
    input.update_after(new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Pair { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// What is left of some lines without their layout.
pub fn essence(lines: &[&[u8]]) -> Vec<u8> {
    let (mut kept, mut after_space) = (Vec::new(), false);
    // In a shell and its like, the kind of quote decides what these mean.
    let swaps_quotes = |line: &[u8]| {
        !line.iter().any(|byte| b"$`\\".contains(byte)) && !line.windows(2).any(|two| two == b"#{")
    };
    let bytes = lines.iter().flat_map(|line| line.iter().copied().zip(std::iter::repeat(swaps_quotes(line))));
    for (byte, quotes_are_alike) in bytes {
        match byte {
            _ if byte.is_ascii_whitespace() => {}
            b')' | b']' | b'}' if kept.last() == Some(&b',') => *kept.last_mut().expect("just seen") = byte,
            b'\'' if quotes_are_alike => kept.push(b'"'),
            _ if after_space && is_word(byte) && kept.last().copied().is_some_and(is_word) => {
                kept.extend([b' ', byte])
            }
            _ => kept.push(byte),
        }
        after_space = byte.is_ascii_whitespace();
    }
    kept
}

/// For each line, how many indented blocks that follow a colon it is in. That is meaning, and no layout.
fn depths(lines: &[&[u8]]) -> Vec<usize> {
    let (mut blocks, mut after_colon) = (Vec::<(usize, usize)>::new(), false);
    let depth = |line: &&[u8]| {
        let (text, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        if text.is_empty() {
            return 0;
        }
        while blocks.pop_if(|(open, _)| *open > indent).is_some() {}
        let (open, depth) = blocks.last().copied().unwrap_or_default();
        let depth = depth + usize::from(after_colon && indent > open);
        blocks.extend((indent > open).then_some((indent, depth)));
        after_colon = text.ends_with(b":");
        depth
    };
    lines.iter().map(depth).collect()
}

/// The groups of lines that say the same in both, in order. Most are one line each.
pub fn align(old: &[&[u8]], new: &[&[u8]]) -> Vec<Pair> {
    let [old_essences, new_essences] = [old, new].map(|side| Vec::from_iter(side.chunks(1).map(essence)));
    let [old_depths, new_depths] = [old, new].map(depths);
    let end = Pair { old: old.len()..old.len(), new: new.len()..new.len() };
    let (mut same, mut at) = (Vec::new(), (0, 0));
    for changed in differences(old_essences.iter().zip(&old_depths), new_essences.iter().zip(&new_depths))
        .into_iter()
        .chain([end])
    {
        let unchanged = (at.0..changed.old.start).zip(at.1..);
        same.extend(unchanged.map(|(old, new)| Pair { old: old..old + 1, new: new..new + 1 }));
        at = (changed.old.end, changed.new.end);
        let mut rest = changed;
        while let Some(found) = next_wrapped(old, new, &rest) {
            (rest.old.start, rest.new.start) = (found.old.end, found.new.end);
            if old_depths[found.old.start] == new_depths[found.new.start] {
                same.push(found);
            }
        }
    }
    same
}

/// The first lines near the start of `within` that differ only in where they are broken.
fn next_wrapped(old: &[&[u8]], new: &[&[u8]], within: &Pair) -> Option<Pair> {
    let starts = |range: &Range<usize>| range.clone().take(MAX_LINES_SKIPPED);
    let mut pairs = starts(&within.old).flat_map(|old| starts(&within.new).map(move |new| (old, new)));
    pairs.find_map(|(old_start, new_start)| {
        let mut pair = Pair { old: old_start..old_start + 1, new: new_start..new_start + 1 };
        while pair.old.end <= within.old.end && pair.new.end <= within.new.end {
            let (said, says) = (essence(&old[pair.old.clone()]), essence(&new[pair.new.clone()]));
            let begins =
                |long: &[u8], short: &[u8]| long.starts_with(short.strip_suffix(b",").unwrap_or(short));
            if said == says {
                return Some(pair);
            } else if pair.old.len().max(pair.new.len()) > MAX_WRAPPED_LINES
                || said.is_empty()
                || says.is_empty()
            {
                break;
            }
            // Of two as long, the one that ends in a comma has yet to reach its bracket.
            let old_is_behind = said.len() < says.len() || (said.len() == says.len() && said.ends_with(b","));
            match old_is_behind {
                true if begins(&says, &said) => pair.old.end += 1,
                false if begins(&said, &says) => pair.new.end += 1,
                _ => break,
            }
        }
        None
    })
}

/// For each line of `new`, the line of `old` that it carries on, from 0. `None` if it says something new.
pub fn origins(old: &[u8], new: &[u8]) -> Vec<Option<usize>> {
    let new = lines(new);
    let mut origins = vec![None; new.len()];
    for pair in align(&lines(old), &new) {
        for (step, line) in pair.new.enumerate() {
            origins[line] = Some((pair.old.start + step).min(pair.old.end - 1));
        }
    }
    origins
}

/// The lines of `new` that say something else, from 0. An empty range is where lines were removed.
pub fn changed_places(old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    let (old, new) = (lines(old), lines(new));
    let end = Pair { old: old.len()..old.len(), new: new.len()..new.len() };
    let (mut places, mut at) = (Vec::new(), (0, 0));
    for same in align(&old, &new).into_iter().chain([end]) {
        let mut between = old[at.0..same.old.start].iter().chain(&new[at.1..same.new.start]);
        places.extend(between.any(|line| !line.trim_ascii().is_empty()).then_some(at.1..same.new.start));
        at = (same.old.end, same.new.end);
    }
    places
}

/// From 0 to 1: how much of the longer text is in lines that the other has too.
pub fn similarity(one: &[u8], other: &[u8]) -> f64 {
    let [one, other] = [one, other].map(|text| Vec::from_iter(lines(text).chunks(1).map(essence)));
    let mut unmatched = HashMap::<_, usize>::new();
    one.iter().for_each(|line| *unmatched.entry(line).or_default() += 1);
    let mut shared = 0;
    for line in &other {
        if let Some(left) = unmatched.get_mut(line).filter(|left| **left > 0) {
            *left -= 1;
            shared += line.len();
        }
    }
    let size = |lines: &[Vec<u8>]| lines.iter().map(Vec::len).sum::<usize>();
    shared as f64 / size(&one).max(size(&other)).max(1) as f64
}
