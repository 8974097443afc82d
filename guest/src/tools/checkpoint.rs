use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::GetRangeRules;
use shadowlens_api::lens::Range;
use shadowlens_api::memory::Touched;
use shadowlens_api::projects::SkippedFiles;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinkFacts;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::{CheckpointRules, RulesQuery};
use shadowlens_api::sessions::SaveCheckpoint;
use shadowlens_api::sessions::{self, CheckedByApp, CheckpointSaved, NothingToSave};

use crate::app::{AppError, Cause};
use crate::arguments::UnknownKeys;
use crate::host::{Host, Project, Response, SendError};
use crate::lens::breaks::{self, Breaks};
use crate::lens::picks::Picks;
use crate::memory::tied::{self, Tied};
use crate::project::Repo;
use crate::rules::Rules;
use crate::size::Shrink;
use crate::text::{self, count, name, quoted, say, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct Checkpoint;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What this step did, as a commit subject.
    #[schemars(length(min = 1, max = 72))]
    title: String,
    /// Why. The Lens may quote it.
    #[schemars(length(max = 1000))]
    message: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Output {
    commit: Option<String>,
    title: String,
    files_changed: u64,
    repo: String,
    /// With nothing new to save: the snapshot that holds the files as they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    saved_in: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<SkippedFiles>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<CheckpointRules>,
    #[serde(flatten)]
    breaks: Breaks,
    #[serde(flatten)]
    picks: Picks,
    #[serde(flatten)]
    tied: Tied,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
}

impl Tool for Checkpoint {
    const NAME: &str = "checkpoint";
    const TITLE: &str = "Save a checkpoint";
    const DESCRIPTION: &str = "Save the project's files as a titled snapshot, in or out of a session, and learn which \
        dependents the change leaves behind, which tests to run and which architecture rules it breaks. Call it after each working step. The project's own git \
        is not touched.";
    const IS_ALWAYS_LOADED: bool = true;
    const EFFECT: Effect = Effect::Adds;
    const NEEDS: &[&str] = &[
        SaveCheckpoint::GRANT,
        GetRangeRules::GRANT,
        GetMeanings::GRANT,
        GetLinks::GRANT,
        GetLinkFacts::GRANT,
    ];
    const WANTS: &[&str] = &[tied::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = input.repo.resolve(host)?;
        let title = input.title.trim().to_owned();
        let request = sessions::Checkpoint {
            title: title.clone(),
            message: input.message,
            author: Some(host.client_name()),
        };
        let blank = Output { title, repo: project.name.clone(), ..Output::default() };
        let (mut output, range) = match app::send::<SaveCheckpoint>(host, project, &request) {
            Ok(reply) => {
                let CheckpointSaved { commit, files_changed, range, skipped } = reply.read()?;
                (
                    Output {
                        commit: Some(commit),
                        files_changed,
                        skipped,
                        rules: checked_by_app(&reply.body),
                        ..blank
                    },
                    range,
                )
            }
            Err(AppError { cause: Cause::Refused(Response { status: 409, body }), .. }) => {
                let NothingToSave { saved_in, range, skipped } = app::parse(&body).unwrap_or_default();
                let rules = app::parse::<NothingToSave>(&body).ok().and_then(|_| checked_by_app(&body));
                (Output { saved_in, skipped, rules, ..blank }, range)
            }
            Err(AppError { cause: Cause::Send(SendError::TimedOut { ms }), .. }) => {
                return Err(format!(
                    "No answer came within {} s. The checkpoint may still be saving: look with git_command `log -1` \
                     before you try again.",
                    ms / 1000
                ));
            }
            Err(error) => return Err(error.into()),
        };
        if let Some(range) = range {
            output.rules = output
                .check(host, project, &range)
                .unwrap_or_else(|error| Some(CheckpointRules::Failed { range: Some(range), error }));
        }
        Ok(output.fitted(host))
    }
}

impl Output {
    /// Comes after the commit, in requests of its own, so that no failure here can hide the commit.
    fn check(
        &mut self,
        host: &dyn Host,
        project: &Project,
        range: &Range,
    ) -> Result<Option<CheckpointRules>, Failure> {
        let source = match app::send::<GetRangeRules>(host, project, &range.clone().into()) {
            Err(AppError { cause: Cause::Refused(Response { status: 202, .. }), .. }) => {
                return Ok(Some(CheckpointRules::Running { range: range.clone() }));
            }
            reply => reply?.read()?,
        };
        let touched = Touched {
            range: Some(range.clone()),
            occasion: Some(Checkpoint::NAME.to_owned()),
            ..Touched::default()
        };
        self.tied = Tied::load(host, project, touched);
        self.breaks = breaks::of_range(host, project, range)?;
        self.picks = Picks::of_range(host, project, range);
        let rules = Rules::load(
            host,
            project,
            &source,
            RulesQuery { range: Some(range.clone()), ..RulesQuery::default() },
        )?;
        rules
            .map(|rules| {
                Ok(CheckpointRules::Checked { range: range.clone(), check: rules.check(&source, &mut [])? })
            })
            .transpose()
    }
}

fn checked_by_app(body: &[u8]) -> Option<CheckpointRules> {
    let error = "The app's check has a shape that this server does not know. Update Shadowlens.".to_owned();
    app::parse::<CheckedByApp>(body)
        .map_or(Some(CheckpointRules::Failed { range: None, error }), |it| it.rules)
}

impl Shrink for Output {
    fn text(&self) -> String {
        let repo = name(&self.repo);
        let mut text = match (&self.commit, &self.saved_in) {
            (Some(commit), _) => {
                let files = count(self.files_changed, "file");
                format!(
                    "Saved checkpoint {} {} in {repo}: {files} changed.",
                    short(commit),
                    quoted(&self.title)
                )
            }
            (None, Some(saved)) => {
                format!(
                    "Nothing new to save in {repo}: {} holds the files as they are, and keeps its own title.",
                    short(saved)
                )
            }
            (None, None) => {
                format!("Nothing new to save in {repo}: the last snapshot holds the files as they are.")
            }
        };
        text::skipped(&mut text, self.skipped.as_ref());
        self.breaks.text(&mut text);
        self.rules.iter().for_each(|rules| text::rules::checkpoint(&mut text, rules));
        self.picks.text(&mut text);
        self.tied.text(&mut text);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.skipped.iter_mut().for_each(|skipped| skipped.items.truncate(items));
        self.breaks.keep(items);
        self.picks.keep(items);
        if let Some(CheckpointRules::Checked { check, .. }) = &mut self.rules {
            crate::size::keep_in_check(check, items);
        }
        self.cut = Some(format!("Lists were cut to {items} items. get_lens tells more."));
    }
}
