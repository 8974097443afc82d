//! Splits C into words and marks, which is all that can be known before its macros are.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Token<'s> {
    /// A directive is one token, to the end of its last line.
    pub text: &'s str,
    pub at: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn bytes(self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    pub fn is_word(self) -> bool {
        self.text.starts_with(|it: char| it.is_alphabetic() || it == '_')
    }

    /// Such as `ifdef`.
    pub fn directive(&self) -> Option<&str> {
        self.text.strip_prefix('#')?.trim_start().split(|it: char| !it.is_alphabetic()).next()
    }
}

/// Without comments.
pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut all, mut at, mut starts_line) = (Vec::new(), 0, true);
    while let Some(&first) = source.as_bytes().get(at) {
        let rest = &source[at..];
        let is_comment = rest.starts_with("//") || rest.starts_with("/*");
        let length = match first {
            _ if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ if is_comment || (first == b'#' && starts_line) => until(rest, b'\n'),
            b'"' | b'\'' => until(rest, first),
            _ if rest.starts_with("::") || rest.starts_with("->") => 2,
            _ => rest
                .bytes()
                .take_while(|it| it.is_ascii_alphanumeric() || *it == b'_' || *it > 127)
                .count()
                .max(1),
        };
        if !is_comment && !first.is_ascii_whitespace() {
            all.push(Token { text: &rest[..length], at, starts_line });
            starts_line = false;
        }
        starts_line |= first == b'\n';
        at += length;
    }
    all
}

/// The length up to the line's end, or through a closing quote before it.
fn until(text: &str, last: u8) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().enumerate().skip(1).find(|(_, byte)| {
        let is_end = !is_escaped && (*byte == last || *byte == b'\n');
        is_escaped = if *byte == b'\r' { is_escaped } else { !is_escaped && *byte == b'\\' };
        is_end
    });
    end.map_or(text.len(), |(at, byte)| at + usize::from(byte != b'\n'))
}
