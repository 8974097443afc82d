//! `shadowlens restore`, `undo` and `purge`. They go straight to the engine, whatever the component is.

use anyhow::{Result, ensure};
use clap::Args;
use shadowlens_api::restore::PurgePath;
use shadowlens_api::restore::RestoreFiles;
use shadowlens_api::restore::UndoRestore;
use shadowlens_api::restore::{Purge, Purged, Restore, Restored};
use shadowlens_home::Home;

use super::browse::say_change;
use super::project::{Chosen, confirm, utc_offset};
use crate::output::{ago, count, say, say_json};

const LISTED: usize = 40;

#[derive(Args)]
pub struct RestoreOptions {
    /// A snapshot, a checkpoint's title, a time such as "10 minutes ago", or "session start". A deleted project needs none
    to: Option<String>,
    /// Files or folders [default: all]
    paths: Vec<String>,
    #[command(flatten)]
    common: UndoOptions,
}

#[derive(Args)]
pub struct UndoOptions {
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

pub async fn restore(home: Home, RestoreOptions { to, paths, common }: RestoreOptions) -> Result<()> {
    let project = common.project.open(home)?;
    let asked = Restore {
        to: to.as_deref().map(super::project::moment),
        paths: project.paths(&paths),
        preview: common.preview,
        author: None,
        utc_offset: utc_offset(),
    };
    report(&project.ask::<RestoreFiles>(asked).await?, &common)
}

pub async fn undo(home: Home, options: UndoOptions) -> Result<()> {
    let asked = Restore { preview: options.preview, ..Restore::default() };
    report(&options.project.open(home)?.ask::<UndoRestore>(asked).await?, &options)
}

fn report(restored: &Restored, options: &UndoOptions) -> Result<()> {
    if options.json {
        return Ok(say_json(restored)?);
    }
    let (to, files) = (&restored.to, count(restored.changed.total, "file"));
    say(format!(
        "{} {files} to {:.8} {:?}, {}.",
        if restored.preview { "Would restore" } else { "Restored" },
        to.snapshot,
        to.title,
        ago(to.time)
    ))?;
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
    if let Some(undo) = restored.undo.as_ref().filter(|_| restored.changed.total > 0) {
        say(format!("`shadowlens undo` takes this back. The state before it is {undo:.8}."))?;
    }
    Ok(())
}

pub async fn purge(home: Home, options: PurgeOptions) -> Result<()> {
    let project = options.project.open(home)?;
    let path = project.paths(std::slice::from_ref(&options.path)).concat();
    let found: Purged = project.ask::<PurgePath>(Purge { path: path.clone(), preview: true }).await?;
    ensure!(
        found.snapshots > 0 || options.yes,
        "No snapshot holds {path:?}. With --yes, whatever no snapshot needs is still wiped."
    );
    confirm(
        &format!("Remove {path:?} from {} and from the mirror?", count(found.snapshots, "snapshot")),
        options.yes,
    )?;
    let purged: Purged = project.ask::<PurgePath>(Purge { path: path.clone(), preview: false }).await?;
    say(format!(
        "Removed {path:?} from {}, and added it to .shadowgit-ignore. The file itself is untouched.",
        count(purged.snapshots, "snapshot")
    ))?;
    purged.other_histories.iter().try_for_each(|it| {
        say(format!("An earlier history of this folder is kept in {it}, and was not purged."))
    })?;
    Ok(purged
        .copies
        .iter()
        .try_for_each(|copy| say(format!("The history has the same content as {copy:?}. Purge that too.")))?)
}
