use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::{LensAnswer, LensQuery};
use shadowlens_api::present;

use crate::arguments::{HASH_PATTERN, UnknownKeys};
use crate::host::Host;
use crate::project::Repo;
use crate::size::{Shrink, keep, keep_in_check};
use crate::text::{self, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

/// How much of a step's diff stays for each item that a list keeps.
const DIFF_CHARS_PER_ITEM: usize = 50;

pub struct GetLens;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The snapshot before the range, or null for the start of history.
    #[serde(default, deserialize_with = "present")]
    #[schemars(regex(pattern = HASH_PATTERN), extend("nullable" = true))]
    base: Option<Option<String>>,
    /// The range's last snapshot.
    #[schemars(regex(pattern = HASH_PATTERN))]
    head: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    answer: LensAnswer,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    #[serde(skip)]
    all_steps: usize,
}

impl Tool for GetLens {
    const NAME: &str = "get_lens";
    const TITLE: &str = "Read a range's Lens";
    const DESCRIPTION: &str = "Read a change retold as steps, with diffs, changed symbols, new dependencies and the \
        rules that name them. Give both `base` and `head`, or neither for the latest session. Call it after \
        end_session, then write_lens_words.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &["app.lens"];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        if input.base.is_some() != input.head.is_some() {
            let remedy =
                "Give both, with base null for the start of history, or neither for the latest session.";
            return Err(format!("`base` and `head` come together. {remedy}"));
        }
        let project = input.repo.resolve(host)?;
        let query = LensQuery { base: input.base.map(Option::unwrap_or_default), head: input.head };
        let answer: LensAnswer = app::get(host, project, "/lens", &query)?.read()?;
        let all_steps = answer.lens.as_ref().map_or(0, |lens| lens.steps.len());
        Ok(Output { repo: project.name.clone(), answer, cut: None, all_steps }.fitted(host))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::lens::answer(&self.repo, &self.answer);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.answer.rules.iter_mut().flatten().for_each(|check| keep_in_check(check, items));
        let Some(lens) = &mut self.answer.lens else { return };
        lens.steps.truncate(8 + items * 4);
        for step in &mut lens.steps {
            step.diff = text::cut(&step.diff, items * DIFF_CHARS_PER_ITEM);
            keep(items.max(1), [&mut step.files, &mut step.components]);
            step.symbols.iter_mut().for_each(|symbols| symbols.truncate(items));
        }
        lens.components.retain(|card| lens.steps.iter().any(|step| step.components.contains(&card.id)));
        let is_shown = |id: &String| lens.components.iter().any(|card| card.id == *id);
        lens.flows.retain(|flow| is_shown(&flow.from) && is_shown(&flow.to));
        lens.components.iter_mut().for_each(|card| card.symbols.truncate(items));
        lens.quotes.iter_mut().for_each(|quotes| quotes.truncate(items.max(3)));
        self.cut = Some(format!(
            "Cut to fit: {} of {} steps, their lists to {items} items, and diffs where they end in …. \
             git_command `diff BASE HEAD -- PATH` shows a file in full.",
            lens.steps.len(),
            self.all_steps
        ));
    }
}
