//! The ignore files as they were last seen, since `git stash -u` and `git clean` remove untracked ones.
//!
//! Invariant: an ignore file that is gone still keeps out what it named, until a file of that name is
//! there again, its folder is gone too, or a restore takes over with [`crate::withheld`].

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use gix::bstr::{BString, ByteSlice};
use shadowlens_api::text::quote_path;

use crate::store::Store;
use crate::{Error, Result, read_if_present};

/// After the version, a quoted path and its quoted text on each line.
pub(crate) const FILE: &str = "shadowlens-ignores";
const VERSION: u32 = 1;

/// Each file's text, by its path from the project's root.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Remembered(BTreeMap<BString, Arc<[u8]>>);

/// Completes "It was skipped because …".
pub(crate) fn reason(ignore_file: &str) -> String {
    format!(
        "a {ignore_file} that is now gone kept it out; to save it, put an empty {ignore_file} in that one's place"
    )
}

impl Remembered {
    pub fn read(store: &Path) -> Result<Self> {
        let text = read_if_present(&store.join(FILE))?.unwrap_or_default();
        let mut lines = text.lines();
        if let Some(found) = lines.next().and_then(|line| line.to_str().ok()?.parse::<u32>().ok())
            && found > VERSION
        {
            return Err(Error::NewerFormat { store: store.to_owned(), found: found.to_string() });
        }
        Ok(Self(lines.filter_map(parse_line).collect()))
    }

    pub fn text_of(&self, path: &[u8]) -> Option<&[u8]> {
        self.0.get(path.as_bstr()).map(AsRef::as_ref)
    }

    /// Takes in what a scan has read.
    pub fn update(&mut self, store: &Store, root: &Path, seen: Vec<(BString, Arc<[u8]>)>) -> Result<()> {
        let mut now = self.clone();
        now.0.retain(|path, _| root.join(path.to_path_lossy()).parent().is_some_and(Path::is_dir));
        now.0.extend(seen);
        self.save_as(now, store)
    }

    /// Lets go of the files that are gone.
    pub fn forget_missing(&mut self, store: &Store, root: &Path) -> Result<()> {
        let mut now = self.clone();
        now.0.retain(|path, _| root.join(path.to_path_lossy()).is_file());
        self.save_as(now, store)
    }

    fn save_as(&mut self, now: Self, store: &Store) -> Result<()> {
        if *self != now {
            let lines =
                now.0.iter().map(|(path, text)| format!("{} {}\n", quote_path(path), quote_path(text)));
            store.replace(FILE, format!("{VERSION}\n{}", lines.collect::<String>()).as_bytes())?;
            *self = now;
        }
        Ok(())
    }
}

fn parse_line(line: &[u8]) -> Option<(BString, Arc<[u8]>)> {
    let (path, length) = gix::quote::ansi_c::undo(line.as_bstr()).ok()?;
    let (text, _) = gix::quote::ansi_c::undo(line.get(length + 1..)?.as_bstr()).ok()?;
    Some((path.into_owned(), text.as_bytes().into()))
}
