//! Checks the places that an answer cites against those that the tools showed the model.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is a constant")
}

const PATH: &str = r#"(?<path>[^\s`"'<>,;*:|，。：]+?)"#;
const LINES: &str = r"[0-9]{1,9}(?:[-–]L?[0-9]{1,9})?";
/// In an answer: `a.ts:3`, `a.ts:3-5,9`, `a.ts#L3`, `a.ts (line 3)` and `line 3 of a.ts`.
static CITED: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        format!(
            r"{PATH}[`*]*(?::L?|#L|,? \(?(?:at |on )?lines? )(?<lines>{LINES}(?:,{LINES}|, {LINES}[,.;)])*)"
        ),
        format!(r"\b[Ll]ines? (?<lines>{LINES}) (?:of|in) [`*]*{PATH}(?:[\s`*,;:]|$)"),
    ]
    .map(|pattern| regex(&pattern))
});
static HUNK: LazyLock<Regex> = LazyLock::new(|| regex(r"^@@ -([0-9]{1,9})\S* \+([0-9]{1,9})"));
/// In a result: a line of a file or of a list of matches, which begins with its number.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*([0-9]{1,9})(?:\t|:|-| \()"));
/// In a result's other lines: quoted text, lines in words, or a word with the lines after it.
static SHOWN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"\blines? (?<said>[0-9]+(?:-[0-9]+)?)(?: to [0-9]+)?|(?<word>"(?:[^"\\]|\\.)*"|[^\s",:]+)(?::(?<lines>[0-9]+(?:(?:-|, )[0-9]+)*))?"#,
    )
});

#[derive(Debug, PartialEq, Serialize)]
pub struct Citation {
    pub path: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<u32>,
    pub supported: bool,
}

impl std::fmt::Display for Citation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.path, self.line)?;
        self.end.map_or(Ok(()), |end| write!(out, "-{end}"))
    }
}

pub struct Evidence {
    root: PathBuf,
    /// For each path, the first and last line of each range that was shown.
    shown: BTreeMap<String, BTreeSet<(u32, u32)>>,
    /// All the results.
    text: String,
}

fn has_extension(path: &str) -> bool {
    Path::new(path)
        .extension()
        .and_then(|ending| ending.to_str())
        .is_some_and(|ending| ending.starts_with(char::is_alphabetic))
}

/// Without the brackets and Markdown around it. One that is closed again is part of the path, as in `[id]/page.ts`.
fn bare(mut word: &str) -> &str {
    word = word.rsplit("](").next().unwrap_or(word);
    let unpaired = |word: &str, open: char, close: char| {
        word.matches(open).count() as i64 - word.matches(close).count() as i64
    };
    for (open, close) in [('(', ')'), ('[', ']')] {
        word = word.strip_prefix(open).filter(|_| unpaired(word, open, close) > 0).unwrap_or(word);
        word = word.strip_suffix(close).filter(|_| unpaired(word, open, close) < 0).unwrap_or(word);
    }
    word.trim_start_matches("./").trim_end_matches('.')
}

