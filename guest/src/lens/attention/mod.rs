//! What a reviewer of an assistant's work would not want to miss. Each item states a fact, and judges nothing.
//!
//! Invariant: no item repeats a key. A line that only moved within the range is no news.

pub mod checks;
mod data;
pub mod secrets;
pub mod tests;

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::changed_files::{DependencyChange, FileStatus, Purpose};

use super::diffs::{FileDiff, Line, Sign};
use crate::text::{self, count, cut, name};

const QUOTED_CHARS: usize = 80;

/// In the order in which they are told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Secret,
    TestRemoved,
    TestSkipped,
    AssertionsRemoved,
    CheckSilenced,
    DataDropped,
    FileDeleted,
    Dependency,
    CiOrRules,
    GeneratedEdited,
    Unread,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Item {
    #[schemars(with = "String")]
    kind: Kind,
    file: String,
    /// In the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    text: String,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Attention {
    /// Absent if that was not looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    attention: Option<Vec<Item>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_attention: Option<u64>,
}

/// The changed lines of a whole range, without their indent.
struct Moves<'a> {
    added: HashSet<&'a str>,
    removed: HashSet<&'a str>,
    added_tests: HashSet<&'a str>,
}

impl Moves<'_> {
    fn is_news(&self, line: &Line<'_>) -> bool {
        match line.sign {
            Sign::Added => !self.removed.contains(line.code()),
            Sign::Removed => !self.added.contains(line.code()),
            Sign::Kept => false,
        }
    }
}

impl Item {
    fn new(kind: Kind, file: &FileDiff<'_>, line: Option<u32>, text: impl Into<String>) -> Self {
        Self { kind, file: file.facts.path.clone(), line, text: text.into() }
    }

    fn line(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", name(&self.file), self.text)
    }
}

/// A line of the project as part of an item.
fn quote(code: &str) -> String {
    if secrets::kind_in(code, secrets::Setting::Configuration).is_some() {
        "a line with a key".to_owned()
    } else {
        text::quoted(&cut(code, QUOTED_CHARS))
    }
}

