//! Sessions and checkpoints on the engine.

use serde_json::{Value, json};

use crate::support::{Client, World, assert_contains, eventually};

fn session(client: &mut Client) -> Value {
    client.call("list_repos", json!({})).ok().structured["repos"][0]["session"].take()
}

#[test]
fn the_main_job() {
    let mut world = World::new();
    world.set_env("TZ", "XXX-2");
    let project = world.tracked("shop", &[("src/cart.ts", "let due = 0;\n")]);
    let mut client = world.serve();
    project.write("notes.md", "the user's own edit\n");

    let started = client.call("start_session", json!({ "description": "Add tax" })).ok().structured;
    let id = started["session_id"].as_str().unwrap();
    assert!(id.starts_with("test-client-") && started["already_active"] == false);
    assert!(session(&mut client)["started_at"].as_str().unwrap().ends_with("+02:00"));

    project.write("src/cart.ts", "let due = tax;\n");
    project.write("src/tax.ts", "let tax = 1;\n");
    let saved = client.call("checkpoint", json!({ "title": " Add tax ", "message": "The law asks." })).ok();
    let commit = saved.structured["commit"].as_str().unwrap();
    insta::assert_snapshot!(saved.text.replace(&commit[..8], "[ID]"), @r#"Saved checkpoint [ID] "Add tax" in shop: 2 files changed."#);
    assert_contains(&client.git(&format!("show {commit}")).ok().text, "-let due = 0;\n+let due = tax;");

    let again = client.call("checkpoint", json!({ "title": "Again" })).ok().structured;
    assert_eq!(
        again,
        json!({ "commit": null, "title": "Again", "files_changed": 0, "repo": "shop", "saved_in": commit, "breaks": [], "problems": [] })
    );

    project.write("src/tax.ts", "let tax = 2;\n");
    let ended = client.call("end_session", json!({})).ok().structured;
    assert_eq!(
        (&ended["ended"], &ended["commit"]),
        (&json!([id]), &json!(project.git(&["rev-parse", "HEAD"])))
    );
    assert_eq!(session(&mut client), Value::Null);
    insta::assert_snapshot!(client.git("log --all '--format=%an: %s' --first-parent").ok().text, @r"
    Test Client: End of session: Add tax
    Test Client: Add tax
    Shadowlens: Edits before a session
    Shadowlens: Initial snapshot
    ");
    assert_eq!(client.git("status --short").ok().text, "(no output)");
    project.git(&["fsck", "--strict"]);
}

#[test]
fn a_session_stays_open_until_its_last_live_participant_ends_it() {
    let world = World::new();
    let project = world.tracked("shop", &[("readme", "")]);
    let [mut first, mut second, mut third] = [(); 3].map(|()| world.serve());
    let starts = [&mut first, &mut second, &mut third]
        .map(|client| (client.start_call("start_session", json!({ "description": "a" })), client));
    let starts = starts.map(|(call, client)| client.reply(call).ok().structured);
    assert!(starts.iter().all(|start| start["session_id"] == starts[0]["session_id"]));
    assert_eq!(starts.iter().filter(|start| start["already_active"] == false).count(), 1);

    project.write("first", "1");
    let left = first.call("end_session", json!({})).ok().structured;
    assert_eq!(
        (&left["ended"], &left["still_open_for"]),
        (&json!([]), &json!(["Test Client", "Test Client"]))
    );
    assert_eq!(first.git(&format!("show {}:first", left["commit"].as_str().unwrap())).ok().text, "1");

    drop(third);
    project.write("second", "2");
    let ended = second.call("end_session", json!({ "session_id": starts[0]["session_id"] })).ok().structured;
    assert_eq!(ended["ended"], json!([starts[0]["session_id"]]));
    assert_eq!(project.git(&["show", "HEAD:first", "HEAD:second"]), "12");
}

#[test]
fn checkpoints_at_the_same_moment_lose_nothing() {
    let world = World::new();
    let project = world.tracked("shop", &[("readme", "")]);
    std::thread::scope(|threads| {
        for assistant in 0..4 {
            let (mut client, project) = (world.serve(), &project);
            threads.spawn(move || {
                for step in 0..5 {
                    let file = format!("{assistant}-{step}");
                    project.write(&file, &file);
                    let saved = client.call("checkpoint", json!({ "title": file })).ok().structured;
                    let commit = saved["commit"].as_str().or(saved["saved_in"].as_str()).unwrap();
                    assert_eq!(project.git(&["show", &format!("{commit}:{file}")]), file);
                }
            });
        }
    });
    assert_eq!(project.git(&["ls-files"]).lines().count(), 21);
}

#[test]
fn sessions_and_checkpoints_survive_the_engine_being_killed() {
    let world = World::new();
    let project = world.tracked("shop", &[("readme", "")]);
    let mut client = world.serve();
    let id = client.call("start_session", json!({ "description": "a" })).ok().structured["session_id"].take();
    project.write("a", "1");
    client.call("checkpoint", json!({ "title": "Before" })).ok();
    world.kill_engine();

    project.write("a", "2");
    assert_eq!(session(&mut client)["id"], id);
    client.call("checkpoint", json!({ "title": "After" })).ok();
    assert_eq!(client.call("end_session", json!({})).ok().structured["ended"], json!([id]));
    assert_eq!(project.git(&["log", "--format=%s"]), "After\nBefore\nInitial snapshot");
}

#[test]
fn an_idle_session_expires_and_its_edits_are_saved() {
    let world = World::new();
    world.write_state("settings.toml", "interval_seconds = 0.05");
    let project = world.tracked("shop", &[("readme", "")]);
    let mut client = world.serve();
    client.call("start_session", json!({ "description": "Forgotten" })).ok();
    project.write("a", "1");
    world.write_state("settings.toml", "interval_seconds = 0.05\nsession_idle_seconds = 0.3");
    eventually("the session is closed", || {
        project.git(&["log", "-1", "--format=%s"]) == "End of session: Forgotten"
    });
    assert_eq!(session(&mut client), Value::Null);
    assert_eq!(client.call("end_session", json!({})).ok().text, "No session is active on shop.");
}

#[test]
fn a_checkpoint_lists_what_it_skipped() {
    let world = World::new();
    world.write_state("settings.toml", "max_file_bytes = 2000");
    let project = world.tracked("shop", &[("readme", "")]);
    project.write("dump.sql", "x".repeat(2001));
    let saved = world.serve().call("checkpoint", json!({ "title": "a" })).ok();
    assert_contains(
        &saved.text,
        "Not saved, so not restorable (1):\n  dump.sql: it is larger than 2000 bytes",
    );
    assert_eq!(saved.structured["skipped"]["total"], 1);
    assert_contains(&world.run(&["status"]).ok(), "skipped \"dump.sql\"");
}

#[test]
fn a_checkpoint_includes_edits_made_an_instant_before_and_those_no_watcher_reports() {
    let world = World::new();
    let project = world.tracked("shop", &[("src/linked", "old")]);
    let mut client = world.serve();
    for round in 0..30 {
        project.write(&format!("new/{round}/deep/file"), "x");
        assert_eq!(client.call("checkpoint", json!({ "title": "a" })).ok().structured["files_changed"], 1);
    }
    std::fs::hard_link(project.root.join("src/linked"), world.home.join("link")).unwrap();
    std::fs::write(world.home.join("link"), "new").unwrap();
    client.call("checkpoint", json!({ "title": "a" })).ok();
    assert_eq!(project.git(&["show", "HEAD:src/linked"]), "new");
}
