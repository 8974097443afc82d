//! `shadowlens turns`.

use std::io;

use anyhow::Result;
use clap::Args;
use shadowlens_api::text::quote_path;
use shadowlens_api::turns::{ListTurns, TurnLabel, TurnsQuery};
use shadowlens_home::Home;

use super::project::Chosen;
use crate::output::{Colour, ago, complain, say, say_coloured, say_json};

const TURNS_SHOWN: usize = 20;
const FILES_SHOWN: usize = 6;
const COMMANDS_SHOWN: usize = 5;
const LINE_CHARS: usize = 100;

#[derive(Args)]
pub struct Options {
    /// How many to show [default: 20, and all with --json]
    #[arg(short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    project: Chosen,
}

pub async fn turns(home: Home, options: Options) -> Result<()> {
    let limit = options.limit.or((!options.json).then_some(TURNS_SHOWN));
    let listed = options.project.open(home)?.ask::<ListTurns>(TurnsQuery { limit }).await?;
    listed.warnings.iter().for_each(complain);
    if options.json {
        return Ok(say_json(&listed)?);
    }
    for turn in &listed.turns {
        say_heading(&turn.label)?;
        say_paths("", &turn.files)?;
        say_paths("perhaps another assistant's: ", &turn.shared)?;
    }
    if listed.more {
        say("There are older ones. -n shows more.")?;
    } else if listed.turns.is_empty() {
        say("No turn has changed a file here. `shadowlens connect` installs the hooks that record turns.")?;
    }
    Ok(())
}

pub fn say_heading(turn: &TurnLabel) -> io::Result<()> {
    let facts = format!("  {}, {}{}  ", turn.client, ago(turn.time), if turn.open { ", open" } else { "" });
    say_coloured(&[
        (Colour::Cyan, &format!("Turn {}", turn.id)),
        (Colour::Dim, &facts),
        (Colour::Bold, &prompt(turn)),
    ])?;
    if let Some(doubt) = turn.uncertain {
        say_coloured(&[(Colour::Yellow, &format!("  uncertain: {doubt}"))])?;
    }
    for command in turn.commands.iter().take(COMMANDS_SHOWN) {
        say_coloured(&[(Colour::Dim, &format!("  $ {}", first_line(command)))])?;
    }
    match turn.commands.len().saturating_sub(COMMANDS_SHOWN) {
        0 => Ok(()),
        more => say_coloured(&[(Colour::Dim, &format!("  and {more} more, which `turns --json` lists"))]),
    }
}

pub fn prompt(turn: &TurnLabel) -> String {
    turn.prompt.as_deref().map_or("(no prompt was kept)".to_owned(), first_line)
}

fn first_line(text: &str) -> String {
    let shown = String::from_iter(text.lines().next().unwrap_or_default().chars().take(LINE_CHARS));
    if shown.len() < text.len() { shown + "…" } else { shown }
}

fn say_paths(opening: &str, paths: &[String]) -> io::Result<()> {
    let shown =
        Vec::from_iter(paths.iter().take(FILES_SHOWN).map(|path| quote_path(path.as_bytes()))).join(", ");
    match paths.len() {
        0 => Ok(()),
        1..=FILES_SHOWN => say(format!("  {opening}{shown}")),
        total => say(format!("  {opening}{shown} and {} more", total - FILES_SHOWN)),
    }
}
