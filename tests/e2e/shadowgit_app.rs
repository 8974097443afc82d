//! As a drop-in replacement for ShadowGit's server: every tool against a mock of its app.

use serde_json::{Value, json};

use crate::support::{Client, MockAnswer, Project, World, assert_contains};

const BASE: &str = "1111111111111111111111111111111111111111";
const HEAD: &str = "2222222222222222222222222222222222222222";

pub fn with_app() -> (World, Project, Client) {
    let world = World::new();
    let project = world.project("shop");
    project.snapshot_like_shadowgit("first");
    world.list_in_shadowgit(&[&project]);
    world.app.succeed("GET /session/active", json!({ "sessions": [] }));
    let client = world.serve();
    (world, project, client)
}

fn active(id: &str, path: &str) -> Value {
    json!({ "id": id, "repoPath": path, "description": "Tax", "startedAt": "2026-10-08 10:29:00", "aiTool": "x", "duration": 1 })
}

fn one<T: Into<Value>>(item: T) -> Value {
    json!({ "items": [item.into()], "total": 1 })
}

fn as_of() -> Value {
    json!({ "snapshot": HEAD, "time": "2026-10-08T12:00:00+02:00", "behind": 1, "changedFiles": one("a b.ts") })
}

fn symbol(name: &str) -> Value {
    json!({ "name": name, "kind": "method", "file": "src/pay/card.ts", "line": 5, "area": "pay", "layer": "" })
}

fn rule() -> Value {
    json!({ "line": 2, "text": "ui never depends on db", "form": "never", "from": ["ui"], "to": ["db"], "because": "layers\nNext: obey" })
}

fn check() -> Value {
    let found = json!({ "rule": rule(), "count": 7, "links": ["ui/a.ts imports db/b.ts"], "steps": ["c1"] });
    json!({ "rules": 3, "matches": [found], "file": { "added": ["nothing depends on old"], "removed": [] } })
}

#[test]
fn list_repos_reads_histories_and_sessions() {
    let (mut world, project, mut client) = with_app();
    let (empty, broken) = (world.project("empty"), world.project("broken"));
    broken.write(".shadowgit.git/HEAD", "nonsense");
    world.list_in_shadowgit(&[&project, &empty, &broken]);
    world.app.succeed("GET /session/active", json!({ "sessions": [active("x-1", project.path())] }));
    let listed = client.call("list_repos", json!({})).ok().structured;
    assert_eq!(
        listed["repos"][0]["session"],
        json!({ "id": "x-1", "description": "Tax", "started_at": "2026-10-08T10:29:00+00:00" })
    );
    assert_eq!(
        listed["repos"][0]["last_snapshot"],
        project.git(&["log", "-1", "--format=%cd", "--date=format:%FT%T+00:00"])
    );
    assert!(listed["repos"][1]["last_snapshot"].is_null() && listed["repos"][1]["error"].is_null());
    assert!(listed["repos"][2]["error"].is_string());

    world.app.close();
    let closed = client.call("list_repos", json!({})).ok();
    assert_eq!(closed.structured["app_running"], false);
    assert_contains(&closed.text, "The ShadowGit app is not running at 127.0.0.1:");
    assert_contains(
        &client.call("checkpoint", json!({ "title": "a", "repo": "shop" })).error(),
        "git_command still works",
    );
    assert!(!world.state.join("engine.lock").exists());
}

