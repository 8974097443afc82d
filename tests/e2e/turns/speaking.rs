//! The stop hook speaks once, and only when it is sure.

use serde_json::{Value, json};

use super::{Assistant, shop, turns};

const SHOP: &[(&str, &str)] = &[
    ("db/store.py", "def save(item):\n    return item\n"),
    ("cart.py", "from db.store import save\n\ndef add(item):\n    return save(item)\n"),
    ("ui/view.py", "def show():\n    return 1\n"),
    (".shadowgit-rules", "ui never depends on db because it has no connection\n"),
];

fn reason(printed: &str) -> String {
    let answer: Value = serde_json::from_str(printed).unwrap();
    assert_eq!(answer, json!({ "decision": "block", "reason": answer["reason"] }));
    answer["reason"].as_str().unwrap().to_owned()
}

#[test]
fn a_certain_break_is_told_once_and_its_mending_is_the_same_turn() {
    let (world, project) = shop(SHOP);
    let gemini = Assistant::new(&world, &project);
    gemini.tell("UserPromptSubmit", json!({ "prompt": "Rename save" }));
    gemini.edit("db/store.py", "def keep(item):\n    return item\n");
    let told = reason(&gemini.stop());
    insta::assert_snapshot!(told, @r"
    Shadowlens: this turn left the following broken. Mend it, or tell the user why it should stay.
    cart.py:1: save was renamed to keep in db/store.py
    cart.py:4: save was renamed to keep in db/store.py
    ");
    assert_eq!(gemini.stop(), "");
    gemini.tell("UserPromptSubmit", json!({ "prompt": told }));
    gemini.edit("notes.txt", "Not mended.\n");
    gemini.tell("Stop", json!({ "stop_hook_active": true }));
    assert_eq!(turns(&world), ["1 claude-code Rename save: db/store.py notes.txt"]);
    let rows = world.run(&["log", "--json"]).json()["snapshots"].as_array().unwrap().clone();
    let stops = rows.iter().filter(|row| row["kind"] == "checkpoint");
    assert_eq!(Vec::from_iter(stops.map(|row| &row["turn"]["id"])), [1, 1]);
    let shown = world.run(&["show", "turn 1", "--json"]).json();
    assert_eq!(shown["diff"]["files"]["total"], 2);
    assert_eq!(
        world.run(&["lens", "--head", "turn 1", "--json"]).json()["range"]["base"],
        shown["diff"]["from"]["snapshot"]
    );

    // What an earlier turn broke is not told again.
    gemini.prompt("Say more");
    gemini.edit("ui/view.py", "def show():\n    return 2\n");
    assert_eq!(gemini.stop(), "");
}

#[test]
fn a_newly_broken_rule_is_told_unless_the_setting_is_off() {
    let (world, project) = shop(SHOP);
    let claude = Assistant::new(&world, &project);
    claude.prompt("Save from the view");
    claude.edit("ui/view.py", "from db.store import save\n\ndef show():\n    return save(1)\n");
    insta::assert_snapshot!(reason(&claude.stop()), @r#"
    Shadowlens: this turn left the following broken. Mend it, or tell the user why it should stay.
    ui/view.py:1: using db/store.py breaks the rule "ui never depends on db" because "it has no connection"
    "#);

    world.write_state("settings.toml", "speak_at_stop = false\n");
    claude.prompt("And from the menu");
    claude.edit("ui/menu.py", "from db.store import save\n");
    assert_eq!(claude.stop(), "");
}

#[test]
fn a_broken_component_costs_only_the_message() {
    let (world, project) = shop(SHOP);
    world.write_state("broken.wasm", "no component");
    world.write_state("policy.toml", "[component]\npath = \"broken.wasm\"\n");
    let claude = Assistant::new(&world, &project);
    claude.prompt("Empty the store");
    claude.edit("db/store.py", "");
    assert_eq!(claude.stop(), "");
    let reverted = world.run(&["revert", "last", "turn"]);
    assert!(
        reverted.stderr.starts_with("What this breaks was not checked. Cannot use the component"),
        "{}",
        reverted.stderr
    );
    reverted.ok();
    assert_eq!(project.read("db/store.py"), SHOP[0].1);
}

#[test]
fn work_after_a_background_task_is_checked_too() {
    let (world, project) = shop(SHOP);
    let claude = Assistant::new(&world, &project);
    claude.turn("Start it", &[]);
    claude.tell("UserPromptSubmit", json!({ "prompt": "<task-notification>done" }));
    claude.edit("db/store.py", "def keep(item):\n    return item\n");
    assert!(reason(&claude.stop()).contains("cart.py:1"));
}

#[test]
fn a_critical_entry_is_told_at_the_end_of_a_turn_that_touched_its_code() {
    let (world, project) = shop(SHOP);
    for (severity, action) in [("critical", "Add a migration"), ("warning", "Keep it short")] {
        let entry = json!({ "kind": "learning", "severity": severity, "trigger": "Storing", "action": action, "files": ["db"] });
        world.serve_with(&["--toolsets", "memory"]).call("remember", entry).ok();
    }
    let claude = Assistant::new(&world, &project);
    claude.prompt("Show two");
    claude.edit("ui/view.py", "def show():\n    return 2\n");
    assert_eq!(claude.stop(), "");
    claude.prompt("Store lists");
    claude.edit("db/store.py", "def save(item):\n    return [item]\n");
    let told = regex::Regex::new("L[0-9a-f]{8}").unwrap().replace(&reason(&claude.stop()), "ID").into_owned();
    insta::assert_snapshot!(told, @r#"
    Shadowlens: this turn changed code that has critical notes. Check your change against them (1):
      ID (critical pattern): trigger "Storing", action "Add a migration"
    "#);
    assert_eq!(claude.stop(), "");
}
