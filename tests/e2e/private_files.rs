//! `.env` and other ignored config files come back, for a person at the command line and for no one else.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Project, World, assert_contains, contents};

const FILES: [(&str, &str); 5] = [
    (".gitignore", "*.local.json\n.vscode/\nbig/\nnotes.txt\n"),
    ("app.js", "one\n"),
    (".env", "KEY=hunter-one\n"),
    ("api/db.local.json", "hunter-db\n"),
    (".vscode/settings.json", "hunter-editor\n"),
];

fn shop() -> (World, Project) {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 3600\n");
    let project = world.tracked("shop", &FILES);
    world.cwd = project.root.clone();
    (world, project)
}

fn save(world: &World) {
    world.run(&["log"]).ok();
}

fn checkpoint(world: &World, project: &Project, title: &str) {
    project.write("app.js", title);
    world.serve().call("checkpoint", json!({ "repo": project.path(), "title": title })).ok();
}

fn remove(project: &Project, file: &str) {
    fs::remove_file(project.root.join(file)).unwrap();
}

/// The files of the private store that hold this text.
fn holders(world: &World, text: &str) -> Vec<PathBuf> {
    let holds = |bytes: &[u8]| bytes.windows(text.len()).any(|part| part == text.as_bytes());
    let private = world.state.join("private");
    let all = if private.exists() { contents(&private) } else { Default::default() };
    all.into_iter().filter(|(_, bytes)| holds(bytes)).map(|(path, _)| private.join(path)).collect()
}

fn private_changes(answer: &Value) -> Vec<String> {
    let changed = answer["private"]["changed"].as_array().cloned().unwrap_or_default();
    changed.iter().map(|file| format!("{} {}", file["change"], file["path"]).replace('"', "")).collect()
}