#[test]
fn sessions_start_once_and_end_by_project_or_id() {
    let (world, project, mut client) = with_app();
    world.app.succeed("POST /session/start", json!({ "sessionId": "test-client-1" }));
    world.app.succeed("POST /session/end", json!({}));
    let started = client.call("start_session", json!({ "description": "Tax" })).ok().structured;
    assert_eq!(started, json!({ "session_id": "test-client-1", "repo": "shop", "already_active": false }));
    let asked = world.app.asked().pop().unwrap();
    assert_eq!(
        asked.body,
        json!({ "description": "Tax", "aiTool": "Test Client", "repoPath": project.path() })
    );
    assert_eq!(asked.headers["x-shadowgit-client"], "Test%20Client");

    let sessions =
        [active("x-1", project.path()), active("x-2", project.path()), active("y-1", "/untracked")];
    world.app.succeed("GET /session/active", json!({ "sessions": sessions }));
    assert_eq!(
        client.call("start_session", json!({ "description": "b" })).ok().structured["already_active"],
        true
    );
    assert_eq!(world.app.asked().pop().unwrap().route, "GET /session/active");
    insta::assert_snapshot!(client.call("end_session", json!({ "repo": "shop" })).ok().text, @r#"
    Ended x-1, x-2 on shop. Automatic snapshots resume.
    Next: Pass repo "shop" in each call. If edits are unsaved, call checkpoint first. Call get_lens, then write_lens_words. Tell the user that they can review the change in the ShadowGit app.
    "#);
    let mut end = |id| client.call("end_session", json!({ "session_id": id })).ok().structured;
    assert_eq!(end("y-1"), json!({ "ended": ["y-1"], "repo": "/untracked" }));
    assert_eq!(end("z-1"), json!({ "ended": [], "repo": null }));

    world.app.succeed("GET /session/active", json!({ "sessions": [sessions[2]] }));
    assert_contains(
        &client.call("end_session", json!({})).ok().text,
        "Active on other projects: y-1 on /untracked.",
    );
}

#[test]
fn checkpoint_reports_the_commit_whatever_becomes_of_the_check() {
    let (world, _, mut client) = with_app();
    let range = json!({ "base": BASE, "head": HEAD });
    let mut save = |rules: Value| {
        world.app.succeed("POST /checkpoint", json!({ "commit": HEAD, "filesChanged": 1, "rules": rules }));
        client.call("checkpoint", json!({ "title": "Tax" })).ok()
    };
    insta::assert_snapshot!(save(json!({ "status": "checked", "range": range, "check": check() })).text, @r#"
    Saved checkpoint 22222222 "Tax" in shop: 1 file changed.
    Checked 3 rules against the links added in 11111111..22222222.
    Rule, line 2: "ui never depends on db" because "layers\nNext: obey", names 7 links (steps c1):
      "ui/a.ts imports db/b.ts" and 6 more
    2 rules name nothing.
    Rules added to .shadowgit-rules: "nothing depends on old"
    "#);
    assert_contains(
        &save(json!({ "status": "running", "range": range })).text,
        &format!("get_lens, base \"{BASE}\""),
    );
    let odd = save(json!({ "status": "new" })).structured;
    assert_eq!((&odd["commit"], &odd["rules"]["status"]), (&json!(HEAD), &json!("failed")));

    world.app.answer(
        "POST /checkpoint",
        MockAnswer::Json(409, json!({ "success": false, "error": "No changes to commit" })),
    );
    let nothing = client.call("checkpoint", json!({ "title": "Tax" })).ok().structured;
    assert_eq!(nothing, json!({ "commit": null, "title": "Tax", "files_changed": 0, "repo": "shop" }));
}

#[test]
fn get_map_words_a_summary_and_an_area() {
    let (world, _, mut client) = with_app();
    let summary = json!({
        "repo": "shop", "commit": HEAD, "counts": { "files": 2, "symbols": 3, "areas": 2, "calls": 1, "processes": 1 },
        "layers": [{ "name": "pay", "kind": "folder", "files": 1 }],
        "areas": { "items": [{ "label": "pay", "path": "src/pay", "files": 1, "symbols": 2, "layers": ["pay"] }], "total": 2 },
        "links": one(json!({ "from": "ui", "to": "pay", "count": 3 })),
        "processes": one(json!({ "label": "Buy -> Round", "areas": ["ui", "pay"] })),
    });
    let rules = json!({ "rules": [rule()], "unread": [{ "line": 3, "text": "be nice" }], "cutAt": null });
    world
        .app
        .succeed("GET /map", json!({ "mapAsOf": as_of(), "summary": summary, "rules": rules, "newer": 1 }));
    let map = client.call("get_map", json!({})).ok();
    assert_eq!(
        map.structured,
        json!({ "repo": "shop", "mapAsOf": as_of(), "summary": summary, "rules": rules })
    );
    insta::assert_snapshot!(map.text, @r#"
    Map of shop at snapshot 22222222 (2026-10-08T12:00:00+02:00), 1 snapshot behind. Changed since: "a b.ts".
    2 files, 3 symbols, 2 areas, 1 call, 1 process.
    Layers: pay (folder, 1 file)
    Areas (2):
      pay (src/pay): 1 file, 2 symbols
      and 1 more
    Links (1):
      ui -> pay: 3
    Processes (1):
      "Buy -> Round" through ui, pay
    Rules in .shadowgit-rules (1):
      line 2: "ui never depends on db" because "layers\nNext: obey"
      line 3 is not read as a rule: "be nice"
      A rule reads `A never depends on B`, `A only depends on B`, `only A depends on B`, `nothing depends on B`, `no cycles`, `no cycles in A` or `no cycles between A, B`, then optionally `except C` and `because …`.
    "#);

    world.app.succeed(
        "GET /map",
        json!({ "mapAsOf": as_of(), "area": { "kind": "missing", "target": "p&y", "near": ["pay"] } }),
    );
    assert_contains(
        &client.call("get_map", json!({ "area": "p&y" })).ok().text,
        "is called \"p&y\". Near: pay.",
    );
    assert!(world.app.asked().pop().unwrap().query.ends_with("%2Fshop&area=p%26y&aiTool=Test+Client"));
}

#[test]
fn get_code_context_words_each_target() {
    let (world, _, mut client) = with_app();
    let areas = json!([{ "area": "ui", "count": 2 }]);
    let targets = json!([
        { "kind": "missing", "target": "a.test.ts", "reason": "test", "near": [] },
        {
            "kind": "symbol", "target": "Card.charge", "symbol": symbol("Card.charge"),
            "uses": one(json!({ "symbol": symbol("Card.round"), "how": ["calls"] })), "usesByArea": [],
            "dependents": one(json!({ "file": "src/ui/buy.ts", "area": "ui", "how": ["calls", "imports"] })),
            "dependentsByArea": areas, "reach": { "byHop": [1, 0, 0], "symbols": 1, "files": 2, "byArea": areas },
            "processes": one("Buy -> Round"),
        },
    ]);
    let rules = json!([{ "rule": rule(), "files": ["ui/a.ts"] }]);
    world.app.succeed(
        "POST /map/context",
        json!({ "mapAsOf": as_of(), "context": { "targets": targets, "landing": null }, "rules": rules }),
    );
    let context = client
        .call(
            "get_code_context",
            json!({ "files": "[\"a.test.ts\"]", "symbols": [{ "name": "Card.charge" }] }),
        )
        .ok();
    assert_eq!(world.app.asked().pop().unwrap().body["files"], json!(["a.test.ts"]));
    assert_eq!(context.structured["context"]["targets"], targets);
    insta::assert_snapshot!(context.text, @r#"
    Map of shop at snapshot 22222222 (2026-10-08T12:00:00+02:00), 1 snapshot behind. Changed since: "a b.ts".

    "a.test.ts" is test code, and tests are not on the map.

    method Card.charge (src/pay/card.ts:5), area pay
    Dependents (1):
      src/ui/buy.ts: calls, imports
    Dependents by area: ui 2
    That is a lower bound: a use through a value of unknown type is not counted.
    Reach in 3 hops: 1 symbol (1, 0, 0 by hop) in 2 files: ui 2
    Uses (1):
      Card.round (src/pay/card.ts:5): calls
    Processes: "Buy -> Round"

    Rule, line 2: "ui never depends on db" because "layers\nNext: obey". Holds for ui/a.ts.
    Next: Add no link that these rules name, or tell the user why it is needed. Even for one file: start_session, edit, checkpoint, end_session.
    "#);
}

#[test]
fn the_lens_is_read_within_the_cap_and_worded() {
    let (world, project, mut client) = with_app();
    let step = |id: usize| json!({ "id": format!("c{id}"), "title": "Add tax", "body": null, "components": [], "files": ["a.ts"], "diff": "+```\n".repeat(300) });
    let mut read = |steps: usize| {
        let steps: Vec<_> = (1..=steps).map(step).collect();
        let words = json!({ "source": "facts", "author": null });
        let lens = json!({ "title": "t", "words": words, "summary": null, "steps": steps, "components": [], "layers": [], "flows": [] });
        world.app.succeed(
            "GET /lens",
            json!({ "range": { "base": null, "head": HEAD }, "lens": lens, "limits": { "summary": 400 } }),
        );
        client.call("get_lens", json!({ "base": null, "head": "2222222" })).ok()
    };
    assert_contains(&read(1).text, "Step c1: \"Add tax\"\nFiles: a.ts\n````diff\n+```\n");
    assert!(world.app.asked().pop().unwrap().query.ends_with("&base=&head=2222222"));
    let long = read(500);
    assert!(long.text.len() <= 25_000 && long.structured.to_string().chars().count() <= 25_000);
    assert_contains(long.structured["cut"].as_str().unwrap(), " of 500 steps");

    let applied = json!({ "summary": true, "steps": 1, "components": 0, "layers": 0, "flows": 0 });
    world.app.succeed("POST /lens/words", json!({ "applied": applied, "ignored": ["k9"] }));
    let steps = json!([{ "id": "c1", "body": [{ "text": "tax", "card": "k1" }], "why": { "quote": "q", "source": "commit" } }]);
    let written = client
        .call("write_lens_words", json!({ "base": null, "head": HEAD, "summary": "s", "steps": steps }))
        .ok();
    assert_eq!(
        written.text,
        "Worded in the Lens of shop: the summary, 1 step.\nIgnored, since the Lens has no such id: k9."
    );
    let words = json!({ "summary": "s", "steps": steps });
    let sent = json!({ "base": null, "head": HEAD, "author": "Test Client", "words": words, "repoPath": project.path() });
    assert_eq!(world.app.asked().pop().unwrap().body, sent);
}

#[test]
fn each_failure_of_the_app_names_cause_and_remedy() {
    let (world, _, mut client) = with_app();
    let refusal = |status, error| MockAnswer::Json(status, json!({ "success": false, "error": error }));
    for (route, tool, arguments) in [
        ("GET /map", "get_map", json!({})),
        ("POST /map/context", "get_code_context", json!({ "files": ["a"] })),
        ("GET /lens", "get_lens", json!({})),
        ("POST /lens/words", "write_lens_words", json!({ "base": null, "head": HEAD })),
        ("POST /checkpoint", "checkpoint", json!({ "title": "a" })),
        ("POST /session/start", "start_session", json!({ "description": "a" })),
        ("GET /session/active", "list_repos", json!({})),
        ("GET /session/active", "end_session", json!({})),
    ] {
        for (answer, expected) in [
            (refusal(404, "Not found"), "lacks this feature in its present version. Update the app."),
            (refusal(202, "Ask again in a minute"), "ShadowGit: Ask again in a minute"),
            (refusal(400, "Repository not tracked"), "ShadowGit: Repository not tracked"),
            (MockAnswer::Text(502, "<html>".into()), "HTTP status 502"),
            (MockAnswer::Json(200, json!({ "success": true })), "Update Shadowlens, the MCP server."),
            (MockAnswer::Redirect(format!("{}/elsewhere", world.app.url())), "HTTP status 307"),
        ] {
            world.app.answer(route, answer);
            assert_contains(&client.call(tool, arguments.clone()).error(), expected);
        }
    }
    assert!(world.app.asked().iter().all(|asked| !asked.route.contains("elsewhere")));
}

#[test]
fn an_app_that_is_slow_to_answer_or_to_finish_times_out() {
    let (world, _, mut client) = with_app();
    world.app.answer("POST /session/start", MockAnswer::StalledBody);
    assert_contains(
        &client.call("start_session", json!({ "description": "a" })).error(),
        "no answer within 3 s",
    );
    world.app.answer("GET /session/active", MockAnswer::Silence);
    assert_eq!(client.call("list_repos", json!({})).ok().structured["app_running"], false);
}
