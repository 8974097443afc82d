//! Runs a tool component and enforces what it can reach.
//!
//! Invariant: nothing that a component says is trusted. It acts on the world only through the
//! `git` and `app` imports, and each use is checked here against the grants of the call.

mod app;
mod audit;
mod binary;
mod bindings;
mod build_settings;
mod call;
mod context;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod git;
mod grants;
mod ledger;
mod limits;
mod loading;
pub mod log;
mod manifest;
mod policy;
mod runtime;
mod toolbox;
mod wasi;

use shadowlens_home::endpoint::Endpoint;
use shadowlens_home::paths::StartFolder;
use shadowlens_home::projects::Listing;
use shadowlens_home::{EngineClient, Home};

pub use audit::{Audit, Import};
pub use binary::{Access, Binary, Description, Packed};
pub use call::{Answer, Caller};
pub use loading::LoadError;
pub use manifest::Tool;
pub use policy::{Policy, PolicyError};
pub use shadowlens_own_git::writes_have_ended;
pub use toolbox::Toolbox;

/// Bounds the memory and processes that all calls together can hold.
const MAX_CALLS_AT_ONCE: usize = 32;

/// What all components and calls of one process share.
pub struct Sandbox {
    home: Home,
    policy: Policy,
    start_folder: tokio::sync::watch::Sender<StartFolder>,
    runtime: runtime::Runtime,
    engine: EngineClient,
    /// The only project, where a folder is checked without being tracked.
    checkout: Option<Listing>,
    http: reqwest::Client,
    calls: tokio::sync::Semaphore,
}

impl Sandbox {
    pub fn new(home: Home, policy: Policy, start_folder: StartFolder) -> Result<Self, LoadError> {
        Ok(Self {
            checkout: None,
            runtime: runtime::Runtime::new().map_err(|error| LoadError::Runtime(format!("{error:#}")))?,
            engine: EngineClient::new(home.clone())?,
            http: shadowlens_home::loopback_http().map_err(shadowlens_home::Error::from)?,
            calls: tokio::sync::Semaphore::new(MAX_CALLS_AT_ONCE),
            home,
            policy,
            start_folder: tokio::sync::watch::Sender::new(start_folder),
        })
    }

    /// Shows tools this one project, which the engine at `endpoint` serves.
    pub fn for_checkout(mut self, project: Listing, endpoint: Endpoint) -> Self {
        self.engine.pin(endpoint);
        Self { checkout: Some(project), ..self }
    }

    /// For tools that the host itself calls, and no client sees. The policy's grants still hold.
    pub fn with_only_toolset(mut self, name: &str) -> Self {
        self.policy.set_toolset(name);
        self
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn start_folder(&self) -> StartFolder {
        self.start_folder.borrow().clone()
    }

    /// For a client that says where it works only once it is connected.
    pub fn move_start_folder(&self, folder: std::path::PathBuf) {
        self.start_folder.send_modify(|start| start.path = folder);
    }

    pub fn engine(&self) -> &EngineClient {
        &self.engine
    }
}
