//! A change that is named by its two snapshots, or one hunk of it.

use std::collections::{BTreeMap, BTreeSet};

use shadowlens_api::lens::Range;
use shadowlens_api::revert::Hunk;
use shadowlens_history::{Content, Reader, Snapshot, hunks};
use shadowlens_lines::lines;

use super::subject::Subject;
use crate::failure::{Failure, Result};
use crate::project::Writer;

/// As in the diffs that people are shown.
const CONTEXT: u32 = 3;

pub fn of_range(
    writer: &mut Writer<'_>,
    reader: &Reader,
    range: &Range,
    hunk: Option<&Hunk>,
) -> Result<Subject> {
    let base = range.base.as_deref().ok_or_else(|| {
        Failure::bad_request(
            "Nothing came before the first snapshot, so it cannot be taken back. Pick a later change.",
        )
    })?;
    let (base, head) = (reader.resolve(base)?, reader.resolve(&range.head)?);
    let (name, base) = match hunk {
        Some(hunk) => {
            let file = (hunk.path.clone().into_bytes(), Some(without(reader, &base, &head, hunk)?));
            let base = writer.history().lay_over(&head, BTreeMap::from([file]), &head)?;
            (format!("a hunk of {:?}", hunk.path), base)
        }
        None => (format!("the change {}..{}", base.id.to_hex_with_len(8), head.id.to_hex_with_len(8)), base),
    };
    Ok(Subject { name, base, head, shared: BTreeSet::new(), doubt: None })
}

/// The file as the head has it, but for this hunk.
fn without(reader: &Reader, base: &Snapshot, head: &Snapshot, hunk: &Hunk) -> Result<Content> {
    let Hunk { path, was, old_start, old_lines, new_start, new_lines } = hunk;
    let unknown = || {
        Failure::bad_request(format!(
            "The diff of {path:?} has no such hunk, so nothing was taken back. Read it again."
        ))
    };
    let old = reader.file(base.tree, was.as_ref().unwrap_or(path).as_bytes())?.ok_or_else(unknown)?;
    let new = reader.file(head.tree, path.as_bytes())?.ok_or_else(unknown)?;
    let (before, after) = (reader.content(Some(old))?, reader.content(Some(new))?);
    let header = format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@");
    if !hunks(&before, &after, [0, 0], CONTEXT).split('\n').any(|line| line == header) {
        return Err(unknown());
    }
    // A side without lines is numbered by the line before it.
    let span = |start: usize, count: usize| start - count.min(1)..start - count.min(1) + count;
    let mut merged = lines(&after);
    merged.splice(span(*new_start, *new_lines), lines(&before).drain(span(*old_start, *old_lines)));
    Ok(Content::New { like: new, bytes: merged.concat() })
}
