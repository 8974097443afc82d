//! Puts our hooks among the user's own, and takes them out again.

use serde_json::{Value, json};

use super::Malformed;
use super::client::Client;
use super::events::{self, Event};
use super::hook_command::{self, HookCommand, Shell};
use super::json::Json;

const TIMEOUT_SECONDS: u32 = 10;
/// A client waits this long at most for a hook that runs as it exits or is interrupted.
const PARTING_TIMEOUT_SECONDS: u32 = 3;
const OPENCODE_PLUGIN: &str = include_str!("opencode.js");
const OPENCODE_COMMAND: &str = "const hook = ";

pub fn with_hooks(client: Client, text: &str, command: &HookCommand) -> Result<String, Malformed> {
    if client == Client::Opencode {
        if !text.is_empty() && program(client, text)?.is_none() {
            return Err(Malformed::NotOurs);
        }
        let filled = format!("{OPENCODE_COMMAND}{}", serde_json::to_string(command)?);
        return Ok(OPENCODE_PLUGIN.replacen(&format!("{OPENCODE_COMMAND}{{}}"), &filled, 1));
    }
    // On Windows, Claude Code runs hooks in Git Bash.
    let shell = if cfg!(windows) && client != Client::ClaudeCode { Shell::PowerShell } else { Shell::Posix };
    let (mut json, line) = (Json::new(text), command.line(shell));
    if is_flat(client) && json.get("/version")?.is_none() {
        json.set("/version", json!(1))?;
    }
    for event in events::of(client) {
        let list = format!("/hooks/{}", event.name);
        let entry = entry(client, event, &line);
        // Codex remembers approval by position, so ours keeps its place and a new one goes last.
        match ours_in(&json, &list)?.first() {
            Some(known) if known.is_whole_entry => json.set(&known.pointer, entry)?,
            Some(known) => json.set(&format!("{}/command", known.pointer), json!(line))?,
            None => json.push(&list, entry)?,
        }
    }
    Ok(json.into_text())
}

pub fn without_hooks(client: Client, text: &str) -> Result<String, Malformed> {
    if client == Client::Opencode {
        return Ok(if program(client, text)?.is_some() { String::new() } else { text.to_owned() });
    }
    let mut json = Json::new(text);
    for hook in ours(&json)?.iter().rev() {
        json.remove(&hook.pointer)?;
    }
    Ok(json.into_text())
}

/// The binary that our hooks in `text` run, if it has any.
pub fn program(client: Client, text: &str) -> Result<Option<String>, Malformed> {
    if client == Client::Opencode {
        let command = text.lines().find_map(|line| line.strip_prefix(OPENCODE_COMMAND));
        let command = command.and_then(|json| serde_json::from_str::<HookCommand>(json).ok());
        return Ok(command.map(|command| command.program));
    }
    Ok(ours(&Json::new(text))?.pop().map(|hook| hook.program))
}

/// Such a file has a version, and lists an event's hooks with no groups around them.
fn is_flat(client: Client) -> bool {
    matches!(client, Client::Copilot | Client::Vscode | Client::Cursor)
}

fn entry(client: Client, event: &Event, line: &str) -> Value {
    let timeout = match (client, event.name) {
        (Client::Gemini, _) => TIMEOUT_SECONDS * 1000,
        (_, "SessionEnd" | "Interrupt") => PARTING_TIMEOUT_SECONDS,
        _ => TIMEOUT_SECONDS,
    };
    let hook = json!({ "type": "command", "command": line, "timeout": timeout });
    let mut entry = match client {
        Client::Cursor => json!({ "command": line, "timeout": timeout }),
        _ if is_flat(client) => hook,
        _ => json!({ "hooks": [hook] }),
    };
    if let Some(matcher) = event.matcher {
        entry["matcher"] = json!(matcher);
    }
    entry
}

struct OurHook {
    pointer: String,
    program: String,
    /// False where the user has it in one group with hooks of their own.
    is_whole_entry: bool,
}

fn ours(json: &Json) -> Result<Vec<OurHook>, Malformed> {
    let Some(Value::Object(events)) = json.get("/hooks")? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for event in events.keys() {
        found.extend(ours_in(json, &format!("/hooks/{event}"))?);
    }
    Ok(found)
}

fn ours_in(json: &Json, list: &str) -> Result<Vec<OurHook>, Malformed> {
    let Some(Value::Array(entries)) = json.get(list)? else { return Ok(Vec::new()) };
    let mut found = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        let group = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
        let is_whole_entry = group.len() == 1;
        for (index, hook) in group.iter().enumerate() {
            let Some(program) = hook["command"].as_str().and_then(hook_command::program_of) else { continue };
            let within = if is_whole_entry { String::new() } else { format!("/hooks/{index}") };
            found.push(OurHook { pointer: format!("{list}/{position}{within}"), program, is_whole_entry });
        }
    }
    Ok(found)
}
