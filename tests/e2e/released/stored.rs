//! A state folder and a history that the release wrote open whole. `formats.rs` has a smaller one, with an export.

use std::fs;
use std::process::Command;
use std::sync::Once;

use serde_json::json;

use super::http::Engine;
use super::transcript::Transcript;
use super::{ALL_TOOLSETS, fixtures, shop};
use crate::support::{Project, World, pluck, released_binary};

const ARCHIVE: &str = "stored.tar.gz";

/// A session with a checkpoint and words, memory, a pack, an edit that was never a checkpoint, and a restore over it.
fn record() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    fs::copy(fixtures::path("policy.toml"), world.state.join("policy.toml")).unwrap();
    let mut client = world.serve_with(&ALL_TOOLSETS);
    client.call("start_session", json!({ "description": "List orders" })).ok();
    for entry in shop::entries() {
        client.call("remember", entry).ok();
    }
    shop::change(&project);
    client.call("checkpoint", json!({ "title": shop::TITLE, "message": shop::MESSAGE })).ok();
    client.call("end_session", json!({ "outcome": "Refunds are unfinished." })).ok();
    let answer = client.call("get_lens", json!({})).ok().structured;
    client.call("write_lens_words", shop::merged(&answer["range"], shop::words(&answer["lens"]))).ok();
    client.call("context_pack", json!({ "action": "generate" })).ok();
    client.call("context_pack", json!({ "action": "bundle", "objective": "Change the refund" })).ok();
    project.write("src/db/pool.ts", "export function unsaved() {}\n");
    client.call("restore", json!({ "to": shop::TITLE })).ok();
    client.close();
    world.run(&["stop"]).ok();

    world.replace_in_state((&project.key(), "KEY"), (project.path(), "PROJECT"));
    let mut tar = Command::new("tar");
    tar.arg("-czf").arg(fixtures::path(ARCHIVE)).args(["--owner=0", "--group=0", "--numeric-owner"]);
    tar.args(
        ["shop/.git", "state/compiled", "state/tmp", "state/engine.*"]
            .map(|path| format!("--exclude={path}")),
    );
    assert!(tar.args(["shop", "state"]).current_dir(&world.home).status().unwrap().success());
}

fn unpack() -> (World, Project) {
    static RECORDED: Once = Once::new();
    RECORDED.call_once(|| {
        if released_binary().is_some() && !fixtures::path(ARCHIVE).exists() {
            record();
        }
    });
    let mut world = World::new();
    let project = world.unpack(&fixtures::path(ARCHIVE));
    (world, project)
}

#[test]
fn history_sessions_words_memory_and_pack_open_whole() {
    let (world, project) = unpack();
    let mut transcript = Transcript::new(&world, &project);
    transcript.note_json("audit log", &pluck(&json!(world.audit_log(&[])), "/tool"));
    transcript.note_json("log", &world.run(&["log", "--json"]).json());
    let engine = Engine::of(&world, &project);
    transcript.ask(&engine, "GET /history", json!({ "file": "src/db/pool.ts", "limit": 10, "utcOffset": 0 }));
    transcript.ask(&engine, "GET /lens", json!({}));
    transcript.note_json("memory export", &world.run(&["memory", "export"]).json());
    for action in ["validate", "list"] {
        transcript.ask(&engine, "POST /pack/read", json!({ "action": action }));
    }
    transcript.pin("stored");
}

#[test]
fn its_restore_can_be_undone() {
    let (world, project) = unpack();
    assert_eq!(project.read("src/db/pool.ts"), "export function connect() {}\n");
    world.run(&["undo"]).ok();
    assert_eq!(project.read("src/db/pool.ts"), "export function unsaved() {}\n");
    world.run(&["restore", "session start"]).ok();
    assert_eq!(project.read("README.md"), "# Shop\n\nShop takes orders and charges cards.\n");
    project.git(&["fsck", "--strict"]);
}

#[test]
fn its_mirror_brings_back_a_deleted_project() {
    let (mut world, project) = unpack();
    let (head, cart) = (project.git(&["rev-parse", "HEAD"]), project.read("src/ui/cart.ts"));
    world.cwd = world.home.clone();
    fs::remove_dir_all(&project.root).unwrap();
    world.run(&["restore", "-C", "shop"]).ok();
    assert_eq!(project.read("src/ui/cart.ts"), cart);
    project.git(&["merge-base", "--is-ancestor", &head, "HEAD"]);
    let answer = world.run(&["call", "get_lens", "--json"]).json();
    assert_eq!(answer["lens"]["summary"], "The cart lists orders.");
}
