//! Takes one change out of a text that has changed again since.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::align::{Pair, align, differences};
use crate::lines;

/// Later work touches the lines that the change made.
#[derive(Debug, PartialEq)]
pub struct Conflict {
    /// Lines of the present text, from 0. An empty range is where lines were removed.
    pub places: Vec<Range<usize>>,
}

/// `now` without the change from `before` to `after`.
pub fn take_back(before: &[u8], after: &[u8], now: &[u8]) -> Result<Vec<u8>, Conflict> {
    if now == after {
        return Ok(before.to_vec());
    }
    // Line ends that were converted since stay converted.
    let [before, after] = match (line_end(after), line_end(now)) {
        (Some(then), Some(present)) if then != present => {
            [before, after].map(|text| with_line_end(text, present).into())
        }
        _ => [before, after].map(Cow::Borrowed),
    };
    diffy::merge_bytes(&after, now, &before).or_else(|_| {
        let [before, after, laid_out] = without_reformatting(&lines(&before), &lines(&after), &lines(now));
        diffy::merge_bytes(&after, &laid_out, &before).map_err(|_| conflict(&before, &after, &laid_out, now))
    })
}

/// The one that most lines have.
fn line_end(text: &[u8]) -> Option<&'static [u8]> {
    let ended = Vec::from_iter(lines(text).into_iter().filter(|line| line.ends_with(b"\n")));
    let with_return = ended.iter().filter(|line| line.ends_with(b"\r\n")).count();
    (!ended.is_empty()).then_some(if with_return * 2 > ended.len() { b"\r\n" } else { b"\n" })
}

fn with_line_end(text: &[u8], end: &[u8]) -> Vec<u8> {
    let convert = |line: &[u8]| match line.strip_suffix(b"\n") {
        Some(line) => [line.strip_suffix(b"\r").unwrap_or(line), end].concat(),
        None => line.to_vec(),
    };
    lines(text).into_iter().flat_map(convert).collect()
}

fn indent(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

/// The three texts with the same layout wherever they say the same. Lines that the change left alone
/// take the present layout, and so keep it. The change's own lines go back to the layout that it gave them.
fn without_reformatting(before: &[&[u8]], after: &[&[u8]], now: &[&[u8]]) -> [Vec<u8>; 3] {
    let hunks = differences(before.iter(), after.iter());
    let [mut new_before, mut new_after, mut new_now] =
        [before, after, now].map(|side| Vec::from_iter(side.iter().map(|line| line.to_vec())));
    let replace = |lines: &mut [Vec<u8>], with: &[&[u8]]| {
        lines.fill(Vec::new());
        lines[0] = with.concat();
    };
    let mut indents = vec![HashMap::new(); hunks.len()];
    for Pair { old: then, new: present } in align(after, now) {
        let next = hunks.partition_point(|hunk| hunk.new.end <= then.start);
        let passed = next.checked_sub(1);
        let is_changed = hunks.get(next).is_some_and(|hunk| hunk.new.start < then.end);
        // A hunk learns from its own lines, and else from the two beside it.
        let borders = |hunk: &usize| {
            hunks.get(*hunk).is_some_and(|hunk| hunk.new.start <= then.end && then.start <= hunk.new.end)
        };
        for hunk in passed
            .into_iter()
            .chain([next])
            .filter(borders)
            .filter(|_| !after[then.start].trim_ascii().is_empty())
        {
            let known = indents[hunk].entry(indent(after[then.start])).or_insert(indent(now[present.start]));
            if is_changed && hunk == next {
                *known = indent(now[present.start]);
            }
        }
        if is_changed {
            replace(&mut new_now[present], &after[then]);
        } else {
            let start =
                passed.map_or(then.start, |hunk| then.start - hunks[hunk].new.end + hunks[hunk].old.end);
            replace(&mut new_before[start..start + then.len()], &now[present.clone()]);
            replace(&mut new_after[then], &now[present]);
        }
    }
    // The lines that come back must fit where they land, in a language where indentation has meaning too.
    for (hunk, indents) in hunks.iter().zip(&indents) {
        for line in hunk.old.clone().filter(|line| !before[*line].trim_ascii().is_empty()) {
            let known = indents.iter().filter(|(then, _)| indent(before[line]).starts_with(then));
            if let Some((then, present)) = known.max_by_key(|(then, _)| then.len()) {
                new_before[line] = [present, &before[line][then.len()..]].concat();
            }
        }
    }
    [new_before, new_after, new_now].map(|lines| lines.concat())
}

/// `laid_out` is `now` in the layout of the other two.
fn conflict(before: &[u8], after: &[u8], laid_out: &[u8], now: &[u8]) -> Conflict {
    let [before, after, laid_out, now] = [before, after, laid_out, now].map(lines);
    let hunks = differences(before.iter(), after.iter());
    let touches_change = |later: &Pair| {
        let next = hunks.partition_point(|hunk| hunk.new.end < later.old.start);
        hunks.get(next).is_some_and(|hunk| hunk.new.start <= later.old.end)
    };
    let same = align(&laid_out, &now);
    let present = |line: usize| {
        let passed = same[..same.partition_point(|pair| pair.old.end <= line)].last();
        passed.map_or(line, |pair| pair.new.end + line - pair.old.end).min(now.len())
    };
    let later = differences(after.iter(), laid_out.iter()).into_iter().filter(touches_change);
    Conflict { places: later.map(|later| present(later.new.start)..present(later.new.end)).collect() }
}
