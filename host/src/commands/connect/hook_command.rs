//! The command that a client runs as its hook: written for a shell, and recognised again.

use std::path::Path;

use serde::{Deserialize, Serialize};
use shadowlens_home::Home;

use super::server::{NAME, Server, flag_value};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookCommand {
    pub program: String,
    args: Vec<String>,
    state_folder: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl HookCommand {
    /// The hook judges with the server's component and policy, and records in its state folder.
    pub fn beside(server: &Server, client_name: &str) -> Self {
        let mut args = vec!["hook".to_owned(), client_name.to_owned()];
        for flag in ["--component", "--policy"] {
            if let Some(file) = flag_value(&server.args, flag) {
                args.extend([flag.to_owned(), file.to_owned()]);
            }
        }
        let state_folder = server.env.iter().find(|(name, _)| *name == Home::VARIABLE);
        Self {
            program: server.command.clone(),
            args,
            state_folder: state_folder.map(|(_, folder)| folder.clone()),
        }
    }

    /// It succeeds even when the binary is gone: on a failure, some clients refuse every prompt or tool.
    pub fn line(&self, shell: Shell) -> String {
        let words = std::iter::once(&self.program).chain(&self.args).map(|word| shell.quoted(word));
        let call = Vec::from_iter(words).join(" ");
        let setting =
            self.state_folder.as_ref().map(|folder| format!("{}={}", Home::VARIABLE, shell.quoted(folder)));
        match (shell, setting) {
            (Shell::Posix, None) => format!("{call} || true"),
            (Shell::Posix, Some(setting)) => format!("{setting} {call} || true"),
            (Shell::PowerShell, None) => format!("try {{ & {call} }} catch {{}}; exit 0"),
            (Shell::PowerShell, Some(setting)) => {
                format!("try {{ $env:{setting}; & {call} }} catch {{}}; exit 0")
            }
        }
    }
}

impl Shell {
    fn quoted(self, word: &str) -> String {
        let is_plain = word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter));
        match self {
            Self::Posix if is_plain => word.to_owned(),
            Self::Posix => format!("'{}'", word.replace('\'', r"'\''")),
            Self::PowerShell => format!("'{}'", word.replace('\'', "''")),
        }
    }
}

/// The binary that `line` runs, if it is a hook of ours. A user's script that also calls ours is theirs.
pub fn program_of(line: &str) -> Option<String> {
    let is_preamble = |word: &String| {
        ["try", "{", "&"].contains(&word.as_str())
            || word.trim_start_matches("$env:").starts_with(Home::VARIABLE)
    };
    // PowerShell doubles a quote within quotes.
    let line = if line.starts_with("try {") { line.replace("''", r"'\''") } else { line.to_owned() };
    let words = Vec::from_iter(shlex::split(&line)?.into_iter().skip_while(is_preamble));
    let [program, subcommand, _client, rest @ ..] = &words[..] else { return None };
    let ending =
        Vec::from_iter(rest.chunks(2).skip_while(|pair| pair[0].starts_with("--")).flatten().cloned());
    let does_no_more = ["", "|| true", "} catch {}; exit 0"].contains(&ending.join(" ").as_str());
    let file_name = program.rsplit(['/', '\\']).next()?;
    let is_running = std::env::current_exe().is_ok_and(|running| running == Path::new(program));
    (subcommand == "hook" && does_no_more && (file_name.starts_with(NAME) || is_running))
        .then(|| program.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_for_powershell_is_recognised_again() {
        let command = HookCommand {
            program: r"C:\Jo's Tools\shadowlens.exe".to_owned(),
            args: ["hook", "gemini", "--policy", r"C:\it's.toml"].map(str::to_owned).to_vec(),
            state_folder: Some(r"D:\state".to_owned()),
        };
        let line = command.line(Shell::PowerShell);
        assert_eq!(
            line,
            r"try { $env:SHADOWLENS_HOME='D:\state'; & 'C:\Jo''s Tools\shadowlens.exe' 'hook' 'gemini' '--policy' 'C:\it''s.toml' } catch {}; exit 0"
        );
        assert_eq!(program_of(&line), Some(command.program));
    }
}
