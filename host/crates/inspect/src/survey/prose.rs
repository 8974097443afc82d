//! What people wrote for people: the README, guides, rules and notes in the code.

use std::sync::LazyLock;

use regex::Regex;
use shadowlens_api::inspect::Fact;
use shadowlens_codemap::{file_name, parent};

use crate::view::{File, View};
use crate::{LineIndex, Result, configs, fact, regex};

const INTRODUCTION_CHARS: usize = 600;
/// The title, and one such as "About".
const OPENING_HEADINGS: usize = 2;
const MAX_GUIDES: usize = 200;
const GUIDES: [&str; 9] = [
    "readme",
    "contributing",
    "agents",
    "claude",
    "architecture",
    "install",
    "hacking",
    "development",
    "security",
];

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:#|//|/\*|\*)[ \t]*(TODO|FIXME|XXX|HACK)(?-u:\b).*"));

pub fn markers(path: &str, text: &str) -> Vec<Fact> {
    let found =
        Vec::from_iter(MARKER.captures_iter(text).filter_map(|it| Some((it.get(1)?, it.get(0)?.end()))));
    let index = LineIndex::of(if found.is_empty() { "" } else { text });
    found
        .iter()
        .map(|(word, end)| fact(word.as_str(), &text[word.start()..*end], path, index.line(word.start())))
        .collect()
}

/// In lower case, if the file is a document.
fn stem(path: &str) -> Option<String> {
    let name = file_name(path).to_lowercase();
    let (stem, extension) = name.split_once('.').unwrap_or((&name, "txt"));
    matches!(extension, "md" | "markdown" | "rst" | "txt" | "adoc").then(|| stem.to_owned())
}

impl View<'_> {
    /// The first paragraph that is a sentence, and no heading, badge or list. One under a later heading is about
    /// something else than the project as a whole.
    pub(super) fn introduction(&self) -> Result<Option<Fact>> {
        let readme = self
            .regular()
            .find(|it| !it.path.contains('/') && stem(&it.path).is_some_and(|it| it == "readme"));
        let Some((file, Ok(text))) = readme.map(|it| self.decoded(it).map(|text| (it, text))).transpose()?
        else {
            return Ok(None);
        };
        let mut headings = 0;
        let opening = (1..).zip(text.lines().map(str::trim)).take_while(|(_, line)| {
            headings += usize::from(line.starts_with('#'));
            headings <= OPENING_HEADINGS
        });
        let lines = Vec::from_iter(opening);
        let paragraphs = lines.split(|(_, line)| {
            line.is_empty()
                || line.starts_with(['#', '<'])
                || line.starts_with("===")
                || line.starts_with("---")
        });
        Ok(paragraphs
            .filter_map(|lines| {
                let words = Vec::from_iter(lines.iter().map(|it| it.1)).join(" ");
                let is_sentence =
                    words.trim_start_matches(['*', '>', '`', ' ']).starts_with(char::is_alphabetic)
                        && words.split(' ').count() >= 6;
                let cut = words.chars().nth(INTRODUCTION_CHARS).map(|_| '…');
                is_sentence.then(|| Fact {
                    value: words.chars().take(INTRODUCTION_CHARS).chain(cut).collect(),
                    ..fact("README", "", &file.path, lines[0].0)
                })
            })
            .next())
    }

    pub(super) fn guides(&self, files: &[&File]) -> Result<Vec<Fact>> {
        let is_guide = |path: &str| {
            stem(path).is_some_and(|it| {
                GUIDES.contains(&it.as_str())
                    || (matches!(parent(path), "docs" | "doc") && path.contains('.') && it != "requirements")
            })
        };
        let mut guides = Vec::from_iter(files.iter().copied().filter(|it| is_guide(&it.path)));
        guides.sort_by_key(|it| configs::rank(&it.path));
        guides.truncate(MAX_GUIDES);
        let title = |path: &str, text: &str| {
            let mut lines = (1..).zip(text.lines().map(|it| it.trim_start_matches(['#', ' '])));
            lines
                .find(|(_, line)| line.starts_with(char::is_alphanumeric))
                .map(|(number, line)| fact("guide", line, path, number))
        };
        Ok(self.each_text(&guides, title)?.0.into_iter().flatten().collect())
    }

    pub(super) fn rules(&self) -> Result<Vec<Fact>> {
        let lines = |path: &str, text: &str| {
            let said = (1..)
                .zip(text.lines().map(str::trim))
                .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
            Vec::from_iter(said.map(|(number, line)| fact("rule", line, path, number)))
        };
        Ok(self.each_text(self.file(".shadowgit-rules").as_slice(), lines)?.0.concat())
    }
}
