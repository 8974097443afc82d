use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shadowlens_api::lens::GetChanges;
use shadowlens_api::memory::BriefQuery;
use shadowlens_api::memory::GetBriefing;
use shadowlens_api::memory::GetBriefingWithGit;
use shadowlens_api::memory::GetConditions;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetMeanings;

use crate::Failure;
use crate::arguments::{self, UnknownKeys};
use crate::host::Host;
use crate::memory::briefing::{Briefing, Focus};
use crate::memory::reviews::Facts;
use crate::paging::MAX_LIMIT;
use crate::project::{self, Repo};
use crate::tool::{Answer, Effect, Tool};

const ITEMS: u32 = 8;
/// Leaves room for the project's name under 6,000.
const BUDGET_CHARS: usize = 5700;

pub struct Brief;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What you are about to do. Default: the open session's description.
    #[schemars(length(max = 2000))]
    task: Option<String>,
    /// The files or folders that it concerns.
    #[serde(default)]
    #[schemars(length(max = 200))]
    files: Vec<String>,
    /// Only this part.
    focus: Option<Focus>,
    /// Present values by key, to judge reopen rules with. They are not stored.
    #[serde(default)]
    facts: BTreeMap<String, String>,
    /// The keys of facts that have changed.
    #[serde(default)]
    changed_facts: Vec<String>,
    /// Items per list. Lifts the size cap.
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: Option<u32>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    briefing: Briefing,
}

impl Tool for Brief {
    const NAME: &str = "brief";
    const TITLE: &str = "Get a briefing";
    const DESCRIPTION: &str = "Call at the start of a task. Gives what earlier conversations learnt, decided and tried in \
        vain, ranked for the task, with the files that are fragile or usually change together. During a session it also \
        tells what you changed, what you left untouched, and the risk.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] =
        &[GetConditions::GRANT, GetBriefing::GRANT, GetChanges::GRANT, GetMeanings::GRANT, GetLinks::GRANT];
    const WANTS: &[&str] = &[GetBriefingWithGit::GRANT];
    const TOOLSET: &str = "memory";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut Value) {
        let facts = arguments::decoded(arguments, "facts").and_then(Value::as_object_mut);
        facts.into_iter().flat_map(|facts| facts.values_mut()).for_each(arguments::as_text);
    }

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(input.repo.resolve(host)?, "memory")?;
        let facts = Facts::load(host, project, input.facts, input.changed_facts)?;
        let limit = input.limit.unwrap_or(ITEMS) as usize;
        let related_only = input.limit.is_none() && input.focus.is_none();
        let query =
            BriefQuery { task: input.task, files: input.files, limit, related_only, ..BriefQuery::default() };
        let mut briefing = Briefing::load(host, project, query, facts, input.focus)?;
        briefing.fit(Some(BUDGET_CHARS).filter(|_| input.limit.is_none()));
        let text = match input.focus {
            Some(Focus::Vitals) if briefing.pulse.is_none() => {
                "No session is open, so there is no pulse. Call start_session.".to_owned()
            }
            _ => briefing.text(),
        };
        Ok(Answer::new(text, &Output { repo: project.name.clone(), briefing }))
    }
}
