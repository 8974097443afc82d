//! Where a history lives, and which folder it belongs to.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Project, World, assert_contains, contents, eventually};

const POINTER: &str = ".shadowgit.git";

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// A repository whose page was "first" when committed and "second" at the checkpoint "Good".
fn shop(world: &mut World, flags: &[&str]) -> Project {
    let project = world.project("shop");
    project.write("page", "first");
    project.own_git(&["init", "-q"]);
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "Start"]);
    world.cwd = project.root.clone();
    world.run(&[&["track"], flags].concat()).ok();
    project.write("page", "second");
    world.run(&["call", "checkpoint", r#"{"title": "Good"}"#]).ok();
    project
}

fn remember(world: &World, value: &str) {
    let fact = json!({ "kind": "fact", "key": value, "value": value }).to_string();
    world.run(&["call", "--toolsets", "core,memory", "remember", &fact]).ok();
}

fn copy(from: &Project, to: &Path) -> Project {
    assert!(Command::new("cp").arg("-a").arg(&from.root).arg(to).status().unwrap().success());
    Project::create(to.to_owned())
}

fn add_worktree(world: &mut World, main: &Project, path: &str) -> Project {
    main.own_git(&["worktree", "add", "-q", "--detach", path]);
    world.cwd = main.root.join(path).canonicalize().unwrap();
    Project::create(world.cwd.clone())
}

#[test]
fn tracking_leaves_only_a_pointer_which_comes_back() {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 0.05");
    let project = shop(&mut world, &[]);
    assert_eq!(names_in(&project.root), [".git", POINTER, "page"]);
    assert_eq!(project.store().parent().unwrap(), world.state.join("histories"));
    assert_eq!(project.own_git(&["status", "--porcelain"]), " M page");
    assert!(!world.state.join("mirrors").exists());

    project.own_git(&["clean", "-qffdx"]);
    eventually("the pointer is back", || project.store().is_dir());
    project.own_git(&["stash", "-qa"]);
    world.run(&["log"]).ok();
    project.own_git(&["stash", "pop", "-q"]);
    assert_contains(&project.git(&["log", "--format=%s"]), "Good");
}

#[test]
fn an_empty_folder_stays_empty_and_can_be_cloned_into() {
    let mut world = World::new();
    let origin = shop(&mut world, &[]);
    let project = world.project("clone");
    world.cwd = project.root.clone();
    let mut client = world.serve_with(&["--track"]);
    client.call("start_session", json!({ "description": "Clone" })).ok();
    project.own_git(&["clone", "-q", origin.path(), "."]);
    client.call("checkpoint", json!({ "title": "Cloned" })).ok();
    assert_eq!(project.git(&["show", "HEAD:page"]), "first");
    assert_eq!(project.own_git(&["status", "--porcelain"]), "");
}

#[test]
fn a_moved_project_keeps_its_history_session_memory_and_undo() {
    for (flags, crosses_disks) in [(&[][..], false), (&[], true), (&["--in-project"], true)] {
        let mut world = World::new();
        let old = shop(&mut world, flags);
        remember(&world, "euro");
        old.write("page", "third");
        world.run(&["restore", "Good"]).ok();
        let mut client = world.serve();
        client.call("start_session", json!({ "description": "Under way" })).ok();
        world.cwd = world.home.join("store");
        if crosses_disks {
            copy(&old, &world.cwd);
            fs::remove_dir_all(&old.root).unwrap();
        } else {
            fs::rename(&old.root, &world.cwd).unwrap();
        }
        let stranger = world.tracked("shop", &[("page", "a stranger's")]);

        let undone = world.run(&["undo"]);
        assert_eq!(
            undone.stderr,
            "Now tracking store (~/store).\nIt was at ~/shop, and keeps its history.\n"
        );
        assert_eq!([&world.project("store").read("page"), &stranger.read("page")], ["third", "a stranger's"]);
        assert_contains(&world.run(&["memory", "list"]).ok(), "euro");
        assert_contains(&world.run(&["status"]).ok(), "Under way");
        assert!(!world.run(&["memory", "list", "-C", "shop"]).ok().contains("euro"));
    }
}

#[test]
fn a_copy_gets_its_own_history() {
    let mut world = World::new();
    let original = shop(&mut world, &[]);
    let copy = copy(&original, &world.home.join("copy"));
    world.cwd = copy.root.clone();
    assert_contains(&world.run(&["call", "restore", r#"{"to": "HEAD~1"}"#]).error(), "not inside a tracked");
    world.run(&["track"]).ok();
    assert_eq!(copy.git(&["log", "--format=%s"]), "Initial snapshot");
    assert_eq!(original.git(&["log", "--format=%s"]), "Good\nInitial snapshot");
}

#[test]
fn a_pointer_that_came_in_a_clone_gives_nothing() {
    let mut world = World::new();
    let original = shop(&mut world, &[]);
    original.own_git(&["add", "-f", POINTER]);
    original.own_git(&["commit", "-qm", "By mistake"]);
    assert_contains(&world.run(&["doctor"]).ok(), "`git rm --cached .shadowgit.git`");
    original.own_git(&["clone", "-q", ".", "../clone"]);
    fs::remove_dir_all(&original.root).unwrap();
    let clone = world.project("clone");
    world.cwd = clone.root.clone();
    assert_contains(&world.run(&["log"]).error(), "is not in a tracked project");
    world.run(&["track"]).ok();
    assert_eq!(clone.git(&["log", "--format=%s"]), "Initial snapshot");
}

#[test]
fn another_project_at_an_old_path_is_not_restored_over() {
    for flags in [&[][..], &["--in-project"]] {
        let mut world = World::new();
        fs::remove_dir_all(shop(&mut world, flags).root).unwrap();
        let other = world.project("shop");
        other.write("page", "another's");
        for command in
            [&["restore", "Good"][..], &["restore"], &["log"], &["call", "checkpoint", r#"{"title": "a"}"#]]
        {
            assert_contains(&world.run(command).error(), "is not the folder that was tracked at this path");
        }
        assert_eq!(
            (names_in(&other.root), other.read("page")),
            (vec!["page".to_owned()], "another's".to_owned())
        );

        assert_contains(&world.run(&["track"]).ok(), "Another folder had this path before.");
        assert_eq!(other.git(&["log", "--format=%s"]), "Initial snapshot");
        let report = world.run(&["doctor"]).ok();
        assert_contains(&report, "~/shop is another folder now, and its history takes 0.0 MB in ~/state/");
        let history = report.split("untrack --delete ").nth(1).unwrap().split('`').next().unwrap();

        let rescue = world.project("rescue");
        world.cwd = rescue.root.clone();
        world.run(&["track", "--history", history]).ok();
        world.run(&["restore", "Good"]).ok();
        assert_eq!(rescue.read("page"), "second");
        world.run(&["untrack", "--delete", "--yes", history]).ok();
        assert_eq!(names_in(&rescue.root), ["page"]);
        assert_eq!(other.git(&["show", "HEAD:page"]), "another's");
    }
}

#[test]
fn a_deleted_project_comes_back_even_into_a_new_empty_folder() {
    for makes_folder in [false, true] {
        let mut world = World::new();
        let project = shop(&mut world, &[]);
        world.cwd = world.home.clone();
        fs::remove_dir_all(&project.root).unwrap();
        assert_contains(&world.run(&["doctor"]).stdout, "~/shop is gone, and its history takes");
        if makes_folder {
            fs::create_dir(&project.root).unwrap();
        }
        world.run(&["restore", "--project", project.path()]).ok();
        assert_eq!(project.read("page"), "second");
        assert_contains(&world.run(&["log", "--project", "shop"]).ok(), "Good");
    }
}

#[test]
fn a_history_that_the_list_has_lost_can_be_taken_up_again() {
    let mut world = World::new();
    let project = shop(&mut world, &[]);
    let history = project.store().display().to_string();
    world.run(&["stop"]).ok();
    fs::remove_file(world.state.join("projects.json")).unwrap();
    project.write("page", "a mistake");
    assert_contains(&world.run(&["doctor"]).stdout, "`shadowlens track --history ~/state/histories/");
    assert_contains(&world.run(&["track", "--history", ".git"]).error(), "is not a history that is kept");
    world.run(&["track", "--history", &history]).ok();
    world.run(&["restore", "Good"]).ok();
    assert_eq!(project.read("page"), "second");
}

#[test]
fn a_history_is_moved_out_of_its_project() {
    let mut world = World::new();
    let project = shop(&mut world, &["--in-project"]);
    assert_contains(&world.run(&["doctor"]).ok(), "`shadowlens track --move`");
    let before = project.git(&["log", "--all"]);
    assert_contains(&world.run(&["track", "--move"]).ok(), "Its history is in ~/state/histories/");
    assert!(project.root.join(POINTER).is_file());
    assert_eq!((project.git(&["log", "--all"]), contents(&world.state.join("mirrors")).len()), (before, 0));
    project.git(&["fsck", "--strict"]);
    world.run(&["restore", "HEAD~1"]).ok();
    assert_eq!(project.read("page"), "first");
    assert_contains(&world.run(&["track", "--in-project"]).error(), "in the state folder already");
}

#[test]
fn a_move_that_was_killed_is_settled_at_the_next_start() {
    for (step, stays_in_project) in [("leaving", true), ("arrived", false)] {
        let mut world = World::new();
        let project = shop(&mut world, &["--in-project"]);
        world.run(&["stop"]).ok();
        let histories = world.project("state/histories").root;
        let moved = copy(&Project::create(project.store()), &histories.join("0123"));
        // The copy that does not count is half made, or half removed.
        fs::remove_dir_all(if stays_in_project { moved.root } else { project.store() }.join("objects"))
            .unwrap();
        let list = fs::read_to_string(world.state.join("projects.json")).unwrap();
        world.write_state(
            "projects.json",
            &list.replace("\"inProject\"", &json!({ step: "0123" }).to_string()),
        );

        assert_contains(&world.run(&["log"]).ok(), "Good");
        assert_eq!(project.root.join(POINTER).is_dir(), stays_in_project);
        assert_eq!(names_in(&histories).is_empty(), stays_in_project);
    }
}

#[test]
fn a_worktree_is_a_project_that_shares_memory_and_outlives_its_folder() {
    for path in [".claude/worktrees/side", "../side"] {
        let mut world = World::new();
        let main = shop(&mut world, &[]);
        remember(&world, "euro");
        let side = add_worktree(&mut world, &main, path);
        side.write("cart.ts", "export function total() {}");
        assert_contains(
            &world.run(&["call", "get_map", r#"{"area": "cart.ts"}"#]).ok(),
            "cart.ts covers (root): 1 symbol",
        );
        assert_contains(&world.run(&["restore", "Good"]).error(), "Good");
        assert_eq!([main.read("page"), side.read("page")], ["second", "first"]);
        assert_eq!(side.own_git(&["status", "--porcelain"]), "?? cart.ts");
        remember(&world, "dollar");
        for project in ["shop", "side"] {
            let memory = world.run(&["memory", "list", "-C", project]).ok();
            assert!(memory.contains("euro") && memory.contains("dollar"), "{memory}");
        }

        world.cwd = main.root.clone();
        main.own_git(&["worktree", "remove", "--force", path]);
        assert_contains(&world.run(&["doctor"]).ok(), "side is gone, and its history takes");
        world.run(&["restore", "--project", side.path()]).ok();
        assert_eq!(side.read("cart.ts"), "export function total() {}");
    }
}

#[test]
fn a_call_from_a_worktree_means_it_though_the_client_names_the_main_checkout() {
    let mut world = World::new();
    let main = shop(&mut world, &[]);
    world.set_env("CLAUDE_PROJECT_DIR", &main.root);
    let side = add_worktree(&mut world, &main, ".claude/worktrees/side");
    world.run(&["log"]).ok();
    side.write("page", "third");
    world.run(&["call", "checkpoint", r#"{"title": "Aside"}"#]).ok();
    world.run(&["call", "restore", r#"{"to": "HEAD~1"}"#]).ok();
    assert_eq!([main.read("page"), side.read("page")], ["second", "first"]);
}

#[test]
fn a_new_worktree_at_an_old_path_starts_anew_and_an_untracked_one_is_refused() {
    let mut world = World::new();
    let main = shop(&mut world, &[]);
    add_worktree(&mut world, &main, "side").write("old", "");
    assert_eq!(world.run(&["log"]).stderr, "Now tracking side (~/shop/side).\n");
    main.own_git(&["worktree", "remove", "--force", "side"]);
    let side = add_worktree(&mut world, &main, "side");
    world.run(&["log"]).ok();
    assert_eq!(side.git(&["log", "--all", "--format=", "--name-only"]), "page");

    world.run(&["untrack"]).ok();
    assert_contains(&world.run(&["restore", "HEAD~1"]).error(), "is not in a tracked project");
    assert_contains(&world.run(&["call", "restore", r#"{"to": "HEAD~1"}"#]).error(), "not inside a tracked");
    assert_eq!(main.read("page"), "second");
}

#[test]
fn a_change_to_the_project_that_stands_in_is_announced() {
    let mut world = World::new();
    shop(&mut world, &[]);
    world.cwd = world.project("elsewhere").root;
    let answer = world.run(&["call", "restore", r#"{"to": "HEAD~1"}"#]).ok();
    assert_eq!(
        answer.lines().last(),
        Some("~/elsewhere is not tracked, so this was done in ~/shop, the only project.")
    );
}
