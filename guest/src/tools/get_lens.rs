use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::lens::{self as api, Changes, LensAnswer, LensQuery, Step, Whole};
use shadowlens_api::present;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinkFacts;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::RulesQuery;
use shadowlens_api::words::{GetLensFacts, LensFacts};

use crate::arguments::{HASH_PATTERN, UnknownKeys};
use crate::host::{Host, Owner, Project};
use crate::lens::breaks::Breaks;
use crate::lens::picks::Picks;
use crate::lens::{telling, words};
use crate::project::Repo;
use crate::rules::{self, Rules};
use crate::size::{Shrink, keep, keep_in_check};
use crate::text::{self, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

/// How much of a step's diff stays for each item that a list keeps.
const DIFF_CHARS_PER_ITEM: usize = 50;

const FILES: usize = 40;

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
    /// A step's id, to read it in full.
    #[schemars(length(min = 1))]
    step: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    answer: LensAnswer,
    #[serde(flatten)]
    breaks: Breaks,
    #[serde(flatten)]
    picks: Picks,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    #[serde(skip)]
    all_steps: usize,
}

impl Tool for GetLens {
    const NAME: &str = "get_lens";
    const TITLE: &str = "Read a range's Lens";
    const DESCRIPTION: &str = "Read a change retold as steps, with diffs, changed symbols, dependents left behind, new \
        dependencies and the rules that name them. Give both `base` and `head`, or neither for the latest session. Call it after \
        end_session, then write_lens_words.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetLensFacts::GRANT, GetMeanings::GRANT, GetLinks::GRANT, GetLinkFacts::GRANT];
    const WANTS: &[&str] = &[shadowlens_api::picks::GetTestFacts::GRANT];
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
        let query =
            LensQuery { base: input.base.map(Option::unwrap_or_default), head: input.head, step: input.step };
        let (mut answer, breaks) = match project.owner {
            Owner::Engine => from_facts(host, project, &query)?,
            Owner::ShadowGit => (from_app(host, project, &query)?, Breaks::default()),
        };
        if query.step.is_none() && host.size_capped() {
            answer
                .lens
                .iter_mut()
                .flat_map(|lens| &mut lens.steps)
                .for_each(|step| keep_in_step(step, FILES));
        }
        let all_steps = answer.lens.as_ref().map_or(0, |lens| lens.steps.len());
        let has_picks = project.owner == Owner::Engine && query.step.is_none();
        let picks = if has_picks { Picks::of_range(host, project, &answer.range) } else { Picks::default() };
        let output = Output { repo: project.name.clone(), answer, breaks, picks, cut: None, all_steps };
        Ok(if query.step.is_some() { Answer::new(output.text(), &output) } else { output.fitted(host) })
    }
}

fn from_facts(
    host: &dyn Host,
    project: &Project,
    query: &LensQuery,
) -> Result<(LensAnswer, Breaks), Failure> {
    let LensFacts { range, subject, story, break_facts, unused, changes: Changes { rules: source, .. } } =
        app::ask::<GetLensFacts>(host, project, &telling::facts_for(query.clone()))?;
    let mut lens = story.map(|story| telling::tell(story, subject)).transpose()?;
    let steps = lens.as_mut().map(|lens| &mut lens.steps[..]).unwrap_or_default();
    let loaded = Rules::load(
        host,
        project,
        &source,
        RulesQuery { range: Some(range.clone()), ..RulesQuery::default() },
    );
    let check = loaded.and_then(|rules| rules.map(|rules| rules.check(&source, steps)).transpose());
    let (rules, rules_failure) = rules::or_failure(check);
    let breaks = Breaks::new(break_facts, host).with_unused(unused);
    Ok((LensAnswer { range, lens, rules, rules_failure, limits: words::limits() }, breaks))
}

fn from_app(host: &dyn Host, project: &Project, query: &LensQuery) -> Result<LensAnswer, Failure> {
    let mut answer = app::send::<api::GetLens>(host, project, query)?.read_first()?;
    if let Some((lens, id)) = answer.lens.as_mut().zip(query.step.as_ref()) {
        lens.steps.retain(|step| step.id == *id);
    }
    Ok(answer)
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text = text::lens::answer(&self.repo, &self.answer, &self.breaks);
        self.picks.text(&mut text);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.answer.rules.iter_mut().flatten().for_each(|check| keep_in_check(check, items));
        self.breaks.keep(items);
        self.picks.keep(items);
        let Some(lens) = &mut self.answer.lens else { return };
        lens.steps.truncate(24 + items * 4);
        for step in &mut lens.steps {
            // A few lines of a diff tell nothing.
            step.diff =
                if items < 8 { String::new() } else { text::cut(&step.diff, items * DIFF_CHARS_PER_ITEM) };
            keep_in_step(step, items);
        }
        lens.components.retain(|card| lens.steps.iter().any(|step| step.components.contains(&card.id)));
        let is_shown = |id: &String| lens.components.iter().any(|card| card.id == *id);
        lens.flows.retain(|flow| is_shown(&flow.from) && is_shown(&flow.to));
        lens.components.iter_mut().for_each(|card| card.symbols.truncate(items));
        lens.quotes.iter_mut().for_each(|quotes| quotes.truncate(items.max(3)));
        self.cut = Some(format!(
            "Cut to fit: {} of {} steps, their lists to {items} items, and diffs that are missing or end in …. \
             Pass `step` to read one in full.",
            lens.steps.len(),
            self.all_steps
        ));
    }
}

fn keep_in_step(step: &mut Step, items: usize) {
    let sizes = [step.files.len(), step.symbols.as_ref().map_or(0, Vec::len), step.components.len()];
    let [files, symbols, components] = sizes.map(|size| size as u64);
    step.whole = step.whole.take().or(sizes.iter().any(|size| *size > items).then_some(Whole {
        files,
        symbols,
        components,
    }));
    keep(items.max(1), [&mut step.files, &mut step.components]);
    keep(items, [&mut step.symbols]);
}
