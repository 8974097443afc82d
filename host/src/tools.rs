//! The component's tools, as the server and `call` both use them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use shadowlens_home::Home;
use shadowlens_home::paths::{self, MAX_PATH_BYTES, Place, StartFolder};
use shadowlens_home::projects::{Catalog, Owner};
use shadowlens_sandbox::{Answer, Binary, Caller, LoadError, Policy, Sandbox, Toolbox};
use tokio::sync::{Mutex, watch};

use crate::cli::Serving;
use crate::commands::tracking;
use crate::first_use;
use crate::swap::WatchedFile;

/// Leaves the call time to answer before its client gives up.
const TRACKING_PATIENCE: Duration = Duration::from_secs(40);

pub struct Tools {
    sandbox: Arc<Sandbox>,
    /// A call keeps the one that it began with, whatever is swapped in meanwhile.
    pub toolbox: watch::Sender<Arc<Toolbox>>,
    /// `None` for the embedded component.
    pub file: Option<WatchedFile>,
    /// With `--track`: the start folder, once its project is tracked.
    tracked: Option<Mutex<Option<PathBuf>>>,
    /// `--policy`, with its links unresolved.
    typed_policy: Option<PathBuf>,
}

impl Serving {
    pub fn sandbox(&self, home: Home) -> Result<Sandbox> {
        let mut policy = Policy::load(&home, self.policy.as_deref())?;
        if let Some(toolsets) = &self.toolsets {
            policy
                .choose_toolsets(&toolsets.iter().map(|name| name.trim().to_owned()).collect::<Vec<_>>())?;
        }
        policy.component.path = self.component.as_deref().map(paths::expand_home).or(policy.component.path);
        let mut start_folder = StartFolder::from_env();
        start_folder.is_named |= self.track;
        Ok(Sandbox::new(home, policy, start_folder)?)
    }
}

/// The component in `file`, or the embedded one.
pub fn binary(file: Option<&Path>) -> Result<Binary, LoadError> {
    file.map_or_else(|| Ok(crate::embedded::component()), Binary::read)
}

pub fn cannot_use(file: Option<&Path>, error: &LoadError) -> anyhow::Error {
    let name =
        file.map_or("the embedded component".to_owned(), |file| format!("the component {}", file.display()));
    anyhow!("Cannot use {name}. {error}")
}

/// An assistant that can edit a project could otherwise widen its own policy.
pub fn refuse_policy_in_project(sandbox: &Sandbox, typed: Option<&Path>, tracks: bool) -> Result<()> {
    let Some(file) = &sandbox.policy().file else { return Ok(()) };
    let start = Place::of(&sandbox.start_folder().path);
    // A link on the way to the file could be pointed elsewhere.
    let typed = typed.map(|file| std::path::absolute(paths::expand_home(file))).transpose()?;
    let links = typed.iter().flat_map(|path| path.ancestors()).filter(|it| it.is_symlink());
    let places: Vec<_> = links.filter_map(Path::parent).chain([file.as_path()]).map(Place::of).collect();
    // A folder that holds the state folder or the home folder is never tracked.
    let is_too_wide = paths::user_home()
        .iter()
        .map(PathBuf::as_path)
        .chain([sandbox.home().dir()])
        .any(|it| start.holds(&Place::of(it)));
    let catalog = Catalog::load(sandbox.home())?;
    if places.iter().any(|it| catalog.around(it).is_some() || (tracks && !is_too_wide && start.holds(it))) {
        bail!(
            "The policy {} lies in a project, where an assistant can edit it. Move it out, or to the state folder.",
            file.display()
        );
    }
    Ok(())
}

