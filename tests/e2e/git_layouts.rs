//! SHA-256 and reftable repositories, and partial and shallow clones.

use serde_json::json;

use crate::support::{Client, Project, World, assert_contains, contents};

/// On `topic`, one commit after `main`.
fn repository(world: &World, init: &[&str]) -> Project {
    let project = world.project("origin");
    project.own_git(&[&["init", "-qb", "main"], init].concat());
    project.write(".shadowgit-rules", "ui never depends on db\n");
    project.write("db/rows.js", "export function load() {}\n");
    project.write("ui/view.js", "export function view() {}\n");
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "Start"]);
    project.own_git(&["checkout", "-qb", "topic"]);
    project
        .write("ui/view.js", "import { load } from '../db/rows.js';\nexport function view() { load(); }\n");
    project.own_git(&["commit", "-qam", "Load"]);
    project
}

fn clone(world: &World, option: &str) -> Project {
    let (origin, clone) = (repository(world, &[]), world.project("clone"));
    origin.own_git(&["config", "uploadpack.allowFilter", "true"]);
    clone.own_git(&["clone", "-q", option, "--no-single-branch", &format!("file://{}", origin.path()), "."]);
    clone
}

fn serve(world: &mut World, project: &Project) -> Client {
    world.cwd = project.root.clone();
    world.run(&["track", project.path()]).ok();
    world.serve_with(&["--toolsets", "core,git"])
}

#[track_caller]
fn assert_refused(world: &World, base: &str, cause: &str) {
    let check = world.run(&["check", "--base", base]);
    assert_eq!(check.code, 2, "{}", check.stdout);
    assert_contains(&check.stderr, cause);
    assert_contains(&world.run(&["lens", "--git", "--base", base]).error(), cause);
}

#[test]
fn an_unknown_format_is_named_and_the_git_tool_still_works() {
    for (option, cause) in [("--object-format=sha256", "SHA-256"), ("--ref-format=reftable", "in a reftable")]
    {
        let mut world = World::new();
        if !String::from_utf8_lossy(
            &std::process::Command::new("git").args(["init", "-h"]).output().unwrap().stdout,
        )
        .contains(&option[2..option.find('=').unwrap()])
        {
            eprintln!("This git has no {option}.");
            continue;
        }
        let project = repository(&world, &[option]);
        let mut client = serve(&mut world, &project);
        assert_refused(&world, "main", cause);
        assert_contains(
            &client.call("git", json!({ "action": "show", "rev": "HEAD" })).ok().text,
            "ui/view.js",
        );
        client.call("git", json!({ "action": "branch", "name": "main", "checkout": true })).ok();
        project.write("new.txt", "new\n");
        client.call("checkpoint", json!({ "repo": project.path(), "title": "New" })).ok();
        assert_eq!(project.git(&["show", "HEAD:ui/view.js"]), "export function view() {}");
    }
}

#[test]
fn a_partial_clone_is_named_and_nothing_is_fetched() {
    let mut world = World::new();
    let project = clone(&world, "--filter=blob:none");
    let mut client = serve(&mut world, &project);
    let state = || [".git/objects", "ui"].map(|folder| contents(&project.root.join(folder)));
    let before = state();
    assert_refused(&world, "origin/main", "partial clone");
    for asked in [
        json!({ "action": "show", "rev": "HEAD", "output": "full" }),
        json!({ "action": "branch", "name": "old", "rev": "origin/main", "checkout": true }),
        json!({ "action": "restore", "paths": ["ui"], "rev": "origin/main", "force": true }),
    ] {
        assert_contains(&client.call("git", asked).error(), "partial clone");
    }
    assert_eq!(state(), before);

    project.own_git(&["fetch", "-q", "--refetch", "--no-filter"]);
    assert_eq!(world.run(&["check", "--base", "origin/main"]).code, 1);
}

#[test]
fn a_shallow_clone_is_named_where_commits_are_missing() {
    let mut world = World::new();
    let project = clone(&world, "--depth=1");
    let mut client = serve(&mut world, &project);
    assert_refused(&world, "HEAD~2", "shallow clone");
    for asked in [json!({ "action": "show", "rev": "HEAD" }), json!({ "action": "log" })] {
        assert_contains(&client.call("git", asked).ok().text, "shallow clone");
    }
    assert_eq!(world.run(&["check", "--base", "HEAD"]).code, 0);
}
