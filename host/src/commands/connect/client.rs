//! The clients that `connect` knows, and where each keeps the user's own configuration.

use std::fs;
use std::path::PathBuf;

use clap::ValueEnum;
use shadowlens_home::paths;

use super::server::Format;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Gemini,
    Copilot,
    Opencode,
}

impl Client {
    /// As it is typed, here and after `shadowlens hook`.
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    fn folder(self) -> Option<PathBuf> {
        let in_home = |name: &str| Some(paths::user_home()?.join(name));
        match self {
            Self::ClaudeCode => paths::from_env("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
            Self::ClaudeDesktop => claude_desktop_folder(),
            Self::Cursor => in_home(".cursor"),
            Self::Vscode => Some(dirs::config_dir()?.join("Code/User")),
            Self::Codex => paths::from_env("CODEX_HOME").or_else(|| in_home(".codex")),
            Self::Gemini => {
                Some(paths::from_env("GEMINI_CLI_HOME").or_else(paths::user_home)?.join(".gemini"))
            }
            Self::Copilot => paths::from_env("COPILOT_HOME").or_else(|| in_home(".copilot")),
            Self::Opencode => {
                Some(paths::from_env("XDG_CONFIG_HOME").or_else(|| in_home(".config"))?.join("opencode"))
            }
        }
    }

    pub fn server_file(self) -> Option<PathBuf> {
        let folder = self.folder()?;
        Some(match self {
            Self::ClaudeCode => {
                paths::from_env("CLAUDE_CONFIG_DIR").or_else(paths::user_home)?.join(".claude.json")
            }
            Self::ClaudeDesktop => folder.join("claude_desktop_config.json"),
            Self::Cursor | Self::Vscode => folder.join("mcp.json"),
            Self::Codex => folder.join("config.toml"),
            Self::Gemini => folder.join("settings.json"),
            Self::Copilot => folder.join("mcp-config.json"),
            Self::Opencode => ["opencode.json", "opencode.jsonc"]
                .map(|name| folder.join(name))
                .into_iter()
                .find(|file| file.exists())
                .unwrap_or_else(|| folder.join("opencode.json")),
        })
    }

    /// `None` for a client without hooks.
    pub fn hooks_file(self) -> Option<PathBuf> {
        let name = match self {
            Self::ClaudeDesktop => return None,
            Self::Vscode => return Some(paths::user_home()?.join(".copilot/hooks/shadowlens.json")),
            Self::ClaudeCode | Self::Gemini => "settings.json",
            Self::Cursor | Self::Codex => "hooks.json",
            Self::Copilot => "hooks/shadowlens.json",
            Self::Opencode => "plugins/shadowlens.js",
        };
        Some(self.folder()?.join(name))
    }

    /// Another client that has the server, and runs the same file of hooks.
    pub fn hooks_shared_with(self) -> Option<Self> {
        let other = match self {
            Self::Copilot => Self::Vscode,
            Self::Vscode => Self::Copilot,
            _ => return None,
        };
        (other.hooks_file() == self.hooks_file() && other.has_server()).then_some(other)
    }

    pub fn has_server(self) -> bool {
        let text = self.server_file().and_then(|file| fs::read_to_string(file).ok());
        text.is_some_and(|text| matches!(self.format().args(&text), Ok(Some(_))))
    }

    pub fn format(self) -> Format {
        match self {
            Self::Codex => Format::Toml,
            Self::Vscode => Format::Vscode,
            Self::Copilot => Format::Copilot,
            Self::Opencode => Format::Opencode,
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Cursor | Self::Gemini => Format::Common,
        }
    }

    /// What only the user can do to let the hooks run.
    pub fn approval(self) -> Option<&'static str> {
        match self {
            Self::Codex => Some("Codex skips hooks until you approve them: type /hooks in it."),
            Self::ClaudeCode => Some("Claude Code runs hooks only in folders that you have trusted."),
            Self::Gemini => Some("Gemini CLI runs hooks only in folders that you have trusted."),
            _ => None,
        }
    }
}

/// Installed as an MSIX package on Windows, it reads a private copy of the usual folder.
fn claude_desktop_folder() -> Option<PathBuf> {
    let packages = dirs::data_local_dir().and_then(|local| fs::read_dir(local.join("Packages")).ok());
    let private_copies = (packages.into_iter().flatten().flatten())
        .filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"))
        .map(|package| package.path().join("LocalCache/Roaming/Claude"));
    private_copies.max_by_key(|folder| folder.exists()).or_else(|| Some(dirs::config_dir()?.join("Claude")))
}
