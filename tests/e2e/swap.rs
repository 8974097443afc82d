//! Serving another component, and swapping it under a running server.

use std::fs;

use serde_json::json;

use crate::support::{Client, MockAnswer, World, assert_contains, eventually, guest};

fn is_list_change(message: &serde_json::Value) -> bool {
    message["method"] == "notifications/tools/list_changed"
}

#[test]
fn clients_of_both_revisions_are_told_and_calls_in_flight_finish_on_the_old_component() {
    let world = World::new();
    world.list_in_shadowgit(&[&world.project("shop")]);
    let file = world.home.join("tools.wasm");
    fs::copy(guest("misbehaving"), &file).unwrap();
    let mut old = world.serve_with(&["--component", "tools.wasm"]);
    let mut modern = Client::spawn(world.command(&["--component", "tools.wasm"])).without_handshake();
    modern.send("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
    modern.message(|message| message["method"] == "notifications/subscriptions/acknowledged");
    world.app.answer("GET /map", MockAnswer::Silence);
    let in_flight = old.start_call("send", json!({ "route": "/map" }));
    eventually("the call is under way", || !world.app.asked().is_empty());

    fs::copy(guest("example"), &file).unwrap();
    for client in [&mut old, &mut modern] {
        client.message(is_list_change);
        assert_eq!(client.tool_names(), ["hotspots"]);
    }
    world.app.answer_at_last("late");
    assert_eq!(old.reply(in_flight).ok().text, "200 late");
}

#[test]
fn the_tools_that_the_build_listed_are_those_that_the_component_lists_when_it_runs() {
    let world = World::new();
    let [built, asked] = ["core", "core,docs"].map(|toolsets| {
        let listed = world.serve_with(&["--toolsets", toolsets]).request("tools/list", json!({}));
        listed["tools"].as_array().unwrap().clone()
    });
    let also_built = asked.iter().filter(|tool| built.iter().any(|other| other["name"] == tool["name"]));
    assert!(built.len() > 5 && also_built.eq(&built));
}

#[test]
fn a_bad_file_is_refused_with_the_reason_and_the_working_one_stays() {
    let world = World::new();
    let (file, good) = (world.home.join("tools.wasm"), fs::read(guest("misbehaving")).unwrap());
    fs::write(&file, &good).unwrap();
    let mut client = world.serve_with(&["--component", "tools.wasm"]);
    let wat = |text: &str| wat::parse_str(text).unwrap();
    for (bytes, reason) in [
        (good[..good.len() / 2].to_vec(), "It is truncated or is not a valid component"),
        (b"#!/bin/sh".to_vec(), "It is not WebAssembly"),
        (wat("(module)"), "It is a core module"),
        (wat("(component)"), "It does not fit the world shadowlens:tools"),
        (
            wat(r#"(component (import "wasi:http/outgoing-handler@0.2.0" (instance)))"#),
            "It imports wasi:http/outgoing-handler",
        ),
    ] {
        fs::write(&file, bytes).unwrap();
        eventually("the server complains", || client.stderr().contains(reason));
        assert_eq!(client.call("behave", json!({})).ok().text, "fine");
        assert_contains(&world.run(&["--component", "tools.wasm"]).error(), reason);
        assert_contains(&world.run(&["audit-log", "--denied"]).ok(), reason);
    }
    fs::copy(guest("example"), &file).unwrap();
    client.message(is_list_change);
}

#[test]
fn a_cache_that_cannot_be_used_is_not_blamed_on_the_component() {
    let (world, cache) = (World::new(), "compiled");
    fs::remove_file(world.state.join(cache)).unwrap();
    world.write_state(cache, "");
    let error = world.run(&["call", "list_repos"]).error();
    assert_contains(&error, &format!("component. Cannot use {}: ", world.state.join(cache).display()));
}

#[test]
fn the_example_lists_the_files_that_change_most() {
    let mut world = World::new();
    let project = world.tracked("shop", &[("still", "")]);
    world.cwd = project.root.clone();
    for (file, text) in [("b", "1"), ("a", "1"), ("b", "2")] {
        project.write(file, text);
        world.run(&["call", "checkpoint", r#"{"title": "t"}"#]).ok();
    }
    let listed = world.run(&["call", "hotspots", "--component", &guest("example")]).ok();
    assert_eq!(listed, "Files changed: 2. Most often:\n2 \"b\"\n1 \"a\"\n");
}

#[test]
fn a_guest_of_the_first_version_still_works() {
    let mut world = World::new();
    world.set_env("TZ", "XXX-1");
    world.tracked("shop", &[]);
    let reply = world.serve_with(&["--component", &guest("first_version")]).call("survey", json!({})).ok();
    assert_eq!(reply.text, "Initial snapshot\n");
    let (project, caller) = (json!(["shop", "~/shop", true, false]), json!(["Test Client", true, 3600]));
    assert_eq!(
        reply.structured,
        json!({ "project": project, "start": ["~", false], "caller": caller, "owners": 1, "status": 200 })
    );
}
