//! Picks, among what a snapshot left out, the secrets and config files that are worth a private copy.
//!
//! Invariant: it looks at no more than [`SMALL_FOLDER`] entries of an ignored folder.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use gix::bstr::{BString, ByteSlice};

use crate::filter::Patterns;
use crate::{Result, STORE_DIR, ignore_file};

/// An ignored folder with more entries, at any depth, holds no one's settings.
const SMALL_FOLDER: usize = 32;
const MADE_BY_TOOLS: &str =
    ".git .cache .turbo bin build cache coverage dist logs obj out target temp tmp vendor venv";
const CONFIG_ENDINGS: &str =
    "cer cfg conf config crt env ini json json5 jsonc plist properties tfvars toml vars xml yaml yml";
/// As in `local_settings.py` or `wp-config.php`.
const CONFIG_WORDS: &str = "config credential credentials env local secret secrets settings token";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Privacy {
    /// A built-in line names it, as it does `.env`.
    Secret,
    Config,
}

/// The topmost paths that a scan left out in the folders that it listed, each with whether it is a folder.
#[derive(Default)]
pub struct LeftOut(Mutex<Vec<(BString, bool)>>);

impl LeftOut {
    pub(crate) fn note(&self, path: Vec<u8>, kind: fs::FileType) {
        if let Ok(mut paths) = self.0.lock() {
            paths.push((path.into(), kind.is_dir()));
        }
    }
}

pub struct PrivateRules {
    secrets: Patterns,
    clutter: Patterns,
    own: Patterns,
}

impl PrivateRules {
    /// The lines that the user wrote in `.shadowgit-ignore`. `None` if there is no such file.
    pub fn own_lines(location: &crate::Location) -> Result<Option<String>> {
        ignore_file::own_patterns(location)
    }

    pub fn new(own_lines: &str) -> Self {
        let parse = |text: &str| Patterns::parse(text.as_bytes(), None);
        let (secrets, clutter) = ignore_file::secrets_and_clutter();
        Self { secrets: parse(secrets), clutter: parse(clutter), own: parse(own_lines) }
    }

    /// Whether the user's own lines name this file, or a folder that it is in.
    pub fn forbids(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| (&path[..at], true));
        folders.chain([(path, false)]).any(|(path, is_folder)| names(&self.own, path, is_folder))
    }

    /// Sorted by path. A name that is not UTF-8 is passed over.
    pub fn pick(&self, root: &Path, left_out: LeftOut) -> Vec<(String, Privacy)> {
        let mut files = Vec::new();
        for (path, is_folder) in left_out.0.into_inner().unwrap_or_default() {
            match path.to_str() {
                Ok(folder) if is_folder => files.extend(self.small_folder(root, folder).unwrap_or_default()),
                Ok(file) => files.push(file.to_owned()),
                Err(_) => {}
            }
        }
        files.sort();
        files.into_iter().filter_map(|path| self.privacy(&path).map(|privacy| (path, privacy))).collect()
    }

    fn privacy(&self, path: &str) -> Option<Privacy> {
        let privacy = if names(&self.secrets, path, false) {
            Privacy::Secret
        } else {
            is_config(&name_of(path).to_lowercase()).then_some(Privacy::Config)?
        };
        (!names(&self.clutter, path, false) && !self.forbids(path)).then_some(privacy)
    }

    /// Its files, unless it is large or unreadable.
    fn small_folder(&self, root: &Path, top: &str) -> Option<Vec<String>> {
        let (mut folders, mut files, mut room) = (vec![top.to_owned()], Vec::new(), SMALL_FOLDER);
        while let Some(folder) = folders.pop() {
            let name = name_of(&folder);
            if name == STORE_DIR || is_among(MADE_BY_TOOLS, name) || names(&self.clutter, &folder, true) {
                continue;
            }
            for entry in fs::read_dir(root.join(&folder)).ok()?.flatten() {
                room = room.checked_sub(1)?;
                let found = if entry.file_type().ok()?.is_dir() { &mut folders } else { &mut files };
                found.extend(entry.file_name().to_str().map(|name| format!("{folder}/{name}")));
            }
        }
        Some(files)
    }
}

fn names(patterns: &Patterns, path: &str, is_folder: bool) -> bool {
    patterns.last_match(path.as_bytes(), is_folder).is_some_and(|pattern| !pattern.is_negative())
}

fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn is_config(name: &str) -> bool {
    let words = || name.split(['.', '_', '-']);
    let has_ending = name.rsplit_once('.').is_some_and(|(_, ending)| is_among(CONFIG_ENDINGS, ending));
    let is_rc_file = name.starts_with('.') && name.ends_with("rc");
    (has_ending || is_rc_file || words().any(|word| is_among(CONFIG_WORDS, word)))
        && !words().any(|word| word == "lock" || word == "cache")
}
