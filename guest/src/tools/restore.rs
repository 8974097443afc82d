use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shadowlens_api::restore::RestoreFiles;
use shadowlens_api::restore::{self, Restored};
use shadowlens_api::route::Route;

use crate::arguments::UnknownKeys;
use crate::host::Host;
use crate::project::{self, Repo};
use crate::size::{Shrink, keep};
use crate::text::{self, count, name, quoted, say, short};
use crate::tool::{Answer, Effect, Tool};
use crate::{Failure, app};

pub struct Restore;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A snapshot's hash, a checkpoint's title, a time ("10 minutes ago", ISO), "session start" or "before deletion".
    #[schemars(length(min = 1))]
    to: String,
    /// Files or folders, no wildcards. Default: all.
    #[schemars(length(min = 1), inner(length(min = 1)))]
    paths: Option<Vec<String>>,
    /// List what would change, and change nothing.
    #[serde(default)]
    preview: bool,
    /// From a preview: do only that.
    plan: Option<String>,
    #[serde(flatten)]
    repo: Repo,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    repo: String,
    #[serde(flatten)]
    restored: Restored,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    #[serde(skip)]
    time: String,
    #[serde(skip)]
    is_outdated: bool,
}

impl Tool for Restore {
    const NAME: &str = "restore";
    const TITLE: &str = "Restore files from a snapshot";
    const DESCRIPTION: &str = "Put files back as they were, and remove those added since. The present state is saved \
        first, and `undo` in the answer is the snapshot that takes it all back. Ignored files and the project's own git \
        are not touched. Name `paths` unless the user wants everything back.";
    const EFFECT: Effect = Effect::Replaces;
    const NEEDS: &[&str] = &[RestoreFiles::GRANT];
    const UNKNOWN_KEYS: UnknownKeys = UnknownKeys::Refused;
    type Input = Input;
    type Output = Output;

    fn run(host: &dyn Host, Input { to, paths, preview, plan, repo }: Input) -> Result<Answer, Failure> {
        let project = project::of_engine(repo.resolve(host)?, Self::NAME)?;
        let (author, utc_offset) = (Some(host.client_name()), host.utc_offset(host.now()));
        let asked = restore::Restore {
            to: Some(crate::times::moment(host, &to)),
            paths: paths.unwrap_or_default(),
            preview,
            plan,
            author,
            utc_offset,
            ..Default::default()
        };
        let restored: Restored = app::ask::<RestoreFiles>(host, project, &asked)?;
        let time = text::local_time(host, restored.to.time).unwrap_or_default();
        let is_outdated = restored.preview && !preview;
        Ok(Output { repo: project.name.clone(), restored, cut: None, time, is_outdated }.fitted(host))
    }
}

impl Shrink for Output {
    fn text(&self) -> String {
        let Restored { to, preview, changed, .. } = &self.restored;
        let (verb, files) =
            (if *preview { "Would restore" } else { "Restored" }, count(changed.total, "file"));
        let warning = text::restored::branch_warning(&self.restored);
        let mut text = format!(
            "{warning}{verb} {files} in {} to {} {} ({}).",
            name(&self.repo),
            short(&to.snapshot),
            quoted(&to.title),
            self.time
        );
        if self.is_outdated {
            say!(text, "Nothing was restored: other files would change than that plan showed.");
        }
        text::restored::details(&mut text, &self.restored);
        self.cut.iter().for_each(|cut| say!(text, "{cut}"));
        text
    }

    fn shrink(&mut self, items: usize) {
        keep(items, [&mut self.restored.changed, &mut self.restored.skipped, &mut self.restored.withheld]);
        self.cut = Some(format!(
            "Lists were cut to {items} items. git_command `diff --stat` with the snapshot lists all."
        ));
    }
}
