//! `shadowlens audit`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use shadowlens_home::{Home, paths};
use shadowlens_sandbox::{Access, Audit, Import, Sandbox};

use crate::cli::Serving;
use crate::output::{say, say_json};
use crate::tools::{binary, cannot_use};

#[derive(Args)]
pub struct Options {
    /// [default: the one that a server would use]
    #[arg(value_name = "COMPONENT")]
    file: Option<PathBuf>,
    /// Also show what changed since this component, or with no FILE since the embedded one
    #[arg(long, value_name = "FILE")]
    against: Option<Option<PathBuf>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// None for the embedded one.
    component: Option<String>,
    policy: Option<String>,
    within_policy: bool,
    #[serde(flatten)]
    audit: Audit,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    digest: String,
    changes: Vec<String>,
}

pub async fn audit(home: Home, serving: &Serving, options: &Options) -> Result<ExitCode> {
    let sandbox = std::sync::Arc::new(serving.sandbox(home)?);
    let file = options.file.as_ref().or(sandbox.policy().component.path.as_ref()).map(PathBuf::as_path);
    let audit = examine(&sandbox, file).await?;
    let against = match &options.against {
        Some(old) => Some(examine(&sandbox, old.as_deref()).await?),
        None => None,
    };
    let report = Report {
        component: file.map(paths::display),
        policy: sandbox.policy().file.as_deref().map(paths::display),
        within_policy: audit.problems.is_empty(),
        against: against.map(|old| Comparison { changes: audit.changes_since(&old), digest: old.digest }),
        audit,
    };
    if options.json { say_json(&report) } else { say(report.lines().join("\n")) }?;
    Ok(if report.within_policy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn examine(sandbox: &Arc<Sandbox>, file: Option<&Path>) -> Result<Audit> {
    async { Audit::of(sandbox, binary(file)?).await }.await.map_err(|error| cannot_use(file, &error))
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let Audit { digest, bytes, limits, .. } = &self.audit;
        let folders = self
            .audit
            .project_folders
            .as_ref()
            .map_or("all".to_owned(), |folders| format!("those in {}", list(folders)));
        let programs = Vec::from_iter(self.audit.git_runs.iter().map(shadowlens_api::spelling));
        let mut lines = vec![
            format!("Component  {} ({bytes} bytes)", self.component.as_deref().unwrap_or("embedded")),
            format!("SHA-256    {digest}"),
            format!("Policy     {}", self.policy.as_deref().unwrap_or("default")),
            format!("Projects   {folders}; tracked now: {}", list(&self.audit.projects)),
            format!(
                "Limits     a call: {} MiB, {} ms, {} KiB of answer, {} uses of git and app; a git run: {} ms, {} KiB",
                limits.memory_mib,
                limits.time_ms,
                limits.output_kib,
                limits.import_calls,
                limits.git_time_ms,
                limits.git_output_kib
            ),
            format!("Git runs   of a repository's hooks, filters and signing: {}", list(&programs)),
            "\nImports, and what each is granted".to_owned(),
        ];
        lines.extend(
            self.audit.imports.iter().map(|import| format!("  {:<36} {}", import.item.name, granted(import))),
        );
        lines.push("\nExports".to_owned());
        lines.extend(self.audit.exports.iter().map(|export| format!("  {}", export.name)));
        lines.push("\nTools, and what each needs".to_owned());
        lines.extend(self.audit.tools.iter().map(|tool| {
            let marking = if tool.read_only { "read-only" } else { "may write" };
            let state = match (tool.enabled, tool.offered) {
                (false, _) => " (toolset not enabled)",
                (_, false) => " (not offered)",
                _ => "",
            };
            let wanted = |grant: &String| match tool.holds.contains(&grant.as_str()) || !tool.offered {
                true => format!("{grant} (optional)"),
                false => format!("{grant} (optional, not given)"),
            };
            let grants = Vec::from_iter(tool.needs.iter().cloned().chain(tool.wants.iter().map(wanted)));
            let place = tool.replaces.as_ref().map(|it| format!("; stands in for {it}")).unwrap_or_default();
            format!("  {:<20} {:<8} {marking}  {}{place}{state}", tool.name, tool.toolset, list(&grants))
        }));
        if let Some(Comparison { digest: old, changes }) = &self.against {
            lines.push(format!("\nChanges since {old}"));
            lines.extend(changes.iter().map(|change| format!("  {change}")));
            let same = if old == digest { "  none: it is the same file" } else { "  none but in its code" };
            lines.extend(changes.is_empty().then(|| same.to_owned()));
        }
        lines.push(
            if self.within_policy { "\nWithin the policy." } else { "\nBeyond the policy:" }.to_owned(),
        );
        lines.extend(self.audit.problems.iter().map(|problem| format!("  {problem}")));
        lines
    }
}

fn granted(import: &Import) -> String {
    match import.access {
        Access::Context => {
            "the visible projects' names and paths, start folder, client name, time".to_owned()
        }
        Access::Git => {
            let (own, shadow): (Vec<_>, Vec<_>) =
                import.granted.iter().cloned().partition(|it| it.starts_with("git.own."));
            format!("read-only git: {}; the project's own git: {}", list(&shadow), list(&own))
        }
        Access::App => format!("loopback routes: {}", list(&import.granted)),
        Access::Clocks => "clocks".to_owned(),
        Access::Randomness => "randomness".to_owned(),
        Access::Inert => "nothing (inert)".to_owned(),
        Access::Refused => "REFUSED: the component does not load".to_owned(),
    }
}

fn list(items: &[String]) -> String {
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
