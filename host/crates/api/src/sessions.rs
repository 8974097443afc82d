//! Sessions and checkpoints.

use serde::{Deserialize, Serialize};

use crate::lens::Range;
use crate::projects::{SkippedFiles, SnapshotStamp};
use crate::route::{InApp, Nothing, Scope, Spec, routes};

routes! {
    ListSessions(Nothing) -> ActiveSessions =
        Spec::get("/session/active").grant("app.session.active").scope(Scope::List("sessions")).in_app(InApp::Quick);
    OpenSession(StartSession) -> SessionStarted =
        Spec::post("/session/start").grant("app.session.start").writes().in_app(InApp::Quick);
    LeaveSession(EndSession) -> SessionEnded =
        Spec::post("/session/end").grant("app.session.end").writes().scope(Scope::Session).in_app(InApp::Yes);
    SaveCheckpoint(Checkpoint) -> CheckpointSaved =
        Spec::post("/checkpoint").grant("app.checkpoint").writes().in_app(InApp::Yes);
    /// Before a change that another program is about to make to the files.
    SaveBeforeChange(Checkpoint) -> SnapshotStamp = Spec::post("/admin/snapshot").writes();
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ActiveSessions {
    pub sessions: Vec<ActiveSession>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActiveSession {
    pub id: String,
    pub repo_path: String,
    pub description: Option<String>,
    /// UTC, as `YYYY-MM-DD HH:MM:SS`.
    pub started_at: String,
    #[serde(default)]
    pub ai_tool: Option<String>,
}

/// The app always opens a new session; the engine joins an open one.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StartSession {
    pub description: String,
    pub ai_tool: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionStarted {
    pub session_id: String,
    /// The description of the session that was already open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joined: Option<String>,
    /// Review comments that are sent and not resolved, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub open_comments: Option<u64>,
}

/// An unknown id succeeds.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EndSession {
    pub session_id: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionEnded {
    /// The snapshot that the session ended at, which holds any edits that were unsaved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The assistants that keep the session open. If there are any, the caller only left it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still_open_for: Vec<String>,
}

/// With nothing new to save the answer is 409.
#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub title: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckpointSaved {
    pub commit: String,
    pub files_changed: u64,
    /// What to check, which only the engine leaves to its caller.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<SkippedFiles>,
}

/// What the engine adds to the 409 of a checkpoint with nothing new.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NothingToSave {
    /// The snapshot that already holds the files as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_in: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skipped: Option<SkippedFiles>,
}

/// The part of a checkpoint's answer that only the ShadowGit app sends. It is read apart, so that
/// a check in an unknown shape does not hide the commit.
#[derive(Debug, Deserialize)]
pub struct CheckedByApp {
    #[serde(default)]
    pub rules: Option<crate::rules::CheckpointRules>,
}
