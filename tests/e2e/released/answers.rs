//! The whole answers of every tool, from the built-in guest and from the released one.

use serde_json::{Value, json};

use super::transcript::Transcript;
use super::{ALL_TOOLSETS, fixtures, shop};
use crate::support::{Client, Project, World};

/// The snapshots in which the built-in guest departs from the released one. Its own are `built-in-NAME.snap`.
const CHANGED_SINCE_RELEASE: &[&str] =
    &["map", "session", "lens", "faulty-words", "rules", "history", "memory", "inspect", "pack"];

#[derive(Clone, Copy, PartialEq)]
enum Guest {
    BuiltIn,
    Released,
}

struct Conversation {
    client: Client,
    transcript: Transcript,
    guest: Guest,
    project: Project,
    _world: World,
}

impl Conversation {
    fn start(guest: Guest, toolsets: &str) -> Self {
        let mut world = World::new();
        let project = shop::track(&mut world);
        let client = match guest {
            Guest::BuiltIn => world.serve_with(&["--toolsets", toolsets]),
            Guest::Released => {
                world.serve_with(&["--toolsets", toolsets, "--component", &fixtures::released_guest(&world)])
            }
        };
        Self { client, transcript: Transcript::new(&world, &project), guest, project, _world: world }
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.transcript.call(&mut self.client, tool, arguments)
    }

    #[track_caller]
    fn pin(&mut self, name: &str) {
        let has_own = self.guest == Guest::BuiltIn && CHANGED_SINCE_RELEASE.contains(&name);
        self.transcript.pin(&format!("{}-{name}", if has_own { "built-in" } else { "tools" }));
    }
}

fn core_tools(guest: Guest) {
    let mut talk = Conversation::start(guest, "core");
    talk.call("list_repos", json!({}));
    talk.call("get_map", json!({}));
    talk.call("get_map", json!({ "area": "src/billing", "limit": 2 }));
    talk.call("get_map", json!({ "area": "nowhere" }));
    talk.call("get_map", json!({ "limit": 0 }));
    talk.call("get_code_context", json!({ "files": ["src/ui/cart.ts", "src/ui/kart.ts"] }));
    talk.call("get_code_context", json!({ "symbols": [{ "name": "rate" }, { "name": "rat" }] }));
    talk.call("get_code_context", json!({}));
    talk.call("get_code_context", json!({ "files": vec!["a.ts"; 21] }));
    talk.pin("map");

    talk.call("start_session", json!({ "description": "List orders" }));
    shop::change(&talk.project);
    talk.call("checkpoint", json!({ "title": shop::TITLE, "message": shop::MESSAGE }));
    talk.call("checkpoint", json!({ "title": "Nothing new" }));
    talk.call("checkpoint", json!({ "title": "" }));
    talk.call("end_session", json!({}));
    talk.call("end_session", json!({}));
    talk.pin("session");

    let answer = talk.call("get_lens", json!({}));
    let (range, lens) = (&answer["range"], &answer["lens"]);
    talk.call("write_lens_words", shop::merged(range, shop::words(lens)));
    talk.call("get_lens", range.clone());
    talk.call("get_lens", shop::merged(range, json!({ "step": "no-step" })));
    talk.call("get_lens", json!({ "base": range["head"], "head": range["head"] }));
    talk.pin("lens");

    talk.call("write_lens_words", shop::merged(range, shop::faulty_words(lens)));
    talk.call("write_lens_words", range.clone());
    talk.call("get_lens", shop::merged(range, json!({ "step": shop::step_id(lens, "src/ui/cart.ts") })));
    talk.pin("faulty-words");

    talk.call("check_rules", json!({}));
    talk.call("check_rules", json!({ "base": "main" }));
    talk.pin("rules");

    talk.call("git_command", json!({ "command": "log --format=%s" }));
    talk.call("git_command", json!({ "command": "push" }));
    talk.call("get_history", json!({ "symbol": "rate" }));
    talk.call("restore", json!({ "to": "session start", "preview": true }));
    talk.call("restore", json!({ "to": range["base"], "paths": ["src/billing"] }));
    talk.call("restore", json!({ "to": "no such checkpoint" }));
    talk.call("get_history", json!({ "file": "src/billing/rate.ts" }));
    talk.call("get_history", json!({ "limit": 2 }));
    talk.pin("history");
}

fn other_toolsets(guest: Guest) {
    let mut talk = Conversation::start(guest, ALL_TOOLSETS[1]);
    let [learning, decision, ..] = shop::entries().map(|entry| talk.call("remember", entry));
    talk.call("remember", json!({ "id": decision["id"], "outcome": "mixed", "lessons": ["fees add up"] }));
    talk.call("remember", json!({ "kind": "learning" }));
    talk.call("start_session", json!({ "description": "Change the rate", "files": ["src/billing/rate.ts"] }));
    shop::change(&talk.project);
    talk.client.call("checkpoint", json!({ "title": shop::TITLE })).ok();
    talk.call("end_session", json!({ "outcome": "Refunds are unfinished." }));
    talk.call("brief", json!({ "task": "Round the rate", "facts": { "p95": "250" } }));
    talk.call("recall", json!({ "query": "stripe" }));
    talk.call("recall", json!({ "query": learning["id"] }));
    talk.pin("memory");

    talk.call("files", json!({ "action": "tree" }));
    talk.call("files", json!({ "action": "find", "pattern": "**/r*.ts" }));
    talk.call("files", json!({ "action": "read", "path": "src/db/orders.ts", "symbol": "list" }));
    talk.call("files", json!({ "action": "metadata", "path": "src/db/orders.ts" }));
    for (kind, query) in
        [("text", "TODO"), ("regex", "re(fund|nder)\\("), ("definitions", "rate"), ("references", "rate")]
    {
        talk.call("search", json!({ "kind": kind, "query": query }));
    }
    for kind in ["env", "config", "dependencies"] {
        talk.call("search", json!({ "kind": kind }));
    }
    talk.pin("inspect");

    for action in ["generate", "validate", "freshness"] {
        talk.call("context_pack", json!({ "action": action }));
    }
    talk.call("context_pack", json!({ "action": "read", "artifact": "architecture" }));
    talk.call("context_pack", json!({ "action": "bundle", "objective": "Change the refund" }));
    talk.call("context_pack", json!({ "action": "list" }));
    talk.call(
        "context_pack",
        json!({ "action": "check_citations", "text": "`README.md:1`, `README.md:99`" }),
    );
    talk.pin("pack");

    talk.call("git", json!({ "action": "status" }));
    talk.call("git", json!({ "action": "diff", "paths": ["README.md"], "output": "full" }));
    talk.call("git", json!({ "action": "add", "paths": ["src"] }));
    talk.call("git", json!({ "action": "commit", "message": "List orders" }));
    talk.call("git", json!({ "action": "log" }));
    talk.call("git", json!({ "action": "show", "rev": "HEAD", "output": "name-only" }));
    talk.call("git", json!({ "action": "branch", "name": "next", "checkout": true }));
    talk.call("git", json!({ "action": "restore", "force": true, "paths": ["README.md"] }));
    talk.call("git", json!({ "action": "init" }));
    talk.pin("git");
}

#[test]
fn core_tools_of_the_built_in_guest() {
    core_tools(Guest::BuiltIn);
}

#[test]
fn core_tools_of_the_released_guest() {
    core_tools(Guest::Released);
}

#[test]
fn other_toolsets_of_the_built_in_guest() {
    other_toolsets(Guest::BuiltIn);
}

#[test]
fn other_toolsets_of_the_released_guest() {
    other_toolsets(Guest::Released);
}
