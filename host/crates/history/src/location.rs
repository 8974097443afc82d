//! Where a project's store is, and whether the folder at the project's path is still that project.
//!
//! Invariant: the caller says which store a folder has. The pointer file in the project is only ever
//! compared with that, and never followed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use gix::bstr::ByteSlice;
use shadowlens_platform::Inode;

use crate::own_repo::{store_is_stashed, store_is_tracked};
use crate::store::{self, Store};
use crate::{Error, Reader, Result, STORE_DIR, read_if_present};

/// A file of the store that tells the project's folder from a later one at its path.
pub(crate) const FOLDER_MARK: &str = "shadowlens-folder";
const MAX_POINTER_BYTES: u64 = 8192;

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    /// A real path.
    pub root: PathBuf,
    kept: Kept,
}

#[derive(Debug, Clone, PartialEq)]
enum Kept {
    InProject { mirror: Option<PathBuf> },
    Outside { store: PathBuf },
}

/// What is at a project's path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Standing {
    Present,
    Gone,
    /// Another folder.
    Replaced,
}

impl Location {
    pub fn in_project(root: &Path) -> Self {
        Self { root: root.to_owned(), kept: Kept::InProject { mirror: None } }
    }

    /// In the project, with a second copy in `mirror`.
    pub fn mirrored(root: &Path, mirror: PathBuf) -> Self {
        Self { root: root.to_owned(), kept: Kept::InProject { mirror: Some(mirror) } }
    }

    /// The name of `store` must be one that nobody can guess.
    pub fn outside(root: &Path, store: PathBuf) -> Self {
        Self { root: root.to_owned(), kept: Kept::Outside { store } }
    }

    pub fn is_in_project(&self) -> bool {
        matches!(self.kept, Kept::InProject { .. })
    }

    pub fn store_dir(&self) -> PathBuf {
        match &self.kept {
            Kept::InProject { .. } => self.root.join(STORE_DIR),
            Kept::Outside { store } => store.clone(),
        }
    }

    pub(crate) fn mirror(&self) -> Option<&Path> {
        self.lasting_dir().filter(|_| self.is_in_project())
    }

    /// The copy that outlives the project's folder.
    pub fn lasting_dir(&self) -> Option<&Path> {
        match &self.kept {
            Kept::InProject { mirror } => mirror.as_deref(),
            Kept::Outside { store } => Some(store),
        }
    }

    pub fn standing(&self) -> Standing {
        if !self.root.is_dir() {
            return Standing::Gone;
        }
        let carries_history =
            if self.is_in_project() { holds_store(&self.root) } else { self.is_pointed_at_from(&self.root) };
        if carries_history || self.mark().is_none_or(|mark| Some(mark) == mark_of(&self.root)) {
            Standing::Present
        } else {
            Standing::Replaced
        }
    }

    /// Whether the project has left its path, and `folder` is it.
    pub fn has_moved_to(&self, folder: &Path) -> bool {
        if self.standing() == Standing::Present {
            return false;
        }
        // Without a time of birth, an inode's number may just have been used again.
        let has_birth = folder.metadata().is_ok_and(|found| birth(&found).is_some());
        let is_same_folder = has_birth && self.mark().is_some_and(|mark| Some(mark) == mark_of(folder));
        is_same_folder
            || match &self.kept {
                Kept::InProject { .. } => self.is_continued_in(folder) && !store_is_tracked(folder),
                Kept::Outside { .. } => self.is_pointed_at_from(folder) && !store_is_tracked(folder),
            }
    }

    fn is_continued_in(&self, folder: &Path) -> bool {
        let head = self.lasting_reader().and_then(|reader| reader.head().ok()?);
        let theirs = Reader::open(&Self::in_project(folder)).ok();
        head.zip(theirs).is_some_and(|(head, theirs)| theirs.snapshot(head.id).is_ok())
    }

