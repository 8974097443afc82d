//! Every text file of a tree, with what earlier searches have learnt of each.
//!
//! Nothing is read until a search asks. From then on a search reads only the files that may hold its words.

use std::sync::{Arc, LazyLock, OnceLock};

use encoding_rs::UTF_8;

use super::words::WordFilter;
use crate::error::Error;
use crate::lang::{self, Lexemes};
use crate::map::{ContentId, Edit};
use crate::tree::file_name;

const NO_TEXT: &str = "7z a avif bin bmp class dll dylib eot exe gif gz ico jar jpeg jpg mo mov mp3 mp4 o ogg otf pdf png pyc \
    so sqlite tgz ttf wasm wav webm webp woff woff2 xz zip";
/// What a tool wrote from other files, which are searched in its place.
const DERIVED: [&str; 9] = [
    ".lock",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    ".lockb",
    "go.sum",
    ".map",
    ".min.css",
    ".tsbuildinfo",
];
/// Where git looks for a zero byte, too.
const SNIFFED_BYTES: usize = 8000;
/// How many files a group has, at least while none goes. Tests have few.
const GROUP: usize = if cfg!(test) { 2 } else { 64 };

/// Gives the file at a path. The id is missing for a file that only the disk has.
pub type ReadText<'a> = dyn Fn(&str, Option<ContentId>) -> Result<Vec<u8>, Error> + Sync + 'a;

#[derive(Clone, Default)]
pub struct Texts {
    /// By path. None is empty.
    pub(super) groups: Vec<Arc<Group>>,
}

/// Neighbours, which most searches pass by together.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub files: Vec<(Arc<str>, Text)>,
    /// Of all the files, as the first search found them.
    pub words: OnceLock<WordFilter>,
    /// Some file has been newer than that.
    pub has_newer: bool,
}

#[derive(Clone, Default)]
pub(super) struct Text {
    pub content: Option<ContentId>,
    pub words: OnceLock<WordFilter>,
    /// Its group's words do not speak for it.
    pub is_newer: bool,
    /// Of a source, in their order.
    pub lexemes: OnceLock<Lexemes>,
}

impl Texts {
    pub fn on_disk(paths: impl IntoIterator<Item = String>) -> Self {
        let mut texts = Self::default();
        paths
            .into_iter()
            .filter(|path| is_searched(path))
            .for_each(|path| texts.put(&path, Some(Text::default())));
        texts
    }

    pub fn update(&mut self, edits: &[Edit]) {
        for Edit { path, content } in edits.iter().filter(|edit| is_searched(&edit.path)) {
            self.put(path, content.map(|_| Text { content: *content, ..Text::default() }));
        }
    }

    fn put(&mut self, path: &str, text: Option<Text>) {
        let place = self.groups.partition_point(|group| *group.files[0].0 <= *path).saturating_sub(1);
        self.groups.resize_with(self.groups.len().max(1), Arc::default);
        let group = Arc::make_mut(&mut self.groups[place]);
        let is_newer = text.is_some() && group.words.get().is_some();
        let text = text.map(|text| Text { is_newer, ..text });
        group.has_newer |= is_newer;
        match (group.files.binary_search_by(|(known, _)| (**known).cmp(path)), text) {
            (Ok(at), Some(text)) => group.files[at].1 = text,
            (Ok(at), None) => drop(group.files.remove(at)),
            (Err(at), Some(text)) => group.files.insert(at, (path.into(), text)),
            (Err(_), None) => {}
        }
        if group.files.is_empty() {
            self.groups.remove(place);
        } else if group.files.len() == 2 * GROUP {
            let files = group.files.split_off(GROUP);
            group.files.shrink_to_fit();
            let later = Group { files, words: group.words.clone(), has_newer: group.has_newer };
            self.groups.insert(place + 1, Arc::new(later));
        }
    }
}

fn is_searched(path: &str) -> bool {
    let name = file_name(path);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    static BINARY: LazyLock<Vec<&str>> = LazyLock::new(|| NO_TEXT.split_whitespace().collect());
    !BINARY.iter().any(|binary| binary.eq_ignore_ascii_case(ending))
        && !DERIVED.iter().any(|end| name.ends_with(end))
        && !lang::ALL.iter().any(|language| (language.is_generated)(name))
}

/// Empty for a binary file.
pub(super) fn text_of(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    let text = UTF_8.decode(bytes).0;
    if text.as_bytes()[..text.len().min(SNIFFED_BYTES)].contains(&0) { "".into() } else { text }
}
