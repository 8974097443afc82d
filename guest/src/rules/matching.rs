//! Which links a rule names.

use std::collections::BTreeMap;

use shadowlens_api::rules::{Form, Meaning, Rule, Timing, Way};

use super::parse::ARROW;

/// Before the name of an external package that the project need not have.
pub const PACKAGE: &str = "package:";

/// A file's path or an external package, with whether it is a package.
pub type End<'a> = (&'a str, bool);

struct Name {
    /// A path, a package or a pattern.
    text: String,
    /// Whether it is a package, if it cannot be both.
    is_package: Option<bool>,
}

enum Exception {
    Either(Vec<Name>),
    Link(Vec<Name>, Vec<Name>),
}

pub struct Matcher {
    form: Form,
    from: Vec<Name>,
    to: Vec<Name>,
    except: Vec<Exception>,
}

/// All that a rule names, for asking what they mean.
pub fn names_in(rule: &Rule) -> impl Iterator<Item = &str> {
    let all = rule.from.iter().chain(&rule.to).chain(&rule.except).flat_map(|name| name.split(ARROW));
    all.filter(|name| !name.starts_with(PACKAGE))
}

/// The part of a name before any wildcard.
pub fn stem(name: &str) -> &str {
    name.find(['*', '?']).map_or(name, |at| name[..at].rsplit_once('/').map_or("", |(folder, _)| folder))
}

/// A name as it is matched: from the project's root, and a pattern in the syntax of globs.
pub fn spelt_out(typed: &str, meanings: &BTreeMap<String, Meaning>) -> String {
    let path = meanings.get(stem(typed)).and_then(|meaning| meaning.path.as_ref());
    let text = path.map_or(typed.to_owned(), |path| format!("{path}{}", &typed[stem(typed).len()..]));
    match text.contains(['*', '?']) {
        // As in `.gitignore`, a pattern with no folder holds at any depth.
        true if !text.contains('/') => format!("**/{text}"),
        true => text.replace('[', "\\[").replace('{', "\\{"),
        false => text,
    }
}

impl Name {
    /// With each other name by which it is imported.
    fn all(typed: &str, meanings: &BTreeMap<String, Meaning>) -> Vec<Self> {
        let package = |name: &str| Self { text: spelt_out(name, &BTreeMap::new()), is_package: Some(true) };
        if let Some(name) = typed.strip_prefix(PACKAGE) {
            return vec![package(name)];
        }
        let is_path = meanings.get(stem(typed)).is_some_and(|meaning| meaning.path.is_some());
        let own = Self { text: spelt_out(typed, meanings), is_package: is_path.then_some(false) };
        let others = meanings.get(typed).into_iter().flat_map(|meaning| &meaning.imported_as);
        [own].into_iter().chain(others.map(|name| package(name))).collect()
    }

    /// The length of the start of `path` that this name stands for, if it covers `path`.
    fn covers(&self, (path, is_package): End<'_>) -> Option<usize> {
        if self.is_package == Some(!is_package) {
            return None;
        } else if self.text.contains(['*', '?']) {
            let mut ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            // `src/**` is that folder, and not each thing in it by itself.
            let glob = self.text.strip_suffix("/**").unwrap_or(&self.text);
            return ends.find(|end| fast_glob::glob_match(glob, &path[..*end]));
        }
        let fold = |letter: u8| match letter {
            b'.' => b'/',
            b'-' => b'_',
            _ => letter.to_ascii_lowercase(),
        };
        let (start, rest) = path.split_at_checked(self.text.len())?;
        let is_same = if is_package {
            start.bytes().map(fold).eq(self.text.bytes().map(fold))
        } else {
            start == self.text
        };
        (is_same && (rest.is_empty() || rest.starts_with('/'))).then_some(start.len())
    }
}

fn deepest(names: &[Name], end: End<'_>) -> Option<usize> {
    names.iter().filter_map(|name| name.covers(end)).max()
}

