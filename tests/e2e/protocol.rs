//! MCP as clients old and new speak it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Client, World, assert_contains, eventually, is_running};

#[test]
fn every_opening_works() {
    let world = World::new();
    let info = json!({ "name": "old-client", "version": "1" });

    let mut old = Client::spawn(world.command(&[]));
    let hello = old.initialize(info.clone());
    assert_eq!(hello["serverInfo"]["name"], "shadowlens");
    assert!((200..1800).contains(&hello["instructions"].as_str().unwrap().len()));
    assert_eq!(old.tools()[0]["name"], "list_repos");

    let mut probing = Client::spawn(world.command(&[])).without_handshake();
    let found = probing.request("server/discover", json!({}));
    assert!(found["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    probing.initialize(info);
    probing.call("list_repos", json!({})).ok();

    let mut modern = Client::spawn(world.command(&[])).without_handshake();
    let list = modern.request("tools/list", json!({}));
    assert!(list["ttlMs"].is_number() && list["cacheScope"].is_string() && list["resultType"] == "complete");
    modern.call("list_repos", json!({})).ok();
    assert_eq!(old.stderr() + &probing.stderr() + &modern.stderr(), "");
}

#[test]
fn schemas_are_plain_and_cheap() {
    fn check(schema: &Value, at: &str) {
        for key in ["$ref", "$defs", "format", "oneOf", "allOf", "const", "nullable"] {
            assert!(schema.get(key).is_none(), "{at} has {key}");
        }
        assert!(schema["type"].is_string() != schema["anyOf"].is_array(), "{at}: {schema}");
        assert_eq!(schema["type"] == "array", schema["items"].is_object(), "{at}");
        let properties = schema["properties"].as_object().into_iter().flatten();
        properties.for_each(|(name, inner)| check(inner, &format!("{at}.{name}")));
        schema["anyOf"]
            .as_array()
            .into_iter()
            .flatten()
            .chain(schema.get("items"))
            .for_each(|inner| check(inner, at));
    }
    let mut bytes = 0;
    for tool in World::new().serve().tools() {
        let name = tool["name"].as_str().unwrap();
        for schema in [tool.get("inputSchema"), tool.get("outputSchema")].into_iter().flatten() {
            assert_eq!(schema["type"], "object", "{name}");
            check(schema, name);
        }
        assert!(name.len() + "shadowlens".len() < 60);
        bytes +=
            name.len() + tool["description"].as_str().unwrap().len() + tool["inputSchema"].to_string().len();
    }
    assert!(bytes <= 12_000, "{bytes}");
}

#[test]
fn wrong_arguments_name_the_cause() {
    let world = World::new();
    world.tracked("shop", &[]);
    let mut client = world.serve();
    let mut error = |tool, arguments| client.call(tool, arguments).error();
    insta::assert_snapshot!(error("checkpoint", json!({})), @"Cannot call checkpoint: `title` is required. Nothing was done; correct the arguments.");
    assert_contains(&error("checkpoint", json!({ "title": "  " })), "`title` must not be empty");
    assert_contains(
        &error("checkpoint", json!({ "title": "é".repeat(73) })),
        "at most 72 characters, not 73",
    );
    assert_contains(
        &error("git_command", json!({ "command": ["log"] })),
        "must be of type string, not array",
    );
    assert_contains(&error("get_lens", json!({ "head": 7, "base": null })), "`head` must be of type string");
    assert_contains(&error("write_lens_words", json!({ "head": "abcdef0" })), "`base` is required");
    assert_contains(&client.call_unknown("nope"), "the tools are: list_repos, ");
    client.write_line("this is not JSON");
    client.call("git_command", json!({ "command": "log", "unknown": 1, "repo": null })).ok();
}

/// A server whose `git` never ends, and the file in which each such process leaves its id.
fn with_endless_git(world: &mut World) -> impl Fn() -> u32 + use<> {
    let bin = world.project("bin");
    bin.write("git", format!("#!/bin/sh\necho $$ > '{}/pid'\nexec /bin/sleep 600\n", bin.path()));
    std::fs::set_permissions(bin.root.join("git"), PermissionsExt::from_mode(0o755)).unwrap();
    world.set_env("PATH", &bin.root);
    world.set_env("SHADOWGIT_TIMEOUT", "600000");
    move || {
        let read = || std::fs::read_to_string(bin.root.join("pid")).ok()?.trim().parse().ok();
        eventually("git starts", || read().is_some());
        read().unwrap()
    }
}

#[test]
fn calls_run_side_by_side_and_cancelling_reaches_git() {
    let mut world = World::new();
    world.tracked("shop", &[]);
    let git_pid = with_endless_git(&mut world);
    let mut client = world.serve();
    let slow = client.start_call("git_command", json!({ "command": "log" }));
    let pid = git_pid();
    client.call("list_repos", json!({})).ok();
    assert!(is_running(pid));
    client.notify("notifications/cancelled", json!({ "requestId": slow }));
    eventually("git is killed", || !is_running(pid));
    client.call("list_repos", json!({})).ok();
}

#[test]
fn a_long_call_tells_its_progress_to_a_client_that_asks() {
    let mut world = World::new();
    world.tracked("shop", &[]);
    let git_pid = with_endless_git(&mut world);
    let mut client = world.serve();
    let call = json!({ "name": "git_command", "arguments": { "command": "log" }, "_meta": { "progressToken": "mine" } });
    let (slow, pid) = (client.send("tools/call", call), git_pid());
    let told =
        client.message(|it| it["method"] == "notifications/progress" && it["params"]["progress"] == 2.0);
    assert_eq!(told["params"]["progressToken"], "mine");
    client.notify("notifications/cancelled", json!({ "requestId": slow }));
    eventually("git is killed", || !is_running(pid));
}

#[test]
fn closing_stdin_ends_the_server_and_its_git_but_not_the_engine() {
    let mut world = World::new();
    world.tracked("shop", &[]);
    world.run(&["stop"]).ok();
    let git_pid = with_endless_git(&mut world);
    let mut client = world.serve();
    client.call("list_repos", json!({})).ok();
    client.start_call("git_command", json!({ "command": "log" }));
    let pid = git_pid();
    assert!(client.close().success());
    eventually("git is killed", || !is_running(pid));
    assert!(client.output_has_ended(), "the engine holds the client's pipe");
    assert_eq!(world.run(&["status", "--json"]).json()["engine"]["running"], true);
}

#[test]
fn a_slow_git_times_out() {
    let mut world = World::new();
    world.tracked("shop", &[]);
    let _ = with_endless_git(&mut world);
    world.set_env("SHADOWGIT_TIMEOUT", "200");
    assert_contains(&world.serve().git("log").error(), "git timed out after 200 ms");
}

#[test]
fn stdin_that_is_empty_from_the_start_is_no_error() {
    let ran = World::new().run(&[]);
    assert_eq!((ran.code, ran.stdout + &ran.stderr), (0, String::new()));
}

#[test]
fn an_unknown_toolset_is_refused_with_the_choices() {
    assert_contains(
        &World::new().run(&["--toolsets", "core,cor"]).error(),
        "no toolset named \"cor\". Choose from: core",
    );
}
