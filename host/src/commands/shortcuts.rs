//! `shadowlens checkpoint`, `map` and `uses`: tools that a person calls with no JSON.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use shadowlens_api::map::{AreaAnswer, Context, Target};
use shadowlens_home::projects::Listing;
use shadowlens_home::{Home, paths};

use super::call::{answer, say_answer};
use super::project::Chosen;
use crate::cli::Serving;

#[derive(Args)]
struct Asking {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Args)]
struct Paging {
    /// How many items each list shows
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
    /// How many items each list skips
    #[arg(long, value_name = "N")]
    offset: Option<u32>,
}

#[derive(Args)]
pub struct CheckpointOptions {
    /// What `log` shows, and `restore` and `revert` take
    title: String,
    /// Why the change was made
    #[arg(long, short)]
    message: Option<String>,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub struct MapOptions {
    /// One area, with its files
    area: Option<String>,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    asking: Asking,
}

#[derive(Args)]
pub struct UsesOptions {
    /// Files, or symbols such as total and Cart.total
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    asking: Asking,
}

impl Asking {
    async fn ask<const N: usize>(
        &self,
        home: Home,
        serving: &Serving,
        project: &Listing,
        tool: &str,
        arguments: [(&str, Value); N],
    ) -> Result<ExitCode> {
        let repo = ("repo", json!(project.path));
        let given = arguments.into_iter().chain([repo]).filter(|(_, value)| !value.is_null());
        let arguments = Map::from_iter(given.map(|(name, value)| (name.to_owned(), value)));
        let mut answer = answer(home, serving, tool, &arguments, self.json).await?;
        // A closing hint tells an assistant which tool to call next.
        let hint = answer.text.rfind("\nNext: ").unwrap_or(answer.text.len());
        answer.text.truncate(answer.text[..hint].trim_end().len());
        let found = answer.structured.clone().and_then(|all| serde_json::from_value(all.into()).ok());
        say_answer(answer, self.json)?;
        Ok(if found.as_ref().is_some_and(Found::is_nothing) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// What an answer made of the names in the question.
#[derive(Deserialize)]
struct Found {
    area: Option<AreaAnswer>,
    context: Option<Context>,
}

impl Found {
    fn is_nothing(&self) -> bool {
        let is_unknown =
            |target: &Target| matches!(target, Target::Missing { .. } | Target::Ambiguous { .. });
        matches!(self.area, Some(AreaAnswer::Missing { .. }))
            || self.context.as_ref().is_some_and(|context| context.targets.iter().all(is_unknown))
    }
}

pub async fn checkpoint(home: Home, serving: &Serving, options: CheckpointOptions) -> Result<ExitCode> {
    let arguments = [("title", json!(options.title)), ("message", json!(options.message))];
    let project = options.asking.project.find(&home)?.listing;
    options.asking.ask(home, serving, &project, "checkpoint", arguments).await
}

pub async fn map(home: Home, serving: &Serving, options: MapOptions) -> Result<ExitCode> {
    let Paging { limit, offset } = options.paging;
    let arguments = [("area", json!(options.area)), ("limit", json!(limit)), ("offset", json!(offset))];
    let project = options.asking.project.find(&home)?.listing;
    options.asking.ask(home, serving, &project, "get_map", arguments).await
}

/// A name is a path if it has a slash, or if there is such a file, from the working directory or from the project's root.
pub async fn uses(home: Home, serving: &Serving, options: UsesOptions) -> Result<ExitCode> {
    let project = options.asking.project.find(&home)?.listing;
    let (mut files, mut symbols) = (Vec::new(), Vec::new());
    for name in &options.names {
        let places = [paths::real(Path::new(name)), project.root().join(name)];
        let is_path = name.contains('/');
        let is_meant = |place: &PathBuf| place.is_file() || (is_path && place.is_dir());
        match places.into_iter().find(|place| is_meant(place) && place.starts_with(project.root())) {
            Some(file) => files.push(file.to_string_lossy().into_owned()),
            None if is_path => files.push(name.clone()),
            None => symbols.push(name),
        }
    }
    let Paging { limit, offset } = options.paging;
    let arguments = [
        ("files", json!(files)),
        ("symbols", json!(symbols)),
        ("limit", json!(limit)),
        ("offset", json!(offset)),
    ];
    options.asking.ask(home, serving, &project, "get_code_context", arguments).await
}
