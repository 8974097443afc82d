//! `shadowlens audit` and the audit log.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{World, assert_contains, guest};

fn import<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["imports"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"].as_str().unwrap().starts_with(name))
        .unwrap_or(&Value::Null)
}

#[test]
fn the_report_gives_what_each_import_is_really_granted() {
    let world = World::new();
    assert!(world.run(&["audit"]).ok().ends_with("\nWithin the policy.\n"));
    world.write_state("policy.toml", "git.subcommands = ['log']\nlimits.memory_mib = 8");
    let report = world.run(&["audit", &guest("example"), "--json"]).json();
    assert_eq!(report["digest"], shadowlens_home::sha256_hex(&fs::read(guest("example")).unwrap()));
    assert_eq!(import(&report, "shadowlens:tools/git@1.")["granted"], json!(["log"]));
    assert!(import(&report, "shadowlens:tools/app").is_null());
    assert_eq!(import(&report, "wasi:cli/environment")["access"], "inert");
    assert_eq!(
        (&report["tools"][0]["needs"], &report["limits"]["memory_mib"]),
        (&json!(["git.read"]), &json!(8))
    );
    let exports: Vec<_> =
        report["exports"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(exports, ["list-tools", "instructions", "call"]);
}

#[test]
fn needing_more_than_the_policy_gives_exits_with_1() {
    let world = World::new();
    let beyond = |args: &[&str], problems: &[&str]| {
        let ran = world.run(&[&["audit"], args].concat());
        assert_eq!(ran.code, 1);
        problems.iter().for_each(|problem| assert_contains(&ran.stdout, problem));
    };
    beyond(
        &[&guest("misbehaving")],
        &["administer needs app.admin.stop", "send_read_only is marked read-only"],
    );
    fs::write(
        world.home.join("a.wasm"),
        wat::parse_str(r#"(component (import "my:own/shell" (instance)))"#).unwrap(),
    )
    .unwrap();
    beyond(&["a.wasm"], &["my:own/shell", "REFUSED"]);
    world.write_state("policy.toml", "read_only = true");
    beyond(&[], &["The tool checkpoint needs app.checkpoint"]);
    world.write_state("policy.toml", "read_only = true\ntoolsets = []");
    assert_eq!(import(&world.run(&["audit", "--json"]).json(), "shadowlens:tools/app")["granted"], json!([]));
}

#[test]
fn two_components_are_compared() {
    let world = World::new();
    let report = world.run(&["audit", &guest("first_version"), "--against", &guest("example")]).ok();
    for change in [
        "added: import shadowlens:tools/app\n",
        "added: survey needs app.session.active",
        "removed: tool hotspots (core, read-only)",
    ] {
        assert_contains(&report, change);
    }
    assert_eq!(world.run(&["audit", "--json", "--against"]).json()["against"]["changes"], json!([]));
}

#[test]
fn the_log_is_private_filterable_rotated_and_free_of_content() {
    let world = World::new();
    world.tracked("shop", &[("a", "file content")]);
    let mut client = world.serve();
    client.git("show HEAD:a").ok();
    client.git("log --output=x").error();
    client.call("checkpoint", json!({ "title": "file content" })).ok();
    let path = world.state.join("audit.jsonl");
    let written = fs::read_to_string(&path).unwrap();
    assert!(!written.contains("file content"));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0);
    let digest = world.run(&["audit", "--json"]).json()["digest"].take();
    let count = |flags: &[&str]| world.audit_log(flags).len();
    assert_eq!(
        [
            count(&["--digest", digest.as_str().unwrap()]),
            count(&["--tool", "git_command"]),
            count(&["--denied"])
        ],
        [3, 2, 1]
    );
    assert_eq!(
        [count(&["--since", "1 hour ago"]), count(&["--since", "2999-01-01"]), count(&["--digest", "x"])],
        [3, 0, 0]
    );
    assert_contains(
        &world.run(&["audit-log"]).ok(),
        "DENIED: The option \"--output\" is not allowed for git log.",
    );

    fs::write(&path, written + &" ".repeat(8 << 20) + "\n").unwrap();
    client.git("log").ok();
    client.git("log").ok();
    assert_eq!(fs::read_to_string(&path).unwrap().lines().count(), 1);
    assert_eq!(count(&[]), 5);
    assert_contains(&world.run(&["audit-log"]).stderr, "Not shown: 1 line");
}
