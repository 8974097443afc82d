//! The command for each change, and the checks that come before it.

use crate::repo::{Repo, check_spelling, with_paths};
use crate::{Result, refuse};

const NOTES: usize = 20;

#[derive(Default)]
pub struct Plan {
    pub args: Vec<String>,
    /// Present if a snapshot must come first: the files that it must hold. Git gets them on its standard input.
    pub overwritten: Option<Vec<String>>,
    pub notes: Vec<String>,
}

impl Plan {
    pub fn of(words: &[&str]) -> Self {
        Self { args: words.iter().map(|word| (*word).to_owned()).collect(), ..Self::default() }
    }
}

impl Repo {
    pub async fn plan_add(&self, paths: &[String]) -> Result<Plan> {
        self.check_no_submodule(&self.list(&with_paths(&["ls-files", "-z"], paths), None).await?)?;
        let listing = ["ls-files", "-z", "--modified", "--others", "--exclude-standard"];
        let mut files = self.list(&with_paths(&listing, paths), None).await?;
        if let Some(inner) = files.iter().find(|file| file.ends_with('/')) {
            refuse!(
                "{inner:?} is a repository of its own, and none of its files would be staged. Name the other paths."
            );
        }
        // To stage a removal needs no filter, and shows no secret.
        files.retain(|file| {
            self.top.join(file).symlink_metadata().is_ok() || file.contains(char::REPLACEMENT_CHARACTER)
        });
        self.check_filters(&files, None).await?;
        if let Some(secret) = self.kept_back(files)?.first() {
            refuse!(
                "{secret:?} is named by .shadowgit-ignore, and may be a secret. Name the other paths, or put it in .gitignore."
            );
        }
        // Git stages the other paths before it complains of an ignored one.
        self.list(&with_paths(&["add", "--dry-run"], paths), None).await?;
        Ok(Plan { args: with_paths(&["add", "--verbose"], paths), ..Plan::default() })
    }

    pub async fn plan_unstage(&self, paths: &[String], rev: Option<&str>) -> Result<Plan> {
        let listed =
            async |words: &[&str]| self.list(&with_paths(words, paths), Some(&self.copy_of_index()?)).await;
        let staged = listed(&[&["diff", "--cached", "--name-only", "-z"], rev.as_slice()].concat()).await?;
        if staged.is_empty() {
            refuse!("Nothing is staged at those paths. {{\"action\": \"status\"}} lists what is.");
        } else if let Some(file) = listed(&["diff", "--name-only", "--diff-filter=U", "-z"]).await?.first() {
            refuse!("{file:?} has a conflict, which this would forget. Resolve it and add it.");
        }
        // Each is ":MODE MODE BLOB BLOB STATUS", then the name.
        let edited = listed(&["diff-files", "--raw", "-z"]).await?;
        let both = edited.as_chunks().0.iter().filter(|[_, file]| staged.contains(file));
        let only_in_index = both.take(NOTES).filter_map(|[fields, file]| {
            let blob = fields.split(' ').nth(2)?;
            Some(format!("What was staged of {file:?} may differ from the file. It is the blob {blob}."))
        });
        let args = with_paths(&[&["reset", "--quiet", "--no-refresh"], rev.as_slice()].concat(), paths);
        Ok(Plan { args, overwritten: None, notes: only_in_index.collect() })
    }

    /// Git is given the files that were checked and no others, since it would also rewrite those that a diff passes over.
    pub async fn plan_restore(&self, paths: &[String], rev: Option<&str>) -> Result<Plan> {
        let source = match rev {
            Some(rev) => Some(self.commit_named(rev).await?),
            None => None,
        };
        let listing = [
            &["diff", "--name-only", "--no-renames", "--ignore-submodules=all", "-z"],
            source.as_deref().as_slice(),
        ]
        .concat();
        let files = self.list(&with_paths(&listing, paths), Some(&self.copy_of_index()?)).await?;
        if files.is_empty() {
            refuse!(
                "Git sees no change at those paths. For what is staged, pass `rev: \"HEAD\"`; a new file is not git's to restore."
            );
        }
        check_spelling(&files)?;
        self.check_filters(&files, source.as_deref()).await?;
        if let Some(commit) = &source {
            // Git removes a file before it finds that it lacks the content to put there.
            let tree = format!("{commit}^{{tree}}");
            let objects = self
                .list(&with_paths(&["rev-list", "--objects", "--missing=print", &tree], paths), None)
                .await?;
            if objects.concat().lines().any(|line| line.starts_with('?')) {
                refuse!("{}", crate::process::PARTIAL);
            }
        }
        let source = source.map(|commit| format!("--source={commit}"));
        let words = [
            &["restore", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"],
            source.as_deref().as_slice(),
        ]
        .concat();
        Ok(Plan { overwritten: Some(files), ..Plan::of(&words) })
    }

    pub async fn plan_branch(&self, name: &str, start: Option<&str>) -> Result<Plan> {
        self.commit_named(start.unwrap_or("HEAD")).await?;
        let remotes = self
            .list(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes"], None)
            .await?
            .concat();
        let own_name =
            |remote: &str| remote.split_once('/').map(|(_, name)| name.to_owned()).unwrap_or_default();
        if let Some(remote) =
            remotes.lines().find(|remote| *remote == name || (start.is_none() && own_name(remote) == name))
        {
            refuse!(
                "{remote:?} is a remote's branch. To work on it, pass it as `rev`, with the `name` {:?}.",
                own_name(remote)
            );
        }
        Ok(Plan::of(&[&["branch", "--", name], start.as_slice()].concat()))
    }

    /// Git itself refuses to overwrite what is not committed.
    pub async fn plan_switch(&self, name: &str) -> Result<Plan> {
        let holders = self.list(&["for-each-ref", "--count=1", "--contains=HEAD"], None).await;
        if holders.is_ok_and(|holders| holders.is_empty()) {
            refuse!(
                "HEAD has commits that are on no branch, and would be left behind. Create a branch here first."
            );
        }
        let target = format!("refs/heads/{name}");
        let files = self.list(&["diff-index", "--cached", "--name-only", "-z", &target, "--"], None).await?;
        self.check_filters(&files, Some(&target)).await?;
        Ok(Plan {
            overwritten: Some(Vec::new()),
            ..Plan::of(&["switch", "--quiet", "--no-guess", "--no-overwrite-ignore", name])
        })
    }
}
