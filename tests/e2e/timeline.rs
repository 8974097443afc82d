//! The one order in time, as `log`, `show`, `restore` and `get_history` use it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, World, assert_contains, eventually, pluck};

/// Snapshots are taken only when a command asks, so each test decides its rows.
fn shop(files: &[(&str, &str)]) -> (World, Project) {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600\n");
    let project = world.tracked("shop", files);
    world.cwd = project.root.clone();
    (world, project)
}

/// Saves the edits beside `HEAD`, as any look at the log does.
fn rows(world: &World) -> Value {
    world.run(&["log", "--json"]).json()["snapshots"].take()
}

fn hash(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// What `log` prints, from each row's title on.
fn told(world: &World, flags: &[&str]) -> Vec<String> {
    let printed = world.run(&[&["log"], flags].concat()).ok();
    let title_on = |line: &str| {
        let counted = line.split_once(" file  ").or(line.split_once(" files  "));
        counted.map_or(line, |(_, title)| title).to_owned()
    };
    printed.lines().map(title_on).collect()
}

fn call(world: &World, tool: &str, arguments: Value) -> Value {
    world.run(&["call", tool, &arguments.to_string(), "--json"]).json()
}

#[test]
fn a_rows_base_is_the_moment_before_it() {
    let (world, project) = shop(&[("docs/guide.md", "one\n"), ("notes.txt", "one\n")]);
    let edits = [("docs/guide.md", "one\ntwo\n"), ("notes.txt", "one\ntwo\n"), ("docs/new.md", "new\n")];
    edits.iter().for_each(|(path, text)| project.write(path, text));
    let before = rows(&world);
    fs::remove_dir_all(project.root.join("docs")).unwrap();
    rows(&world);
    assert_eq!(call(&world, "checkpoint", json!({ "title": "Drop the docs" }))["files_changed"], 2);

    let deletion = &rows(&world)[0];
    assert_eq!((&deletion["base"], &deletion["parent"]), (&before[0]["snapshot"], &before[1]["snapshot"]));
    assert_eq!(deletion["work"]["base"], before[1]["snapshot"]);
    assert_eq!(
        told(&world, &["--stat", "--since", "HEAD~1"]),
        [
            "Drop the docs (removed 2: docs/guide.md, docs/new.md; 2 files in all)",
            "  removed  docs/guide.md  +0 -2",
            "  removed  docs/new.md  +0 -1",
            "Pending edits (changed 2, added 1: docs/guide.md, notes.txt, docs/new.md)",
            "  modified docs/guide.md  +1 -0",
            "  added    docs/new.md  +1 -0",
            "  modified notes.txt  +1 -0",
        ]
    );
    let shown = |flags: &[&str]| {
        let printed = world.run(&[&["show", "Drop the docs"], flags].concat()).ok();
        Vec::from_iter(printed.lines().skip(3).map(str::to_owned))
    };
    assert_eq!(
        shown(&["--whole", "--stat"]),
        ["  removed  docs/guide.md  +0 -1", "  modified notes.txt  +1 -0"]
    );
    assert_eq!(
        shown(&["docs/new.md"]).join("\n"),
        "That is its last step. --whole shows all its work, in 2 files.\ndiff --git a/docs/new.md b/docs/new.md\n\
         deleted file mode 100644\n--- a/docs/new.md\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-new"
    );

    world.run(&["restore", hash(&deletion["base"])]).ok();
    edits.iter().for_each(|(path, text)| assert_eq!(project.read(path), *text));
}

#[test]
fn what_came_and_went_within_a_session_is_found_after_it() {
    let (world, project) = shop(&[("a.ts", "export const a = 1;\n")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Try" })).ok();
    project.write("scratch/NOTES.md", "an idea\n");
    project.write("a.ts", "export const a = 1;\nexport const precious = 2;\n");
    let holder = rows(&world)[0]["snapshot"].take();
    fs::remove_dir_all(project.root.join("scratch")).unwrap();
    project.write("a.ts", "export const a = 3;\n");
    rows(&world);
    client.call("end_session", json!({})).ok();

    let both = [
        "Session \"Try\" by Test Client",
        "End of session: Try (removed 1, changed 1: scratch/NOTES.md, a.ts)",
        "Automatic snapshot (changed 1, added 1: a.ts, scratch/NOTES.md)",
    ];
    assert_eq!(told(&world, &["scratch"]), both);
    assert_eq!(told(&world, &["-S", "precious"]), both);
    assert_eq!(told(&world, &["-S", "precious", "scratch"]), ["No snapshot matches."]);
    for asked in [json!({ "file": "scratch/NOTES.md" }), json!({ "symbol": "precious" })] {
        let entries = client.call("get_history", asked).ok().structured["entries"].take();
        assert_eq!(pluck(&entries, "/change"), json!(["removed", "added"]));
        assert_eq!(entries[1]["snapshot"], holder);
    }
    assert_contains(&client.git("log --all -Sprecious").ok().text, "get_history searches every snapshot");
}

#[test]
fn get_history_credits_a_checkpoint_with_the_version_that_it_saved() {
    let (world, project) = shop(&[]);
    for (path, text) in [("a.txt", "draft\n"), ("a.txt", "final\n"), ("b.txt", "other\n")] {
        project.write(path, text);
        rows(&world);
    }
    call(&world, "checkpoint", json!({ "title": "Write a" }));
    let entries = call(&world, "get_history", json!({ "file": "a.txt" }))["entries"].take();
    assert_eq!(pluck(&entries, "/title"), json!(["Write a", "Pending edits"]));
}

#[test]
fn get_history_tells_a_gone_file_from_its_namesakes() {
    let (world, project) = shop(&[("lib/util.ts", "export const kept = 1;\n")]);
    project.write("util.ts", "export const kept = 2;\n");
    project.write("docs/NOTES.md", "an idea\n");
    rows(&world);
    fs::remove_file(project.root.join("util.ts")).unwrap();
    fs::remove_dir_all(project.root.join("docs")).unwrap();
    for asked in [json!({ "file": "util.ts" }), json!({ "file": "util.ts", "symbol": "kept" })] {
        let entries = call(&world, "get_history", asked)["entries"].take();
        assert_eq!(pluck(&entries, "/change"), json!(["removed", "added"]));
    }
    let refusal = |asked: Value| world.run(&["call", "get_history", &asked.to_string()]).error();
    assert_contains(&refusal(json!({ "file": "notes.md" })), r#"but some have ["docs/NOTES.md"]"#);
    assert_contains(&refusal(json!({ "file": "other.md" })), r#"No snapshot has "other.md"."#);
    assert_contains(&refusal(json!({ "symbol": "idea" })), "`shadowlens log -S TEXT` searches all text.");
}

#[test]
fn a_folder_that_came_and_went_keeps_its_rows_though_head_never_held_it() {
    let (world, project) = shop(&[("a.txt", "one\n")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Try" })).ok();
    project.write("scratch/idea.md", "an idea\n");
    rows(&world);
    fs::remove_dir_all(project.root.join("scratch")).unwrap();
    client.call("end_session", json!({})).ok();
    project.write("a.txt", "two\n");
    call(&world, "checkpoint", json!({ "title": "Later" }));
    world.run(&["stop"]).ok();

    let found = world.run(&["log", "--json", "scratch"]).json()["snapshots"].take();
    assert_eq!(pluck(&found, "/summary/removed/items"), json!([["scratch/idea.md"], []]));
    assert_contains(&world.run(&["log", "-p", "scratch"]).ok(), "@@ -1,1 +0,0 @@\n-an idea\n");
    world.run(&["restore", hash(&found[0]["base"]), "scratch"]).ok();
    assert_eq!(project.read("scratch/idea.md"), "an idea\n");
}

#[test]
fn a_checkpoint_keeps_its_title_after_an_automatic_snapshot() {
    let (world, project) = shop(&[("a.txt", "one\n")]);
    let large = "line\n".repeat(30);
    world.run(&["stop"]).ok();
    project.write("a.txt", &large);
    eventually("the change is in HEAD", || rows(&world)[0]["inHead"] == true);
    assert_eq!(call(&world, "checkpoint", json!({ "title": "Thirty lines" }))["files_changed"], 1);
    assert_eq!(call(&world, "checkpoint", json!({ "title": "Again" }))["commit"], Value::Null);
    assert_eq!(
        call(&world, "get_history", json!({ "file": "a.txt" }))["entries"][0]["title"],
        "Thirty lines"
    );

    for text in ["tried\n", &large] {
        project.write("a.txt", text);
        rows(&world);
    }
    assert!(call(&world, "checkpoint", json!({ "title": "Back again" }))["commit"].is_string());
    assert_eq!(told(&world, &["-n", "1"])[0], "Back again (changed 1: a.txt)");
    assert_eq!(call(&world, "checkpoint", json!({ "title": "Again" }))["commit"], Value::Null);
    for title in ["Thirty lines", "Back again"] {
        project.write("a.txt", "broken\n");
        world.run(&["restore", title]).ok();
        assert_eq!(project.read("a.txt"), large);
    }
}

#[test]
fn rows_close_up_over_expired_snapshots_and_those_of_shadowgit() {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600\n");
    let project = world.project("shop");
    for name in ["a", "b"] {
        project.write(name, name);
        project.snapshot_like_shadowgit(name);
    }
    world.cwd = project.root.clone();
    world.run(&["track"]).ok();
    project.write("c", "c");
    rows(&world);
    project.write("d", "d");
    call(&world, "checkpoint", json!({ "title": "Both" }));
    assert_eq!(rows(&world)[0]["summary"]["added"]["items"], json!(["d"]));

    world.run(&["stop"]).ok();
    for chain in project.git(&["for-each-ref", "--format=%(refname)", "refs/shadowlens/aside"]).lines() {
        project.git(&["update-ref", "-d", chain]);
    }
    let left = rows(&world);
    assert_eq!(pluck(&left, "/base"), pluck(&left, "/parent"));
    assert_eq!(
        left[0]["summary"]["added"]["items"].as_array().unwrap().last_chunk(),
        Some(&[json!("c"), json!("d")])
    );
    assert_eq!(told(&world, &["b"]), ["b (added 1: b)"]);
}

#[test]
fn a_typed_date_has_the_offset_of_its_day() {
    let mut world = World::new();
    let project = world.project("shop");
    project.snapshot_like_shadowgit("Start");
    // An hour's error in either direction, in either season, finds another snapshot.
    let tree = project.git(&["rev-parse", "HEAD^{tree}"]);
    let mut parent = String::new();
    for time in ["01-15T09:30", "01-15T10:30", "07-15T09:30", "07-15T10:30"] {
        let seconds = format!("2024-{time}Z").parse::<jiff::Timestamp>().unwrap().as_second();
        let who = format!("A <a@example.invalid> {seconds} +0000");
        let file = world.home.join("commit");
        fs::write(&file, format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\n{time}\n")).unwrap();
        let id = project.git(&["hash-object", "-w", "-t", "commit", file.to_str().unwrap()]);
        project.git(&["update-ref", "HEAD", &id]);
        parent = format!("parent {id}\n");
    }
    world.cwd = project.root.clone();
    world.run(&["track"]).ok();
    // The engine stays in UTC.
    world.set_env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
    for (typed, title) in [("2024-01-15 12:00", "01-15T10:30"), ("2024-07-15 12:00", "07-15T09:30")] {
        assert_eq!(world.run(&["show", typed]).ok().lines().nth(1), Some(title));
        assert_contains(&world.run(&["restore", typed, "--preview"]).ok(), title);
        assert_contains(&call(&world, "restore", json!({ "to": typed, "preview": true })).to_string(), title);
    }
}

#[test]
fn damaged_state_is_reported_and_blocks_no_way_back() {
    let (world, project) = shop(&[("a.txt", "one\n")]);
    call(&world, "start_session", json!({ "description": "Work" }));
    project.write("a.txt", "two\n");
    call(&world, "checkpoint", json!({ "title": "Two" }));
    world.run(&["stop"]).ok();
    fs::create_dir_all(world.state.join("memory")).unwrap();
    world.write_state(&format!("sessions/{}.json", project.key()), "{\"vers");
    world.write_state(&format!("memory/{}.sqlite", project.key()), "not a database");
    fs::create_dir_all(project.store().join("refs/shadowlens")).unwrap();
    fs::write(project.store().join("refs/shadowlens/shelf"), "not a hash").unwrap();

    let log = world.run(&["log"]);
    assert_contains(&log.stderr, "Sessions are not shown.");
    assert_contains(&log.ok(), "Two (changed 1: a.txt)");
    assert_eq!(world.run(&["diff", "HEAD~1", "--names"]).ok(), "  modified a.txt\n");
    assert_contains(&world.run(&["diff", "session start"]).error(), &format!("{}.json", project.key()));
    assert_eq!(call(&world, "get_history", json!({ "file": "a.txt" }))["entries"][0]["title"], "Two");
    for (moment, text) in [("HEAD~1", "one\n"), ("Two", "two\n")] {
        world.run(&["restore", moment]).ok();
        assert_eq!(project.read("a.txt"), text);
    }
}

#[test]
fn control_characters_are_escaped_but_in_a_piped_patch() {
    let (world, project) = shop(&[]);
    project.write("\x1b[31m\u{9b}\r\nred", "text\n");
    call(&world, "checkpoint", json!({ "title": "Red", "message": "\x1b]0;title\x07" }));
    let commands: [&[&str]; 7] = [
        &["log", "--stat"],
        &["log", "--json"],
        &["show"],
        &["diff", "HEAD~1"],
        &["restore", "HEAD~1", "--preview"],
        &["lens"],
        &["call", "git_command", r#"{"command": "log"}"#],
    ];
    for command in commands {
        let printed = world.run(command).ok();
        assert!(
            !printed.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{command:?}: {printed:?}"
        );
    }
    assert_eq!(
        world.run(&["diff", "HEAD~1", "--names"]).ok(),
        "  added    \\u001b[31m\\u009b\\u000d\\nred\n"
    );
    assert_eq!(rows(&world)[0]["summary"]["added"]["items"][0], "\x1b[31m\u{9b}\r\nred");
    // The page's policy names its script by hash, so one escaped byte would leave it blank.
    let page = world.run(&["lens", "--format", "html"]).ok();
    assert!(page.contains(include_str!("../../host/page/dist/page.js")));

    project.write("colours.txt", "\x1b[0m\r\n");
    assert_contains(&world.run(&["diff"]).ok(), "\n+\x1b[0m\r\n");
}