/// One toolset that the host calls for itself. If the chosen component lacks it, the embedded one's is used.
pub async fn load_toolset(sandbox: Sandbox, serving: &Serving, toolset: &str) -> Result<Toolbox> {
    let sandbox = Arc::new(sandbox.with_only_toolset(toolset));
    refuse_policy_in_project(&sandbox, serving.policy.as_deref(), false)?;
    let load = async |file| Toolbox::load(&sandbox, binary(file)?).await;
    let file = sandbox.policy().component.path.as_deref();
    match load(file).await {
        Err(LoadError::UnknownToolset { .. }) => load(None).await.map_err(|error| cannot_use(None, &error)),
        loaded => loaded.map_err(|error| cannot_use(file, &error)),
    }
}

/// As [`Tools::answer`], for a tool of a toolset that need not be enabled.
pub async fn answer_from_toolset<T: DeserializeOwned>(
    sandbox: Sandbox,
    serving: &Serving,
    (toolset, tool): (&str, &str),
    arguments: Value,
) -> Result<T> {
    whole_answer(&load_toolset(sandbox, serving, toolset).await?, tool, arguments).await
}

async fn whole_answer<T: DeserializeOwned>(toolbox: &Toolbox, tool: &str, arguments: Value) -> Result<T> {
    let caller = Caller { name: "Shadowlens CLI".to_owned(), size_capped: false };
    let arguments = serde_json::from_value(arguments)?;
    let answer = crate::progress::on_terminal("Working", toolbox.call(caller, tool, &arguments)).await;
    let answer = answer.map_err(anyhow::Error::msg)?;
    Ok(serde_json::from_value(answer.structured.unwrap_or_default().into())?)
}

impl Tools {
    /// What the engine is busy with in the project of the start folder.
    pub async fn job_here(&self) -> Option<shadowlens_api::projects::Job> {
        let (here, jobs) =
            (Place::of(&self.sandbox.start_folder().path), self.sandbox.engine().jobs().await?);
        jobs.jobs.into_iter().find(|job| Place::of(Path::new(&job.repo_path)).holds(&here))
    }

    pub async fn load(home: Home, serving: &Serving) -> Result<Self> {
        Self::in_sandbox(serving.sandbox(home)?, serving).await
    }

    pub async fn in_sandbox(sandbox: Sandbox, serving: &Serving) -> Result<Self> {
        let sandbox = Arc::new(sandbox);
        refuse_policy_in_project(&sandbox, serving.policy.as_deref(), serving.track)?;
        ensure!(
            !(serving.track && sandbox.policy().read_only),
            "--track writes a history, and the policy is read-only. Use `shadowlens track` instead."
        );
        let path = sandbox.policy().component.path.as_deref();
        let file = path.map(WatchedFile::new);
        let toolbox = async { Toolbox::load(&sandbox, binary(path)?).await }
            .await
            .map_err(|error| cannot_use(path, &error))?;
        Ok(Self {
            toolbox: watch::Sender::new(Arc::new(toolbox)),
            file,
            tracked: serving.track.then(Mutex::default),
            typed_policy: serving.policy.clone(),
            sandbox,
        })
    }

    /// For commands that are a tool underneath. If the chosen component lacks it, the embedded one's is used.
    pub async fn answer<T: DeserializeOwned>(&self, name: &str, arguments: Value) -> Result<T> {
        let mut toolbox = self.current();
        if self.file.is_some() && toolbox.tools().all(|tool| tool.name != name) {
            toolbox = Arc::new(
                Toolbox::load(&self.sandbox, binary(None)?)
                    .await
                    .map_err(|error| cannot_use(None, &error))?,
            );
        }
        whole_answer(&toolbox, name, arguments).await
    }

