//! `shadowlens memory`. It goes straight to the engine, so that no component or policy can hide an entry.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use shadowlens_api::memory::EraseEntries;
use shadowlens_api::memory::ExportMemory;
use shadowlens_api::memory::ImportMemory;
use shadowlens_api::memory::RecallEntries;
use shadowlens_api::memory::{Entry, Erase, Export, Import, Imported, Kind, Recall, Recalled, Status};
use shadowlens_api::route::Nothing;
use shadowlens_api::spelling;
use shadowlens_home::Home;

use super::project::{Chosen, Project, confirm};
use crate::output::{Colour, local_time, say, say_coloured, say_json};

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Subcommand)]
enum Action {
    /// Show entries, the best match or the newest first
    List(ListOptions),
    /// Write every entry as JSON, to share or to correct
    Export {
        /// [default: the standard output]
        file: Option<PathBuf>,
        /// It is JSON in any case
        #[arg(long, hide = true)]
        json: bool,
    },
    /// Add an export's entries. One with a known id replaces that entry
    Import { file: PathBuf },
    /// Erase entries for good
    Forget {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Args)]
struct ListOptions {
    /// Words that must all occur, or an id
    words: Vec<String>,
    /// learning, decision, fact, attempt or session
    #[arg(long, value_parser = member::<Kind>)]
    kind: Option<Kind>,
    /// Such as active, proposed, superseded or forgotten
    #[arg(long, value_parser = member::<Status>)]
    status: Option<Status>,
    /// Entries about this file or folder
    #[arg(long)]
    file: Option<String>,
    /// [default: all]
    #[arg(long, short = 'n')]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn member<T: DeserializeOwned>(typed: &str) -> Result<T, Error> {
    T::deserialize(StrDeserializer::new(typed))
}

pub async fn memory(home: Home, options: Options) -> Result<()> {
    let project = options.project.open(home)?;
    match options.action {
        Action::List(options) => list(&project, options).await,
        Action::Export { file, .. } => {
            let export: Export = project.ask::<ExportMemory>(Nothing {}).await?;
            let Some(file) = file else { return Ok(say_json(&export)?) };
            std::fs::write(&file, serde_json::to_string_pretty(&export)? + "\n")
                .map_err(shadowlens_home::Error::io(&file))?;
            Ok(say(format!("Entries written to {}: {}.", file.display(), export.entries.len()))?)
        }
        Action::Import { file } => {
            let file = std::path::absolute(file)?
                .to_str()
                .context("The file's path is not UTF-8. Rename it.")?
                .to_owned();
            let Imported { added, corrected, unchanged } =
                project.ask::<ImportMemory>(Import { file }).await?;
            let ids = if corrected.is_empty() {
                String::new()
            } else {
                format!("\nReplaced by the file's: {}.", corrected.join(", "))
            };
            Ok(say(format!("{added} added, {} corrected, {unchanged} already there.{ids}", corrected.len()))?)
        }
        Action::Forget { ids, yes } => {
            confirm(&format!("Erase {}?", ids.join(", ")), yes)?;
            project.ask::<EraseEntries>(Erase { ids: ids.clone() }).await?;
            Ok(say(format!("Erased {}.", ids.join(", ")))?)
        }
    }
}

async fn list(project: &Project, options: ListOptions) -> Result<()> {
    let asked = Recall {
        query: Some(options.words.join(" ")).filter(|it| !it.is_empty()),
        any_word: false,
        kind: options.kind,
        status: options.status,
        file: project
            .paths(options.file.as_slice())
            .pop()
            .map(|it| if it.is_empty() { ".".to_owned() } else { it }),
        limit: options.limit.unwrap_or(usize::MAX),
        offset: 0,
    };
    let Recalled { entries } = project.ask::<RecallEntries>(asked).await?;
    if options.json {
        return Ok(say_json(&entries)?);
    }
    entries.items.iter().try_for_each(show)?;
    Ok(match entries.total - entries.items.len() as u64 {
        0 if entries.total == 0 => say("No entry matches. Assistants add them with the `memory` toolset."),
        0 => Ok(()),
        more => say(format!("and {more} more")),
    }?)
}

fn show(entry: &Entry) -> std::io::Result<()> {
    let successor = entry.superseded_by.iter().map(|id| format!("by {id}"));
    let labels = Vec::from_iter(entry.labels().into_iter().chain(successor)).join(", ");
    let date = format!("  {:.10}  ", local_time(entry.created.as_second()));
    say_coloured(&[(Colour::Yellow, &entry.id), (Colour::Dim, &date), (Colour::Plain, &labels)])?;
    let line = |field: &str, text: String| {
        say_coloured(&[(Colour::Dim, &format!("  {field:<12} ")), (Colour::Plain, &text)])
    };
    entry.content.texts().into_iter().try_for_each(|(field, text)| line(field, format!("{text:?}")))?;
    for (_, rule) in entry.content.decision().into_iter().flat_map(|decision| decision.conditions()) {
        line("reopen_when", serde_json::to_string(rule)?)?;
    }
    entry.code.iter().try_for_each(|anchor| {
        let was = anchor.was.as_ref().map(|it| format!(", was {it:?}")).unwrap_or_default();
        line("about", format!("{:?} ({}{was})", anchor.name(), spelling(&anchor.state)))
    })
}
