//! A step's title, from its facts. They come ranked, so the first that fit are the ones to name.

use std::collections::{HashMap, HashSet};

use shadowlens_api::changed_files::{FileStatus, Purpose};
use shadowlens_api::lens::{Change, ChangedSymbol, Step, StepKind};

use super::bodies::{self, told_symbols};
use super::diffs::{FileDiff, Sign};
use super::words::STEP_TITLE;
use crate::text::{count, cut};

const NAMED: usize = 4;

/// A verb and its object.
type Phrase = (&'static str, String);

/// Words a step as far as nobody has.
pub fn fill(step: &mut Step, files: &[FileDiff<'_>]) {
    if step.title.is_empty() {
        step.title = cut(&title(step, files), STEP_TITLE);
    }
    if step.body.is_none() {
        step.body = Some(bodies::body(step, files)).filter(|body| !body.is_empty());
    }
    step.new_calls.clear();
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `a`, `a and b`, or `a, b and 4 more`.
pub fn some(names: &[impl AsRef<str>], shown: usize) -> String {
    let first = Vec::from_iter(names.iter().take(shown).map(AsRef::as_ref));
    match &first[..] {
        _ if names.len() > shown => format!("{} and {} more", first.join(", "), names.len() - shown),
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => first.concat(),
    }
}

/// The longest wording that fits, down to one name.
fn fitting(wording: impl Fn(usize) -> String) -> String {
    (1..=NAMED).rev().map(&wording).find(|text| text.chars().count() <= STEP_TITLE).unwrap_or_else(|| {
        let text = wording(1);
        let (names, count) =
            text.split_at(text.rfind(" and ").filter(|_| text.ends_with(" more")).unwrap_or(text.len()));
        cut(names, STEP_TITLE - count.len()) + count
    })
}

/// Each file's name, with its folder where the name alone says little or is not unique.
pub fn short_names(paths: &[String]) -> Vec<&str> {
    let mut uses = HashMap::<_, usize>::new();
    paths.iter().for_each(|path| *uses.entry(file_name(path)).or_default() += 1);
    let short = paths.iter().map(|path| {
        let name = file_name(path);
        let is_vague = uses[name] > 1
            || ["index", "mod", "__init__"].contains(&name.split('.').next().unwrap_or_default());
        &path[path.rmatch_indices('/').nth(usize::from(is_vague)).map_or(0, |(at, _)| at + 1)..]
    });
    short.collect()
}

fn title(step: &Step, files: &[FileDiff<'_>]) -> String {
    let names = short_names(&step.files);
    let of_files =
        || Vec::from_iter(files.iter().zip(&names).map(|(file, name)| (verb(file), (*name).to_owned())));
    let listing = |opening: &str| fitting(|shown| format!("{opening} {}", some(&names, shown)));
    let (label, phrases) = match (step.kind, step.purpose) {
        (Some(StepKind::Moves), _) => return listing("Move"),
        (Some(StepKind::Comments), _) => return listing("Comments only:"),
        (Some(StepKind::Spacing), _) => return listing("Spacing only:"),
        (Some(StepKind::Tests), _) => {
            let changed = Some(of_code(step, files, &names)).filter(|_| !told_symbols(step).is_empty());
            return of_tests(files, &names)
                .unwrap_or_else(|| headline("Tests: ", &changed.unwrap_or_else(of_files), 0));
        }
        (_, Some(Purpose::Dependencies)) if files.iter().any(|file| !file.facts.dependencies.is_empty()) => {
            let changes = files.iter().flat_map(|file| &file.facts.dependencies);
            let phrases = changes.map(|change| match (&change.before, &change.after) {
                (None, _) => ("add", change.name.clone()),
                (_, None) => ("remove", change.name.clone()),
                _ => ("update", change.name.clone()),
            });
            let mut phrases = Vec::from_iter(phrases);
            phrases.sort_by_key(|(verb, _)| *verb == "update");
            ("Dependencies: ", phrases)
        }
        (_, Some(purpose)) => (label(purpose), of_files()),
        _ => {
            let phrases = of_code(step, files, &names);
            let listed = step.symbols.as_ref().map_or(0, Vec::len);
            let unlisted =
                step.whole.as_ref().map_or(0, |whole| (whole.symbols as usize).saturating_sub(listed));
            let has_only_imports = files.iter().all(|file| file.facts.top_level.iter().all(Vec::is_empty));
            return match () {
                () if !phrases.is_empty() => headline("", &phrases, unlisted),
                () if files.iter().any(|file| file.facts.stat.status != FileStatus::Modified) => {
                    headline("", &of_files(), 0)
                }
                () if has_only_imports && files.iter().all(bodies::changes_imports) => {
                    listing("Change imports in")
                }
                () => listing("Change top-level code in"),
            };
        }
    };
    headline(label, &phrases, 0)
}

fn label(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Database => "Database: ",
        Purpose::Containers => "Deployment: ",
        Purpose::Ci => "CI: ",
        Purpose::Rules => "Rules and checks: ",
        Purpose::Dependencies => "Packaging: ",
        Purpose::Configuration => "Configuration: ",
        Purpose::Scripts => "Scripts: ",
        Purpose::Templates => "Templates and styles: ",
        Purpose::Docs => "Docs: ",
        Purpose::Translations => "Translations: ",
        Purpose::Assets => "Assets: ",
        Purpose::Other => "Other files: ",
        Purpose::Generated => "Generated: ",
    }
}

fn verb(file: &FileDiff<'_>) -> &'static str {
    match file.facts.stat.status {
        FileStatus::Deleted => "delete",
        FileStatus::Added => "add",
        FileStatus::Moved => "move",
        FileStatus::Modified => "change",
    }
}

fn of_tests(files: &[FileDiff<'_>], names: &[&str]) -> Option<String> {
    let [added, removed] =
        [Sign::Added, Sign::Removed].map(|sign| bodies::tests_only_on(files, sign).len() as u64);
    let what = match (added, removed) {
        (0, 0) => return None,
        (_, 0) => format!("Add {}", count(added, "test")),
        (0, _) => format!("Remove {}", count(removed, "test")),
        _ => format!("Add {} and remove {removed}", count(added, "test")),
    };
    Some(fitting(|shown| format!("{what} in {}", some(names, shown))))
}

/// The symbols, with the first new top-level call after the first of them.
fn of_code(step: &Step, files: &[FileDiff<'_>], names: &[&str]) -> Vec<Phrase> {
    let file_of = |symbol: &ChangedSymbol| {
        step.files
            .iter()
            .position(|path| *path == symbol.path)
            .map_or(file_name(&symbol.path), |at| names[at])
            .to_owned()
    };
    let phrases = told_symbols(step).into_iter().map(|symbol| {
        let name = if symbol.name.split('.').next() == Some("default") {
            file_of(symbol)
        } else {
            symbol.name.clone()
        };
        match symbol.change {
            Some(Change::Added) => ("add", name),
            Some(Change::Removed) => ("remove", name),
            Some(Change::Renamed) => {
                let old = symbol.base_name.as_deref().unwrap_or_default();
                let has_same_owner =
                    old.rsplit_once('.').zip(name.rsplit_once('.')).filter(|(old, new)| old.0 == new.0);
                ("rename", format!("{old} to {}", has_same_owner.map_or(name.as_str(), |(_, new)| new.1)))
            }
            Some(Change::Moved) => ("move", format!("{name} to {}", file_of(symbol))),
            _ => ("change", name),
        }
    });
    let mut phrases = Vec::from_iter(phrases);
    let call = files.iter().flat_map(|file| bodies::statements(file, Sign::Added)).find_map(|code| {
        let (callee, _) = code.split_once('(')?;
        let is_name = callee.chars().all(|letter| letter.is_alphanumeric() || "_.$".contains(letter));
        let was_called = || {
            files.iter().flat_map(|file| file.with(Sign::Removed)).any(|line| line.code().starts_with(callee))
        };
        (is_name && !callee.is_empty() && !was_called()).then(|| ("call", callee.to_owned()))
    });
    call.into_iter().for_each(|call| phrases.insert(phrases.len().min(1), call));
    phrases
}

/// Each verb once, where its first object stands.
fn headline(label: &str, phrases: &[Phrase], unlisted: usize) -> String {
    let mut seen = HashSet::new();
    let distinct = Vec::from_iter(phrases.iter().filter(|phrase| seen.insert(*phrase)));
    fitting(|shown| {
        let (first, mut verbs) = (&distinct[..shown.min(distinct.len())], HashSet::new());
        let clauses = first.iter().filter(|(verb, _)| verbs.insert(*verb)).map(|(verb, _)| {
            let objects = first.iter().filter(|(own, _)| own == verb).map(|(_, object)| object.as_str());
            format!("{verb} {}", Vec::from_iter(objects).join(", "))
        });
        let mut text = format!("{label}{}", Vec::from_iter(clauses).join(", "));
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        match distinct.len() + unlisted - first.len() {
            0 => text,
            more => format!("{text} and {more} more"),
        }
    })
}