    pub fn current(&self) -> Arc<Toolbox> {
        self.toolbox.borrow().clone()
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
        let mut outcome = self.track_at_first_use(arguments).await;
        if let Some(tracked) = self.tracked.as_ref().filter(|_| outcome.is_ok()) {
            outcome = self.track_once(&mut *tracked.lock().await).await;
        }
        let Err(untracked) = outcome else {
            let answer = self.current().call(caller, name, arguments).await;
            return answer.map(|answer| self.naming_stand_in(answer, name, arguments));
        };
        let tracking = if self.tracked.is_some() { "--track" } else { "Tracking this folder" };
        // A client that starts in the home folder can still name other projects. A call that names
        // none gets an error from the tool, since no project stands in under `--track`.
        if self.sandbox.visible_projects().is_ok_and(|catalog| catalog.projects.is_empty()) {
            return Err(untracked.to_string());
        }
        self.current()
            .call(caller, name, arguments)
            .await
            .map_err(|error| format!("{error}\n{tracking} failed: {untracked}"))
    }

    /// The only project stands in where the client started in none. A change to it is not made unannounced.
    fn naming_stand_in(&self, mut answer: Answer, tool: &str, arguments: &Map<String, Value>) -> Answer {
        let start = &self.sandbox.start_folder().path;
        if arguments.get("repo").is_none_or(Value::is_null)
            && self
                .current()
                .tools()
                .any(|known| known.name == tool && known.annotations.read_only_hint != Some(true))
            && shadowlens_history::check_root(start, paths::user_home().as_deref()).is_ok()
            && let Ok(catalog) = self.sandbox.visible_projects()
            && let [only] = &catalog.projects[..]
            && catalog.around(&Place::of(start)).is_none()
        {
            let (start, only) = (paths::display(start), paths::display(only.listing.root()));
            answer.text +=
                &format!("\n{start} is not tracked, so this was done in {only}, the only project.");
        }
        answer
    }

    /// For the folder that a call names, or else the start folder.
    async fn track_at_first_use(&self, arguments: &Map<String, Value>) -> Result<()> {
        let named = arguments.get("repo").and_then(Value::as_str).filter(|repo| repo.len() <= MAX_PATH_BYTES);
        let named = named.map(|repo| paths::expand_home(Path::new(repo))).filter(|path| path.is_absolute());
        let folder = named.map_or_else(|| self.sandbox.start_folder().path, |path| paths::real(&path));
        let policy = self.sandbox.policy();
        // The tool itself reports a list that cannot be read.
        match first_use::root_to_track(self.sandbox.home(), &folder) {
            Ok(Some(root)) if !policy.read_only && policy.shows(&Place::of(&root)) => self.track(&root).await,
            _ => Ok(()),
        }
    }

    pub fn work_in(&self, folder: PathBuf) {
        self.sandbox.move_start_folder(folder);
    }

    async fn track_once(&self, tracked: &mut Option<PathBuf>) -> Result<()> {
        let start = self.sandbox.start_folder();
        if tracked.as_ref() != Some(&start.path) {
            self.track_start_folder(&start).await?;
            *tracked = Some(start.path);
        }
        Ok(())
    }

    async fn track_start_folder(&self, start: &StartFolder) -> Result<()> {
        let folder = &start.path;
        ensure!(
            self.sandbox.policy().shows(&Place::of(folder)),
            "The policy's `projects` does not include the start folder."
        );
        if first_use::is_tracked(self.sandbox.home(), &Catalog::load(self.sandbox.home())?, folder) {
            return Ok(());
        }
        ensure!(
            !folder.ancestors().any(|it| tracking::opt_out(self.sandbox.home(), it).exists()),
            "The user untracked this project. `shadowlens track` in it resumes snapshots."
        );
        ensure!(
            !start.is_placeholder(),
            "The client has no project open, or did not fill in CLAUDE_PROJECT_DIR."
        );
        // The start folder may have moved since the policy was loaded.
        refuse_policy_in_project(&self.sandbox, self.typed_policy.as_deref(), true)?;
        self.track(folder).await
    }

    async fn track(&self, folder: &Path) -> Result<()> {
        let tracking =
            tokio::time::timeout(TRACKING_PATIENCE, tracking::request(self.sandbox.engine(), folder));
        tracking.await.map_err(|_| {
            anyhow!("The project's first snapshot is still being saved. Try again in a minute.")
        })??;
        Ok(())
    }
}
