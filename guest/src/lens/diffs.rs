//! A file's diff as numbered lines, and as text again with only some of them.

use std::fmt::Write;
use std::ops::Range;

use shadowlens_api::changed_files::FileFacts;
use shadowlens_api::lens::{ChangedSymbol, Lines};

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Kept,
    Added,
    Removed,
}

pub struct Line<'a> {
    pub sign: Sign,
    /// Its numbers in the base and the head. On the side that lacks it, that of the next line.
    pub old: u32,
    pub new: u32,
    is_in_docstring: bool,
    /// With its sign and its end, and git's note if the file ends there without one.
    raw: &'a str,
}

pub struct FileDiff<'a> {
    pub facts: &'a FileFacts,
    header: &'a str,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Line<'a> {
    pub fn mark(&self) -> char {
        self.raw.chars().next().unwrap_or(' ')
    }

    /// With its indent.
    pub fn text(&self) -> &'a str {
        self.raw.get(1..).and_then(|rest| rest.lines().next()).unwrap_or_default().trim_end()
    }

    pub fn code(&self) -> &'a str {
        self.text()
            .trim_start_matches(|letter: char| letter.is_whitespace() || letter == shadowlens_api::text::BOM)
    }

    pub fn is_comment(&self) -> bool {
        let code = self.code();
        self.is_in_docstring
            || ["//", "/*", "* ", "*/", "# ", "#:", "<!--", "-- "].iter().any(|mark| code.starts_with(mark))
            || ["*", "#"].contains(&code)
    }

    pub fn is_in(&self, symbol: &ChangedSymbol) -> bool {
        let has = |lines: Option<Lines>, number| {
            lines.is_some_and(|lines| (lines.start..=lines.end).contains(&number))
        };
        let stays = symbol.base_path.as_ref() == Some(&symbol.path) || symbol.head.is_none();
        if self.sign == Sign::Removed {
            stays && has(symbol.base, self.old)
        } else {
            has(symbol.head, self.new)
        }
    }

    fn follows(&self, above: &Self) -> bool {
        (self.old, self.new)
            == (
                above.old + u32::from(above.sign != Sign::Added),
                above.new + u32::from(above.sign != Sign::Removed),
            )
    }
}

impl<'a> FileDiff<'a> {
    pub fn parse(facts: &'a FileFacts) -> Self {
        let (header, mut rest) =
            facts.diff.split_at(facts.diff.find("\n@@ ").map_or(facts.diff.len(), |end| end + 1));
        let (mut lines, mut old, mut new) = (Vec::new(), 0, 0);
        while !rest.is_empty() {
            let line_end = |from: usize| rest[from..].find('\n').map_or(rest.len(), |end| from + end + 1);
            let end = Some(line_end(0))
                .filter(|end| !rest[*end..].starts_with('\\'))
                .unwrap_or_else(|| line_end(line_end(0)));
            let raw;
            (raw, rest) = rest.split_at(end);
            let sign = match raw.as_bytes()[0] {
                b'@' => {
                    [old, new] = ['-', '+'].map(|sign| first_line(raw, sign).unwrap_or(1));
                    continue;
                }
                b'+' => Sign::Added,
                b'-' => Sign::Removed,
                _ => Sign::Kept,
            };
            lines.push(Line { sign, old, new, is_in_docstring: false, raw });
            (old, new) = (old + u32::from(sign != Sign::Added), new + u32::from(sign != Sign::Removed));
        }
        if facts.path.ends_with(".py") {
            for hunk in lines.chunk_by_mut(|above, below| below.follows(above)) {
                [Sign::Added, Sign::Removed]
                    .into_iter()
                    .for_each(|other_side| mark_docstrings(hunk, other_side));
            }
        }
        Self { facts, header, lines }
    }

