//! `shadowlens connect`: adds the server to a client's configuration.

mod editing;

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
use shadowlens_home::{Home, paths};

use crate::cli::Serving;
use crate::output::say;
use editing::{Format, Server};

#[derive(Args)]
pub struct Options {
    #[arg(value_enum)]
    client: Client,
    /// Print the entry and its file, and change nothing
    #[arg(long)]
    print: bool,
    /// Take the entry out again
    #[arg(long, conflicts_with = "print")]
    remove: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Gemini,
}

impl Client {
    /// The user's own configuration, which holds for every project.
    fn file(self) -> Option<PathBuf> {
        Some(match self {
            Self::ClaudeCode => {
                paths::from_env("CLAUDE_CONFIG_DIR").or_else(paths::user_home)?.join(".claude.json")
            }
            Self::ClaudeDesktop => dirs::config_dir()?.join("Claude/claude_desktop_config.json"),
            Self::Cursor => paths::user_home()?.join(".cursor/mcp.json"),
            Self::Vscode => dirs::config_dir()?.join("Code/User/mcp.json"),
            Self::Codex => paths::from_env("CODEX_HOME")
                .or_else(|| Some(paths::user_home()?.join(".codex")))?
                .join("config.toml"),
            Self::Gemini => {
                paths::from_env("GEMINI_CLI_HOME").or_else(paths::user_home)?.join(".gemini/settings.json")
            }
        })
    }

    fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            Self::Vscode => Format::Json { list: "servers" },
            _ => Format::Json { list: "mcpServers" },
        }
    }

    fn server(self, home: &Home, serving: &Serving) -> Result<Server> {
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).with_context(|| format!("{path:?} is not UTF-8. Rename it."))
        };
        // Claude Desktop works in no project, so there is none to track.
        let mut args = Vec::from_iter((self != Self::ClaudeDesktop).then(|| "--track".to_owned()));
        args.extend(serving.toolsets.iter().flat_map(|all| ["--toolsets".to_owned(), all.join(",")]));
        for (flag, file) in [("--component", &serving.component), ("--policy", &serving.policy)] {
            if let Some(file) = file {
                args.extend([flag.to_owned(), text(&std::path::absolute(paths::expand_home(file))?)?]);
            }
        }
        // A client may start the server without the shell's environment, and an editor starts it in no project.
        let mut env = Vec::new();
        if ["XDG_DATA_HOME", Home::VARIABLE].iter().any(|name| paths::from_env(name).is_some()) {
            env.push((Home::VARIABLE, text(home.dir())?));
        }
        env.extend(
            matches!(self, Self::Cursor | Self::Vscode)
                .then(|| ("CLAUDE_PROJECT_DIR", "${workspaceFolder}".to_owned())),
        );
        Ok(Server { command: text(&program()?)?, args, env })
    }
}

/// As the `PATH` has it, since a link there outlasts an upgrade.
fn program() -> Result<PathBuf> {
    let running = paths::real(&std::env::current_exe()?);
    anyhow::ensure!(
        running.iter().all(|folder| folder != "_npx"),
        "This binary lies in npx's cache, which does not last. Install the package with `npm install -g`, then connect."
    );
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut on_path =
        std::env::split_paths(&folders).map(|folder| folder.join(running.file_name().unwrap_or_default()));
    Ok(on_path.find(|it| it.is_absolute() && paths::real(it) == running).unwrap_or(running))
}

pub async fn connect(
    home: Home,
    serving: &Serving,
    Options { client, print, remove }: Options,
) -> Result<()> {
    // Through any link, which a dotfiles manager may have put there.
    let file = paths::real(&client.file().context("There is no home folder. Set HOME.")?);
    let (shown, server) = (paths::display(&file), client.server(&home, serving)?);
    if !remove {
        // A mistyped toolset would otherwise show only in the client's log.
        crate::tools::Tools::load(home, serving).await?;
    }
    if print {
        crate::output::complain(format!("For {shown}:"));
        return Ok(say(client.format().edit("", Some(&server))?)?);
    }
    let unchanged = |cause: String| {
        anyhow!(
            "Cannot edit {shown}: {}. It was left as it is. Mend it, or add what --print shows.",
            cause.trim_end_matches(['.', '\n'])
        )
    };
    let before = match fs::read_to_string(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound && !file.is_symlink() => String::new(),
        read => read.map_err(|error| unchanged(error.to_string()))?,
    };
    let after = client
        .format()
        .edit(&before, (!remove).then_some(&server))
        .map_err(|error| unchanged(error.to_string()))?;
    if after != before {
        replace(&file, &after).map_err(|error| unchanged(error.to_string()))?;
    }
    Ok(say(match (remove, after == before) {
        (true, true) => format!("{shown} has no entry for Shadowlens."),
        (true, false) => format!(
            "Removed Shadowlens from {shown}. Snapshots are still taken of tracked projects; `shadowlens untrack` ends that."
        ),
        (false, true) => format!("{shown} has Shadowlens already."),
        (false, false) if client == Client::ClaudeDesktop => format!(
            "Added Shadowlens to {shown}. Run `shadowlens track` in each project, and restart the client."
        ),
        (false, false) => format!(
            "Added Shadowlens to {shown}. Restart the client; it then tracks the project that it works in."
        ),
    })?)
}

/// In one step, and with the permissions that the file had.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    file.metadata().map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    new.as_file().sync_all()?;
    new.persist(file).map(drop).map_err(Into::into)
}
