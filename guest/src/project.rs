//! Which project a call is about.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Failure;
use crate::host::{Host, Owner, Project};
use crate::text::{name, quoted};

pub const HOW_TO_TRACK: &str = "Run `shadowlens track` in the project's folder, or start this server with `--track`, or add it in the ShadowGit app. If a policy lists `projects`, it must be among them.";
const MAX_LISTED: usize = 50;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Repo {
    /// Project name or root path. Default: the current project.
    #[schemars(length(min = 1))]
    repo: Option<String>,
}

impl Repo {
    pub fn resolve<'a>(&self, host: &'a dyn Host) -> Result<&'a Project, Failure> {
        let projects = host.projects()?;
        if projects.is_empty() {
            return Err(format!("No project is tracked. {HOW_TO_TRACK}"));
        }
        let not_found = |cause: String| {
            format!("{cause} Pass `repo` as one of: {}. {HOW_TO_TRACK}", list(projects.iter()))
        };
        let Some(wanted) = &self.repo else {
            let cause = || format!("{} is not inside a tracked project.", name(&host.start_folder()));
            return current(host, projects).ok_or_else(|| not_found(cause()));
        };
        if wanted.starts_with(['/', '\\', '~'])
            || wanted.get(1..3).is_some_and(|it| it == ":\\" || it == ":/")
        {
            let found = projects.iter().find(|project| host.is_at(project, wanted));
            return found.ok_or_else(|| {
                not_found(format!("{} is not the root of a tracked project.", quoted(wanted)))
            });
        }
        let mut named: Vec<_> = projects.iter().filter(|project| project.name == *wanted).collect();
        if named.is_empty() {
            named.extend(
                projects.iter().filter(|project| project.name.to_lowercase() == wanted.to_lowercase()),
            );
        }
        match named[..] {
            [only] => Ok(only),
            [] => Err(not_found(format!("No tracked project is named {}.", quoted(wanted)))),
            _ => Err(format!(
                "Several projects are named {}. Pass `repo` as a path: {}.",
                quoted(wanted),
                list(named.into_iter())
            )),
        }
    }

    /// Lets the engine tell a call from inside a linked worktree.
    pub fn start_folder(&self, host: &dyn Host, project: &Project) -> Option<String> {
        (self.repo.is_none() && project.owner == Owner::Engine).then(|| host.start_folder())
    }

    /// Opens a `next` sentence, so that the following calls stay on the same project.
    pub fn reminder(&self, host: &dyn Host, project: &Project) -> String {
        if self.repo.is_some() { reminder(host, project) } else { String::new() }
    }
}

pub fn reminder(host: &dyn Host, project: &Project) -> String {
    let namesakes = host.projects().unwrap_or_default().iter().filter(|other| other.name == project.name);
    let repo = if namesakes.count() > 1 { &project.path } else { &project.name };
    format!("Pass repo {} in each call. ", quoted(repo))
}

/// For a tool that the ShadowGit app cannot serve.
pub fn of_engine<'a>(project: &'a Project, tool: &str) -> Result<&'a Project, Failure> {
    let remedy = "Close the app and run `shadowlens track` in the project, which keeps its history.";
    match project.owner {
        Owner::Engine => Ok(project),
        Owner::ShadowGit => {
            Err(format!("The ShadowGit app keeps {}, and has no {tool}. {remedy}", name(&project.name)))
        }
    }
}

/// The project that a call without `repo` means.
pub fn current<'a>(host: &dyn Host, projects: &'a [Project]) -> Option<&'a Project> {
    let only = projects.first().filter(|_| projects.len() == 1 && !host.start_folder_is_named());
    projects.iter().find(|project| project.holds_start_folder).or(only)
}

fn list<'a>(projects: impl ExactSizeIterator<Item = &'a Project>) -> String {
    let total = projects.len() as u64;
    let listed = projects
        .take(MAX_LISTED)
        .map(|project| format!("{} ({})", name(&project.name), name(&project.display_path)));
    crate::text::some_of(listed, total)
}
