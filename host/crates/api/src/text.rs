//! Plain text and Markdown, as both the guest and the command line write them.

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
