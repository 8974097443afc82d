//! Reads what each client sends its hooks, into one kind of event.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Deserialize;
use shadowlens_api::turns::{Action, STOP_MESSAGE_OPENING};
use shadowlens_platform::from_editor;

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    Vscode,
    Cursor,
    Opencode,
    /// Tell it from the payload
    Auto,
}

impl Client {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

const SHELL_TOOLS: [&str; 6] =
    ["bash", "powershell", "shell", "run_shell_command", "run_in_terminal", "exec_command"];
/// A tool whose name has one of these words changes the files that it names.
const EDIT_WORDS: [&str; 7] = ["write", "edit", "patch", "replace", "create", "delete", "insert"];
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
/// How Claude tells itself that a background task has ended.
const TASK_NOTICE: &str = "<task-notification>";

/// Every field that some client sends and we use.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    #[serde(alias = "hookEventName")]
    hook_event_name: String,
    #[serde(alias = "sessionId")]
    session_id: Option<String>,
    conversation_id: Option<String>,
    agent_id: Option<String>,
    parent_agent_id: Option<String>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    generation_id: Option<String>,
    cwd: Option<String>,
    workspace_roots: Option<Vec<String>>,
    prompt: Option<String>,
    tool_name: Option<String>,
    tool_input: Lenient<ToolInput>,
    stop_hook_active: Option<bool>,
    transcript_path: Option<String>,
    // Cursor's.
    cursor_version: Option<String>,
    command: Option<String>,
    file_path: Option<String>,
    status: Lenient<String>,
    // Of the opencode plugin.
    directory: Option<String>,
    input: Lenient<OpencodeInput>,
    output: Lenient<OpencodeOutput>,
}

/// A field that other tools and events give another shape.
#[derive(Default, Deserialize)]
#[serde(untagged)]
enum Lenient<T> {
    Known(T),
    Other(serde::de::IgnoredAny),
    #[default]
    Absent,
}

