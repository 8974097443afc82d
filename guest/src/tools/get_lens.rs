use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shadowlens_api::changed_files::FileFacts;
use shadowlens_api::lens::{self as api, Changes, LensAnswer, LensQuery, Step, StepKind};
use shadowlens_api::present;
use shadowlens_api::route::Route;
use shadowlens_api::rules::GetLinkFacts;
use shadowlens_api::rules::GetLinks;
use shadowlens_api::rules::GetMeanings;
use shadowlens_api::rules::RulesQuery;
use shadowlens_api::words::{GetLensFacts, LensFacts};

use crate::arguments::UnknownKeys;
use crate::host::{Host, Owner, Project};
use crate::lens::attention::Attention;
use crate::lens::breaks::Breaks;
use crate::lens::picks::Picks;
use crate::lens::telling::{Reader, Told};
use crate::lens::{budget, ranges, telling, words};
use crate::project::Repo;
use crate::rules::{self, Rules};
use crate::size::{Shrink, keep, keep_in_check};
use crate::text::{self, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

/// What an assistant's overview has at most: of all diffs together, and of each list.
const DIFF_BYTES: usize = 9000;
const FILES: usize = 40;
const SYMBOLS: usize = 12;
const ATTENTION: usize = 20;
/// How much of the diffs stays for each item that a list keeps, once the answer must be cut further.
const DIFF_BYTES_PER_ITEM: usize = 600;
/// The same for the ShadowGit app's, each step's by itself.
const APP_DIFF_CHARS_PER_ITEM: usize = 50;

pub struct GetLens;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A moment as in restore, a git branch or commit, or main...HEAD. Null: the start.
    #[serde(default, deserialize_with = "present")]
    #[schemars(extend("nullable" = true))]
    base: Option<Option<String>>,
    /// Default: now. Alone: just that change.
    head: Option<String>,
    /// A step's or card's id, or a path, to read in full.
    #[schemars(length(min = 1))]
    step: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    /// What the range is, and what it leaves out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(flatten)]
    attention: Attention,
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
    /// For each step, if the engine made the Lens.
    #[serde(skip)]
    files: Vec<Vec<FileFacts>>,
}

impl Tool for GetLens {
    const NAME: &str = "get_lens";
    const TITLE: &str = "Read a range's Lens";
    const DESCRIPTION: &str = "Read a change retold as steps, with what needs attention, diffs, dependents left behind and \
        the rules that it breaks. Default: the latest work. Call it after end_session, then write_lens_words.";
    const EFFECT: Effect = Effect::Reads;
    const NEEDS: &[&str] = &[GetLensFacts::GRANT, GetMeanings::GRANT, GetLinks::GRANT, GetLinkFacts::GRANT];
    const WANTS: &[&str] = &[shadowlens_api::picks::GetTestFacts::GRANT, ranges::GIT_GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Ignored;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut Value) {
        let part =
            ["file", "path", "card"].iter().find_map(|key| arguments.as_object_mut()?.shift_remove(*key));
        if let Some(part) = part.filter(|part| !part.is_null()) {
            arguments["step"] = part;
        }
    }

    fn run(host: &dyn Host, input: Input) -> Result<Answer, Failure> {
        let project = input.repo.resolve(host)?;
        let query =
            LensQuery { base: input.base.map(Option::unwrap_or_default), head: input.head, step: input.step };
        let is_overview = query.step.is_none();
        let mut output = match project.owner {
            Owner::Engine => from_facts(host, project, query)?,
            Owner::ShadowGit => Output::new(project, from_app(host, project, &query)?),
        };
        if is_overview && host.size_capped() {
            output.keep_the_core(project.owner);
        }
        if is_overview && project.owner == Owner::Engine {
            output.picks = Picks::of_range(host, project, &output.answer.range);
        }
        Ok(if is_overview { output.fitted(host) } else { Answer::new(output.text(), &output) })
    }
}

fn from_facts(host: &dyn Host, project: &Project, mut query: LensQuery) -> Result<Output, Failure> {
    let (mut notes, mut kept_back) = (Vec::new(), Vec::new());
    if query.base.is_some() || query.head.is_some() {
        let range;
        ranges::Found { range, notes, kept_back } =
            ranges::find(host, project, [query.base.as_deref(), query.head.as_deref()])?;
        query = LensQuery { step: query.step, ..range.into() };
    }
    let LensFacts {
        range,
        subject,
        newer,
        story,
        break_facts,
        unused,
        changes: Changes { rules: source, .. },
    } = app::ask::<GetLensFacts>(host, project, &telling::facts_for(query.clone()))?;
    notes.extend(newer.map(|newer| ranges::newer_note(newer, &range)));
    let reader = if host.size_capped() { Reader::Assistant } else { Reader::Person };
    let (mut lens, mut attention, files) =
        match story.map(|story| telling::tell(story, subject, query.step.as_deref(), reader)) {
            Some(told) => told.map(|Told { lens, attention, files }| (Some(lens), attention, files))?,
            None => (None, Attention::of(&[]), Vec::new()),
        };
    attention.add_kept_back(kept_back);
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
    let answer = LensAnswer { range, lens, rules, rules_failure, limits: words::limits() };
    Ok(Output { notes, attention, breaks, files, ..Output::new(project, answer) })
}

