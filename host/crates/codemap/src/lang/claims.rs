//! Sources that their path does not give away: a script known by its first line, or a page that holds code.

use super::descriptor::Language;
use super::{ALL, of};
use crate::facts::Facts;
use crate::tree::{Tree, file_name};

/// Whether only its content, and the project's manifests, can tell if this is a source.
pub fn may_be_claimed(path: &str) -> bool {
    match file_name(path).rsplit_once('.') {
        Some((_, ending)) => ALL.iter().any(|language| language.traits.claimed_endings.contains(&ending)),
        None => !super::is_config(path),
    }
}

/// `None` if it is no source. `manifests` gives a tree with nothing else.
pub fn read<'a>(path: &str, bytes: &[u8], manifests: &dyn Fn() -> &'a Tree) -> Option<Facts> {
    if let Some(language) = of(path) {
        return Some(language.read(path, bytes));
    }
    let ending = file_name(path).rsplit_once('.').map(|(_, ending)| ending);
    let claims = |language: &&Language| match ending {
        Some(ending) => {
            language.traits.claimed_endings.contains(&ending)
                && (language.traits.claims)(manifests(), path, bytes)
        }
        None => interpreters(bytes).any(|name| language.traits.interpreters.contains(&name)),
    };
    let position = ALL.iter().position(claims)?;
    Some(Facts { claimed_by: Some(position as u8), ..ALL[position].read(path, bytes) })
}

/// The programs that a first line such as `#!/usr/bin/env -S uv run python3.12` names, without their versions.
fn interpreters(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let line = bytes.strip_prefix(b"#!").and_then(|rest| rest.split(|byte| *byte == b'\n').next());
    let words = line.and_then(|line| str::from_utf8(line).ok()).unwrap_or_default().split_whitespace();
    words
        .map(|word| file_name(word).trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'))
}
