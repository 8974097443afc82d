//! Which links a rule names.

use std::collections::BTreeMap;

use shadowlens_api::rules::{Form, Meaning, Rule};

use super::parse::ARROW;

/// A file's path or an external package, with whether it is a package.
pub type End<'a> = (&'a str, bool);

struct Name {
    /// A path, a package or a pattern.
    text: String,
    /// It is code of the project, so no package of that name is meant.
    is_path: bool,
}

pub struct Matcher {
    form: Form,
    from: Vec<Name>,
    to: Vec<Name>,
    /// Each is one end, or the two ends of one link.
    except: Vec<Vec<Name>>,
}

/// All that a rule names, for asking what they mean.
pub fn names_in(rule: &Rule) -> impl Iterator<Item = &str> {
    rule.from.iter().chain(&rule.to).chain(&rule.except).flat_map(|name| name.split(ARROW))
}

/// The part of a name before any wildcard.
pub fn stem(name: &str) -> &str {
    name.find(['*', '?']).map_or(name, |at| name[..at].rsplit_once('/').map_or("", |(folder, _)| folder))
}

impl Name {
    /// The length of the start of `path` that this name stands for, if it covers `path`.
    fn covers(&self, (path, is_package): End<'_>) -> Option<usize> {
        let mut ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        if self.text.contains(['*', '?']) {
            return ends
                .find(|end| fast_glob::glob_match(&self.text, &path[..*end]))
                .filter(|_| !(is_package && self.is_path));
        }
        let fold = |letter: u8| match letter {
            b'.' => b'/',
            b'-' => b'_',
            _ => letter.to_ascii_lowercase(),
        };
        let (start, rest) = path.split_at_checked(self.text.len())?;
        let is_same = if is_package {
            !self.is_path && start.bytes().map(fold).eq(self.text.bytes().map(fold))
        } else {
            start == self.text
        };
        (is_same && (rest.is_empty() || rest.starts_with('/'))).then_some(start.len())
    }
}

fn deepest(names: &[Name], end: End<'_>) -> Option<usize> {
    names.iter().filter_map(|name| name.covers(end)).max()
}

impl Matcher {
    pub fn new(rule: &Rule, meanings: &BTreeMap<String, Meaning>) -> Self {
        let name = |typed: &str| {
            let path = meanings.get(stem(typed)).and_then(|meaning| meaning.path.as_ref());
            let text = path.map_or(typed.to_owned(), |path| format!("{path}{}", &typed[stem(typed).len()..]));
            let text = match text.contains(['*', '?']) {
                // As in `.gitignore`, a pattern with no folder holds at any depth.
                true if !text.contains('/') => format!("**/{text}"),
                true => text.replace('[', "\\[").replace('{', "\\{"),
                false => text,
            };
            Name { text, is_path: path.is_some() }
        };
        let names = |all: &[String]| all.iter().map(|it| name(it)).collect();
        let except = rule.except.iter().map(|link| link.split(ARROW).map(name).collect()).collect();
        Self { form: rule.form.clone(), from: names(&rule.from), to: names(&rule.to), except }
    }

    pub fn names(&self, from: &str, to: End<'_>) -> bool {
        let (source, Some(target)) = ((from, false), deepest(&self.to, to)) else { return false };
        // The two ends lie in one folder that the rule names, such as one match of `src/features/*`.
        let are_together = |length: usize| {
            !to.1 && from.get(..=length).is_some_and(|start| start.ends_with('/') && to.0.starts_with(start))
        };
        let on_from_side = deepest(&self.from, source);
        // A link between two of the names after `depends on` stays within that side, unless its start is named before it too.
        let within_to_side = self
            .to
            .iter()
            .filter(|it| !it.text.contains(['*', '?']))
            .filter_map(|it| it.covers(source))
            .max()
            > on_from_side;
        let is_named = match self.form {
            Form::Never => on_from_side.is_some_and(|own| !are_together(own.max(target))),
            _ => on_from_side.is_none() && !are_together(target),
        };
        is_named
            && !within_to_side
            && !self.except.iter().any(|ends| match &ends[..] {
                [start, end] => start.covers(source).and(end.covers(to)).is_some(),
                either => deepest(either, source).or(deepest(either, to)).is_some(),
            })
    }

    /// Whether an import written in this file could be named.
    pub fn holds_for(&self, file: &str) -> bool {
        let (on_from_side, on_to_side) =
            (deepest(&self.from, (file, false)), deepest(&self.to, (file, false)));
        if self.form == Form::Never {
            on_from_side.is_some() && on_to_side <= on_from_side
        } else {
            on_from_side.is_none() && on_to_side.is_none()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_names_its_links() {
        for (rule, from, to, is_named) in [
            ("src/ui never depends on src/db", "src/ui/a", "src/db/b", true),
            ("src/ui never depends on src/db", "src/uikit/a", "src/db/b", false),
            ("src never depends on src/db, src/kv", "src/a", "src/db/b", true),
            ("src never depends on src/db, src/kv", "src/db/a", "src/db/b", false),
            ("src never depends on src/db, src/kv", "src/kv/a", "src/db/b", false),
            ("src/db never depends on src", "src/db/a", "src/db/b", false),
            ("src/db never depends on src", "src/db/a", "src/b", true),
            ("a, b never depend on a, b", "a/x", "b/y", true),
            ("f/* never depends on f/*", "f/a/x", "f/b/y", true),
            ("f/* never depends on f/*", "f/a/x", "f/a/y", false),
            ("app/[id]/** never depends on *.server.ts", "app/[id]/x", "lib/db.server.ts", true),
            ("only api depends on db", "api/a", "db/b", false),
            ("only api depends on db", "db/a", "db/b", false),
            ("only api depends on db", "ui/a", "db/b", true),
            ("nothing depends on old except ui/a", "ui/a", "old/b", false),
            ("nothing depends on old except ui/a -> old/b", "ui/a", "old/c", true),
            ("nothing depends on lodash", "a", ":lodash/fp", true),
            ("nothing depends on lodash", "a", ":lodash.get", false),
            ("nothing depends on google.cloud", "a", ":google/cloud/storage", true),
            ("nothing depends on @aws-sdk/*", "a", ":@aws-sdk/client-s3", true),
        ] {
            let matcher = Matcher::new(&crate::rules::parse::read(rule).rules[0], &BTreeMap::new());
            assert_eq!(
                matcher.names(from, (to.trim_start_matches(':'), to.starts_with(':'))),
                is_named,
                "{rule}: {from} -> {to}"
            );
        }
    }
}
