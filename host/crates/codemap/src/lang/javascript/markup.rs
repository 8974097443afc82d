//! Splits HTML, and the templates that are built on it, into tags, text and expressions.

const VOID_TAGS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];

/// Each is a slice of the file.
pub enum Token<'s> {
    Open(Tag<'s>),
    Close(&'s str),
    Text(&'s str),
    /// Without its braces.
    Expression(&'s str),
}

pub struct Tag<'s> {
    pub name: &'s str,
    pub attributes: Vec<Attribute<'s>>,
    /// No `Close` follows.
    pub is_whole: bool,
    /// What a `script` or `style` holds.
    pub raw: &'s str,
}

pub struct Attribute<'s> {
    /// Empty for `{...rest}`.
    pub name: &'s str,
    /// Without its quotes, and with any braces.
    pub value: &'s str,
}

impl<'s> Tag<'s> {
    pub fn value(&self, name: &str) -> Option<&'s str> {
        self.attributes.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.value)
    }
}

/// What encloses an expression.
#[derive(Clone, Copy, PartialEq)]
pub enum Braces {
    None,
    Single,
    Double,
}

pub struct Markup<'s> {
    pub rest: &'s str,
    pub braces: Braces,
}

/// Each character that is in no string and no bracket, with its place. A bracket's own is among them.
pub fn top_level(code: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut at, mut depth) = (0, 0u32);
    std::iter::from_fn(move || {
        loop {
            let (start, letter) = (at, code[at..].chars().next()?);
            at += letter.len_utf8();
            match letter {
                '"' | '\'' | '`' => at += string_length(&code[at..], letter),
                '/' if code[at..].starts_with('*') => {
                    at += code[at..].find("*/").map_or(code.len() - at, |end| end + 2)
                }
                '(' | '[' | '{' => depth += 1,
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth == u32::from(matches!(letter, '(' | '[' | '{')) {
                return Some((start, letter));
            }
        }
    })
}

/// With the closing quote. Zero if there is none on its line, as after an apostrophe in text.
fn string_length(rest: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let end = rest.find(|letter| {
        let ends = (letter == quote && !is_escaped) || (letter == '\n' && quote != '`');
        is_escaped = letter == '\\' && !is_escaped;
        ends
    });
    end.filter(|end| rest[*end..].starts_with(quote)).map_or(0, |end| end + 1)
}

/// What the bracket at the start of `code` holds, and what follows it.
pub fn bracketed(code: &str) -> (&str, &str) {
    match top_level(code).nth(1) {
        Some((end, _)) => (&code[1..end], &code[end + 1..]),
        None => (&code[code.len()..], &code[code.len()..]),
    }
}

/// Around the first `separator` that is in no string and no bracket.
pub fn split_once<'s>(code: &'s str, separator: &str) -> Option<(&'s str, &'s str)> {
    let (at, _) = top_level(code).find(|(at, _)| code[*at..].starts_with(separator))?;
    Some((&code[..at], &code[at + separator.len()..]))
}

pub fn split<'s>(code: &'s str, separator: &'s str) -> impl Iterator<Item = &'s str> {
    let mut rest = Some(code);
    std::iter::from_fn(move || {
        let code = rest?;
        let parts = split_once(code, separator);
        rest = parts.map(|(_, after)| after);
        Some(parts.map_or(code, |(before, _)| before).trim())
    })
}

/// Each `{…}` in an attribute's value.
pub fn expressions(mut value: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let code;
        (code, value) = bracketed(&value[value.find('{')?..]);
        Some(code)
    })
}

impl<'s> Markup<'s> {
    fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'s str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        taken
    }

    fn take_through(&mut self, end: &str) -> &'s str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, &self.rest[self.rest.len()..]));
        taken
    }

    /// Up to one of the `ends` that is in no expression.
    fn value(&mut self, ends: impl Fn(char) -> bool) -> &'s str {
        let (start, has_expressions) = (self.rest, self.braces == Braces::Single);
        loop {
            self.take_until(|letter| ends(letter) || (letter == '{' && has_expressions));
            if !self.rest.starts_with('{') {
                return &start[..start.len() - self.rest.len()];
            }
            self.rest = bracketed(self.rest).1;
        }
    }

    fn tag(&mut self) -> Tag<'s> {
        let ends_word = |letter: char| letter.is_whitespace() || letter == '>';
        let name = self.take_until(|letter| ends_word(letter) || letter == '/');
        let (mut attributes, mut is_whole) = (Vec::new(), VOID_TAGS.contains(&name));
        loop {
            is_whole |= self.take_until(|letter| !letter.is_whitespace() && letter != '/').ends_with('/');
            if self.rest.is_empty() || self.rest.starts_with('>') {
                break;
            }
            let is_bare = self.rest.starts_with('{') && self.braces == Braces::Single;
            let name = self.take_until(|letter| is_bare || ends_word(letter) || matches!(letter, '=' | '/'));
            let value = match self.rest.trim_start().strip_prefix('=').map(str::trim_start) {
                Some(rest) if let Some(quote @ ('"' | '\'')) = rest.chars().next() => {
                    self.rest = &rest[1..];
                    let value = self.value(|letter| letter == quote);
                    self.rest = self.rest.strip_prefix(quote).unwrap_or(self.rest);
                    value
                }
                None if !is_bare => &name[name.len()..],
                rest => {
                    self.rest = rest.filter(|_| !is_bare).unwrap_or(self.rest);
                    self.value(ends_word)
                }
            };
            is_whole |= value.ends_with("}/");
            attributes.push(Attribute { name, value });
        }
        self.take_through(">");
        let is_raw = !is_whole && matches!(name, "script" | "style");
        let raw = if is_raw { self.take_through(&format!("</{name}")) } else { "" };
        Tag { name, attributes, is_whole: is_whole || is_raw, raw }
    }
}

impl<'s> Iterator for Markup<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        while self.rest.starts_with("<!--") {
            self.take_through("-->");
        }
        let first = self.rest.chars().next()?;
        let after = &self.rest[first.len_utf8()..];
        Some(match (first, self.braces) {
            ('<', _) if let Some(name) = after.strip_prefix('/') => {
                self.rest = name;
                Token::Close(self.take_through(">").trim())
            }
            ('<', _) if after.starts_with(char::is_alphabetic) => {
                self.rest = after;
                Token::Open(self.tag())
            }
            ('{', Braces::Single) => {
                let code;
                (code, self.rest) = bracketed(self.rest);
                Token::Expression(code)
            }
            ('{', Braces::Double) if let Some(code) = after.strip_prefix('{') => {
                self.rest = code;
                Token::Expression(self.take_through("}}"))
            }
            _ => {
                let start = std::mem::replace(&mut self.rest, after);
                self.take_until(|letter| matches!(letter, '<' | '{' | '@' | '}'));
                Token::Text(&start[..start.len() - self.rest.len()])
            }
        })
    }
}
