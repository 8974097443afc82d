//! Turns, through the real hook with payloads in each client's shape.

mod blaming;
mod clients;
mod commenting;
mod counting;
mod reverting;
mod speaking;
mod walking;

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Project, World};

/// Snapshots are taken only when a hook or a command asks.
fn shop(files: &[(&str, &str)]) -> (World, Project) {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600\n");
    let project = world.tracked("shop", files);
    world.cwd = project.root.clone();
    (world, project)
}

/// What the hook printed. It must have exited with 0.
#[track_caller]
fn run_hook(world: &World, arguments: &[&str], input: &[u8]) -> String {
    let mut command = world.command(&[&["hook"], arguments].concat());
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = hook.stdin.take().unwrap().write_all(input);
    let output = hook.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0));
    String::from_utf8(output.stdout).unwrap()
}

/// A busy machine must not make an event late.
#[track_caller]
fn hook(world: &World, client: &str, payload: &Value) -> String {
    run_hook(world, &[client, "--within", "120"], payload.to_string().as_bytes())
}

/// One conversation of a client that speaks as Claude Code does.
struct Assistant<'a> {
    world: &'a World,
    project: &'a Project,
    client: &'a str,
    session: &'a str,
}

impl<'a> Assistant<'a> {
    fn new(world: &'a World, project: &'a Project) -> Self {
        Self { world, project, client: "claude-code", session: "one" }
    }

    fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.session.into();
        fields["cwd"] = self.project.path().into();
        fields
    }

    fn send(&self, event: &str, fields: Value) -> String {
        hook(self.world, self.client, &self.payload(event, fields))
    }

    #[track_caller]
    fn tell(&self, event: &str, fields: Value) {
        assert_eq!(self.send(event, fields), "");
    }

    fn prompt(&self, text: &str) {
        self.tell("UserPromptSubmit", json!({ "prompt": text, "prompt_id": text }));
    }

    fn edit(&self, file: &str, content: impl AsRef<[u8]>) {
        self.project.write(file, content);
        self.tell(
            "PostToolUse",
            json!({ "tool_name": "Write", "tool_input": { "file_path": self.project.root.join(file) } }),
        );
    }

    fn shell(&self, command: &str) {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        self.tell("PreToolUse", call.clone());
        let mut shell = std::process::Command::new("sh");
        let identity = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
        shell.env("HOME", &self.world.home).envs(identity.map(|name| (name, "test@example.com")));
        assert!(shell.args(["-c", command]).current_dir(&self.project.root).status().unwrap().success());
        self.tell("PostToolUse", call);
    }

    fn stop(&self) -> String {
        self.send("Stop", json!({ "stop_hook_active": false }))
    }

    fn turn(&self, prompt: &str, files: &[(&str, &str)]) {
        self.prompt(prompt);
        files.iter().for_each(|(file, content)| self.edit(file, content));
        self.stop();
    }
}

/// Oldest first, each as `ID CLIENT PROMPT: FILES`, with what is shared or uncertain.
fn turns(world: &World) -> Vec<String> {
    let listed = world.run(&["turns", "--json"]).json();
    let names =
        |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().filter_map(Value::as_str)).join(" ");
    let describe = |turn: &Value| {
        let (client, prompt) = (turn["client"].as_str().unwrap(), turn["prompt"].as_str().unwrap_or("-"));
        let shared = Some(names(&turn["shared"])).filter(|files| !files.is_empty());
        let shared = shared.map(|files| format!(" (shared: {files})")).unwrap_or_default();
        let doubt = turn["uncertain"].as_str().map(|doubt| format!(" ({doubt})")).unwrap_or_default();
        format!("{} {client} {prompt}: {}{shared}{doubt}", turn["id"], names(&turn["files"]))
    };
    listed["turns"].as_array().unwrap().iter().rev().map(describe).collect()
}

/// Without what differs from run to run.
fn steady(text: &str) -> String {
    let text = regex::Regex::new(r"\b[0-9a-f]{8,12}\b").unwrap().replace_all(text, "HASH").into_owned();
    regex::Regex::new(r"\d+ (second|minute)s? ago *").unwrap().replace_all(&text, "AGO ").into_owned()
}
