//! The shadow git directory as a place on disk: checking, creating, adopting and writing into it.
//!
//! Invariant: no write follows a link. A store may have come with a clone, so it is not trusted.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix::config::file::{Metadata, init::Options};
use shadowlens_api::text::decode;
use shadowlens_platform as platform;
use tempfile::NamedTempFile;

use crate::{Error, Location, Result, STORE_DIR, Standing, if_present, own_repo, read_if_present};

const FORMAT_FILE: &str = "shadowlens-format";
const FORMAT: &str = "1";
const LOCK_FILE: &str = "shadowlens-writer";
/// Git's own prefix for unfinished files, so that `git gc` sweeps those below `objects` too.
pub(crate) const TEMPORARY: &str = "tmp_";
const CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n\tautocrlf = false\n\
    \texcludesFile = .shadowgit-ignore\n[gc]\n\tauto = 0\n";
/// Makes plain git compare raw bytes, as we store them.
const ATTRIBUTES: &str = "* -text -eol -ident -filter -working-tree-encoding";

/// Refuses a folder that is plainly not one project.
pub fn check_root(root: &Path, user_home: Option<&Path>) -> Result<()> {
    let what = match user_home {
        _ if root.is_file() => "a file",
        _ if !root.is_dir() => return Err(Error::ProjectGone { root: root.to_owned() }),
        _ if root.parent().is_none() => "the root of the disk",
        Some(home) if home == root => "your home folder",
        Some(home) if home.starts_with(root) => "a folder that holds your home folder",
        _ if root.iter().any(|name| name == ".git" || name == STORE_DIR) => "part of a git directory",
        _ => return Ok(()),
    };
    Err(Error::TooWide { root: root.to_owned(), what })
}

/// The project's store, if it is the user's own and leads nowhere else.
pub fn check_store(location: &Location) -> Result<PathBuf> {
    check_place(location).and_then(check_for_links)
}

fn check_place(location: &Location) -> Result<PathBuf> {
    let (root, store) = (location.root.clone(), location.store_dir());
    match location.standing() {
        Standing::Present => {}
        Standing::Gone => return Err(Error::ProjectGone { root }),
        Standing::Replaced => {
            return Err(Error::Replaced {
                root,
                history: location.lasting_dir().unwrap_or(&store).to_owned(),
            });
        }
    }
    let Some(found) = if_present(fs::symlink_metadata(&store)).map_err(Error::io(&store))? else {
        return Err(if location.is_in_project() {
            Error::NoStore { root }
        } else {
            Error::StoreGone { root, store }
        });
    };
    let untrusted = |why: &str| Err(Error::Untrusted { store: store.clone(), why: why.to_owned() });
    if !found.is_dir() {
        return untrusted("it is a link or a file, not a folder");
    }
    if platform::belongs_to_another_user(&found) {
        return untrusted("it belongs to another user");
    }
    if ["commondir", "objects/info/alternates"].iter().any(|name| store.join(name).symlink_metadata().is_ok())
    {
        return untrusted("it borrows from another repository (alternates or commondir)");
    }
    Ok(store)
}

fn check_for_links(store: PathBuf) -> Result<PathBuf> {
    for folder in ["", "objects", "objects/pack"].map(|name| store.join(name)) {
        let entries = if_present(fs::read_dir(&folder)).map_err(Error::io(&folder))?;
        if entries
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(TEMPORARY.as_bytes()))
            .any(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        {
            return Err(Error::Untrusted { store, why: "it holds a symbolic link".to_owned() });
        }
    }
    Ok(store)
}

#[derive(Debug, Clone)]
pub(crate) struct Store {
    pub dir: PathBuf,
    /// The files written through this handle and its clones, from `dir`, for the mirror.
    written: Arc<Mutex<Vec<PathBuf>>>,
}

impl Store {
    pub fn open(location: &Location) -> Result<Self> {
        check_store(location).map(Self::at)
    }

    /// One in the state folder came with no clone, so reading it spares the search for links.
    pub fn open_to_read(location: &Location) -> Result<Self> {
        if location.is_in_project() { Self::open(location) } else { check_place(location).map(Self::at) }
    }

    pub fn at(dir: PathBuf) -> Self {
        Self { dir, written: Arc::default() }
    }

    pub fn note_written(&self, file: &Path) {
        self.written
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(file.strip_prefix(&self.dir).map(Path::to_owned));
    }

    pub fn take_written(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.written.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        if_present(fs::remove_file(self.dir.join(name))).map(drop).map_err(Error::io(&self.dir))
    }

    /// Makes it if need be, and takes the folder at the project's path to be the project.
    pub fn create(location: &Location) -> Result<Self> {
        let store = Self::at(location.store_dir());
        let make = || {
            if !location.is_in_project() {
                return platform::private_folder_builder().recursive(true).create(&store.dir);
            }
            if store.dir.symlink_metadata().is_ok_and(|pointer| pointer.is_file()) {
                fs::remove_file(&store.dir)?;
            }
            create_folder(&store.dir)
        };
        make().map_err(Error::io(&store.dir))?;
        if !location.is_in_project() {
            let _writing = store.lock()?;
            location.mark_folder(&store)?;
            store.dir.parent().map_or(Ok(()), platform::sync_folder).map_err(Error::io(&store.dir))?;
        }
        Self::open(location)
    }

    /// Waits for other writers. The system lets go of the lock however the process ends.
    pub fn lock(&self) -> Result<File> {
        let file = self.append_to(LOCK_FILE)?;
        file.lock().map_err(Error::io(&self.dir))?;
        Ok(file)
    }

