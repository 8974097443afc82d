//! `private/KEY/` in the state folder: `index.json`, and one owner-only file for each content.
//!
//! A content is written before the index that names it, and removed after the index that drops it.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shadowlens_home::files::{self, Stored};
use shadowlens_home::projects::Listing;
use shadowlens_home::{Error, Home, sha256_hex};

use crate::failure::{Failure, Result};

const INDEX: &str = "index.json";
const VERSIONS_KEPT: usize = 10;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub files: BTreeMap<String, KeptFile>,
    /// Those of `.shadowgit-ignore` when it was last seen. They still hold when git removes that file.
    pub own_lines: String,
    pub last_restore: Option<Replaced>,
}

impl Stored for Index {
    const VERSION: u32 = 1;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptFile {
    pub is_secret: bool,
    /// Oldest first.
    pub versions: Vec<Version>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// `None` notes that the file was gone.
    pub content: Option<Content>,
    pub time: i64,
    /// The newest snapshot at that time.
    pub snapshot: String,
    /// It came after that snapshot, and not with it. An edit to such a file alone makes no snapshot.
    pub is_later: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub sha256: String,
    pub is_executable: bool,
}

/// What the last restore of private files wrote over.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Replaced {
    pub files: BTreeMap<String, Option<Content>>,
    /// What it wrote in their place.
    pub written: BTreeMap<String, Option<Content>>,
    /// Names the history's last restore at that time. Once there is another, `undo` is about that one.
    pub beside: Option<String>,
    /// It restored no file of the history.
    pub is_alone: bool,
}

impl KeptFile {
    pub fn present(&self) -> Option<&Content> {
        self.versions.last()?.content.as_ref()
    }

    pub fn add(&mut self, version: Version) {
        self.versions.push(version);
        let with_content = self.versions.iter().enumerate().filter(|(_, version)| version.content.is_some());
        let oldest = with_content.rev().nth(VERSIONS_KEPT - 1).map_or(0, |(at, _)| at);
        self.versions.drain(..oldest);
    }
}

impl Index {
    pub fn drop_files(&mut self, is_dropped: impl Fn(&str) -> bool) {
        self.files.retain(|path, _| !is_dropped(path));
        self.last_restore.iter_mut().for_each(|last| last.files.retain(|path, _| !is_dropped(path)));
    }

    fn contents(&self) -> impl Iterator<Item = &Content> {
        let versions = self.files.values().flat_map(|file| &file.versions).map(|version| &version.content);
        versions.chain(self.last_restore.iter().flat_map(|last| last.files.values())).flatten()
    }
}

/// Only the holder of the project's writer changes it.
pub struct Store {
    pub folder: PathBuf,
}

impl Store {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self { folder: home.file("private").join(project.key()) }
    }

    pub fn index(&self) -> Result<Index> {
        let read = Index::read(&self.folder.join(INDEX)).map_err(|error| {
            Failure::internal(format!(
                "{error} Deleting its folder gives up the private copies, and starts anew."
            ))
        });
        Ok(read?.unwrap_or_default())
    }

    /// Also removes every content that it does not name.
    pub fn save(&self, index: &Index) -> Result<()> {
        files::create_private_dir(&self.folder)?;
        index.write(&self.folder.join(INDEX))?;
        let named: HashSet<_> =
            index.contents().map(|content| content.sha256.as_str()).chain([INDEX]).collect();
        for entry in fs::read_dir(&self.folder).map_err(Error::io(&self.folder))?.flatten() {
            if !entry.file_name().to_str().is_some_and(|name| named.contains(name)) {
                fs::remove_file(entry.path()).map_err(Error::io(&entry.path()))?;
            }
        }
        Ok(())
    }

    pub fn put(&self, content: &Content, bytes: &[u8]) -> Result<()> {
        files::create_private_dir(&self.folder)?;
        Ok(files::replace(&self.folder.join(&content.sha256), bytes)?)
    }

    /// `None` if it is missing or damaged.
    pub fn get(&self, content: &Content) -> Option<Vec<u8>> {
        let bytes = shadowlens_platform::read_regular(self.folder.join(&content.sha256)).ok()?;
        (sha256_hex(&bytes) == content.sha256).then_some(bytes)
    }

    pub fn delete(&self) -> Result<()> {
        match fs::remove_dir_all(&self.folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(&self.folder)(error).into()),
            _ => Ok(()),
        }
    }
}
