use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shadowlens_api::memory::AddEntry;
use shadowlens_api::memory::AmendEntry;
use shadowlens_api::memory::GetConditions;
use shadowlens_api::memory::RecallEntries;
use shadowlens_api::memory::{
    self as api, About, Add, Alternative, Amend, Attempt, Content, Decision, Fact, Learning, LearningType,
    Outcome, Recalled, Remembered, ResultClass, Severity, Status,
};
use shadowlens_api::route::Route;
use shadowlens_api::spelling;

use crate::arguments::{self, UnknownKeys};
use crate::host::{Host, Project};
use crate::memory::reviews::Facts;
use crate::project::{self, Repo};
use crate::size::Shrink;
use crate::text::{name, quoted, say};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app, memory};

pub struct Remember;

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Learning,
    Decision,
    Fact,
    Attempt,
}

/// Each field is taken out as it is used, so that one left over is one that did not belong.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Fields {
    /// learning: when it applies.
    trigger: Option<String>,
    /// learning: what to do then.
    action: Option<String>,
    r#type: Option<LearningType>,
    /// A critical learning is in every briefing.
    severity: Option<Severity>,
    /// decision: the question.
    title: Option<String>,
    /// decision: the answer.
    chosen: Option<String>,
    assumptions: Option<Vec<String>>,
    /// Default: 0.5.
    #[schemars(range(min = 0, max = 1))]
    confidence: Option<f64>,
    /// The options that were rejected.
    alternatives: Option<Vec<Alternative>>,
    /// A date, or a span such as "30 days".
    review_after: Option<String>,
    /// fact: its name. A new value supersedes the old.
    key: Option<String>,
    value: Option<String>,
    /// A date, or a span such as "30 days".
    expires_at: Option<String>,
    /// attempt: what was tried.
    solution: Option<String>,
    /// attempt: what happened, and why.
    result: Option<String>,
    result_class: Option<ResultClass>,
    /// With id: a decision's next state, or archived for any entry.
    status: Option<Status>,
    /// With id: how a decision turned out.
    outcome: Option<Outcome>,
    lessons: Option<Vec<String>>,
    /// With id: the entry that replaces it.
    superseded_by: Option<String>,
    /// With id: the `review` that brief gave, once you have weighed it.
    acknowledge: Option<String>,
    /// With id. False brings it back.
    forget: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// For a new entry.
    kind: Option<Kind>,
    /// To change an entry.
    #[schemars(length(min = 1))]
    id: Option<String>,
    /// The files or folders that it is about. With id: it holds for them as they are now.
    #[schemars(length(max = 30))]
    files: Option<Vec<String>>,
    /// Or, more exactly, the functions or types. Write a method as Type.method.
    #[schemars(length(max = 30))]
    symbols: Option<Vec<String>>,
    #[serde(flatten)]
    fields: Fields,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    id: String,
    #[serde(flatten)]
    remembered: Remembered,
}

impl Tool for Remember {
    const NAME: &str = "remember";
    const TITLE: &str = "Remember something";
    const DESCRIPTION: &str = "Record what later conversations should know: a learning (trigger, action), a decision (title, \
        chosen), a fact (key, value) or an attempt (solution, result, result_class). Name its files or symbols, and it \
        follows them and tells when they change. With `id`, change an entry instead. A retry makes no duplicate.";
    const EFFECT: Effect = Effect::Sets;
    const NEEDS: &[&str] = &[AddEntry::GRANT, AmendEntry::GRANT, RecallEntries::GRANT, GetConditions::GRANT];
    const TOOLSET: &str = "memory";
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn loosen(arguments: &mut Value) {
        crate::symbols::as_names(arguments);
        for name in ["value", "acknowledge"] {
            arguments.get_mut(name).into_iter().for_each(arguments::as_text);
        }
        for rejected in
            arguments::decoded(arguments, "alternatives").and_then(Value::as_array_mut).into_iter().flatten()
        {
            if rejected.is_string() {
                *rejected = json!({ "label": rejected });
            }
            for rule in rejected.get_mut("reopen_when").and_then(Value::as_array_mut).into_iter().flatten() {
                if rule.is_string() {
                    *rule = json!({ "key": rule, "operator": "changed" });
                }
                rule.get_mut("value").into_iter().for_each(arguments::as_text);
            }
        }
    }

    fn run(
        host: &dyn Host,
        Input { kind, id, files, symbols, mut fields, repo }: Input,
    ) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, "memory")?;
        let about = (files.is_some() || symbols.is_some())
            .then(|| About { files: files.unwrap_or_default(), symbols: symbols.unwrap_or_default() });
        let reply = match (id, kind) {
            (Some(id), _) => {
                let amend = Amend { about, ..fields.amendment(host, project, id)? };
                fields.refuse_rest(
                    "cannot be changed with `id`. Remember a new entry, then give this one `superseded_by`",
                )?;
                app::ask::<AmendEntry>(host, project, &amend)
            }
            (None, Some(kind)) => {
                let content = fields.content(host, kind)?;
                fields.refuse_rest(&format!("is no field of a new {}. Leave it out", spelling(&kind)))?;
                app::ask::<AddEntry>(
                    host,
                    project,
                    &Add { content, about: about.unwrap_or_default(), author: host.client_name() },
                )
            }
            (None, None) => {
                return Err(
                    "Give `kind` to record an entry, or `id` to change one. Nothing was changed.".to_owned()
                );
            }
        };
        let remembered: Remembered = reply?;
        Ok(Output { repo: project.name.clone(), id: remembered.entry.id.clone(), remembered }.fitted(host))
    }
}