impl Evidence {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), shown: BTreeMap::new(), text: String::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn files(&self) -> impl Iterator<Item = String> {
        self.shown.iter().filter(|(_, lines)| !lines.is_empty()).map(|(path, _)| path.clone())
    }

    /// A number belongs to the path that was last named. Nothing that a file says counts as a place.
    pub fn add(&mut self, result: &str) {
        self.text.extend([result, "\n"]);
        let (mut path, mut in_fence) = (String::new(), false);
        // In a diff: the next line's number before and after.
        let mut hunk = None::<[u32; 2]>;
        for line in result.lines() {
            in_fence ^= line.starts_with("```");
            if let Some(header) = HUNK.captures(line).filter(|_| in_fence) {
                hunk = Some([1, 2].map(|side| header[side].parse().unwrap_or(0)));
                continue;
            }
            if let Some(paths) = line.strip_prefix("diff --git ").filter(|_| in_fence) {
                (path, hunk) = (paths.rsplit(" b/").next().unwrap_or_default().to_owned(), None);
                continue;
            }
            if let Some([before, after]) = &mut hunk {
                if !in_fence {
                    (path, hunk) = (String::new(), None);
                } else if line.starts_with([' ', '+', '-']) {
                    let number = if line.starts_with('-') { *before } else { *after };
                    self.note(&path, &number.to_string());
                    *before += u32::from(!line.starts_with('+'));
                    *after += u32::from(!line.starts_with('-'));
                }
                continue;
            }
            if let Some(numbered) = NUMBERED.captures(line) {
                self.note(&path, &numbered[1]);
                continue;
            }
            for found in SHOWN.captures_iter(line).filter(|_| !in_fence) {
                let word = found.name("word").map(|word| {
                    serde_json::from_str(word.as_str()).unwrap_or_else(|_| bare(word.as_str()).to_owned())
                });
                // A file that is gone is told by its shape.
                let has_shape = |word: &String| found.name("lines").is_some() && has_extension(word);
                match word {
                    Some(word) if has_shape(&word) || self.root.join(&word).is_file() => path = word,
                    Some(_) => continue,
                    // The heading of an excerpt, whose lines may have been cut away.
                    None if found[0].contains(" to ") => continue,
                    None => {}
                }
                let lines = found.name("lines").or(found.name("said"));
                lines
                    .iter()
                    .flat_map(|lines| lines.as_str().split(", "))
                    .for_each(|lines| self.note(&path, lines));
            }
        }
    }

    fn note(&mut self, path: &str, lines: &str) {
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        if let (Ok(first), Ok(last), false) = (first.parse(), last.parse(), path.is_empty()) {
            self.shown.entry(path.to_owned()).or_default().insert((first, last));
        }
    }

    /// A path may be cited by its end. Every line of a range must have been shown.
    fn supports(&self, cited: &str, [first, last]: [u32; 2]) -> bool {
        let is_meant = |path: &str| {
            path.strip_suffix(cited).is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ' ']))
        };
        let covers =
            |shown: &BTreeSet<(u32, u32)>| {
                let unshown = shown.iter().fold(first, |next, (from, to)| {
                    if *from <= next { next.max(to.saturating_add(1)) } else { next }
                });
                first <= last && unshown > last
            };
        match self.shown.get(cited) {
            Some(shown) => covers(shown),
            None if self.root.join(cited).is_file() => false,
            None => self.shown.iter().any(|(path, shown)| is_meant(path) && covers(shown)),
        }
    }

    /// `None` for a host's port, a time and a ratio, which look like a citation.
    fn path_in(&self, word: &str) -> Option<String> {
        let typed = bare(word).replace('\\', "/");
        let typed = shadowlens_platform::strip_folder(Path::new(&typed), &self.root)
            .map_or(typed.clone(), shadowlens_platform::with_slashes);
        // Emphasis, and the words of a language without spaces, cling to a path.
        let plain = typed.trim_start_matches(|letter: char| letter == '_' || !letter.is_ascii());
        let known = [&typed, plain].into_iter().find(|path| self.root.join(path).is_file());
        let has_shape = has_extension(&typed)
            && !typed.starts_with("//")
            && (typed.contains('/') || typed.rsplit('.').next().is_some_and(|ending| ending.len() <= 6));
        known.or(has_shape.then_some(&typed)).map(str::to_owned)
    }

    /// Each once, in their order.
    pub fn check(&self, answer: &str) -> Vec<Citation> {
        let mut cited = Vec::from_iter(CITED.iter().flat_map(|form| form.captures_iter(answer)));
        cited.sort_by_key(|found| found.get_match().start());
        let mut all = Vec::new();
        for found in cited {
            let Some(path) = self.path_in(&found["path"]) else { continue };
            for lines in found["lines"].split(',') {
                let mut numbers =
                    lines.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok());
                let Some(line) = numbers.next() else { continue };
                let end = numbers.next();
                let supported = self.supports(&path, [line, end.unwrap_or(line)]);
                let citation = Citation { supported, path: path.clone(), line, end };
                if !all.contains(&citation) {
                    all.push(citation);
                }
            }
        }
        all
    }

    /// The paths with a folder and no line that the answer names, and no result does.
    pub fn unshown_paths(&self, answer: &str) -> Vec<String> {
        let words = answer.split(|letter: char| letter.is_whitespace() || "`\"'<>,;*|".contains(letter));
        let words = words.map(|word| word.trim_end_matches(':'));
        let paths = words.filter(|word| word.contains('/') && !word.contains([':', '#']));
        let paths = paths.filter_map(|word| self.path_in(word)).filter(|path| !self.text.contains(path));
        Vec::from_iter(BTreeSet::from_iter(paths))
    }
}

