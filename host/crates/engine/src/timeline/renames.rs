//! Recognises a file under another name.

use shadowlens_history::{Reader, Version, is_binary};
use shadowlens_lines::similarity;

use crate::failure::Result;

/// Git's own threshold.
const MIN_SIMILARITY: f64 = 0.5;
/// Past these, only a file with the same bytes is recognised.
const MAX_COMPARED: usize = 200;
const MAX_BYTES: u64 = 1 << 20;

/// The position of the candidate that is the file at `path`, if one is.
pub fn same_file(
    reader: &Reader,
    (path, file): (&[u8], Version),
    candidates: &[(&[u8], Version)],
) -> Result<Option<usize>> {
    fn name(path: &[u8]) -> Option<&[u8]> {
        path.rsplit(|byte| *byte == b'/').next()
    }
    let size = reader.size(file.id)?;
    // Namesakes first, so that of equal candidates the one that only changed its folder wins.
    let mut order = Vec::from_iter(0..candidates.len());
    order.sort_by_key(|at| name(candidates[*at].0) != name(path));
    let is_exact = |at: &&usize| {
        candidates[**at].1.id == file.id && (size > 0 || name(candidates[**at].0) == name(path))
    };
    if let Some(exact) = order.iter().find(is_exact) {
        return Ok(Some(*exact));
    } else if candidates.is_empty() || size > MAX_BYTES || !file.is_regular_file() {
        return Ok(None);
    }
    let (content, mut best) = (reader.blob(file.id)?, None);
    for at in order.into_iter().take(MAX_COMPARED).filter(|_| !is_binary(&content)) {
        let other = candidates[at].1;
        if other.is_regular_file() && (size / 3..=size * 3).contains(&reader.size(other.id)?) {
            let score = similarity(&content, &reader.blob(other.id)?);
            if score >= MIN_SIMILARITY && best.is_none_or(|(_, best)| score > best) {
                best = Some((at, score));
            }
        }
    }
    Ok(best.map(|(at, _)| at))
}
