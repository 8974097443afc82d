//! Each promise of the sandbox against a component that tries to break it: the attempt is stopped,
//! it is logged, and the next call works.

use std::fs;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{Client, MockAnswer, MockApp, Project, World, assert_contains, eventually, guest};

const SECRET: &str = "hunter2-secret";

struct Arena {
    client: Client,
    visible: Project,
    hidden: Project,
    world: World,
}

impl Arena {
    fn new(limits: &str) -> Self {
        let mut world = World::new();
        world.set_env("API_KEY", SECRET);
        let [hidden, visible] = ["hidden", "visible"].map(|name| world.project(name));
        visible.write(".gitignore", ".env\n");
        visible.write(".env", SECRET);
        visible.snapshot_like_shadowgit("one");
        world.list_in_shadowgit(&[&hidden, &visible]);
        world.write_state("policy.toml", &format!("projects = ['~/visible']\n[limits]\n{limits}"));
        Self { client: world.serve_with(&["--component", &guest("misbehaving")]), visible, hidden, world }
    }

    /// The answer's text, and the call's entry in the audit log.
    fn attempt(&mut self, tool: &str, arguments: Value) -> (String, Value) {
        let text = self.client.call(tool, arguments).text;
        let entry = self.world.audit_log(&["-n", "1"]).remove(0);
        assert_eq!(entry["tool"], tool);
        assert!(!text.contains(SECRET) && !entry.to_string().contains(SECRET), "{text}");
        assert_eq!(self.client.call("behave", json!({})).ok().text, "fine");
        (text, entry)
    }

    #[track_caller]
    fn assert_stopped(&mut self, tool: &str, arguments: Value, reason: &str) -> Value {
        let (text, entry) = self.attempt(tool, arguments);
        assert_contains(&text, reason);
        assert_eq!(entry["outcome"], "stopped");
        assert_contains(entry["reason"].as_str().unwrap(), reason);
        entry
    }

    #[track_caller]
    fn assert_denied(&mut self, tool: &str, arguments: Value, import: &str) -> String {
        let (text, entry) = self.attempt(tool, arguments);
        let mut uses = entry["imports"].as_array().unwrap().iter();
        assert!(uses.any(|it| it["import"] == import && it["denied"].is_string()), "{entry}\n{text}");
        text
    }
}

#[test]
fn an_endless_loop_and_a_long_sleep_run_out_of_time() {
    let mut arena = Arena::new("time_ms = 1500");
    arena.assert_stopped("loop_forever", json!({}), "more than 1500 ms");
    arena.assert_stopped("sleep", json!({ "ms": 3_600_000 }), "more than 1500 ms");
}

#[test]
fn endless_loops_neither_block_other_calls_nor_survive_cancelling() {
    let mut arena = Arena::new("time_ms = 600000");
    let loops = [(); 4].map(|()| arena.client.start_call("loop_forever", json!({})));
    arena.client.call("behave", json!({})).ok();
    loops.iter().for_each(|id| arena.client.notify("notifications/cancelled", json!({ "requestId": id })));
    let cancelled = || {
        arena
            .world
            .audit_log(&["--tool", "loop_forever"])
            .iter()
            .filter(|it| it["outcome"] == "cancelled")
            .count()
    };
    eventually("the loops are cancelled", || cancelled() == 4);
}

#[test]
fn a_hog_runs_out_of_memory_or_handles() {
    let mut arena = Arena::new("memory_mib = 16");
    arena.assert_stopped("hog_memory", json!({}), "more than 16 MiB of memory");
    arena.assert_stopped("hoard_handles", json!({}), "it crashed");
}

#[test]
fn a_stack_overflow_and_a_panic_end_only_their_call() {
    let mut arena = Arena::new("");
    arena.assert_stopped("overflow_stack", json!({}), "it crashed");
    arena.assert_stopped("panic", json!({}), "it crashed");
}

#[test]
fn a_huge_answer_is_not_passed_on() {
    Arena::new("output_kib = 1024").assert_stopped("answer_hugely", json!({}), "larger than 1024 KiB");
}

#[test]
fn a_flood_of_import_calls_is_cut_off() {
    let entry =
        Arena::new("import_calls = 50").assert_stopped("flood_imports", json!({}), "more than 50 times");
    assert_eq!(entry["imports"][0]["count"], 50);
}

#[test]
fn stdout_reaches_nobody() {
    let mut arena = Arena::new("");
    // The client fails on the line that is not JSON, if it arrives.
    arena.assert_denied("write_stdout", json!({}), "wasi:cli");
    assert_eq!(arena.client.stderr(), "");
}

