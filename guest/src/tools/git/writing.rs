//! add, commit, restore, branch and init.

use super::{Call, printed};
use crate::Failure;
use crate::host::{Detail, GitError, GitOutput, OwnChange, OwnQuery, Selection};
use crate::text::{count, name, short, some_of};

impl Call<'_> {
    /// What git printed, and a sentence on how to undo it if a snapshot was taken.
    fn write(&self, change: OwnChange) -> Result<(String, GitOutput, String), Failure> {
        if !self.host.holds("git.own.write") {
            return Err("The policy lets this tool read the repository, not change it. Ask the user to run git, or to grant git.own.write.".to_owned());
        }
        let (output, snapshot) = self.host.write_own(self.project, self.path(), change).map_err(|error| match error {
            GitError::TimedOut { ms } => {
                format!("git has not finished after {} s, and goes on. Look at status and log before you try again.", ms / 1000)
            }
            other => other.into(),
        })?;
        let undo = snapshot.map(|it| {
            format!(
                " The files as they were are in snapshot {}; the restore tool brings them back.",
                short(&it)
            )
        });
        let undo = undo.unwrap_or_default();
        Ok((
            printed(&output).map_err(|error| format!("{error}\n{}", undo.trim()).trim_end().to_owned())?,
            output,
            undo,
        ))
    }

    fn named_paths(&self) -> Result<Vec<String>, Failure> {
        Some(self.input.paths.clone())
            .filter(|it| !it.is_empty())
            .ok_or_else(|| self.usage("Name the `paths`; \".\" stands for all."))
    }

    pub(super) fn init(&self) -> Result<String, Failure> {
        self.write(OwnChange::Init)?;
        Ok(format!("Made a git repository in {}. Nothing is staged yet.", name(&self.project.name)))
    }

    pub(super) fn add(&self) -> Result<String, Failure> {
        let (text, output, _) = self.write(OwnChange::Add(self.named_paths()?))?;
        Ok(format!(
            "Staged {}.\n{}",
            count(text.lines().count() as u64, "file"),
            self.bounded(&text, &output, "They had no unstaged changes.")
        ))
    }

    pub(super) fn commit(&self) -> Result<String, Failure> {
        let message = self.input.message.clone().filter(|it| !it.trim().is_empty());
        let message = message.ok_or_else(|| self.usage("commit needs a `message`."))?;
        let (text, output, _) = self.write(OwnChange::Commit { message, paths: self.input.paths.clone() })?;
        let (hash, stat) = text.split_once('\n').unwrap_or((&text, ""));
        let column = |at| stat.lines().filter_map(|line| line.split('\t').nth(at)?.parse::<u64>().ok()).sum();
        let (files, added, removed): (_, u64, u64) =
            (stat.trim().lines().count() as u64, column(0), column(1));
        let risk = match () {
            () if files > 40 || added > 3000 || removed > 500 => "HIGH",
            () if files > 15 || added > 800 => "MEDIUM",
            () => "LOW",
        };
        let summary =
            format!("Committed {hash}: {}, +{added} -{removed}. Risk by size: {risk}.", count(files, "file"));
        Ok(self.bounded(&summary, &output, ""))
    }

    pub(super) fn restore(&self) -> Result<String, Failure> {
        let (paths, rev) = (self.named_paths()?, self.input.rev.clone());
        let named = some_of(paths.iter().take(20).map(|it| name(it)), paths.len() as u64);
        if self.input.staged {
            let done = rev
                .as_ref()
                .map_or(format!("Unstaged {named}"), |rev| format!("Staged {named} as of {}", name(rev)));
            let (_, output, _) = self.write(OwnChange::Unstage { paths, rev })?;
            return Ok(self.bounded(&format!("{done}. The working files are as they were."), &output, ""));
        } else if !self.input.force {
            return Err(
                self.usage("This overwrites working files, so it needs `force`. To unstage, pass `staged`.")
            );
        }
        let source = rev.as_deref().map_or("the index".to_owned(), name);
        let (files, output, undo) = self.write(OwnChange::Restore { paths, rev })?;
        Ok(format!(
            "Restored {} from {source}.{undo}\n{}",
            count(files.lines().count() as u64, "file"),
            self.bounded(&files, &output, "")
        ))
    }

    pub(super) fn branch(&self) -> Result<String, Failure> {
        let it = &self.input;
        let Some(branch) = it.name.clone() else {
            if it.checkout || it.delete || it.rev.is_some() {
                return Err(self.usage("Give the branch's `name`."));
            }
            return self.read(OwnQuery::Branches).map(|(text, output)| {
                self.bounded(&text, &output, "There is no branch before the first commit.")
            });
        };
        if it.delete && (it.checkout || it.rev.is_some()) {
            return Err(self.usage("`delete` goes with `name` and `force` alone."));
        } else if it.delete {
            // Git's line has the hash, from which the branch can be made again.
            return Ok(self
                .write(OwnChange::DeleteBranch { name: branch, force: it.force })?
                .0
                .trim()
                .to_owned());
        }
        let tip =
            Selection { rev: Some(format!("refs/heads/{branch}")), paths: Vec::new(), detail: Detail::Stat };
        let (exists, shown) = (self.read(OwnQuery::Log(tip, 1)).is_ok(), name(&branch));
        if exists && (!it.checkout || it.rev.is_some()) {
            return Err(self.usage(&format!(
                "The branch {shown} exists. Switch to it with `checkout` alone, or remove it with `delete`."
            )));
        } else if !exists {
            self.write(OwnChange::CreateBranch { name: branch.clone(), rev: it.rev.clone() })?;
        }
        let created = if exists {
            String::new()
        } else {
            format!("Created the branch {shown} at {}. ", name(it.rev.as_deref().unwrap_or("HEAD")))
        };
        if !it.checkout {
            return Ok(created.trim_end().to_owned());
        }
        let (.., undo) = self
            .write(OwnChange::SwitchBranch(branch))
            .map_err(|error| format!("{created}The switch was refused, or a hook failed after it; status tells which branch is checked out. {error}"))?;
        Ok(format!("{created}Switched to {shown}.{undo}"))
    }
}
