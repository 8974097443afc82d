//! The steps by which a component becomes fit to call, and why one may not.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::Component;

use crate::binary::{self, Access, Binary};
use crate::bindings::ToolsPre;
use crate::call::{CallState, within};
use crate::grants::Grants;
use crate::ledger::Ledger;
use crate::manifest::{self, Tool};
use crate::{Policy, Sandbox};

/// Listing tools is instant in a sound component.
const DESCRIBE_TIME: Duration = Duration::from_secs(10);
const MAX_DESCRIPTION_BYTES: usize = 1 << 20;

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
    let (sandbox, cache) = (sandbox.clone(), sandbox.home.folder("compiled")?);
    let compiled =
        tokio::task::spawn_blocking(move || sandbox.runtime.compile(cache, &binary, urgency)).await;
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
