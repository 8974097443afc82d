//! `.shadowgit-ignore`: the lines that are built in, and reading it as people type it.

use std::path::Path;

use shadowlens_api::text::BOM;

use crate::{Error, IGNORE_FILE, Result, read_if_present};

const DEFAULT: &str = include_str!("default-ignore.txt");
const CLUTTER_HEADING: &str = "# Dependencies";

/// Adds a line for this path, so that no snapshot stores it again.
pub(crate) fn leave_out(root: &Path, path: &str) -> Result<()> {
    let escaped: String = path
        .chars()
        .flat_map(|letter| "#![]? ".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect();
    crate::own_repo::ensure_line(&root.join(IGNORE_FILE), &format!("/{}", escaped.replace('*', "[*]")))
}

/// The built-in patterns and then the file's, in git's syntax, one on each line.
pub(crate) fn patterns(root: &Path) -> Result<String> {
    let text = read_text(&root.join(IGNORE_FILE))?.unwrap_or_default();
    // A file that began as a copy of the defaults stands in for them, so that a deleted line stays deleted.
    let is_copy = text.lines().any(|line| Some(line.trim()) == DEFAULT.lines().next());
    let lines = DEFAULT.lines().filter(|_| !is_copy).chain(text.split(['\n', '\r']));
    Ok(lines.filter_map(pattern).map(|pattern| pattern + "\n").collect())
}

/// Whether this is a default pattern that only guesses at what is no source, so that the project's
/// own git knows better.
pub(crate) fn is_clutter(pattern: &str) -> bool {
    DEFAULT.lines().skip_while(|line| !line.starts_with(CLUTTER_HEADING)).any(|line| line == pattern)
}

fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = read_if_present(path)? else { return Ok(None) };
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| Error::IgnoreFileEncoding { path: path.to_owned() })?;
    Ok(Some(text.replace(BOM, "")))
}

/// Git would let an indent, a comment at the end, `./` or `\` make a line match nothing, and a
/// secret would be stored without a word.
fn pattern(line: &str) -> Option<String> {
    // `Notes #1.txt` is a name, and `.env #secret` has a comment.
    let is_name = |rest: &str| !rest.starts_with(char::is_whitespace) && rest.contains(['.', '/', '*']);
    let is_comment = |at: usize| {
        at == 0
            || (line[..at].ends_with(char::is_whitespace)
                && (line[..at].trim().is_empty() || !is_name(&line[at + 1..])))
    };
    let comment = line.match_indices('#').find(|(at, _)| is_comment(*at));
    let line = comment.map_or(line, |(at, _)| &line[..at]).trim();
    let (negation, line) = line.strip_prefix('!').map_or(("", line), |rest| ("!", rest));
    let mut pattern = String::new();
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        let escapes = letters.peek().is_some_and(|next| "#![]? ".contains(*next));
        pattern.push(if letter == '\\' && !escapes { '/' } else { letter });
    }
    let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&pattern);
    (!anchored.is_empty()).then(|| format!("{negation}{anchored}"))
}
