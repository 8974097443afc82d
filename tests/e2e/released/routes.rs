//! Every released route still answers with its fields, and those that judge or word something answer the same.

use serde_json::{Value, json};

use super::fixtures::Fields;
use super::http::Engine;
use super::shop;
use super::transcript::Transcript;
use crate::support::{World, pluck};

fn checkpoint() -> Value {
    json!({ "title": shop::TITLE, "message": shop::MESSAGE, "author": "Ada" })
}

fn links() -> Value {
    json!([
        { "from": "src/ui/cart.ts", "to": "src/db/orders.ts", "isPackage": false },
        { "from": "src/billing/charge.ts", "to": "stripe", "isPackage": true },
        { "from": "src/ui/cart.ts", "to": "src/legacy/format.ts", "isPackage": false },
        { "from": "nowhere.ts", "to": "src/db/orders.ts", "isPackage": false },
    ])
}

#[test]
fn the_map_answers_and_refuses_the_same() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    let (engine, mut transcript) = (Engine::of(&world, &project), Transcript::new(&world, &project));
    for query in [
        json!({}),
        json!({ "area": "src/billing" }),
        json!({ "area": "src/billing", "limit": 1, "offset": 1, "aiTool": "Ada", "startFolder": project.path() }),
        json!({ "area": "nowhere" }),
        json!({ "limit": 0 }),
        json!({ "limit": 1001 }),
    ] {
        transcript.ask(&engine, "GET /map", query);
    }
    for query in [
        json!({ "files": ["src/ui/cart.ts", "src/ui/kart.ts"], "limit": 1000 }),
        json!({ "symbols": [{ "name": "rate", "file": "src/billing/rate.ts" }, { "name": "rat" }], "limit": 1, "offset": 1 }),
        json!({}),
        json!({ "files": vec!["a.ts"; 20], "symbols": [{ "name": "rate" }] }),
        json!({ "files": ["src/ui/cart.ts"], "limit": 0 }),
        json!({ "files": ["src/ui/cart.ts"], "limit": 1001 }),
    ] {
        transcript.ask(&engine, "POST /map/context", query);
    }
    transcript.pin("routes-map");
}

#[test]
fn the_lens_its_words_and_evidence_answer_the_same() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    let (engine, mut transcript) = (Engine::of(&world, &project), Transcript::new(&world, &project));
    shop::change(&project);
    let range = &engine.ok("POST /checkpoint", &checkpoint())["range"];
    let lens = &transcript.ask(&engine, "GET /lens", range.clone())["lens"];
    assert_eq!(pluck(&lens["dependencies"]["facts"], "/kind"), json!(["both", "new", "gone", "count"]));
    transcript.ask(&engine, "GET /lens", shop::merged(range, json!({ "step": "no-step" })));
    transcript.ask(&engine, "GET /lens", json!({ "base": range["head"], "head": range["head"] }));
    transcript.ask(&engine, "GET /lens", json!({}));
    transcript.pin("routes-lens");

    let written =
        |author: &str, words: Value| shop::merged(range, json!({ "author": author, "words": words }));
    transcript.ask(&engine, "POST /lens/words", written("Ada", shop::words(lens)));
    transcript.ask(&engine, "POST /lens/words", written("Nobody", json!({})));
    transcript.ask(&engine, "GET /lens", range.clone());
    transcript.ask(&engine, "POST /lens/words", written("Bob", shop::faulty_words(lens)));
    let step = json!({ "step": shop::step_id(lens, "src/ui/cart.ts") });
    transcript.ask(&engine, "GET /lens", shop::merged(range, step));
    transcript.pin("routes-words");

    // A card keeps its role in another range for as long as its code is the same.
    project.write("src/ui/page.ts", project.read("src/ui/page.ts").replace("checkout(1)", "checkout(2)"));
    let later = engine.ok("POST /checkpoint", &json!({ "title": "Charge two" }));
    transcript.ask(&engine, "GET /lens", later["range"].clone());
    transcript.pin("routes-carried-roles");

    transcript.ask(&engine, "POST /rules/evidence", json!({ "links": links() }));
    transcript.ask(&engine, "POST /rules/evidence", json!({ "links": links(), "range": range }));
    transcript.pin("routes-evidence");
}

