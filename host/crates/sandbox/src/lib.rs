//! Runs a tool component and enforces what it can reach.
//!
//! Invariant: nothing that a component says is trusted. It acts on the world only through the
//! `git` and `app` imports, and each use is checked here against the grants of the call.

mod app;
mod bindings;
mod call;
mod context;
mod git;
mod grants;
mod ledger;
mod limits;
mod manifest;
mod policy;
mod runtime;
mod toolbox;
mod wasi;

use std::sync::Arc;

use shadowlens_home::paths::StartFolder;
use shadowlens_home::{EngineClient, Home};

pub use call::{Answer, Caller};
pub use manifest::Tool;
pub use policy::Policy;
pub use toolbox::{LoadError, Toolbox};

/// What all components and calls of one process share.
pub struct Sandbox {
    home: Home,
    policy: Policy,
    start_folder: StartFolder,
    runtime: runtime::Runtime,
    engine: EngineClient,
    http: reqwest::Client,
}

impl Sandbox {
    pub fn new(home: Home, policy: Policy, start_folder: StartFolder) -> Result<Arc<Self>, LoadError> {
        Ok(Arc::new(Self {
            runtime: runtime::Runtime::new().map_err(|error| LoadError::Runtime(format!("{error:#}")))?,
            engine: EngineClient::new(home.clone())?,
            http: shadowlens_home::loopback_http().map_err(shadowlens_home::Error::from)?,
            home,
            policy,
            start_folder,
        }))
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn start_folder(&self) -> &StartFolder {
        &self.start_folder
    }

    pub fn engine(&self) -> &EngineClient {
        &self.engine
    }
}
