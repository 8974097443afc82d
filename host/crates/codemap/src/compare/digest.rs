//! Sums up each symbol's text, so that code, comments and spacing can be compared apart.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crc32fast::{Hasher, hash};
use shadowlens_api::lens::Lines;
use shadowlens_api::text::{BOM, decode};

use crate::error::Error;
use crate::facts::{DefId, Facts, Kind, Span, TOP};
use crate::lang::{Lexeme, Lexemes, is_directive};
use crate::map::{CodeMap, Sources};
use crate::tree::FileId;

/// In place of a symbol's own name, so that a renamed one has the same code.
const OWN_NAME: u32 = 0;

/// A symbol's own text, without that of its members.
#[derive(Default, Clone)]
pub struct Part {
    /// A hash for each token.
    pub code: Vec<u32>,
    pub signature: Vec<u32>,
    pub comments: Vec<u32>,
    /// A hash for each comment that a tool obeys. They are apart from `code`, whose checksums are stored.
    pub directives: Vec<u32>,
    pub lines: Option<Lines>,
}

pub struct Digest {
    /// One for each symbol, then one for the rest of the file.
    parts: Vec<Part>,
    /// Of all tokens in their order.
    pub code: u32,
    /// Of all directives in their order.
    pub directives: u32,
    /// Each line that has code outside all symbols, with a hash of that code.
    pub top_level: Vec<(u32, u32)>,
    /// Each symbol after its parent, in order.
    members: Vec<(DefId, DefId)>,
}

/// A file's digest, while some comparison holds it. It is derived, so it tells no two facts apart.
#[derive(Debug, Default)]
pub struct LastDigest(Mutex<Weak<Digest>>);

impl Clone for LastDigest {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for LastDigest {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Digest {
    pub fn part(&self, def: DefId) -> &Part {
        &self.parts[(def as usize).min(self.parts.len() - 1)]
    }

    pub fn tokens(&self) -> impl Iterator<Item = u32> {
        self.parts.iter().flat_map(|part| part.code.iter().copied())
    }

    pub fn members(&self, def: DefId) -> impl Iterator<Item = DefId> {
        let from_first = &self.members[self.members.partition_point(|(parent, _)| *parent < def)..];
        from_first.iter().take_while(move |(parent, _)| *parent == def).map(|(_, member)| *member)
    }

    /// Needs a deep stack: see `workers`.
    pub fn of(map: &CodeMap, file: FileId, sources: &dyn Sources) -> Result<Arc<Self>, Error> {
        let mut last = map.facts(file).digest.0.lock().unwrap_or_else(PoisonError::into_inner);
        let digest = last.upgrade().map_or_else(|| Self::new(map, file, sources).map(Arc::new), Ok)?;
        *last = Arc::downgrade(&digest);
        Ok(digest)
    }

