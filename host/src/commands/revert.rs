//! `shadowlens revert`. It goes straight to the engine; the component only adds what would break.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;
use shadowlens_api::Listed;
use shadowlens_api::lens::Range;
use shadowlens_api::revert::{Revert, RevertChange, Reverted};
use shadowlens_api::text::quote_path;
use shadowlens_home::Home;

use super::project::{Chosen, moment, utc_offset};
use super::restore::say_details;
use crate::cli::Serving;
use crate::judge::Judge;
use crate::output::{complain, count, say, say_json};

const JUDGE_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Options {
    /// "last turn", "turn 7", "last session", a checkpoint's title or a snapshot
    what: String,
    /// Files or folders [default: all that it changed]
    paths: Vec<String>,
    /// List what would change, and change nothing
    #[arg(long, visible_alias = "dry-run")]
    preview: bool,
    /// Go ahead only if the files would change as the preview that named this plan showed
    #[arg(long, conflicts_with = "preview")]
    plan: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    reverted: Reverted,
    /// None if it was not checked.
    would_break: Option<Listed<String>>,
}

pub async fn revert(home: Home, serving: &Serving, mut options: Options) -> Result<ExitCode> {
    // `revert turn 7` and `revert last turn` need no quotes.
    let is_second_word = |word: &String| match options.what.as_str() {
        "turn" => word.parse::<u32>().is_ok(),
        "last" => ["turn", "session", "checkpoint"].contains(&word.as_str()),
        _ => false,
    };
    if options.paths.first().is_some_and(is_second_word) {
        options.what = format!("{} {}", options.what, options.paths.remove(0));
    }
    let project = options.project.open(home.clone())?;
    let asked = Revert {
        what: moment(&options.what),
        paths: project.paths(&options.paths),
        preview: options.preview,
        plan: options.plan,
        utc_offset: utc_offset(),
        ..Revert::default()
    };
    let reverted = project.ask::<RevertChange>(asked).await?;
    if !options.json {
        say_outcome(&reverted)?;
    }
    let mut would_break = None;
    if let Some(range) = reverted.range.as_ref().filter(|range| range.base.as_ref() != Some(&range.head)) {
        match judge(home, serving, &project.listing.path, range).await {
            Ok(findings) => would_break = Some(findings),
            Err(cause) => complain(format!("What this breaks was not checked. {cause}")),
        }
    }
    let is_as_asked = reverted.restored.as_ref().map(|restored| restored.preview == options.preview);
    if is_as_asked == Some(false) {
        complain(
            "Other files would change than that preview showed, so nothing was written. Above is a new preview.",
        );
    }
    let code = if is_as_asked == Some(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    match would_break {
        would_break if options.json => say_json(&Report { reverted, would_break })?,
        Some(findings) if findings.total > 0 => {
            say(format!(
                "Without it, {} broken:",
                if options.preview { "these would be" } else { "these are" }
            ))?;
            findings.items.iter().try_for_each(|finding| say(format!("  {finding}")))?;
            say_more("  ", &findings)?;
        }
        _ => {}
    }
    Ok(code)
}

async fn judge(home: Home, serving: &Serving, project: &str, range: &Range) -> Result<Listed<String>> {
    let judging = async { Judge::load(home, serving).await?.findings(project, range).await };
    Ok(tokio::time::timeout(JUDGE_PATIENCE, judging).await.context("It took too long.")??.findings)
}

fn say_outcome(Reverted { what, uncertain, conflicts, restored, .. }: &Reverted) -> Result<()> {
    let Some(restored) = restored else {
        say(format!("Cannot take back {what}, so nothing was written."))?;
        for conflict in &conflicts.items {
            say(format!("  {}: {}", quote_path(conflict.path.as_bytes()), conflict.kind))?;
            for line in &conflict.lines.items {
                let author = line.turn.map_or("no turn".to_owned(), |turn| format!("turn {turn}"));
                say(format!("    line {}, from {author}: {}", line.line, line.text))?;
            }
            say_more("    ", &conflict.lines)?;
        }
        say_more("  ", conflicts)?;
        return Ok(say("Take the later work back first, or name the paths that have no conflict.")?);
    };
    restored.branches.iter().try_for_each(|branches| say(branches.warning()))?;
    say(match (restored.changed.total, restored.preview) {
        (0, _) if restored.skipped.total == 0 => format!("Nothing is left of {what}, so no file changed."),
        (files, true) => format!("Would take back {what}, in {}.", count(files, "file")),
        (files, false) => format!("Took back {what}, in {}.", count(files, "file")),
    })?;
    uncertain.iter().try_for_each(|doubt| say(format!("That turn is uncertain: {doubt}.")))?;
    say_details(restored)
}

fn say_more<T>(indent: &str, listed: &Listed<T>) -> Result<()> {
    match listed.total - listed.items.len() as u64 {
        0 => Ok(()),
        more => Ok(say(format!("{indent}and {more} more"))?),
    }
}
