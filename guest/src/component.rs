//! Joins the tools to the world `shadowlens:tools`.

use crate::host::{self, GitError, GitOutput, Host, Owner, Project, SendError};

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

impl host::Git for Call<'_> {
    fn git(&self, project: &Project, args: &[String]) -> Result<GitOutput, GitError> {
        let git::Output { exit_code, stdout, stderr, truncated, notes } =
            git::run(self.handle(project), args).map_err(|error| match error {
                git::RunError::Denied(reason) => GitError::Denied(reason),
                git::RunError::TimedOut(ms) => GitError::TimedOut { ms },
                git::RunError::NoHistory(reason) => GitError::NoHistory(reason),
                git::RunError::Failed(reason) => GitError::Failed(reason),
            })?;
        Ok(GitOutput { exit_code, stdout, stderr, truncated, notes })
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
