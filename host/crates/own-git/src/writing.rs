//! Makes a change. Each is checked whole before git writes anything.

use std::path::Path;
use std::time::Duration;

use shadowlens_history::Reader;
use shadowlens_home::paths;

use crate::arguments::{pathspecs, revision};
use crate::plans::Plan;
use crate::repo::{Repo, literal, with_paths};
use crate::{Change, Error, Output, Result, Target, process, refuse};

/// Hooks may run tests. This leaves the call time to answer.
const PATIENCE: Duration = Duration::from_secs(50);
const INDEX: &str = "post-index-change";
const REFS: &str = "reference-transaction";
const CHECKOUT: &str = "post-checkout";
const COMMIT_HOOKS: [&str; 6] =
    ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", REFS, INDEX];

#[derive(Debug)]
pub struct Changed {
    pub output: Output,
    /// The one that was taken first.
    pub snapshot: Option<String>,
}

/// Each write holds a share.
static WRITES: tokio::sync::RwLock<()> = tokio::sync::RwLock::const_new(());

/// A process must wait for this before it ends, since that would kill its git.
pub async fn writes_have_ended() {
    drop(WRITES.write().await);
}

/// `take_snapshot` gives a snapshot's hash. It is awaited only before a change that overwrites files.
///
/// The work has a task of its own: git that is killed in mid-write leaves locks and half a checkout.
pub async fn write(
    target: Target,
    change: Change,
    take_snapshot: impl Future<Output = Result<String>> + Send + 'static,
) -> Result<Changed> {
    let under_way = WRITES.read().await;
    let task = tokio::spawn(async move {
        let _under_way = under_way;
        apply(&target, &change, take_snapshot).await
    });
    let ended = tokio::time::timeout(PATIENCE, task).await.map_err(|_| Error::StillWriting(PATIENCE))?;
    ended.map_err(|_| Error::Fault)?
}

async fn apply(
    target: &Target,
    change: &Change,
    take_snapshot: impl Future<Output = Result<String>>,
) -> Result<Changed> {
    if matches!(change, Change::Init) {
        return Ok(Changed { output: Repo::at(target)?.init().await?, snapshot: None });
    }
    let mut repo = Repo::open(target).await?;
    let events: &[&str] = match change {
        Change::Commit { .. } => &COMMIT_HOOKS,
        Change::Add(_) | Change::Unstage { .. } => &[INDEX],
        Change::Restore { .. } => &[CHECKOUT, INDEX],
        Change::SwitchBranch(_) => &[CHECKOUT, REFS, INDEX],
        _ => &[REFS],
    };
    repo.check_hooks(events)?;
    repo.switch_off(true, false);
    let named =
        |paths: &[String]| if paths.is_empty() { refuse!("Name the paths.") } else { pathspecs(paths, "") };
    let plan = match change {
        Change::Init => Plan::default(),
        Change::Commit { message, paths } => {
            return Ok(Changed { output: repo.commit(message, paths).await?, snapshot: None });
        }
        Change::Add(paths) => repo.plan_add(&named(paths)?).await?,
        Change::Unstage { paths, rev } => {
            repo.plan_unstage(&named(paths)?, rev.as_deref().map(revision).transpose()?).await?
        }
        Change::Restore { paths, rev } => {
            repo.plan_restore(&named(paths)?, rev.as_deref().map(revision).transpose()?).await?
        }
        Change::CreateBranch { name, start } => {
            repo.plan_branch(revision(name)?, start.as_deref().map(revision).transpose()?).await?
        }
        Change::SwitchBranch(name) => repo.plan_switch(revision(name)?).await?,
        Change::DeleteBranch { name, force } => {
            Plan::of(&["branch", if *force { "-D" } else { "-d" }, "--", revision(name)?])
        }
    };
    let snapshot = match &plan.overwritten {
        Some(files) => {
            let commit = take_snapshot.await?;
            repo.check_saved(&commit, files)?;
            Some(commit)
        }
        None => None,
    };
    // Git also looks at files that it does not write. Strictness would fail on those, and is for what was not checked.
    let runs_hooks = repo.hooked(events).is_some();
    repo.switch_off(!repo.allowed.hooks, runs_hooks || matches!(change, Change::SwitchBranch(_)));
    let files = plan.overwritten.unwrap_or_default();
    let input = repo.input(String::from_iter(files.iter().map(|file| literal(file) + "\0")).as_bytes())?;
    let mut output = process::finish(repo.command(&plan.args, None)?.stdin(input), usize::MAX).await?;
    output.stdout.extend(
        files.iter().filter(|_| output.exit_code == 0).flat_map(|file| format!("{file:?}\n").into_bytes()),
    );
    Ok(Changed { output: Output { notes: plan.notes, ..output }, snapshot })
}

