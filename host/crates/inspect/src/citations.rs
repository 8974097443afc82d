//! Checks the `path:line` references in a text.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use shadowlens_api::pack::{BadCitation, Citations};
use shadowlens_codemap::{file_name, is_mapped};

use crate::view::{File, View};
use crate::{Error, Result, first, refuse, regex};

const MAX_CITATIONS: usize = 5000;
const LISTED: usize = 100;

/// A path is a whole code span, a quoted string, or a run without spaces.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let lines = r"(?::|#L)([0-9]+)(?:[-–]L?([0-9]+))?";
    regex(&format!(r#"`([^`\n]+?){lines}`|"([^"\n]+)"{lines}|([^\s`"'<>,;|*]+?){lines}"#))
});

fn extension(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|it| it.1).filter(|it| it.starts_with(char::is_alphabetic))
}

/// Why a citation does not hold.
#[derive(Debug, Clone, thiserror::Error)]
enum Fault {
    #[error("{count} files have such a path, among them {first:?} and {second:?}.")]
    Ambiguous { count: usize, first: String, second: String },
    #[error("It is outside the project.")]
    Outside,
    /// With the words in which reading it was refused.
    #[error("{0}")]
    Unread(String),
    #[error("That is no range of lines.")]
    NoRange,
    #[error("The file has {0} line(s).")]
    PastTheEnd(u64),
}

impl View<'_> {
    pub fn check_citations(&self, text: &str) -> Result<Citations> {
        let mut by_name = HashMap::<_, Vec<&File>>::new();
        self.files.iter().for_each(|it| by_name.entry(file_name(&it.path)).or_default().push(it));
        let extensions = HashSet::<_>::from_iter(by_name.keys().filter_map(|name| extension(name)));
        let (mut seen, mut invalid, mut lengths) = (HashSet::new(), Vec::new(), HashMap::new());
        for found in CITATION.captures_iter(text) {
            let parts = Vec::from_iter(found.iter().skip(1).flatten().map(|it| it.as_str()));
            let [start, end] = [parts[1], parts[parts.len() - 1]].map(|it| it.parse().unwrap_or(u64::MAX));
            let path = self.cited_path(parts[0]);
            // A host's port, a time or a ratio looks the same.
            let is_path = by_name.contains_key(file_name(&path))
                || is_mapped(&path)
                || extension(&path).is_some_and(|it| path.contains('/') || extensions.contains(it))
                || self.store.why_left_out(&path).is_some();
            if !is_path || path.contains("://") || !seen.insert((path.clone(), start, end)) {
                continue;
            } else if seen.len() > MAX_CITATIONS {
                refuse!("The text has more than {MAX_CITATIONS} citations. Check it in parts.");
            }
            let ends_so = by_name
                .get(file_name(&path))
                .into_iter()
                .flatten()
                .filter(|it| it.path.ends_with(&format!("/{path}")));
            let meant = self
                .file(&path)
                .map_or_else(|| Vec::from_iter(ends_so.map(|it| &it.path)), |it| vec![&it.path]);
            let length = match meant[..] {
                [first, second, ..] => {
                    Err(Fault::Ambiguous { count: meant.len(), first: first.clone(), second: second.clone() })
                }
                _ => {
                    let path = meant.first().map_or(path.clone(), |it| (*it).clone());
                    if !lengths.contains_key(&path) {
                        lengths.insert(path.clone(), self.count_lines(&path)?);
                    }
                    lengths[&path].clone()
                }
            };
            let fault = length.and_then(|lines| match () {
                () if start == 0 || end < start => Err(Fault::NoRange),
                () if end > lines.max(1) => Err(Fault::PastTheEnd(lines)),
                () => Ok(()),
            });
            invalid.extend(fault.err().map(|fault| BadCitation {
                citation: format!("{path}:{}", parts[1..].join("-")),
                reason: fault.to_string(),
            }));
        }
        Ok(Citations { checked: seen.len() as u64, invalid: first(LISTED, invalid) })
    }

    /// Without the words and brackets before it, unless they are part of a real path.
    fn cited_path(&self, typed: &str) -> String {
        let clean = |it: &str| {
            let inside = shadowlens_platform::strip_folder(it.as_ref(), self.root);
            inside.and_then(|path| path.to_str()).unwrap_or(it).trim_start_matches("./").replace('\\', "/")
        };
        let last_word = typed.rsplit(' ').next().unwrap_or_default();
        let bare = last_word.rsplit("](").next().unwrap_or_default().trim_start_matches(['(', '[', '{']);
        [typed, last_word]
            .map(clean)
            .into_iter()
            .find(|it| self.file(it).is_some())
            .unwrap_or_else(|| clean(bare))
    }

    /// The inner error is why it has none.
    fn count_lines(&self, typed: &str) -> Result<std::result::Result<u64, Fault>> {
        if typed.starts_with('/') || typed.starts_with("../") {
            return Ok(Err(Fault::Outside));
        }
        let text = self.locate(typed).and_then(|path| {
            self.text(self.file(&path).ok_or(Error::Refused("It is a folder.".to_owned()))?)
        });
        match text {
            Err(Error::Refused(reason)) => Ok(Err(Fault::Unread(reason))),
            other => other.map(|text| Ok(text.lines().count() as u64)),
        }
    }
}