#[test]
fn every_route_keeps_its_fields() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    let (engine, mut fields) = (Engine::of(&world, &project), Fields::default());
    let mut ask = |route: &str, input: Value| {
        let answer = engine.ok(route, &input);
        fields.note(route, &answer);
        answer
    };
    ask("GET /health", json!({}));
    let session = ask("POST /session/start", json!({ "description": "List orders", "aiTool": "Ada" }));
    ask("POST /session/start", json!({ "description": "Help", "aiTool": "Bob" }));
    ask("GET /session/active", json!({}));
    let entry = ask_to_remember(&mut ask);
    shop::change(&project);
    project.write("large.txt", "x".repeat(5000));
    let range = ask("POST /checkpoint", checkpoint())["range"].take();
    ask("GET /projects", json!({}));
    ask_about_code(&mut ask, &range);
    ask_about_packs(&mut ask, &world);
    for prefix in ["", "/git"] {
        let brief =
            json!({ "task": "Round the rate", "files": ["src/billing/rate.ts"], "fired": [], "limit": 10 });
        ask(&format!("POST {prefix}/memory/brief"), brief);
        let close = json!({ "session_id": session["sessionId"], "outcome": "Done", "author": "Ada" });
        ask(&format!("POST {prefix}/memory/session"), close);
    }
    ask("POST /session/end", json!({ "sessionId": session["sessionId"] }));

    let export = world.home.join("memory.json");
    std::fs::write(&export, ask("POST /admin/memory/export", json!({})).to_string()).unwrap();
    ask("POST /admin/memory/erase", json!({ "ids": [entry] }));
    ask("POST /admin/memory/import", json!({ "file": export }));
    ask("POST /admin/log", json!({ "limit": 10, "offset": 0, "paths": ["src"], "utcOffset": 0 }));
    ask(
        "POST /admin/diff",
        json!({ "from": range["base"], "to": range["head"], "maxBytes": 99, "namesOnly": false }),
    );
    ask("POST /admin/ranges", json!({}));
    ask("POST /admin/pulse", json!({}));
    ask("POST /restore", json!({ "to": range["base"], "paths": ["src"], "preview": false, "author": "Ada" }));
    ask("POST /admin/undo", json!({}));
    ask("POST /admin/snapshot", json!({ "title": "Before a command" }));
    ask("POST /admin/purge", json!({ "path": "README.md", "preview": true }));
    ask("POST /admin/untrack", json!({ "delete": false }));
    ask("POST /admin/track", json!({}));

    engine.ask("POST /checkpoint", &checkpoint());
    let (status, nothing_new) = engine.ask("POST /checkpoint", &checkpoint());
    assert_eq!(status, 409);
    fields.note("POST /checkpoint, with nothing new", &nothing_new);
    assert_eq!(
        engine.ask("GET /nowhere", &json!({})),
        (404, json!({ "success": false, "error": "Not found" }))
    );
    fields.note("POST /admin/stop", &engine.ok("POST /admin/stop", &json!({})));
    fields.assert_none_lost("route-fields.txt");
}

/// Returns the id of one entry.
fn ask_to_remember(ask: &mut impl FnMut(&str, Value) -> Value) -> Value {
    let about = json!({ "files": ["src/billing/charge.ts"], "symbols": ["rate"] });
    let [_, decision, ..] = shop::entries().map(|content| {
        ask("POST /memory/add", json!({ "content": content, "about": about, "author": "Ada" }))
    });
    let id = &decision["entry"]["id"];
    ask(
        "POST /memory/amend",
        json!({ "id": id, "outcome": "mixed", "lessons": ["fees add up"], "confidence": 0.6 }),
    );
    ask("POST /memory/recall", json!({ "limit": 10 }));
    ask("POST /memory/conditions", json!({ "keys": ["p95"] }));
    id.clone()
}

fn ask_about_code(ask: &mut impl FnMut(&str, Value) -> Value, range: &Value) {
    ask("GET /changes", range.clone());
    ask(
        "GET /history",
        json!({ "symbol": "rate", "file": "src/billing/rate.ts", "limit": 5, "utcOffset": 0 }),
    );
    ask("POST /rules/file", json!({}));
    ask("POST /rules/names", json!({ "names": ["src/ui", "stripe", "src/legasy"] }));
    ask("POST /rules/links", json!({ "range": range, "offset": 0 }));
    ask("POST /git/rules/links", json!({ "revision": "main" }));
    for action in ["tree", "find"] {
        ask("POST /files", json!({ "action": action, "pattern": "**/*.ts", "limit": 10 }));
    }
    for action in ["read", "metadata"] {
        ask("POST /files", json!({ "action": action, "path": "src/db/orders.ts", "limit": 10 }));
    }
    for kind in ["text", "regex", "definitions", "references"] {
        ask("POST /search", json!({ "kind": kind, "query": "rate", "limit": 10 }));
    }
    for kind in ["env", "config", "dependencies"] {
        ask("POST /search", json!({ "kind": kind, "limit": 10 }));
    }
}

fn ask_about_packs(ask: &mut impl FnMut(&str, Value) -> Value, world: &World) {
    for prefix in ["", "/git"] {
        let (read, write) = (format!("POST {prefix}/pack/read"), format!("POST {prefix}/pack/write"));
        let basis = ask(&read, json!({ "action": "survey" }))["basis"].take();
        ask(&write, json!({ "action": "pack", "basis": basis, "pages": { "architecture.md": "# Shop\n" } }));
        ask(&write, json!({ "action": "bundle", "name": "refund", "text": "# Refund\n" }));
        for input in [
            json!({ "action": "evidence", "objective": "Change the refund", "terms": ["refund"] }),
            json!({ "action": "validate" }),
            json!({ "action": "freshness" }),
            json!({ "action": "list" }),
            json!({ "action": "artifact", "name": "architecture.md" }),
            json!({ "action": "citations", "text": "`README.md:99`", "at": {} }),
        ] {
            ask(&read, input);
        }
    }
    ask("POST /admin/pack/export", json!({ "folder": world.home.join("guide") }));
}