/// As `deepest`, for a link's end. `node:fs` covers `fs`, whichever of the two the import says.
fn deepest_at_end(names: &[Name], end: End<'_>, way: &Way) -> Option<usize> {
    deepest(names, end).or_else(|| deepest(names, (&format!("{}{}", way.prefix.as_ref()?, end.0), true)))
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

impl Matcher {
    pub fn new(rule: &Rule, meanings: &BTreeMap<String, Meaning>) -> Self {
        let name = |typed: &str| Name::all(typed, meanings);
        let names = |all: &[String]| all.iter().flat_map(|typed| name(typed)).collect();
        let except = rule.except.iter().map(|typed| match typed.split_once(ARROW) {
            Some((start, end)) => Exception::Link(name(start), name(end)),
            None => Exception::Either(name(typed)),
        });
        Self {
            form: rule.form.clone(),
            from: names(&rule.from),
            to: names(&rule.to),
            except: except.collect(),
        }
    }

    /// Such a rule is judged by [`Self::arc`], since no link breaks it alone.
    pub fn is_of_cycles(&self) -> bool {
        matches!(self.form, Form::Cycles | Form::CyclesBetween)
    }

    pub fn names(&self, from: &str, to: End<'_>, way: &Way) -> bool {
        let source = (from, false);
        // The two ends lie in one folder that the rule names, such as one match of `src/features/*`.
        let are_together = |length: usize| {
            !to.1 && from.get(..=length).is_some_and(|start| start.ends_with('/') && to.0.starts_with(start))
        };
        // A link between two of the names after `depends on` stays within that side, unless its start is named before it too.
        let leaves_to_side = |on_from_side: Option<usize>| {
            let plain = self.to.iter().filter(|name| !name.text.contains(['*', '?']));
            plain.filter_map(|name| name.covers(source)).max() <= on_from_side
        };
        let (on_from_side, target) = (deepest(&self.from, source), || deepest_at_end(&self.to, to, way));
        let is_named = match (&self.form, on_from_side) {
            (Form::Never, Some(own)) => {
                target().is_some_and(|target| !are_together(own.max(target))) && leaves_to_side(on_from_side)
            }
            (Form::Only | Form::Nothing, None) => {
                target().is_some_and(|target| !are_together(target)) && leaves_to_side(None)
            }
            // What an allowed file passes on is allowed, and so is the standard library.
            (Form::OnlyOn, Some(own)) => {
                !are_together(own)
                    && target().is_none()
                    && way.through.is_none()
                    && (!to.1 || way.package.is_some())
            }
            _ => false,
        };
        // An index that is freed is the way in to all that it passes on.
        let index =
            || Some((way.through.as_deref()?, false)).filter(|index| deepest(&self.to, *index).is_some());
        is_named && !self.frees(from, to, way) && !index().is_some_and(|index| self.frees(from, index, way))
    }

    fn frees(&self, from: &str, to: End<'_>, way: &Way) -> bool {
        self.except.iter().any(|exception| match exception {
            Exception::Link(start, end) => {
                deepest(start, (from, false)).and(deepest_at_end(end, to, way)).is_some()
            }
            Exception::Either(names) => {
                deepest(names, (from, false)).or(deepest_at_end(names, to, way)).is_some()
            }
        })
    }

    /// For a rule against cycles: the two files or folders that this link joins, if it counts.
    pub fn arc<'a>(&self, from: &'a str, to: End<'a>, way: &Way) -> Option<[&'a str; 2]> {
        let group = |path: &'a str| deepest(&self.from, (path, false)).map(|length| &path[..length]);
        let ends = match way.timing {
            _ if to.1 || self.frees(from, to, way) => return None,
            _ if self.form == Form::CyclesBetween => [group(from)?, group(to.0)?],
            _ if !self.from.is_empty() && group(from).and(group(to.0)).is_none() => return None,
            Timing::OnLoad => [from, to.0],
            // Such files are compiled together, and may use each other freely.
            Timing::ByName => [folder_of(from), folder_of(to.0)],
            Timing::Later => return None,
        };
        (ends[0] != ends[1]).then_some(ends)
    }

    /// Whether an import written in this file could be named.
    pub fn holds_for(&self, file: &str) -> bool {
        let (on_from_side, on_to_side) =
            (deepest(&self.from, (file, false)), deepest(&self.to, (file, false)));
        match self.form {
            Form::Never => on_from_side.is_some() && on_to_side <= on_from_side,
            Form::Only | Form::Nothing => on_from_side.is_none() && on_to_side.is_none(),
            _ => on_from_side.is_some() || self.from.is_empty(),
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
            ("nothing depends on package:db", "a", ":db", true),
            ("nothing depends on package:db", "a", "db/b", false),
            ("ui only depends on api", "ui/a", "api/b", false),
            ("ui only depends on api", "ui/a", "ui/b", false),
            ("ui only depends on api", "ui/a", "db/b", true),
            ("ui only depends on api", "api/a", "db/b", false),
            ("f/* only depends on shared", "f/a/x", "f/b/y", true),
            ("src only depends on itself except src/main.ts", "src/main.ts", "db/b", false),
        ] {
            let matcher = Matcher::new(&crate::rules::parse::read(rule).rules[0], &BTreeMap::new());
            assert_eq!(
                matcher.names(from, (to.trim_start_matches(':'), to.starts_with(':')), &Way::default()),
                is_named,
                "{rule}: {from} -> {to}"
            );
        }
    }
}