impl Fields {
    fn content(&mut self, host: &dyn Host, kind: Kind) -> Result<Content, Failure> {
        let missing = |field: &str| format!("This {} needs `{field}`. Nothing was changed.", spelling(&kind));
        let text = |field: &mut Option<String>, name| {
            field.take().map(|it| it.trim().to_owned()).ok_or_else(|| missing(name))
        };
        let time =
            |field: &mut Option<String>, name| field.take().map(|it| moment(host, &it, name)).transpose();
        Ok(match kind {
            Kind::Learning => Content::Learning(Learning {
                trigger: text(&mut self.trigger, "trigger")?,
                action: text(&mut self.action, "action")?,
                r#type: self.r#type.take().unwrap_or_default(),
                severity: self.severity.take().unwrap_or_default(),
            }),
            Kind::Decision => Content::Decision(Decision {
                title: text(&mut self.title, "title")?,
                chosen: text(&mut self.chosen, "chosen")?,
                assumptions: self.assumptions.take().unwrap_or_default(),
                confidence: self.confidence.take().unwrap_or(api::DEFAULT_CONFIDENCE),
                alternatives: self.alternatives.take().unwrap_or_default(),
                review_after: time(&mut self.review_after, "review_after")?,
                outcome: None,
                lessons: Vec::new(),
                acknowledged: Vec::new(),
            }),
            Kind::Fact => Content::Fact(Fact {
                key: text(&mut self.key, "key")?,
                value: text(&mut self.value, "value")?,
                expires_at: time(&mut self.expires_at, "expires_at")?,
            }),
            Kind::Attempt => Content::Attempt(Attempt {
                solution: text(&mut self.solution, "solution")?,
                result: text(&mut self.result, "result")?,
                result_class: self.result_class.take().ok_or_else(|| missing("result_class"))?,
            }),
        })
    }

    fn amendment(&mut self, host: &dyn Host, project: &Project, id: String) -> Result<Amend, Failure> {
        let review = match self.acknowledge.take().filter(|it| it != "false") {
            Some(all) if all == "true" => Some(present_review(host, project, &id)?),
            named => named,
        };
        Ok(Amend {
            id,
            status: self.status.take(),
            outcome: self.outcome.take(),
            lessons: self.lessons.take().unwrap_or_default(),
            confidence: self.confidence.take(),
            superseded_by: self.superseded_by.take(),
            acknowledge: review
                .iter()
                .flat_map(|it| it.split('+'))
                .map(|code| code.trim().to_owned())
                .collect(),
            forget: self.forget.take(),
            about: None,
        })
    }

    fn refuse_rest(&self, complaint: &str) -> Result<(), Failure> {
        let rest: Value =
            app::parse(crate::tool::json(self).as_bytes()).map_err(|error| error.to_string())?;
        match rest.as_object().into_iter().flatten().find(|(_, value)| !value.is_null()) {
            Some((field, _)) => Err(format!("`{field}` {complaint}. Nothing was changed.")),
            None => Ok(()),
        }
    }
}

/// By the stored facts.
fn present_review(host: &dyn Host, project: &Project, id: &str) -> Result<String, Failure> {
    let asked = api::Recall { query: Some(id.to_owned()), limit: 1, ..api::Recall::default() };
    let Recalled { entries } = app::ask::<RecallEntries>(host, project, &asked)?;
    let facts = Facts::load(host, project, Default::default(), Vec::new())?;
    let review = entries.items.iter().filter(|it| it.id == id).find_map(|entry| facts.review(entry));
    review.map(|it| it.review).ok_or_else(|| {
        format!("The stored facts open no review of {}. Give `acknowledge` as brief listed it. Nothing was changed.", name(id))
    })
}

/// A time without a zone is the user's.
fn moment(host: &dyn Host, typed: &str, field: &str) -> Result<Timestamp, Failure> {
    let (text, zone) = (typed.trim(), crate::times::zone(host));
    let later = || zone.shift(memory::now(host), text.trim_start_matches("in ").parse().ok()?);
    let local = || text.parse().map_or_else(|_| later(), |local| zone.instant(local));
    text.parse().ok().or_else(local).ok_or_else(|| {
        format!("`{field}` is {}. Write it as \"2027-03-01\", \"2027-03-01T09:00Z\" or \"30 days\". Nothing was changed.", quoted(typed))
    })
}

impl Shrink for Output {
    fn text(&self) -> String {
        let Remembered { entry, changed, superseded, related } = &self.remembered;
        let opening = if *changed { "Stored" } else { "Already stored" };
        let mut text = format!("{opening} in {}: {}", name(&self.repo), memory::text::entry(entry));
        superseded.iter().for_each(|id| say!(text, "It supersedes {}.", name(id)));
        related.iter().for_each(|other| say!(text, "Related: {}", memory::text::entry(other)));
        text
    }

    fn shrink(&mut self, items: usize) {
        self.remembered.related.truncate(items);
    }
}
