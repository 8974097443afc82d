//! A component that is compiled, checked and ready for calls.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::sync::Semaphore;

use crate::Sandbox;
use crate::bindings::ToolsPre;
use crate::call::{Answer, CallState, Caller, Stopped, within};
use crate::grants::Grants;
use crate::limits::Exceeded;
use crate::manifest::{self, Tool};

/// Listing tools is instant in a sound component.
const DESCRIBE_TIME: Duration = Duration::from_secs(10);
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
/// Bounds the memory and processes that all calls together can hold.
const MAX_CALLS_AT_ONCE: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("WebAssembly cannot run on this machine: {0}.")]
    Runtime(String),
    #[error(transparent)]
    Home(#[from] shadowlens_home::Error),
    #[error("It is not a valid component, or is cut short ({0}). Build or copy it again.")]
    Invalid(String),
    #[error("It does not fit the world shadowlens:tools ({0}). Build it against wit/tools.wit.")]
    WrongWorld(String),
    #[error("It could not list its tools: {0}.")]
    BadToolList(String),
    #[error("It has no toolset named {wanted:?}. Choose from: {known}.")]
    UnknownToolset { wanted: String, known: String },
}

pub struct Toolbox {
    sandbox: Arc<Sandbox>,
    pre: ToolsPre<CallState>,
    /// The tools of the enabled toolsets whose needs the policy meets.
    offered: Vec<(Tool, Grants)>,
    instructions: String,
    calls: Semaphore,
}

impl Toolbox {
    pub async fn load(sandbox: &Arc<Sandbox>, wasm: &'static [u8]) -> Result<Self, LoadError> {
        let digest = shadowlens_home::sha256_hex(wasm);
        let component = sandbox.runtime.compile(&sandbox.home, wasm, &digest);
        let component = component.map_err(|error| LoadError::Invalid(error.root_cause().to_string()))?;
        let pre = sandbox.runtime.linker.instantiate_pre(&component).and_then(ToolsPre::new);
        let pre = pre.map_err(|error| LoadError::WrongWorld(format!("{error:#}")))?;
        let (tools, instructions) = describe(sandbox, &pre).await.map_err(LoadError::BadToolList)?;

        let policy = &sandbox.policy;
        if let Some(wanted) =
            policy.toolsets.iter().find(|name| tools.iter().all(|tool| tool.toolset != **name))
        {
            let known: std::collections::BTreeSet<_> =
                tools.iter().map(|tool| tool.toolset.as_str()).collect();
            return Err(LoadError::UnknownToolset {
                wanted: wanted.clone(),
                known: Vec::from_iter(known).join(", "),
            });
        }
        let offered =
            tools.into_iter().filter(|tool| policy.toolsets.contains(&tool.toolset)).filter_map(|tool| {
                let verdict = policy.judge(&tool);
                verdict.refused.is_empty().then_some((tool, verdict.grants))
            });
        let calls = Semaphore::new(MAX_CALLS_AT_ONCE);
        Ok(Self { sandbox: sandbox.clone(), pre, offered: offered.collect(), instructions, calls })
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.offered.iter().map(|(tool, _)| tool)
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
        let Some((_, grants)) = self.offered.iter().find(|(tool, _)| tool.name == name) else {
            let names: Vec<_> = self.tools().map(|tool| tool.name.as_str()).collect();
            return Err(format!("No tool named {name:?} is offered. The tools are: {}.", names.join(", ")));
        };
        let arguments = serde_json::to_string(arguments).map_err(|error| error.to_string())?;
        self.run(caller, name, grants.clone(), &arguments).await.unwrap_or_else(|stopped| {
            let remedy = match stopped {
                Stopped::Limit(_) => "Ask for less at a time, or raise that limit in the policy.",
                Stopped::Crash(_) => "That is a fault in the tool's component; other calls are not affected.",
            };
            Err(format!("The tool {name} was stopped: {stopped}. {remedy}"))
        })
    }

    async fn run(
        &self,
        caller: Caller,
        name: &str,
        grants: Grants,
        arguments: &str,
    ) -> Result<Result<Answer, String>, Stopped> {
        let limits = &self.sandbox.policy.limits;
        let answer = within(&self.sandbox, limits.time(), async {
            let _turn = self.calls.acquire().await?;
            let mut store = CallState::new_store(&self.sandbox, grants, &caller.name);
            let context = store.data_mut().table.push(caller)?;
            let guest = self.pre.instantiate_async(&mut store).await?;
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

/// Asks a component for its tools and instructions, granting it nothing.
async fn describe(sandbox: &Arc<Sandbox>, pre: &ToolsPre<CallState>) -> Result<(Vec<Tool>, String), String> {
    let described = within(sandbox, DESCRIBE_TIME, async {
        let mut store = CallState::new_store(sandbox, Grants::default(), "");
        store.set_hostcall_fuel(MAX_DESCRIPTION_BYTES);
        let guest = pre.instantiate_async(&mut store).await?;
        let tools = guest.call_list_tools(&mut store).await?;
        Ok((tools, guest.call_instructions(&mut store, &sandbox.policy.toolsets).await?))
    });
    let (tools, instructions) = described.await.map_err(|stopped| stopped.to_string())?;
    Ok((manifest::parse(&tools)?, instructions))
}
