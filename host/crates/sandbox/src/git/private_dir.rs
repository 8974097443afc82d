//! A throwaway git directory that stands in for a history while git runs.
//!
//! Invariant: git never opens the history's own directory, so nothing in its configuration or
//! hooks takes effect, and whatever git writes lands here. Only objects are shared, as an alternate.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use shadowlens_api::text::quote_path;
use tempfile::TempDir;

use super::config::PrivateConfig;
use super::query::Query;

/// Snapshots outside `HEAD` resolve by hash, but stay out of `log --all`.
const OWN_REFS: &str = "refs/shadowlens";

pub struct PrivateDir {
    dir: TempDir,
    /// The history names a filter, which git here does not run.
    pub lacks_filters: bool,
}

impl PrivateDir {
    pub fn create(scratch: &Path, store: &Path, query: &Query, excludes: Option<&[u8]>) -> io::Result<Self> {
        let dir = tempfile::Builder::new().prefix("git-").tempdir_in(scratch)?;
        let copier = Copier { from: store, to: dir.path() };
        let config = PrivateConfig::derive(&copier.read("config")?.unwrap_or_default(), dir.path())?;
        copier.write("config", &config.text)?;
        copier.write("objects/info/alternates", alternates_line(&store.join("objects")).as_bytes())?;
        fs::create_dir(dir.path().join("refs"))?;

        // Loose refs first, as git reads them: one that is being packed is then seen at least once.
        for name in ["HEAD", "refs", "reftable", "shallow"] {
            copier.copy(Path::new(name))?;
        }
        if let Some(packed) = copier.read("packed-refs")? {
            copier.write("packed-refs", &without_own_refs(&packed))?;
        }
        // Attributes can name drivers, but none is defined here.
        if fs::symlink_metadata(store.join("info")).is_ok_and(|info| info.is_dir()) {
            copier.copy(Path::new("info/attributes"))?;
        }
        if query.reads_reflogs() {
            copier.copy(Path::new("logs"))?;
        }
        if query.reads_index() {
            copier.copy_index()?;
        }
        if let Some(excludes) = excludes {
            copier.write("info/exclude", excludes)?;
        }
        Ok(Self { dir, lacks_filters: config.lacks_filters })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

/// Copies regular files only, so no link is followed and no pipe blocks.
struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
}

impl Copier<'_> {
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let path = self.from.join(name);
        fs::symlink_metadata(&path).is_ok_and(|found| found.is_file()).then(|| fs::read(path)).transpose()
    }

    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        fs::write(self.target(Path::new(name))?, content)
    }

    fn target(&self, name: &Path) -> io::Result<PathBuf> {
        if let Some(folder) = name.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            fs::create_dir_all(self.to.join(folder))?;
        }
        Ok(self.to.join(name))
    }

    /// Copies a file or folder, if it is there.
    fn copy(&self, name: &Path) -> io::Result<()> {
        match self.copy_existing(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    fn copy_existing(&self, name: &Path) -> io::Result<()> {
        let source = self.from.join(name);
        let kind = fs::symlink_metadata(&source)?.file_type();
        if kind.is_file() {
            let mut original = File::open(source)?;
            let mut copy = File::create(self.target(name)?)?;
            io::copy(&mut original, &mut copy)?;
            // Git rereads files that are as new as the index. A later time would hide their edits.
            copy.set_modified(original.metadata()?.modified()?)?;
        } else if kind.is_dir() && name != Path::new(OWN_REFS) {
            for entry in fs::read_dir(source)? {
                self.copy(&name.join(entry?.file_name()))?;
            }
        }
        Ok(())
    }

    fn copy_index(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.from)? {
            let entry = entry?;
            let name = entry.file_name();
            // Git replaces an index and never writes into one, so a hard link is as good as a copy.
            let link = || fs::hard_link(self.from.join(&name), self.to.join(&name)).is_ok();
            let is_index = name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex.");
            if is_index && !(entry.file_type()?.is_file() && link()) {
                self.copy(Path::new(&name))?;
            }
        }
        Ok(())
    }
}

/// Quoted as git expects, so that a line break in a folder's name cannot add a second alternate.
fn alternates_line(objects: &Path) -> String {
    quote_path(objects.as_os_str().as_encoded_bytes()) + "\n"
}

/// A line is `<hash> <ref>`, or `^<hash>` for the target of the tag above it.
fn without_own_refs(packed: &[u8]) -> Vec<u8> {
    let own = format!("{OWN_REFS}/");
    let mut keep = true;
    let lines = packed.split_inclusive(|byte| *byte == b'\n').filter(|line| {
        if !line.starts_with(b"^") {
            keep =
                !line.split(|byte| *byte == b' ').nth(1).is_some_and(|name| name.starts_with(own.as_bytes()));
        }
        keep
    });
    lines.flatten().copied().collect()
}
