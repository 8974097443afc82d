use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::route::Route;
use shadowlens_api::sessions::LeaveSession;
use shadowlens_api::sessions::ListSessions;
use shadowlens_api::sessions::{self, ActiveSession, SessionEnded};

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::project::{self, Repo};
use crate::text::{join, name, names, quoted, say, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct EndSession;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Default: the project's open session.
    #[schemars(length(min = 1))]
    session_id: Option<String>,
    #[serde(flatten)]
    pub repo: Repo,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    ended: Vec<String>,
    repo: Option<String>,
    /// The snapshot that holds the files as they were left.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    /// The other assistants that keep the session open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    still_open_for: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    /// The session that was ended or left, with its project's path.
    #[serde(skip)]
    pub left: Option<ActiveSession>,
}

impl Tool for EndSession {
    const NAME: &str = "end_session";
    const TITLE: &str = "End a session";
    const DESCRIPTION: &str = "End the session when the change is done. A session \
        shared with another assistant stays open until that one ends it too.";
    const EFFECT: Effect = Effect::Sets;
    const NEEDS: &[&str] = &[ListSessions::GRANT, LeaveSession::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        input.end(host).map(|(text, output)| Answer::new(text, &output))
    }
}

impl Input {
    pub fn end(&self, host: &dyn Host) -> Result<(String, Output), Failure> {
        match &self.session_id {
            Some(id) => end_by_id(host, id),
            None => end_on_project(host, &self.repo),
        }
    }
}

fn end_by_id(host: &dyn Host, id: &str) -> Result<(String, Output), Failure> {
    let projects = host.projects()?;
    let mut unanswered = None;
    for owner in host.owners() {
        match app::active_sessions(host, owner)
            .map(|active| active.into_iter().find(|session| session.id == id))
        {
            Ok(Some(session)) => {
                let project = projects.iter().find(|project| project.path == session.repo_path);
                let reminder = project.map(|project| match project::current(host, projects) {
                    Some(current) if current == project => String::new(),
                    _ => project::reminder(host, project),
                });
                let repo = project.map_or(&session.repo_path, |project| &project.name).clone();
                return end(host, owner, &[session], repo, reminder);
            }
            Ok(None) => {}
            Err(error) => unanswered = Some(error),
        }
    }
    let text = format!("No session with the id {} is active, so nothing was ended.", quoted(id));
    unanswered.map_or(Ok((text, Output::default())), |error| Err(error.into()))
}

fn end_on_project(host: &dyn Host, repo: &Repo) -> Result<(String, Output), Failure> {
    let project = repo.resolve(host)?;
    let (here, mut elsewhere): (Vec<_>, Vec<_>) = app::active_sessions(host, project.owner)?
        .into_iter()
        .partition(|session| session.repo_path == project.path);
    if !here.is_empty() {
        return end(host, project.owner, &here, project.name.clone(), Some(repo.reminder(host, project)));
    }
    for other in host.owners().into_iter().filter(|owner| *owner != project.owner) {
        elsewhere.extend(app::active_sessions(host, other).unwrap_or_default());
    }
    let mut text = format!("No session is active on {}.", name(&project.name));
    if !elsewhere.is_empty() {
        let projects = host.projects()?;
        say!(
            text,
            "Active on other projects: {}.",
            join(elsewhere.iter().map(|session| with_project(session, projects)))
        );
    }
    Ok((text, Output { repo: Some(project.name.clone()), ..Output::default() }))
}

fn with_project(session: &ActiveSession, projects: &[Project]) -> String {
    let project = projects.iter().find(|project| project.path == session.repo_path);
    format!("{} on {}", name(&session.id), name(project.map_or(&session.repo_path, |project| &project.name)))
}

/// `reminder` is `None` if the project is no longer tracked, and so has no next step.
fn end(
    host: &dyn Host,
    owner: Owner,
    sessions: &[ActiveSession],
    repo: String,
    reminder: Option<String>,
) -> Result<(String, Output), Failure> {
    let mut output = Output { left: sessions.last().cloned(), ..Output::default() };
    for session in sessions {
        let request = sessions::EndSession { session_id: session.id.clone() };
        let ended: SessionEnded = app::ask::<LeaveSession>(host, owner, &request)?;
        if ended.still_open_for.is_empty() {
            output.ended.push(session.id.clone());
        }
        output.still_open_for.extend(ended.still_open_for);
        output.commit = ended.commit.or(output.commit);
    }

    let mut text = if output.ended.is_empty() {
        let others = join(output.still_open_for.iter().map(|other| quoted(other)));
        format!("You left the session on {}. It stays open for {others}.", name(&repo))
    } else {
        format!("Ended {} on {}. Automatic snapshots resume.", names(&output.ended), name(&repo))
    };
    output
        .commit
        .iter()
        .for_each(|commit| text += &format!(" The files as they are now are saved in {}.", short(commit)));
    output.next = reminder.filter(|_| !output.ended.is_empty()).map(|reminder| {
        let caveat =
            if output.commit.is_some() { "" } else { "If edits are unsaved, call checkpoint first. " };
        let viewer = if owner == Owner::Engine { "by running `shadowlens ui`" } else { "in the ShadowGit app" };
        format!(
            "{reminder}{caveat}Call get_lens, then write_lens_words. Tell the user that they can review the change {viewer}."
        )
    });
    output.next.iter().for_each(|next| say!(text, "Next: {next}"));
    output.repo = Some(repo);
    Ok((text, output))
}
