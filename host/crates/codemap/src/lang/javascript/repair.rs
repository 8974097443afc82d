//! Makes a file that is in mid-edit parse, since oxc gives up at the first real error.
//!
//! Lines keep their numbers.

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

/// At the start of a line, these most likely begin a top-level statement.
const STARTS: [&str; 12] = [
    "import ",
    "export ",
    "function",
    "async ",
    "class ",
    "abstract ",
    "const ",
    "let ",
    "var ",
    "interface ",
    "type ",
    "enum ",
];
/// Such a word may also be inside a comment or template, so this many pieces are tried together.
const MAX_JOINED: usize = 4;
/// How many lines above a reported error its cause is looked for.
const LOOK_BACK: usize = 4;
const MAX_ERRORS_IN_A_PIECE: usize = 8;

pub fn parse<'a>(allocator: &'a Allocator, source: &'a str, source_type: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    Parser::new(allocator, source, source_type).with_options(options).parse()
}

/// A comment that is never closed takes the rest of the file, and the parser carries on.
pub fn is_broken(parsed: &ParserReturn<'_>) -> bool {
    parsed.panicked || parsed.diagnostics.iter().any(|error| error.message.starts_with("Unterminated"))
}

/// Why the parser gave up, and at which byte.
pub fn complaint(parsed: &ParserReturn<'_>, source: &str) -> (String, u32) {
    let (error, end) = (parsed.diagnostics.iter().last(), source.trim_end().len() as u32);
    let offset = error.and_then(|error| error.labels.iter().map(|label| label.offset()).max());
    (
        error.map_or_else(|| "Unexpected end".to_owned(), |error| error.message.to_string()),
        offset.unwrap_or(end).min(end),
    )
}

/// Where the parser gave up.
fn error_in(source: &str, source_type: SourceType) -> Option<usize> {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, source, source_type);
    let labels = parsed.diagnostics.iter().last().into_iter().flat_map(|error| error.labels.iter());
    is_broken(&parsed).then(|| labels.map(|label| label.offset() as usize).max().unwrap_or(source.len()))
}

pub fn mend(source: &str, source_type: SourceType) -> String {
    let lines = source.match_indices('\n').map(|(at, _)| at + 1);
    let starts = lines.filter(|at| STARTS.iter().any(|start| source[*at..].starts_with(start)));
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([source.len()]).collect();
    let (mut mended, mut at) = (String::new(), 0);
    while at + 1 < bounds.len() {
        let piece = |end: usize| &source[bounds[at]..bounds[end]];
        let sound =
            (at + 1..bounds.len()).take(MAX_JOINED).find(|end| error_in(piece(*end), source_type).is_none());
        mended += &sound.map_or_else(|| mend_piece(piece(at + 1), source_type), |end| piece(end).to_owned());
        at = sound.unwrap_or(at + 1);
    }
    mended
}

/// How far the parser gets. Further is greater.
#[derive(PartialEq, PartialOrd)]
enum Reach {
    ErrorAt(usize),
    End,
}

/// Blanks or closes what is broken, for as long as that gets the parser further.
fn mend_piece(piece: &str, source_type: SourceType) -> String {
    let mut text = piece.to_owned();
    for _ in 0..MAX_ERRORS_IN_A_PIECE {
        let Some(error) = error_in(&text, source_type) else { return text };
        let end = text.trim_end().len();
        let closed = ["}", "}}", "}}}", ")}", "})", "})}"]
            .map(|closers| [&text[..end], closers, &text[end..]].concat());
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).take_while(|at| *at <= error);
        let line_starts: Vec<_> = [0].into_iter().chain(line_starts).collect();
        let blanked = line_starts.iter().rev().take(LOOK_BACK).flat_map(|&start| {
            let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            // A broken line may still open the block that follows.
            let line = &text[start..end];
            [blank(line, |_| false), blank(line, |it| matches!(it, '{' | '}'))]
                .map(|line| [&text[..start], &line, &text[end..]].concat())
        });
        let tried = closed
            .into_iter()
            .chain(blanked)
            .map(|attempt| (error_in(&attempt, source_type).map_or(Reach::End, Reach::ErrorAt), attempt));
        match tried.reduce(|best, next| if next.0 > best.0 { next } else { best }) {
            Some((reached, better)) if reached > Reach::ErrorAt(error) => text = better,
            _ => break,
        }
    }
    if error_in(&text, source_type).is_none() { text } else { blank(piece, |_| false) }
}

fn blank(text: &str, keeps: impl Fn(char) -> bool) -> String {
    text.bytes().map(char::from).map(|byte| if byte == '\n' || keeps(byte) { byte } else { ' ' }).collect()
}
