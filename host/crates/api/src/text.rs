//! Plain text and Markdown, as every part reads and writes them.

use std::borrow::Cow;

/// The mark with which Windows editors begin a file.
pub const BOM: char = '\u{feff}';

/// A file's bytes as text. What is not UTF-8 becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // Checking sound text is many times faster than mending it.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// As git quotes a path, so that any bytes fit on one line.
pub fn quote_path(path: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.iter().map(escape).collect::<String>())
}

/// `1 file`, `2 files`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = if noun.ends_with("ss") { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A span that nothing inside can close.
pub fn code(text: &str) -> String {
    let longest = longest_ticks(text);
    let (ticks, gap) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{ticks}{gap}{}{gap}{ticks}", one_line(text))
}

/// In a fence that nothing inside can close.
pub fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(longest_ticks(code).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches('\n'))
}

fn longest_ticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}
