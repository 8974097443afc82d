//! Whether one written type plainly takes the place of another. No name in it is resolved, so "no" only means that a
//! compiler would have to tell.

use std::collections::BTreeSet;

const ANYTHING: [&str; 2] = ["any", "unknown"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has to take all that it took.
    Parameter,
    /// It may give no more than it gave.
    Result,
}

/// `is_alias` tells a name that may stand for any type.
pub fn still_fits(old: &str, new: &str, role: Role, is_alias: &dyn Fn(&str) -> bool) -> bool {
    let (old, new) = (members(old), members(new));
    let (narrow, wide) = if role == Role::Parameter { (&old, &new) } else { (&new, &old) };
    let covers = |wide: &String, narrow: &String| match (parts(wide), parts(narrow)) {
        _ if wide == narrow || ANYTHING.contains(&wide.as_str()) => true,
        (("{", wide), ("{", narrow)) => match role {
            Role::Parameter => words(narrow).is_subset(&words(wide)) && required(wide) <= required(narrow),
            Role::Result => words(wide).is_subset(&words(narrow)),
        },
        ((outer, wide), (other, narrow)) if outer == other => {
            let wide = words(wide);
            wide.is_empty()
                || words(narrow).is_subset(&wide)
                || wide.iter().any(|word| ANYTHING.contains(word) || is_alias(word))
        }
        _ => false,
    };
    narrow.iter().all(|narrow| wide.iter().any(|wide| covers(wide, narrow)))
}

/// Those of a union, or else the type, without what a formatter or a lifetime adds.
fn members(written: &str) -> Vec<String> {
    let mut plain = String::new();
    for piece in written.replace("interface{}", "any").replace('&', "& ").split_whitespace() {
        let is_lifetime = piece.strip_prefix('\'').is_some_and(|name| name.chars().all(is_of_word));
        if !is_lifetime {
            plain.extend((plain.ends_with(is_of_word) && piece.starts_with(is_of_word)).then_some(' '));
            plain.push_str(piece);
        }
    }
    let mut all = vec![String::new()];
    for (letter, depth) in with_depths(&plain) {
        match (letter, all.last_mut()) {
            ('|', _) if depth == 0 => all.push(String::new()),
            (',' | ';', Some(member)) => member.push(' '),
            (_, Some(member)) => member.push(letter),
            (_, None) => {}
        }
    }
    all.retain(|member| !member.is_empty());
    all.iter().map(|member| member.replace(" )", ")").replace(" }", "}")).collect()
}

fn with_depths(text: &str) -> impl Iterator<Item = (char, i32)> {
    let (mut depth, mut previous) = (0, ' ');
    text.chars().map(move |letter| {
        let is_arrow = letter == '>' && "=-".contains(previous);
        previous = letter;
        depth += i32::from("<([{".contains(letter)) - i32::from(">)]}".contains(letter) && !is_arrow);
        (letter, depth)
    })
}

/// What holds the rest, and the rest: `Map` and its arguments, `Array` and its element, or `{` and the fields.
fn parts(member: &str) -> (&str, &str) {
    if let Some(element) = member.strip_suffix("[]") {
        ("Array", element)
    } else if member.starts_with('{') {
        ("{", member)
    } else {
        member.split_once('<').filter(|_| member.ends_with('>')).unwrap_or((member, ""))
    }
}

fn required(fields: &str) -> usize {
    let own =
        String::from_iter(with_depths(fields).filter(|(_, depth)| *depth == 1).map(|(letter, _)| letter));
    own.matches(':').count() - own.matches("?:").count()
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|letter| !is_of_word(letter)).filter(|word| !word.is_empty()).collect()
}

fn is_of_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
