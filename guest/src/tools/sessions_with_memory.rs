//! `start_session` and `end_session` as they are with the memory toolset on. No failure of the memory
//! hides what became of the session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::GetChanges;
use shadowlens_api::memory::GetBriefing;
use shadowlens_api::memory::GetBriefingWithGit;
use shadowlens_api::memory::GetConditions;
use shadowlens_api::memory::SumUpSession;
use shadowlens_api::memory::SumUpSessionWithGit;
use shadowlens_api::memory::{BriefQuery, CloseSession, SessionSummary};
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::sessions::LeaveSession;
use shadowlens_api::sessions::ListSessions;
use shadowlens_api::sessions::OpenSession;

use super::end_session::{self, EndSession};
use super::start_session::{self, StartSession};
use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::memory::briefing::Briefing;
use crate::memory::reviews::Facts;
use crate::size::{Shrink, keep};
use crate::text::say;
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, memory, project};

const ITEMS: usize = 4;
const BUDGET_CHARS: usize = 3500;

pub struct Start;

#[derive(Deserialize, JsonSchema)]
pub struct StartInput {
    #[serde(flatten)]
    session: start_session::Input,
    /// The files or folders that you expect to change.
    #[serde(default)]
    #[schemars(length(max = 200))]
    files: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct StartOutput {
    #[serde(flatten)]
    session: start_session::Output,
    #[serde(skip_serializing_if = "Option::is_none")]
    briefing: Option<Briefing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_failure: Option<String>,
}

impl Tool for Start {
    const NAME: &str = "start_session.memory";
    const TITLE: &str = StartSession::TITLE;
    const DESCRIPTION: &str = "Call before a change of several files, so that it can be reviewed as one. Answers with a short \
        briefing for it. Until end_session, the history's main line gets only your checkpoints. If a session is open, you join it.";
    const EFFECT: Effect = StartSession::EFFECT;
    const NEEDS: &[&str] =
        &[ListSessions::GRANT, OpenSession::GRANT, GetConditions::GRANT, GetBriefing::GRANT];
    const WANTS: &[&str] =
        &[GetBriefingWithGit::GRANT, GetChanges::GRANT, GetMeanings::GRANT, GetLinks::GRANT];
    const TOOLSET: &str = "memory";
    const REPLACES: Option<&str> = Some(StartSession::NAME);
    const UNKNOWN_KEYS: UnknownKeys = StartSession::UNKNOWN_KEYS;
    type Input = StartInput;
    type Output = StartOutput;

    fn run(host: &dyn Host, StartInput { session: input, files }: StartInput) -> Result<Answer, Failure> {
        let (mut text, session) = input.start(host)?;
        let briefing =
            input.repo.resolve(host).and_then(|it| project::of_engine(it, "memory")).and_then(|project| {
                let facts = Facts::load(host, project, Default::default(), Vec::new())?;
                let query = BriefQuery {
                    task: Some(input.description),
                    files,
                    limit: ITEMS,
                    related_only: true,
                    ..BriefQuery::default()
                };
                let mut briefing = Briefing::load(host, project, query, facts, None)?;
                briefing.pulse.take_if(|pulse| pulse.work.files_changed.total == 0);
                briefing.fit(Some(BUDGET_CHARS));
                Ok(briefing)
            });
        say!(
            text,
            "{}",
            briefing.as_ref().map_or_else(|error| format!("There is no briefing. {error}"), Briefing::text)
        );
        let memory_failure = briefing.as_ref().err().cloned();
        Ok(Answer::new(text, &StartOutput { session, briefing: briefing.ok(), memory_failure }))
    }
}

pub struct End;

#[derive(Deserialize, JsonSchema)]
pub struct EndInput {
    #[serde(flatten)]
    session: end_session::Input,
    /// What was done, what is unfinished and what was decided. It opens the next briefing.
    #[schemars(length(max = 2000))]
    outcome: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct EndOutput {
    #[serde(flatten)]
    session: end_session::Output,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<SessionSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory_failure: Option<String>,
    #[serde(skip)]
    opening: String,
}

impl Tool for End {
    const NAME: &str = "end_session.memory";
    const TITLE: &str = EndSession::TITLE;
    const DESCRIPTION: &str = "End the session when the change is done. Give its `outcome` \
        for the next conversation. A session shared with another assistant stays open until that one ends it too.";
    const EFFECT: Effect = EndSession::EFFECT;
    const NEEDS: &[&str] = &[ListSessions::GRANT, LeaveSession::GRANT, SumUpSession::GRANT];
    const WANTS: &[&str] = &[SumUpSessionWithGit::GRANT];
    const TOOLSET: &str = "memory";
    const REPLACES: Option<&str> = Some(EndSession::NAME);
    const UNKNOWN_KEYS: UnknownKeys = EndSession::UNKNOWN_KEYS;
    type Input = EndInput;
    type Output = EndOutput;

    fn run(host: &dyn Host, EndInput { session: input, outcome }: EndInput) -> Result<Answer, Failure> {
        let (opening, session) = input.end(host)?;
        let outcome = outcome.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        // An outcome is kept even if the session had expired.
        let summary = (session.left.is_some() || outcome.is_some()).then(|| {
            let of_session = host
                .projects()?
                .iter()
                .find(|it| session.left.as_ref().is_some_and(|left| left.repo_path == it.path));
            let project =
                project::of_engine(of_session.map_or_else(|| input.repo.resolve(host), Ok)?, "memory")?;
            let session_id = session.left.as_ref().map(|it| it.id.clone());
            let asked = CloseSession { session_id, outcome, author: host.client_name() };
            Ok::<_, Failure>(memory::ask_widest::<SumUpSession, SumUpSessionWithGit>(host, project, &asked)?)
        });
        let (summary, memory_failure) =
            summary.transpose().map_or_else(|error| (None, Some(error)), |it| (it, None));
        Ok(EndOutput { session, summary, memory_failure, opening }.fitted(host))
    }
}

impl Shrink for EndOutput {
    fn text(&self) -> String {
        let mut text = self.opening.clone();
        if let Some(SessionSummary { work, carried_forward }) = &self.summary {
            work.iter().for_each(|work| memory::pulse::work_text(&mut text, work));
            memory::text::entries(&mut text, "Carried forward", carried_forward);
        }
        self.memory_failure
            .iter()
            .for_each(|error| say!(text, "There is no summary, and the outcome may not be stored. {error}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.summary.iter_mut().for_each(|summary| keep(items, [&mut summary.carried_forward]));
    }
}
