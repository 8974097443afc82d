//! The `git` import: a checked, read-only query on a project's shadow history, or a typed one on its own repository.

mod config;
mod options;
mod own;
mod private_dir;
mod process;
pub(crate) mod query;
mod working_files;

use std::path::Path;
use std::time::Duration;

use gix::bstr::ByteSlice;
use shadowlens_history::Location;
use shadowlens_home::paths;
use shadowlens_home::projects::{Owner, Project};
use wasmtime::component::Resource;

use crate::Sandbox;
use crate::bindings::git::{self, Changed, Output, OwnChange, OwnQuery, RunError};
use crate::call::CallState;
use crate::grants::{GIT_READ, OWN_GIT_READ, OWN_GIT_WRITE};
pub use options::SUBCOMMANDS;
use private_dir::PrivateDir;
use process::Git;
use query::Query;

impl git::Host for CallState {
    async fn run(
        &mut self,
        project: Resource<Project>,
        args: Vec<String>,
    ) -> wasmtime::Result<Result<Output, RunError>> {
        self.ledger.count_import_call(&self.sandbox.policy.limits)?;
        let project = self.table.get(&project)?;
        let admitted = self.admit_git(project, &args);
        let subcommand =
            args.first().and_then(|name| options::Subcommand::find(name)).map_or("other", |it| it.name);
        let denial = if let Err(RunError::Denied(reason)) = &admitted { Some(reason.as_str()) } else { None };
        self.ledger.note("git", subcommand, Some(&project.listing.path), denial);
        Ok(match admitted {
            Ok(query) => in_time(&self.sandbox, run(&self.sandbox, project, &query)).await,
            Err(error) => Err(error),
        })
    }

    async fn read_own(
        &mut self,
        project: Resource<Project>,
        path: String,
        query: OwnQuery,
    ) -> wasmtime::Result<Result<Output, RunError>> {
        let (sandbox, project) = (self.sandbox.clone(), self.table.get(&project)?.clone());
        let query = shadowlens_own_git::Query::from(query);
        let work = in_time(&sandbox, own::read(&sandbox, &project, path, &query));
        self.use_own(OWN_GIT_READ, query.name(), &project, work).await
    }

    async fn write_own(
        &mut self,
        project: Resource<Project>,
        path: String,
        change: OwnChange,
    ) -> wasmtime::Result<Result<Changed, RunError>> {
        let change = shadowlens_own_git::Change::from(change);
        let (project, name) = (self.table.get(&project)?.clone(), change.name());
        let work = own::write(self.sandbox.clone(), project.clone(), path, change);
        self.use_own(OWN_GIT_WRITE, name, &project, work).await
    }
}

impl CallState {
    /// Noted before the work, since the call may be stopped while it waits.
    async fn use_own<T>(
        &mut self,
        grant: &str,
        action: &str,
        project: &Project,
        work: impl Future<Output = Result<T, RunError>>,
    ) -> wasmtime::Result<Result<T, RunError>> {
        self.ledger.count_import_call(&self.sandbox.policy.limits)?;
        let (action, path, held) = (
            format!("own {action}"),
            Some(project.listing.path.as_str()),
            self.grants.check(grant).map_err(|refusal| refusal.to_string()),
        );
        self.ledger.note("git", &action, path, held.as_ref().err().map(String::as_str));
        if let Err(reason) = held {
            return Ok(Err(RunError::Denied(reason)));
        }
        let outcome = work.await;
        if let Err(RunError::Denied(reason)) = &outcome {
            self.ledger.note("git", &action, path, Some(reason));
        }
        Ok(outcome)
    }

    fn admit_git(&self, project: &Project, args: &[String]) -> Result<Query, RunError> {
        self.grants.check(GIT_READ).map_err(|refusal| RunError::Denied(refusal.to_string()))?;
        let query = Query::check(args).map_err(|refusal| RunError::Denied(refusal.to_string()))?;
        let allowed = self.sandbox.policy.subcommands();
        if !allowed.contains(&query.subcommand) {
            let (name, allowed) = (query.subcommand, allowed.join(", "));
            return Err(RunError::Denied(format!(
                "The policy does not allow git {name}. It allows: {allowed}."
            )));
        }
        working_files::check_named_files(&location(&self.sandbox, project), &query)?;
        Ok(query)
    }
}

fn location(sandbox: &Sandbox, project: &Project) -> Location {
    let root = paths::real(project.listing.root());
    match project.listing.outside_store(&sandbox.home) {
        Some(store) => Location::outside(&root, store),
        None => Location::in_project(&root),
    }
}

async fn in_time(
    sandbox: &Sandbox,
    work: impl Future<Output = Result<Output, RunError>>,
) -> Result<Output, RunError> {
    let time_ms = sandbox.policy.limits.git_time_ms.into();
    let outcome = tokio::time::timeout(Duration::from_millis(time_ms), work).await;
    outcome.unwrap_or(Err(RunError::TimedOut(time_ms)))
}

async fn run(sandbox: &Sandbox, project: &Project, query: &Query) -> Result<Output, RunError> {
    let location = location(sandbox, project);
    let store = shadowlens_history::check_store(&location).map_err(unreadable)?;
    let private = prepare(sandbox, &location, &store, query)?;

    let git = Git::find(private.path(), &location.root, query.without_patterns)?;
    let max_output = sandbox.policy.limits.git_output_kib as usize * 1024;
    let mut output = if query.quotes_working_files() {
        working_files::run_withholding(&git, &location, query, max_output).await?
    } else {
        git.run(query.subcommand, &query.arguments, max_output).await?
    };
    // An error should name the history, not its stand-in.
    output.stderr =
        output.stderr.replace(private.path().as_os_str().as_encoded_bytes(), paths::display(&store));
    if private.lacks_filters && query.reads_index() && project.owner == Owner::ShadowGit {
        let note =
            "This history's filters, such as Git LFS, are not run, so a filtered file may look changed.";
        output.notes.push(note.to_owned());
    }
    // Removing the folder would otherwise delay the answer.
    tokio::task::spawn_blocking(move || drop(private));
    Ok(output)
}

fn prepare(
    sandbox: &Sandbox,
    location: &Location,
    store: &Path,
    query: &Query,
) -> Result<PrivateDir, RunError> {
    let lists_new_files = matches!(query.subcommand, "status" | "ls-files");
    let excludes = lists_new_files
        .then(|| shadowlens_history::exclude_patterns(location))
        .transpose()
        .map_err(unreadable)?;
    let scratch = sandbox.home.scratch().map_err(|error| RunError::Failed(error.to_string()))?;
    PrivateDir::create(&scratch, store, query, excludes.as_deref()).map_err(|error| {
        let (store, scratch) = (paths::display(store), paths::display(&scratch));
        RunError::Failed(format!(
            "Cannot read the history {store}: {error}. Check it, and that {scratch} has room."
        ))
    })
}

fn unreadable(error: shadowlens_history::Error) -> RunError {
    use shadowlens_history::Error::{NoStore, ProjectGone, Replaced, StoreGone};
    match error {
        ProjectGone { .. } | NoStore { .. } | Replaced { .. } | StoreGone { .. } => {
            RunError::NoHistory(error.to_string())
        }
        _ => RunError::Failed(error.to_string()),
    }
}