impl Attention {
    pub fn of(files: &[&FileDiff<'_>]) -> Self {
        let lines = |sign| files.iter().flat_map(move |file| file.with(sign)).map(Line::code).collect();
        let added_tests =
            files.iter().flat_map(|file| tests::named(file, Sign::Added)).map(|(_, name)| name).collect();
        let moves = Moves { added: lines(Sign::Added), removed: lines(Sign::Removed), added_tests };
        let mut items = generated(files);
        for file in files.iter().filter(|file| file.facts.purpose != Some(Purpose::Generated)) {
            let of_tests = tests::weakened(file, &moves);
            let is_told = of_tests.iter().any(|item| item.kind == Kind::TestRemoved);
            items.extend(of_file(file).filter(|_| !is_told));
            items.extend(of_tests);
            items.extend(secrets::written(file, &moves));
            items.extend(checks::silenced(file, &moves));
            items.extend(checks::redefined(file));
            items.extend(data::dropped(file, &moves));
            let changes = file.facts.dependencies.iter();
            items.extend(
                changes.map(|change| Item::new(Kind::Dependency, file, change.line, dependency(change))),
            );
            let unread = file.facts.unread.as_ref().map(|why| text::quoted(&cut(why, QUOTED_CHARS)));
            items.extend(unread.map(|why| {
                Item::new(
                    Kind::Dependency,
                    file,
                    None,
                    format!("changed, and its dependencies were not compared: {why}"),
                )
            }));
        }
        let is_expected =
            |file: &FileDiff<'_>| file.facts.is_lock || file.facts.purpose == Some(Purpose::Generated);
        let unread = Vec::from_iter(files.iter().filter(|file| file.facts.is_cut && !is_expected(file)));
        items.extend(unread.first().map(|first| {
            let others = if unread.len() > 1 {
                format!(", as are {}", count(unread.len() as u64 - 1, "other file"))
            } else {
                String::new()
            };
            Item::new(
                Kind::Unread,
                first,
                None,
                format!("is too large a change to be searched to its end{others}"),
            )
        }));
        items.sort_by_key(|item| item.kind);
        Self { attention: Some(items), more_attention: None }
    }

    /// Every kind keeps its first item, so that many of one kind hide no other.
    pub fn keep(&mut self, most: usize) {
        let Some(items) = self.attention.as_mut().filter(|items| items.len() > most) else { return };
        let of_kinds = Vec::from_iter(items.chunk_by(|one, other| one.kind == other.kind));
        let kept_with = |each: usize| of_kinds.iter().map(|own| own.len().min(each)).sum::<usize>();
        let each = (1..=most).take_while(|each| kept_with(*each) <= most).last().unwrap_or(1);
        let kept = Vec::from_iter(of_kinds.iter().flat_map(|own| own.iter().take(each)).cloned());
        let left_out = self.more_attention.unwrap_or(0) + (items.len() - kept.len()) as u64;
        (*items, self.more_attention) = (kept, (left_out > 0).then_some(left_out));
    }

    /// Files that commits change, and whose lines the Lens must not hold.
    pub fn add_kept_back(&mut self, paths: Vec<String>) {
        let text = "is committed, but kept out of this Lens as secret, ignored or too large";
        let items = paths.into_iter().map(|file| Item {
            kind: Kind::Unread,
            file,
            line: None,
            text: text.to_owned(),
        });
        self.attention.get_or_insert_default().extend(items);
    }

    pub fn was_looked_at(&self) -> bool {
        self.attention.is_some()
    }

    pub fn text(&self, text: &mut String) {
        let items = self.attention.clone().unwrap_or_default();
        let total = items.len() as u64 + self.more_attention.unwrap_or(0);
        text::section(text, "Attention", &Listed { items, total }, Item::line);
    }
}

fn of_file(file: &FileDiff<'_>) -> Option<Item> {
    let (stat, counts) = (&file.facts.stat, file.facts.stat.counts());
    let what = match file.facts.purpose {
        Some(Purpose::Ci) => Some("CI file"),
        Some(Purpose::Containers) => Some("container or deployment file"),
        Some(Purpose::Rules) => Some("file of rules or checks"),
        _ => None,
    };
    let (kind, verb) = match stat.status {
        FileStatus::Deleted => (Kind::FileDeleted, "deleted"),
        FileStatus::Added => (what.map(|_| Kind::CiOrRules)?, "added"),
        FileStatus::Moved => (what.map(|_| Kind::CiOrRules)?, "moved"),
        FileStatus::Modified => (what.map(|_| Kind::CiOrRules)?, "changed"),
    };
    Some(Item::new(kind, file, None, format!("{} {verb} ({counts})", what.unwrap_or("file"))))
}

fn dependency(DependencyChange { name: package, before, after, .. }: &DependencyChange) -> String {
    let version = |text: &str| {
        let is_plain =
            text.chars().all(|letter| letter.is_ascii_alphanumeric() || "^~<>=!.,*+-".contains(letter));
        if text.is_empty() {
            "any version".to_owned()
        } else if is_plain {
            cut(text, QUOTED_CHARS)
        } else {
            quote(text)
        }
    };
    match (before, after) {
        (Some(before), Some(after)) => {
            format!("{} goes from {} to {}", name(package), version(before), version(after))
        }
        (Some(before), None) => format!("{} is removed (was {})", name(package), version(before)),
        (None, after) => {
            format!("{} is added ({})", name(package), version(after.as_deref().unwrap_or_default()))
        }
    }
}

/// One item for each folder. Whether a tool or a hand made the edit cannot be told from the files.
fn generated(files: &[&FileDiff<'_>]) -> Vec<Item> {
    let mut by_folder = BTreeMap::<_, Vec<&FileDiff<'_>>>::new();
    for file in files.iter().filter(|file| file.facts.purpose == Some(Purpose::Generated)) {
        let kind = match file.facts.stat.status {
            FileStatus::Added => continue,
            FileStatus::Deleted => Kind::FileDeleted,
            _ => Kind::GeneratedEdited,
        };
        by_folder
            .entry((kind, file.facts.path.rsplit_once('/').map(|(folder, _)| folder)))
            .or_default()
            .push(file);
    }
    let item = |((kind, _), own): ((Kind, _), Vec<&FileDiff<'_>>)| {
        let verb = if kind == Kind::FileDeleted { "deleted" } else { "edited" };
        let others =
            if own.len() > 1 { format!(", with {} beside it", own.len() - 1) } else { String::new() };
        Item::new(
            kind,
            own[0],
            None,
            format!("generated file {verb} ({}){others}", own[0].facts.stat.counts()),
        )
    };
    by_folder.into_iter().map(item).collect()
}
