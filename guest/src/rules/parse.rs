//! Reads `.shadowgit-rules` as people type it.

use shadowlens_api::rules::{Form, Rule, RulesRead, UnreadLine};
use shadowlens_api::text::BOM;

use crate::text::cut;

const MAX_RULES: usize = 100;
const MAX_BYTES: usize = 64 << 10;
const MAX_UNREAD: usize = 100;

#[derive(Debug, PartialEq)]
enum Token {
    /// A keyword or a name.
    Word(String),
    Quoted(String),
    Comma,
}

pub fn read(text: &str) -> RulesRead {
    let (mut read, mut bytes) = (RulesRead::default(), 0);
    let text = text.replace(BOM, "").replace("\r\n", "\n");
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        bytes += line.len() + 1;
        if bytes <= MAX_BYTES && (line.trim().is_empty() || line.trim_start().starts_with('#')) {
            continue;
        } else if bytes > MAX_BYTES + 1 || read.rules.len() == MAX_RULES || read.unread.len() == MAX_UNREAD {
            read.cut_at = Some(number);
            break;
        }
        match rule(number, line) {
            Some(rule) => read.rules.push(rule),
            None => read.unread.push(UnreadLine { line: number, text: cut(line.trim(), 200) }),
        }
    }
    read
}

/// Up to a comment or to `because`, and then the reason.
fn tokens(line: &str) -> Option<(Vec<Token>, Option<&str>)> {
    let (mut tokens, mut rest) = (Vec::new(), line.trim());
    while let Some(first) = rest.chars().next().filter(|first| *first != '#') {
        let closer = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')]
            .into_iter()
            .find(|(opener, _)| *opener == first);
        let (token, after) = match closer {
            Some((_, closer)) => rest[first.len_utf8()..]
                .split_once(closer)
                .map(|(name, after)| (Token::Quoted(name.to_owned()), after))?,
            None if first == ',' => (Token::Comma, &rest[1..]),
            None => {
                let (word, after) = rest
                    .split_at(rest.find(|it: char| it.is_whitespace() || it == ',').unwrap_or(rest.len()));
                if word.trim_end_matches(':').eq_ignore_ascii_case("because") {
                    let reason = after.split(" # ").next().unwrap_or(after).trim();
                    return Some((tokens, Some(reason.strip_suffix('.').unwrap_or(reason))));
                }
                (Token::Word(word.to_owned()), after)
            }
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Some((tokens, None))
}

fn is(token: &Token, keywords: &[&str]) -> bool {
    matches!(token, Token::Word(word) if keywords.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

fn rule(line: u32, text: &str) -> Option<Rule> {
    let (mut tokens, because) = tokens(text)?;
    tokens.pop_if(|last| *last == Token::Comma || is(last, &[".", ";"]));
    if let Some(Token::Word(last)) = tokens.last_mut() {
        *last = last.strip_suffix(['.', ';']).unwrap_or(last).to_owned();
    }
    let tokens = &tokens[usize::from(is(tokens.first()?, &["-"]))..];
    let verb =
        tokens.windows(2).position(|pair| is(&pair[0], &["depend", "depends"]) && is(&pair[1], &["on"]))?;
    let (subject, object) = (&tokens[..verb], &tokens[verb + 2..]);
    let (form, from) = match subject {
        [only] if is(only, &["nothing"]) => (Form::Nothing, Vec::new()),
        [first, rest @ ..] if is(first, &["only"]) => (Form::Only, names(rest)?),
        [rest @ .., last] if is(last, &["never"]) => (Form::Never, names(rest)?),
        _ => return None,
    };
    let (to, except) = match object.iter().position(|token| is(token, &["except"])) {
        Some(at) => (
            names(object[..at].strip_suffix(&[Token::Comma]).unwrap_or(&object[..at]))?,
            exceptions(&object[at + 1..])?,
        ),
        None => (names(object)?, Vec::new()),
    };
    let shown = |names: &[String]| {
        Vec::from_iter(names.iter().map(|it| {
            if it.contains([' ', ',']) && !it.contains(ARROW) { format!("\"{it}\"") } else { it.clone() }
        }))
        .join(", ")
    };
    let verb = if is(&tokens[verb], &["depend"]) { "depend" } else { "depends" };
    let text = match form {
        Form::Nothing => format!("nothing {verb} on {}", shown(&to)),
        Form::Only => format!("only {} {verb} on {}", shown(&from), shown(&to)),
        _ => format!("{} never {verb} on {}", shown(&from), shown(&to)),
    };
    let text = if except.is_empty() { text } else { format!("{text} except {}", shown(&except)) };
    let because =
        because.filter(|it| !it.is_empty()).map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    Some(Rule { line, text, form, from, to, except, because })
}

/// Between the two ends of an exception that is one link.
pub const ARROW: &str = " -> ";

fn items(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| *token == Token::Comma || is(token, &["and", "or"])).filter(|item| !item.is_empty())
}

fn names(tokens: &[Token]) -> Option<Vec<String>> {
    let names = items(tokens).map(|item| if let [only] = item { name(only) } else { None });
    names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())
}

fn exceptions(tokens: &[Token]) -> Option<Vec<String>> {
    let all = items(tokens).map(|item| match item {
        [only] => name(only),
        [from, arrow, to] if is(arrow, &["->", "→"]) => Some([name(from)?, name(to)?].join(ARROW)),
        _ => None,
    });
    all.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

fn name(token: &Token) -> Option<String> {
    let (Token::Word(name) | Token::Quoted(name)) = token else { return None };
    let parts: Vec<_> = name
        .trim_start_matches("node:")
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_file_gives_the_rules_of_a_clean_one() {
        let clean = read(
            "# Layers\nsrc/ui never depends on src/db, \"my lib\" because it is slow\nnothing depends on fs except a.ts -> fs\n",
        );
        assert_eq!(
            (clean.rules.len(), &clean.rules[0].to, &clean.rules[1].except),
            (2, &vec!["src/db".to_owned(), "my lib".to_owned()], &vec!["a.ts -> fs".to_owned()])
        );
        for typed in [
            "\u{feff}# Layers\r\n./src/ui/\tNEVER  Depends On src\\db,“my lib” Because it is slow.\r\nNothing depends on node:fs, except ./a.ts → fs.",
            "  # Layers\r- `src/ui` never depends on /src/db and 'my lib', because it is slow # why\rnothing depends on fs except a.ts -> fs # old",
        ] {
            assert_eq!(read(typed), clean, "{typed}");
        }
    }

    #[test]
    fn what_is_no_rule_or_past_a_limit_is_reported() {
        for line in [
            "a depends on b",
            "a never depends on",
            "a b never depends on c",
            "only depends on b",
            "a never depends on \"b",
            "a never depends on b except",
        ] {
            assert_eq!(read(line).unread, [UnreadLine { line: 1, text: line.to_owned() }]);
        }
        let many = read(&"a never depends on b\n".repeat(101));
        assert_eq!((many.rules.len(), many.cut_at), (100, Some(101)));
        assert_eq!(read(&format!("#{}\na never depends on b", "x".repeat(MAX_BYTES))).cut_at, Some(1));
    }
}
