//! Reads commits of the project's own git as if they were snapshots of the project's folder.

use std::path::Path;

use gix::ObjectId;
use gix::objs::tree::EntryKind;
use gix::revision::walk::Sorting;
use gix::traverse::commit::simple::CommitTimeOrder;

use crate::own_repo::OwnRepo;
use crate::store::Store;
use crate::{Error, Reader, Result, Snapshot, own_layout};

pub struct OwnCommits {
    repo: gix::Repository,
    reader: Reader,
    /// The project's folder within the repository, with `/`.
    folder: String,
}

fn unknown(revision: &str, cause: impl ToString) -> Error {
    Error::UnknownRevision { revision: revision.to_owned(), cause: cause.to_string() }
}

impl OwnCommits {
    pub fn open(root: &Path, revision: &str) -> Result<Self> {
        let (top, on_disk) =
            OwnRepo::around(root).ok_or_else(|| unknown(revision, "the project is in no git repository"))?;
        if let Some(file) = on_disk.special_file() {
            return Err(unknown(revision, format!("{} is a socket, pipe or device", file.display())));
        }
        own_layout::check_readable(&on_disk.common_dir)?;
        let repo =
            gix::open_opts(top, gix::open::Options::isolated()).map_err(|error| unknown(revision, error))?;
        let mut reader = Reader::of(&Store::at(repo.common_dir().to_owned()))?;
        reader.is_own_git = true;
        let folder = shadowlens_platform::with_slashes(root.strip_prefix(top).unwrap_or(root));
        Ok(Self { repo, reader, folder })
    }

    /// For a commit that may lie before where the clone begins.
    fn out_of_reach(&self, revision: &str, cause: impl std::fmt::Display) -> Error {
        if own_layout::is_shallow(self.repo.common_dir()) {
            return unknown(revision, format!("{cause}; {}", own_layout::SHALLOW));
        }
        unknown(revision, cause)
    }

    pub fn commit(&self, revision: &str) -> Result<ObjectId> {
        let found = self.repo.rev_parse_single(format!("{revision}^{{commit}}").as_str());
        Ok(found.map_err(|_| self.out_of_reach(revision, "there is no such commit"))?.detach())
    }

    /// The commit at which `head` left `base`.
    pub fn fork(&self, base: &str, head: &str) -> Result<ObjectId> {
        let found = self.repo.merge_base(self.commit(base)?, self.commit(head)?);
        let unrelated = || format!("it shares no commit with {head:?}, as far as this clone goes back");
        let found = found.map_err(|error| self.out_of_reach(base, error))?;
        Ok(found.ok_or_else(|| self.out_of_reach(base, unrelated()))?.detach())
    }

    pub(crate) fn objects(&self) -> &Reader {
        &self.reader
    }

    /// The project's folder in a commit or tree, if it has it.
    pub(crate) fn tree(&self, revision: &str) -> Result<Option<ObjectId>> {
        let whole = self.repo.rev_parse_single(format!("{revision}^{{tree}}").as_str());
        let whole = whole.map_err(|error| unknown(revision, error))?.detach();
        self.reader.folder(whole, &self.folder)
    }

    /// `None` if the commit lacks the project's folder.
    pub fn snapshot(&self, commit: ObjectId) -> Result<Option<Snapshot>> {
        let whole = self.reader.snapshot(commit)?;
        let folder = self.reader.find(whole.tree, self.folder.as_str())?;
        Ok(folder.filter(|it| it.kind == EntryKind::Tree).map(|it| Snapshot { tree: it.id, ..whole }))
    }
}

impl OwnCommits {
    /// With the commit that is checked out. `None` without a repository or a commit.
    pub fn at_head(root: &Path) -> Result<Option<(Self, ObjectId)>> {
        let own = OwnRepo::around(root).map(|_| Self::open(root, "HEAD")).transpose()?;
        Ok(own.and_then(|own| own.commit("HEAD").ok().map(|head| (own, head))))
    }

    /// The newest commits up to `head` that have one parent, oldest first.
    pub fn recent(&self, head: ObjectId, limit: usize) -> Result<Vec<ObjectId>> {
        let walk = self.repo.rev_walk([head]).sorting(Sorting::ByCommitTime(CommitTimeOrder::NewestFirst));
        let mut ids = Vec::new();
        for commit in walk.all().map_err(|error| unknown("HEAD", error))? {
            let commit = commit.map_err(|error| unknown("HEAD", error))?;
            // A shallow clone lacks the parents of its oldest commits.
            ids.extend(
                matches!(commit.parent_ids[..], [only] if self.repo.has_object(only)).then_some(commit.id),
            );
            if ids.len() == limit {
                break;
            }
        }
        ids.reverse();
        Ok(ids)
    }

    /// Those that the clone has. A shallow one lacks the parents of its oldest commits.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        Ok(self
            .reader
            .commit(commit)?
            .parents
            .into_iter()
            .filter(|parent| self.repo.has_object(parent))
            .collect())
    }

    /// The newest of the commits that `tip` has and `base` lacks, oldest first. Merges are left out.
    pub fn between(&self, base: Option<ObjectId>, tip: ObjectId, limit: usize) -> Result<Vec<Snapshot>> {
        let name = tip.to_string();
        let walk = self.repo.rev_walk([tip]).with_hidden(base);
        let walk = walk.sorting(Sorting::ByCommitTime(CommitTimeOrder::NewestFirst));
        let mut commits = Vec::new();
        for commit in walk.all().map_err(|error| unknown(&name, error))? {
            let commit = commit.map_err(|error| unknown(&name, error))?;
            if commits.len() == limit {
                break;
            } else if commit.parent_ids.len() < 2 {
                commits.push(self.reader.snapshot(commit.id)?);
            }
        }
        commits.reverse();
        Ok(commits)
    }

    /// `None` if `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        Some(self.repo.head_name().ok()??.shorten().to_string())
    }

    /// Of the whole repository, with the project's folder in it.
    pub fn reader(&self) -> (Reader, String) {
        (self.reader.clone(), self.folder.clone())
    }
}

impl Reader {
    /// Gives the commit at which `HEAD` left `revision`, and its tree of the project's folder.
    pub fn of_own_git(root: &Path, revision: &str) -> Result<(Self, ObjectId, Option<ObjectId>)> {
        let own = OwnCommits::open(root, revision)?;
        let fork = own.fork(revision, "HEAD")?;
        let tree = own.snapshot(fork)?.map(|snapshot| snapshot.tree);
        Ok((own.reader, fork, tree))
    }

    /// Gives the commit at which `head` left `base`, and `head`.
    pub fn of_own_branch(root: &Path, base: &str, head: &str) -> Result<(Self, Option<Snapshot>, Snapshot)> {
        let own = OwnCommits::open(root, base)?;
        let tip = own.commit(head)?;
        let before = own.snapshot(own.fork(base, head)?)?;
        let after =
            own.snapshot(tip)?.ok_or_else(|| unknown(head, "it does not have the project's folder"))?;
        Ok((own.reader, before, after))
    }
}
