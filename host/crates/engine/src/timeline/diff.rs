//! What differs between two moments, for people. It works from the mirror if the project is gone.

use shadowlens_api::Listed;
use shadowlens_api::timeline::{Browse, Diff, FileDiff};
use shadowlens_history::{Change, Reader};

use super::changes::{file_change, is_among, stamp};
use super::moments::snapshot_at;
use crate::failure::Result;
use crate::project::{Project, paths};

pub fn diff(project: &Project, asked: Browse) -> Result<Diff> {
    let (reader, paths) = (project.reader_even_if_lost()?, paths::all_inside(project.root(), &asked.paths)?);
    let at = |typed: &str| snapshot_at(project, &reader, typed, asked.utc_offset);
    let from = Some(asked.from.as_deref().unwrap_or("HEAD"))
        .filter(|typed| !typed.is_empty())
        .map(at)
        .transpose()?;
    let to = at(asked.to.as_deref().unwrap_or("now"))?;
    let mut changes = reader.changes(from.as_ref().map(|from| from.tree), Some(to.tree))?;
    changes.retain(|change| is_among(change, &paths));
    let page = changes.iter().skip(asked.offset).take(asked.limit.unwrap_or(changes.len()));
    let items = page.map(|change| file_diff(&reader, change, &asked)).collect::<Result<_>>()?;
    Ok(Diff {
        from: from.as_ref().map(stamp),
        to: stamp(&to),
        files: Listed { items, total: changes.len() as u64 },
    })
}

fn file_diff(reader: &Reader, change: &Change, asked: &Browse) -> Result<FileDiff> {
    let sides = [change.before, change.after].map(|side| Some((change.path.to_string(), side?)));
    let mut diff = if asked.names_only { String::new() } else { reader.file_diff(&sides)? };
    let limit = asked.max_bytes.filter(|most| diff.len() > *most);
    if let Some(most) = limit {
        let last_newline = diff[..diff.floor_char_boundary(most)].rfind('\n');
        diff.truncate(last_newline.map_or(0, |at| at + 1));
    }
    let lines = if asked.count_lines { reader.line_counts(change)? } else { None };
    let only_line_ends = limit.is_some() && changes_only_line_ends(reader, change)?;
    Ok(FileDiff { file: file_change(change), diff, cut: limit.is_some(), lines, only_line_ends })
}

fn changes_only_line_ends(reader: &Reader, change: &Change) -> Result<bool> {
    fn without_end(line: &[u8]) -> &[u8] {
        line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line)
    }
    let (before, after) = (reader.content(change.before)?, reader.content(change.after)?);
    let [before, after] =
        [&before, &after].map(|text| shadowlens_lines::lines(text).into_iter().map(without_end));
    Ok(before.eq(after))
}
