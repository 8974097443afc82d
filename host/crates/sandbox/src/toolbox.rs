//! A component that is compiled, checked and ready for calls.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tracing::Instrument;
use wasmtime::component::Component;

use crate::binary::{self, Access, Binary};
use crate::bindings::ToolsPre;
use crate::call::{Answer, CallState, Caller, Stopped, within};
use crate::grants::Grants;
use crate::ledger::Ledger;
use crate::limits::Exceeded;
use crate::log::{Entry, Outcome};
use crate::manifest::{self, Tool};
use crate::{Policy, Sandbox};

/// Listing tools is instant in a sound component.
const DESCRIBE_TIME: Duration = Duration::from_secs(10);
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;
const MAX_LOGGED_NAME_CHARS: usize = 128;

/// Each message follows a sentence that names the component.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("WebAssembly cannot run on this machine: {0}.")]
    Runtime(String),
    #[error(transparent)]
    Home(#[from] shadowlens_home::Error),
    #[error("It cannot be read: {0}. Check the path.")]
    Unreadable(io::Error),
    #[error("It is larger than {0} MiB. Build it in release mode, without debug information.")]
    TooLarge(u64),
    #[error("It is not WebAssembly. Name the .wasm file that the build wrote.")]
    NotWasm,
    #[error("It is a core module, not a component. Build it for the target wasm32-wasip2.")]
    CoreModule,
    #[error("Its SHA-256 is {found}, and the policy pins {pinned}. Audit it, then change the pin.")]
    NotPinned { found: String, pinned: String },
    #[error("It is truncated or is not a valid component ({0}). Build or copy it again.")]
    Invalid(String),
    #[error(
        "It imports {0}, which no component is given. Build it with no imports but those of wit/tools.wit and WASI 0.2."
    )]
    UnknownImport(String),
    #[error("It does not fit the world shadowlens:tools ({0}). Build it against wit/tools.wit.")]
    WrongWorld(String),
    #[error("It could not list its tools: {0}.")]
    BadToolList(String),
    #[error("It has no toolset named {wanted:?}. Choose from: {known}.")]
    UnknownToolset { wanted: String, known: String },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    Now,
    /// Calls are being served, and get the processor first.
    Background,
}

pub struct Toolbox {
    sandbox: Arc<Sandbox>,
    digest: String,
    pre: ToolsPre<CallState>,
    /// The tools of the enabled toolsets whose needs the policy meets.
    offered: Vec<Offer>,
    /// The other tools, each with its toolset.
    elsewhere: Vec<(String, String)>,
    instructions: String,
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
        let pre = link(sandbox, &compile(sandbox, binary, urgency).await?)?;
        let (tools, mut instructions) = describe(sandbox, &pre, &digest).await?;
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
        Ok(Self { sandbox: sandbox.clone(), digest, pre, offered, elsewhere, instructions })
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
        let run = self.run(caller, own_name, grants.clone(), &arguments, entry.ledger.clone());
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

    async fn run(
        &self,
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

pub(crate) fn check_pin(policy: &Policy, digest: &str) -> Result<(), LoadError> {
    match &policy.component.sha256 {
        Some(pinned) if pinned != digest => {
            Err(LoadError::NotPinned { found: digest.to_owned(), pinned: pinned.clone() })
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_toolsets(policy: &Policy, tools: &[Tool]) -> Result<(), LoadError> {
    let known: BTreeSet<_> = tools.iter().map(|tool| tool.toolset.as_str()).collect();
    match policy.toolsets().into_iter().find(|name| !known.contains(name.as_str())) {
        Some(wanted) => Err(LoadError::UnknownToolset { wanted, known: Vec::from_iter(known).join(", ") }),
        None => Ok(()),
    }
}

pub(crate) async fn compile(
    sandbox: &Arc<Sandbox>,
    binary: Binary,
    urgency: Urgency,
) -> Result<Component, LoadError> {
    let sandbox = sandbox.clone();
    let compiled =
        tokio::task::spawn_blocking(move || sandbox.runtime.compile(&sandbox.home, &binary, urgency)).await;
    let compiled = compiled.map_err(|_| LoadError::Invalid("the compiler failed on it".to_owned()))?;
    compiled.map_err(|error| LoadError::Invalid(printable(&error.root_cause().to_string())))
}

pub(crate) fn link(sandbox: &Sandbox, component: &Component) -> Result<ToolsPre<CallState>, LoadError> {
    let imports = binary::imports(&sandbox.runtime.engine, component).into_iter();
    let unknown: Vec<_> =
        imports.filter(|import| import.access() == Access::Refused).map(|import| import.name).collect();
    if !unknown.is_empty() {
        return Err(LoadError::UnknownImport(unknown.join(", ")));
    }
    let pre = sandbox.runtime.linker.instantiate_pre(component).and_then(ToolsPre::new);
    pre.map_err(|error| LoadError::WrongWorld(printable(&format!("{error:#}"))))
}

/// Asks a component for its tools and instructions, granting it nothing. Its schemas take longer to make than
/// all the rest of a start, so a list that was once found sound is kept beside the compiled code.
pub(crate) async fn describe(
    sandbox: &Arc<Sandbox>,
    pre: &ToolsPre<CallState>,
    digest: &str,
) -> Result<(Vec<Tool>, String), LoadError> {
    let cache = sandbox.home.folder("compiled")?.join(format!("{digest}.tools"));
    let known =
        shadowlens_platform::read_regular_text(&cache).ok().and_then(|text| manifest::parse(&text).ok());
    let described = within(sandbox, DESCRIBE_TIME, async {
        let mut store = CallState::new_store(sandbox, Grants::default(), "", Ledger::default());
        store.set_hostcall_fuel(MAX_DESCRIPTION_BYTES);
        let guest = pre.instantiate_async(&mut store).await?;
        let tools = if known.is_none() { guest.call_list_tools(&mut store).await? } else { String::new() };
        Ok((tools, guest.call_instructions(&mut store, &sandbox.policy.toolsets()).await?))
    });
    let (tools, instructions) =
        described.await.map_err(|stopped| LoadError::BadToolList(stopped.to_string()))?;
    let listed =
        || manifest::parse(&tools).inspect(|_| _ = shadowlens_home::files::replace(&cache, tools.as_bytes()));
    Ok((
        known.map_or_else(listed, Ok).map_err(|flaw| LoadError::BadToolList(flaw.to_string()))?,
        instructions,
    ))
}

/// An error can quote a name from the binary.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
