//! `policy.toml`.

use std::fs;

use serde_json::json;

use crate::support::{World, assert_contains, eventually, guest};

fn offered(world: &World, policy: &str) -> Vec<String> {
    world.write_state("policy.toml", policy);
    world.serve().tool_names()
}

#[test]
fn a_tool_whose_needs_exceed_the_policy_is_not_offered() {
    let world = World::new();
    world.tracked("shop", &[]);
    assert_eq!(offered(&world, "[app]\nroutes = []"), ["git_command"]);
    assert_eq!(offered(&world, "git.grants = []\napp.routes = ['get /history']"), ["get_history"]);

    world.write_state("policy.toml", "read_only = true\n[git]\nsubcommands = ['log']");
    let mut client = world.serve();
    assert!(client.tools().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert_contains(&client.call_unknown("checkpoint"), "No tool named \"checkpoint\" is offered");
    client.git("log").ok();
    assert_contains(&client.git("show").error(), "The policy does not allow git show. It allows: log.");
    assert_contains(&world.run(&["--track"]).error(), "the policy is read-only");
}

#[test]
fn projects_outside_the_policy_are_invisible() {
    let mut world = World::new();
    world.tracked("work/shop", &[]);
    world.cwd = world.tracked("workshop", &[]).root;
    let id = world.run(&["call", "start_session", r#"{"description": "a"}"#, "--json"]).json()["session_id"]
        .take();
    world.write_state("policy.toml", "projects = ['~/work/']");
    let mut client = world.serve();
    let listed = client.call("list_repos", json!({})).ok();
    assert!(listed.text.starts_with("shop") && !listed.text.contains("workshop"), "{}", listed.text);
    assert_contains(
        &client.call("git_command", json!({ "command": "log", "repo": "workshop" })).error(),
        "No tracked project is named",
    );
    assert_eq!(client.call("end_session", json!({ "session_id": id })).ok().structured["ended"], json!([]));
    assert_eq!(world.run(&["status", "--json"]).json()["projects"][1]["session"]["id"], id);

    world.cwd = world.project("other").root;
    assert_contains(&world.serve_with(&["--track"]).git("log").error(), "does not include the start folder");
    assert!(!world.cwd.join(".shadowgit.git").exists());
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let world = World::new();
    for (policy, cause) in [
        ("\nreadonly = true", "unknown field `readonly`"),
        ("[limits]\nmemory = 5", "unknown field `memory`"),
        ("[limits]\ntime_ms = 0", "nonzero"),
        ("[app]\nroutes = ['POST /admin/stop']", "is no route that can be granted"),
        ("[git]\nsubcommands = ['push']", "is no read-only git subcommand"),
        ("\nprojects = ['shop']", "give a folder's whole path"),
        ("[component]\nsha256 = 'abc'", "64 hex digits"),
    ] {
        world.write_state("policy.toml", policy);
        let error = world.run(&[]).error();
        ["policy.toml is malformed", "line 2", cause].iter().for_each(|part| assert_contains(&error, part));
    }
    assert_contains(&world.run(&["--policy", "absent.toml"]).error(), "There is no policy file");
    world.write_state("policy.toml", "version = 2\nnew_key = 1");
    assert_contains(&world.run(&[]).error(), "Update Shadowlens");
    world.write_state("policy.toml", "\u{feff}toolsets = []\r\n");
    assert_contains(&world.run(&["--toolsets", "core"]).error(), "can only narrow");
}

#[test]
fn a_policy_is_never_read_from_a_project() {
    let mut world = World::new();
    world.cwd = world.tracked("shop", &[("policy.toml", "toolsets = []")]).root;
    assert!(!world.serve().tools().is_empty());
    assert_contains(&world.run(&["--policy", "policy.toml"]).error(), "lies in a project");
    let fresh = world.project("fresh");
    fresh.write("policy.toml", "");
    world.cwd = fresh.root;
    assert_contains(&world.run(&["--policy", "policy.toml", "--track"]).error(), "lies in a project");
}

#[test]
fn a_pin_holds_at_start_against_the_flag_and_in_a_swap() {
    let world = World::new();
    let file = world.state.join("tools.wasm");
    fs::copy(guest("example"), &file).unwrap();
    let digest = shadowlens_home::sha256_hex(&fs::read(&file).unwrap());
    assert_eq!(
        offered(&world, &format!("[component]\npath = 'tools.wasm'\nsha256 = '{digest}'")),
        ["hotspots"]
    );
    assert_contains(&world.run(&["--component", &guest("misbehaving")]).error(), "the policy pins");

    let mut client = world.serve();
    fs::copy(guest("misbehaving"), &file).unwrap();
    eventually("the server complains", || client.stderr().contains("the policy pins"));
    assert_eq!(client.tool_names(), ["hotspots"]);
}

#[test]
fn a_link_in_a_project_is_no_policy_and_no_project_stands_in_for_a_hidden_one() {
    let mut world = World::new();
    world.tracked("shown", &[]);
    world.cwd = world.tracked("hidden", &[]).root;
    fs::write(world.home.join("outside.toml"), "projects = ['~/shown']").unwrap();
    std::os::unix::fs::symlink("../outside.toml", world.cwd.join("link.toml")).unwrap();
    let log =
        |policy| world.run(&["call", "git_command", r#"{"command": "log"}"#, "--policy", policy]).error();
    assert_contains(&log("link.toml"), "lies in a project");
    assert_contains(&log("../outside.toml"), "is not inside a tracked project");
}
