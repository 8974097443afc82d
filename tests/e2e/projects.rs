//! Tracking projects, and finding the one that a call means.

use std::fs;

use serde_json::json;

use crate::support::{World, assert_contains};

fn resolved(world: &World, repo: Option<&str>) -> Result<String, String> {
    let reply = world.serve().call("git_command", json!({ "command": "show HEAD:id", "repo": repo }));
    if reply.is_error { Err(reply.text) } else { Ok(reply.text) }
}

#[test]
fn a_project_is_found_by_path_name_or_start_folder() {
    let mut world = World::new();
    for path in ["a/Shop", "b/Shop", "b/Shop/inner", "Blög 日本"] {
        world.tracked(path, &[("id", path), ("src/x", "")]);
    }
    assert_eq!(resolved(&world, Some("blÖg 日本")).unwrap(), "Blög 日本");
    assert_eq!(resolved(&world, Some("~/b/Shop/")).unwrap(), "b/Shop");
    insta::assert_snapshot!(resolved(&world, Some("shop")).unwrap_err(), @r#"Several projects are named "shop". Pass `repo` as a path: Shop (~/a/Shop), Shop (~/b/Shop)."#);
    assert_contains(
        &resolved(&world, Some("~/a/Shop/src")).unwrap_err(),
        "is not the root of a tracked project",
    );
    assert_contains(&resolved(&world, Some("cart")).unwrap_err(), "inner (~/b/Shop/inner)");
    assert_contains(&resolved(&world, None).unwrap_err(), "~ is not inside a tracked project");
    world.cwd = world.home.join("b/Shop/inner/src");
    assert_eq!(resolved(&world, None).unwrap(), "b/Shop/inner");
    world.set_env("CLAUDE_PROJECT_DIR", world.home.join("a/Shop/src"));
    assert_eq!(resolved(&world, None).unwrap(), "a/Shop");
}

#[test]
fn the_only_project_stands_in_unless_the_client_names_another_folder() {
    let mut world = World::new();
    assert_contains(&resolved(&world, None).unwrap_err(), "No project is tracked. Run `shadowlens track`");
    world.tracked("shop", &[("id", "shop")]);
    assert_eq!(resolved(&world, None).unwrap(), "shop");
    world.set_env("CLAUDE_PROJECT_DIR", world.project("other").root);
    assert_contains(&resolved(&world, None).unwrap_err(), "~/other is not inside a tracked project");
}

#[test]
fn the_track_flag_tracks_on_first_use_and_never_the_home_folder() {
    let mut world = World::new();
    assert_contains(&world.serve_with(&["--track"]).git("log").error(), "it is your home folder");
    let project = world.project("shop");
    project.write("id", "shop");
    world.cwd = project.root.clone();
    let mut client = world.serve_with(&["--track"]);
    client.tools();
    assert!(!project.store().exists());
    assert_eq!(client.git("show HEAD:id").ok().text, "shop");

    world.cwd = world.home.clone();
    let mut client = world.serve_with(&["--track"]);
    assert_contains(&client.git("log").error(), "--track failed: ");
    client.call("git_command", json!({ "command": "log", "repo": "shop" })).ok();
    assert!(!world.home.join(".shadowgit.git").exists());
}

#[test]
fn folders_that_are_no_project_are_refused() {
    let world = World::new();
    world.project("shop").write("file", "");
    for (folder, cause) in [
        ("~", "it is your home folder"),
        ("/", "it is the root of the disk"),
        ("absent", "does not exist"),
        ("shop/file", "it is a file"),
        ("state", "it holds Shadowlens's own state folder"),
    ] {
        assert_contains(&world.run(&["track", folder]).error(), cause);
    }
    assert_contains(&world.run(&["untrack", "shop"]).error(), "is not the root of a tracked project");
    assert_eq!(world.run(&["status", "--json"]).json()["projects"], json!([]));
}

#[test]
fn untracking_saves_pending_edits_and_keeps_the_history() {
    let world = World::new();
    let project = world.tracked("shop", &[("id", "one")]);
    project.write("id", "two");
    world.run(&["untrack", "shop"]).ok();
    assert_contains(&resolved(&world, Some("shop")).unwrap_err(), "No project is tracked");
    assert_contains(&project.git(&["log", "--all", "-p"]), "+two");
    assert_contains(&world.run(&["track", "shop"]).ok(), "Tracking shop (~/shop): 1 file in snapshot ");
    assert_eq!(project.git(&["show", "HEAD~1:id", "HEAD:id"]), "onetwo");
    assert_contains(&world.run(&["track", "shop"]).ok(), "Already tracking shop");
}

#[test]
fn a_deleted_project_is_reported_and_the_others_go_on() {
    let world = World::new();
    let gone = world.tracked("gone", &[]);
    world.tracked("kept", &[]);
    fs::remove_dir_all(&gone.root).unwrap();
    let mut client = world.serve();
    for (tool, arguments) in [
        ("checkpoint", json!({ "title": "a", "repo": "gone" })),
        ("git_command", json!({ "command": "log", "repo": "gone" })),
    ] {
        assert_contains(&client.call(tool, arguments).error(), "does not exist. If it was deleted");
    }
    let repos = &client.call("list_repos", json!({})).ok().structured["repos"];
    assert!(
        repos[0]["error"].is_string() && repos[0]["last_snapshot"].is_string() && repos[1]["error"].is_null()
    );
    assert_contains(&world.run(&["status"]).ok(), "  error since ");
    world.run(&["untrack", "gone"]).ok();
    assert!(!gone.root.exists());
}

#[test]
fn a_malformed_project_list_is_named_and_left_alone() {
    let world = World::new();
    for (file, text) in
        [(world.shadowgit.join("repos.json"), "[{\"name\": \"a\""), (world.state.join("projects.json"), "{")]
    {
        fs::write(&file, text).unwrap();
        let error = world.serve().call("list_repos", json!({})).error();
        assert_contains(&error, &format!("{} is malformed", file.display()));
        assert_contains(&world.run(&["track", world.project("shop").path()]).error(), "is malformed");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        fs::remove_file(file).unwrap();
    }
}

#[test]
fn a_shadowgit_project_is_adopted_only_by_the_command_and_once_the_app_is_closed() {
    let mut world = World::new();
    let project = world.project("shop");
    project.write("id", "shop");
    let theirs = project.snapshot_like_shadowgit("🎯 Initial ShadowGit Snapshot");
    world.list_in_shadowgit(&[&project]);
    world.cwd = project.root.clone();
    assert_contains(&world.run(&["track"]).error(), "Quit it");
    world.app.close();
    world.serve_with(&["--track"]).git("log").ok();
    let status = world.run(&["status", "--json"]).json();
    assert_eq!(
        (&status["engine"]["running"], &status["projects"][0]["owner"]),
        (&json!(false), &json!("shadowgit"))
    );

    assert_contains(&world.run(&["track"]).ok(), "Took over from ShadowGit");
    assert_eq!(project.git(&["rev-parse", "HEAD"]), theirs);
    let listed = world.serve().call("list_repos", json!({})).ok().structured;
    assert_eq!((listed["repos"].as_array().unwrap().len(), &listed["app_running"]), (1, &json!(true)));
}

#[test]
fn call_runs_a_tool_from_the_shell() {
    let world = World::new();
    world.tracked("shop", &[("id", "shop")]).write("id", "new");
    assert_eq!(world.run(&["call", "checkpoint", r#"{"title": "a"}"#, "--json"]).json()["files_changed"], 1);
    assert_eq!(world.run(&["call", "git_command", r#"{"command": "show HEAD:id"}"#]).ok(), "new\n");
    assert_eq!(world.run(&["call", "checkpoint"]).code, 1);
    assert_contains(&world.run(&["call", "checkpoint", "title=a"]).error(), "not a JSON object");
}
