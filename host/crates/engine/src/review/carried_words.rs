//! Words that were written for another range, where they still hold in this one.
//!
//! Invariant: a step gets such words only if each of its files is the same at both ends of both ranges.

use std::collections::BTreeSet;

use shadowlens_api::lens::Step;
use shadowlens_api::words::RangeWords;
use shadowlens_codemap::is_mapped;

use super::words::{load, trees_of};
use crate::code::Span;
use crate::failure::Result;

/// How many of the ranges that share an end with this one are compared with it.
const MAX_RANGES: usize = 50;

/// Adds what `words` lack, from the nearest range first.
pub fn fill_in(span: &Span<'_>, steps: &[Step], words: &mut RangeWords) -> Result<()> {
    for (name, differing) in related_ranges(span)? {
        let other: RangeWords = load(span, &name)?;
        let mut has_carried = false;
        for step in steps.iter().filter(|step| step.files.iter().all(|file| !differing.contains(file))) {
            let written = step.files.iter().find_map(|file| other.steps.get_key_value(file));
            if let Some((file, step_words)) = written
                && step.files.iter().all(|file| !words.steps.contains_key(file))
            {
                words.steps.insert(file.clone(), step_words.clone());
                has_carried = true;
            }
        }
        // A summary speaks of all the code.
        if words.summary.is_none() && !differing.iter().any(|path| is_mapped(path)) {
            has_carried |= other.summary.is_some();
            words.summary = other.summary;
        }
        if has_carried {
            words.author = words.author.take().or(other.author);
            let holds = |key: &String| differing.iter().all(|path| !key.contains(&format!("{path}#")));
            for (key, label) in other.flows.into_iter().filter(|(key, _)| holds(key)) {
                words.flows.entry(key).or_insert(label);
            }
            for (id, name) in other.layers {
                words.layers.entry(id).or_insert(name);
            }
        }
    }
    Ok(())
}

/// The file of each worded range that has the same base or head, with the paths in which its other end differs.
fn related_ranges(span: &Span<'_>) -> Result<Vec<(String, BTreeSet<String>)>> {
    let (base, head) = span.trees();
    span.blobs.with(|reader| {
        let related = reader.attachment_names()?.into_iter().filter_map(|name| {
            let (other_base, other_head) = trees_of(&name)?;
            let changes = match (other_base == base, other_head == head) {
                (true, false) => reader.changes(Some(other_head), Some(head)),
                (false, true) => reader.changes(other_base, base),
                _ => return None,
            };
            // A tree that the history no longer has vouches for nothing.
            Some((name, BTreeSet::from_iter(changes.ok()?.iter().map(|change| change.path.to_string()))))
        });
        let mut related = Vec::from_iter(related.take(MAX_RANGES));
        related.sort_by_key(|(_, differing)| differing.len());
        Ok(related)
    })
}
