//! What an earlier release stored still opens whole.
//!
//! Each archive in `formats/` is a project with its history, and a state folder in which `KEY` and `PROJECT` stand for
//! what depends on the project's path. Add one for each new format version, and never change one.

use serde_json::json;

use crate::support::{World, assert_contains};

#[test]
fn version_1_opens() {
    let mut world = World::new();
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/formats/version-1.tar.gz");
    let project = world.unpack(archive.as_ref());

    assert_eq!(world.audit_log(&[])[0]["tool"], "start_session");
    let mut client = world.serve();
    assert_eq!(
        client.call("get_lens", json!({})).ok().structured["lens"]["summary"],
        "Tax is twice as high."
    );
    let briefing = client.call("brief", json!({})).ok().text;
    for part in
        ["The rate is doubled", "tell billing", "cents lost", "since it is \"250\"", "rate in src/rate.ts"]
    {
        assert_contains(&briefing, part);
    }
    assert_contains(&client.call("recall", json!({ "query": "roundi" })).ok().text, "half up");
    assert_contains(&client.call("context_pack", json!({ "action": "validate" })).ok().text, "Valid");
    assert_contains(&world.run(&["log"]).ok(), "Raise the tax");
    world.run(&["undo"]).ok();
    assert_contains(&project.read("src/rate.ts"), "return 2");
    assert_eq!(world.run(&["status", "--json"]).json()["projects"][0]["error"], json!(null));
    project.git(&["fsck", "--strict"]);

    world.cwd = world.tracked("other", &[]).root;
    assert_contains(&world.run(&["memory", "import", "../memory.json"]).ok(), "5 added");
}
