//! The watcher and automatic snapshots.

use std::fs;

use serde_json::json;

use crate::support::{Project, World, assert_contains, eventually};

const QUICK: &str = "interval_seconds = 0.05\n";

fn wait_until_saved_somewhere(project: &Project, text: &str) {
    eventually("the edit is saved", || project.git(&["log", "--all", "-p"]).contains(&format!("\n+{text}")));
}

fn wait_until_in_head(project: &Project, file: &str) {
    eventually("the edit is in HEAD", || {
        project.git(&["ls-tree", "-r", "--name-only", "HEAD"]).contains(file)
    });
}

#[test]
fn a_large_change_goes_to_head_at_once_and_a_small_one_after_the_wait() {
    let world = World::new();
    world.write_state("settings.toml", QUICK);
    let project = world.tracked("shop", &[("readme", "")]);
    project.write("small", "one line\n");
    wait_until_saved_somewhere(&project, "one line");
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "1");

    project.write("new/deep/large", "line\n".repeat(24));
    wait_until_in_head(&project, "new/deep/large");
    assert_eq!(project.git(&["log", "-1", "--format=%s"]), "Automatic snapshot: new/deep/large, small");

    world.write_state("settings.toml", &format!("{QUICK}small_change_seconds = 1"));
    project.write("later", "x");
    wait_until_in_head(&project, "later");
}

#[test]
fn during_a_session_snapshots_go_on_beside_head() {
    let world = World::new();
    world.write_state("settings.toml", QUICK);
    let project = world.tracked("shop", &[("readme", "")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "a" })).ok();
    project.write("large", "in session\n".repeat(100));
    wait_until_saved_somewhere(&project, "in session");

    assert_eq!(client.git("log --all --format=%s").ok().text, "Initial snapshot\n");
    let aside = project.git(&["for-each-ref", "--format=%(objectname)", "refs/shadowlens"]);
    assert_contains(&client.git(&format!("show {aside}:large")).ok().text, "in session");
    eventually("status names it", || {
        world.run(&["status", "--json"]).json()["projects"][0]["commit"] == aside
    });
    assert_eq!(client.call("checkpoint", json!({ "title": "a" })).ok().structured["files_changed"], 1);
}

#[test]
fn folders_that_are_renamed_replaced_or_no_longer_ignored_stay_watched() {
    let world = World::new();
    world.write_state("settings.toml", QUICK);
    let project =
        world.tracked("shop", &[("a/b/file", "0\n"), (".gitignore", "hidden/\n"), ("hidden/file", "0\n")]);
    let edit = |file: &str, text: &str| {
        for round in ["first", "second"] {
            project.write(file, format!("{text} {round}\n"));
            wait_until_saved_somewhere(&project, &format!("{text} {round}"));
        }
    };
    fs::rename(project.root.join("a"), project.root.join("c")).unwrap();
    edit("c/b/file", "renamed");
    fs::remove_dir_all(project.root.join("c")).unwrap();
    edit("c/b/file", "replaced");
    project.write(".gitignore", "");
    edit("hidden/file", "shown");
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_folders_are_not_watched() {
    let world = World::new();
    world.write_state("settings.toml", QUICK);
    let project = world.tracked("shop", &[("src/a", ""), ("data/x/a", ""), ("node_modules/x/y/a", "")]);
    let pid = world.engine_pid();
    let watches = || {
        let files = fs::read_dir(format!("/proc/{pid}/fdinfo")).unwrap();
        files
            .map(|file| {
                fs::read_to_string(file.unwrap().path()).unwrap_or_default().matches("inotify wd:").count()
            })
            .sum::<usize>()
    };
    let at_first = watches();
    assert!((4..=5).contains(&at_first), "{at_first}");
    project.write(".gitignore", "data/\n");
    eventually("two watches go", || watches() == at_first - 2);
}

#[test]
fn without_a_watcher_edits_are_found_by_polling() {
    let world = World::new();
    world.write_state("settings.toml", &format!("\u{feff}{QUICK}watch = false\r\n"));
    let project = world.tracked("shop", &[("readme", "")]);
    project.write("a", "polled\n");
    wait_until_saved_somewhere(&project, "polled");
    assert_contains(&world.run(&["status"]).ok(), "polling for edits, because watch is false");
}

#[test]
fn edits_made_while_the_engine_was_stopped_are_saved_when_a_server_starts() {
    let world = World::new();
    let project = world.tracked("shop", &[("readme", "")]);
    project.write("a", "before the stop\n");
    world.run(&["stop"]).ok();
    assert_contains(&project.git(&["log", "--all", "-p"]), "+before the stop");
    assert_contains(&world.run(&["status"]).ok(), "The engine is not running, so no snapshots are taken");
    project.write("a", "meanwhile\n");
    let _client = world.serve();
    wait_until_saved_somewhere(&project, "meanwhile");
}

#[test]
fn a_failure_shows_in_status_until_snapshots_work_again() {
    let world = World::new();
    world.write_state("settings.toml", QUICK);
    let project = world.tracked("shop", &[("readme", "")]);
    let status = || world.run(&["status", "--json"]).json()["projects"][0].take();
    project.write(".shadowgit-ignore", b"\xff\xfea\0");
    eventually("the error shows", || {
        status()["error"].as_str().is_some_and(|error| error.contains("Save it as UTF-8"))
    });
    assert!(status()["last_snapshot"].is_string() && status()["error_since"].is_string());
    project.write(".shadowgit-ignore", "mended\n");
    eventually("the error clears", || status()["error"].is_null());

    world.write_state("settings.toml", "\ninterval = 5");
    assert_contains(status()["error"].as_str().unwrap(), "line 2");
    project.write("a", "still saved\n");
    wait_until_saved_somewhere(&project, "still saved");
}

#[test]
fn the_projects_own_repository_gains_one_line_and_nothing_else() {
    let mut world = World::new();
    let project = world.project("shop");
    project.write("a", "a");
    [&["init", "-q"][..], &["add", "a"], &["commit", "-qm", "a"]]
        .iter()
        .for_each(|args| drop(project.own_git(args)));
    world
        .project("")
        .write(".gitconfig", "[commit]\ngpgsign = true\n[filter \"lfs\"]\nrequired = true\nclean = false\n");
    world.set_env("GIT_DIR", project.root.join(".git"));
    world.set_env("GIT_INDEX_FILE", project.root.join(".git/index"));
    world.set_env("LC_ALL", "de_DE.UTF-8");
    let mut expected = crate::support::contents(&project.root.join(".git"));
    expected.entry(project.root.join(".git/info/exclude")).or_default().extend(b".shadowgit.git\n");

    world.run(&["track", "shop"]).ok();
    project.write("a", "b");
    let mut client = world.serve();
    client.call("checkpoint", json!({ "title": "a" })).ok();
    client.git("status").ok();
    assert!(crate::support::contents(&project.root.join(".git")) == expected);
}
