//! The events that each client's hook listens to.

use super::client::Client;

pub struct Event {
    pub name: &'static str,
    /// Keeps tools that only read from starting a process.
    pub matcher: Option<&'static str>,
}

const fn always(name: &'static str) -> Event {
    Event { name, matcher: None }
}

const fn for_tools(name: &'static str, matcher: &'static str) -> Event {
    Event { name, matcher: Some(matcher) }
}

const CLAUDE_CODE: &[Event] = &[
    always("SessionStart"),
    always("UserPromptSubmit"),
    for_tools("PreToolUse", "Bash|PowerShell"),
    for_tools("PostToolUse", "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit"),
    for_tools("PostToolUseFailure", "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit"),
    always("Stop"),
    always("StopFailure"),
    always("SessionEnd"),
];

const CODEX: &[Event] = &[
    always("SessionStart"),
    always("UserPromptSubmit"),
    for_tools("PreToolUse", "Bash"),
    for_tools("PostToolUse", "Bash|apply_patch"),
    always("Stop"),
    always("Interrupt"),
    always("SessionEnd"),
];

const GEMINI: &[Event] = &[
    always("SessionStart"),
    always("BeforeAgent"),
    for_tools("BeforeTool", "^run_shell_command$"),
    for_tools("AfterTool", "^(run_shell_command|write_file|replace)$"),
    always("AfterAgent"),
    always("SessionEnd"),
];

/// VS Code reads the same file, and ignores matchers.
const COPILOT: &[Event] = &[
    always("SessionStart"),
    always("UserPromptSubmit"),
    for_tools("PreToolUse", "Bash|PowerShell"),
    for_tools("PostToolUse", "Bash|PowerShell|Write|Edit|apply_patch"),
    always("Stop"),
    always("SessionEnd"),
];

const CURSOR: &[Event] = &[
    always("sessionStart"),
    always("beforeSubmitPrompt"),
    always("beforeShellExecution"),
    always("afterShellExecution"),
    always("afterFileEdit"),
    always("stop"),
    always("sessionEnd"),
];

pub fn of(client: Client) -> &'static [Event] {
    match client {
        Client::ClaudeCode => CLAUDE_CODE,
        Client::Codex => CODEX,
        Client::Gemini => GEMINI,
        Client::Copilot | Client::Vscode => COPILOT,
        Client::Cursor => CURSOR,
        // opencode's are in its plugin.
        Client::ClaudeDesktop | Client::Opencode => &[],
    }
}
