//! `shadowlens doctor`: checks each part, and says how to mend it.

use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;
use shadowlens_api::projects::ListProjects;
use shadowlens_api::projects::ProjectStatus;
use shadowlens_api::route::Nothing;
use shadowlens_history::{Reader, Standing};
use shadowlens_home::projects::{Catalog, Owner, Project};
use shadowlens_home::{EngineClient, Home, paths};

use crate::cli::Serving;
use crate::output::{Colour, ago, count, say_coloured, say_json};
use crate::tools::Tools;

const OLDEST_GIT: [u32; 2] = [2, 36];
const WATCH_LIMIT: &str = "/proc/sys/fs/inotify/max_user_watches";
const FEW_WATCHES: u64 = 16_384;

#[derive(Serialize)]
struct Check {
    part: String,
    ok: bool,
    detail: String,
}

pub async fn doctor(home: Home, serving: &Serving, json: bool) -> Result<ExitCode> {
    let mut checks = Vec::new();
    let mut report = |part: &str, outcome: Result<String>| {
        let (ok, detail) = (outcome.is_ok(), outcome.unwrap_or_else(|error| error.to_string()));
        let (colour, mark) = if ok { (Colour::Green, "ok    ") } else { (Colour::Red, "FAULT ") };
        let line = format!("{part}: {detail}");
        checks.push(Check { part: part.to_owned(), ok, detail });
        if json { Ok(()) } else { say_coloured(&[(colour, mark), (Colour::Plain, &line)]) }
    };
    report("git", git())?;
    let tools = Tools::load(home.clone(), serving).await;
    report("component", tools.map(|tools| count(tools.current().tools().count() as u64, "tool")))?;
    for (part, state) in super::connect::hook_health(&home) {
        report(&part, state)?;
    }
    let catalog = Catalog::load(&home);
    let projects = catalog.as_ref().map(|it| it.projects.clone()).unwrap_or_default();
    report(
        "projects",
        catalog.map_err(Into::into).map(|it| {
            if it.projects.is_empty() {
                "none yet; run `shadowlens track` in one".to_owned()
            } else {
                count(it.projects.len() as u64, "project")
            }
        }),
    )?;
    let mut statuses = Vec::new();
    if projects.iter().any(|it| it.owner == Owner::Engine) {
        let at_login = if super::service::file().is_ok_and(|it| it.exists()) {
            "and starts at login"
        } else if shadowlens_platform::SERVICE_MANAGER.is_none() {
            "until you log out"
        } else {
            "until you log out; `shadowlens service install` starts it at login"
        };
        let asked = EngineClient::new(home.clone())?
            .ask::<ListProjects>(&Nothing {})
            .await
            .map(|it| statuses = it.projects);
        report("engine", asked.map(|()| format!("running, {at_login}")).map_err(Into::into))?;
    }
    if let Some(limit) =
        std::fs::read_to_string(WATCH_LIMIT).ok().and_then(|it| it.trim().parse::<u64>().ok())
    {
        let advice = if limit < FEW_WATCHES {
            "; a large project needs `sysctl fs.inotify.max_user_watches=524288`"
        } else {
            ""
        };
        report("watcher", Ok(format!("up to {limit} folders{advice}")))?;
    }
    for project in &projects {
        let status = statuses.iter().find(|it| it.repo_path == project.listing.path);
        report(&paths::display(project.listing.root()), history(&home, project, status))?;
    }
    // A list that cannot be read was reported above.
    for orphan in super::orphans::describe(&home).unwrap_or_default() {
        report("left behind", Ok(orphan))?;
    }
    if json {
        say_json(&json!({ "checks": checks }))?;
    }
    Ok(if checks.iter().all(|check| check.ok) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn git() -> Result<String> {
    let output = Command::new("git")
        .arg("--version")
        .output()
        .context("It is not on the PATH. Install git; git_command and repacking need it.")?;
    let text = String::from_utf8_lossy(&output.stdout);
    let version: Vec<u32> = text.split([' ', '.', '\n']).filter_map(|part| part.parse().ok()).collect();
    ensure!(
        version[..] >= OLDEST_GIT[..],
        "{} is too old. Install {}.{} or later.",
        text.trim(),
        OLDEST_GIT[0],
        OLDEST_GIT[1]
    );
    Ok(text.trim().to_owned())
}

/// Reads every snapshot's commit, and looks for each file of the newest.
fn history(home: &Home, project: &Project, status: Option<&ProjectStatus>) -> Result<String> {
    let location = shadowlens_engine::location(home, &project.listing);
    if project.listing.shared_memory.is_some() && location.standing() == Standing::Gone {
        return Ok(
            "a worktree that was removed; `shadowlens restore --project` with its path brings it back"
                .to_owned(),
        );
    }
    if let Some(error) = status.and_then(|it| it.error.as_ref()) {
        bail!("{}", error.message);
    }
    let reader = Reader::open(&location)?;
    let all = reader.timeline()?.collect::<Result<Vec<_>, _>>()?;
    let (newest, _) = all.first().context("It has no snapshot. Run `shadowlens track` there.")?;
    reader
        .changes(None, Some(newest.tree))?
        .iter()
        .filter_map(|it| it.after)
        .try_for_each(|file| reader.require(file))?;
    let polling = status
        .and_then(|it| it.polling.as_ref())
        .map(|why| format!("; edits are found by scanning, because {why}"));
    let skipped = (!newest.skipped.is_empty()).then(|| {
        format!("; {} not saved, see `shadowlens status`", count(newest.skipped.len() as u64, "path"))
    });
    let advice = if location.is_in_project() && project.owner == Owner::Engine {
        "; the history is inside the project, where `npm pack` or `COPY . .` can publish it, and `shadowlens track --move` there takes it out"
    } else if !location.is_in_project() && shadowlens_history::store_is_tracked(&location.root) {
        "; the project's own git tracks the pointer to the history, and `git rm --cached .shadowgit.git` there ends that"
    } else {
        ""
    };
    Ok(format!(
        "{}, the last {}{}{}{advice}",
        count(all.len() as u64, "snapshot"),
        ago(newest.time),
        polling.unwrap_or_default(),
        skipped.unwrap_or_default()
    ))
}
