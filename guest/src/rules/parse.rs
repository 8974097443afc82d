//! Reads `.shadowgit-rules` as people type it.

use shadowlens_api::rules::{Form, Rule, RulesRead, UnreadLine};
use shadowlens_api::text::BOM;

use crate::text::cut;

pub const MAX_RULES: usize = 100;
const MAX_BYTES: usize = 64 << 10;
const MAX_UNREAD: usize = 100;
const KEYWORDS: &str = "and because except itself never nothing on only or";

#[derive(Debug, Clone, PartialEq)]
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
            Some(rule) if read.rules.iter().any(|known| known.text == rule.text) => {}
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
    let (tokens, except) = match tokens.iter().rposition(|token| is(token, &["except"])) {
        Some(at) => (
            tokens[..at].strip_suffix(&[Token::Comma]).unwrap_or(&tokens[..at]),
            exceptions(&tokens[at + 1..])?,
        ),
        None => (tokens, Vec::new()),
    };
    let Statement { form, from, to, text } = of_cycles(tokens).or_else(|| of_links(tokens))?;
    let text = if except.is_empty() { text } else { format!("{text} except {}", shown(&except)) };
    let because =
        because.filter(|it| !it.is_empty()).map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    Some(Rule { line, text, form, from, to, except, because })
}

/// A rule without its exceptions and reason.
struct Statement {
    form: Form,
    from: Vec<String>,
    to: Vec<String>,
    text: String,
}

fn of_cycles(tokens: &[Token]) -> Option<Statement> {
    let [no, cycles, rest @ ..] = tokens else { return None };
    let (form, from, word) = match rest {
        _ if !is(no, &["no"]) || !is(cycles, &["cycles"]) => return None,
        [] => (Form::Cycles, Vec::new(), ""),
        [word, rest @ ..] if is(word, &["in", "within"]) => (Form::Cycles, names(rest)?, " in "),
        [word, rest @ ..] if is(word, &["between", "among"]) => {
            (Form::CyclesBetween, names(rest)?, " between ")
        }
        _ => return None,
    };
    // One folder has no other to make a cycle with.
    let is_void = form == Form::CyclesBetween && matches!(&from[..], [only] if !only.contains(['*', '?']));
    (!is_void).then(|| Statement {
        form,
        text: format!("no cycles{word}{}", shown(&from)),
        from,
        to: Vec::new(),
    })
}

fn of_links(tokens: &[Token]) -> Option<Statement> {
    let at = tokens.iter().rposition(|token| is(token, &["on"]))?;
    let (subject, verb, is_only_on) = match &tokens[..at] {
        [subject @ .., verb, only] if is(only, &["only"]) => (subject, verb, true),
        [subject @ .., only, verb] if is(only, &["only"]) => (subject, verb, true),
        [subject @ .., verb] => (subject, verb, false),
        [] => return None,
    };
    let verb = ["depend", "depends"].into_iter().find(|word| is(verb, &[word]))?;
    let (form, from) = match subject {
        _ if is_only_on => (Form::OnlyOn, names(subject)?),
        [only] if is(only, &["nothing"]) => (Form::Nothing, Vec::new()),
        [first, rest @ ..] if is(first, &["only"]) => (Form::Only, names(rest)?),
        [rest @ .., last] if is(last, &["never"]) => (Form::Never, names(rest)?),
        _ => return None,
    };
    let is_itself = |token: &Token| is(token, &["itself", "themselves"]);
    let to = match &tokens[at + 1..] {
        [only] if is_only_on && is_itself(only) => Vec::new(),
        object if is_only_on => names(&Vec::from_iter(object.iter().filter(|it| !is_itself(it)).cloned()))?,
        object => names(object)?,
    };
    let text = match form {
        Form::Nothing => format!("nothing {verb} on {}", shown(&to)),
        Form::Only => format!("only {} {verb} on {}", shown(&from), shown(&to)),
        Form::OnlyOn if to.is_empty() => format!("{} only {verb} on itself", shown(&from)),
        Form::OnlyOn => format!("{} only {verb} on {}", shown(&from), shown(&to)),
        _ => format!("{} never {verb} on {}", shown(&from), shown(&to)),
    };
    Some(Statement { form, from, to, text })
}

/// As a rule has them, so that they read back the same.
pub fn shown(names: &[impl AsRef<str>]) -> String {
    let is_keyword = |name: &str| KEYWORDS.split(' ').any(|keyword| name.eq_ignore_ascii_case(keyword));
    let each = names.iter().map(|name| match name.as_ref() {
        name if (name.contains([' ', ',']) && !name.contains(ARROW)) || is_keyword(name) => {
            format!("\"{name}\"")
        }
        name => name.to_owned(),
    });
    Vec::from_iter(each).join(", ")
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
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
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
            "\u{feff}# Layers\r\n./src/ui/\tNEVER  Depends On src\\db,“my lib” Because it is slow.\r\nNothing depends on fs, except ./a.ts → fs.",
            "  # Layers\r- `src/ui` never depends on /src/db and 'my lib', because it is slow # why\rnothing depends on fs except a.ts -> fs # old",
        ] {
            assert_eq!(read(typed), clean, "{typed}");
        }
    }

    #[test]
    fn each_form_is_echoed_so_that_it_reads_back() {
        for (typed, text) in [
            ("a depends only on b and c", "a only depends on b, c"),
            ("a, b only depend on themselves", "a, b only depend on itself"),
            ("No cycles.", "no cycles"),
            ("no cycles within ./src except a -> b", "no cycles in src except a -> b"),
            ("no cycles among a and 'or'", "no cycles between a, \"or\""),
            ("a never depends on node:*", "a never depends on node:*"),
        ] {
            assert_eq!(read(typed).rules[0].text, text);
            assert_eq!(read(typed), read(text));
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
            "a must not import b",
            "no cycles between a",
            "no cycles around a",
        ] {
            assert_eq!(read(line).unread, [UnreadLine { line: 1, text: line.to_owned() }]);
        }
        let many = read(&String::from_iter((0..101).map(|at| format!("a never depends on b{at}\n"))));
        assert_eq!((many.rules.len(), many.cut_at), (100, Some(101)));
        assert_eq!(read(&format!("#{}\na never depends on b", "x".repeat(MAX_BYTES))).cut_at, Some(1));
    }
}
