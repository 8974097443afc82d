//! The project's own git repository, and any nested in it. Only its index and excludes are read.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::{BString, ByteSlice};

use crate::stamp::Stamp;
use crate::{Error, HASH, Result, STORE_DIR, global_ignore, read_if_present};

pub(crate) struct OwnRepo {
    pub git_dir: PathBuf,
    /// Differs from `git_dir` in a linked worktree.
    pub common_dir: PathBuf,
}

impl OwnRepo {
    /// The repository whose working tree begins at `folder`.
    pub fn at(folder: &Path) -> Option<Self> {
        let named_in = |file: &Path, prefix: &str| {
            let text = String::from_utf8(read_if_present(file).ok()??).ok()?;
            Some(file.parent()?.join(text.strip_prefix(prefix)?.trim()))
        };
        let dot_git = folder.join(".git");
        let git_dir = named_in(&dot_git, "gitdir:").unwrap_or(dot_git);
        let common_dir = named_in(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone());
        (git_dir.join("HEAD").is_file() && common_dir.join("objects").is_dir())
            .then_some(Self { git_dir, common_dir })
    }

    /// The nearest repository at or above `folder`, with the root of its working tree.
    pub fn around(folder: &Path) -> Option<(&Path, Self)> {
        folder.ancestors().find_map(|top| Some((top, Self::at(top)?)))
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// A pipe, socket or device among the files that gix opens, on which it could wait for ever.
    pub fn special_file(&self) -> Option<PathBuf> {
        let names = ["config", "config.worktree", "packed-refs", "shallow", "objects/info", "refs"];
        let folders =
            [&self.git_dir].into_iter().chain(self.is_linked_worktree().then_some(&self.common_dir));
        folders.flat_map(|folder| names.map(|name| folder.join(name))).find_map(special_file_within)
    }

    /// The global ignore file and then `info/exclude`, which so has the last word.
    pub fn excludes(&self, top: &Path) -> Result<Vec<u8>> {
        let Self { git_dir, common_dir } = self;
        let global = global_ignore::read(Some(global_ignore::Repository { top, git_dir, common_dir }));
        let own = read_if_present(&common_dir.join("info/exclude"))?.unwrap_or_default();
        Ok([&global, b"\n".as_slice(), own.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&own)].concat())
    }

    /// Keeps `git status` and `git add -A` away from the store or its pointer.
    pub fn exclude_store(&self) -> Result<()> {
        let info = self.common_dir.join("info");
        fs::create_dir_all(&info).map_err(Error::io(&info))?;
        ensure_line(&info.join("exclude"), STORE_DIR)
    }

    /// What the index lists. `known` is reused while the file is the same.
    pub fn tracked(&self, known: Option<&Tracked>) -> Tracked {
        let path = self.git_dir.join("index");
        let stamp = fs::metadata(&path).ok().filter(fs::Metadata::is_file).map(|found| Stamp::of(&found));
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return known.clone();
        }
        // An unreadable index only means that ignore rules get no exceptions.
        let index = stamp.and_then(|_| gix::index::File::at(&path, HASH, true, Default::default()).ok());
        let paths =
            index.iter().flat_map(|index| index.entries().iter().map(|entry| entry.path(index).to_owned()));
        Tracked { stamp, paths: paths.collect() }
    }
}

fn special_file_within(path: PathBuf) -> Option<PathBuf> {
    if path.symlink_metadata().ok()?.is_dir() {
        fs::read_dir(path).ok()?.flatten().find_map(|entry| special_file_within(entry.path()))
    } else {
        shadowlens_platform::is_special(&path).then_some(path)
    }
}

/// Has the repository around a project ignore its store. A read-only `.git` is no reason to fail.
pub fn exclude_store(root: &Path) {
    if let Some((_, repo)) = OwnRepo::around(root) {
        let _ = repo.exclude_store();
    }
}

/// Whether the project's own git tracks its store or pointer, which every clone then has.
pub fn store_is_tracked(root: &Path) -> bool {
    OwnRepo::around(root).is_some_and(|(top, repo)| repo.tracked(None).covers(&store_path(top, root)))
}

/// Whether the newest stash holds the project's pointer among its untracked files.
pub(crate) fn store_is_stashed(root: &Path) -> bool {
    let with_stash =
        OwnRepo::around(root).filter(|(_, repo)| repo.common_dir.join("logs/refs/stash").is_file());
    with_stash.filter(|(_, repo)| repo.special_file().is_none()).is_some_and(|(top, _)| {
        let wanted = [b"refs/stash^3:", store_path(top, root).as_slice()].concat();
        gix::open_opts(top, gix::open::Options::isolated())
            .is_ok_and(|repo| repo.rev_parse_single(wanted.as_bstr()).is_ok())
    })
}

/// From the top of the repository, as git writes it.
fn store_path(top: &Path, root: &Path) -> BString {
    let path = root.strip_prefix(top).unwrap_or(root).join(STORE_DIR);
    gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr()).into_owned()
}

/// The paths in a repository's index, sorted.
#[derive(Clone)]
pub(crate) struct Tracked {
    stamp: Option<Stamp>,
    paths: Arc<[BString]>,
}

impl Tracked {
    /// Whether `path` is listed, or is a folder with something listed below it.
    pub fn covers(&self, path: &[u8]) -> bool {
        let first_from =
            |start: &[u8]| self.paths.get(self.paths.partition_point(|listed| listed.as_bytes() < start));
        let folder = [path, b"/"].concat();
        first_from(path).is_some_and(|listed| listed == path)
            || first_from(&folder).is_some_and(|listed| listed.starts_with(&folder))
    }
}

impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.paths, &other.paths) || self.paths == other.paths
    }
}

/// Adds a line to a file that lacks it.
pub(crate) fn ensure_line(path: &Path, line: &str) -> Result<()> {
    let text = read_if_present(path)?.unwrap_or_default();
    if text.lines().any(|present| present.trim() == line.as_bytes()) {
        return Ok(());
    }
    let separator = if text.is_empty() || text.ends_with(b"\n") { "" } else { "\n" };
    let file = shadowlens_platform::open_regular_with(OpenOptions::new().create(true).append(true), path);
    file.and_then(|mut file| file.write_all(format!("{separator}{line}\n").as_bytes()))
        .map_err(Error::io(path))
}
