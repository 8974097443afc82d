//! The part of `restore`, `undo` and `track` that is about private copies. Only the command line has it.

use anyhow::Result;
use shadowlens_api::private::{
    Beside, Claim, ClaimPrivate, ListPrivate, PrivateRestore, PrivateRestored, PrivateUndo, PrivateUndone,
    RestorePrivate, TypedRestore, UndoPrivate,
};
use shadowlens_api::restore::{Restore, RestoreFiles, Restored, UndoRestore};
use shadowlens_api::route::Nothing;
use shadowlens_api::timeline::{FileChange, Stamp};
use shadowlens_home::EngineClient;

use super::browse::say_change;
use super::project::Project;
use crate::output::{ago, count, say};

const NAMED_BY_TRACK: usize = 5;

/// The answer of a restore or an undo.
#[derive(serde::Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub restored: Restored,
    #[serde(skip_serializing_if = "is_empty")]
    private: PrivateRestored,
    /// The history had no part in it.
    #[serde(skip)]
    pub is_private_only: bool,
}

fn is_empty(private: &PrivateRestored) -> bool {
    private.changed.is_empty() && private.skipped.is_empty() && private.error.is_none()
}

/// The history gets the arguments that mean no private file.
pub async fn restore(project: &Project, mut asked: Restore) -> Result<Outcome> {
    let first = asked.to.as_ref().map(|_| asked.to_as_path.clone().unwrap_or_default());
    let paths = Vec::from_iter(first.into_iter().chain(asked.paths.clone()));
    let typed = TypedRestore { first: asked.to.clone(), paths: paths.clone(), utc_offset: asked.utc_offset };
    let Claim { positions, starts_with_moment, when, to } = project.ask::<ClaimPrivate>(typed).await?;
    let pick = |skip: bool, is_private: bool| {
        let all = paths.iter().enumerate().skip(skip.into());
        Vec::from_iter(
            all.filter(|(at, _)| positions.contains(at) == is_private).map(|(_, path)| path.clone()),
        )
    };
    let others = pick(starts_with_moment, false);
    asked.paths = pick(asked.to.is_some(), false);
    if positions.contains(&0) {
        (asked.to, asked.to_as_path) = (None, None);
    }
    let alone = to.filter(|_| others.is_empty());
    let is_private_only = alone.is_some();
    let restored = match alone {
        Some(to) => nothing_restored(to, asked.preview),
        None => project.ask::<RestoreFiles>(asked).await?,
    };
    let beside = (!is_private_only).then(|| Beside {
        snapshot: restored.to.snapshot.clone(),
        paths: others,
        changed_files: restored.changed.total > 0,
    });
    let asked = PrivateRestore { named: pick(false, true), when, beside, preview: restored.preview };
    Ok(Outcome { restored, private: project.ask::<RestorePrivate>(asked).await?, is_private_only })
}

pub async fn undo(project: &Project, asked: Restore) -> Result<Outcome> {
    let ask = async |preview, follows_history| {
        project.ask::<UndoPrivate>(PrivateUndo { preview, follows_history }).await
    };
    let preview = asked.preview;
    // Only the last restore of private files can be undone.
    let first = if asked.undo.is_none() { ask(preview, false).await? } else { PrivateUndone::Nothing {} };
    let has_private_part = match first {
        PrivateUndone::Alone { to, restored: private } => {
            return Ok(Outcome { restored: nothing_restored(to, preview), private, is_private_only: true });
        }
        undone => matches!(undone, PrivateUndone::WithHistory { .. }),
    };
    let (restored, mut private) = (project.ask::<UndoRestore>(asked).await?, PrivateRestored::default());
    if has_private_part
        && let PrivateUndone::WithHistory { restored: undone } = ask(restored.preview, true).await?
    {
        private = undone;
    }
    Ok(Outcome { restored, private, is_private_only: false })
}

fn nothing_restored(to: Stamp, preview: bool) -> Restored {
    let (changed, skipped) = Default::default();
    Restored {
        to,
        preview,
        changed,
        skipped,
        undo: None,
        withheld: Vec::new(),
        branches: None,
        plan: None,
        overwritten: Vec::new(),
    }
}

pub fn describe(Outcome { restored, private, is_private_only }: &Outcome) -> Result<()> {
    if *is_private_only || !private.changed.is_empty() {
        let verb = if restored.preview { "Would restore" } else { "Restored" };
        say(format!("{verb} {} from private copies.", count(private.changed.len() as u64, "file")))?;
    }
    for file in &private.changed {
        let age = file.time.map(|time| format!(" (as kept {})", ago(time))).unwrap_or_default();
        say_change(&FileChange { path: format!("{}{age}", file.path), change: file.change })?;
    }
    private
        .skipped
        .iter()
        .try_for_each(|file| say(format!("  skipped  {:?}: {}", file.path, file.reason)))?;
    private.overwritten.iter().try_for_each(|path| {
        say(format!("  {path:?} was edited after the restore; those edits stay in a private copy"))
    })?;
    private.error.iter().try_for_each(|why| say(format!("No private copy was brought back. {why}")))?;
    if *is_private_only && !restored.preview && !private.changed.is_empty() {
        say("`shadowlens undo` takes this back.")?;
    }
    Ok(())
}

pub async fn explain(engine: &EngineClient, root: &str) -> Result<()> {
    let files = engine.ask_in::<ListPrivate>(root, &Nothing {}).await;
    // `status::problems` has named the cause of a failure.
    let Some(files) = files.ok().filter(|files| files.is_on) else { return Ok(()) };
    let mut names = Vec::from_iter(files.kept.iter().take(NAMED_BY_TRACK).map(|path| format!("{path:?}")));
    let more = files.kept.len().saturating_sub(NAMED_BY_TRACK);
    names.extend((more > 0).then(|| format!("{more} more")));
    let now = if names.is_empty() { "none yet".to_owned() } else { names.join(", ") };
    say(format!(
        "Secrets such as .env and small ignored config files stay out of the history. Private copies ({now}) are kept in \
         {} for your own `shadowlens restore`; keep_private_files = false in the settings turns that off.",
        shadowlens_home::paths::display(files.folder.as_ref())
    ))?;
    let note = |file: &shadowlens_api::projects::SkippedFile| {
        say(format!("  no private copy of {:?}: {}", file.path, file.reason))
    };
    Ok(files.not_kept.iter().take(NAMED_BY_TRACK).try_for_each(note)?)
}
