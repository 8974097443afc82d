//! Input that must not fill the disk or the memory, nor hang the engine.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{World, assert_contains, eventually};

#[test]
fn a_large_file_that_keeps_being_rewritten_is_thinned_out_and_named() {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 1000");
    let project = world.tracked("shop", &[("data.bin", "")]);
    world.cwd = project.root.clone();
    let mut client = world.serve();
    // A read saves pending edits, as the engine does by itself.
    let rewrite = |client: &mut crate::support::Client, version: u8| {
        project.write("data.bin", vec![version; (16 << 20) + usize::from(version)]);
        project.write("a.txt", version.to_string());
        let map = client.call("get_map", json!({})).ok().structured;
        let snapshot = map["mapAsOf"]["snapshot"].as_str().unwrap();
        assert_eq!(project.git(&["show", &format!("{snapshot}:a.txt")]), version.to_string());
        saved_version(&project, snapshot)
    };
    assert_eq!([1, 2, 3, 4].map(|version| rewrite(&mut client, version)), [1, 2, 2, 2]);
    assert_contains(
        &world.run(&["status"]).ok(),
        "  skipped \"data.bin\": it is large and keeps being rewritten, so automatic snapshots save it less and \
        less often; a checkpoint saves it at once, and a line in .shadowgit-ignore leaves it out",
    );

    client.call("checkpoint", json!({ "title": "Four" })).ok();
    assert_eq!(saved_version(&project, "HEAD"), 4);
    assert_eq!(rewrite(&mut client, 5), 4);
    let undo = world.run(&["restore", "Four", "--json"]).json()["undo"].take();
    assert_eq!(saved_version(&project, undo.as_str().unwrap()), 5);
}

fn saved_version(project: &crate::support::Project, snapshot: &str) -> u64 {
    project.git(&["cat-file", "-s", &format!("{snapshot}:data.bin")]).parse::<u64>().unwrap() - (16 << 20)
}

#[test]
fn an_oversized_request_is_refused_by_its_limit_wherever_its_id_stands() {
    let world = World::new();
    let mut client = world.serve();
    let cases = [
        (format!("\"{}\"", "x".repeat(16 << 20)), "it is larger than the limit of 16 MiB"),
        (format!("[{}0]", "0,".repeat(1_000_000)), "it holds more than the limit of 300000 JSON values"),
        ("[".repeat(200) + &"]".repeat(200), "it is nested deeper than the limit of 127 levels"),
    ];
    for (argument, why) in cases {
        let params = format!(r#""params":{{"name":"checkpoint","arguments":{{"id":1,"title":{argument}}}}}"#);
        for (id, members) in
            [(json!(70), format!(r#""id":70,{params}"#)), (json!("last"), format!(r#"{params},"id":"last""#))]
        {
            client.write_line(&format!(r#"{{"jsonrpc":"2.0","method":"tools/call",{members}}}"#));
            let message = format!("The request was refused: {why}. Nothing was done; send less at a time.");
            assert_eq!(
                client.message(|reply| reply["id"] == id)["error"],
                json!({ "code": -32600, "message": message })
            );
        }
    }
    assert_eq!(client.request("ping", json!({})), json!({}));
}

fn make_pipe(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let _ = fs::remove_file(path);
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn special_files_in_place_of_ignore_and_rules_files_are_skipped() {
    let mut world = World::new();
    let project = world.tracked("shop", &[("a.py", "x = 1")]);
    world.cwd = project.root.clone();
    project.own_git(&["init", "-q"]);
    let pipes = [".gitignore", ".shadowgit-ignore", ".shadowgit-rules", "b.py", "package.json"];
    for file in pipes.iter().chain(&[".git/info/exclude", ".git/index", "../.config/git/ignore"]) {
        make_pipe(&project.root.join(file));
    }
    let _socket = std::os::unix::net::UnixListener::bind(project.root.join("socket")).unwrap();
    project.write("sub/c.py", "");
    std::os::unix::fs::symlink("/dev/zero", project.root.join("sub/.gitignore")).unwrap();

    let mut client = world.serve();
    client.call("checkpoint", json!({ "title": "Pipes" })).ok();
    assert_eq!(project.git(&["ls-tree", "-r", "--name-only", "HEAD"]), "a.py\nsub/.gitignore\nsub/c.py");
    let status = world.run(&["status", "--json"]).json();
    let skipped = crate::support::pluck(&status["projects"][0]["skipped"]["items"], "/path");
    assert_eq!(skipped, Value::from([pipes.as_slice(), &["socket"]].concat()));
    client.call("get_map", json!({})).ok();
}

#[test]
fn a_pipe_in_place_of_the_settings_shows_in_status_and_stops_no_snapshot() {
    let mut world = World::new();
    let project = world.tracked("shop", &[("a", "1")]);
    world.cwd = project.root.clone();
    make_pipe(&world.state.join("settings.toml"));
    project.write("a", "2");
    world.serve().call("checkpoint", json!({ "title": "Two" })).ok();
    assert_eq!(project.git(&["show", "HEAD:a"]), "2");
    eventually("status names it", || world.run(&["status"]).ok().contains("it is a socket, pipe or device"));
}

#[test]
fn a_pipe_among_the_files_of_the_projects_own_git_hangs_nothing() {
    for file in [".git/config", ".git/packed-refs", ".git/refs/heads/main", ".git/shallow", "../included"] {
        let mut world = World::new();
        let project = world.tracked("shop", &[("a.py", "x = 1")]);
        world.cwd = project.root.clone();
        project.own_git(&["init", "-q", "-b", "main"]);
        project.own_git(&["add", "a.py"]);
        project.own_git(&["commit", "-qm", "First"]);
        project.write("../.gitconfig", "[include]\npath = included\n");
        make_pipe(&project.root.join(file));
        project.write("a.py", "x = 2");
        let mut client = world.serve();
        client.call("checkpoint", json!({ "title": "Two" })).ok();
        client.call("start_session", json!({ "description": "Edit a.py" })).ok();
        client.call("get_code_context", json!({ "files": ["a.py"] })).ok();
    }
}
