//! Printing for people and for scripts.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

/// Prints a line. A reader that has left, such as `head`, is no error.
pub fn say(text: impl Display) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { printable(&text.to_string()) } else { text.to_string() };
    match writeln!(stdout, "{}", text.strip_suffix('\n').unwrap_or(&text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn say_json(value: &impl Serialize) -> io::Result<()> {
    say(serde_json::to_string_pretty(value)?)
}

pub fn complain(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// Text from a project must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

/// ISO 8601 in the user's time zone.
pub fn local_time(seconds: i64) -> String {
    let at = Timestamp::from_second(seconds).unwrap_or_default();
    at.display_with_offset(TimeZone::system().to_offset(at)).to_string()
}

/// `1 file`, `2 files`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
