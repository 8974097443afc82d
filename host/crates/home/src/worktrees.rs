//! Linked git worktrees, told from git's own files without running it.

use std::path::{Path, PathBuf};

use crate::paths::{self, Place};

pub struct Worktree {
    pub root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Worktree {
    /// The nearest at or above `folder`.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(root: &Path) -> Option<Self> {
        let git_dir = named_in(&root.join(".git"), "gitdir:")?;
        let common_dir = named_in(&git_dir.join("commondir"), "")?;
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    /// The main checkout, or a bare repository. `None` unless that knows of this worktree, since any
    /// folder can claim to be one.
    pub fn main(&self) -> Option<&Path> {
        let known_as = named_in(&self.git_dir.join("gitdir"), "")?;
        let is_known = self.git_dir.starts_with(&self.common_dir)
            && Place::of(&known_as) == Place::of(&self.root.join(".git"));
        let checkout = self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"));
        is_known.then(|| checkout.unwrap_or(&self.common_dir))
    }

    /// The folder here that stands for `folder`, if that is one of the main checkout's own.
    pub fn counterpart_of(&self, folder: &Path) -> Option<PathBuf> {
        let below_top = folder.strip_prefix(self.main()?).ok()?;
        Self::around(folder).is_none().then(|| self.root.components().chain(below_top.components()).collect())
    }
}

fn named_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = file.is_file().then(|| std::fs::read_to_string(file).ok())??;
    Some(paths::real(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
}
