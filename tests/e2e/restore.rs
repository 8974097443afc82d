//! The way back: restore, undo, log, diff, bisect, purge, and the mirror.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Project, World, assert_contains, assert_fits, contents, eventually};

pub fn read(project: &Project, file: &str) -> Option<String> {
    fs::read_to_string(project.root.join(file)).ok()
}

pub fn checkpoint(world: &World, title: &str) -> String {
    world.run(&["call", "checkpoint", &json!({ "title": title }).to_string(), "--json"]).json()["commit"]
        .as_str()
        .unwrap()
        .to_owned()
}

pub fn shop(world: &mut World, files: &[(&str, &str)]) -> Project {
    let project = world.tracked("shop", files);
    world.cwd = project.root.clone();
    project
}

/// With its history inside it, and so with a mirror.
fn mirrored_shop(world: &mut World, files: &[(&str, &str)]) -> Project {
    let project = world.project("shop");
    files.iter().for_each(|(file, text)| project.write(file, text));
    world.run(&["track", "--in-project", project.path()]).ok();
    world.cwd = project.root.clone();
    project
}

#[test]
fn the_tool_restores_exactly_the_named_paths_and_can_be_taken_back() {
    let mut world = World::new();
    let project = shop(&mut world, &[("app/[id]/p.ts", "1"), ("app/i/p.ts", "1"), ("日本 語.txt", "1")]);
    for command in ["init -q", "add app", "commit -qm first"] {
        project.own_git(&Vec::from_iter(command.split(' ')));
    }
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Wreck" })).ok();
    ["app/[id]/p.ts", "app/[id]/new/x", "app/i/p.ts", "日本 語.txt"]
        .iter()
        .for_each(|file| project.write(file, "2"));
    project.own_git(&["add", "app"]);
    let (own_git, head) = (contents(&project.root.join(".git")), project.git(&["rev-parse", "HEAD"]));

    let arguments = json!({ "to": "session start", "paths": ["app/[id]", "日本 語.txt"], "preview": true });
    let preview = client.call("restore", arguments).ok().structured;
    assert_eq!(
        (&preview["changed"]["total"], read(&project, "日本 語.txt"), project.git(&["rev-parse", "HEAD"])),
        (&json!(3), Some("2".into()), head)
    );
    let restored = client
        .call("restore", json!({ "to": "session start", "paths": ["app/[id]", "日本 語.txt"] }))
        .ok()
        .structured;
    assert_fits(
        &client.tools().iter().find(|tool| tool["name"] == "restore").unwrap()["outputSchema"],
        &restored,
    );
    assert_eq!(restored["changed"], preview["changed"]);
    assert_eq!(
        [read(&project, "app/[id]/p.ts"), read(&project, "app/i/p.ts")],
        [Some("1".into()), Some("2".into())]
    );
    assert!(!project.root.join("app/[id]/new").exists());

    client.call("restore", json!({ "to": restored["undo"] })).ok();
    assert_eq!(
        (read(&project, "app/[id]/new/x"), contents(&project.root.join(".git"))),
        (Some("2".into()), own_git)
    );
    for (arguments, cause) in [
        (json!({ "to": "Wreck it" }), "names no snapshot"),
        (json!({ "to": "3 days ago" }), "The history begins after"),
        (json!({ "to": "now", "paths": ["../other"] }), "outside the project"),
        (json!({ "to": "now", "paths": ["app/*"] }), "without wildcards"),
        (json!({ "to": "now", "paths": [] }), "at least 1"),
        (json!({ "to": "now", "path": "app" }), "path"),
    ] {
        assert_contains(&client.call("restore", arguments).error(), cause);
    }
}

#[test]
fn undo_takes_back_the_restore_and_keeps_later_work() {
    let mut world = World::new();
    let project = shop(&mut world, &[("src/a", "1")]);
    assert_contains(&world.run(&["undo"]).error(), "no restore to undo");
    project.write("src/a", "2\n");
    checkpoint(&world, "Before refactor");
    project.write("src/a", "3\n");
    assert_contains(&world.run(&["diff", "before refactor"]).ok(), "@@ -1,1 +1,1 @@\n-2\n+3\n");
    world.cwd.push("src");
    assert_contains(&world.run(&["restore", "before refactor", "a"]).ok(), "Restored 1 file to");
    world.run(&["restore", "before refactor", "a"]).ok();
    project.write("later", "kept");
    world.run(&["stop"]).ok();
    world.run(&["undo"]).ok();
    assert_eq!([read(&project, "src/a"), read(&project, "later")], [Some("3\n".into()), Some("kept".into())]);
}