/// Passes an answer on word by word, with a mark after each unsupported citation.
pub struct Marker<'a> {
    evidence: &'a Evidence,
    /// The last word, which may not be complete.
    held: String,
    is_mid_line: bool,
}

impl<'a> Marker<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        Self { evidence, held: String::new(), is_mid_line: false }
    }

    pub fn push(&mut self, text: &str) -> String {
        let mut ready = String::new();
        for letter in text.chars() {
            // Text without spaces must stream too.
            if letter.is_whitespace() || matches!(letter, '。' | '，') {
                let word = std::mem::take(&mut self.held);
                let is_unsupported = self.evidence.check(&word).iter().any(|citation| !citation.supported)
                    || !self.evidence.unshown_paths(&word).is_empty();
                ready += &format!("{word}{}{letter}", if is_unsupported { " [unsupported]" } else { "" });
            } else {
                self.held.push(letter);
            }
            self.is_mid_line = letter != '\n';
        }
        ready
    }

    pub fn finish(mut self) -> String {
        self.push(if self.is_mid_line { "\n" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_citation_is_supported_only_by_a_place_that_was_shown() {
        let root = tempfile::tempdir().unwrap();
        ["a.ts", "b.ts"].iter().for_each(|file| std::fs::write(root.path().join(file), "").unwrap());
        let mut evidence = Evidence::new(root.path());
        evidence.add("charge (app/[id]/pay.ts:5): calls, line 8: \"see b.ts:70\"\n    gone.py:1, 4");
        evidence.add("a.ts, lines 7 to 90 of 90:\n```\n7\t// b.ts:71\n8\tx\n[Cut.]");
        evidence.add("Matching lines: 1\nb.ts\n  6: // TODO");
        let answer = "(app/[id]/pay.ts:8) `pay.ts:5`, gone.py:4 [a.ts:7-8](a.ts#L7) b.ts:6. \
            Not a.ts:90, a.ts:7-9, b.ts:70, b.ts:71 or pay.ts:6, at 10:30 on http://localhost:80.";
        let checked = evidence.check(answer).into_iter();
        let judged =
            Vec::from_iter(checked.map(|cited| format!("{}:{} {}", cited.path, cited.line, cited.supported)));
        assert_eq!(
            judged.join(", "),
            "app/[id]/pay.ts:8 true, pay.ts:5 true, gone.py:4 true, a.ts:7 true, a.ts:7 true, b.ts:6 true, \
             a.ts:90 false, a.ts:7 false, b.ts:70 false, b.ts:71 false, pay.ts:6 false"
        );
    }

    #[test]
    fn hunks_count_as_shown_and_each_spelling_is_checked() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("a.ts"), "").unwrap();
        let mut evidence = Evidence::new(root.path());
        evidence.add("a.ts: changed\n```diff\n@@ -4,2 +4,2 @@\n 9: x\n-old\n+new\n@@ -20 +20 @@\n+far\n```");
        evidence.add("```diff\ndiff --git a/src/b.ts b/src/b.ts\n--- a/src/b.ts\n+++ b/src/b.ts\n@@ -0,0 +1 @@\n+one\n```");
        let answer = "见a.ts:4-5,20 _a.ts:5_ **src/b.ts**:1, not a.ts:4-20, a.ts:5-4, a.ts:L9, a.ts (line 6), \
            line 7 of `a.ts` or a.ts:4, 8. See src/b.ts, src/made/up.ts and db.internal:5432.";
        let checked = evidence.check(answer);
        assert_eq!(
            Vec::from_iter(checked.iter().map(|cited| format!("{cited} {}", cited.supported))).join(", "),
            "a.ts:4-5 true, a.ts:20 true, a.ts:5 true, src/b.ts:1 true, a.ts:4-20 false, a.ts:5-4 false, \
             a.ts:9 false, a.ts:6 false, a.ts:7 false, a.ts:4 true, a.ts:8 false"
        );
        assert_eq!(evidence.unshown_paths(answer), ["src/made/up.ts"]);
    }
}