    /// Whether Shadowlens has written here before.
    pub fn is_ours(&self) -> Result<bool> {
        let Some(format) = read_if_present(&self.dir.join(FORMAT_FILE))? else { return Ok(false) };
        match decode(&format).trim() {
            FORMAT => Ok(true),
            found => Err(Error::NewerFormat { store: self.dir.clone(), found: found.to_owned() }),
        }
    }

    /// Completes a new store or one that ShadowGit made. Safe to repeat after a crash.
    pub fn adopt(&self, location: &Location) -> Result<()> {
        self.check_extensions()?;
        platform::set_mode(&self.dir, 0o700).map_err(Error::io(&self.dir))?;
        self.folder("objects/pack")?;
        self.folder("refs/heads")?;
        for (name, content) in [("config", CONFIG), ("HEAD", "ref: refs/heads/main\n")] {
            if !self.dir.join(name).exists() {
                self.replace(name, content.as_bytes())?;
            }
        }
        if location.is_in_project() {
            // This makes the store look like a nested repository, which `git clean -fdx` spares.
            self.replace(".git", b"gitdir: .\n")?;
        }
        self.folder("info")?;
        own_repo::ensure_line(&self.dir.join("info/attributes"), ATTRIBUTES)?;
        own_repo::ensure_line(&self.dir.join("info/exclude"), &format!("/{STORE_DIR}"))?;
        self.replace(FORMAT_FILE, format!("{FORMAT}\n").as_bytes())
    }

    fn check_extensions(&self) -> Result<()> {
        let text = read_if_present(&self.dir.join("config"))?.unwrap_or_default();
        let config = gix::config::File::from_bytes_no_includes(&text, Metadata::api(), Options::default());
        let config = config.map_err(|_| self.damaged("its config file is malformed"))?;
        for (key, plain) in [("extensions.objectformat", "sha1"), ("extensions.refstorage", "files")] {
            if let Some(value) =
                config.string(key).filter(|value| !value.eq_ignore_ascii_case(plain.as_bytes()))
            {
                let why = format!("it sets {key} to {value:?}, which Shadowlens can read but not write");
                return Err(Error::Untrusted { store: self.dir.clone(), why });
            }
        }
        Ok(())
    }

    /// Removes what a killed writer left. Returns whether an object was among it, and so lost.
    pub fn sweep(&self) -> Result<bool> {
        let mut lost_objects = false;
        let mut folders = vec![self.dir.clone()];
        while let Some(folder) = folders.pop() {
            let holds_objects = folder.parent() == Some(&self.objects());
            for entry in fs::read_dir(&folder).map_err(Error::io(&folder))?.flatten() {
                let Ok(found) = entry.metadata() else { continue };
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_temporary = name.starts_with(TEMPORARY) && (holds_objects || folder == self.dir);
                let is_empty_object = holds_objects && found.len() == 0 && !name.contains('.');
                if is_temporary && (found.is_dir() || found.is_symlink()) {
                    // A repack that still works there fails, and is tried again.
                    let _ = fs::remove_dir_all(entry.path());
                } else if found.is_symlink() {
                    let why = "it holds a symbolic link".to_owned();
                    return Err(Error::Untrusted { store: self.dir.clone(), why });
                } else if found.is_dir() {
                    folders.push(entry.path());
                } else if is_temporary || is_empty_object || name.ends_with(".lock") {
                    lost_objects |= is_empty_object && !is_temporary;
                    if_present(fs::remove_file(entry.path())).map_err(Error::io(&folder))?;
                }
            }
        }
        Ok(lost_objects)
    }

    pub fn objects(&self) -> PathBuf {
        self.dir.join("objects")
    }

    /// A folder of the store, made if need be. The store itself is never made anew.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let mut folder = self.dir.clone();
        for part in name.split('/').filter(|part| !part.is_empty()) {
            folder.push(part);
            create_folder(&folder).map_err(Error::io(&folder))?;
            if folder.is_symlink() {
                return Err(Error::Untrusted {
                    store: self.dir.clone(),
                    why: "it holds a symbolic link".to_owned(),
                });
            }
        }
        Ok(folder)
    }

    fn place(&self, name: &str) -> Result<(PathBuf, PathBuf)> {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        self.folder(folder).map(|folder| (folder.join(file), folder))
    }

    /// Replaces a file whole. It is on disk when this returns.
    pub fn replace(&self, name: &str, content: &[u8]) -> Result<()> {
        let (path, folder) = self.place(name)?;
        let write = || {
            // Not beside its target, where git would take it for a ref.
            let mut file = temporary_in(&self.dir)?;
            file.write_all(content)?;
            platform::order_writes(file.as_file());
            publish(file, &path)?;
            self.note_written(&path);
            platform::sync_folder(&folder)
        };
        write().map_err(Error::io(&path))
    }

    pub fn append_to(&self, name: &str) -> Result<File> {
        let (path, _) = self.place(name)?;
        platform::without_following(OpenOptions::new().create(true).read(true).append(true))
            .open(&path)
            .map_err(Error::io(&path))
    }

    pub fn damaged(&self, cause: impl ToString) -> Error {
        Error::Damaged { store: self.dir.clone(), cause: cause.to_string() }
    }
}

pub(crate) fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(TEMPORARY).tempfile_in(folder)
}

/// Gives a file its name once its content is on disk.
pub(crate) fn publish(file: NamedTempFile, path: &Path) -> io::Result<()> {
    platform::sync_content(file.as_file())?;
    platform::persist(file, path)
}

pub(crate) fn remove_folder(folder: &Path) -> Result<()> {
    if_present(platform::remove_folder(folder)).map(drop).map_err(Error::io(folder))
}

fn create_folder(path: &Path) -> io::Result<()> {
    match platform::private_folder_builder().create(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome,
    }
}
