//! A file's text, or a part of it.

use std::ops::RangeInclusive;

use encoding_rs::{Encoding, UTF_8};
use rayon::iter::Either;
use rayon::prelude::*;
use shadowlens_api::inspect::{Excerpt, FilesQuery};
use shadowlens_api::projects::SkippedFile;
use shadowlens_api::text::decode;

use crate::view::{File, View};
use crate::{Error, Result, refuse};

/// Larger files are data, and are neither read nor searched.
pub const MAX_BYTES: u64 = 5 << 20;
pub const TOO_LARGE: &str = "it is larger than 5 MiB";

impl View<'_> {
    pub(crate) fn text(&self, file: &File) -> Result<String> {
        self.decoded(file)?.map_err(|it| {
            Error::Refused(format!(
                "{:?} is not read: {}. Open it with a program for its kind.",
                it.path, it.reason
            ))
        })
    }

    pub(crate) fn decoded(&self, file: &File) -> Result<std::result::Result<String, SkippedFile>> {
        let skipped =
            |reason: &str| Ok(Err(SkippedFile { path: file.path.clone(), reason: reason.to_owned() }));
        if self.store.size(file.id)? > MAX_BYTES {
            return skipped(TOO_LARGE);
        }
        let text = text_of(&self.store.read(file.id)?);
        if text.contains('\0') { skipped("it is binary") } else { Ok(Ok(text)) }
    }

    /// What `read` makes of each file's path and text, and the files that are no text.
    pub(crate) fn each_text<T: Send>(
        &self,
        files: &[&File],
        read: impl Fn(&str, &str) -> T + Sync,
    ) -> Result<(Vec<T>, Vec<SkippedFile>)> {
        let all = files.par_iter().map(|file| Ok(self.decoded(file)?.map(|text| read(&file.path, &text))));
        Ok(all
            .collect::<Result<Vec<_>>>()?
            .into_par_iter()
            .partition_map(|it| it.map_or_else(Either::Right, Either::Left)))
    }

    pub(crate) fn read(&self, asked: &FilesQuery) -> Result<Excerpt> {
        let (path, whole) = match (&asked.symbol, &asked.scope.path) {
            (Some(name), _) => self.symbol_lines(name, &asked.scope)?,
            (None, Some(path)) => (self.locate(path)?, 1..=u32::MAX),
            (None, None) => refuse!("read needs a `path` or a `symbol`."),
        };
        let Some(file) = self.file(&path) else { refuse!("{path:?} is a folder. The action tree lists it.") };
        let lines = asked.start_line.unwrap_or(*whole.start())..=asked.end_line.unwrap_or(*whole.end());
        excerpt(&path, &self.text(file)?, lines, asked.max_chars)
    }
}

/// UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    match Encoding::for_bom(bytes) {
        Some((utf16, _)) if utf16 != UTF_8 => utf16.decode_with_bom_removal(bytes).0.into_owned(),
        _ => decode(bytes).into_owned(),
    }
}

pub fn excerpt(
    file: &str,
    text: &str,
    lines: RangeInclusive<u32>,
    max_chars: Option<usize>,
) -> Result<Excerpt> {
    let (total_lines, (start_line, last)) = (text.lines().count() as u32, lines.into_inner());
    if start_line == 0 || start_line > total_lines.max(1) || last < start_line {
        refuse!(
            "{file:?} has {total_lines} line(s). Give a `start_line` among them, and an `end_line` that is no lower."
        );
    }
    let wanted = Vec::from_iter(text.lines().take(last as usize).skip(start_line as usize - 1));
    // Each line is later given a number, and JSON doubles its quotes and backslashes.
    let cost = |line: &str| line.encode_utf16().count() + line.matches(['"', '\\', '\t']).count() + 7;
    let mut room = max_chars.unwrap_or(usize::MAX);
    let fitting = wanted
        .iter()
        .take_while(|line| room.checked_sub(cost(line)).inspect(|left| room = *left).is_some())
        .count();
    let (mut content, mut note) = (wanted[..fitting].join("\n"), None);
    if let (0, Some(long)) = (fitting, wanted.first()) {
        content = long.chars().take(room / 2).collect();
        note = Some(format!(
            "Line {start_line} has {} characters, of which {} are shown.",
            long.chars().count(),
            content.chars().count()
        ));
    } else if content.contains(char::REPLACEMENT_CHARACTER) {
        note = Some("\u{fffd} may stand for bytes that are not UTF-8.".to_owned());
    }
    let end_line = start_line + fitting.max(wanted.len().min(1)) as u32 - 1;
    Ok(Excerpt {
        file: file.to_owned(),
        start_line,
        end_line,
        total_lines,
        content,
        truncated: fitting < wanted.len(),
        note,
    })
}