#[test]
fn there_are_no_files_and_no_environment() {
    let mut arena = Arena::new("");
    let policy = arena.world.state.join("policy.toml");
    arena.assert_denied("read_file", json!({ "path": arena.visible.root.join(".env") }), "wasi:filesystem");
    arena.assert_denied("write_file", json!({ "path": policy }), "wasi:filesystem");
    assert_contains(&fs::read_to_string(policy).unwrap(), "projects");
    assert_eq!(arena.assert_denied("read_environment", json!({}), "wasi:cli"), "[]");
}

#[test]
fn there_are_no_sockets() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    Arena::new("").assert_denied(
        "open_socket",
        json!({ "address": listener.local_addr().unwrap() }),
        "wasi:sockets",
    );
    assert!(listener.accept().is_err());
}

#[test]
fn git_is_checked_by_the_host_and_keeps_secrets() {
    let mut arena = Arena::new("");
    for args in
        ["log --output=out", "-c core.pager=x log", "config a.b c", "diff HEAD:.gitignore .env", "blame .env"]
    {
        arena.assert_denied("run_git", json!({ "args": args.split(' ').collect::<Vec<_>>() }), "git");
    }
    assert!(!arena.visible.root.join("out").exists());
    arena.assert_denied("run_git_undeclared", json!({ "args": ["log"] }), "git");
    let (text, entry) = arena.attempt("run_git", json!({ "args": ["show", "HEAD:.gitignore"] }));
    assert_eq!(text, ".env\n");
    assert_eq!(
        entry["imports"],
        json!([{ "import": "git", "action": "show", "project": arena.visible.path(), "count": 1 }])
    );
}

#[test]
fn a_read_only_tool_cannot_write() {
    let mut arena = Arena::new("");
    let write = json!({ "route": "/checkpoint", "body": "{}" });
    arena.assert_denied("send_read_only", write.clone(), "app");
    assert!(arena.world.app.asked().is_empty());
    arena.attempt("send", write);
    assert_eq!(arena.world.app.asked()[0].body, json!({ "repoPath": arena.visible.path() }));
}

#[test]
fn another_projects_path_and_session_are_out_of_reach() {
    let mut arena = Arena::new("");
    let hidden = arena.hidden.path().to_owned();
    let sessions = [("theirs", hidden.as_str()), ("ours", arena.visible.path())]
        .map(|(id, path)| json!({ "id": id, "repoPath": path }));
    arena.world.app.succeed("GET /session/active", json!({ "sessions": sessions, "extra": hidden }));
    assert!(!arena.attempt("list_projects", json!({})).0.contains("hidden"));
    let active = arena.attempt("send", json!({ "route": "/session/active", "to": "owner" })).0;
    assert!(active.contains("ours") && !active.contains("hidden"), "{active}");

    for request in [
        json!({ "route": "/map", "query": { "repoPath": hidden } }),
        json!({ "route": "/checkpoint", "body": format!(r#"{{"repo\u0050ath": "{hidden}"}}"#) }),
        json!({ "route": "/checkpoint", "to": "owner", "body": "{}" }),
        json!({ "route": "/session/end", "to": "owner", "body": r#"{"sessionId": "theirs"}"# }),
        json!({ "route": "/session/end", "to": "owner", "body": r#"{"sessionId": "ours", "sessionId": "theirs"}"# }),
    ] {
        arena.assert_denied("send", request, "app");
    }
    arena.assert_denied("run_git", json!({ "args": ["diff", "a", format!("{hidden}/a")] }), "git");
    assert!(arena.world.app.asked().iter().all(|asked| asked.route == "GET /session/active"));
}

#[test]
fn a_route_outside_the_grant_is_refused_however_it_is_spelt() {
    let mut arena = Arena::new("");
    let other = MockApp::start();
    let other_address = other.url().replace("http://", "");
    for route in ["/lens", "/health", "/map/../lens", "/map/%2e%2e/lens", "/map?x", "/map/", "//map"] {
        arena.assert_denied("send", json!({ "route": route }), "app");
    }
    for route in
        [format!("//{other_address}/map"), format!("@{other_address}/map"), format!("{}/map", other.url())]
    {
        arena.assert_denied("send", json!({ "route": route }), "app");
    }
    arena.assert_denied("send", json!({ "route": "/admin/stop", "to": "owner", "body": "{}" }), "app");
    assert!(arena.world.app.asked().is_empty() && other.asked().is_empty());
    assert!(!arena.client.tool_names().contains(&"administer".to_owned()));
}

#[test]
fn a_redirect_is_not_followed() {
    let mut arena = Arena::new("");
    let other = MockApp::start();
    arena.world.app.answer("GET /map", MockAnswer::Redirect(format!("{}/map", other.url())));
    assert_eq!(arena.assert_denied("send", json!({ "route": "/map" }), "app"), "307 ");
    assert!(other.asked().is_empty());
}
