//! Asks the component what is surely wrong with a change, for a stop hook or a revert, and has it
//! word the review comments that go with a prompt.

use std::process::Stdio;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use shadowlens_api::comments::Telling;
use shadowlens_api::lens::Range;
use shadowlens_api::turns::SureFindings;
use shadowlens_home::Home;
use shadowlens_sandbox::{Caller, Policy, Toolbox};

use crate::cli::Serving;
use crate::tools::{binary, load_toolset};

const TOOLSET: &str = "hook";

pub struct Judge(Toolbox);

impl Judge {
    /// Whether the component has been compiled before.
    pub fn is_quick_to_load(home: &Home, serving: &Serving) -> bool {
        let of_policy = || Policy::load(home, serving.policy.as_deref()).ok()?.component.path;
        binary(serving.component.clone().or_else(of_policy).as_deref())
            .is_ok_and(|binary| binary.is_compiled_in(home))
    }

    /// Compiling takes longer than a hook may, so a process of its own does it while the assistant works.
    pub fn prepare(home: &Home, serving: &Serving) -> Result<()> {
        if !Self::is_quick_to_load(home, serving) {
            let mut audit = tokio::process::Command::new(std::env::current_exe()?);
            audit.arg("audit").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            for (flag, file) in [("--component", &serving.component), ("--policy", &serving.policy)] {
                audit.args(file.iter().flat_map(|file| [flag.as_ref(), file.as_os_str()]));
            }
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async { shadowlens_platform::spawn_detached(&mut audit) })?;
        }
        Ok(())
    }

    /// If the chosen component does not judge changes, the embedded one does.
    pub async fn load(home: Home, serving: &Serving) -> Result<Self> {
        Ok(Self(load_toolset(serving.sandbox(home)?, serving, TOOLSET).await?))
    }

    pub async fn findings(&self, project: &str, range: &Range) -> Result<SureFindings> {
        self.call("check_change", json!({ "repo": project, "base": range.base, "head": range.head })).await
    }

    pub async fn comments(&self, project: &str, ids: &[u32]) -> Result<Telling> {
        self.call("tell_review_comments", json!({ "repo": project, "ids": ids })).await
    }

    async fn call<T: DeserializeOwned>(&self, tool: &str, arguments: Value) -> Result<T> {
        let caller = Caller { name: "Shadowlens".to_owned(), size_capped: true };
        let answer = self
            .0
            .call(caller, tool, &serde_json::from_value(arguments)?)
            .await
            .map_err(anyhow::Error::msg)?;
        Ok(serde_json::from_value(answer.structured.unwrap_or_default().into())?)
    }
}
