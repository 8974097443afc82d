//! `shadowlens restore`, `undo` and `purge`. They go straight to the engine, whatever the component is.

use std::ffi::{OsStr, OsString};

use anyhow::{Result, ensure};
use clap::Args;
use shadowlens_api::restore::PurgePath;
use shadowlens_api::restore::{Purge, Purged, Restore, Restored};
use shadowlens_history::{path_from_text, path_to_text};
use shadowlens_home::Home;

use super::browse::say_change;
use super::private::{self, Outcome};
use super::project::{Chosen, Project, confirm, utc_offset};
use crate::output::{ago, count, say, say_json};

const LISTED: usize = 40;

#[derive(Args)]
pub struct RestoreOptions {
    /// Such as "before turn 2", "10 minutes ago", "session start", "before deletion", a checkpoint's title or a hash. Without one, the paths get their last version
    #[arg(value_name = "MOMENT")]
    to: Option<OsString>,
    /// Files or folders [default: all]
    paths: Vec<OsString>,
    /// Files or folders, even if named like a moment
    #[arg(last = true, value_name = "PATHS")]
    only_paths: Vec<OsString>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub struct UndoOptions {
    /// The state before an earlier restore, to take back that one [default: the last]
    snapshot: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// Do what the preview with this token showed, or else show a new one and exit with 1
    #[arg(long, value_name = "TOKEN")]
    plan: Option<String>,
    /// List what would change, and change nothing
    #[arg(long, visible_alias = "dry-run")]
    preview: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Args)]
pub struct PurgeOptions {
    /// A file or folder
    path: String,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn restore(home: Home, options: RestoreOptions) -> Result<()> {
    let RestoreOptions { to, paths, only_paths, common } = options;
    let project = common.project.open(home)?;
    let asked = Restore {
        to: to.as_ref().map(|to| super::project::moment(&to.to_string_lossy())),
        to_as_path: to.filter(|_| only_paths.is_empty()).map(|to| path_text(&project, &to)),
        paths: paths.iter().chain(&only_paths).map(|path| path_text(&project, path)).collect(),
        utc_offset: utc_offset(),
        ..common.request()
    };
    report(&private::restore(&project, asked).await?, &common)
}

pub async fn undo(home: Home, UndoOptions { snapshot, common }: UndoOptions) -> Result<()> {
    let asked = Restore { undo: snapshot, ..common.request() };
    report(&private::undo(&common.project.open(home)?, asked).await?, &common)
}

impl Common {
    fn request(&self) -> Restore {
        Restore { preview: self.preview, plan: self.plan.clone(), ..Restore::default() }
    }
}

/// From the project's root, and in git's quotes if it is not UTF-8.
fn path_text(project: &Project, typed: &OsStr) -> String {
    let path = typed.to_str().map_or_else(|| typed.as_encoded_bytes().to_vec(), path_from_text);
    match String::from_utf8(path) {
        Ok(text) => project.paths(&[text]).concat(),
        Err(raw) if raw.as_bytes().starts_with(b"/") => path_to_text(raw.as_bytes()),
        Err(raw) => {
            path_to_text(&[project.paths(&["./".to_owned()]).concat().as_bytes(), raw.as_bytes()].concat())
        }
    }
}

fn report(outcome: &Outcome, options: &Common) -> Result<()> {
    let restored = &outcome.restored;
    if options.json {
        say_json(outcome)?;
    } else {
        (!outcome.is_private_only).then(|| describe(restored)).transpose()?;
        private::describe(outcome)?;
    }
    ensure!(
        restored.preview == options.preview,
        "Other files would change than that preview showed, so nothing was restored. Above is a new preview."
    );
    Ok(())
}

fn describe(restored: &Restored) -> Result<()> {
    restored.branches.iter().try_for_each(|branches| say(branches.warning()))?;
    let (to, files) = (&restored.to, count(restored.changed.total, "file"));
    say(format!(
        "{} {files} to {:.8} {:?}, {}.",
        if restored.preview { "Would restore" } else { "Restored" },
        to.snapshot,
        to.title,
        ago(to.time)
    ))?;
    say_details(restored)
}

pub fn say_details(restored: &Restored) -> Result<()> {
    let shown = if restored.preview { usize::MAX } else { LISTED };
    restored.changed.items.iter().take(shown).try_for_each(say_change)?;
    if restored.changed.items.len() > shown {
        say(format!("  and {} more", restored.changed.total - shown as u64))?;
    }
    restored
        .skipped
        .items
        .iter()
        .try_for_each(|it| say(format!("  skipped  {:?}: {}", it.path, it.reason)))?;
    restored.withheld.iter().try_for_each(|path| {
        say(format!("  {path:?} is no longer ignored, and still stays out of snapshots"))
    })?;
    let verb = if restored.preview { "would replace" } else { "replaced" };
    restored.overwritten.iter().try_for_each(|path| {
        say(format!("  {path:?} was edited after the restore, and this {verb} those edits"))
    })?;
    if let Some(undo) = restored.undo.as_ref().filter(|_| !restored.overwritten.is_empty()) {
        say(format!("The edits are saved: `shadowlens restore {undo:.8} PATH` brings them back."))?;
    }
    if let Some(plan) = restored.plan.as_ref().filter(|_| restored.changed.total > 0) {
        say(format!("To do just this, run it with `--plan {plan}` in place of `--preview`."))?;
    }
    if let Some(undo) = restored.undo.as_ref().filter(|_| restored.changed.total > 0) {
        say(format!("`shadowlens undo` takes this back. The state before it is {undo:.8}."))?;
    }
    Ok(())
}

fn holders(purged: &Purged) -> String {
    let private = (purged.private_files > 0).then(|| count(purged.private_files, "file"));
    count(purged.snapshots, "snapshot")
        + &private.map(|files| format!(" and the private copies of {files}")).unwrap_or_default()
}

pub async fn purge(home: Home, options: PurgeOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let path = project.paths(std::slice::from_ref(&options.path)).concat();
    let found: Purged = project.ask::<PurgePath>(Purge { path: path.clone(), preview: true }).await?;
    ensure!(
        found.snapshots + found.private_files > 0 || options.yes,
        "No snapshot holds {path:?}. With --yes, whatever no snapshot needs is still wiped."
    );
    confirm(&format!("Remove {path:?} from {}?", holders(&found)), options.yes)?;
    let purged: Purged = project.ask::<PurgePath>(Purge { path: path.clone(), preview: false }).await?;
    say(format!(
        "Removed {path:?} from {}, and added it to .shadowgit-ignore. The file itself is untouched.",
        holders(&purged)
    ))?;
    purged.other_histories.iter().try_for_each(|it| {
        say(format!("An earlier history of this folder is kept in {it}, and was not purged."))
    })?;
    Ok(purged
        .copies
        .iter()
        .try_for_each(|copy| say(format!("The same content is kept as {copy:?}. Purge that too.")))?)
}
