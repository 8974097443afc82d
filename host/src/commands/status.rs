//! `shadowlens status`. It never starts the engine, so that it can tell when that is not running.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use shadowlens_api::projects::ListProjects;
use shadowlens_api::projects::{ProjectStatus, SkippedFiles};
use shadowlens_api::route::Nothing;
use shadowlens_api::sessions::ActiveSession;
use shadowlens_api::sessions::ListSessions;
use shadowlens_home::endpoint::Endpoint;
use shadowlens_home::projects::{Catalog, Owner};
use shadowlens_home::{EngineClient, Home, paths};

use crate::output::{local_time, say, say_json};

#[derive(Serialize)]
struct Status {
    engine: EngineStatus,
    projects: Vec<Row>,
}

#[derive(Serialize)]
struct EngineStatus {
    running: bool,
    pid: Option<u32>,
    port: Option<u16>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    path: String,
    owner: Owner,
    last_snapshot: Option<String>,
    commit: Option<String>,
    session: Option<Session>,
    error: Option<String>,
    error_since: Option<String>,
    polling: Option<String>,
    skipped: SkippedFiles,
    #[serde(skip)]
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Session {
    id: String,
    description: String,
}

pub async fn status(home: Home, json: bool) -> Result<()> {
    let catalog = Catalog::load(&home)?;
    let (mut statuses, mut sessions) = (Vec::new(), Vec::new());
    if Endpoint::find(&home)?.is_some() {
        let engine = EngineClient::new(home.clone())?;
        statuses = engine.ask::<ListProjects>(&Nothing {}).await?.projects;
        sessions = engine.ask::<ListSessions>(&Nothing {}).await?.sessions;
    }
    let projects = catalog.projects.iter().map(|project| {
        let reported = statuses.iter().find(|status| status.repo_path == project.listing.path).cloned();
        let session = sessions.iter().find(|session| session.repo_path == project.listing.path);
        Row::new(
            reported.unwrap_or_else(|| shadowlens_engine::status_on_disk(&home, &project.listing)),
            project.owner,
            session,
        )
    });
    let endpoint = Endpoint::find(&home)?;
    let (pid, port) = endpoint.map(|endpoint| (endpoint.pid, endpoint.port)).unzip();
    let status =
        Status { engine: EngineStatus { running: pid.is_some(), pid, port }, projects: projects.collect() };
    Ok(if json { say_json(&status) } else { status.lines().iter().try_for_each(say) }?)
}

impl Row {
    fn new(status: ProjectStatus, owner: Owner, session: Option<&ActiveSession>) -> Self {
        let problems = problems(&status);
        let (last_snapshot, commit) =
            status.last_snapshot.map(|stamp| (local_time(stamp.time), stamp.commit)).unzip();
        let (error, error_since) = status.error.map(|error| (error.message, local_time(error.since))).unzip();
        let session = session
            .map(|it| Session { id: it.id.clone(), description: it.description.clone().unwrap_or_default() });
        let ProjectStatus { name, repo_path: path, polling, skipped, .. } = status;
        Self {
            name,
            path,
            owner,
            last_snapshot,
            commit,
            session,
            error,
            error_since,
            polling,
            skipped,
            problems,
        }
    }
}

impl Status {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![match self.engine.pid {
            Some(pid) => format!("The engine is running (process {pid})."),
            None if self.projects.iter().any(|row| row.owner == Owner::Engine) => {
                "The engine is not running, so no snapshots are taken. Starting a server or `shadowlens track` starts it.".into()
            }
            None => "The engine is not running.".to_owned(),
        }];
        if self.projects.is_empty() {
            lines.push("No project is tracked. Run `shadowlens track` in a project's folder.".to_owned());
        }
        for row in &self.projects {
            let owner = if row.owner == Owner::ShadowGit { ", kept by the ShadowGit app" } else { "" };
            lines.push(format!("{} ({}){owner}", row.name, paths::display(Path::new(&row.path))));
            lines.push(match row.last_snapshot.as_ref().zip(row.commit.as_ref()) {
                Some((time, commit)) => format!("  last snapshot: {time} ({})", &commit[..8]),
                None => "  last snapshot: none".to_owned(),
            });
            lines.extend(row.session.iter().map(|it| format!("  session: {} {:?}", it.id, it.description)));
            lines.extend_from_slice(&row.problems);
        }
        lines
    }
}

/// One indented line for each thing that keeps a project from being fully protected.
pub fn problems(project: &ProjectStatus) -> Vec<String> {
    let error = project
        .error
        .iter()
        .map(|error| format!("  error since {}: {}", local_time(error.since), error.message));
    let polling = project.polling.iter().map(|why| format!("  polling for edits, because {why}"));
    let skipped =
        project.skipped.items.iter().map(|file| format!("  skipped {:?}: {}", file.path, file.reason));
    let more = project.skipped.total - project.skipped.items.len() as u64;
    error.chain(polling).chain(skipped).chain((more > 0).then(|| format!("  skipped {more} more"))).collect()
}
