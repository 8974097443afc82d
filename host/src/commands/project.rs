//! The project that a command for people is about, and requests about it to the engine.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use serde::de::DeserializeOwned;
use shadowlens_api::route::Route;
use shadowlens_api::times::Zone;
use shadowlens_history::Location;
use shadowlens_home::paths::{self, Place};
use shadowlens_home::projects::{self, Catalog, Listing, Owner};
use shadowlens_home::{EngineClient, Home};

#[derive(Args)]
pub struct Chosen {
    /// The project's name or folder [default: the one around the working directory]
    #[arg(long, short = 'C', global = true, value_name = "DIR")]
    project: Option<PathBuf>,
}

pub struct Project {
    pub listing: Listing,
    pub location: Location,
    engine: EngineClient,
    /// Where typed paths start.
    base: PathBuf,
}

/// A shell can still stand in a folder that was deleted.
fn here() -> PathBuf {
    std::env::current_dir().ok().or_else(|| paths::from_env("PWD")).unwrap_or_default()
}

impl Chosen {
    pub fn is_named(&self) -> bool {
        self.project.is_some()
    }

    pub fn folder(&self) -> PathBuf {
        paths::real(&self.project.as_ref().map_or_else(here, |it| here().join(paths::expand_home(it))))
    }

    /// Whoever owns it. A worktree or a moved project is tracked first, if that is due.
    pub fn find(&self, home: &Home) -> Result<projects::Project> {
        let (catalog, folder) = (Catalog::load(home)?, self.folder());
        let mut named =
            catalog.projects.iter().filter(|it| self.project.as_deref() == Some(Path::new(&it.listing.name)));
        if let Some(only) = named.next().filter(|_| named.next().is_none()) {
            return Ok(only.clone());
        }
        if let Some(root) = crate::first_use::root_to_track(home, &folder)? {
            super::tracking::track_unasked(home, &root)?;
        }
        let catalog = Catalog::load(home)?;
        let found = catalog.holding(&Place::of(&folder));
        found.cloned().with_context(|| {
            format!(
                "{} is not in a tracked project. `shadowlens track` makes it one, `shadowlens status` lists them, and --project names one.",
                paths::display(&folder)
            )
        })
    }

    pub fn open(&self, home: Home) -> Result<Project> {
        let found = self.find(&home)?;
        ensure!(
            found.owner == Owner::Engine,
            "The ShadowGit app keeps this project. Close the app and run `shadowlens track` there, which keeps its history."
        );
        let here = paths::real(&here());
        let base = here
            .strip_prefix(found.listing.root())
            .ok()
            .filter(|_| self.project.is_none())
            .map(Path::to_owned)
            .unwrap_or_default();
        let location = shadowlens_engine::location(&home, &found.listing);
        Ok(Project { listing: found.listing.clone(), location, engine: EngineClient::new(home)?, base })
    }
}

impl Project {
    pub async fn ask<R: Route<Response: DeserializeOwned>>(
        &self,
        request: R::Request,
    ) -> Result<R::Response> {
        Ok(crate::progress::on_terminal("Working", self.engine.ask_in::<R>(&self.listing.path, &request))
            .await?)
    }

    /// Paths are typed from the working directory, as for git.
    pub fn paths(&self, typed: &[String]) -> Vec<String> {
        typed
            .iter()
            .map(|path| {
                if path.is_empty() {
                    String::new()
                } else {
                    self.base.join(path).to_string_lossy().into_owned()
                }
            })
            .collect()
    }
}

pub fn utc_offset() -> i32 {
    jiff::tz::TimeZone::system().to_offset(jiff::Timestamp::now()).seconds()
}

/// A moment as the engine must be told it, since that knows only the present offset.
pub fn moment(typed: &str) -> String {
    let zone = Zone(|at| jiff::tz::TimeZone::system().to_offset(at).seconds());
    zone.pin(typed, jiff::Timestamp::now())
}

/// Fails unless the user agrees.
pub fn confirm(question: &str, has_agreed: bool) -> Result<()> {
    if has_agreed {
        return Ok(());
    } else if !io::stdin().is_terminal() {
        bail!("{question} This cannot be undone, so nothing was done. Pass --yes to go ahead.");
    }
    write!(
        io::stderr(),
        "{} This cannot be undone. Type yes to go ahead: ",
        crate::output::printable(question)
    )?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(answer.trim().eq_ignore_ascii_case("yes"), "Nothing was done.");
    Ok(())
}
