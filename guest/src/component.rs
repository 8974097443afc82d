//! Joins the tools to the world `shadowlens:tools`.

use crate::host::{self, GitError, GitOutput, Host, OwnChange, OwnQuery, Owner, Project, SendError};

#[expect(unsafe_code, reason = "generated bindings speak the component ABI")]
mod bindings {
    use super::Component;

    wit_bindgen::generate!({ path: "../wit", world: "tools" });
    export!(Component);
}

use bindings::shadowlens::tools::{app, calls, git};

struct Component;

impl bindings::Guest for Component {
    fn list_tools() -> String {
        crate::list_tools()
    }

    fn instructions(toolsets: Vec<String>) -> String {
        crate::instructions(&toolsets)
    }

    fn call(context: &calls::Context, tool: String, arguments: String) -> Result<bindings::Answer, String> {
        let handles = context.projects();
        let projects = handles.iter().flatten().enumerate().map(|(index, handle)| Project {
            index,
            name: handle.name(),
            path: handle.path(),
            display_path: handle.display_path(),
            owner: owner(handle.owner()),
            holds_start_folder: handle.holds_start_folder(),
        });
        let call = Call { context, projects: projects.collect(), handles };
        let answer = crate::call(&call, &tool, &arguments)?;
        Ok(bindings::Answer { text: answer.text, structured: answer.structured })
    }
}

struct Call<'a> {
    context: &'a calls::Context,
    handles: Result<Vec<calls::Project>, String>,
    projects: Vec<Project>,
}

impl Call<'_> {
    fn handle(&self, project: &Project) -> &calls::Project {
        &self.handles.as_deref().unwrap_or_default()[project.index]
    }
}

fn owner(owner: calls::Owner) -> Owner {
    match owner {
        calls::Owner::Engine => Owner::Engine,
        calls::Owner::ShadowgitApp => Owner::ShadowGit,
    }
}

impl From<git::Output> for GitOutput {
    fn from(git::Output { exit_code, stdout, stderr, truncated, notes }: git::Output) -> Self {
        Self { exit_code, stdout, stderr, truncated, notes }
    }
}

impl From<git::RunError> for GitError {
    fn from(error: git::RunError) -> Self {
        match error {
            git::RunError::Denied(reason) => Self::Denied(reason),
            git::RunError::TimedOut(ms) => Self::TimedOut { ms },
            git::RunError::NoHistory(reason) => Self::NoHistory(reason),
            git::RunError::Failed(reason) => Self::Failed(reason),
        }
    }
}

impl From<host::Selection> for git::Selection {
    fn from(host::Selection { rev, paths, detail }: host::Selection) -> Self {
        let detail = match detail {
            host::Detail::Stat => git::Detail::Stat,
            host::Detail::Names => git::Detail::Names,
            host::Detail::Patch => git::Detail::Patch,
        };
        Self { rev, paths, detail }
    }
}

impl host::Git for Call<'_> {
    fn git(&self, project: &Project, args: &[String]) -> Result<GitOutput, GitError> {
        Ok(git::run(self.handle(project), args)?.into())
    }

    fn read_own(&self, project: &Project, path: &str, query: OwnQuery) -> Result<GitOutput, GitError> {
        let query = match query {
            OwnQuery::Status(it) => git::OwnQuery::Status(it.into()),
            OwnQuery::Diff(it) => git::OwnQuery::Diff(it.into()),
            OwnQuery::DiffStaged(it) => git::OwnQuery::DiffStaged(it.into()),
            OwnQuery::Log(it, limit) => git::OwnQuery::Log((it.into(), limit)),
            OwnQuery::Show(it) => git::OwnQuery::Show(it.into()),
            OwnQuery::Branches => git::OwnQuery::Branches,
        };
        Ok(git::read_own(self.handle(project), path, &query)?.into())
    }

    fn write_own(
        &self,
        project: &Project,
        path: &str,
        change: OwnChange,
    ) -> Result<(GitOutput, Option<String>), GitError> {
        let change = match change {
            OwnChange::Init => git::OwnChange::Init,
            OwnChange::Add(paths) => git::OwnChange::Add(paths),
            OwnChange::Commit { message, paths } => git::OwnChange::Commit((message, paths)),
            OwnChange::Unstage { paths, rev } => git::OwnChange::Unstage((paths, rev)),
            OwnChange::Restore { paths, rev } => git::OwnChange::Restore((paths, rev)),
            OwnChange::CreateBranch { name, rev } => git::OwnChange::CreateBranch((name, rev)),
            OwnChange::SwitchBranch(name) => git::OwnChange::SwitchBranch(name),
            OwnChange::DeleteBranch { name, force } => git::OwnChange::DeleteBranch((name, force)),
        };
        let git::Changed { output, snapshot } = git::write_own(self.handle(project), path, &change)?;
        Ok((output.into(), snapshot))
    }
}

impl host::App for Call<'_> {
    fn send(&self, to: host::Recipient<'_>, request: host::Request<'_>) -> Result<host::Response, SendError> {
        let to = match to {
            host::Recipient::Project(project) => app::Recipient::Project(self.handle(project)),
            host::Recipient::Owner(Owner::Engine) => app::Recipient::Owner(calls::Owner::Engine),
            host::Recipient::Owner(Owner::ShadowGit) => app::Recipient::Owner(calls::Owner::ShadowgitApp),
        };
        let host::Request { route, query, body } = request;
        let method = if body.is_some() { app::Method::Post } else { app::Method::Get };
        match app::send(&to, &app::Request { method, route: route.to_owned(), query, body }) {
            Ok(app::Response { status, body }) => Ok(host::Response { status, body }),
            Err(app::SendError::Unreachable(address)) => Err(SendError::Unreachable { address }),
            Err(app::SendError::TimedOut(ms)) => Err(SendError::TimedOut { ms }),
            Err(app::SendError::Denied(reason) | app::SendError::Failed(reason)) => {
                Err(SendError::Failed(reason))
            }
        }
    }
}

impl Host for Call<'_> {
    fn projects(&self) -> Result<&[Project], String> {
        self.handles.as_ref().map(|_| self.projects.as_slice()).map_err(String::clone)
    }

    fn is_at(&self, project: &Project, path: &str) -> bool {
        self.handle(project).is_at(path)
    }

    fn owners(&self) -> Vec<Owner> {
        self.context.owners().into_iter().map(owner).collect()
    }

    fn start_folder(&self) -> String {
        self.context.start_folder()
    }

    fn start_folder_is_named(&self) -> bool {
        self.context.start_folder_is_named()
    }

    fn client_name(&self) -> String {
        self.context.client_name()
    }

    fn now(&self) -> i64 {
        self.context.now() / 1000
    }

    fn utc_offset(&self, at: i64) -> i32 {
        self.context.utc_offset(at.saturating_mul(1000))
    }

    fn size_capped(&self) -> bool {
        self.context.size_capped()
    }

    fn holds(&self, grant: &str) -> bool {
        self.context.holds(grant)
    }
}
