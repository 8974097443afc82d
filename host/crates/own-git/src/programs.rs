//! The programs that a repository can have git run: hooks, filters and signing.
//!
//! A write that needs one that is not allowed is refused. Each is also switched off, so that nothing
//! that the check missed can run.

use std::collections::BTreeSet;
use std::path::Path;

use shadowlens_platform as platform;

use crate::repo::{Repo, listing};
use crate::{Error, Result, process, refuse};

fn refusal(need: &str, program: &str) -> Error {
    Error::Refused(format!(
        "{need}, and the policy does not allow that. Ask the user to run git themselves, or to add \"{program}\" to `run` under [git] in the policy."
    ))
}

impl Repo {
    /// Those that are configured, and may not run.
    fn barred_filters(&self) -> BTreeSet<&str> {
        let keys = self.config.iter().filter_map(|(key, _)| key.strip_prefix("filter.")?.rsplit_once('.'));
        keys.map(|(name, _)| name).filter(|_| !self.allowed.filters).collect()
    }

    /// With `is_strict`, git fails where it would need a filter. Without, it takes the file as it is.
    pub fn switch_off(&mut self, hooks: bool, is_strict: bool) {
        let settings = [
            ("clean", ""),
            ("smudge", ""),
            ("process", ""),
            ("required", if is_strict { "true" } else { "false" }),
        ];
        let off = |name| settings.map(|(key, value)| (format!("filter.{name}.{key}"), value.to_owned()));
        let mut overrides = Vec::from_iter(self.barred_filters().into_iter().flat_map(off));
        if hooks {
            overrides
                .push(("core.hooksPath".to_owned(), self.scratch("no-hooks").to_string_lossy().into_owned()));
            let events =
                self.config.iter().filter(|(key, _)| key.starts_with("hook.") && key.ends_with(".event"));
            overrides.extend(events.map(|(key, _)| (key.clone(), String::new())));
        }
        self.overrides = overrides;
    }

    /// The first of these events that has a hook.
    pub fn hooked<'a>(&self, events: &[&'a str]) -> Option<&'a str> {
        // Git for Windows runs a script that Windows itself would not.
        let is_program =
            |file: &Path| which::which(file).is_ok() || (!platform::HAS_EXECUTABLE_BIT && file.is_file());
        // Newer gits also take hooks from the configuration.
        let is_configured =
            |event: &str| self.config.iter().any(|(key, value)| key.starts_with("hook.") && value == event);
        events.iter().copied().find(|event| is_program(&self.hooks.join(event)) || is_configured(event))
    }

    pub fn check_hooks(&self, events: &[&str]) -> Result<()> {
        match self.hooked(events).filter(|_| !self.allowed.hooks) {
            Some(event) => Err(refusal(&format!("This would run the repository's {event} hook"), "hooks")),
            None => Ok(()),
        }
    }

    pub async fn check_signing(&self) -> Result<()> {
        let signs = self
            .list(&["config", "--type=bool", "--default=false", "-z", "--get", "commit.gpgSign"], None)
            .await?;
        if signs == ["true"] && !self.allowed.signing {
            return Err(refusal("Commits here are signed (commit.gpgSign), which runs a program", "signing"));
        }
        Ok(())
    }

    /// By the attributes that the files have now, and those that they have in `revision`.
    pub async fn check_filters(&self, files: &[String], revision: Option<&str>) -> Result<()> {
        if self.barred_filters().is_empty() {
            return Ok(());
        }
        let mut filtered = self.first_filtered(files, None).await?;
        if let (None, Some(revision)) = (&filtered, revision) {
            let index = self.scratch("target-index");
            self.list(&["read-tree", revision], Some(&index)).await?;
            filtered = self.first_filtered(files, Some(&index)).await?;
        }
        filtered.map_or(Ok(()), |(file, name)| {
            Err(refusal(&format!("{file:?} needs the filter {name:?} to run"), "filters"))
        })
    }

    async fn first_filtered(
        &self,
        files: &[String],
        index: Option<&Path>,
    ) -> Result<Option<(String, String)>> {
        let args = [
            "check-attr",
            "-z",
            "--stdin",
            if index.is_some() { "--cached" } else { "--no-cached" },
            "filter",
        ];
        let input =
            self.input(files.iter().map(|file| format!("{file}\0")).collect::<String>().as_bytes())?;
        let found = listing(process::finish(self.command(&args, index)?.stdin(input), usize::MAX).await?)?;
        let barred = self.barred_filters();
        let filtered = found.as_chunks().0.iter().find(|[_, _, filter]| barred.contains(filter.as_str()));
        Ok(filtered.map(|[file, _, filter]| (file.clone(), filter.clone())))
    }

    /// Whether a tracked file has a filter that is switched off.
    pub async fn lacks_filters(&self) -> Result<bool> {
        if self.barred_filters().is_empty() {
            return Ok(false);
        }
        Ok(self.first_filtered(&self.list(&["ls-files", "-z"], None).await?, None).await?.is_some())
    }

    /// Git would look into a submodule with that submodule's own filters, which are not known here.
    pub fn check_no_submodule(&self, tracked: &[String]) -> Result<()> {
        match tracked.iter().find(|path| self.top.join(path).join(".git").exists()) {
            Some(inner) if !self.allowed.filters => {
                refuse!(
                    "{inner:?} is a submodule, whose filters git may run, and the policy does not allow that. Name the other paths one by one."
                )
            }
            _ => Ok(()),
        }
    }
}
