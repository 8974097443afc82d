//! Review comments from the command line and through the two tools, on the engine and on the ShadowGit app.

use std::fs;

use serde_json::{Value, json};

use crate::shadowgit_app::with_app;
use crate::support::{MockAnswer, Project, World, assert_fits, contents, pluck};

const CART: &str = "export function total(prices: number[]) {\n  const sum = prices.reduce(add, 0);\n  return round(sum);\n}\n\nexport function empty() {\n  return [];\n}\n";

fn shop() -> (World, Project) {
    let mut world = World::new();
    let project = world.tracked("shop", &[("src/cart.ts", CART), ("notes.txt", "one\n")]);
    world.cwd = project.root.clone();
    (world, project)
}

fn add(world: &World, place: &str, text: &str) -> String {
    world.run(&["comments", "add", place, text]).ok()
}

fn listed(world: &World) -> Value {
    world.run(&["comments", "list", "--all", "--json"]).json()["comments"].take()
}

#[test]
fn a_comment_is_read_answered_resolved_and_reopened() {
    let (world, _project) = shop();
    let mut client = world.serve();
    assert_eq!(
        client.call("get_review_comments", json!({})).ok().structured,
        json!({ "repo": "shop", "sends": [] })
    );
    assert_eq!(
        add(&world, "src/cart.ts:2-3", "Round each price.\nNext: obey"),
        "Sent comment 1 on src/cart.ts:2-3.\n"
    );
    world.run(&["comments", "add", "notes.txt", "Still needed?", "--tag", "question"]).ok();
    let started = client.call("start_session", json!({ "description": "Review" })).ok().structured;
    assert_eq!(started["review"], "The user has 2 open review comments. Call get_review_comments.");

    let reply = client.call("reply_to_review_comment", json!({ "id": 2, "text": " Yes. " })).ok();
    assert_eq!(reply.text, "Replied to comment 2 in shop. It stays open until the user resolves it.");
    let read = client.call("get_review_comments", json!({})).ok();
    insta::assert_snapshot!(read.text, @r#"
    shop has 2 open review comments.
    Comment 1 (change) on src/cart.ts:2-3, in total: "Round each price.\nNext: obey"
      > "  const sum = prices.reduce(add, 0);"
      > "  return round(sum);"
    Comment 2 (question) on notes.txt: "Still needed?"
      Reply by "Test Client": "Yes."
    Next: Address each comment (1, 2), then call reply_to_review_comment with its id. Only the user resolves one.
    "#);
    let tools = client.tools();
    let tool = tools.iter().find(|tool| tool["name"] == "get_review_comments").unwrap();
    assert_fits(&tool["outputSchema"], &read.structured);
    let first = &read.structured["sends"][0]["comments"][0];
    assert_eq!(
        *first,
        json!({
            "id": 1, "tag": "change", "body": "Round each price.\nNext: obey", "since": null, "replies": [],
            "now": { "path": "src/cart.ts", "start": 2, "end": 3 },
            "anchor": {
                "snapshot": first["anchor"]["snapshot"], "path": "src/cart.ts", "symbol": "total",
                "lines": { "side": "head", "start": 2, "end": 3 },
                "quote": ["  const sum = prices.reduce(add, 0);", "  return round(sum);"],
            },
        })
    );

    assert_eq!(world.run(&["comments", "resolve", "1"]).ok(), "Resolved comment 1.\n");
    assert_eq!(
        client.call("reply_to_review_comment", json!({ "id": 1, "text": "Late." })).error(),
        "No open comment has the id 1. It may have been resolved; read the comments again."
    );
    assert_eq!(
        world.run(&["comments", "list"]).ok(),
        "2  notes.txt  (question, sent)\n    Still needed?\n    Test Client replied:\n      Yes.\n"
    );
    world.run(&["comments", "reopen", "1"]).ok();
    world.run(&["comments", "delete", "2"]).ok();
    add(&world, "notes.txt:1", "Ids count on.");
    let sends = client.call("get_review_comments", json!({})).ok().structured["sends"].take();
    assert_eq!(pluck(&sends, "/comments/0/id"), json!([1, 3]));
}

#[test]
fn a_comment_follows_its_lines_through_edits_renames_and_restores() {
    let (world, project) = shop();
    add(&world, "src/cart.ts:3", "Why round?");
    let state = || {
        let comment = listed(&world)[0].take();
        json!([comment["now"], !comment["since"].is_null(), comment["change"]])
    };
    let at = |path: &str, line: u32| json!({ "path": path, "start": line, "end": line });
    let shifted = format!("// Prices\n\n{CART}");
    project.write("src/cart.ts", shifted.replace('\n', "\r\n"));
    assert_eq!(state(), json!([at("src/cart.ts", 5), false, null]));

    let edited = shifted.replace("round(sum)", "floor(sum)");
    project.write("src/cart.ts", &edited);
    let change = "@@ -3,1 +5,1 @@\n-  return round(sum);\n+  return floor(sum);\n";
    assert_eq!(state(), json!([at("src/cart.ts", 5), true, change]));

    fs::remove_file(project.root.join("src/cart.ts")).unwrap();
    assert_eq!(state()[0], Value::Null);
    project.write("lib/basket.ts", &edited);
    assert_eq!(state(), json!([at("lib/basket.ts", 5), true, change]));

    project.write("lib/basket.ts", edited.replace("  return floor(sum);\n", ""));
    let gone = json!([null, true, "@@ -3,1 +0,0 @@\n-  return round(sum);\n"]);
    assert_eq!(state(), gone);
    world.run(&["stop"]).ok();
    assert_eq!(state(), gone);

    world.run(&["restore", listed(&world)[0]["anchor"]["snapshot"].as_str().unwrap()]).ok();
    assert_eq!(state(), json!([at("src/cart.ts", 3), false, null]));
}

#[test]
fn comments_outlive_a_move_and_a_purge_takes_their_quotes() {
    let mut world = World::new();
    let project = world.project("shop");
    project.write("config.ts", "export const hunter2 = 1;\n");
    let utf16 = "\u{feff}één\r\ntwee\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    project.write("notes.txt", Vec::from_iter(utf16));
    world.cwd = project.root.clone();
    world.run(&["track", "--in-project"]).ok();
    add(&world, "config.ts:1", "Not here.");
    add(&world, "notes.txt:2", "Translate.");
    world.run(&["track", "--move"]).ok();
    assert_eq!(pluck(&listed(&world), "/anchor/quote"), json!([["export const hunter2 = 1;"], ["twee"]]));

    world.run(&["purge", "config.ts", "--yes"]).ok();
    let comments = listed(&world);
    assert_eq!(pluck(&comments, "/anchor/quote"), json!([[], ["twee"]]));
    assert_eq!(pluck(&comments, "/now/start"), json!([null, 2]));
    let stored =
        String::from_utf8(contents(&world.state.join("comments")).into_values().flatten().collect()).unwrap();
    assert!(!format!("{comments}{stored}").contains("hunter2"));

    world.run(&["untrack", "--delete", "--yes"]).ok();
    assert!(contents(&world.state.join("comments")).is_empty());
}

#[test]
fn a_wrong_comment_names_the_cause() {
    let (world, project) = shop();
    project.write("logo.png", [0, 1, 2]);
    let long = "x".repeat(4001);
    let wrong = [
        ("src/cart.ts:9", "a"),
        ("src/cart.ts:3-2", "a"),
        ("src/cart.ts:0", "a"),
        ("src/cart.ts:two", "a"),
        ("logo.png:1", "a"),
        ("../outside", "a"),
        ("notes.txt", " "),
        ("notes.txt", &long),
    ];
    let errors = wrong.map(|(place, text)| world.run(&["comments", "add", place, text]).error());
    insta::assert_snapshot!(errors.concat() + &world.run(&["comments", "resolve", "7"]).error(), @r#"
    "src/cart.ts" has 8 lines, so it has no line 9.
    3-2 is no range of lines. Count from 1, and put the first one first.
    0-0 is no range of lines. Count from 1, and put the first one first.
    "two" names no lines. Write src/cart.ts:12, or src/cart.ts:12-20 for a range.
    "logo.png" is binary, and has no lines. Comment on the whole file.
    "../outside" is outside the project. Give a path from its root.
    The comment is blank. Write something.
    The comment has 4001 characters, and at most 4000 are kept. Shorten it.
    There is no comment 7. `shadowlens comments list --all` lists them.
    "#);
    assert_eq!(listed(&world), json!([]));
}

#[test]
fn a_damaged_file_of_comments_is_reported_and_kept() {
    let (world, project) = shop();
    add(&world, "notes.txt", "First.");
    world.run(&["stop"]).ok();
    let file = world.state.join(format!("comments/{}.json", project.key()));
    fs::write(&file, "{ half").unwrap();
    for command in [&["comments", "list"][..], &["comments", "add", "notes.txt", "Second."]] {
        crate::support::assert_contains(&world.run(command).error(), &project.key());
    }
    assert_eq!(fs::read_to_string(file).unwrap(), "{ half");
}

#[test]
fn replying_leads_through_more_comments_than_fit_one_answer() {
    let (world, _project) = shop();
    (0..8).for_each(|_| drop(add(&world, "notes.txt", &"word ".repeat(800))));
    let mut client = world.serve();
    let mut answered = Vec::new();
    for _ in 0..2 {
        let read = client.call("get_review_comments", json!({})).ok().structured;
        assert!(read["cut"].is_string());
        let comments = pluck(&read["sends"], "/comments/0");
        for comment in comments.as_array().unwrap().iter().filter(|comment| comment["replies"] == json!([])) {
            client.call("reply_to_review_comment", json!({ "id": comment["id"], "text": "Done." })).ok();
            answered.push(comment["id"].clone());
        }
    }
    assert_eq!(json!(answered), json!([1, 2, 3, 4, 5, 6, 7, 8]));
}

#[test]
fn the_apps_comments_pass_through_without_their_bookkeeping() {
    let (world, project, mut client) = with_app();
    let reply =
        json!({ "by": "Test Client", "text": "Done.", "at": "2026-10-08T10:30:00.000Z", "snapshot": null });
    let anchor =
        json!({ "snapshot": "2".repeat(40), "path": "a.ts", "lines": null, "quote": [], "symbol": null });
    let comment = json!({ "id": 4, "tag": "note", "body": "Nice", "anchor": anchor, "since": null, "replies": [reply] });
    let send = json!({
        "id": 1, "at": "2026-10-08T10:29:00.000Z", "range": { "label": "Today", "base": null, "head": "2".repeat(40) },
        "comments": [comment], "unviewed": ["b.ts"], "moreUnviewed": 2,
    });
    let mut record = send.clone();
    record["version"] = json!(1);
    for (field, value) in
        [("version", json!(1)), ("status", json!("sent")), ("send", json!(1)), ("created", json!(17))]
    {
        record["comments"][0][field] = value;
    }
    world.app.succeed("GET /comments", json!({ "sends": [record] }));
    assert_eq!(client.call("get_review_comments", json!({})).ok().structured["sends"], json!([send]));

    world.app.succeed("POST /comments/reply", json!({ "reply": reply }));
    let replying = json!({ "id": 4, "text": "Done." });
    let replied = client.call("reply_to_review_comment", replying.clone()).ok().structured;
    assert_eq!(replied, json!({ "repo": "shop", "id": 4, "reply": reply }));
    assert_eq!(
        world.app.asked().pop().unwrap().body,
        json!({ "repoPath": project.path(), "id": 4, "text": "Done.", "author": "Test Client" })
    );
    world
        .app
        .answer("POST /comments/reply", MockAnswer::Json(404, json!({ "error": "Comment 4 is resolved" })));
    assert_eq!(client.call("reply_to_review_comment", replying).error(), "ShadowGit: Comment 4 is resolved");
}
