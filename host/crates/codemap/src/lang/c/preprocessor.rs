//! Blanks what only the preprocessor could make sense of, so that the parser reads the declarations around it.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::{Token, tokens};

const SPECIFIERS: [&str; 15] = [
    "static",
    "inline",
    "extern",
    "virtual",
    "explicit",
    "const",
    "constexpr",
    "volatile",
    "typedef",
    "friend",
    "mutable",
    "struct",
    "class",
    "enum",
    "union",
];
const NUMBERS: [&str; 9] = ["void", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];
/// No macro's arguments are longer, in tokens. Without a bound, unclosed brackets would take quadratic time.
const MAX_ARGUMENTS: usize = 200;

pub fn readable(source: &str) -> Cow<'_, str> {
    let (code, mut blanks) = branches(&tokens(source));
    blanks.extend(decorations(&code));
    if blanks.is_empty() {
        return source.into();
    }
    let mut bytes = source.as_bytes().to_vec();
    for blank in blanks {
        bytes[blank].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
    }
    String::from_utf8(bytes).map_or(source.into(), Cow::Owned)
}

/// An `#if` that has not ended yet.
#[derive(Default)]
struct Condition {
    directives: Vec<Range<usize>>,
    /// Of brackets, where it began.
    depth: isize,
    splits_statement: bool,
    /// A branch left a bracket open or closed one, which a second would do again.
    drops_rest: bool,
}

