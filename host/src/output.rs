//! Printing for people and for scripts.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
pub use shadowlens_api::text::count;

/// Prints a line. A reader that has left, such as `head`, is no error.
pub fn say(text: impl Display) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { printable(&text.to_string()) } else { text.to_string() };
    match writeln!(stdout, "{}", text.strip_suffix('\n').unwrap_or(&text)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

#[derive(Clone, Copy)]
pub enum Colour {
    Plain = 0,
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// One line. It has colour only on a terminal, and not with `NO_COLOR`.
pub fn say_coloured(parts: &[(Colour, &str)]) -> io::Result<()> {
    if !io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty()) {
        return say(parts.iter().map(|(_, text)| *text).collect::<String>() + "\n");
    }
    let coloured = parts.iter().map(|(colour, text)| {
        format!("\x1b[{}m{}\x1b[0m", *colour as u8, printable(text.trim_end_matches('\r')))
    });
    writeln!(io::stdout(), "{}", coloured.collect::<String>())
}

/// `3 minutes ago`.
pub fn ago(seconds: i64) -> String {
    let passed = (Timestamp::now().as_second() - seconds).max(0) as u64;
    let unit = [(86_400, "day"), (3600, "hour"), (60, "minute")]
        .into_iter()
        .find(|(length, _)| passed >= *length)
        .unwrap_or((1, "second"));
    format!("{} ago", count(passed / unit.0, unit.1))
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
