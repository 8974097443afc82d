//! `shadowlens connect`: adds the server and the hooks to a client's configuration.
//!
//! Invariant: every file is read and edited in memory before the first is written, so a malformed
//! one leaves them all as they were.

mod claude_lock;
mod client;
mod config_file;
mod events;
mod health;
mod hook_command;
mod hooks;
mod json;
mod receipt;
mod server;
mod toml_entry;

use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use shadowlens_home::Home;

use crate::cli::Serving;
use crate::output::{complain, say};
use claude_lock::ClaudeLock;
use client::Client;
use config_file::ConfigFile;
pub use health::hook_health;
use hook_command::HookCommand;
use server::Server;

#[derive(Args)]
pub struct Options {
    #[arg(value_enum)]
    client: Client,
    /// Print the entry and its file, and change nothing. Hooks in another file go to stderr
    #[arg(long)]
    print: bool,
    /// Take the entry and the hooks out again
    #[arg(long, conflicts_with = "print")]
    remove: bool,
    /// Leave the client's hooks alone. Without ours, no turns are recorded
    #[arg(long)]
    no_hooks: bool,
}

#[derive(Debug, thiserror::Error)]
enum Malformed {
    #[error(transparent)]
    Json(#[from] jsonc_parser::errors::ParseError),
    #[error(transparent)]
    Unwritable(#[from] serde_json::Error),
    #[error(transparent)]
    Toml(#[from] toml_edit::TomlError),
    #[error("its {0} is not a set of keys and values")]
    NoTable(String),
    #[error("its {0} is not a list")]
    NoList(String),
    #[error("Shadowlens did not write it")]
    NotOurs,
}

/// The server's file, then the hooks' if that is another.
struct Files {
    server: ConfigFile,
    hooks: HooksPlace,
}

enum HooksPlace {
    Nowhere,
    WithServer,
    Apart(ConfigFile),
}

impl Files {
    fn open(options: &Options, open: impl Fn(&Path) -> Result<ConfigFile>) -> Result<Self> {
        let server_file = options.client.server_file().context(NO_HOME)?;
        let hooks = match options.client.hooks_file().filter(|_| !options.no_hooks) {
            None => HooksPlace::Nowhere,
            Some(file) if file == server_file => HooksPlace::WithServer,
            Some(file) => HooksPlace::Apart(open(&file)?),
        };
        Ok(Self { server: open(&server_file)?, hooks })
    }

    fn hooks(&mut self) -> Option<&mut ConfigFile> {
        match &mut self.hooks {
            HooksPlace::Nowhere => None,
            HooksPlace::WithServer => Some(&mut self.server),
            HooksPlace::Apart(file) => Some(file),
        }
    }

    fn into_list(self) -> Vec<ConfigFile> {
        match self.hooks {
            HooksPlace::Apart(hooks) => vec![self.server, hooks],
            HooksPlace::Nowhere | HooksPlace::WithServer => vec![self.server],
        }
    }
}

const NO_HOME: &str = "There is no home folder. Set HOME.";

pub async fn connect(home: Home, serving: &Serving, options: Options) -> Result<()> {
    let client = options.client;
    if options.remove {
        let _lock = lock(client).await?;
        let files = Files::open(&options, |path| ConfigFile::read(&home, path))?;
        return Ok(say(remove(&home, client, files)?.join("\n"))?);
    }
    let server = Server::new(client, &home, serving)?;
    // A mistyped toolset would otherwise show only in the client's log.
    crate::tools::Tools::load(home.clone(), serving).await?;
    if options.print {
        let mut files = Files::open(&options, |path| Ok(ConfigFile::blank(&home, path)))?;
        add(client, server, &mut files)?;
        complain(format!("For {}:", files.server.shown()));
        say(&files.server.text)?;
        if let HooksPlace::Apart(hooks) = &files.hooks {
            complain(format!("For {}:\n{}", hooks.shown(), hooks.text.trim_end()));
        }
        return Ok(());
    }
    let _lock = lock(client).await?;
    let mut files = Files::open(&options, |path| ConfigFile::read(&home, path))?;
    let report = add(client, server, &mut files)?;
    let mut files = files.into_list();
    files.iter_mut().for_each(ConfigFile::note_additions);
    files.iter().try_for_each(|file| file.save_additions(&home))?;
    Ok(say(report.join("\n"))?)
}

/// Where its folder is not there yet, Claude Code is not running.
async fn lock(client: Client) -> Result<Option<ClaudeLock>> {
    let file = client.server_file().context(NO_HOME)?;
    if client != Client::ClaudeCode || !file.parent().is_some_and(Path::exists) {
        return Ok(None);
    }
    ClaudeLock::take(&file).await.map(Some)
}

/// Edits the files in memory, and returns what to tell the user once they are saved.
fn add(client: Client, mut server: Server, files: &mut Files) -> Result<Vec<String>> {
    let (format, shown) = (client.format(), files.server.shown());
    let is_server_new = files.server.edit(|text| {
        server.keep_flags(&format.args(text)?.unwrap_or_default());
        format.with_entry(text, &server)
    })?;
    let mut report = vec![if is_server_new {
        format!("Added Shadowlens to {shown}.")
    } else {
        format!("{shown} has Shadowlens already.")
    }];
    let mut are_hooks_new = false;
    if let Some(file) = files.hooks() {
        let name = if client.hooks_shared_with().is_some() { "auto".to_owned() } else { client.name() };
        let command = HookCommand::beside(&server, &name);
        are_hooks_new = file.edit(|text| hooks::with_hooks(client, text, &command))?;
        if are_hooks_new {
            report.push(format!("Added the hooks that record each turn to {}.", file.shown()));
            report.extend(client.approval().map(str::to_owned));
        }
    }
    if is_server_new || are_hooks_new {
        report.push(match client {
            Client::ClaudeDesktop => {
                "Run `shadowlens track` in each project, and restart the client.".to_owned()
            }
            _ => "Restart the client; it then tracks the project that it works in.".to_owned(),
        });
    }
    Ok(report)
}

fn remove(home: &Home, client: Client, mut files: Files) -> Result<Vec<String>> {
    let shown = files.server.shown();
    let had_server = files.server.edit(|text| client.format().without_entry(text))?;
    let mut report = vec![if had_server {
        format!("Removed Shadowlens from {shown}.")
    } else {
        format!("{shown} has no entry for Shadowlens.")
    }];
    let mut had_hooks = false;
    if let Some(file) = files.hooks().filter(|file| !file.text.is_empty()) {
        if let Some(other) = client.hooks_shared_with() {
            report.push(format!("The hooks in {} stay, since {} runs them too.", file.shown(), other.name()));
        } else {
            had_hooks = file.edit(|text| hooks::without_hooks(client, text))?;
            report.extend(had_hooks.then(|| format!("Removed its hooks from {}.", file.shown())));
        }
    }
    if had_server || had_hooks {
        report.push(
            "Snapshots are still taken of tracked projects; `shadowlens untrack` ends that.".to_owned(),
        );
    }
    files.into_list().iter().try_for_each(|file| file.save_removal(home))?;
    Ok(report)
}
