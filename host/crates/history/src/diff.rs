//! Unified diffs, as git prints them.

use std::fmt::Write;
use std::ops::Range;

use gix::bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use shadowlens_api::text::quote_path;
use shadowlens_api::timeline::LineCounts;

use crate::{Reader, Result, Version};

const CONTEXT: u32 = 3;
/// Git's own guess: a NUL within this many bytes makes a file binary.
const BINARY_PROBE: usize = 8000;

/// A file's path and version before and after.
pub type FileSides = [Option<(String, Version)>; 2];

impl Reader {
    /// Lines added plus lines removed, counted until there are `enough`. Any change is at least one.
    pub fn changed_lines(&self, changes: &[crate::Change], enough: u64) -> Result<u64> {
        let mut lines = 0;
        for change in changes {
            if lines >= enough {
                break;
            }
            let content = |version: Option<Version>| match version.filter(Version::is_regular_file) {
                Some(version) => self.blob(version.id),
                None => Ok(Vec::new()),
            };
            let (before, after) = (content(change.before)?, content(change.after)?);
            let diff =
                Diff::compute(Algorithm::Myers, &InternedInput::new(before.as_slice(), after.as_slice()));
            lines += u64::from(diff.count_additions() + diff.count_removals()).max(1);
        }
        Ok(lines)
    }

    /// `None` for a binary file.
    pub fn line_counts(&self, change: &crate::Change) -> Result<Option<LineCounts>> {
        let (before, after) = (self.content(change.before)?, self.content(change.after)?);
        if is_binary(&before) || is_binary(&after) {
            return Ok(None);
        }
        let diff =
            Diff::compute(Algorithm::Histogram, &InternedInput::new(before.as_slice(), after.as_slice()));
        Ok(Some(LineCounts { added: diff.count_additions().into(), removed: diff.count_removals().into() }))
    }

    /// Whether the file holds `text` more or less often than before, as `git log -S` asks.
    pub fn adds_or_removes(&self, change: &crate::Change, text: &str) -> Result<bool> {
        let count = |version| self.content(version).map(|content| content.find_iter(text).count());
        Ok(count(change.before)? != count(change.after)?)
    }

    pub fn file_diff(&self, sides: &FileSides) -> Result<String> {
        let path =
            |side: usize| sides[side].as_ref().or(sides[1 - side].as_ref()).map_or("", |(path, _)| path);
        let [old_path, new_path] =
            [("a/", 0), ("b/", 1)].map(|(prefix, side)| quoted(&format!("{prefix}{}", path(side))));
        let mut text = format!("diff --git {old_path} {new_path}\n");
        let [old, new] = sides.each_ref().map(|side| side.as_ref().map(|(_, version)| *version));
        let mode = |version: Version| version.kind.as_octal_str();
        let _ = match (old, new) {
            (None, Some(new)) => writeln!(text, "new file mode {}", mode(new)),
            (Some(old), None) => writeln!(text, "deleted file mode {}", mode(old)),
            (Some(old), Some(new)) if old.kind != new.kind => {
                writeln!(text, "old mode {}\nnew mode {}", mode(old), mode(new))
            }
            _ => Ok(()),
        };
        if path(0) != path(1) {
            let _ = writeln!(text, "rename from {}\nrename to {}", quoted(path(0)), quoted(path(1)));
        }
        let (before, after) = (self.content(old)?, self.content(new)?);
        let [old_path, new_path] = [(old, old_path), (new, new_path)]
            .map(|(version, path)| version.map_or("/dev/null".to_owned(), |_| path));
        let _ = match () {
            () if before == after => Ok(()),
            () if is_binary(&before) || is_binary(&after) => {
                writeln!(text, "Binary files {old_path} and {new_path} differ")
            }
            () => write!(text, "--- {old_path}\n+++ {new_path}\n{}", hunks(&before, &after, [0, 0], CONTEXT)),
        };
        Ok(text)
    }

    /// Nothing for a file that is absent, or for a submodule.
    pub fn content(&self, version: Option<Version>) -> Result<Vec<u8>> {
        version
            .filter(|it| it.kind != gix::objs::tree::EntryKind::Commit)
            .map_or(Ok(Vec::new()), |it| self.blob(it.id))
    }
}

pub fn is_binary(content: &[u8]) -> bool {
    content[..content.len().min(BINARY_PROBE)].contains(&0)
}

fn quoted(path: &str) -> String {
    if path.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\')) {
        quote_path(path.as_bytes())
    } else {
        path.to_owned()
    }
}

/// `skipped` tells how many lines of its file come before each text.
pub fn hunks(before: &[u8], after: &[u8], skipped: [u32; 2], context: u32) -> String {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let (all, mut text) = (Vec::from_iter(diff.hunks()), String::new());
    for group in all.chunk_by(|a, b| b.before.start - a.before.end <= 2 * context) {
        let (first, last): (&Hunk, &Hunk) = (&group[0], &group[group.len() - 1]);
        let (above, below) =
            (first.before.start.min(context), (input.before.len() as u32 - last.before.end).min(context));
        let [old, new] = [(&first.before, &last.before, skipped[0]), (&first.after, &last.after, skipped[1])]
            .map(|(first, last, skipped)| {
                let length = last.end + below - (first.start - above);
                format!("{},{length}", skipped + first.start - above + length.min(1))
            });
        let _ = writeln!(text, "@@ -{old} +{new} @@");
        let mut print = |sign: char, lines: Range<u32>| {
            for token in &(if sign == '+' { &input.after } else { &input.before })
                [lines.start as usize..lines.end as usize]
            {
                let line = input.interner[*token];
                let _ = write!(
                    text,
                    "{sign}{}{}",
                    line.to_str_lossy(),
                    if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" }
                );
            }
        };
        let mut at = first.before.start - above;
        for hunk in group {
            print(' ', at..hunk.before.start);
            print('-', hunk.before.clone());
            print('+', hunk.after.clone());
            at = hunk.before.end;
        }
        print(' ', at..at + below);
    }
    text
}
