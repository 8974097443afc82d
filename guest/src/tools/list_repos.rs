use jiff::civil::DateTime;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::projects::ListProjects;
use shadowlens_api::projects::ProjectStatus;
use shadowlens_api::route::{Nothing, Route};
use shadowlens_api::sessions::ActiveSession;
use shadowlens_api::sessions::ListSessions;

use crate::arguments::UnknownKeys;
use crate::host::{GitError, Host, Owner, Project};
use crate::size::Shrink;
use crate::text::{cut, local_time, name, quoted, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, project};

pub struct ListRepos;

#[derive(Deserialize, JsonSchema)]
pub struct Input {}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    current: Option<String>,
    app_running: bool,
    repos: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    name: String,
    path: String,
    current: bool,
    last_snapshot: Option<String>,
    error: Option<String>,
    session: Option<Session>,
    #[serde(skip)]
    display_path: String,
}

#[derive(Serialize, JsonSchema)]
struct Session {
    id: String,
    description: String,
    started_at: String,
}

impl Tool for ListRepos {
    const NAME: &str = "list_repos";
    const TITLE: &str = "List tracked projects";
    const DESCRIPTION: &str = "List the tracked projects: name, path, last snapshot, open session, and which one is \
        current. Use it when you do not know what to pass as `repo`.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &["git.read", ListProjects::GRANT, ListSessions::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, _: Input) -> Result<Answer, Failure> {
        let projects = host.projects()?;
        let (mut sessions, mut statuses, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for owner in host.owners() {
            match app::active_sessions(host, owner) {
                Ok(active) => {
                    sessions.extend(active);
                    if owner == Owner::Engine {
                        statuses = app::ask::<ListProjects>(host, owner, &Nothing {})?.projects;
                    }
                }
                Err(error) if error.is_silence() => {
                    notes.push(format!("Sessions are unknown. {}", Failure::from(error)))
                }
                Err(error) => return Err(error.into()),
            }
        }
        let app_running = notes.is_empty();
        if projects.is_empty() {
            notes.insert(0, format!("No project is tracked. {}", project::HOW_TO_TRACK));
        }

        let current = project::current(host, projects);
        let rows = projects.iter().map(|project| {
            let status = statuses.iter().find(|status| status.repo_path == project.path);
            let (time, error) = status.map_or_else(|| read_history(host, project), reported);
            let session = sessions.iter().find(|session| session.repo_path == project.path);
            Row {
                name: project.name.clone(),
                path: project.path.clone(),
                current: current == Some(project),
                last_snapshot: time.and_then(|time| local_time(host, time)),
                error,
                session: session.map(|session| Session::new(host, session)),
                display_path: project.display_path.clone(),
            }
        });
        let current = current.map(|project| project.name.clone());
        Ok(Output { current, app_running, repos: rows.collect(), notes, cut: None }.fitted(host))
    }
}

fn reported(status: &ProjectStatus) -> (Option<i64>, Option<String>) {
    (status.last_snapshot.as_ref().map(|it| it.time), status.error.as_ref().map(|it| it.message.clone()))
}

/// The time of the last snapshot, or why it is unknown.
fn read_history(host: &dyn Host, project: &Project) -> (Option<i64>, Option<String>) {
    let error = match host.git(project, &["log", "-1", "--all", "--format=%ct"].map(str::to_owned)) {
        Ok(output) if output.exit_code == 0 => {
            return (String::from_utf8_lossy(&output.stdout).trim().parse().ok(), None);
        }
        Err(GitError::NoHistory(_)) => return (None, None),
        Ok(output) => cut(String::from_utf8_lossy(&output.stderr).trim(), 300),
        Err(error) => error.into(),
    };
    (None, Some(error))
}

impl Session {
    fn new(host: &dyn Host, session: &ActiveSession) -> Self {
        let started = session.started_at.parse::<DateTime>().and_then(|utc| Offset::UTC.to_timestamp(utc));
        let started_at = started.ok().and_then(|at| local_time(host, at.as_second()));
        Self {
            id: session.id.clone(),
            description: session.description.clone().unwrap_or_default(),
            started_at: started_at.unwrap_or_else(|| session.started_at.clone()),
        }
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = String::new();
        for row in &self.repos {
            let mark = if row.current { " (current)" } else { "" };
            let snapshot = row
                .last_snapshot
                .as_ref()
                .map_or("no snapshot".to_owned(), |at| format!("last snapshot {at}"));
            say!(text, "{}{mark}: {}, {snapshot}", name(&row.name), name(&row.display_path));
            if let Some(Session { id, description, started_at }) = &row.session {
                text += &format!(", session {} {} since {}", name(id), quoted(description), name(started_at));
            }
            row.error.iter().for_each(|error| text += &format!(", error: {}", quoted(error)));
        }
        self.notes.iter().chain(&self.cut).for_each(|note| say!(text, "{note}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.repos.truncate(items);
        self.cut =
            Some(format!("Only the first {items} projects are listed. `shadowlens status` lists all."));
    }
}
