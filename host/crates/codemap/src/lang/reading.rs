//! The limits within which a file is given to a parser.

use std::io::{self, Read};
use std::panic::catch_unwind;
use std::path::Path;

use shadowlens_api::text::decode;

use super::descriptor::Language;
use crate::builder::MAX_NESTING;
use crate::facts::Facts;

const MAX_SOURCE_MIB: usize = 2;
/// Operators in one expression. Each can be a level of recursion in a parser.
const MAX_OPERATORS: u32 = 50_000;

impl Language {
    /// Needs a deep stack: see `workers`.
    pub fn read(&self, path: &str, bytes: &[u8]) -> Facts {
        if bytes.len() > MAX_SOURCE_MIB << 20 {
            return Facts::skipped(format!("it is larger than {MAX_SOURCE_MIB} MiB"));
        } else if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Facts::skipped("it is UTF-16; save it as UTF-8".to_owned());
        } else if is_too_deep(bytes) {
            return Facts::too_deep();
        }
        let source = decode(bytes);
        let facts = catch_unwind(|| (self.facts)(path, &source));
        let facts = facts.unwrap_or_else(|_| Facts::skipped("the parser failed on it".to_owned()));
        Facts { is_generated: super::is_generated(path, bytes), ..facts }
    }
}

/// A file's content, or just enough of it to tell that it is too large.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let (file, limit) = (shadowlens_platform::open_regular(path)?, (MAX_SOURCE_MIB << 20) as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// A rough look, before a parser that recurses sees the file. Brackets in strings count too, but
/// no real file has thousands more that open than close.
fn is_too_deep(source: &[u8]) -> bool {
    if is_plainly_shallow(source) {
        return false;
    }
    let (mut brackets, mut operators) = (0u32, 0u32);
    source.iter().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' => brackets = brackets.saturating_sub(1),
            b'}' => (brackets, operators) = (brackets.saturating_sub(1), 0),
            b',' | b';' => operators = 0,
            b'!' | b'~' | b'-' | b'<' | b'>' | b'?' | b'=' | b'.' | b'*' | b'&' | b'|' => operators += 1,
            _ => {}
        }
        brackets > MAX_NESTING || operators > MAX_OPERATORS
    })
}

/// Counting is many times faster than following each byte, and settles it for nearly every file.
fn is_plainly_shallow(source: &[u8]) -> bool {
    let mut halves = source.chunks_exact(MAX_OPERATORS as usize / 2);
    let mut at_most = 0u32;
    halves.all(|half| memchr::memchr3(b',', b';', b'}', half).is_some())
        && source.chunks(u8::MAX.into()).all(|part| {
            let count = |&[one, two, three]: &[u8; 3]| {
                u32::from(part.iter().fold(0u8, |count, byte| {
                    count + u8::from((*byte == one) | (*byte == two) | (*byte == three))
                }))
            };
            let (opened, closed) = (count(b"([{"), count(b")]}"));
            let deepest = at_most + opened;
            at_most = deepest.saturating_sub(closed).max(opened);
            deepest <= MAX_NESTING
        })
}
