//! `shadowlens lens`: the `get_lens` tool's answer, in a form to share.

mod diagram;
mod markdown;

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shadowlens_api::Listed;
use shadowlens_api::breaks::Problem;
use shadowlens_api::lens::{Break, LensAnswer};
use shadowlens_api::map::{Place, Symbol};
use shadowlens_api::ranges::GIT_PREFIX;
use shadowlens_api::timeline::GetDiff;
use shadowlens_api::timeline::{Browse, Diff};
use shadowlens_home::Home;
use shadowlens_home::projects::{Listing, Owner};

use super::project::{Chosen, moment, utc_offset};
use crate::cli::Serving;
use crate::output::{say, say_document, say_json};
use crate::page::Document;
use crate::tools::Tools;

#[derive(Args)]
pub struct Options {
    /// A moment, or a commit of your own git such as main or main...HEAD [default: the latest work]
    #[arg(long, value_name = "MOMENT")]
    base: Option<String>,
    /// The same. Alone, "turn 2" means that whole turn [default: the files as they are, or your git's HEAD]
    #[arg(long, value_name = "MOMENT")]
    head: Option<String>,
    /// Take both as commits of your own git, even if a snapshot has that name
    #[arg(long, requires = "base")]
    git: bool,
    #[arg(long, value_enum, default_value = "markdown", default_value_if("json", "true", "json"))]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Whether Markdown has a diagram. By default it does if that shows how the changes fit together
    #[arg(long, value_enum, default_value = "auto")]
    diagram: diagram::When,
    /// List every file and item in Markdown, with no "and N more"
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Markdown,
    Html,
    Json,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Shared {
    repo: String,
    #[serde(default)]
    notes: Vec<String>,
    #[serde(default)]
    attention: Vec<Attention>,
    #[serde(flatten)]
    answer: LensAnswer,
    #[serde(default)]
    breaks: Vec<JudgedBreak>,
    #[serde(default)]
    more_breaks: u64,
    #[serde(default)]
    problems: Vec<Problem>,
    #[serde(default)]
    more_problems: u64,
    #[serde(default)]
    unused: Listed<Symbol>,
}

#[derive(Serialize, Deserialize)]
struct Attention {
    kind: String,
    file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    text: String,
}

#[derive(Serialize, Deserialize)]
struct JudgedBreak {
    #[serde(flatten)]
    summary: Break,
    /// A swapped component may not say.
    certain: Option<bool>,
    #[serde(default)]
    uses: Listed<Place>,
}

pub async fn lens(home: Home, serving: &Serving, options: &Options) -> Result<()> {
    let (tools, mut arguments, mut shared) = source(home, serving, options).await?;
    // An open session may move on while the steps are read.
    arguments["base"] = json!(shared.answer.range.base);
    arguments["head"] = json!(shared.answer.range.head);
    let needs_code = !matches!(options.format, Format::Markdown);
    let steps = shared.answer.lens.iter_mut().flat_map(|lens| &mut lens.steps);
    for step in steps.filter(|step| step.whole.is_some() && (needs_code || step.excerpt.is_some())) {
        arguments["step"] = json!(step.id);
        let full: LensAnswer = tools.answer("get_lens", arguments.clone()).await?;
        full.lens.into_iter().flat_map(|lens| lens.steps).for_each(|full| step.diff = full.diff);
    }
    Ok(match options.format {
        Format::Markdown => say(markdown::describe(&shared, options.diagram, options.full)),
        Format::Json => say_json(&shared),
        Format::Html => say_document(&Document::of_lens(&shared)?.html),
    }?)
}

/// The tools that were asked, the arguments of `get_lens`, and its answer.
type Source = (Tools, Value, Shared);

async fn ask(tools: Tools, arguments: Value) -> Result<Source> {
    let shared = tools.answer("get_lens", arguments.clone()).await?;
    Ok((tools, arguments, shared))
}

async fn source(home: Home, serving: &Serving, options: &Options) -> Result<Source> {
    let Some(base) = &options.base else {
        let project = options.project.find(&home)?;
        let arguments = json!({ "repo": project.listing.path, "head": options.head });
        return ask(Tools::load(home, serving).await?, arguments).await;
    };
    let no_snapshots = match options.git {
        true => String::new(),
        false => match snapshots(&home, options).await {
            Ok(arguments) => {
                if base.starts_with("HEAD") {
                    crate::output::complain(format!(
                        "{base} is taken as a snapshot. Pass --git for the commit of your own git."
                    ));
                }
                return ask(Tools::load(home, serving).await?, arguments).await;
            }
            Err(error) => format!("{error}\n"),
        },
    };
    let (base, named_head) = base.split_once("...").or(base.split_once("..")).unwrap_or((base, ""));
    let head = options.head.as_deref().or(Some(named_head).filter(|name| !name.is_empty())).unwrap_or("HEAD");
    commits(home, serving, &options.project, base, head)
        .await
        .map_err(|error| anyhow!("{no_snapshots}{error}"))
}

/// Only the engine has the words that were written for them. Without it, or its grant, they are read in this process.
async fn commits(home: Home, serving: &Serving, chosen: &Chosen, base: &str, head: &str) -> Result<Source> {
    let found = chosen.find(&home).ok();
    if let Some(tracked) = found.as_ref().filter(|found| found.owner == Owner::Engine) {
        let arguments =
            json!({ "repo": tracked.listing.path, "base": format!("{GIT_PREFIX}{base}...{head}") });
        if let Ok(source) = ask(Tools::load(home.clone(), serving).await?, arguments).await {
            return Ok(source);
        }
    }
    let root = found.map_or_else(|| chosen.folder(), |found| found.listing.path.into());
    let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let project = Listing::new(&name, &root.to_string_lossy());
    let endpoint = shadowlens_engine::serve_commits(&home, project.clone(), base, head).await?;
    let arguments = json!({ "repo": project.path });
    let tools = Tools::in_sandbox(serving.sandbox(home)?.for_checkout(project, endpoint), serving).await?;
    let (tools, arguments, mut shared) = ask(tools, arguments).await?;
    shared.notes.extend((head == "HEAD").then(|| "Uncommitted work is left out.".to_owned()));
    Ok((tools, arguments, shared))
}

async fn snapshots(home: &Home, Options { base, head, project, .. }: &Options) -> Result<Value> {
    let found = project.find(home)?;
    // The ShadowGit app takes hashes only, and checks them itself.
    if found.owner == Owner::ShadowGit && head.is_some() {
        return Ok(json!({ "repo": found.listing.path, "base": base, "head": head }));
    }
    let asked = Browse {
        from: base.as_deref().map(moment),
        to: head.as_deref().map(moment),
        limit: Some(0),
        utc_offset: utc_offset(),
        ..Browse::default()
    };
    let diff: Diff = project.open(home.clone())?.ask::<GetDiff>(asked).await?;
    Ok(
        json!({ "repo": found.listing.path, "base": diff.from.map(|it| it.snapshot), "head": diff.to.snapshot }),
    )
}
