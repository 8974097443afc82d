//! Where some lines are after their text was edited.

use std::collections::HashSet;
use std::ops::Range;

use crate::align::{Pair, align, essence, is_word};
use crate::lines;

/// The share of its words that an edited line must have kept, to be picked among other edited lines.
const MIN_LIKENESS: f64 = 0.5;
/// In a longer stretch of edits, no line is picked by its words.
const MAX_COMPARISONS: usize = 100_000;
/// Shorter text, such as `return;`, turns up anywhere, so it is not taken to have moved.
const MIN_MOVED_LETTERS: usize = 8;

/// Lines from 0.
#[derive(Debug, PartialEq)]
pub enum Followed {
    /// They say the same, however they are laid out.
    Same(Range<usize>),
    Edited(Range<usize>),
    Gone,
}

/// What became of the lines `wanted` of `old`.
pub fn follow(old: &[u8], new: &[u8], wanted: Range<usize>) -> Followed {
    let (old, new) = (lines(old), lines(new));
    let Some(own) = old.get(wanted.clone()).filter(|own| !own.is_empty()) else { return Followed::Gone };
    let same = align(&old, &new);
    let kept = Vec::from_iter(same.iter().filter(|pair| overlaps(&pair.old, &wanted)));
    let is_kept = |line: usize| kept.binary_search_by(|pair| position(&pair.old, line)).is_ok();
    let is_unbroken = kept.windows(2).all(|pairs| pairs[0].new.end == pairs[1].new.start);
    if let Some(found) = hull(kept.iter().map(|pair| pair.new.clone()))
        && is_unbroken
        && wanted.clone().all(is_kept)
    {
        return Followed::Same(found);
    }
    if let Some(found) = moved(own, &new, &same, &wanted) {
        return Followed::Same(found);
    }
    let rewritten = Vec::from_iter(
        gaps(&same, old.len(), new.len())
            .filter(|gap| overlaps(&gap.old, &wanted) && !gap.new.is_empty())
            .filter_map(|gap| successor(&old, &new, &gap, &wanted)),
    );
    // A bracket or a blank line that is left over is not what anybody meant.
    let has_words = |lines: &[&[u8]]| letters(lines) > 0;
    if rewritten.is_empty() && has_words(own) && !kept.iter().any(|pair| has_words(&old[pair.old.clone()])) {
        return Followed::Gone;
    }
    hull(kept.iter().map(|pair| pair.new.clone()).chain(rewritten)).map_or(Followed::Gone, Followed::Edited)
}

fn overlaps(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start.max(other.start) < one.end.min(other.end)
}

fn position(range: &Range<usize>, line: usize) -> std::cmp::Ordering {
    if range.contains(&line) { std::cmp::Ordering::Equal } else { range.start.cmp(&line) }
}

fn hull(ranges: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    ranges.reduce(|all, next| all.start.min(next.start)..all.end.max(next.end))
}

fn letters(lines: &[&[u8]]) -> usize {
    lines.iter().copied().flatten().filter(|byte| is_word(**byte)).count()
}

/// What lies between the lines that are the same.
fn gaps(same: &[Pair], old_end: usize, new_end: usize) -> impl Iterator<Item = Pair> {
    let starts = [(0, 0)].into_iter().chain(same.iter().map(|pair| (pair.old.end, pair.new.end)));
    let ends = same.iter().map(|pair| (pair.old.start, pair.new.start)).chain([(old_end, new_end)]);
    starts.zip(ends).map(|(start, end)| Pair { old: start.0..end.0, new: start.1..end.1 })
}

/// The one place that has these lines now, and did not before.
fn moved(own: &[&[u8]], new: &[&[u8]], same: &[Pair], wanted: &Range<usize>) -> Option<Range<usize>> {
    if letters(own) < MIN_MOVED_LETTERS {
        return None;
    }
    let mut is_anothers = vec![false; new.len()];
    for pair in same.iter().filter(|pair| !overlaps(&pair.old, wanted)) {
        is_anothers[pair.new.clone()].fill(letters(&new[pair.new.clone()]) > 0);
    }
    let [own, new] = [own, new].map(|side| Vec::from_iter(side.chunks(1).map(essence)));
    let places = new.windows(own.len()).enumerate().filter(|(_, window)| *window == own);
    let mut fresh =
        places.map(|(at, _)| at..at + own.len()).filter(|place| !is_anothers[place.clone()].contains(&true));
    fresh.next().filter(|_| fresh.next().is_none())
}

