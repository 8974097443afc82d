//! Real git judges every snapshot.

mod damage;
mod leaving_out;
mod random_trees;
mod restoring;
mod storing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{History, Kind, Limits, Line, Note, Recorded, Scope};

pub struct Project {
    _scratch: tempfile::TempDir,
    pub root: PathBuf,
    pub history: History,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("outer/project");
        fs::create_dir_all(&root).unwrap();
        let project = Self {
            _scratch: scratch,
            history: History::new(&crate::Location::in_project(&root), Limits::default()),
            root,
        };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn restart(&mut self) {
        self.history = History::new(&crate::Location::in_project(&self.root), self.history.limits);
    }

    pub fn try_save(&mut self) -> crate::Result<Recorded> {
        self.history.create_store()?;
        self.history.record(&Scope::Everything, &|_| {}, Line::Head, &Note::new(Kind::Checkpoint, "Saved"))
    }

    pub fn save(&mut self) -> Recorded {
        self.try_save().unwrap()
    }

    /// Saves, and lists what `HEAD` then holds besides the ignore file.
    pub fn saved_files(&mut self) -> Vec<String> {
        self.save();
        self.git(&["fsck", "--strict", "--no-dangling"]);
        let listing = self.git(&["ls-tree", "-r", "-z", "--name-only", "HEAD"]);
        listing.split_terminator('\0').filter(|path| *path != crate::IGNORE_FILE).map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.own_git(&[&["--git-dir=.shadowgit.git", "--work-tree=."], args].concat())
    }

    #[track_caller]
    pub fn own_git(&self, args: &[&str]) -> String {
        String::from_utf8_lossy(&git(&self.root, args)).trim_end_matches('\n').to_owned()
    }

    pub fn stored_bytes(&self, path: &str) -> Vec<u8> {
        git(&self.root, &["--git-dir=.shadowgit.git", "cat-file", "blob", &format!("HEAD:{path}")])
    }
}

#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> Vec<u8> {
    let output = Command::new("git")
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"])
        .args(args)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "git {args:?}: {output:?}");
    output.stdout
}
