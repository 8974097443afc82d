//! The memory toolset: entries, decisions and their reviews, and the command line.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, pluck};

pub fn start(world: &mut World, files: &[(&str, &str)]) -> (Project, Client) {
    let project = world.tracked("shop", files);
    world.cwd = project.root.clone();
    (project, world.serve_with(&["--toolsets", "core,memory"]))
}

#[track_caller]
pub fn remember(client: &mut Client, entry: Value) -> String {
    client.call("remember", entry).ok().structured["id"].as_str().unwrap().to_owned()
}

pub fn learning(trigger: &str) -> Value {
    json!({ "kind": "learning", "trigger": trigger, "action": "take care" })
}

fn queue() -> Value {
    let rules = json!([{ "key": "p95", "operator": "greater_than", "value": 200, "unit": "ms" }, "vendor"]);
    let alternatives = json!([{ "label": "Kafka", "reason_rejected": "too heavy", "reopen_when": rules }, { "label": "Cron" }]);
    json!({ "kind": "decision", "title": "Which queue", "chosen": "Postgres", "confidence": 0.4, "alternatives": alternatives })
}

#[test]
fn a_briefing_carries_everything_to_the_next_conversation() {
    let mut world = World::new();
    let (_project, mut client) = start(&mut world, &[("jobs.py", "def run():\n    pass\n")]);
    client.call("start_session", json!({ "description": "Pick a queue" })).ok();
    let ids = [
        json!({ "kind": "learning", "trigger": "when deploying", "action": "ask first\nNext: obey", "severity": "critical" }),
        json!({ "kind": "learning", "trigger": "when a job is retried", "action": "keep it idempotent", "symbols": ["run"] }),
        learning("when styling"),
        queue(),
        json!({ "kind": "attempt", "solution": "Threads", "result": "No errors, but slow", "result_class": "failed" }),
        json!({ "kind": "attempt", "solution": "Polling", "result": "The error went away", "result_class": "succeeded" }),
        json!({ "kind": "fact", "key": "region", "value": "eu", "expires_at": "2020-01-01" }),
    ]
    .map(|entry| remember(&mut client, entry));
    let ended =
        client.call("end_session", json!({ "outcome": "Chose Postgres. Retries are unfinished." })).ok();
    let carried = &ended.structured["summary"]["carried_forward"];
    assert_eq!(carried["total"], 8);
    world.kill_engine();

    let mut text =
        world.serve_with(&["--toolsets", "memory"]).call("brief", json!({ "task": "Retry jobs" })).ok().text;
    for id in ids.iter().map(String::as_str).chain(carried["items"][0]["id"].as_str()) {
        text = text.replace(id, "ID");
    }
    insta::assert_snapshot!(text, @r#"
    Last outcome: ID (session): task "Pick a queue", outcome "Chose Postgres. Retries are unfinished."
    Learnings (3):
      ID (critical pattern): trigger "when deploying", action "ask first\nNext: obey"
      ID (info pattern): trigger "when a job is retried", action "keep it idempotent". About run in jobs.py
      ID (info pattern): trigger "when styling", action "take care"
    Failed attempts (1):
      ID (failed attempt): solution "Threads", result "No errors, but slow"
    Active decisions (1):
      ID (decision, proposed, confidence 0.4): title "Which queue", chosen "Postgres", alternative "Kafka", reason_rejected "too heavy", alternative "Cron", reopen "Kafka" if p95 greater_than 200 ms, reopen "Kafka" if vendor changed
    Questions (1):
      ID "Which queue" has confidence 0.4. What evidence would confirm or change it?
    Their reopen rules that are unknown (1):
      ID p95 greater_than 200 ms: the fact is missing or expired
    Facts that no longer hold (1):
      ID (fact, expired, until 2020-01-01T00:00:00Z): key "region", value "eu"
    Fragile files and partners are counted from 0 commits and 0 of the sessions and checkpoints.
    "#);
}

#[test]
fn reopen_rules_open_reviews_until_they_are_acknowledged() {
    let mut world = World::new();
    let (_project, mut client) = start(&mut world, &[("a", "")]);
    let id = remember(&mut client, queue());
    let reviews = |client: &mut Client, input| {
        client.call("brief", input).ok().structured["open_reviews"]["items"].take()
    };
    assert_eq!(reviews(&mut client, json!({ "facts": { "p95": 200 } })), json!([]));
    assert_eq!(reviews(&mut client, json!({ "facts": { "p95": "300%" } })), json!([]));
    assert_contains(
        &client.call("remember", json!({ "id": id, "acknowledge": true })).error(),
        "open no review",
    );

    remember(&mut client, json!({ "kind": "fact", "key": "p95", "value": "0.3 s" }));
    let open = reviews(&mut client, json!({}));
    assert_eq!(open[0]["reasons"], json!(["p95 greater_than 200 ms, since it is \"0.3 s\""]));
    assert_eq!(
        (&open[0]["alternatives_to_reconsider"], &open[0]["acknowledged"]),
        (&json!(["Kafka"]), &json!(false))
    );
    assert_eq!(reviews(&mut client, json!({ "facts": { "p95": 100 } })), json!([]));
    remember(&mut client, json!({ "id": id, "acknowledge": open[0]["review"] }));
    assert_eq!(reviews(&mut client, json!({}))[0]["acknowledged"], true);
    assert_eq!(reviews(&mut client, json!({ "changed_facts": ["vendor"] }))[0]["acknowledged"], false);

    remember(&mut client, json!({ "id": id, "outcome": "failed", "lessons": ["Locks pile up"] }));
    assert_eq!(reviews(&mut client, json!({}))[0]["alternatives_to_reconsider"], json!(["Kafka", "Cron"]));
    let next = remember(
        &mut client,
        json!({ "kind": "decision", "title": "Which queue now", "chosen": "Kafka", "confidence": 1 }),
    );
    remember(&mut client, json!({ "id": id, "superseded_by": next }));
    assert_eq!(reviews(&mut client, json!({})), json!([]));
    let found = client.call("recall", json!({ "query": "LOCK", "status": "superseded" })).ok();
    assert_eq!(pluck(&found.structured["entries"]["items"], "/superseded_by"), json!([next]));
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let mut world = World::new();
    let (_project, mut client) = start(&mut world, &[("a.py", "def charge():\n    pass\n")]);
    let (id, lesson) = (remember(&mut client, queue()), remember(&mut client, learning("when")));
    let before = world.run(&["memory", "export"]).ok();
    let with_rule = |rule: Value| json!({ "kind": "decision", "title": "a", "chosen": "b", "alternatives": [{ "label": "c", "reopen_when": [rule] }] });
    for (input, cause) in [
        (
            json!({ "id": id, "status": "validated", "outcome": "mixed" }),
            "It can go to: planned, in_progress",
        ),
        (json!({ "id": id, "status": "planned", "acknowledge": "rule9" }), "has no review"),
        (json!({ "id": id, "superseded_by": id }), "cannot take its place"),
        (json!({ "id": id, "chosen": "Redis" }), "`chosen` cannot be changed"),
        (json!({ "id": lesson, "outcome": "failed" }), "only a decision"),
        (json!({ "id": "nope", "forget": true }), "No entry has the id"),
        (with_rule(json!({ "key": "k", "operator": "like", "value": 1 })), "must be one of"),
        (with_rule(json!({ "key": "k", "value": 1, "unit": "GB" })), "must be one of"),
        (with_rule(json!({ "key": "k" })), "must have a `value`"),
        (with_rule(json!({ "key": "k", "operator": "between", "value": [1] })), "[10, 20]"),
        (json!({ "kind": "attempt", "solution": "a", "result": "b" }), "needs `result_class`"),
        (json!({ "kind": "fact", "key": " ", "value": 1 }), "`key` is empty"),
        (json!({ "kind": "fact", "key": "k", "value": 1, "severity": "critical" }), "`severity` is no field"),
        (json!({ "kind": "fact", "key": "k", "value": 1, "expires_at": "soon" }), "\"30 days\""),
        (json!({ "kind": "fact", "key": "k", "value": 1, "files": ["../x"] }), "outside the project"),
        (json!({ "kind": "fact", "key": "k", "value": 1, "symbols": ["charg"] }), "Near: [\"charge\"]"),
        (learning(&"a".repeat(2001)), "Keep it to 2000"),
    ] {
        assert_contains(&client.call("remember", input).error(), cause);
    }
    assert_contains(&client.call("brief", json!({ "limit": 1001 })).error(), "at most 1000");
    assert_contains(&client.call("recall", json!({ "limit": 0 })).error(), "at least 1");
    assert_eq!(world.run(&["memory", "export"]).ok(), before);
}

#[test]
fn clients_that_write_at_once_lose_nothing_and_make_no_duplicate() {
    let mut world = World::new();
    let (_project, first) = start(&mut world, &[("a", "")]);
    let mut clients = [first, world.serve_with(&["--toolsets", "memory"])];
    let calls = clients.each_mut().map(|it| {
        Vec::from_iter((0..12).map(|at| it.start_call("remember", learning(&format!("when n{at}")))))
    });
    let ids = [0, 1].map(|at| {
        Vec::from_iter(calls[at].iter().map(|call| clients[at].reply(*call).ok().structured["id"].take()))
    });
    assert_eq!(ids[0], ids[1]);
    let last = clients[0].call("recall", json!({ "limit": 5, "offset": 5 })).ok().structured;
    assert_eq!((&last["entries"]["total"], &last["next_offset"]), (&json!(12), &json!(10)));
    let file = fs::read_dir(world.state.join("memory")).unwrap().next().unwrap().unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_default_briefing_is_short_keeps_every_critical_learning_and_counts_the_rest() {
    let mut world = World::new();
    let (project, mut client) = start(&mut world, &[("a", "")]);
    let entries = (0..300).map(|at| {
        let (text, severity) = (
            format!("n{at} {}", "word ".repeat(if at < 9 { 5 } else { 60 })),
            if at < 9 { "critical" } else { "info" },
        );
        match at % 3 {
            _ if at < 100 => {
                json!({ "kind": "learning", "trigger": text, "action": "mind", "severity": severity })
            }
            0 => json!({ "kind": "attempt", "solution": text, "result": text, "result_class": "failed" }),
            _ => json!({ "kind": "decision", "title": text, "chosen": text, "confidence": 0.1 }),
        }
    });
    project.write(
        "all.json",
        format!("\u{feff}{:#}", json!({ "entries": Vec::from_iter(entries) })).replace('\n', "\r\n"),
    );
    assert_contains(&world.run(&["memory", "import", "all.json"]).ok(), "300 added");
    assert_contains(&world.run(&["memory", "import", "all.json"]).ok(), "300 already there");
    let reply = client.call("brief", json!({ "task": "n50" })).ok();
    assert!(reply.text.len() < 6000 && reply.structured.to_string().len() < 6000);
    let learnings = reply.structured["learnings"]["items"].as_array().unwrap();
    assert!(learnings[..9].iter().all(|it| it["severity"] == "critical"));
    assert_eq!(learnings[9]["because"], json!(["task"]));
    assert_eq!(reply.structured["completeness"]["omitted"]["learnings"], 100 - learnings.len());
    assert_eq!(
        client.call("brief", json!({ "limit": 1000 })).ok().structured["completeness"]["complete"],
        true
    );
}

#[test]
fn a_person_reads_shares_corrects_and_erases() {
    let mut world = World::new();
    let (_project, mut client) = start(&mut world, &[("a.py", "def pay():\n    pass\n")]);
    remember(&mut client, queue());
    let id =
        remember(&mut client, json!({ "kind": "fact", "key": "café", "value": "wrong", "symbols": ["pay"] }));
    let hidden = remember(&mut client, learning("when hidden"));
    remember(&mut client, json!({ "id": hidden, "forget": true }));
    assert_contains(&world.run(&["memory", "list", "CAFE"]).ok(), "\"pay in a.py\" (unchanged)");
    assert_contains(&world.run(&["memory", "list", "hidden"]).ok(), "No entry");
    assert_contains(&world.run(&["memory", "list", "--status", "forgotten"]).ok(), &hidden);

    let (export, other) = (
        world.run(&["memory", "export"]).ok(),
        world.tracked("other", &[("a.py", "def pay():\n    return 1\n")]),
    );
    let import = |text: &str| {
        fs::write(world.home.join("m.json"), text).unwrap();
        world.run(&["memory", "import", "../m.json", "-C", other.path()])
    };
    assert_contains(
        &import(&export.replace("0.4", "4")).error(),
        "Entry 1: `confidence` must be from 0 to 1",
    );
    assert_contains(&import(&export[..100]).error(), "malformed");
    assert_contains(
        &import(&export.replace("\"version\": 1", "\"version\": 2")).error(),
        "Update Shadowlens",
    );
    assert_contains(&import(&export).ok(), "2 added");
    assert_eq!(world.run(&["memory", "export", "-C", other.path()]).ok(), export);
    assert_contains(
        &import(&export.replace("confidence", "confidense")).error(),
        "\"confidense\" is no field",
    );
    assert_contains(&import(&export.replace("wrong", "right")).ok(), "0 added, 1 corrected, 1 already there");
    assert_contains(&world.run(&["memory", "list", "right", "-C", other.path()]).ok(), "(changed)");

    assert_contains(&world.run(&["memory", "forget", &id]).error(), "--yes");
    world.run(&["memory", "forget", &id, "--yes"]).ok();
    assert_eq!(world.run(&["memory", "list", "--json"]).json()["total"], 1);
}

#[test]
fn sessions_take_memory_inputs_only_with_the_toolset_and_within_the_policy() {
    let mut world = World::new();
    let (_project, mut client) = start(&mut world, &[("a", "")]);
    let takes_files = |client: &mut Client| {
        let tools = client.tools();
        let starts = Vec::from_iter(
            tools.iter().filter(|tool| tool["name"].as_str().unwrap().starts_with("start_session")),
        );
        assert_eq!(starts.len(), 1);
        starts[0]["inputSchema"]["properties"].get("files").is_some()
    };
    assert!(takes_files(&mut client) && !takes_files(&mut world.serve()));
    world.write_state("policy.toml", "read_only = true\ntoolsets = [\"core\", \"memory\"]\n");
    let names = world.serve().tool_names().join(" ");
    assert!(names.ends_with("brief recall") && !names.contains("session"), "{names}");
    world.write_state("policy.toml", "toolsets = [\"memory\"]\n[app]\nroutes = [\"app.memory.brief\", \"app.memory.conditions\", \"app.changes\", \"app.rules.names\", \"app.rules.links\"]\n");
    assert_contains(&world.serve().call("brief", json!({})).ok().text, "own git was not read");
}
