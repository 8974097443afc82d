//! `shadowlens check`: the `check_rules` tool on a folder that need not be tracked.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use shadowlens_api::rules::{Report, RulesRead};
use shadowlens_home::projects::Listing;
use shadowlens_home::{Home, paths};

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
    /// Leave out the links that this commit of the project's own git already had
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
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
    let folder = paths::real(&options.folder);
    ensure!(folder.is_dir(), "{} is not a folder. Name the project's.", folder.display());
    let root = folder.ancestors().find(|it| it.join(RULES_FILE).symlink_metadata().is_ok());
    let root = root.with_context(|| format!("There is no {RULES_FILE} in or above {}. Write one, with a line such as `src/ui never depends on src/db`.", folder.display()))?;
    let project = Listing::new("checkout", &root.to_string_lossy());
    let arguments = json!({ "repo": project.name, "base": options.base });
    let endpoint = shadowlens_engine::serve_checkout(&home, project.clone()).await?;
    let tools = Tools::in_sandbox(serving.sandbox(home)?.for_checkout(project, endpoint), serving).await?;
    let report: Report = tools.answer("check_rules", arguments).await?;
    let rules = report.rules.clone().unwrap_or_default();
    let links: u64 = report.matches.iter().map(|it| it.links.total).sum();
    let notes = notes(&report, &rules);
    match options.format {
        Format::Json => say_json(&report)?,
        Format::Sarif => say_json(&sarif(&report, &rules, &notes))?,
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
            let since =
                report.base.as_ref().map(|commit| format!(" added since {commit:.8}")).unwrap_or_default();
            say(format!(
                "Checked {}: {}{since} named.",
                count(rules.rules.len() as u64, "rule"),
                count(links, "link")
            ))?;
        }
    }
    // A rule that was not read must not pass for one that is kept.
    Ok(if links > 0 {
        1
    } else if rules.unread.is_empty() && rules.cut_at.is_none() {
        0
    } else {
        COULD_NOT_CHECK
    })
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
        (it.line, format!("{} is neither a path nor a package of the project{}", it.name, near(&it.near)))
    });
    let cut = rules
        .cut_at
        .map(|line| (line, "reading stopped here: the limits are 100 rules and 64 KB".to_owned()));
    let mut notes: Vec<_> = unread
        .chain(unknown)
        .chain(cut)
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

fn sarif(report: &Report, rules: &RulesRead, notes: &[Note]) -> Value {
    let place = |file: &str, line: u32| {
        let uri = percent_encoding::utf8_percent_encode(file, percent_encoding::NON_ALPHANUMERIC).to_string();
        let uri = [("%2F", "/"), ("%2E", "."), ("%2D", "-"), ("%5F", "_")]
            .iter()
            .fold(uri, |uri, (code, plain)| uri.replace(code, plain));
        json!([{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line.max(1) } } }])
    };
    let described = rules.rules.iter().map(|rule| json!({ "id": rule.text, "shortDescription": { "text": rule.because.as_ref().unwrap_or(&rule.text) } }));
    let results = report.matches.iter().flat_map(|named| {
        named.links.items.iter().map(|link| {
            json!({ "ruleId": named.rule.text, "level": "error", "message": { "text": format!("{}: {}", named.rule.text, link.text) }, "locations": place(&link.file, link.line) })
        })
    });
    let notices = notes.iter().map(|note| json!({ "level": "warning", "message": { "text": note.text }, "locations": place(&note.file, note.line) }));
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Shadowlens", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(described) } },
            "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notices) }],
            "results": Vec::from_iter(results),
        }],
    })
}
