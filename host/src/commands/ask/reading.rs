//! The tools that a model may call, and the limits on them.
//!
//! Invariant: only a tool that is marked read-only is offered or run, and the sandbox gives such a tool no grant that writes.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use serde_json::{Map, Value};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;
use shadowlens_sandbox::{Caller, Policy};

use super::chat::{Call, Function, Offer};
use crate::cli::Serving;
use crate::tools::Tools;

/// Few, since each costs a small model's context.
const OFFERED: [&str; 6] = ["get_map", "get_code_context", "search", "files", "get_history", "get_lens"];
const TOOLSETS: [&str; 2] = ["core", "inspect"];
const PROJECT: &str = "repo";

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Rounds in which the model may call tools
    #[arg(long, value_name = "N", default_value = "8")]
    max_rounds: u32,
    #[arg(long, value_name = "N", default_value = "4")]
    max_calls_per_round: usize,
    #[arg(long, value_name = "N", default_value = "20")]
    max_calls: usize,
    /// Calls that repeat an earlier one
    #[arg(long, value_name = "N", default_value = "2")]
    max_duplicates: usize,
    /// Of one tool's result
    #[arg(long, value_name = "N", default_value = "4000")]
    max_result_chars: usize,
    /// Of all results together
    #[arg(long, value_name = "N", default_value = "120000")]
    max_total_chars: usize,
    /// Of each reply of the model
    #[arg(long, value_name = "N", default_value = "4096", value_parser = value_parser!(u32).range(1..))]
    pub answer_tokens: u32,
    /// How long a tool may take
    #[arg(long, value_name = "N", default_value = "20", value_parser = value_parser!(u64).range(1..=86_400))]
    tool_seconds: u64,
    /// How long the model may be silent
    #[arg(long, value_name = "N", default_value = "300", value_parser = value_parser!(u64).range(1..=86_400))]
    pub model_seconds: u64,
}

/// Goes back to the model.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no such tool. Use one of: {0}.")]
    NoSuchTool(String),
    #[error("The arguments are no JSON object ({0}).")]
    Malformed(serde_json::Error),
    #[error("The project is fixed. Leave out `repo`.")]
    OtherProject,
    #[error("You have made this call already. Use its result.")]
    Duplicate,
    #[error("It was not run, since it is past {0}.")]
    PastLimit(String),
    #[error("It took more than {0} s.")]
    TimedOut(u64),
    #[error("{0}")]
    Failed(String),
}

impl Refusal {
    pub fn status(&self) -> &'static str {
        match self {
            Self::NoSuchTool(_) | Self::OtherProject => "refused",
            Self::Malformed(_) | Self::Failed(_) => "error",
            Self::Duplicate => "duplicate",
            Self::PastLimit(_) => "limit",
            Self::TimedOut(_) => "timeout",
        }
    }
}

pub struct Reading<'a> {
    tools: Tools,
    project: Listing,
    offered: Vec<Offer>,
    limits: &'a Limits,
    /// How often each call was made.
    made: HashMap<(String, String), usize>,
    calls: usize,
    chars: usize,
}

impl<'a> Reading<'a> {
    pub async fn new(home: Home, mut serving: Serving, project: Listing, limits: &'a Limits) -> Result<Self> {
        // A policy that lists toolsets, or a component of the user's, is taken as it is.
        let mut policy = Policy::load(&home, serving.policy.as_deref())?;
        let is_default = serving.component.is_none() && policy.component.path.is_none();
        let toolsets = Vec::from_iter(TOOLSETS.map(str::to_owned));
        if serving.toolsets.is_none() && is_default && policy.choose_toolsets(&toolsets).is_ok() {
            serving.toolsets = Some(toolsets);
        }
        let tools = Tools::load(home, &Serving { track: false, ..serving }).await?;
        let toolbox = tools.current();
        let offered = Vec::from_iter(OFFERED.into_iter().filter_map(|name| {
            let tool = toolbox
                .tools()
                .find(|tool| tool.name == name && tool.annotations.read_only_hint == Some(true))?;
            let mut parameters = tool.input_schema.clone();
            parameters
                .get_mut("properties")
                .and_then(Value::as_object_mut)
                .map(|all| all.shift_remove(PROJECT));
            Some(Offer { function: Function { name, description: tool.description.clone(), parameters } })
        }));
        ensure!(
            !offered.is_empty(),
            "None of these tools is on: {}. Allow the toolset core.",
            OFFERED.join(", ")
        );
        Ok(Self { tools, project, offered, limits, made: HashMap::new(), calls: 0, chars: 0 })
    }

