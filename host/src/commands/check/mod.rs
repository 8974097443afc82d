//! `shadowlens check`: the `check_rules` tool on a folder that need not be tracked.

mod sarif;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::json;
use shadowlens_api::rules::{FORMS, Report, RulesRead, Suggestions};
use shadowlens_home::{Home, paths};

use super::checkout::{self, Checkout};
use crate::cli::Serving;
use crate::output::{complain, count, say, say_json};
use crate::tools::Tools;

const RULES_FILE: &str = ".shadowgit-rules";
const COULD_NOT_CHECK: u8 = 2;

#[derive(Args)]
pub struct Options {
    /// The project, or a folder in it
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    #[arg(long, short = 'C', value_name = "DIR", hide = true, conflicts_with = "folder")]
    project: Option<PathBuf>,
    /// Leave out the links that were there when HEAD left this commit of the project's own git
    #[arg(long, value_name = "COMMIT")]
    base: Option<String>,
    /// Also fail if a name in a rule matches nothing
    #[arg(long)]
    strict: bool,
    /// Print rules that the project already keeps, as lines for .shadowgit-rules
    #[arg(long, conflicts_with_all = ["base", "strict"])]
    suggest: bool,
    #[arg(long, value_enum, default_value = "text", default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub async fn check(home: Home, serving: &Serving, options: &Options) -> ExitCode {
    run(home, serving, options).await.map(ExitCode::from).unwrap_or_else(|error| {
        complain(error);
        COULD_NOT_CHECK.into()
    })
}

async fn run(home: Home, serving: &Serving, options: &Options) -> Result<u8> {
    let folder = paths::real(options.project.as_ref().unwrap_or(&options.folder));
    ensure!(folder.is_dir(), "{} is not a folder. Name the project's.", folder.display());
    let root = folder.ancestors().find(|it| it.join(RULES_FILE).symlink_metadata().is_ok());
    if options.suggest {
        let root = root.map_or_else(|| checkout::root_around(&home, &folder), |root| Ok(root.to_owned()))?;
        return suggest(home, serving, &root, options.format).await.map(|()| 0);
    }
    let root = root.with_context(|| {
        format!(
            "There is no {RULES_FILE} in or above {}. Write one, with a line such as `src/ui never depends on src/db`, \
             or start from `shadowlens check --suggest`.",
            folder.display()
        )
    })?;
    let Checkout { sandbox, name } = Checkout::serve(home, serving, root).await?;
    let tools = Tools::in_sandbox(sandbox, serving).await?;
    let report: Report = tools.answer("check_rules", json!({ "repo": name, "base": options.base })).await?;
    let rules = report.rules.clone().unwrap_or_default();
    let links: u64 = report.matches.iter().map(|it| it.links.total).sum();
    let notes = notes(&report, &rules);
    // A rule that was not read must not pass for one that is kept.
    let is_read = rules.unread.is_empty() && rules.cut_at.is_none();
    let is_too_vague = options.strict && !rules.unknown.is_empty();
    match options.format {
        Format::Json => say_json(&report)?,
        Format::Sarif => {
            let within = checkout::repository_around(root).and_then(|top| root.strip_prefix(top).ok());
            let within = within.map(shadowlens_platform::with_slashes).unwrap_or_default();
            say_json(&sarif::document(&report, &rules, &notes, &within, is_read && !is_too_vague))?
        }
        Format::Text => {
            for named in &report.matches {
                let because =
                    named.rule.because.as_ref().map(|it| format!(" because {it}")).unwrap_or_default();
                let gone = if named.gone > 0 {
                    format!(" ({} gone since the base)", count(named.gone, "link"))
                } else {
                    String::new()
                };
                say(format!("{}{because}{gone}", named.rule.text))?;
                named
                    .links
                    .items
                    .iter()
                    .try_for_each(|link| say(format!("  {}:{}: {}", link.file, link.line, link.text)))?;
            }
            notes.iter().try_for_each(|note| say(format!("{}:{}: {}", note.file, note.line, note.text)))?;
            if !rules.unread.is_empty() {
                say(FORMS)?;
            }
            let since =
                report.base.as_ref().map(|commit| format!(" added since {commit:.8}")).unwrap_or_default();
            say(format!(
                "Checked {}: {}{since} named.",
                count(rules.rules.len() as u64, "rule"),
                count(links, "link")
            ))?;
        }
    }
    if is_too_vague {
        let names = Vec::from_iter(rules.unknown.iter().map(|unknown| unknown.name.as_str())).join(", ");
        complain(format!(
            "--strict fails on names that match nothing: {names}. Correct each, or write package:NAME for a package \
             that the project does not have."
        ));
    }
    Ok(match links {
        1.. => 1,
        0 if is_read && !is_too_vague => 0,
        0 => COULD_NOT_CHECK,
    })
}

async fn suggest(home: Home, serving: &Serving, root: &Path, format: Format) -> Result<()> {
    ensure!(!matches!(format, Format::Sarif), "--suggest has no SARIF form. Use --format text or json.");
    let Checkout { sandbox, name } = Checkout::serve(home, serving, root).await?;
    let found: Suggestions = crate::tools::answer_from_toolset(
        sandbox,
        serving,
        ("rules", "suggest_rules"),
        json!({ "repo": name }),
    )
    .await?;
    if matches!(format, Format::Json) {
        return Ok(say_json(&found)?);
    }
    found.rules.iter().try_for_each(say)?;
    match found.more {
        0 if found.rules.is_empty() => {
            complain(format!("No further rule was found that {} keeps.", root.display()))
        }
        0 => {}
        more => complain(format!("{RULES_FILE} has no room for {more} more: the limit is 100 rules.")),
    }
    Ok(())
}

/// Something that the check could not take into account.
struct Note {
    file: String,
    line: u32,
    text: String,
}

fn notes(report: &Report, rules: &RulesRead) -> Vec<Note> {
    let near = |names: &[String]| {
        if names.is_empty() { String::new() } else { format!(". Near: {}", names.join(", ")) }
    };
    let unread = rules.unread.iter().map(|it| (it.line, format!("not read as a rule: {}", it.text)));
    let unknown = rules.unknown.iter().map(|it| {
        let reason = it.reason.as_deref().unwrap_or("is neither a path nor a package of the project");
        (it.line, format!("{} {reason}{}", it.name, near(&it.near)))
    });
    let removed = report.file.iter().flat_map(|edit| &edit.removed);
    let removed = removed.map(|rule| (1, format!("removed since the base, so not checked: {rule}")));
    let cut = rules
        .cut_at
        .map(|line| (line, "reading stopped here: the limits are 100 rules and 64 KB".to_owned()));
    let mut notes: Vec<_> = unread
        .chain(unknown)
        .chain(cut)
        .chain(removed)
        .map(|(line, text)| Note { file: RULES_FILE.to_owned(), line, text })
        .collect();
    if let Some(gaps) = &report.gaps {
        notes.extend(gaps.skipped.items.iter().map(|it| Note {
            file: it.path.clone(),
            line: 1,
            text: format!("not checked: {}", it.reason),
        }));
        notes.extend(gaps.syntax_errors.items.iter().map(|it| Note {
            file: it.clone(),
            line: 1,
            text: "checked in part: it has syntax errors".to_owned(),
        }));
        notes.extend(gaps.unresolved_imports.items.iter().map(|it| Note {
            file: it.file.clone(),
            line: it.line,
            text: format!("not checked: {} leads to no file", it.specifier),
        }));
    }
    notes
}
