//! `shadowlens track`, `untrack` and `stop`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use shadowlens_api::projects::Health;
use shadowlens_api::projects::Track;
use shadowlens_api::projects::Untrack;
use shadowlens_api::projects::{Folder, ProjectStatus, Tracked};
use shadowlens_api::route::Route;
use shadowlens_engine::location;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{Catalog, EngineProjects, Listing, Owner};
use shadowlens_home::shadowgit::AppAddress;
use shadowlens_home::{EngineClient, Home};

use super::status;
use crate::output::{count, say};

const APP_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Options {
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Keep a new history inside the project, for a container whose state folder does not last
    #[arg(long, conflicts_with_all = ["move_out", "history"])]
    in_project: bool,
    /// Move a history that is inside the project to the state folder
    #[arg(long = "move")]
    move_out: bool,
    /// Go on with a history whose own folder is gone, as `doctor` names it
    #[arg(long, value_name = "DIR")]
    history: Option<PathBuf>,
}

pub async fn track(home: Home, options: &Options) -> Result<()> {
    let root = paths::real(&paths::expand_home(&options.folder));
    let adopting = owner_of(&home, &root)? == Some(Owner::ShadowGit);
    if adopting {
        require_closed_app().await?;
    }
    let _ = std::fs::remove_file(opt_out(&home, &root));
    let history = options.history.as_deref().map(|typed| named(&paths::real(&paths::expand_home(typed))));
    let asked = Folder {
        in_project: options.in_project,
        move_out: options.move_out,
        history: history.transpose()?.map(|history| history.repo_path),
        ..named(&root)?
    };
    let doing = if options.move_out { "Moving the history" } else { "Saving the first snapshot" };
    let engine = EngineClient::new(home)?;
    let tracked = crate::progress::on_terminal(doing, engine.ask::<Track>(&asked)).await?;
    let Tracked { project, files, already_tracked, .. } = &tracked;
    let opening = match (already_tracked, adopting) {
        (true, _) => "Already tracking",
        (_, true) => "Took over from ShadowGit, with its history:",
        _ => "Tracking",
    };
    let snapshot = project.last_snapshot.as_ref().map_or("", |stamp| &stamp.commit[..8]);
    say(format!(
        "{opening} {} ({}): {} in snapshot {snapshot}.",
        project.name,
        paths::display(&root),
        count(*files, "file")
    ))?;
    if options.move_out {
        say(format!("Its history is in {}, which is its only copy.", shown(&tracked.history)))?;
    }
    changes_of_place(&tracked).iter().chain(&status::problems(project)).try_for_each(say)?;
    super::private::explain(&engine, &asked.repo_path).await?;
    if adopting && !options.move_out {
        say(
            "If you open the ShadowGit app again, it will write to this history too. Removing the project there deletes it.",
        )?;
    }
    Ok(())
}

/// For a worktree or a moved project that a command is run in. It says so on standard error.
pub fn track_unasked(home: &Home, root: &Path) -> Result<()> {
    let engine = EngineClient::new(home.clone())?;
    let saving = crate::progress::on_terminal("Saving the first snapshot", request(&engine, root));
    let tracked = tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(saving))?;
    let opening = format!("Now tracking {} ({}).", tracked.project.name, paths::display(root));
    for line in [opening].into_iter().chain(changes_of_place(&tracked)) {
        writeln!(std::io::stderr(), "{line}")?;
    }
    Ok(())
}

fn changes_of_place(tracked: &Tracked) -> Vec<String> {
    let moved =
        tracked.moved_from.iter().map(|old| format!("It was at {}, and keeps its history.", shown(old)));
    let earlier = tracked.earlier_history.iter().map(|history| {
        format!(
            "Another folder had this path before. Its history stays in {}; see `shadowlens doctor`.",
            shown(history)
        )
    });
    moved.chain(earlier).collect()
}

fn shown(path: &str) -> String {
    paths::display(Path::new(path))
}

/// While this file exists, `--track` leaves the project alone.
pub fn opt_out(home: &Home, root: &Path) -> PathBuf {
    home.file("untracked").join(Listing::key_of(&root.to_string_lossy()))
}

fn note_opt_out(home: &Home, root: &Path) -> Result<()> {
    home.folder("untracked")?;
    Ok(shadowlens_home::files::replace(&opt_out(home, root), b"")?)
}