    pub fn offered(&self) -> &[Offer] {
        &self.offered
    }

    /// A name that the model made up may hold anything, so it is never shown.
    pub fn known_name(&self, name: &str) -> &'static str {
        self.offered
            .iter()
            .map(|offer| offer.function.name)
            .find(|known| *known == name)
            .unwrap_or("an unknown tool")
    }

    pub fn limit_reached(&self, round: u32) -> Option<String> {
        let (limits, duplicates) = (self.limits, self.made.values().map(|times| times - 1).sum::<usize>());
        let each = [
            (round > limits.max_rounds, format!("--max-rounds {}", limits.max_rounds)),
            (self.calls >= limits.max_calls, format!("--max-calls {}", limits.max_calls)),
            (self.chars >= limits.max_total_chars, format!("--max-total-chars {}", limits.max_total_chars)),
            (duplicates > limits.max_duplicates, format!("--max-duplicates {}", limits.max_duplicates)),
        ];
        each.into_iter().find(|(is_reached, _)| *is_reached).map(|(_, limit)| format!("the limit {limit}"))
    }

    /// `position` is that among the calls of its round.
    pub async fn run(&mut self, Call { function, .. }: &Call, position: usize) -> Result<String, Refusal> {
        let per_round = self.limits.max_calls_per_round;
        let limit = (position >= per_round).then(|| format!("the limit of {per_round} calls at once"));
        limit.or_else(|| self.limit_reached(0)).map_or(Ok(()), |limit| Err(Refusal::PastLimit(limit)))?;
        self.calls += 1;
        if self.offered.iter().all(|offer| offer.function.name != function.name) {
            return Err(Refusal::NoSuchTool(
                Vec::from_iter(self.offered.iter().map(|offer| offer.function.name)).join(", "),
            ));
        }
        let typed = Some(function.arguments.trim()).filter(|text| !text.is_empty()).unwrap_or("{}");
        let mut arguments: Map<String, Value> = serde_json::from_str(typed).map_err(Refusal::Malformed)?;
        let named = arguments.insert(PROJECT.to_owned(), self.project.path.as_str().into());
        if named.is_some_and(|named| {
            !named.is_null() && named != *self.project.name && named != *self.project.path
        }) {
            return Err(Refusal::OtherProject);
        }
        arguments.sort_keys();
        let times =
            self.made.entry((function.name.clone(), Value::from(arguments.clone()).to_string())).or_default();
        *times += 1;
        if *times > 1 {
            return Err(Refusal::Duplicate);
        }
        let caller = Caller { name: "Shadowlens ask".to_owned(), size_capped: true };
        let (toolbox, seconds) = (self.tools.current(), self.limits.tool_seconds);
        let answer = tokio::time::timeout(
            Duration::from_secs(seconds),
            toolbox.call(caller, &function.name, &arguments),
        );
        match answer.await.map_err(|_| Refusal::TimedOut(seconds))? {
            Ok(answer) => Ok(self.fit(answer.text)),
            Err(error) => Err(Refusal::Failed(self.fit(error))),
        }
    }

    /// Cuts at the end of a line, so that no number is cut in two.
    fn fit(&mut self, mut text: String) -> String {
        let room = self.limits.max_result_chars.min(self.limits.max_total_chars - self.chars);
        self.chars += text.chars().count().min(room);
        if let Some((end, _)) = text.char_indices().nth(room) {
            text.truncate(text[..end].rfind('\n').unwrap_or(end));
            text += "\n[Cut. Ask for less to see the rest.]";
        }
        text
    }
}
