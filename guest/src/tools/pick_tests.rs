use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::picks::{GetTestFacts, GetTestFactsSinceCommit, SinceCommit, TestsQuery, TestsToRun};
use shadowlens_api::route::Route;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::lens::picks;
use crate::project::{self, Repo};
use crate::size::Shrink;
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

/// The engine goes on working between them, and together they stay under a call's deadline.
const ATTEMPTS: usize = 3;

pub struct PickTests;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A commit of the project's own git, such as main. Default: the latest turn or session, and edits since.
    #[schemars(length(min = 1))]
    base: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    tests: TestsToRun,
}

impl Tool for PickTests {
    const NAME: &str = "pick_tests";
    const TITLE: &str = "Pick the tests to run";
    const DESCRIPTION: &str =
        "List the test files that reach a change, and the changed symbols that none reaches.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetTestFacts::GRANT];
    const WANTS: &[&str] = &[GetTestFactsSinceCommit::GRANT];
    const TOOLSET: &str = "tests";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, Input { base, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let facts = if let Some(revision) = base {
            let asked = SinceCommit { revision, start_folder: repo.start_folder(host, project) };
            app::ask::<GetTestFactsSinceCommit>(host, project, &asked)?
        } else {
            let latest = TestsQuery { counts_others: true, ..TestsQuery::default() };
            let mut answers = (0..ATTEMPTS).map(|_| app::ask::<GetTestFacts>(host, project, &latest));
            let answer = answers.find(|answer| !answer.as_ref().is_err_and(picks::is_still_running));
            answer.ok_or("The project is still being mapped. Try again in a minute.")??
        };
        Ok(Output { tests: picks::judge(facts) }.fitted(host))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = String::new();
        picks::describe(&mut text, &self.tests);
        text
    }

    fn shrink(&mut self, items: usize) {
        picks::cut(&mut self.tests, items);
    }
}
