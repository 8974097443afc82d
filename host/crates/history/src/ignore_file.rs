//! `.shadowgit-ignore`: the lines that are built in, and reading it as people type it.

use std::path::Path;

use shadowlens_api::text::{BOM, decode};

use crate::remembered::Remembered;
use crate::store::Store;
use crate::{Error, IGNORE_FILE, Location, Result, read_if_present};

const DEFAULT: &str = include_str!("default-ignore.txt");
const CLUTTER_HEADING: &str = "# Dependencies";

/// Writes again a file that is gone, since a new one would let in what it named.
pub(crate) fn bring_back(store: &Store, root: &Path) -> Result<()> {
    let path = root.join(IGNORE_FILE);
    match Remembered::read(&store.dir)?.text_of(IGNORE_FILE.as_bytes()) {
        Some(text) if !path.exists() => {
            shadowlens_platform::create_file(&path, text, false, None).map_err(Error::io(&path))
        }
        _ => Ok(()),
    }
}

/// Adds a line for this path, so that no snapshot stores it again.
pub(crate) fn leave_out(root: &Path, path: &str) -> Result<()> {
    let escaped: String = path
        .chars()
        .flat_map(|letter| "#![]? ".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect();
    crate::own_repo::ensure_line(&root.join(IGNORE_FILE), &format!("/{}", escaped.replace('*', "[*]")))
}

/// The built-in patterns and then the file's, in git's syntax, one on each line.
pub(crate) fn patterns(text: &str) -> String {
    // A file that began as a copy of the defaults stands in for them, so that a deleted line stays deleted.
    let is_copy = is_copy(text);
    let lines = DEFAULT.lines().filter(|_| !is_copy).chain(text.split(['\n', '\r']));
    lines.filter_map(pattern).map(|pattern| pattern + "\n").collect()
}

/// The file's patterns without its copy of the defaults, as last seen if it is gone. `None` if none is known.
pub(crate) fn own_patterns(location: &Location) -> Result<Option<String>> {
    let text = match read(&location.root)? {
        Some(text) => text,
        None => match Remembered::read(&location.store_dir())?.text_of(IGNORE_FILE.as_bytes()) {
            Some(bytes) => decode(bytes).into_owned(),
            None => return Ok(None),
        },
    };
    let mut copied = Vec::from_iter(DEFAULT.lines().filter(|_| is_copy(&text)));
    let is_own = |line: &String| {
        copied.iter().position(|default| default == line).map(|at| copied.swap_remove(at)).is_none()
    };
    Ok(Some(text.split(['\n', '\r']).filter_map(pattern).filter(is_own).map(|line| line + "\n").collect()))
}

/// The two parts of the defaults, in git's syntax.
pub(crate) fn secrets_and_clutter() -> (&'static str, &'static str) {
    DEFAULT.split_at(DEFAULT.find(CLUTTER_HEADING).unwrap_or(DEFAULT.len()))
}

fn is_copy(text: &str) -> bool {
    text.lines().any(|line| Some(line.trim()) == DEFAULT.lines().next())
}

/// Whether this is a default pattern that only guesses at what is no source, so that the project's
/// own git knows better.
pub(crate) fn is_clutter(pattern: &str) -> bool {
    DEFAULT.lines().skip_while(|line| !line.starts_with(CLUTTER_HEADING)).any(|line| line == pattern)
}

pub(crate) fn read(root: &Path) -> Result<Option<String>> {
    let path = root.join(IGNORE_FILE);
    let Some(bytes) = read_if_present(&path)? else { return Ok(None) };
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or(Error::IgnoreFileEncoding { path })?;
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
