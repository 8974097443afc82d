//! Printing for people and for scripts.

pub mod pager;

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use clap::ColorChoice;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
pub use shadowlens_api::text::count;

pub fn say(text: impl Display) -> io::Result<()> {
    let text = printable(&text.to_string());
    write_line(text.strip_suffix('\n').unwrap_or(&text))
}

/// A whole file. Into a pipe or a file it goes unchanged, since its bytes may be hashed.
pub fn say_document(text: &str) -> io::Result<()> {
    if io::stdout().is_terminal() { say(text) } else { write_line(text.strip_suffix('\n').unwrap_or(text)) }
}

/// A reader that has left, such as `head`, is no error.
fn write_line(line: &str) -> io::Result<()> {
    match pager::write_line(line) {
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

static HAS_COLOUR: OnceLock<bool> = OnceLock::new();

pub fn choose_colour(choice: ColorChoice) {
    let is_wished = || std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let can_show =
        || io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    HAS_COLOUR.get_or_init(|| {
        choice == ColorChoice::Always
            || (choice == ColorChoice::Auto
                && can_show()
                && is_wished()
                && shadowlens_platform::enable_colour())
    });
}

fn has_colour() -> bool {
    HAS_COLOUR.get() == Some(&true)
}

/// One line.
pub fn say_coloured(parts: &[(Colour, &str)]) -> io::Result<()> {
    let shown = parts.iter().map(|(colour, text)| {
        let text = printable(&text.replace('\n', "\\n"));
        if has_colour() { format!("\x1b[{}m{text}\x1b[0m", *colour as u8) } else { text }
    });
    write_line(&shown.collect::<String>())
}

/// A line of a file's content. Into a pipe or a file it goes unchanged, so that a patch still applies.
pub fn say_content(colour: Colour, line: &str) -> io::Result<()> {
    if io::stdout().is_terminal() || has_colour() {
        say_coloured(&[(colour, line.trim_end_matches('\r'))])
    } else {
        write_line(line)
    }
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

/// Text from a project must not drive a terminal, which may also be at the far end of a pipe.
/// The escapes are JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        let is_layout = matches!(letter, '\n' | '\t') || text[at..].starts_with("\r\n");
        let reorders_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (letter.is_control() && !is_layout) || reorders_text {
            shown += &format!("\\u{:04x}", u32::from(letter));
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// ISO 8601 in the user's time zone.
pub fn local_time(seconds: i64) -> String {
    let at = Timestamp::from_second(seconds).unwrap_or_default();
    at.display_with_offset(TimeZone::system().to_offset(at)).to_string()
}
