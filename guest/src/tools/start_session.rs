use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::route::Route;
use shadowlens_api::sessions::ListSessions;
use shadowlens_api::sessions::OpenSession;
use shadowlens_api::sessions::{self, SessionStarted};

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::project::Repo;
use crate::text::{count, name, quoted, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct StartSession;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What you are about to do.
    #[schemars(length(min = 1, max = 200))]
    pub description: String,
    #[serde(flatten)]
    pub repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    session_id: String,
    repo: String,
    already_active: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<String>,
}

impl Tool for StartSession {
    const NAME: &str = "start_session";
    const TITLE: &str = "Start a session";
    const DESCRIPTION: &str = "Call before a change of several files, so that it can be reviewed as one. Until \
        end_session, the history's main line gets only your checkpoints. If a session is open, you join it.";
    const EFFECT: Effect = Effect::Sets;
    const NEEDS: &[&str] = &[ListSessions::GRANT, OpenSession::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        input.start(host).map(|(text, output)| Answer::new(text, &output))
    }
}

impl Input {
    pub fn start(&self, host: &dyn Host) -> Result<(String, Output), Failure> {
        let project = self.repo.resolve(host)?;
        let SessionStarted { session_id, joined, open_comments } =
            start(host, project, self.description.trim())?;
        let (id, repo) = (name(&session_id), name(&project.name));
        let opening = match &joined {
            Some(description) => {
                format!("Session {id} is already active on {repo}: {}.", quoted(description))
            }
            None => format!("Started session {id} on {repo}."),
        };
        let snapshots = match project.owner {
            Owner::Engine => "Automatic snapshots are paused in HEAD and go on beside it.",
            Owner::ShadowGit => "Automatic snapshots are paused.",
        };
        let mut text =
            format!("{opening} {snapshots} Call checkpoint after each working step, then end_session.");
        let review = open_comments.filter(|open| *open > 0 && joined.is_none()).map(|open| {
            format!("The user has {}. Call get_review_comments.", count(open, "open review comment"))
        });
        review.iter().for_each(|review| say!(text, "{review}"));
        Ok((
            text,
            Output { session_id, repo: project.name.clone(), already_active: joined.is_some(), review },
        ))
    }
}

fn start(host: &dyn Host, project: &Project, description: &str) -> Result<SessionStarted, Failure> {
    // The app would open a second session. The engine joins the open one itself, in one step.
    if project.owner == Owner::ShadowGit
        && let Some(open) =
            app::active_sessions(host, project.owner)?.into_iter().find(|it| it.repo_path == project.path)
    {
        return Ok(SessionStarted {
            session_id: open.id,
            joined: Some(open.description.unwrap_or_default()),
            open_comments: None,
        });
    }
    let request = sessions::StartSession { description: description.to_owned(), ai_tool: host.client_name() };
    Ok(app::ask::<OpenSession>(host, project, &request)?)
}