/// Returns once the first snapshot is saved.
pub async fn request(engine: &EngineClient, root: &Path) -> Result<Tracked> {
    Ok(engine.ask::<Track>(&named(root)?).await?)
}

pub async fn untrack(home: Home, folder: &Path) -> Result<()> {
    let root = paths::real(&paths::expand_home(folder));
    let shown = paths::display(&root);
    match owner_of(&home, &root)? {
        None => bail!("{shown} is not the root of a tracked project. `shadowlens status` lists them."),
        Some(Owner::ShadowGit) => bail!("{shown} is tracked by the ShadowGit app. Remove it there."),
        Some(Owner::Engine) => {}
    }
    note_opt_out(&home, &root)?;
    let project: ProjectStatus = EngineClient::new(home.clone())?.ask::<Untrack>(&named(&root)?).await?;
    let list = EngineProjects::load(&home)?;
    let history = match list.former.first().map(|listing| location(&home, listing)) {
        Some(kept) if kept.is_in_project() && project.error.is_none() => {
            " Its history stays in .shadowgit.git.".to_owned()
        }
        Some(kept) if !kept.is_in_project() => {
            format!(" Its history stays in {}.", paths::display(&kept.store_dir()))
        }
        _ => String::new(),
    };
    Ok(say(format!("No longer tracking {} ({shown}).{history}", project.name))?)
}

/// `folder` is a project's, or a history's in the state folder.
pub async fn delete(home: Home, folder: &Path, has_agreed: bool) -> Result<()> {
    let typed = paths::real(&paths::expand_home(folder));
    let (list, folder) = (EngineProjects::load(&home)?, Folder { delete: true, ..named(&typed)? });
    let listing = shadowlens_engine::to_delete(&home, &list, &folder.repo_path);
    let (shown, kept) = (shown(&listing.path), location(&home, &listing));
    match owner_of(&home, &typed)? {
        Some(Owner::ShadowGit) => bail!("{shown} is tracked by the ShadowGit app. Remove it there."),
        None if !kept.lasting_dir().is_some_and(Path::exists) => {
            bail!("Shadowlens keeps no history of {shown}. `shadowlens status` lists its projects.")
        }
        _ => {}
    }
    let whose = if listing.is_at(&typed) { shown } else { format!("the folder that was at {shown}") };
    let mirror = if kept.is_in_project() { ", and the mirror" } else { "" };
    super::project::confirm(&format!("Delete every snapshot of {whose}{mirror}?"), has_agreed)?;
    if listing.is_at(&typed) {
        note_opt_out(&home, &typed)?;
    }
    EngineClient::new(home)?.ask::<Untrack>(&folder).await?;
    Ok(say(format!("Deleted the history of {whose}, which is no longer tracked. Its files are untouched."))?)
}

pub async fn stop(home: Home) -> Result<()> {
    let was_running = EngineClient::new(home)?.stop().await?;
    let stopped = "The engine has stopped. Snapshots resume when a server starts or a tool needs it.";
    Ok(say(if was_running { stopped } else { "The engine is not running." })?)
}

fn owner_of(home: &Home, root: &Path) -> Result<Option<Owner>> {
    let place = Place::of(root);
    Ok(Catalog::load(home)?
        .projects
        .iter()
        .find(|project| project.place == place)
        .map(|project| project.owner))
}

fn named(root: &Path) -> Result<Folder> {
    let path = root
        .to_str()
        .with_context(|| format!("The path {} is not UTF-8. Rename the folder.", root.display()))?;
    Ok(Folder { repo_path: path.to_owned(), ..Folder::default() })
}

/// Two writers that do not know of each other could drop each other's snapshots.
async fn require_closed_app() -> Result<()> {
    let address = AppAddress::from_env()?;
    let probe = shadowlens_home::loopback_http()?
        .get(address.url(Health::SPEC.path))
        .timeout(APP_PATIENCE)
        .send()
        .await;
    if !probe.is_err_and(|error| error.is_connect()) {
        let address = address.host_and_port();
        bail!(
            "The ShadowGit app tracks this project and is running at {address}. Quit it, then run `shadowlens track` again."
        );
    }
    Ok(())
}