/// The code without directives, and what to blank of each `#if` that holds no whole statements.
fn branches<'s>(all: &[Token<'s>]) -> (Vec<Token<'s>>, Vec<Range<usize>>) {
    let (mut code, mut blanks, mut open) = (Vec::<Token<'s>>::new(), Vec::new(), Vec::<Condition>::new());
    let mut depth = 0;
    for (at, token) in all.iter().enumerate() {
        let is_dropped = open.last().is_some_and(|it| it.drops_rest);
        let splits = || {
            code.last().is_some_and(|it| !matches!(it.text, ";" | "{" | "}"))
                || all.get(at + 1).is_some_and(|it| it.text == "else")
        };
        match (token.directive(), open.last_mut()) {
            (Some("if" | "ifdef" | "ifndef"), _) => open.push(Condition {
                directives: vec![token.bytes()],
                depth,
                splits_statement: splits() || is_dropped,
                drops_rest: is_dropped,
            }),
            (Some(name @ ("else" | "elif" | "elifdef" | "elifndef" | "endif")), Some(condition)) => {
                condition.directives.push(token.bytes());
                condition.drops_rest |= depth != condition.depth;
                condition.splits_statement |= splits() || condition.drops_rest;
                let ended = open.pop_if(|_| name == "endif");
                blanks
                    .extend(ended.filter(|it| it.splits_statement).into_iter().flat_map(|it| it.directives));
            }
            // The parser ends a macro at the first comment in it.
            (Some("define"), _) => {
                let code_end = token
                    .text
                    .trim_end()
                    .strip_suffix("*/")
                    .map_or(token.text.len(), |it| it.rfind("/*").unwrap_or(0));
                let marks = token.text[..code_end]
                    .match_indices("/*")
                    .filter(|(at, _)| token.text[*at..].contains("*/"));
                blanks.extend(marks.map(|(at, _)| token.at + at..token.at + at + 2));
            }
            (Some(_), _) => {}
            (None, _) if is_dropped => blanks.push(token.bytes()),
            (None, _) => {
                depth += isize::from(matches!(token.text, "{" | "("))
                    - isize::from(matches!(token.text, "}" | ")"));
                code.push(*token);
            }
        }
    }
    (code, blanks)
}

/// Macros that decorate a declaration, as in `class EXPORT A { int b GUARDED_BY(c); }`. Those in bodies are left.
fn decorations(code: &[Token<'_>]) -> Vec<Range<usize>> {
    let (mut blanks, mut before, mut at, mut bodies) = (Vec::new(), Vec::<Token<'_>>::new(), 0, 0usize);
    let (mut parentheses, mut has_parameters, mut has_value) = (0usize, false, false);
    while let Some(&token) = code.get(at) {
        if bodies == 0 && parentheses == 0 && !has_value && looks_like_macro(token) {
            let end = at + 1 + arguments(&code[at + 1..]);
            if before.is_empty() && wraps_function(&code[at + 1..end]) {
                blanks.extend([token.at..code[at + 2].at, code[end - 1].bytes()]);
                (has_parameters, at) = (true, end);
                before.push(code[end - 2]);
                continue;
            } else if let Some(kept) = kept_of(&before, end > at + 1, &code[end..]) {
                blanks.push(code[at + kept].at..code[end - 1].bytes().end);
                before.extend(&code[at..at + kept]);
                at = end;
                continue;
            }
        }
        at += 1;
        match token.text {
            "{" => {
                bodies += usize::from(
                    bodies > 0 || has_parameters || has_value || before.iter().any(|it| it.text == "enum"),
                )
            }
            "}" => bodies = bodies.saturating_sub(1),
            _ if bodies > 0 => continue,
            "(" => (parentheses, has_parameters) = (parentheses + 1, true),
            ")" => parentheses = parentheses.saturating_sub(1),
            "=" => has_value |= parentheses == 0 && before.first().is_none_or(|it| it.text != "template"),
            _ => {}
        }
        let is_label = token.text == ":" && before.len() == 1;
        if is_label || matches!(token.text, ";" | "{" | "}") {
            before.clear();
            (parentheses, has_parameters, has_value) = (0, false, false);
        } else {
            before.push(token);
        }
    }
    blanks
}

fn looks_like_macro(token: Token<'_>) -> bool {
    token.is_word() && token.text.len() > 2 && !token.text.contains(char::is_lowercase)
}

/// As the arguments in `UNUSED(static void f(void))` do.
fn wraps_function(arguments: &[Token<'_>]) -> bool {
    matches!(arguments, [_, first, second, .., last, _] if first.is_word() && (second.is_word() || second.text == "*") && last.text == ")")
}

/// How many tokens the bracket at the start spans.
fn arguments(after: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let end = after.iter().take(MAX_ARGUMENTS).position(|it| {
        depth += isize::from(it.text == "(") - isize::from(it.text == ")");
        depth <= 0
    });
    end.filter(|end| *end > 0).map_or(0, |end| end + 1)
}

/// If a macro between these tokens is to be blanked: how many of its own stay. One stays where it is the only type.
fn kept_of(before: &[Token<'_>], has_arguments: bool, after: &[Token<'_>]) -> Option<usize> {
    let next = |at: usize| after.get(at).map_or("", |it| it.text);
    let is_word = |at: usize| after.get(at).is_some_and(|it| it.is_word());
    let previous = |back: usize| before.len().checked_sub(back).map(|at| before[at]);
    let ends_type = |it: Token<'_>| {
        matches!(it.text, "*" | "&" | ">") || (it.is_word() && !SPECIFIERS.contains(&it.text))
    };
    let names_function =
        is_word(0) && next(1) == "(" && !after.first().copied().is_some_and(looks_like_macro);
    let is_blanked = match previous(1) {
        Some(it) if matches!(it.text, "class" | "struct" | "union") => {
            is_word(0)
                && next(0) != "final"
                && (matches!(next(1), "{" | ":" | "final" | "<") || it.text == "class")
        }
        Some(it)
            if matches!(it.text, ")" | "override" | "final" | "noexcept")
                || (it.text == "]" && !is_word(0)) =>
        {
            is_word(0) || matches!(next(0), ";" | "{" | "=" | ":")
        }
        Some(it) if it.text == "const" && previous(2).is_some_and(|it| it.text == ")") => true,
        Some(it) if it.text != ">" && ends_type(it) => {
            let follows_name = it.is_word()
                && !NUMBERS.contains(&it.text)
                && previous(2).is_some_and(|it| ends_type(it) || (it.text == "const" && before.len() > 2));
            names_function || (follows_name && matches!(next(0), ";" | "="))
        }
        _ if has_arguments && names_function => return Some(1),
        None if after.iter().take(2).all(|it| it.starts_line)
            && after.first().copied().is_none_or(looks_like_macro) =>
        {
            true
        }
        None if next(0) == "}" && after[0].starts_line => true,
        None if matches!(next(0), "public" | "protected" | "private") => true,
        _ => {
            let goes_on =
                is_word(1) || matches!(next(1), "*" | "&" | "<" | "{") || (next(1) == "::" && next(3) != "(");
            is_word(0)
                && goes_on
                && (next(0) != "const"
                    || (is_word(1) && (is_word(2) || matches!(next(2), "*" | "&" | "::" | "<"))))
        }
    };
    is_blanked.then_some(0)
}
