//! `shadowlens pack`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::json;
use shadowlens_api::pack::ExportPack;
use shadowlens_api::pack::{Export, Stored};
use shadowlens_home::{Home, paths};

use super::project::Chosen;
use crate::cli::Serving;
use crate::output::{say, say_json};
use crate::tools::Tools;

#[derive(Args)]
pub struct Options {
    /// Copy the pack to this folder, which must be new, empty or an earlier pack
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Such as "turn 2", "before turn 2", a checkpoint's title, a hash or a time [default: the files as they are]
    #[arg(long, value_name = "MOMENT")]
    at: Option<String>,
    /// Print JSON, for scripts
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

#[derive(Deserialize)]
struct Generated {
    pack: Stored,
}

pub async fn pack(home: Home, serving: Serving, Options { out, at, json, project }: Options) -> Result<()> {
    let project = project.open(home.clone())?;
    let tools = Tools::load(home, &Serving { toolsets: Some(vec!["inspect".to_owned()]), ..serving }).await?;
    let Generated { mut pack } = crate::progress::on_terminal(
        "Reading the project",
        tools.answer("context_pack", json!({ "action": "generate", "at": at, "repo": project.listing.path })),
    )
    .await?;
    if let Some(out) = out {
        let folder = paths::real(&std::path::absolute(out)?).to_string_lossy().into_owned();
        pack = project.ask::<ExportPack>(Export { folder }).await?;
    }
    if json {
        return Ok(say_json(&pack)?);
    }
    Ok(say(format!(
        "Wrote the pack to {}. Read agent-handoff.md first.",
        paths::display(pack.folder.as_ref())
    ))?)
}
