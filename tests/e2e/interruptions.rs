//! A `purge` or a `bisect` that does not get to its end.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::support::{World, eventually, is_running, signal};

#[test]
fn a_killed_purge_leaves_a_sound_history_and_is_finished_at_the_next_start() {
    let mut world = World::new();
    for round in 0..4 {
        let project = world.tracked(&format!("shop-{round}"), &[("leak", "secret"), ("a", "1")]);
        world.cwd = project.root.clone();
        project.write("a", "2");
        world.run(&["call", "checkpoint", r#"{"title": "Two"}"#]).ok();
        let (leak, pid) = (project.git(&["rev-parse", "HEAD:leak"]), world.engine_pid());
        let store = std::path::PathBuf::from(project.git(&["rev-parse", "--absolute-git-dir"]));
        let tip = store.join(project.git(&["symbolic-ref", "HEAD"]));
        let before = fs::read(&tip).unwrap();

        let mut purge = world.command(&["purge", "leak", "--yes"]);
        let mut purge = purge.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Half of the kills come as the purge is decided, and half as its refs move.
        let is_decided = || round % 2 == 0 && store.join("shadowlens-purging").exists();
        while !is_decided() && fs::read(&tip).unwrap() == before && purge.try_wait().unwrap().is_none() {}
        assert!(signal(pid, "-KILL"));
        purge.wait().unwrap();
        eventually("the engine dies", || !is_running(pid));
        world.run(&["stop"]).ok();
        project.git(&["fsck", "--strict", "--no-dangling"]);

        world.run(&["call", "checkpoint", r#"{"title": "Three"}"#]).ok();
        world.run(&["stop"]).ok();
        project.git(&["fsck", "--strict", "--no-dangling"]);
        assert!(!project.git(&["cat-file", "--batch-all-objects", "--batch-check"]).contains(&leak));
        assert_eq!(project.git(&["log", "--format=%s"]), "Three\nTwo\nInitial snapshot");
    }
}

#[test]
fn an_interrupted_bisect_leaves_no_scratch_copy() {
    let mut world = World::new();
    let project = world.tracked("shop", &[("a", "1"), (".env", "TOKEN=made-up")]);
    let (temporary, began) = (world.project("tmp").root, world.home.join("began"));
    world.set_env("TMPDIR", &temporary);
    world.cwd = project.root.clone();
    let is_empty = || fs::read_dir(&temporary).unwrap().next().is_none();
    let test = "test -f .env && mkdir -p locked/in && chmod 500 locked && echo $$ > \"$0\" && exec sleep 600";
    for (name, code) in [("-TERM", Some(143)), ("-KILL", None)] {
        let mut bisect = world.command(&["bisect", "--", "sh", "-c", test, began.to_str().unwrap()]);
        let mut bisect = bisect.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let test_pid = || fs::read_to_string(&began).ok()?.trim().parse::<u32>().ok();
        eventually("the test runs", || test_pid().is_some());
        assert!(!is_empty());
        assert!(signal(bisect.id(), name));
        assert_eq!(bisect.wait().unwrap().code(), code);
        if code.is_some() {
            assert!(is_empty() && !is_running(test_pid().unwrap()));
        } else {
            signal(test_pid().unwrap(), "-KILL");
            eventually("the copy is gone", is_empty);
        }
        fs::remove_file(&began).unwrap();
    }
}
