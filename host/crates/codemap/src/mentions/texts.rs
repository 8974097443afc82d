//! Every text file of a tree, with what earlier searches have learnt of each.
//!
//! Nothing is read until a search asks. From then on a search reads only the files that may hold its words.

use std::sync::{Arc, LazyLock, OnceLock};

use shadowlens_api::text::decode;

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

/// Gives the file at a path. The id is missing for a file that only the disk has.
pub type ReadText<'a> = dyn Fn(&str, Option<ContentId>) -> Result<Vec<u8>, Error> + Sync + 'a;

#[derive(Clone, Default)]
pub struct Texts {
    /// By path.
    pub(super) files: Vec<(Arc<str>, Text)>,
}

#[derive(Clone, Default)]
pub(super) struct Text {
    pub content: Option<ContentId>,
    pub words: OnceLock<WordFilter>,
    /// Of a source, in their order.
    pub lexemes: OnceLock<Lexemes>,
}

impl Texts {
    pub fn on_disk(paths: impl IntoIterator<Item = String>) -> Self {
        let searched = paths.into_iter().filter(|path| is_searched(path));
        let mut files = Vec::from_iter(searched.map(|path| (Arc::<str>::from(path), Text::default())));
        files.sort_by(|one, other| one.0.cmp(&other.0));
        Self { files }
    }

    pub fn update(&mut self, edits: &[Edit]) {
        let (mut new, mut gone) = (Vec::new(), Vec::new());
        for Edit { path, content } in edits.iter().filter(|edit| is_searched(&edit.path)) {
            let text = content.map(|_| Text { content: *content, ..Text::default() });
            match (self.files.binary_search_by(|(known, _)| (**known).cmp(path)), text) {
                (Ok(at), Some(text)) => self.files[at].1 = text,
                (Ok(at), None) => gone.push(at),
                (Err(_), text) => new.extend(text.map(|text| (path.as_str().into(), text))),
            }
        }
        if !gone.is_empty() {
            gone.sort_unstable();
            let mut positions = 0..;
            self.files.retain(|_| positions.next().is_some_and(|at| gone.binary_search(&at).is_err()));
        }
        if !new.is_empty() {
            self.files.extend(new);
            self.files.sort_by(|one, other| one.0.cmp(&other.0));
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
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit))).into()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ if bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0) => "".into(),
        _ => decode(bytes),
    }
}
