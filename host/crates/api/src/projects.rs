//! The engine itself, and the projects that it tracks.

use serde::{Deserialize, Serialize};

use crate::Listed;
use crate::route::{Nothing, Scope, Spec, routes};

routes! {
    ListProjects(Nothing) -> Projects = Spec::get("/projects").grant("app.projects").scope(Scope::List("projects"));
    Health(Nothing) -> Nothing = Spec::get("/health").scope(Scope::Engine);
    GetProgress(Nothing) -> Jobs = Spec::get("/admin/progress").scope(Scope::Engine);
    Track(Folder) -> Tracked = Spec::post("/admin/track").writes().scope(Scope::Engine);
    Untrack(Folder) -> ProjectStatus = Spec::post("/admin/untrack").writes().scope(Scope::Engine);
    Stop(Nothing) -> Nothing = Spec::post("/admin/stop").writes().scope(Scope::Engine);
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Projects {
    pub projects: Vec<ProjectStatus>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectStatus {
    pub name: String,
    pub repo_path: String,
    /// The newest snapshot, counting those taken during a session.
    pub last_snapshot: Option<SnapshotStamp>,
    /// Why the latest attempt to read or save the project failed. A success clears it.
    pub error: Option<ProjectError>,
    /// Why edits are found by scanning now and then, where the file watcher cannot be used.
    pub polling: Option<String>,
    pub skipped: SkippedFiles,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SnapshotStamp {
    pub commit: String,
    /// Seconds since the Unix epoch.
    pub time: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProjectError {
    pub message: String,
    /// When the failures began, in seconds since the Unix epoch.
    pub since: i64,
}

pub type SkippedFiles = Listed<SkippedFile>;

/// A file that is not ignored and yet could not be stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Folder {
    pub repo_path: String,
    /// When untracking: delete the history and its mirror too.
    #[serde(default)]
    pub delete: bool,
    /// When tracking: keep a new history in the project.
    #[serde(default)]
    pub in_project: bool,
    /// When tracking: move a history that is in the project to the state folder.
    #[serde(default)]
    pub move_out: bool,
    /// When tracking: go on with the history in this folder, whose own project is gone.
    #[serde(default)]
    pub history: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tracked {
    pub project: ProjectStatus,
    pub files: u64,
    pub already_tracked: bool,
    /// The folder of its history.
    #[serde(default)]
    pub history: String,
    /// The path that the project had until now.
    pub moved_from: Option<String>,
    /// The history of another project that had this path until now.
    pub earlier_history: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Jobs {
    pub jobs: Vec<Job>,
}

/// Work that is going on, counted in files.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub stage: Stage,
    pub name: String,
    pub repo_path: String,
    pub done: u64,
    /// A snapshot finds its files as it goes.
    pub total: Option<u64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Saving,
    Mapping,
}
