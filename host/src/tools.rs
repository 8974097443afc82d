//! The component's tools, as the server and `call` both use them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::{Map, Value};
use shadowlens_home::Home;
use shadowlens_home::paths::{Place, StartFolder};
use shadowlens_home::projects::{Catalog, Owner};
use shadowlens_sandbox::{Answer, Caller, Policy, Sandbox, Toolbox};
use tokio::sync::OnceCell;

use crate::cli::Serving;
use crate::commands::tracking;

static EMBEDDED: &[u8] = include_bytes!(env!("SHADOWLENS_COMPONENT"));
/// Leaves the call time to answer before its client gives up.
const TRACKING_PATIENCE: Duration = Duration::from_secs(40);

pub struct Tools {
    sandbox: Arc<Sandbox>,
    pub toolbox: Toolbox,
    /// With `--track`: set once the client's project is tracked.
    tracked: Option<OnceCell<()>>,
}

impl Tools {
    pub async fn load(home: Home, serving: &Serving) -> Result<Self> {
        let mut start_folder = StartFolder::from_env();
        start_folder.is_named |= serving.track;
        let sandbox = Sandbox::new(home, Policy::new(serving.toolsets.clone()), start_folder)?;
        let toolbox = Toolbox::load(&sandbox, EMBEDDED)
            .await
            .map_err(|error| anyhow!("Cannot load the tools. {error}"))?;
        Ok(Self { sandbox, toolbox, tracked: serving.track.then(OnceCell::new) })
    }

    /// After a reboot, snapshots resume as soon as a client starts. The first call reports any failure.
    pub async fn wake_engine(&self) {
        if self.sandbox.visible_projects().is_ok_and(|catalog| catalog.owners.contains(&Owner::Engine)) {
            let _ = self.sandbox.engine().start().await;
        }
    }

    pub async fn call(
        &self,
        caller: Caller,
        name: &str,
        arguments: &Map<String, Value>,
    ) -> Result<Answer, String> {
        let untracked = match &self.tracked {
            Some(tracked) => tracked.get_or_try_init(|| self.track_start_folder()).await.err(),
            None => None,
        };
        let Some(untracked) = untracked else { return self.toolbox.call(caller, name, arguments).await };
        // A client that starts in the home folder can still name other projects. A call that names
        // none gets an error from the tool, since no project stands in under `--track`.
        if self.sandbox.visible_projects().is_ok_and(|catalog| catalog.projects.is_empty()) {
            return Err(untracked.to_string());
        }
        self.toolbox
            .call(caller, name, arguments)
            .await
            .map_err(|error| format!("{error}\n--track failed: {untracked}"))
    }

    async fn track_start_folder(&self) -> Result<()> {
        let folder = &self.sandbox.start_folder().path;
        if Catalog::load(self.sandbox.home())?.holding(&Place::of(folder)).is_some() {
            return Ok(());
        }
        let tracking =
            tokio::time::timeout(TRACKING_PATIENCE, tracking::request(self.sandbox.engine(), folder));
        tracking.await.map_err(|_| {
            anyhow!("The project's first snapshot is still being saved. Try again in a minute.")
        })??;
        Ok(())
    }
}
