//! Text from a project, made safe to stand in Markdown and in Mermaid.

pub use shadowlens_api::text::code;
use shadowlens_api::text::one_line;

pub fn plain(text: &str) -> String {
    escape(text, true)
}

/// As `plain`, but a pair of backticks marks code.
pub fn prose(text: &str) -> String {
    let line = one_line(text);
    let parts = Vec::from_iter(line.trim().split('`'));
    // Two spans of code with nothing between them would run together.
    let inner = parts.get(1..parts.len() - 1).unwrap_or_default();
    if parts.len() % 2 == 0 || inner.iter().any(|part| part.trim().is_empty()) {
        return plain(text);
    }
    let shown = parts.iter().enumerate().map(|(at, part)| {
        if at % 2 == 1 {
            return code(part);
        }
        let escaped = escape(part, at == 0);
        let space = |is_there: bool| if is_there { " " } else { "" };
        let opening = at > 0 && (part.starts_with(' ') || escaped.starts_with('`'));
        let closing = at + 1 < parts.len() && (part.ends_with(' ') || escaped.ends_with('`'));
        [space(opening), &escaped, space(closing)].concat()
    });
    shown.collect()
}

/// GitHub finds mentions, issue numbers, emoji and bare addresses even in escaped text, but not in code.
pub fn escape(text: &str, may_begin_line: bool) -> String {
    let is_live = |word: &str| {
        word.contains(['@', '#'])
            || word.matches(':').count() > 1
            || ["://", "www.", "GH-", "gh-"].iter().any(|it| word.contains(it))
    };
    let escaped = |(at, word): (usize, &str)| {
        let letters = Vec::from_iter(word.chars());
        let is_inside_word = |place: usize| {
            let mut around = [place.wrapping_sub(1), place + 1].into_iter().map(|other| letters.get(other));
            around.all(|letter| letter.is_some_and(|letter| letter.is_alphanumeric()))
        };
        // These begin a block, and so matter only where a line does.
        let may_begin_block =
            |place: usize| may_begin_line && at == 0 && letters[..place].iter().all(char::is_ascii_digit);
        let is_special = |place: usize, letter: char| match letter {
            '_' => !is_inside_word(place),
            '-' | '+' | '=' | '.' | ')' | '>' => may_begin_block(place),
            _ => "\\`*[]<&|~$".contains(letter),
        };
        let marked = letters.iter().enumerate().map(|(place, letter)| (is_special(place, *letter), *letter));
        marked
            .flat_map(|(is_special, letter)| is_special.then_some('\\').into_iter().chain([letter]))
            .collect()
    };
    let line = one_line(text);
    Vec::from_iter(
        line.split_whitespace().enumerate().map(|it| if is_live(it.1) { code(it.1) } else { escaped(it) }),
    )
    .join(" ")
}

/// Mermaid reads `#60;` as that character, and gives it no meaning.
pub fn label(text: &str) -> String {
    let entity = |it: char| {
        if it.is_alphanumeric() || it == ' ' { it.to_string() } else { format!("#{};", it as u32) }
    };
    // Even in quotes, Mermaid takes a line with "direction LR" in it for that statement.
    Some(String::from_iter(one_line(text).trim().chars().map(entity)).replace("direction ", "direction#32;"))
        .filter(|it| !it.is_empty())
        .unwrap_or("#160;".to_owned())
}

#[test]
fn a_word_is_no_link() {
    assert_eq!(plain("see GH-12 :smile:"), "see `GH-12` `:smile:`");
}

#[test]
fn a_label_is_no_statement() {
    assert_eq!(label("sets direction LR"), "sets direction#32;LR");
}

#[test]
fn paired_backticks_stay_code() {
    assert_eq!(prose("Use `a<b>`, *not* `c`@me"), "Use `a<b>`, \\*not\\* `c` `@me`");
    assert_eq!(prose("a ` b"), "a \\` b");
}
