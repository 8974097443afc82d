//! The paths that a restore is asked for, as bytes, since a name need not be UTF-8.

use std::collections::BTreeSet;
use std::path::Path;

use shadowlens_history::{Reader, path_from_text, path_to_text};

use crate::failure::{Failure, Result};
use crate::project::paths;

/// From the project's root.
pub fn read(root: &Path, reader: &Reader, typed: &[String]) -> Result<Vec<Vec<u8>>> {
    let as_text = paths::all_inside(root, typed)?;
    let exact = |(typed, text): (&String, String)| match path_from_text(typed) {
        bytes if bytes != typed.as_bytes() => inside(root, &bytes),
        _ if text.contains(char::REPLACEMENT_CHARACTER) => shown_as(reader, text),
        _ => Ok(text.into_bytes()),
    };
    typed.iter().zip(as_text).map(exact).collect()
}

/// The folders that are text are read as in any other path.
fn inside(root: &Path, path: &[u8]) -> Result<Vec<u8>> {
    let text = path.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let folders = &text[..text.rfind('/').map_or(0, |slash| slash + 1)];
    let start = paths::inside(root, folders)?;
    let rest = path[folders.len()..].split(|byte| *byte == b'/');
    let names = Vec::from_iter(
        [start.as_bytes()].into_iter().chain(rest).filter(|name| !matches!(*name, b"" | b".")),
    );
    if names.contains(&b"..".as_slice()) {
        return Err(Failure::bad_request(format!("Write {} without \"..\".", path_to_text(path))));
    }
    Ok(names.join(&b'/'))
}

/// Lists and the page show such a name with U+FFFD, and hand it back so.
fn shown_as(reader: &Reader, shown: String) -> Result<Vec<u8>> {
    let (mut matching, mut newer) = (BTreeSet::new(), None);
    for entry in reader.timeline()? {
        let tree = Some(entry?.0.tree);
        for change in reader.changes(newer, tree)? {
            let path = change.path.split(|byte| *byte == b'/').take(shown.split('/').count());
            let path = Vec::from_iter(path).join(&b'/');
            matching.extend((String::from_utf8_lossy(&path) == shown).then_some(path));
        }
        newer = tree;
    }
    if matching.len() > 1 && !matching.contains(shown.as_bytes()) {
        let names = Vec::from_iter(matching.iter().map(|path| path_to_text(path))).join(", ");
        return Err(Failure::bad_request(format!(
            "Several names are shown as {shown:?}, so nothing was restored. Give one with its quotes: {names}."
        )));
    }
    Ok(matching.take(shown.as_bytes()).or(matching.pop_first()).unwrap_or(shown.into_bytes()))
}