impl Repo {
    async fn init(&self) -> Result<Output> {
        if let Some(top) = self.nearest() {
            refuse!(
                "{} is a git repository already, and this would nest another in it.",
                paths::display(&top)
            );
        }
        let output = process::finish(&mut self.command(&["init", "--quiet"], None)?, usize::MAX).await?;
        shadowlens_history::exclude_store(&self.top);
        Ok(output)
    }

    /// Fails unless the snapshot holds whatever is now where those files will go.
    fn check_saved(&self, commit: &str, files: &[String]) -> Result<()> {
        let reader = Reader::open(&self.history)?;
        let tree = reader.resolve(commit)?.tree;
        for (levels_up, path) in files.iter().flat_map(|file| Path::new(file).ancestors().enumerate()) {
            let Ok(found) = self.top.join(path).symlink_metadata() else { continue };
            let name = self.in_project(&path.to_string_lossy());
            let is_saved = || matches!(reader.find(tree, &name), Ok(Some(saved)) if !saved.is_folder());
            if (levels_up == 0 || !found.is_dir()) && !is_saved() {
                refuse!(
                    "{name:?} would be overwritten, and no snapshot holds it as a file, so that could not be undone. Leave it out."
                );
            }
        }
        Ok(())
    }

    /// Plain `git commit PATHS` would take the working files. This commits from an index that has only those paths staged.
    async fn commit(&mut self, message: &str, paths: &[String]) -> Result<Output> {
        self.check_signing().await?;
        let (chosen, is_merging) = (pathspecs(paths, "")?, self.git_dir.join("MERGE_HEAD").exists());
        let staged = async |paths: &[String]| {
            self.list(&with_paths(&["diff", "--cached", "--name-only", "-z"], paths), None).await
        };
        for (path, pathspec) in paths.iter().zip(chosen.chunks(1)) {
            if staged(pathspec).await?.is_empty() {
                refuse!(
                    "Nothing is staged at {path:?}. Stage it first: {}",
                    serde_json::json!({ "action": "add", "paths": [path] })
                );
            }
        }
        if paths.is_empty() && !is_merging && staged(&[]).await?.is_empty() {
            refuse!(
                "Nothing is staged. Stage it first: {{\"action\": \"add\", \"paths\": [\"src/app.ts\"]}}"
            );
        } else if !paths.is_empty() && (is_merging || self.git_dir.join("CHERRY_PICK_HEAD").exists()) {
            refuse!("A merge or cherry-pick is under way, and must be committed whole. Leave out `paths`.");
        }
        let index = (!paths.is_empty()).then(|| self.copy_of_index()).transpose()?;
        let reset = ["reset", "--quiet", "--no-refresh"];
        if let Some(index) = &index {
            self.list(&with_paths(&reset, &pathspecs(paths, ",exclude")?), Some(index)).await?;
        }
        // Only a hook can need a filter here, since the content comes from the index.
        let (staged_before, runs_hooks) = (staged(&[]).await?, self.hooked(&COMMIT_HOOKS).is_some());
        self.switch_off(!runs_hooks, runs_hooks);
        let mut command =
            self.command(&["commit", "--quiet", "--cleanup=whitespace", "--file=-"], index.as_deref())?;
        let output = process::finish(command.stdin(self.input(message.as_bytes())?), usize::MAX).await?;
        if output.exit_code != 0 {
            return Ok(output);
        }
        self.switch_off(true, false);
        let mut notes = Vec::new();
        // A hook may have staged other content, and other files, than the real index has.
        let follow_hooks = async {
            let committed = self
                .list(&["diff-tree", "-r", "--root", "--no-commit-id", "--name-only", "-z", "HEAD"], None)
                .await?;
            let further =
                committed.iter().filter(|file| !staged_before.contains(file)).map(|file| literal(file));
            self.list(&with_paths(&reset, &Vec::from_iter(further.chain(chosen))), None).await
        };
        if index.is_some() && runs_hooks && follow_hooks.await.is_err() {
            notes.push(
                "The index could not be brought up to date, so those paths may still look staged.".to_owned(),
            );
        }
        let summary = [
            "log",
            "-1",
            "--root",
            "--diff-merges=first-parent",
            "--no-textconv",
            "--numstat",
            "--format=%h",
        ];
        let stdout = process::finish(&mut self.command(&summary, None)?, usize::MAX).await?.stdout;
        Ok(Output { stdout, notes, ..output })
    }
}
