//! Makes a turn's range of its credits.

use std::collections::BTreeMap;

use shadowlens_history::{Content, Reader, Snapshot, Version, is_binary};
use shadowlens_lines::take_back;

use super::book::{Turn, TurnRange};
use crate::failure::Result;
use crate::project::Writer;

/// A file before and after one of the turn's edits.
type Edit = [Option<Version>; 2];

/// The range that ends at `head` and holds only the turn's work.
pub fn range(writer: &mut Writer<'_>, reader: &Reader, turn: &Turn, head: &Snapshot) -> Result<TurnRange> {
    let start = reader.resolve(&turn.opening.start)?;
    let mut without_turn = BTreeMap::new();
    for (path, (now, edits)) in edits_by_path(reader, turn, head)? {
        let was_moved_by_git = || Ok(!reader.git_rows(&start, head)?.is_empty());
        without_turn.insert(path, before_edits(reader, now, &edits, was_moved_by_git)?);
    }
    let base = writer.history().lay_over(head, without_turn, &start)?;
    writer.history().keep(&base)?;
    writer.history().keep(head)?;
    Ok(TurnRange { base: base.id.to_string(), head: head.id.to_string(), is_empty: base.tree == head.tree })
}

type EditsByPath = BTreeMap<Vec<u8>, (Option<Version>, Vec<Edit>)>;

/// Each with its version at `head`. Edits that follow on from each other are joined.
fn edits_by_path(reader: &Reader, turn: &Turn, head: &Snapshot) -> Result<EditsByPath> {
    let mut files = EditsByPath::new();
    for credit in &turn.credits {
        // Snapshots beside `HEAD` expire, but only long after their turn has been closed.
        let (Ok(from), Ok(to)) = (reader.resolve(&credit.from), reader.resolve(&credit.to)) else { continue };
        let paths = std::collections::HashSet::<_>::from_iter(&credit.paths);
        for change in reader.changes(Some(from.tree), Some(to.tree))? {
            if paths.contains(&change.path.to_string()) {
                let (now, edits) = files.entry(change.path.to_vec()).or_default();
                let before = edits
                    .pop_if(|[_, after]| *after == change.before)
                    .map_or(change.before, |[before, _]| before);
                edits.push([before, change.after]);
                *now = reader.file(head.tree, &change.path)?;
            }
        }
    }
    Ok(files)
}

/// `now` without these edits. Where others' edits are tangled with them, those count as the turn's too,
/// unless git may have brought them.
fn before_edits(
    reader: &Reader,
    now: Option<Version>,
    edits: &[Edit],
    was_moved_by_git: impl Fn() -> Result<bool>,
) -> Result<Option<Content>> {
    let mut file = now.map(Content::Stored);
    for [before, after] in edits.iter().rev().filter(|[before, after]| before != after) {
        file = if file == after.map(Content::Stored) || file == before.map(Content::Stored) {
            before.map(Content::Stored)
        } else if let Some(merged) = merge(reader, *before, *after, file.as_ref())? {
            Some(merged)
        } else if was_moved_by_git()? {
            file
        } else {
            before.map(Content::Stored)
        };
    }
    Ok(file)
}

fn merge(
    reader: &Reader,
    before: Option<Version>,
    after: Option<Version>,
    now: Option<&Content>,
) -> Result<Option<Content>> {
    let (Some(before), Some(after), Some(now)) = (before, after, now) else { return Ok(None) };
    let texts = [reader.blob(before.id)?, reader.blob(after.id)?, now.bytes(reader)?];
    let merged =
        take_back(&texts[0], &texts[1], &texts[2]).ok().filter(|_| !texts.iter().any(|text| is_binary(text)));
    Ok(merged.map(|bytes| Content::New { like: before, bytes }))
}