impl<T> Lenient<T> {
    fn get(&self) -> Option<&T> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    /// A shell command, or the text of a patch.
    #[serde(alias = "cmd", alias = "patchText", alias = "input")]
    command: Lenient<String>,
    #[serde(alias = "filePath", alias = "path", alias = "notebook_path")]
    file_path: Option<String>,
    replacements: Vec<ToolInput>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OpencodeInput {
    #[serde(rename = "sessionID")]
    session: Option<String>,
    tool: Option<String>,
    args: Lenient<ToolInput>,
    event: OpencodeEvent,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OpencodeEvent {
    properties: OpencodeSession,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OpencodeSession {
    #[serde(rename = "sessionID", alias = "id")]
    session: Option<String>,
    #[serde(rename = "parentID")]
    parent: Option<String>,
    info: Option<Box<OpencodeSession>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OpencodeOutput {
    args: Lenient<ToolInput>,
    parts: Vec<OpencodePart>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OpencodePart {
    text: Option<String>,
    /// The client added it, as it does the content of a file that is mentioned.
    synthetic: bool,
}

impl Payload {
    /// Some clients run the hooks that were set up for another.
    pub fn client(&self, named: Client) -> Client {
        let is_copilots =
            || std::env::var_os("COPILOT_CLI").is_some() || std::env::var_os("COPILOT_PROJECT_DIR").is_some();
        let transcript_in = |folder| self.transcript_path.as_ref().is_some_and(|path| path.contains(folder));
        match named {
            _ if self.cursor_version.is_some() => Client::Cursor,
            Client::Copilot | Client::ClaudeCode | Client::Auto if transcript_in("workspaceStorage") => {
                Client::Vscode
            }
            Client::Auto if self.hook_event_name.contains('.') => Client::Opencode,
            Client::Auto
                if self.hook_event_name.starts_with("Before")
                    || self.hook_event_name.starts_with("After")
                    || transcript_in(".gemini") =>
            {
                Client::Gemini
            }
            Client::Auto if self.turn_id.is_some() || transcript_in(".codex") => Client::Codex,
            Client::Auto | Client::ClaudeCode | Client::Vscode
                if self.prompt_id.is_none() && is_copilots() =>
            {
                Client::Copilot
            }
            Client::Auto => Client::ClaudeCode,
            named => named,
        }
    }

    /// Where the assistant works now, and the folder that the client was opened in if it tells.
    pub fn folders(&self) -> (Option<PathBuf>, Option<PathBuf>) {
        let given = |folder: Option<&String>| {
            folder.filter(|folder| !folder.is_empty()).map(|it| from_editor(it).to_owned())
        };
        let opened = given(self.workspace_roots.iter().flatten().next()).or(given(self.directory.as_ref()));
        (given(self.cwd.as_ref()).or(opened.clone()), opened)
    }

    fn opencode_session(&self) -> Option<&OpencodeSession> {
        self.input.get().map(|input| &input.event.properties)
    }

    pub fn conversation(&self) -> String {
        let of_opencode = || {
            let event = self.opencode_session()?;
            let named = self.input.get()?.session.as_ref().or(event.session.as_ref());
            named.or_else(|| event.info.as_ref()?.session.as_ref())
        };
        let ids = [&self.parent_agent_id, &self.conversation_id, &self.session_id];
        ids.into_iter().flatten().next().or_else(of_opencode).cloned().unwrap_or_default()
    }

    /// `None` for an event that changes nothing about a turn. Relative paths start at `cwd`.
    pub fn action(&self, cwd: &Path) -> Option<Action> {
        let is_subagent = self.agent_id.is_some();
        let command = || self.command.clone().unwrap_or_default();
        Some(match self.hook_event_name.to_lowercase().as_str() {
            "sessionstart" | "session.created" => Action::Start {
                parent: self.opencode_session().and_then(|event| event.info.as_ref()?.parent.clone()),
            },
            "pretooluse" | "beforetool" | "tool.execute.before" => {
                Action::BeforeCommand { command: self.shell_command()? }
            }
            "posttooluse" | "posttoolusefailure" | "aftertool" | "tool.execute.after" => {
                match self.shell_command() {
                    Some(command) => Action::AfterCommand { command },
                    None => Action::AfterEdit { paths: self.edited_paths(cwd)? },
                }
            }
            "beforeshellexecution" => Action::BeforeCommand { command: command() },
            "aftershellexecution" => Action::AfterCommand { command: command() },
            "afterfileedit" => Action::AfterEdit { paths: vec![absolute(cwd, self.file_path.as_ref()?)] },
            _ if is_subagent => return None,
            "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" | "chat.message" => self.prompt(),
            "stop" if self.status.get().is_some_and(|status| status != "completed") => Action::Interrupt,
            "stop" | "afteragent" | "session.idle" => {
                Action::Stop { is_repeat: self.stop_hook_active == Some(true) }
            }
            "stopfailure" | "interrupt" | "session.error" => Action::Interrupt,
            "sessionend" => Action::End,
            _ => return None,
        })
    }

    fn prompt(&self) -> Action {
        let parts =
            self.output.get().into_iter().flat_map(|output| &output.parts).filter(|part| !part.synthetic);
        let text = self
            .prompt
            .clone()
            .unwrap_or_else(|| Vec::from_iter(parts.filter_map(|part| part.text.as_deref())).join("\n"));
        if text.trim_start().starts_with(STOP_MESSAGE_OPENING) {
            return Action::Resume;
        } else if text.trim_start().starts_with(TASK_NOTICE) {
            return Action::Notice;
        }
        let key = [&self.prompt_id, &self.turn_id, &self.generation_id].into_iter().flatten().next().cloned();
        Action::Prompt { text, key }
    }

    fn tool(&self) -> Option<(String, Option<&ToolInput>)> {
        let name = self.tool_name.as_ref().or_else(|| self.input.get()?.tool.as_ref())?;
        let input = self
            .tool_input
            .get()
            .or_else(|| self.output.get()?.args.get())
            .or_else(|| self.input.get()?.args.get());
        Some((name.to_lowercase(), input))
    }

    fn shell_command(&self) -> Option<String> {
        let (_, input) = self.tool().filter(|(name, _)| SHELL_TOOLS.contains(&name.as_str()))?;
        Some(input.and_then(|input| input.command.get()).cloned().unwrap_or_default())
    }

    fn edited_paths(&self, cwd: &Path) -> Option<Vec<String>> {
        let (_, input) = self.tool().filter(|(name, _)| EDIT_WORDS.iter().any(|word| name.contains(word)))?;
        let input = input?;
        let named =
            [input].into_iter().chain(&input.replacements).filter_map(|edit| edit.file_path.as_deref());
        let patch = input.command.get().into_iter().flat_map(|patch| patch.lines());
        let patched =
            patch.filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)));
        let paths = Vec::from_iter(named.chain(patched.map(str::trim)).map(|path| absolute(cwd, path)));
        Some(paths).filter(|paths| !paths.is_empty())
    }
}

fn absolute(cwd: &Path, path: &str) -> String {
    shadowlens_home::paths::real(&cwd.join(from_editor(path))).to_string_lossy().into_owned()
}
