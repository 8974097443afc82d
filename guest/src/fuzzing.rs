//! What must hold for any text that our parsers get. `tests/fuzz` feeds these.

use std::collections::BTreeMap;

use shadowlens_api::lens::{Side, Words};

use crate::lens::words::{Shaping, changed_lines, limits};
use crate::rules::matching::Matcher;
use crate::rules::parse;
use crate::tools::git_command::split;

/// Quoting the words and splitting them again gives the same words.
pub fn commands(text: &str) {
    let Ok(words) = split(text) else { return };
    let quoted = Vec::from_iter(words.iter().map(|word| format!("'{}'", word.replace('\'', "'\"'\"'"))));
    assert_eq!(split(&quoted.join(" ")), Ok(words));
}

/// The kind of line ending makes no difference, and any rule can be matched against any path.
pub fn rules(text: &str) {
    let read = parse::read(text);
    if !text.contains('\r') {
        assert_eq!(parse::read(&text.replace('\n', "\r\n")), read);
    }
    for rule in &read.rules {
        let matcher = Matcher::new(rule, &BTreeMap::new());
        for path in text.split_whitespace().take(8) {
            matcher.names(path, ("src/é.ts", false), &Default::default());
            matcher.names("src/é.ts", (path, true), &Default::default());
            matcher.arc(path, ("src/é.ts", false), &Default::default());
        }
    }
}

/// Words are cut to their limit, and any text can be read as a diff.
pub fn words(text: &str) {
    let mut words = Words { summary: Some(text.repeat(3)), ..Words::default() };
    Shaping::default().lengths(&mut words);
    assert!(words.summary.is_some_and(|it| it.chars().count() <= limits()["summary"] as usize));
    for side in [Side::Head, Side::Base] {
        assert!(changed_lines(text, "a", side).count() <= text.lines().count());
    }
}

#[test]
fn samples_hold() {
    for text in ["--- a/a\n@@ -4294967295\n\n-", "a never depends on 'b\""] {
        [commands, rules, words].iter().for_each(|check| check(text));
    }
}