#[test]
fn a_deleted_or_overwritten_file_comes_back_and_undo_takes_that_back() {
    let (world, project) = shop();
    checkpoint(&world, &project, "Two");
    world.run(&["restore", "HEAD~1"]).ok();
    remove(&project, ".env");
    assert_contains(
        &world.run(&["restore", ".env", "--preview"]).ok(),
        "Would restore 1 file from private copies.",
    );
    assert!(!project.root.join(".env").exists());
    assert_eq!(private_changes(&world.run(&["restore", ".env", "--json"]).json()), ["added .env"]);
    assert_eq!(project.read(".env"), "KEY=hunter-one\n");
    assert_eq!(project.root.join(".env").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    project.write(".env", "KEY=\n");
    world.run(&["restore", ".env"]).ok();
    assert_eq!(project.read(".env"), "KEY=hunter-one\n");
    for expected in ["KEY=\n", "KEY=hunter-one\n"] {
        world.run(&["undo"]).ok();
        assert_eq!([project.read(".env"), project.read("app.js")], [expected, "one\n"]);
    }
}

#[test]
fn a_moment_picks_the_version_even_within_one_second() {
    let (world, project) = shop();
    for title in ["Two", "Three"] {
        project.write(".env", title);
        checkpoint(&world, &project, title);
    }
    project.write(".env", "Four");
    for (moment, expected) in [("Three", "Three"), ("HEAD~2", "KEY=hunter-one\n"), ("Two", "Two")] {
        world.run(&["restore", moment, ".env"]).ok();
        assert_eq!([project.read(".env"), project.read("app.js")], [expected, "Three"]);
    }
    assert_contains(&world.run(&["restore", "Twoo", ".env"]).error(), "names no snapshot");

    world.run(&["restore", "HEAD~2", "app.js", ".env"]).ok();
    assert_eq!([project.read(".env"), project.read("app.js")], ["KEY=hunter-one\n", "one\n"]);
    world.run(&["undo"]).ok();
    assert_eq!([project.read(".env"), project.read("app.js")], ["Two", "Three"]);
}

#[test]
fn a_whole_restore_brings_back_what_is_missing_and_replaces_nothing() {
    let (world, project) = shop();
    checkpoint(&world, &project, "Good");
    project.write(".env", "KEY=rotated\n");
    project.write("app.js", "bad");
    remove(&project, "api/db.local.json");
    let answer = world.run(&["restore", "Good", "--json"]).json();
    assert_eq!(private_changes(&answer), ["added api/db.local.json"]);
    assert_eq!(answer["private"]["skipped"][0]["path"], ".env");
    assert_eq!(project.read(".env"), "KEY=rotated\n");
}

#[test]
fn a_deleted_project_comes_back_with_them() {
    let (mut world, project) = shop();
    project.write(".env", "KEY=last\n");
    save(&world);
    fs::remove_dir_all(&project.root).unwrap();
    world.cwd = world.home.clone();
    let answer = world.run(&["restore", "--project", "shop", "--json"]).json();
    assert_eq!(
        private_changes(&answer),
        ["added .env", "added .vscode/settings.json", "added api/db.local.json"]
    );
    assert_eq!(project.read(".env"), "KEY=last\n");
}

#[test]
fn no_tool_and_no_history_has_them() {
    let (world, project) = shop();
    remove(&project, ".env");
    let mut client = world.serve();
    client.call("restore", json!({ "to": "HEAD", "paths": [".env"] })).error();
    client.call("restore", json!({ "to": "HEAD" })).ok();
    assert!(!project.root.join(".env").exists());
    world.run(&["restore", ".env"]).ok();
    assert!(!project.git(&["cat-file", "--batch-all-objects", "--batch-check"]).is_empty());
    assert_eq!(project.git(&["log", "--all", "--oneline", "-Shunter"]), "");
    let granted = shadowlens_api::all_routes().filter(|route| route.grant.is_some());
    assert_eq!(granted.filter(|route| route.path.contains("private")).count(), 0);
    let copies = holders(&world, "hunter");
    assert_eq!(copies.len(), 3);
    assert!(copies.iter().all(|copy| copy.metadata().unwrap().permissions().mode() & 0o777 == 0o600));
}

#[test]
fn track_names_what_is_kept_and_large_folders_and_own_lines_are_not() {
    let world = World::new();
    let project = world.project("shop");
    FILES.iter().for_each(|(file, text)| project.write(file, text));
    (0..40).for_each(|number| project.write(&format!("big/{number}.json"), "left"));
    project.write(".shadowgit-ignore", "prod.key\n.env.*\nvault/\n");
    for file in ["node_modules/a/.env", "notes.txt", "prod.key", ".env.live", "vault/a.json", ".env.swp"] {
        project.write(file, "left");
    }
    project.write("huge.pem", "left".repeat(100_000));
    std::os::unix::fs::symlink("notes.txt", project.root.join("link.pem")).unwrap();
    let said = world.run(&["track", project.path()]).ok();
    assert_contains(
        &said,
        r#"Private copies (".env", ".vscode/settings.json", "api/db.local.json") are kept in"#,
    );
    assert_contains(&said, r#"no private copy of "huge.pem": it is larger than 256 KiB"#);
    assert_eq!(holders(&world, "left").len(), 0);
}

#[test]
fn only_the_last_ten_versions_are_kept() {
    let (world, project) = shop();
    for number in 0..10 {
        project.write(".env", format!("edit {number}"));
        save(&world);
    }
    assert_eq!([holders(&world, "edit ").len(), holders(&world, "hunter-one").len()], [10, 0]);
}

#[test]
fn purge_an_own_line_the_setting_and_untrack_each_remove_copies() {
    let (world, project) = shop();
    project.write(".env.bak", project.read(".env"));
    assert_contains(&world.run(&["purge", ".env"]).error(), "and the private copies of 1 file");
    assert_contains(&world.run(&["purge", ".env", "--yes"]).ok(), r#"".env.bak""#);
    world.run(&["purge", ".env.bak", "--yes"]).ok();
    project.write(".shadowgit-ignore", project.read(".shadowgit-ignore") + "api/\n");
    save(&world);
    remove(&project, ".shadowgit-ignore");
    save(&world);
    assert_eq!(holders(&world, "hunter").len(), 1);

    world.write_state("settings.toml", "keep_private_files = false\n");
    checkpoint(&world, &project, "Off");
    assert_eq!(holders(&world, "hunter").len(), 0);
    assert!(!world.run(&["track"]).ok().contains("Private copies"));

    world.write_state("settings.toml", "");
    checkpoint(&world, &project, "On");
    assert_eq!(holders(&world, "hunter").len(), 1);
    world.run(&["untrack", "--delete", "--yes"]).ok();
    assert_eq!(holders(&world, "hunter").len(), 0);
}

#[test]
fn nothing_is_written_through_a_link_or_where_a_snapshot_would_take_it() {
    let (world, project) = shop();
    let elsewhere = world.project("elsewhere");
    fs::remove_dir_all(project.root.join(".vscode")).unwrap();
    std::os::unix::fs::symlink(&elsewhere.root, project.root.join(".vscode")).unwrap();
    remove(&project, "api/db.local.json");
    project.write(".gitignore", "");
    let said = world.run(&["restore", ".vscode/settings.json", "api/db.local.json"]).ok();
    assert_contains(&said, "Restored 0 files");
    assert_contains(&said, "a folder above it is a link");
    assert_contains(&said, "it would enter the history");
    assert_eq!(contents(&elsewhere.root).len(), 0);
}

#[test]
fn a_damaged_or_newer_index_is_named_and_blocks_no_restore() {
    for (text, cause) in [("{", "is malformed"), (r#"{"version": 2}"#, "format version 2")] {
        let (world, project) = shop();
        let index = holders(&world, "own_lines").remove(0);
        fs::write(&index, text).unwrap();
        checkpoint(&world, &project, "Two");
        assert_contains(&world.run(&["restore", "HEAD~1"]).ok(), cause);
        assert_contains(&world.run(&["status"]).stdout, "No private copies are being kept.");
        assert_eq!([project.read("app.js"), fs::read_to_string(index).unwrap()], ["one\n", text]);
    }
}

#[test]
fn a_writer_later_edits_and_a_damaged_index_are_each_named() {
    let (world, project) = shop();
    project.write(".env", "KEY=two\n");
    let writer = fs::OpenOptions::new().append(true).open(project.root.join(".env")).unwrap();
    assert_contains(&world.run(&["restore", ".env"]).ok(), "a program has it open for writing");
    drop(writer);
    world.run(&["restore", ".env"]).ok();
    project.write(".env", "KEY=three\n");
    assert_contains(&world.run(&["undo"]).ok(), r#"".env" was edited after the restore"#);

    world.run(&["stop"]).ok();
    fs::write(holders(&world, "own_lines").remove(0), "{").unwrap();
    assert_contains(&world.run(&["restore", ".env"]).error(), "The private copies could not be searched");
}