    pub fn with(&self, sign: Sign) -> impl Iterator<Item = &Line<'a>> {
        self.lines.iter().filter(move |line| line.sign == sign)
    }

    /// Each run of changed lines.
    pub fn blocks(&self) -> impl Iterator<Item = &[Line<'a>]> {
        let runs = self.lines.chunk_by(|above, below| above.sign != Sign::Kept && below.sign != Sign::Kept);
        runs.filter(|run| run[0].sign != Sign::Kept)
    }

    /// Around the changed lines that are wanted, with so many lines of context.
    pub fn hunks(&self, context: usize, is_wanted: impl Fn(&Line<'a>) -> bool) -> Vec<Range<usize>> {
        let mut hunks = Vec::<Range<usize>>::new();
        let is_joined = |at: usize| self.lines[at].follows(&self.lines[at - 1]);
        let is_context = |at: usize| self.lines[at].sign == Sign::Kept;
        for (at, _) in
            self.lines.iter().enumerate().filter(|(_, line)| line.sign != Sign::Kept && is_wanted(line))
        {
            let start = at
                - (1..=at)
                    .rev()
                    .take(context)
                    .take_while(|below| is_joined(*below) && is_context(below - 1))
                    .count();
            let end = at
                + 1
                + (at + 1..self.lines.len())
                    .take(context)
                    .take_while(|next| is_joined(*next) && is_context(*next))
                    .count();
            match hunks.last_mut() {
                Some(last) if start < last.end || (start == last.end && is_joined(start)) => last.end = end,
                _ => hunks.push(start..end),
            }
        }
        hunks
    }

    pub fn header_bytes(&self) -> usize {
        self.header.len()
    }

    pub fn bytes(&self, hunk: &Range<usize>) -> usize {
        "@@ -100,10 +100,10 @@\n".len()
            + self.lines[hunk.clone()].iter().map(|line| line.raw.len()).sum::<usize>()
    }

    /// The start of a hunk that fits in so many bytes.
    pub fn start_of(&self, hunk: &Range<usize>, mut bytes: usize) -> Range<usize> {
        let fits = |line: &&Line<'_>| bytes.checked_sub(line.raw.len()).map(|left| bytes = left).is_some();
        hunk.start..hunk.start + self.lines[hunk.clone()].iter().take_while(fits).count()
    }

    pub fn print(&self, hunks: &[Range<usize>]) -> String {
        let mut text = self.header.to_owned();
        for lines in hunks.iter().map(|hunk| &self.lines[hunk.clone()]).filter(|lines| !lines.is_empty()) {
            let [old, new] =
                [(lines[0].old, Sign::Added), (lines[0].new, Sign::Removed)].map(|(start, other)| {
                    let length = lines.iter().filter(|line| line.sign != other).count();
                    format!("{},{length}", start.saturating_sub(u32::from(length == 0)))
                });
            let _ = writeln!(text, "@@ -{old} +{new} @@");
            text.extend(lines.iter().map(|line| line.raw));
        }
        text
    }
}

/// A hunk may begin inside one, which shows only when bare quotes close it.
fn mark_docstrings(hunk: &mut [Line<'_>], other_side: Sign) {
    const QUOTES: &str = "\"\"\"";
    let mut lines = Vec::from_iter(hunk.iter_mut().filter(|line| line.sign != other_side));
    let first = lines.iter().position(|line| line.code().contains(QUOTES));
    let opens =
        |at: usize| lines[at].code() != QUOTES || (at > 0 && lines[at - 1].code().ends_with([':', '(']));
    let (mut is_open, mut is_docstring) = (first.is_some_and(|at| !opens(at)), true);
    for line in &mut lines {
        let quotes = line.code().matches(QUOTES).count();
        if !is_open && quotes > 0 {
            is_docstring = line.code().trim_start_matches('r').starts_with(QUOTES);
        }
        line.is_in_docstring |= is_docstring && (is_open || quotes > 0);
        is_open ^= quotes % 2 == 1;
    }
}

/// A side without lines is given by the line before it.
fn first_line(header: &str, sign: char) -> Option<u32> {
    let (start, length) = header.split_once(sign)?.1.split(' ').next()?.split_once(',')?;
    Some(start.parse::<u32>().ok()? + u32::from(length == "0"))
}
