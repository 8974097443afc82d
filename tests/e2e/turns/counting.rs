//! The turns are those that a person would count.

use std::fs;

use serde_json::json;

use super::{Assistant, run_hook, shop, steady, turns};
use crate::support::{World, assert_contains, contents};

#[test]
fn a_turn_holds_its_edits_and_commands_and_nothing_of_the_persons() {
    let (world, project) = shop(&[("a.txt", "a\n"), ("old.txt", "old\n"), ("mine.txt", "1\n")]);
    let claude = Assistant::new(&world, &project);
    project.write("mine.txt", "2\n");
    claude.prompt("Tidy up\nand be quick");
    claude.edit("a.txt", "a\nb\n");
    claude.shell("rm old.txt");
    assert_eq!(claude.stop(), "");
    project.write("mine.txt", "3\n");
    claude.turn("What does it do?", &[]);
    claude.turn("Add c", &[("c.txt", "c\n")]);

    assert_eq!(
        turns(&world),
        ["1 claude-code Tidy up\nand be quick: a.txt old.txt", "2 claude-code Add c: c.txt"]
    );
    insta::assert_snapshot!(steady(&world.run(&["turns"]).ok()), @r#"
    Turn 2  claude-code, AGO Add c
      "c.txt"
    Turn 1  claude-code, AGO Tidy up…
      $ rm old.txt
      "a.txt", "old.txt"
    "#);
    insta::assert_snapshot!(steady(&world.run(&["log"]).ok()), @r"
    Turn 2  claude-code, AGO Add c
      HASH  AGO checkpoint       1 file  Add c (added 1: c.txt)
    HASH  AGO automatic        1 file  Edits before a turn (changed 1: mine.txt)
    Turn 1  claude-code, AGO Tidy up…
      $ rm old.txt
      HASH  AGO checkpoint       1 file  Tidy up (removed 1: old.txt; 2 files in all)
      and 1 automatic snapshot, which --all lists
    HASH  AGO automatic        1 file  Edits before a turn (changed 1: mine.txt)
    HASH  AGO initial         3 files  Initial snapshot (added 3: a.txt, mine.txt, old.txt)
    ");
    insta::assert_snapshot!(world.run(&["diff", "before turn 1", "turn 1", "--names"]).ok(), @r"
    modified a.txt
    removed  old.txt
    ");
    let history = world.run(&["call", "get_history", r#"{"file": "old.txt"}"#, "--json"]).json();
    assert_eq!(
        history["entries"][0]["turn"],
        json!({ "id": 1, "client": "claude-code", "prompt": "Tidy up" })
    );
    let last = world.run(&["turns", "--json"]).json()["turns"][0].take();
    let range = world.run(&["call", "get_lens", "--json"]).json()["range"].take();
    assert_eq!(range, json!({ "base": last["base"], "head": last["head"] }));

    world.run(&["restore", "before turn 1"]).ok();
    assert_eq!((project.read("mine.txt"), project.read("old.txt")), ("2\n".into(), "old\n".into()));
}

#[test]
fn events_that_come_twice_or_never_change_no_count() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let claude = Assistant::new(&world, &project);
    claude.prompt("First");
    claude.prompt("First");
    claude.edit("a.txt", "b\n");
    claude.tell("UserPromptSubmit", json!({ "prompt": "Search the docs", "agent_id": "helper" }));
    claude.tell("Stop", json!({ "agent_id": "helper" }));
    claude.tell("SessionStart", json!({ "source": "compact" }));
    claude.edit("b.txt", "b\n");
    claude.stop();
    project.write("mine.txt", "typed\n");
    claude.stop();

    // It is interrupted, and the person edits before the next prompt.
    claude.prompt("Second");
    claude.edit("c.txt", "c\n");
    project.write("mine.txt", "typed more\n");
    claude.prompt("Third");
    claude.edit("d.txt", "d\n");
    claude.stop();
    claude.tell("UserPromptSubmit", json!({ "prompt": "<task-notification>done", "prompt_id": "4" }));
    claude.edit("e.txt", "e\n");
    claude.stop();
    world.run(&["stop"]).ok();
    assert_eq!(
        turns(&world),
        [
            "1 claude-code First: a.txt b.txt",
            "2 claude-code Second: c.txt",
            "3 claude-code Third: d.txt e.txt"
        ]
    );
}

#[test]
fn two_assistants_in_one_folder_are_told_apart() {
    let (world, project) = shop(&[("a.txt", "a\n"), ("b.txt", "b\n")]);
    let claude = Assistant::new(&world, &project);
    let codex = Assistant { client: "codex", session: "two", ..Assistant::new(&world, &project) };
    claude.prompt("Change a");
    codex.prompt("Change b");
    project.write("b.txt", "B\n");
    claude.edit("a.txt", "A\n");
    codex.edit("b.txt", "B\n");
    let make = |target| json!({ "tool_name": "Bash", "tool_input": { "command": format!("make {target}") } });
    claude.tell("PreToolUse", make("a"));
    codex.tell("PreToolUse", make("b"));
    project.write("made.txt", "by either\n");
    claude.tell("PostToolUse", make("a"));
    codex.tell("PostToolUse", make("b"));
    claude.stop();
    codex.stop();
    assert_eq!(
        turns(&world),
        [
            "1 claude-code Change a: a.txt made.txt (shared: made.txt)",
            "2 codex Change b: b.txt made.txt (shared: made.txt)"
        ]
    );
    insta::assert_snapshot!(steady(&world.run(&["revert", "turn 1"]).ok()), @r#"
    Took back turn 1 "Change a", in 1 file.
      modified a.txt
      skipped  "made.txt": someone else may have changed it; name its path to take it back too
    `shadowlens undo` takes this back. The state before it is HASH.
    "#);
    assert_eq!(["a.txt", "b.txt", "made.txt"].map(|file| project.read(file)), ["a\n", "B\n", "by either\n"]);
}

#[test]
fn what_git_brings_in_mid_turn_is_not_the_turns() {
    let (world, project) = shop(&[("a.txt", "a\n"), ("b.txt", "b\n")]);
    let claude = Assistant::new(&world, &project);
    project.own_git(&["init", "-qb", "main"]);
    project.own_git(&["add", "a.txt", "b.txt"]);
    project.own_git(&["commit", "-qm", "Start"]);
    project.own_git(&["switch", "-qc", "other"]);
    project.write("b.txt", "other\n");
    project.own_git(&["commit", "-qam", "Other"]);
    claude.prompt("Mend a on main");
    claude.shell("git switch -q main");
    claude.edit("a.txt", "mended\n");
    claude.shell("git commit -qam Mend");
    claude.stop();
    assert_eq!(turns(&world), ["1 claude-code Mend a on main: a.txt"]);
    world.run(&["revert", "last turn"]).ok();
    assert_eq!(["a.txt", "b.txt"].map(|file| project.read(file)), ["a\n", "b\n"]);
}

#[test]
fn a_turn_follows_its_assistant_into_a_worktree() {
    let (mut world, project) = shop(&[("a.txt", "a\n")]);
    project.own_git(&["init", "-qb", "main"]);
    project.own_git(&["add", "a.txt"]);
    project.own_git(&["commit", "-qm", "Start"]);
    Assistant::new(&world, &project).prompt("Try it apart");
    project.own_git(&["worktree", "add", "-q", ".claude/worktrees/try"]);
    let worktree = world.project("shop/.claude/worktrees/try");
    let claude = Assistant::new(&world, &worktree);
    claude.shell("echo tried > a.txt");
    claude.stop();
    assert_eq!(turns(&world), [""; 0]);
    world.cwd = worktree.root.clone();
    assert_eq!(turns(&world), ["1 claude-code Try it apart: a.txt"]);
}

#[test]
fn a_turn_whose_first_snapshot_came_late_is_marked() {
    let world = World::new();
    let project = world.project("shop");
    project.write("a.txt", "a\n");
    let claude = Assistant::new(&world, &project);
    let prompt = claude.payload("UserPromptSubmit", json!({ "prompt": "Hurry" }));
    assert_eq!(run_hook(&world, &["claude-code", "--within", "0"], prompt.to_string().as_bytes()), "");
    claude.edit("a.txt", "early\n");
    claude.edit("b.txt", "later\n");
    claude.stop();
    let listed = world.run(&["turns", "--json", "-C", project.path()]).json();
    let turn = &listed["turns"][0];
    assert_eq!(
        [&turn["prompt"], &turn["files"], &turn["uncertain"]],
        [&json!("Hurry"), &json!(["b.txt"]), &json!("late-start")]
    );
}

#[test]
fn secrets_are_masked_and_a_setting_keeps_no_words() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let claude = Assistant::new(&world, &project);
    let key = format!("ghp_{}", "a1B2".repeat(9));
    claude.prompt(&format!("Use {key} to log in"));
    claude.shell(&format!("TOKEN={key} touch b.txt"));
    claude.stop();
    world.write_state("settings.toml", "interval_seconds = 3600\nkeep_prompts = false\n");
    claude.prompt("Something private");
    claude.shell("touch c.txt # private");
    claude.stop();
    assert_eq!(turns(&world), ["1 claude-code Use [masked] to log in: b.txt", "2 claude-code -: c.txt"]);
    let kept =
        String::from_utf8(Vec::from_iter(contents(&world.state.join("turns")).into_values().flatten()))
            .unwrap()
            + &project.git(&["log", "--all"]);
    assert!(!kept.contains(&key) && !kept.contains("private"), "{kept}");
}

#[test]
fn a_hook_never_fails_and_says_why_in_the_log() {
    let (mut world, project) = shop(&[("a.txt", "a\n")]);
    let prompt = |cwd: &std::path::Path| {
        json!({ "hook_event_name": "UserPromptSubmit", "cwd": cwd, "prompt": "Hi" }).to_string()
    };
    let sound = prompt(&project.root);
    for (arguments, input) in [
        (&["nobody"][..], &*sound),
        (&[], &sound),
        (&["codex", "--what"], &sound),
        (&["codex"], "{"),
        (&["codex"], ""),
    ] {
        assert_eq!(run_hook(&world, arguments, input.as_bytes()), "");
    }
    let log = fs::read_to_string(world.state.join("engine.log")).unwrap();
    assert_eq!(log.matches("a hook failed").count(), 5, "{log}");
    assert_contains(&log, "invalid value 'nobody'");

    world.run(&["--what", "hook", "codex"]).ok();

    let untracked = world.tracked("left", &[]);
    world.run(&["untrack", untracked.path()]).ok();
    for folder in [&world.home, std::path::Path::new("/"), &untracked.root] {
        assert_eq!(run_hook(&world, &["codex", "--within", "120"], prompt(folder).as_bytes()), "");
    }
    assert_eq!(world.run(&["status", "--json"]).json()["projects"].as_array().unwrap().len(), 1);

    let state = world.state.clone();
    world.set_env("SHADOWLENS_HOME", project.root.join("a.txt/state"));
    assert_eq!(run_hook(&world, &["codex"], sound.as_bytes()), "");
    world.set_env("SHADOWLENS_HOME", state);
}

#[test]
fn a_damaged_line_costs_only_itself_and_a_purge_keeps_the_turns() {
    let (world, project) = shop(&[("a.txt", "a\n"), ("leak.txt", "secret\n")]);
    let claude = Assistant::new(&world, &project);
    claude.turn("One", &[("a.txt", "b\n")]);
    world.run(&["stop"]).ok();
    let book = fs::read_dir(world.state.join("turns")).unwrap().next().unwrap().unwrap().path();
    fs::write(&book, fs::read_to_string(&book).unwrap() + "\n{\"version\":1,\"tu").unwrap();
    claude.turn("Two", &[("c.txt", "c\n")]);
    world.run(&["purge", "leak.txt", "--yes"]).ok();
    assert_eq!(turns(&world), ["1 claude-code One: a.txt", "2 claude-code Two: c.txt"]);
    assert_contains(&world.run(&["turns"]).stderr, "cannot be read, so a turn may be missing");
    assert_contains(&world.run(&["log"]).ok(), "Turn 1");
    world.run(&["revert", "turn 1"]).ok();
    assert_eq!(project.read("a.txt"), "a\n");
}

#[test]
fn an_edit_that_is_reported_late_is_not_another_conversations() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let claude = Assistant::new(&world, &project);
    let codex = Assistant { client: "codex", session: "two", ..Assistant::new(&world, &project) };
    claude.prompt("Test");
    codex.prompt("Write b");
    let test = json!({ "tool_name": "Bash", "tool_input": { "command": "npm test" } });
    claude.tell("PreToolUse", test.clone());
    project.write("b.txt", "b\n");
    claude.tell("PostToolUse", test);
    codex.edit("b.txt", "b\n");
    claude.stop();
    codex.stop();
    assert_eq!(turns(&world), ["1 claude-code Test: b.txt (shared: b.txt)", "2 codex Write b: b.txt"]);
}

#[test]
fn opencodes_conversations_are_told_apart() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let tell = |event: &str, input: serde_json::Value, output: serde_json::Value| {
        let payload = json!({ "hook_event_name": event, "directory": project.path(), "input": input, "output": output });
        super::hook(&world, "opencode", &payload);
    };
    for name in ["x", "y"] {
        tell("chat.message", json!({ "sessionID": name }), json!({ "parts": [{ "text": name }] }));
    }
    for name in ["x", "y"] {
        project.write(name, name);
        tell(
            "tool.execute.after",
            json!({ "sessionID": name, "tool": "write", "args": { "filePath": name } }),
            json!({}),
        );
        tell("session.idle", json!({ "event": { "properties": { "sessionID": name } } }), json!({}));
    }
    assert_eq!(turns(&world), ["1 opencode x: x", "2 opencode y: y"]);
}
