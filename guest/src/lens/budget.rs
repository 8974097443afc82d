//! Gives each step its diff: whole, or as much of the core of the change as a budget holds.

use std::ops::Range;

use shadowlens_api::changed_files::{FileStatus, Purpose};
use shadowlens_api::lens::{Step, StepKind, Whole};

use super::diffs::{FileDiff, Sign};

/// Git's three cost a fifth more, and tell little more.
const CONTEXT: usize = 2;
/// How many times further down the line a hunk stands if it is beside the point.
const BESIDE_THE_POINT: usize = 6;
/// No hunk takes more than this part of a budget that does not hold them all.
const LARGEST_SHARE: usize = 4;

/// Up to so many bytes for each step, in the order of its files.
pub fn fill_in_order(steps: &mut [Step], files: &[Vec<FileDiff<'_>>], bytes: usize) {
    for (step, files) in steps.iter_mut().zip(files) {
        step.diff.clear();
        for file in files {
            if step.diff.len() <= bytes {
                step.diff += &file.facts.diff;
            }
        }
        if step.diff.len() > bytes || files.iter().any(|file| file.facts.is_cut) {
            step.diff.truncate(step.diff.floor_char_boundary(bytes));
            mark_as_cut(step);
        }
    }
}

/// Only the lines of the step's symbols, for a card that is read alone.
pub fn fill_with_symbols(step: &mut Step, files: &[FileDiff<'_>]) {
    let symbols = step.symbols.as_deref().unwrap_or_default();
    let own = files
        .iter()
        .map(|file| file.print(&file.hunks(3, |line| symbols.iter().any(|symbol| line.is_in(symbol)))));
    step.diff = own.collect();
    if files.iter().any(|file| file.facts.is_cut) {
        mark_as_cut(step);
    }
}

/// The best hunk of the second file comes before the third best of the first, and so on.
pub fn fill_with_core(steps: &mut [Step], files: &[Vec<FileDiff<'_>>], budget: usize) {
    let all = Vec::from_iter(
        steps.iter().zip(files).flat_map(|(step, files)| files.iter().map(move |file| (step, file))),
    );
    let hunks = Vec::from_iter(all.iter().map(|(step, file)| ranked_hunks(step, file)));
    let size = |at: usize| {
        all[at].1.header_bytes() + hunks[at].iter().map(|hunk| all[at].1.bytes(hunk)).sum::<usize>()
    };
    let holds_all = (0..all.len()).map(size).sum::<usize>() <= budget;

    let mut queue = Vec::new();
    for (at, (step, file)) in all.iter().enumerate() {
        let is_aside = !matches!(step.kind, Some(StepKind::Code | StepKind::Other))
            || step.purpose >= Some(Purpose::Docs)
            || file.facts.stat.status == FileStatus::Deleted;
        let distance = (at + 1) * if is_aside { BESIDE_THE_POINT } else { 1 };
        queue.extend(hunks[at].iter().zip(1..).map(|(hunk, rank)| (distance * rank, at, hunk)));
    }
    queue.sort_by_key(|(place, at, _)| (*place, *at));
    let (mut chosen, mut room) = (vec![Vec::new(); all.len()], budget);
    for (_, at, hunk) in queue {
        let file = all[at].1;
        let hunk = if holds_all { hunk.clone() } else { file.start_of(hunk, budget / LARGEST_SHARE) };
        let header = if chosen[at].is_empty() { file.header_bytes() } else { 0 };
        let has_change = file.lines[hunk.clone()].iter().any(|line| line.sign != Sign::Kept);
        if let Some(left) = room.checked_sub(header + file.bytes(&hunk)).filter(|_| has_change) {
            room = left;
            chosen[at].push(hunk);
        }
    }

    let mut chosen = chosen.into_iter();
    for (step, files) in steps.iter_mut().zip(files) {
        step.diff.clear();
        for (file, mut hunks) in files.iter().zip(chosen.by_ref()) {
            hunks.sort_by_key(|hunk| hunk.start);
            step.diff.extend((holds_all || !hunks.is_empty()).then(|| file.print(&hunks)));
        }
        if !holds_all && is_partial(step, files) || files.iter().any(|file| file.facts.is_cut) {
            mark_as_cut(step);
        }
    }
}

fn is_partial(step: &Step, files: &[FileDiff<'_>]) -> bool {
    let whole = files.iter().map(|file| file.print(&file.hunks(CONTEXT, |_| true)).len());
    step.diff.len() < whole.sum()
}

/// By the first of the step's symbols whose code each changes. Then come top-level statements, and last the imports and comments.
pub fn ranked_hunks(step: &Step, file: &FileDiff<'_>) -> Vec<Range<usize>> {
    let symbols =
        Vec::from_iter(step.symbols.iter().flatten().filter(|symbol| symbol.path == file.facts.path));
    let mut hunks = file.hunks(CONTEXT, |_| true);
    hunks.sort_by_cached_key(|hunk| {
        let changed = file.lines[hunk.clone()].iter().filter(|line| line.sign != Sign::Kept);
        let code = Vec::from_iter(changed.filter(|line| !line.code().is_empty() && !line.is_comment()));
        let symbol = symbols.iter().position(|symbol| code.iter().any(|line| line.is_in(symbol)));
        let is_statement = code.iter().any(|line| super::bodies::is_statement(file, line));
        (symbol.unwrap_or(usize::MAX), !is_statement, std::cmp::Reverse(code.len()))
    });
    hunks
}

fn mark_as_cut(step: &mut Step) {
    step.diff.extend((!step.diff.is_empty()).then_some('…'));
    note_whole(step);
}

/// To be called before anything is taken from a step.
pub fn note_whole(step: &mut Step) {
    let sizes = [step.files.len(), step.symbols.as_ref().map_or(0, Vec::len), step.components.len()];
    let [files, symbols, components] = sizes.map(|size| size as u64);
    step.whole.get_or_insert(Whole { files, symbols, components });
}
