//! A component that is checked and ready for calls.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::sync::OnceCell;
use tracing::Instrument;

use crate::Sandbox;
use crate::binary::Binary;
use crate::bindings::ToolsPre;
use crate::build_settings::DEFAULT_TOOLSET;
use crate::call::{Answer, CallState, Caller, Stopped, within};
use crate::grants::Grants;
use crate::ledger::Ledger;
use crate::limits::Exceeded;
use crate::loading::{LoadError, Urgency, check_pin, check_toolsets, compile, describe, link};
use crate::log::{Entry, Outcome};
use crate::manifest::{self, Tool};

const MAX_LOGGED_NAME_CHARS: usize = 128;

pub struct Toolbox {
    sandbox: Arc<Sandbox>,
    digest: String,
    code: Code,
    /// The tools of the enabled toolsets whose needs the policy meets.
    offered: Vec<Offer>,
    /// The other tools, each with its toolset.
    elsewhere: Vec<(String, String)>,
    instructions: String,
}

enum Code {
    Linked(ToolsPre<CallState>),
    /// That of the embedded component, which the build has described. Its first call loads it.
    OnDemand(Binary, OnceCell<ToolsPre<CallState>>),
}

struct Offer {
    /// As clients see it.
    tool: Tool,
    /// As the component knows it.
    own_name: String,
    grants: Grants,
}

impl Toolbox {
    pub async fn load(sandbox: &Arc<Sandbox>, binary: Binary) -> Result<Self, LoadError> {
        Self::prepare(sandbox, binary, Urgency::Now).await
    }

    /// Loads the file that is to replace this component. `None` if its content is the same.
    pub async fn successor(&self, file: &Path) -> Result<Option<Self>, LoadError> {
        let binary = tokio::task::block_in_place(|| Binary::read(file));
        if binary.as_ref().is_ok_and(|binary| binary.digest == self.digest) {
            return Ok(None);
        }
        let mut entry = Entry::begin(&self.sandbox.home);
        entry.record.component = binary.as_ref().ok().map(|binary| binary.digest.clone());
        let loaded = async { Self::prepare(&self.sandbox, binary?, Urgency::Background).await }.await;
        entry.record.reason = loaded.as_ref().err().map(ToString::to_string);
        entry.record.outcome = if loaded.is_ok() { Outcome::Swapped } else { Outcome::Refused };
        loaded.map(Some)
    }

    async fn prepare(sandbox: &Arc<Sandbox>, binary: Binary, urgency: Urgency) -> Result<Self, LoadError> {
        let (policy, digest) = (&sandbox.policy, binary.digest.clone());
        check_pin(policy, &digest)?;
        let (code, (tools, mut instructions)) = match binary.description {
            Some(known) if policy.toolsets() == [DEFAULT_TOOLSET] => {
                let tools =
                    manifest::parse(known.tools).map_err(|flaw| LoadError::BadToolList(flaw.to_string()))?;
                (Code::OnDemand(binary, OnceCell::new()), (tools, known.instructions.to_owned()))
            }
            _ => {
                let pre = link(sandbox, &compile(sandbox, binary, urgency).await?)?;
                let described = describe(sandbox, &pre, &digest).await?;
                (Code::Linked(pre), described)
            }
        };
        check_toolsets(policy, &tools)?;

        let (toolsets, mut offered, mut unlisted) = (policy.toolsets(), Vec::<Offer>::new(), Vec::new());
        let (mut tools, others): (Vec<_>, Vec<_>) =
            tools.into_iter().partition(|tool| toolsets.contains(&tool.toolset));
        let elsewhere = others.into_iter().map(|tool| (tool.name, tool.toolset)).collect();
        tools.sort_by_key(|tool| tool.replaces.is_some());
        for tool in tools {
            let (verdict, own_name) = (policy.judge(&tool), tool.name.clone());
            match (tool.replaces.clone(), verdict.refused.is_empty()) {
                (None, true) => offered.push(Offer { tool, own_name, grants: verdict.grants }),
                (None, false) => unlisted.push(own_name),
                (Some(name), true)
                    if let Some(plain) = offered.iter_mut().find(|it| it.tool.name == name) =>
                {
                    *plain = Offer { tool: Tool { name, ..tool }, own_name, grants: verdict.grants }
                }
                (Some(_), _) => {}
            }
        }
        if !unlisted.is_empty() {
            instructions += &format!("\nThe user's policy leaves out these tools: {}.", unlisted.join(", "));
        }
        Ok(Self { sandbox: sandbox.clone(), digest, code, offered, elsewhere, instructions })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.offered.iter().map(|offer| &offer.tool)
    }

