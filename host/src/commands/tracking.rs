//! `shadowlens track`, `untrack` and `stop`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use shadowlens_api::projects::Health;
use shadowlens_api::projects::Track;
use shadowlens_api::projects::Untrack;
use shadowlens_api::projects::{Folder, ProjectStatus, Tracked};
use shadowlens_api::route::Route;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{Catalog, Listing, Owner};
use shadowlens_home::shadowgit::AppAddress;
use shadowlens_home::{EngineClient, Home};

use super::status;
use crate::output::{count, say};

const APP_PATIENCE: Duration = Duration::from_secs(3);

pub async fn track(home: Home, folder: &Path) -> Result<()> {
    let root = paths::real(&paths::expand_home(folder));
    let adopting = owner_of(&home, &root)? == Some(Owner::ShadowGit);
    if adopting {
        require_closed_app().await?;
    }
    let _ = std::fs::remove_file(opt_out(&home, &root));
    let Tracked { project, files, already_tracked } =
        crate::progress::on_terminal("Saving the first snapshot", request(&EngineClient::new(home)?, &root))
            .await?;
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
        count(files, "file")
    ))?;
    status::problems(&project).iter().try_for_each(say)?;
    if adopting {
        say(
            "If you open the ShadowGit app again, it will write to this history too. Removing the project there deletes it.",
        )?;
    }
    Ok(())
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
    let project: ProjectStatus = EngineClient::new(home)?.ask::<Untrack>(&named(&root)?).await?;
    let history = if project.error.is_none() { " Its history stays in .shadowgit.git." } else { "" };
    Ok(say(format!("No longer tracking {} ({shown}).{history}", project.name))?)
}

pub async fn delete(home: Home, folder: &Path, has_agreed: bool) -> Result<()> {
    let root = paths::real(&paths::expand_home(folder));
    let (shown, folder) = (paths::display(&root), Folder { delete: true, ..named(&root)? });
    let key = Listing::key_of(&folder.repo_path);
    match owner_of(&home, &root)? {
        Some(Owner::ShadowGit) => bail!("{shown} is tracked by the ShadowGit app. Remove it there."),
        None if !home.file("mirrors").join(key).exists() => {
            bail!("Shadowlens keeps no history of {shown}. `shadowlens status` lists its projects.")
        }
        _ => super::project::confirm(
            &format!("Delete every snapshot of {shown}, and the mirror?"),
            has_agreed,
        )?,
    }
    note_opt_out(&home, &root)?;
    EngineClient::new(home)?.ask::<Untrack>(&folder).await?;
    Ok(say(format!("Deleted the history of {shown}, which is no longer tracked. Its files are untouched."))?)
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
    Ok(Folder { repo_path: path.to_owned(), delete: false })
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
