//! The engine is killed at seeded moments while it snapshots, restores and repacks.
//!
//! `SHADOWLENS_KILLS=200` runs the long form.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::support::{Project, World, signal};

const FILES: usize = 120;

fn files(project: &Project) -> BTreeMap<String, String> {
    let paths = (0..FILES).map(|at| format!("d{}/f{at}", at % 7));
    paths.filter_map(|path| Some((path.clone(), fs::read_to_string(project.root.join(path)).ok()?))).collect()
}

#[test]
fn a_killed_engine_loses_nothing() {
    let kills = std::env::var("SHADOWLENS_KILLS").map_or(12, |number| number.parse().unwrap());
    let mut world = World::new();
    world.write_state(
        "settings.toml",
        "interval_seconds = 0.01\nrepack_after_objects = 5\nkeep_aside_seconds = 1",
    );
    let project = world.tracked("shop", &[]);
    world.cwd = project.root.clone();
    let (mut client, mut acknowledged, mut interrupted) = (world.serve(), Vec::<(String, _)>::new(), 0);
    for seed in 0..kills {
        let mut random = fastrand::Rng::with_seed(seed);
        for at in (0..FILES).filter(|_| random.u8(..) < [255, 200, 10][seed as usize % 3]).collect::<Vec<_>>()
        {
            project.write(&format!("d{}/f{at}", at % 7), format!("{seed} {}\n", random.u64(..)).repeat(50));
        }
        let (before, pid, target) = (
            files(&project),
            world.engine_pid(),
            random.choice(acknowledged.clone()).filter(|_| seed % 2 == 1),
        );
        let began = std::time::Instant::now();
        let call = match &target {
            Some((commit, _)) => client.start_call("restore", json!({ "to": commit })),
            None => client.start_call("checkpoint", json!({ "title": "Killed" })),
        };
        // A restore is mostly over too soon to be hit by chance, so some wait for its first write.
        while seed % 4 == 1 && files(&project) == before && began.elapsed() < Duration::from_secs(2) {}
        std::thread::sleep(Duration::from_micros(random.u64(..if seed % 4 == 1 { 1000 } else { 150_000 })));
        assert!(signal(pid, "-KILL"));
        let reply = client.reply(call);
        crate::support::eventually("the engine dies", || !crate::support::is_running(pid));
        acknowledged
            .extend(reply.structured["commit"].as_str().map(|commit| (commit.to_owned(), before.clone())));
        // The request may have met a dead engine and started another, which must not repack under git.
        world.run(&["stop"]).ok();
        project.git(&["fsck", "--strict", "--no-dangling"]);

        if let Some((commit, then)) =
            target.filter(|(_, then)| files(&project) != *then && files(&project) != before)
        {
            interrupted += 1;
            if random.bool() {
                client.call("restore", json!({ "to": commit })).ok();
                assert_eq!(files(&project), then, "seed {seed}");
            }
            world.run(&["undo"]).ok();
            assert_eq!(files(&project), before, "seed {seed}");
        }
        let saved = client.call("checkpoint", json!({ "title": "After" })).ok().structured;
        acknowledged.push((
            saved["commit"].as_str().or(saved["saved_in"].as_str()).unwrap().to_owned(),
            files(&project),
        ));
    }
    world.run(&["stop"]).ok();
    for (commit, files) in &acknowledged {
        let paths = Vec::from_iter(files.keys().map(|path| format!("{commit}:{path}")));
        let args = Vec::from_iter(["show"].into_iter().chain(paths.iter().map(String::as_str)));
        assert_eq!(project.git(&args), files.values().map(String::as_str).collect::<String>().trim_end());
    }
    println!("{kills} kills, {interrupted} of them halfway through a restore");
}

#[test]
fn work_after_an_interrupted_restore_is_what_the_next_ones_undo_brings_back() {
    let mut world = World::new();
    let project = world.tracked("shop", &[("a", "first")]);
    world.cwd = project.root.clone();
    let first = project.git(&["rev-parse", "HEAD"]);
    project.write("a", "second");
    world.run(&["restore", &first]).ok();
    world.run(&["stop"]).ok();
    // As a kill after the last file would have left it.
    let book = fs::read_dir(world.state.join("restores")).unwrap().next().unwrap().unwrap().path();
    let mut stored: serde_json::Value = serde_json::from_slice(&fs::read(&book).unwrap()).unwrap();
    stored["last_restore"]["result"].take();
    fs::write(book, stored.to_string()).unwrap();

    project.write("a", "third");
    world.run(&["restore", &first]).ok();
    world.run(&["undo"]).ok();
    assert_eq!(fs::read_to_string(project.root.join("a")).unwrap(), "third");
}