    /// The error names the tools that there are.
    pub fn find(&self, name: &str) -> Result<&Tool, String> {
        self.offer(name).map(|offer| &offer.tool)
    }

    fn offer(&self, name: &str) -> Result<&Offer, String> {
        self.offered.iter().find(|offer| offer.tool.name == name).ok_or_else(|| {
            let names: Vec<_> = self.tools().map(|tool| tool.name.as_str()).collect();
            let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let toolset = self.elsewhere.iter().find(|it| it.0 == name).map(|(_, toolset)| {
                format!(" It comes with --toolsets {},{toolset}.", self.sandbox.policy.toolsets().join(","))
            });
            format!(
                "No tool named {name:?} is offered.{} With these toolsets and this policy, the tools are: {names}.",
                toolset.unwrap_or_default()
            )
        })
    }

    pub fn instructions(&self) -> &str {
        &self.instructions
    }

    /// The error is a sentence for the caller, whether the tool or the sandbox raised it.
    pub async fn call(
        &self,
        caller: Caller,
        name: &str,
        arguments: &Map<String, Value>,
    ) -> Result<Answer, String> {
        let mut entry = Entry::begin(&self.sandbox.home);
        entry.record.tool = Some(name.chars().take(MAX_LOGGED_NAME_CHARS).collect());
        entry.record.client = Some(caller.name.clone());
        entry.record.component = Some(self.digest.clone());
        let Offer { own_name, grants, .. } =
            self.offer(name).inspect_err(|_| entry.record.outcome = Outcome::Refused)?;
        let arguments = serde_json::to_string(arguments).map_err(|error| error.to_string())?;
        let pre = self.linked().await.map_err(|error| format!("Cannot use the embedded component. {error}"));
        let pre = pre.inspect_err(|_| entry.record.outcome = Outcome::Error)?;
        let run = self.run(pre, caller, own_name, grants.clone(), &arguments, entry.ledger.clone());
        match run.instrument(tracing::debug_span!("call", tool = name)).await {
            Ok(answer) => {
                entry.record.outcome = if answer.is_ok() { Outcome::Ok } else { Outcome::Error };
                answer
            }
            Err(stopped) => {
                (entry.record.outcome, entry.record.reason) = (Outcome::Stopped, Some(stopped.to_string()));
                let remedy = match stopped {
                    Stopped::Limit(_) => "Ask for less at a time, or raise that limit in the policy.",
                    Stopped::Crash(_) => {
                        "That is a fault in the tool's component; other calls are not affected."
                    }
                };
                Err(format!("The tool {name} was stopped: {stopped}. {remedy}"))
            }
        }
    }

    async fn linked(&self) -> Result<&ToolsPre<CallState>, LoadError> {
        match &self.code {
            Code::Linked(pre) => Ok(pre),
            Code::OnDemand(binary, pre) => {
                let load = async || {
                    link(&self.sandbox, &compile(&self.sandbox, binary.clone(), Urgency::Now).await?)
                };
                pre.get_or_try_init(load).await
            }
        }
    }

    async fn run(
        &self,
        pre: &ToolsPre<CallState>,
        caller: Caller,
        name: &str,
        grants: Grants,
        arguments: &str,
        ledger: Ledger,
    ) -> Result<Result<Answer, String>, Stopped> {
        let limits = &self.sandbox.policy.limits;
        let answer = within(&self.sandbox, limits.time(), async {
            let _turn = self.sandbox.calls.acquire().await?;
            let mut store = CallState::new_store(&self.sandbox, grants, &caller.name, ledger);
            let context = store.data_mut().table.push(caller)?;
            let guest = pre.instantiate_async(&mut store).await?;
            guest.call_call(&mut store, context, name, arguments).await
        })
        .await?;

        let size = match &answer {
            Ok(answer) => answer.text.len() + answer.structured.as_ref().map_or(0, String::len),
            Err(message) => message.len(),
        };
        if size > limits.output_kib as usize * 1024 {
            return Err(Exceeded::Output(limits.output_kib).into());
        }
        let answer = match answer {
            Ok(answer) => answer,
            Err(message) => return Ok(Err(message)),
        };
        let structured = answer.structured.map(|json| serde_json::from_str(&json)).transpose();
        let structured =
            structured.map_err(|_| Stopped::Crash("its structured answer is no JSON object".to_owned()))?;
        Ok(Ok(Answer { text: answer.text, structured }))
    }
}