/// Those new lines of a stretch of edits that stand for its wanted lines.
fn successor(old: &[&[u8]], new: &[&[u8]], gap: &Pair, wanted: &Range<usize>) -> Option<Range<usize>> {
    let own = gap.old.start.max(wanted.start)..gap.old.end.min(wanted.end);
    if own == gap.old {
        return Some(gap.new.clone());
    } else if own.len() * gap.new.len() > MAX_COMPARISONS {
        return None;
    }
    let candidates = Vec::from_iter(gap.new.clone().map(|line| (line, words(new[line]))));
    let alike = own.filter_map(|line| {
        let (own_words, expected) = (words(old[line]), gap.new.start + line - gap.old.start);
        let scores = candidates.iter().map(|(other, words)| (likeness(&own_words, words), *other));
        let (_, best) = scores.filter(|(score, _)| *score >= MIN_LIKENESS).max_by(|one, other| {
            one.0.total_cmp(&other.0).then(other.1.abs_diff(expected).cmp(&one.1.abs_diff(expected)))
        })?;
        Some(best..best + 1)
    });
    hull(alike)
}

fn words(line: &[u8]) -> HashSet<&[u8]> {
    line.split(|byte| !is_word(*byte)).filter(|word| !word.is_empty()).collect()
}

fn likeness(one: &HashSet<&[u8]>, other: &HashSet<&[u8]>) -> f64 {
    2.0 * one.intersection(other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::Followed::{Edited, Gone, Same};
    use super::*;

    const OLD: &str =
        "fn total() {\n    let sum = add(net, tax);\n    round(sum)\n}\n\nfn other() {\n    nothing()\n}\n";

    #[track_caller]
    fn check(new: &str, wanted: Range<usize>, expected: Followed) {
        assert_eq!(follow(OLD.as_bytes(), new.as_bytes(), wanted), expected, "{new}");
    }

    #[test]
    fn lines_that_shift_or_are_laid_out_anew_are_the_same() {
        check(&format!("// Prices\n\n{OLD}"), 1..3, Same(3..5));
        check(&OLD.replace('\n', "\r\n").replace("    ", "\t"), 1..2, Same(1..2));
        check(&OLD.replace("(net, tax)", "(\n        net,\n        tax,\n    )"), 1..2, Same(1..5));
    }

    #[test]
    fn a_block_that_moved_is_found() {
        let (total, other) = OLD.split_once("\n\n").unwrap();
        let swapped = format!("{other}\n{total}\n");
        check(&swapped, 0..4, Same(4..8));
        check(&swapped, 5..8, Same(0..3));
    }

    #[test]
    fn edited_lines_lead_to_their_successors() {
        check(&OLD.replace("round(sum)", "let cents = 100;\n    floor(cents)"), 2..3, Edited(2..4));
        check(&OLD.replace("    round", "    log();\n    round"), 1..3, Edited(1..4));
        let both = OLD.replace(
            "let sum = add(net, tax);\n    round(sum)",
            "check();\n    let all = add(net, tax);\n    all",
        );
        check(&both, 1..2, Edited(2..3));
        check(&both, 2..3, Gone);
    }

    #[test]
    fn removed_lines_are_gone_though_a_bracket_or_a_twin_is_left() {
        check(&OLD.replace("    round(sum)\n", ""), 2..3, Gone);
        check("fn other() {\n    nothing()\n}\n", 0..4, Gone);
        assert_eq!(follow(b"save(order)\nmiddle\nsave(order)\n", b"middle\nsave(order)\n", 0..1), Gone);
        check(OLD, 7..20, Gone);
    }
}
