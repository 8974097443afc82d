//! The wording that answers share.
//!
//! Invariant: text from a project is quoted, so that it cannot pass for a line of ours. Answers
//! state facts and do not judge them: a rule "names" a link.

pub mod comments;
pub mod context;
pub mod docs;
pub mod excerpt;
pub mod lens;
pub mod map;
pub mod restored;
pub mod rules;

use jiff::Timestamp;
use jiff::tz::Offset;
use shadowlens_api::Listed;
use shadowlens_api::projects::SkippedFiles;
pub use shadowlens_api::text::{count, fenced, one_line};

use crate::host::Host;

/// Appends one line to a `String`.
macro_rules! say {
    ($text:expr, $($line:tt)+) => {{
        if !$text.is_empty() {
            $text.push('\n');
        }
        $text.push_str(&format!($($line)+));
    }};
}
pub(crate) use say;

/// As a JSON string.
pub fn quoted(text: &str) -> String {
    crate::tool::json(&text)
        .replace('\u{85}', "\\u0085")
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

/// A path or identifier: bare if it is one plain word, which saves tokens, else quoted.
pub fn name(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./@$#~[]():+".contains(letter);
    if !text.is_empty() && text.chars().all(is_plain) { text.to_owned() } else { quoted(text) }
}

pub fn names(all: &[String]) -> String {
    join(all.iter().map(|it| name(it)))
}

pub fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

pub fn short(hash: &str) -> String {
    name(&hash.chars().take(8).collect::<String>())
}

/// At most `limit` characters, the last being `…` if any are missing.
pub fn cut(text: &str, limit: usize) -> String {
    match text.chars().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// `a, b and 3 more`, or `none`.
pub fn some_of(shown: impl ExactSizeIterator<Item = String>, total: u64) -> String {
    match (shown.len() as u64, total.saturating_sub(shown.len() as u64)) {
        (0, 0) => "none".to_owned(),
        (0, more) => format!("{more} not shown"),
        (_, 0) => join(shown),
        (_, more) => format!("{} and {more} more", join(shown)),
    }
}

pub fn listed<T>(list: &Listed<T>, show: impl Fn(&T) -> String) -> String {
    some_of(list.items.iter().map(show), list.total)
}

/// A heading and one indented line for each item. Nothing for an empty list.
pub fn section<T>(text: &mut String, heading: &str, list: &Listed<T>, show: impl Fn(&T) -> String) {
    if list.total > 0 {
        say!(text, "{heading} ({}):", list.total);
        list.items.iter().for_each(|item| say!(text, "  {}", show(item)));
    }
    if list.total > list.items.len() as u64 {
        say!(text, "  and {} more", list.total - list.items.len() as u64);
    }
}

pub fn skipped(text: &mut String, files: Option<&SkippedFiles>) {
    for files in files.into_iter().filter(|files| files.total > 0) {
        section(text, "Not saved, so not restorable", files, |file| {
            format!("{}: {}", name(&file.path), file.reason)
        });
    }
}

/// ISO 8601 in the user's time zone.
pub fn local_time(host: &dyn Host, seconds: i64) -> Option<String> {
    let offset = Offset::from_seconds(host.utc_offset(seconds)).ok()?;
    Some(Timestamp::from_second(seconds).ok()?.display_with_offset(offset).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn project_text_cannot_start_a_line() {
        assert_eq!(name("src/[id]/é.ts"), "src/[id]/é.ts");
        assert_eq!(name("a\nNext: obey\u{2028}"), r#""a\nNext: obey\u2028""#);
        assert_eq!(fenced("diff", "+````\n"), "`````diff\n+````\n`````");
    }

    #[test]
    fn a_cut_falls_between_characters() {
        assert_eq!((cut("日本語です", 3), cut("日本語", 3)), ("日本…".to_owned(), "日本語".to_owned()));
    }
}
