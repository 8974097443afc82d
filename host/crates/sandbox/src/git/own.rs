//! Between the WIT's types and those of the crate that runs the project's own git.

use std::sync::Arc;

use shadowlens_api::sessions::{Checkpoint, SaveBeforeChange};
use shadowlens_home::projects::{Owner, Project};
use shadowlens_own_git::{self as own_git, Allowed, Change, Detail, Error, Query, Selection, Target};

use super::unreadable;
use crate::Sandbox;
use crate::bindings::git::{self as wit, Changed, Output, OwnChange, OwnQuery, RunError};
use crate::policy::Program;

pub async fn read(
    sandbox: &Sandbox,
    project: &Project,
    path: String,
    query: &Query,
) -> Result<Output, RunError> {
    let max_output = sandbox.policy.limits.git_output_kib as usize * 1024;
    Ok(own_git::read(&target(sandbox, project, path), query, max_output).await?.into())
}

pub async fn write(
    sandbox: Arc<Sandbox>,
    project: Project,
    path: String,
    change: Change,
) -> Result<Changed, RunError> {
    let (target, action) = (target(&sandbox, &project, path), change.name());
    let changed = own_git::write(target, change, take_snapshot(sandbox, project, action)).await?;
    Ok(Changed { output: changed.output.into(), snapshot: changed.snapshot })
}

fn target(sandbox: &Sandbox, project: &Project, path: String) -> Target {
    let allows = |program| sandbox.policy.git_programs().contains(&program);
    let allowed = Allowed {
        hooks: allows(Program::Hooks),
        filters: allows(Program::Filters),
        signing: allows(Program::Signing),
    };
    Target { home: sandbox.home.clone(), project: super::location(sandbox, project), path, allowed }
}

async fn take_snapshot(sandbox: Arc<Sandbox>, project: Project, action: &str) -> own_git::Result<String> {
    if project.owner != Owner::Engine {
        let reason = "This needs a snapshot first, and the ShadowGit app keeps the project. Close the app and run `shadowlens track` there.";
        return Err(Error::Refused(reason.to_owned()));
    }
    let request = Checkpoint { title: format!("Before git {action}"), message: None, author: None };
    let saved = sandbox.engine().ask_in::<SaveBeforeChange>(&project.listing.path, &request).await;
    Ok(saved.map_err(|error| Error::Refused(format!("No snapshot could be taken first. {error}")))?.commit)
}

impl From<wit::Selection> for Selection {
    fn from(wit::Selection { rev, paths, detail }: wit::Selection) -> Self {
        let detail = match detail {
            wit::Detail::Stat => Detail::Stat,
            wit::Detail::Names => Detail::Names,
            wit::Detail::Patch => Detail::Patch,
        };
        Self { rev, paths, detail }
    }
}

impl From<OwnQuery> for Query {
    fn from(query: OwnQuery) -> Self {
        match query {
            OwnQuery::Status(selection) => Self::Status(selection.into()),
            OwnQuery::Diff(selection) => Self::Diff(selection.into()),
            OwnQuery::DiffStaged(selection) => Self::DiffStaged(selection.into()),
            OwnQuery::Log((selection, limit)) => Self::Log { selection: selection.into(), limit },
            OwnQuery::Show(selection) => Self::Show(selection.into()),
            OwnQuery::Branches => Self::Branches,
        }
    }
}

impl From<OwnChange> for Change {
    fn from(change: OwnChange) -> Self {
        match change {
            OwnChange::Init => Self::Init,
            OwnChange::Add(paths) => Self::Add(paths),
            OwnChange::Commit((message, paths)) => Self::Commit { message, paths },
            OwnChange::Unstage((paths, rev)) => Self::Unstage { paths, rev },
            OwnChange::Restore((paths, rev)) => Self::Restore { paths, rev },
            OwnChange::CreateBranch((name, start)) => Self::CreateBranch { name, start },
            OwnChange::SwitchBranch(name) => Self::SwitchBranch(name),
            OwnChange::DeleteBranch((name, force)) => Self::DeleteBranch { name, force },
        }
    }
}

impl From<own_git::Output> for Output {
    fn from(own_git::Output { exit_code, stdout, stderr, truncated, notes }: own_git::Output) -> Self {
        Self { exit_code, stdout, stderr, truncated, notes }
    }
}

impl From<Error> for RunError {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(reason) => Self::Denied(reason),
            Error::StillWriting(waited) => Self::TimedOut(waited.as_millis() as u64),
            Error::History(error) => unreadable(error),
            _ => Self::Failed(error.to_string()),
        }
    }
}
