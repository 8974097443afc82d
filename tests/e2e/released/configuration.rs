//! Every released policy key, grant and setting is still accepted.

use std::fs;

use serde_json::{Value, json};

use super::{ALL_TOOLSETS, fixtures, shop};
use crate::support::World;

fn released_policy() -> String {
    fs::read_to_string(fixtures::path("policy.toml")).unwrap()
}

/// The names of the tools that the release offers, if a policy gives all its grants, and `offered` lacks.
fn missing_tools(offered: &[String]) -> Vec<String> {
    let files = ALL_TOOLSETS[1].split(',').map(|toolset| fixtures::path(&format!("tools-{toolset}.jsonl")));
    let lines: String = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let tools = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    tools
        .map(|tool| tool["name"].as_str().unwrap().to_owned())
        .filter(|name| !offered.contains(name))
        .collect()
}

#[test]
fn a_policy_with_every_key_pins_and_serves_the_released_guest() {
    let world = World::new();
    let digest = shadowlens_home::sha256_hex(&fs::read(fixtures::released_guest(&world)).unwrap());
    let component = format!("[component]\npath = \"../released.wasm\"\nsha256 = \"{digest}\"\n");
    world.write_state("policy.toml", &(released_policy() + &component));
    let audit = world.run(&["audit", "--json"]).json();
    assert_eq!((&audit["digest"], &audit["problems"]), (&json!(digest), &json!([])));
    assert_eq!(missing_tools(&world.serve().tool_names()), [""; 0]);
}

/// A policy that lists its routes must not lose a tool because that tool has moved to a new route.
#[test]
fn the_released_grants_still_give_every_released_tool() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    world.write_state("policy.toml", &released_policy());
    let mut client = world.serve();
    assert_eq!(missing_tools(&client.tool_names()), [""; 0]);

    client.call("start_session", json!({ "description": "List orders" })).ok();
    client.call("get_map", json!({})).ok();
    client.call("get_code_context", json!({ "files": ["src/ui/cart.ts"] })).ok();
    shop::change(&project);
    client.call("checkpoint", json!({ "title": shop::TITLE })).ok();
    let range = client.call("get_lens", json!({})).ok().structured["range"].take();
    client.call("write_lens_words", shop::merged(&range, json!({ "summary": "Orders." }))).ok();
    client.call("check_rules", json!({})).ok();
    assert_eq!(world.audit_log(&["--denied"]), [Value::Null; 0]);
}

#[test]
fn settings_with_every_key_are_read() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    project.write("large.txt", "x".repeat(5000));
    project.write("small.txt", "x");
    world.run(&["call", "checkpoint", r#"{"title": "Add two files"}"#]).ok();
    let status = &world.run(&["status", "--json"]).json()["projects"][0];
    assert_eq!(
        (&status["error"], &status["skipped"]["items"][0]["path"]),
        (&json!(null), &json!("large.txt"))
    );
}
