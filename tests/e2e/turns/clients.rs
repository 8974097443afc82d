//! Each client's own payloads give the same turn.

use std::fs;

use serde_json::{Value, json};

use super::{hook, run_hook, shop, turns};

/// A prompt, a command that removes `old.txt`, an edit of `a.txt`, and a stop.
fn events(client: &str, root: &str) -> [Value; 5] {
    let (file, command) = (format!("{root}/a.txt"), json!({ "command": "rm old.txt" }));
    let common = |event: &str, mut fields: Value| {
        fields["hook_event_name"] = event.into();
        match client {
            "cursor" => fields.as_object_mut().unwrap().extend(
                [
                    ("conversation_id", json!("c")),
                    ("workspace_roots", json!([root])),
                    ("cursor_version", json!("2.0")),
                ]
                .map(|(key, value)| (key.to_owned(), value)),
            ),
            "opencode" => fields["directory"] = root.into(),
            _ => (fields["session_id"], fields["cwd"]) = ("s".into(), root.into()),
        }
        fields
    };
    let with_tools = |[prompt, before, after, stop]: [&str; 4], shell: &str, editor: &str, edit: Value| {
        [
            common(prompt, json!({ "prompt": "Go" })),
            common(before, json!({ "tool_name": shell, "tool_input": command })),
            common(after, json!({ "tool_name": shell, "tool_input": command })),
            common(after, json!({ "tool_name": editor, "tool_input": edit })),
            common(stop, json!({})),
        ]
    };
    let usual = ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];
    match client {
        "claude-code" => with_tools(usual, "Bash", "Edit", json!({ "file_path": file })),
        "codex" => with_tools(
            usual,
            "Bash",
            "apply_patch",
            json!({ "command": "*** Begin Patch\n*** Update File: a.txt\n" }),
        ),
        "copilot" => with_tools(usual, "Bash", "Edit", json!({ "path": file })),
        "vscode" => {
            with_tools(usual, "run_in_terminal", "replace_string_in_file", json!({ "filePath": file }))
        }
        "gemini" => {
            let names = ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"];
            with_tools(names, "run_shell_command", "replace", json!({ "file_path": "a.txt" }))
        }
        "cursor" => [
            common("beforeSubmitPrompt", json!({ "prompt": "Go", "generation_id": "g" })),
            common("beforeShellExecution", json!({ "command": "rm old.txt", "cwd": "" })),
            common("afterShellExecution", command.clone()),
            common("afterFileEdit", json!({ "file_path": file })),
            common("stop", json!({ "status": "completed", "loop_count": 0 })),
        ],
        _ => [
            common(
                "chat.message",
                json!({ "input": { "sessionID": "s" }, "output": { "parts": [{ "text": "Go" }] } }),
            ),
            common(
                "tool.execute.before",
                json!({ "input": { "sessionID": "s", "tool": "bash" }, "output": { "args": command } }),
            ),
            common(
                "tool.execute.after",
                json!({ "input": { "sessionID": "s", "tool": "bash", "args": command } }),
            ),
            common(
                "tool.execute.after",
                json!({ "input": { "sessionID": "s", "tool": "edit", "args": { "filePath": file } } }),
            ),
            common("session.idle", json!({ "input": { "event": { "properties": { "sessionID": "s" } } } })),
        ],
    }
}

#[test]
fn each_client_gives_the_same_turn() {
    for client in ["claude-code", "codex", "gemini", "copilot", "vscode", "cursor", "opencode"] {
        let (mut world, project) = shop(&[("a.txt", "a\n"), ("old.txt", "old\n")]);
        world.cwd = world.home.clone();
        let [prompt, before, after, edited, stop] = events(client, project.path());
        let with_mark = [b"\xef\xbb\xbf", prompt.to_string().as_bytes()].concat();
        let mut printed = run_hook(&world, &[client, "--within", "120"], &with_mark);
        printed += &hook(&world, client, &before);
        fs::remove_file(project.root.join("old.txt")).unwrap();
        printed += &hook(&world, client, &after);
        project.write("a.txt", "b\n");
        printed += &(hook(&world, client, &edited) + &hook(&world, client, &stop));
        assert_eq!(printed, "");

        world.cwd = project.root.clone();
        assert_eq!(turns(&world), [format!("1 {client} Go: a.txt old.txt")]);
        assert_eq!(world.run(&["turns", "--json"]).json()["turns"][0]["commands"], json!(["rm old.txt"]));
    }
}