#[test]
fn a_copy_of_a_project_restores_only_itself() {
    let mut world = World::new();
    let project = mirrored_shop(&mut world, &[("a", "1")]);
    let first = project.git(&["rev-parse", "HEAD"]);
    project.write("a", "2");
    assert!(
        std::process::Command::new("cp")
            .args(["-a", project.path(), &format!("{}-copy", project.path())])
            .status()
            .unwrap()
            .success()
    );
    let copy = world.tracked("shop-copy", &[]);
    world.run(&["restore", &first, "--project", "shop-copy"]).ok();
    assert_eq!([read(&project, "a"), read(&copy, "a")], [Some("2".into()), Some("1".into())]);
}

#[test]
fn the_log_and_bisect_see_snapshots_within_a_session() {
    let mut world = World::new();
    let project = shop(&mut world, &[("node_modules/limit", "4"), ("n", "0")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Count" })).ok();
    let snapshots = (1..10).map(|number| {
        project.write("n", number.to_string());
        client.call("get_map", json!({})).ok().structured["mapAsOf"]["snapshot"].as_str().unwrap()[..8]
            .to_owned()
    });
    let snapshots = Vec::from_iter(snapshots);
    let log = world.run(&["log"]).ok();
    assert_contains(&log, &format!("Session \"Count\" by Test Client, open\n  {}", snapshots[8]));
    assert_eq!(log.matches(" 1 file ").count(), 10);

    let test =
        "echo >> node_modules/junk; n=$(cat n); [ $n = 7 ] && exit 125; [ $n -lt $(cat node_modules/limit) ]";
    assert_contains(
        &world.run(&["bisect", "--", "sh", "-c", test]).ok(),
        &format!("It began to fail in {}", snapshots[3]),
    );
    assert_eq!((read(&project, "n"), read(&project, "node_modules/junk")), (Some("9".into()), None));
    assert_contains(&world.run(&["bisect", "--", "true"]).error(), "does not fail");
    assert_contains(&world.run(&["bisect", "--", "false"]).error(), "passes in none");
}

#[test]
fn the_mirror_brings_back_a_deleted_store_or_project() {
    let mut world = World::new();
    let project = mirrored_shop(&mut world, &[("a", "1"), ("src/b", "1")]);
    project.write("a", "2");
    let saved = checkpoint(&world, "Two");
    fs::remove_dir_all(project.store()).unwrap();
    project.write("a", "unsaved");
    let undo = world.run(&["restore", "Two", "--json"]).json()["undo"].take();
    assert_eq!(
        (read(&project, "a"), project.git(&["show", &format!("{}:a", undo.as_str().unwrap())])),
        (Some("2".into()), "unsaved".into())
    );

    // An `rm -rf` that is slow enough to be saved halfway.
    fs::remove_dir_all(project.root.join("src")).unwrap();
    checkpoint(&world, "Half gone");
    fs::remove_dir_all(&project.root).unwrap();
    world.cwd = world.home.clone();
    world.run(&["stop"]).ok();
    assert_contains(&world.run(&["status"]).ok(), "shadowlens restore --project");
    assert_contains(&world.run(&["log", "--project", "shop"]).ok(), &saved[..8]);
    world.run(&["restore", "--project", "shop"]).ok();
    assert_eq!([read(&project, "a"), read(&project, "src/b")], [Some("2".into()), Some("1".into())]);
    project.git(&["fsck", "--strict"]);

    assert_contains(&world.run(&["untrack", "--delete", "shop"]).error(), "Pass --yes");
    world.run(&["untrack", "--delete", "--yes", "shop"]).ok();
    assert_eq!(
        (project.store().exists(), contents(&world.state.join("mirrors")).len(), read(&project, "a")),
        (false, 0, Some("2".into()))
    );
}

#[test]
fn purge_leaves_no_trace_and_keeps_sessions_and_words() {
    let mut world = World::new();
    let project =
        mirrored_shop(&mut world, &[("a.ts", "export const a = 1;"), ("config/[key].txt", "first secret")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Leak" })).ok();
    project.write("config/[key].txt", "second secret");
    project.write("copy", "first secret");
    client.call("get_map", json!({})).ok();
    project.write("config/[key].txt", "third secret");
    project.write("a.ts", "export const a = 2;");
    client.call("end_session", json!({})).ok();
    let mut words = client.call("get_lens", json!({})).ok().structured["range"].take();
    words["summary"] = "Kept".into();
    client.call("write_lens_words", words).ok();

    assert_contains(&world.run(&["purge", "config/[key].txt"]).error(), "from 3 snapshots");
    assert_contains(
        &world.run(&["purge", "--yes", "config/[key].txt"]).ok(),
        "same content is kept as \"copy\"",
    );
    world.run(&["purge", "--yes", "copy"]).ok();
    checkpoint(&world, "After");
    let mirror = fs::read_dir(world.state.join("mirrors")).unwrap().next().unwrap().unwrap().path();
    for store in [project.store(), mirror] {
        let git = |args: &[&str]| project.own_git(&[&["--git-dir", store.to_str().unwrap()], args].concat());
        git(&["fsck", "--strict"]);
        let everything = git(&["cat-file", "--batch-all-objects", "--batch"]);
        assert!(
            everything.contains("a = 2")
                && ["first", "second", "third"]
                    .iter()
                    .all(|it| !everything.contains(&format!("{it} secret")))
        );
    }
    assert_eq!(
        (
            client.call("get_lens", json!({})).ok().structured["lens"]["summary"].take(),
            read(&project, "copy")
        ),
        (json!("Kept"), Some("first secret".into()))
    );
}

#[test]
fn old_snapshots_beside_head_expire_and_the_rest_is_packed() {
    let mut world = World::new();
    world.write_state("settings.toml", "interval_seconds = 0.05\nkeep_aside_seconds = 1\nrepack_after_objects = 1\nsmall_change_seconds = 9999");
    let project = shop(&mut world, &[("a", "0")]);
    project.write("a", "passing");
    world.run(&["diff"]).ok();
    let passing = project.git(&["hash-object", "a"]);
    let (mut round, mut saved) = (0, Vec::new());
    eventually("the passing edit expires", || {
        round += 1;
        project.write("a", round.to_string());
        saved.push(checkpoint(&world, "Next"));
        !std::process::Command::new("git")
            .args(["--git-dir", project.store().to_str().unwrap(), "cat-file", "-e", &passing])
            .status()
            .unwrap()
            .success()
    });
    eventually("nothing is loose", || project.git(&["count-objects"]).starts_with("0 objects"));
    world.run(&["stop"]).ok();
    project.git(&["fsck", "--strict"]);
    (1..).zip(saved).for_each(|(round, commit)| {
        assert_eq!(project.git(&["show", &format!("{commit}:a")]), round.to_string())
    });
}

#[test]
fn a_store_that_cannot_be_written_is_reported_and_recovers() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1")]);
    let first = project.git(&["rev-parse", "HEAD"]);
    project.write("a", "2");
    // No folder can be made where a file stands, not even by root.
    let blocked = Vec::from_iter(
        (0..=255).map(|byte| project.store().join(format!("objects/{byte:02x}"))).filter(|it| !it.exists()),
    );
    blocked.iter().for_each(|file| fs::write(file, "").unwrap());
    let mut client = world.serve();
    assert_contains(&client.call("restore", json!({ "to": first })).error(), "the disk has room");
    assert_contains(&client.call("list_repos", json!({})).ok().text, "the disk has room");
    assert_contains(&world.run(&["status"]).ok(), "the disk has room");
    assert_eq!((world.run(&["doctor"]).code, read(&project, "a")), (1, Some("2".into())));
    blocked.iter().for_each(|file| fs::remove_file(file).unwrap());
    checkpoint(&world, "Again");
    assert_contains(&world.run(&["doctor"]).ok(), "ok    ~/shop: 2 snapshots");
}

#[test]
#[cfg(target_os = "linux")]
fn the_service_is_a_user_unit() {
    let mut world = World::new();
    let tools = world.project("bin");
    tools.write("systemctl", "#!/bin/sh\necho \"$*\" >> \"$HOME/calls\"\n");
    fs::set_permissions(tools.root.join("systemctl"), fs::Permissions::from_mode(0o755)).unwrap();
    world.set_env("PATH", &tools.root);
    let unit = world.home.join(".config/systemd/user/shadowlens.service");
    world.run(&["service", "install"]).ok();
    assert_contains(
        &fs::read_to_string(&unit).unwrap(),
        &format!("shadowlens\" engine\nEnvironment=\"SHADOWLENS_HOME={}\"", world.state.display()),
    );
    world.run(&["service", "remove"]).ok();
    let calls = "--user daemon-reload\n--user enable --now shadowlens.service\n--user disable --now shadowlens.service\n";
    assert_eq!(
        (unit.exists(), fs::read_to_string(world.home.join("calls")).unwrap()),
        (false, calls.to_owned())
    );
    assert_contains(&world.run(&["doctor"]).stdout, "FAULT git: It is not on the PATH");
}