    /// Reads the copy that outlives the folder, if that has a snapshot.
    pub fn lasting_reader(&self) -> Option<Reader> {
        let reader = Reader::of(&Store::at(self.lasting_dir()?.to_owned())).ok()?;
        matches!(reader.head(), Ok(Some(_))).then_some(reader)
    }

    /// Only the store's name counts, since the state folder may have moved.
    fn is_pointed_at_from(&self, folder: &Path) -> bool {
        let store = self.store_dir();
        let name = store.file_name().unwrap_or_default().as_encoded_bytes();
        read_pointer(folder).is_some_and(|line| line.trim_end().ends_with(name))
    }

    fn mark(&self) -> Option<Vec<u8>> {
        read_if_present(&self.lasting_dir()?.join(FOLDER_MARK)).ok()?
    }

    /// Notes that the folder now at the project's path is the project.
    pub(crate) fn mark_folder(&self, store: &Store) -> Result<()> {
        let known = read_if_present(&store.dir.join(FOLDER_MARK))?;
        match mark_of(&self.root) {
            Some(mark) if known.as_ref() != Some(&mark) => store.replace(FOLDER_MARK, &mark),
            _ => Ok(()),
        }
    }

    /// An empty folder gets none, so that `git clone URL .` and project generators accept it. Nor does
    /// one that `git stash -a` took it from, since `git stash pop` would find it in the way.
    pub fn lacks_pointer(&self) -> bool {
        !self.is_in_project()
            && read_pointer(&self.root) != Some(self.pointer())
            && !holds_store(&self.root)
            && !is_empty(&self.root)
            && self.store_dir().is_dir()
            && self.standing() == Standing::Present
            && (read_pointer(&self.root).is_some() || !store_is_stashed(&self.root))
    }

    /// Only plain git needs the pointer, so a read-only project is no reason to fail.
    pub fn mend_pointer(&self) {
        let write = || {
            let path = self.root.join(STORE_DIR);
            crate::if_present(fs::remove_file(&path))?;
            fs::File::create_new(&path)?.write_all(&self.pointer())
        };
        if self.lacks_pointer() {
            crate::exclude_store(&self.root);
            let _ = write();
        }
    }

    fn pointer(&self) -> Vec<u8> {
        [b"gitdir: ", self.store_dir().as_os_str().as_encoded_bytes(), b"\n"].concat()
    }

    /// Removes the store, its mirror and its pointer. Another folder at the project's path is left alone.
    pub fn delete(&self) -> Result<()> {
        let in_project = self.root.join(STORE_DIR);
        if self.is_in_project() && holds_store(&self.root) {
            store::remove_folder(&in_project)?;
        } else if !self.is_in_project() && self.is_pointed_at_from(&self.root) {
            fs::remove_file(&in_project).map_err(Error::io(&in_project))?;
        }
        self.lasting_dir().map_or(Ok(()), store::remove_folder)
    }
}

/// Whether the folder has something other than a pointer under the store's name.
pub fn holds_store(folder: &Path) -> bool {
    folder.join(STORE_DIR).symlink_metadata().is_ok_and(|found| !found.is_file())
}

/// A new repository with no files counts as empty.
pub(crate) fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name() == ".git"))
}

fn read_pointer(folder: &Path) -> Option<Vec<u8>> {
    let path = folder.join(STORE_DIR);
    let found = path.symlink_metadata().ok()?;
    (found.is_file() && found.len() <= MAX_POINTER_BYTES).then(|| fs::read(path).ok())?
}

/// The folder's inode and time of birth, as far as the system tells them. A rename keeps both.
fn mark_of(folder: &Path) -> Option<Vec<u8>> {
    let found = folder.metadata().ok()?;
    let inode = Inode::of(&found).map(|inode| format!("inode {}\n", inode.number));
    let birth = birth(&found).map(|since| format!("born {}\n", since.as_nanos()));
    Some(String::from_iter(inode.into_iter().chain(birth)).into_bytes())
}

/// Some file systems that keep none say zero.
fn birth(found: &fs::Metadata) -> Option<Duration> {
    found.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|since| !since.is_zero())
}