fn from_app(host: &dyn Host, project: &Project, query: &LensQuery) -> Result<LensAnswer, Failure> {
    if query.base.is_some() != query.head.is_some() {
        let remedy =
            "Give both, with base null for the start of history, or neither for the latest turn or session.";
        return Err(format!("For the ShadowGit app, `base` and `head` come together. {remedy}"));
    }
    ranges::require_hashes([query.base.as_deref(), query.head.as_deref()])?;
    let mut answer = app::send::<api::GetLens>(host, project, query)?.read_first()?;
    if let Some((lens, id)) = answer.lens.as_mut().zip(query.step.as_ref()) {
        lens.steps.retain(|step| step.id == *id);
    }
    Ok(answer)
}

impl Output {
    fn new(project: &Project, answer: LensAnswer) -> Self {
        let all_steps = answer.lens.as_ref().map_or(0, |lens| lens.steps.len());
        let (notes, attention, breaks, picks, cut, files) = Default::default();
        Self { repo: project.name.clone(), notes, attention, answer, breaks, picks, cut, all_steps, files }
    }

    fn keep_the_core(&mut self, owner: Owner) {
        self.attention.keep(ATTENTION);
        let Some(lens) = &mut self.answer.lens else { return };
        if owner == Owner::ShadowGit {
            return lens.steps.iter_mut().for_each(|step| keep_in_step(step, FILES, FILES));
        }
        budget::fill_with_core(&mut lens.steps, &telling::parse(&self.files), DIFF_BYTES);
        for step in &mut lens.steps {
            // The title and body of any other step have told what its symbols would.
            let symbols = if step.kind == Some(StepKind::Code) { SYMBOLS } else { SYMBOLS / 3 };
            keep_in_step(step, FILES, symbols);
        }
        drop_unlisted_cards(lens);
        if lens.steps.iter().any(|step| step.whole.is_some()) {
            self.cut = Some(
                "Some steps are cut to their core. Pass a step, card or file as `step` to read it in full."
                    .to_owned(),
            );
        }
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let mut text =
            text::lens::answer(&self.repo, &self.answer, (&self.notes, &self.attention), &self.breaks);
        self.picks.text(&mut text);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.answer.rules.iter_mut().flatten().for_each(|check| keep_in_check(check, items));
        self.breaks.keep(items);
        self.picks.keep(items);
        self.attention.keep(10 + items);
        let Some(lens) = &mut self.answer.lens else { return };
        lens.steps.truncate(24 + items * 4);
        if items * DIFF_BYTES_PER_ITEM < DIFF_BYTES && !self.files.is_empty() {
            budget::fill_with_core(
                &mut lens.steps,
                &telling::parse(&self.files),
                items * DIFF_BYTES_PER_ITEM,
            );
        }
        for step in &mut lens.steps {
            if self.files.is_empty() {
                // A few lines of a diff tell nothing.
                step.diff = if items < 8 {
                    String::new()
                } else {
                    text::cut(&step.diff, items * APP_DIFF_CHARS_PER_ITEM)
                };
            }
            keep_in_step(step, items, items);
        }
        drop_unlisted_cards(lens);
        lens.components.iter_mut().for_each(|card| card.symbols.truncate(items));
        lens.quotes.iter_mut().for_each(|quotes| quotes.truncate(items.max(3)));
        self.cut = Some(format!(
            "Cut to fit: {} of {} steps, their lists to {items} items, and diffs that are missing or end in …. \
             Pass a step, card or file as `step` to read it in full.",
            lens.steps.len(),
            self.all_steps
        ));
    }
}

fn keep_in_step(step: &mut Step, files: usize, symbols: usize) {
    if step.files.len() > files
        || step.symbols.as_ref().map_or(0, Vec::len).max(step.components.len()) > symbols
    {
        budget::note_whole(step);
    }
    keep(files.max(1), [&mut step.files, &mut step.stats]);
    step.components.truncate(symbols.max(1));
    keep(symbols, [&mut step.symbols]);
}

fn drop_unlisted_cards(lens: &mut api::Lens) {
    lens.components.retain(|card| lens.steps.iter().any(|step| step.components.contains(&card.id)));
    let is_shown = |id: &String| lens.components.iter().any(|card| card.id == *id);
    lens.flows.retain(|flow| is_shown(&flow.from) && is_shown(&flow.to));
}