    fn new(map: &CodeMap, file: FileId, sources: &dyn Sources) -> Result<Self, Error> {
        let (facts, bytes) = (map.facts(file), sources.read(map.contents[file])?);
        let mut parts = vec![Part::default(); facts.defs.len() + 1];
        if facts.skipped.is_some() {
            parts[0].code.push(hash(&bytes));
            return Ok(Self {
                parts,
                code: hash(&bytes),
                directives: 0,
                top_level: Vec::new(),
                members: Vec::new(),
            });
        }
        let source = decode(&bytes);
        let line_starts: Vec<_> =
            [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let line = |offset: u32| line_starts.partition_point(|start| *start <= offset as usize) as u32;
        let mut spans: Vec<_> = facts.spans.iter().map(|span| widened(*span, &source)).collect();
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        for span in &spans {
            let (lines, end) = (&mut parts[span.def as usize].lines, line(span.end.saturating_sub(1)));
            *lines = Some(Lines {
                start: lines.map_or(line(span.start), |it| it.start),
                end: lines.map_or(end, |it| it.end.max(end)),
            });
        }

        let (mut spans, mut open, mut whole) = (spans.iter().peekable(), Vec::<&Span>::new(), Hasher::new());
        let (mut comments, mut last_owner, mut last_end, mut is_past_name) =
            (Vec::new(), facts.defs.len(), 0, false);
        let (mut directives, mut all_directives, mut top_level) =
            (Vec::new(), Hasher::new(), Vec::<(u32, u32)>::new());
        for (range, lexeme) in tokens(&source, (map.layout.language(file).lexemes)(map.path(file), &source)) {
            let (text, at) = (&source[range.clone()], range.start as u32);
            let starts_line = source[last_end.min(range.start)..range.start].contains('\n') || last_end == 0;
            last_end = range.end;
            if lexeme == Lexeme::Comment {
                // One above a symbol is that symbol's.
                let words = text.split_whitespace().map(|word| hash(word.as_bytes()));
                if starts_line { &mut comments } else { &mut parts[last_owner].comments }.extend(words);
                if is_directive(text) {
                    let directive = hash(text.trim_end().as_bytes());
                    all_directives.update(&directive.to_le_bytes());
                    if starts_line { &mut directives } else { &mut parts[last_owner].directives }
                        .push(directive);
                }
                continue;
            }
            while let Some(span) = spans.next_if(|span| span.start <= at) {
                open.push(span);
                is_past_name = false;
            }
            while open.pop_if(|span| span.end <= at).is_some() {}
            let token = match lexeme {
                Lexeme::Mark(mark) => mark,
                Lexeme::Literal if text.contains('\r') => hash(text.replace('\r', "").as_bytes()),
                _ => hash(text.as_bytes()),
            };
            whole.update(&token.to_le_bytes());
            let span = open.last();
            let owner = span.map_or(facts.defs.len(), |span| span.def as usize);
            // Where a block ends together with a symbol, the next symbol is not changed by it.
            if matches!(lexeme, Lexeme::Mark(_)) && owner != last_owner {
                continue;
            }
            last_owner = owner;
            let part = &mut parts[last_owner];
            part.comments.append(&mut comments);
            part.directives.append(&mut directives);
            let Some(span) = span else {
                part.code.push(token);
                match top_level.last_mut() {
                    _ if matches!(lexeme, Lexeme::Mark(_)) => {}
                    Some((known, sum)) if *known == line(at) => *sum = sum.rotate_left(5) ^ token,
                    _ => top_level.push((line(at), token)),
                }
                continue;
            };
            let is_name = text == facts.name(facts.def(span.def).name);
            if is_past_name || !matches!(text, "export" | "default" | "pub") {
                part.code.push(if is_name { OWN_NAME } else { token });
            }
            if (is_past_name || text == "async")
                && at < span.body
                && !is_name
                && has_signature(facts, span.def)
                && !matches!(lexeme, Lexeme::Mark(_))
            {
                part.signature.push(token);
            }
            is_past_name |= is_name;
        }
        parts[facts.defs.len()].comments.append(&mut comments);
        parts[facts.defs.len()].directives.append(&mut directives);
        let mut members = Vec::from_iter(facts.defs.iter().map(|def| def.parent).zip(0..));
        members.sort_unstable();
        Ok(Self { parts, code: whole.finalize(), directives: all_directives.finalize(), top_level, members })
    }
}

/// Whether other code is written against its declaration, and not just against its name.
fn has_signature(facts: &Facts, def: DefId) -> bool {
    let def = facts.def(def);
    let is_declared = || {
        def.parent != TOP && matches!(facts.def(def.parent).kind, Kind::Interface | Kind::Struct | Kind::Type)
    };
    matches!(def.kind, Kind::Function | Kind::Method) || (def.kind == Kind::Property && is_declared())
}

/// With the keywords before it on its line, such as `export const`, and the `;` or `,` after it.
fn widened(span: Span, source: &str) -> Span {
    let before = source.get(..span.start as usize).unwrap_or_default();
    let rest = before.trim_end_matches(|letter: char| letter.is_ascii_lowercase() || letter == ' ');
    let start =
        if rest.is_empty() || rest.ends_with(['\n', '\t', BOM]) { rest.len() as u32 } else { span.start };
    let is_ended = source.get(span.end as usize..).is_some_and(|after| after.starts_with([';', ',']));
    Span { start, end: span.end + u32::from(is_ended), ..span }
}

/// The lexemes that a parser had to tell, with the words and signs between them.
fn tokens(source: &str, mut known: Lexemes) -> Lexemes {
    known.retain(|(range, _)| source.get(range.clone()).is_some());
    known.sort_by_key(|(range, _)| (range.start, range.end));
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '#');
    let (mut all, mut known, mut at) = (Vec::new(), known.into_iter().peekable(), 0);
    while let Some(letter) = source[at..].chars().next() {
        if let Some((range, lexeme)) = known.next_if(|(range, _)| range.start <= at) {
            all.extend((range.start == at || range.is_empty()).then_some((range.clone(), lexeme)));
            at = at.max(range.end);
            continue;
        }
        let rest = &source[at..known.peek().map_or(source.len(), |(range, _)| range.start)];
        let length = if is_word(letter) {
            rest.find(|it| !is_word(it)).unwrap_or(rest.len())
        } else {
            letter.len_utf8()
        };
        // Formatters add a comma when they put the closing bracket on a line of its own.
        let is_trailing = letter == ','
            && rest[1..].starts_with(['\n', '\r'])
            && source[at + 1..].trim_start().starts_with([')', ']', '}']);
        all.extend(
            (!letter.is_whitespace() && letter != BOM && !is_trailing)
                .then_some((at..at + length, Lexeme::Plain)),
        );
        at += length;
    }
    all
}

/// The distinct pairs of neighbouring tokens, by which texts are told to be alike.
pub fn shingles(tokens: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut before = 0u32;
    let mut pairs: Vec<_> =
        tokens.map(|token| std::mem::replace(&mut before, token).rotate_left(7) ^ token).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// From 0 to 100.
pub fn likeness(one: &[u32], other: &[u32]) -> usize {
    200 * one.iter().filter(|it| other.binary_search(it).is_ok()).count() / (one.len() + other.len()).max(1)
}
