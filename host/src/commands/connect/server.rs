//! The server's entry in a client's configuration.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use shadowlens_home::{Home, paths};

use super::client::Client;
use super::json::Json;
use super::{Malformed, toml_entry};
use crate::cli::Serving;

pub const NAME: &str = "shadowlens";
const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
const OPEN_FOLDER: &str = "${workspaceFolder}";

pub struct Server {
    pub command: String,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Server {
    pub fn new(client: Client, home: &Home, serving: &Serving) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).with_context(|| format!("{path:?} is not UTF-8. Rename it."))
        };
        // Claude Desktop works in no project, so there is none to track.
        let mut args = Vec::from_iter((client != Client::ClaudeDesktop).then(|| "--track".to_owned()));
        args.extend(serving.toolsets.iter().flat_map(|all| ["--toolsets".to_owned(), all.join(",")]));
        for (flag, file) in [("--component", &serving.component), ("--policy", &serving.policy)] {
            if let Some(file) = file {
                args.extend([flag.to_owned(), text(&std::path::absolute(paths::expand_home(file))?)?]);
            }
        }
        // A client may start the server without the shell's environment, and Cursor starts it in no project.
        let mut env = Vec::new();
        if ["XDG_DATA_HOME", Home::VARIABLE].iter().any(|name| paths::from_env(name).is_some()) {
            env.push((Home::VARIABLE, text(home.dir())?));
        }
        if client == Client::Cursor {
            env.push((PROJECT_VARIABLE, OPEN_FOLDER.to_owned()));
        }
        Ok(Self { command: text(&program()?)?, args, env })
    }

    /// Takes over each flag that the entry had and that is not given anew.
    pub fn keep_flags(&mut self, earlier: &[String]) {
        for flag in ["--toolsets", "--component", "--policy"] {
            if let (None, Some(value)) = (flag_value(&self.args, flag), flag_value(earlier, flag)) {
                self.args.extend([flag.to_owned(), value.to_owned()]);
            }
        }
    }
}

pub fn flag_value<'a>(args: &'a [String], flag: &str) -> Option<&'a str> {
    let apart = args.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_str());
    apart.or_else(|| args.iter().find_map(|arg| arg.strip_prefix(flag)?.strip_prefix('=')))
}

/// As the `PATH` has it, since a link there outlasts an upgrade.
fn program() -> Result<PathBuf> {
    let running = paths::real(&std::env::current_exe()?);
    ensure!(
        running.iter().all(|folder| folder != "_npx"),
        "This binary lies in npx's cache, which does not last. Install the package with `npm install -g`, then connect."
    );
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut on_path =
        std::env::split_paths(&folders).map(|folder| folder.join(running.file_name().unwrap_or_default()));
    Ok(on_path.find(|file| file.is_absolute() && paths::real(file) == running).unwrap_or(running))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// JSON with `mcpServers`.
    Common,
    Copilot,
    Opencode,
    Vscode,
    Toml,
}

impl Format {
    fn pointer(self) -> String {
        let list = match self {
            Self::Vscode => "servers",
            Self::Opencode => "mcp",
            _ => "mcpServers",
        };
        format!("/{list}/{NAME}")
    }

    /// The entry's arguments, if there is an entry.
    pub fn args(self, text: &str) -> Result<Option<Vec<String>>, Malformed> {
        if self == Self::Toml {
            return toml_entry::args(text);
        }
        let key = if self == Self::Opencode { "command" } else { "args" };
        Ok(Json::new(text).get(&self.pointer())?.map(|entry| {
            entry[key].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
        }))
    }

    /// Further keys that the entry has stay.
    pub fn with_entry(self, text: &str, server: &Server) -> Result<String, Malformed> {
        if self == Self::Toml {
            return toml_entry::edit(text, Some(server));
        }
        let (mut json, entry) = (Json::new(text), self.pointer());
        let at = |key: &str| format!("{entry}/{key}");
        if matches!(self, Self::Copilot | Self::Opencode) {
            json.set(&at("type"), json!("local"))?;
        }
        if self == Self::Opencode {
            let words = std::iter::once(&server.command).chain(&server.args);
            json.set(&at("command"), words.cloned().collect())?;
        } else {
            json.set(&at("command"), json!(server.command))?;
            json.set(&at("args"), json!(server.args))?;
        }
        if self == Self::Copilot && json.get(&at("tools"))?.is_none() {
            json.set(&at("tools"), json!(["*"]))?;
        }
        let env = at(if self == Self::Opencode { "environment" } else { "env" });
        for (name, value) in &server.env {
            json.set(&format!("{env}/{name}"), json!(value))?;
        }
        // Version 0.1.0 wrote this, and VS Code cannot fill it in for a server that belongs to no folder.
        let project = format!("{env}/{PROJECT_VARIABLE}");
        if self == Self::Vscode && json.get(&project)? == Some(json!(OPEN_FOLDER)) {
            json.remove(&project)?;
        }
        Ok(json.into_text())
    }

    pub fn without_entry(self, text: &str) -> Result<String, Malformed> {
        if self == Self::Toml {
            return toml_entry::edit(text, None);
        }
        let mut json = Json::new(text);
        json.remove(&self.pointer())?;
        Ok(json.into_text())
    }
}
