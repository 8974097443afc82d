//! Memory in the answers of other tools, and the spellings that all tools share.

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, pluck};

const MODELS: &str = "class Item:\n    def save(self):\n        return 1\n\ndef other():\n    return 1\n";

fn start(world: &World) -> (Project, Client) {
    let files =
        [("app/models.py", MODELS), ("client/types.ts", "export type A = 1\n"), ("lib/models.py", MODELS)];
    let (project, mut client) =
        (world.tracked("shop", &files), world.serve_with(&["--toolsets", "core,memory,inspect"]));
    for entry in [
        json!({ "kind": "learning", "type": "constraint", "severity": "critical", "trigger": "Editing the client", "action": "Run the generator", "files": ["client"] }),
        json!({ "kind": "attempt", "solution": "Autogenerate for renaming a column", "result": "It drops data", "result_class": "failed", "symbols": [{ "name": "Item", "file": "app/models.py" }] }),
        json!({ "kind": "learning", "type": "preference", "trigger": "Always", "action": "Use tabs" }),
        json!({ "kind": "fact", "key": "region", "value": "Frankfurt" }),
    ] {
        client.call("remember", entry).ok();
    }
    (project, client)
}

/// Without their ids.
fn remembered(answer: &Value) -> Vec<String> {
    let entries = answer["memory"]["items"].as_array().into_iter().flatten();
    entries.map(|entry| entry.as_str().unwrap().split_once(' ').unwrap().1.to_owned()).collect()
}

#[test]
fn entries_come_once_with_the_code_that_they_are_about() {
    let world = World::new();
    let (project, mut client) = start(&world);
    let attempt =
        [r#"(failed attempt): solution "Autogenerate for renaming a column", result "It drops data""#];
    let mut context =
        |symbol| remembered(&client.call("get_code_context", json!({ "symbol": symbol })).ok().structured);
    assert_eq!(context("app/models.py#other"), [""; 0]);
    assert_eq!(context("app/models.py#Item.save"), attempt);
    assert_eq!(context("app/models.py#Item"), [""; 0]);

    let mut save = |file, text: &str| {
        project.write(file, text);
        remembered(&client.call("checkpoint", json!({ "title": "Edit" })).ok().structured)
    };
    assert_eq!(save("app/models.py", &format!("{MODELS}    # More.\nlimit = 2\n")), [""; 0]);
    assert_eq!(save("app/models.py", &MODELS.replacen("1", "2", 1)), attempt);
    assert_eq!(
        save("client/types.ts", "export type A = 2\n"),
        [r#"(critical constraint): trigger "Editing the client", action "Run the generator""#]
    );
    assert_eq!(save("client/types.ts", "export type A = 3\n"), [""; 0]);
}

#[test]
fn recall_falls_back_to_any_word_and_a_briefing_keeps_to_its_task() {
    let world = World::new();
    let (_project, mut client) = start(&world);
    let found = client.call("recall", json!({ "query": "how do I rename a column" })).ok().structured;
    assert_eq!(
        (pluck(&found["entries"]["items"], "/kind"), &found["any_word"]),
        (json!(["attempt"]), &json!(true))
    );

    let mut brief = |arguments| {
        let answer = client.call("brief", arguments).ok().structured;
        json!([
            pluck(&answer["learnings"]["items"], "/action"),
            answer["failed_attempts"]["total"],
            answer["facts"]["total"],
            answer["unrelated"]
        ])
    };
    let standing = json!(["Run the generator", "Use tabs"]);
    assert_eq!(brief(json!({ "task": "Rename a column" })), json!([standing, 1, 1, null]));
    assert_eq!(brief(json!({ "task": "Paint the logo" })), json!([standing, 0, 1, 1]));
    assert_eq!(brief(json!({})), json!([standing, 1, 1, null]));
}

#[test]
fn every_tool_takes_a_symbol_in_every_spelling() {
    let world = World::new();
    let (_project, mut client) = start(&world);
    for spelling in [
        json!({ "symbol": "lib/models.py#Item.save" }),
        json!({ "symbols": ["lib/models.py::Item.save"] }),
        json!({ "symbols": [{ "name": "Item.save", "file": "lib/models.py" }] }),
        json!({ "symbol": "Item.save (lib/models.py:2)" }),
        json!({ "symbols": "Item.save in lib/models.py" }),
    ] {
        for (tool, mut arguments, pointer) in [
            ("get_code_context", json!({}), "/context/targets/0/symbol/file"),
            ("get_history", json!({}), "/entries/0/file"),
            ("files", json!({ "action": "read" }), "/excerpt/file"),
            ("search", json!({ "kind": "definitions" }), "/matches/items/0/file"),
            ("remember", json!({ "kind": "fact", "key": "a", "value": "b" }), "/entry/code/0/file"),
        ] {
            arguments.as_object_mut().unwrap().extend(spelling.as_object().unwrap().clone());
            let answer = client.call(tool, arguments).ok().structured;
            assert_eq!(answer.pointer(pointer), Some(&json!("lib/models.py")), "{tool} {spelling} {answer}");
        }
    }
    assert_contains(
        &client.call("get_code_context", json!({ "names": ["Item"] })).error(),
        "not 0. Ignored, since the tool has no such argument: \"names\". It takes files, symbols, limit, offset, repo.",
    );
}
