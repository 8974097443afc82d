//! Every line knows its prompt.

use serde_json::json;

use super::{Assistant, shop, steady};

#[test]
fn lines_keep_their_turn_through_a_rename_and_an_undone_revert() {
    let (world, project) = shop(&[("a.txt", "one\ntwo\nthree\n")]);
    let claude = Assistant::new(&world, &project);
    claude.turn("Add four", &[("a.txt", "one\ntwo\nthree\nfour\n")]);
    project.write("a.txt", "zero\none\ntwo\nthree\nfour\n");
    claude.prompt("Move it");
    claude.shell("mv a.txt b.txt && sed -i.old s/two/2/ b.txt && rm b.txt.old");
    claude.stop();
    world.run(&["revert", "turn 1"]).ok();
    world.run(&["undo"]).ok();
    insta::assert_snapshot!(steady(&world.run(&["blame", "b.txt"]).ok()), @r"
    HASH        1 zero
    HASH        2 one
    HASH turn 2 3 2
    HASH        4 three
    HASH turn 1 5 four
    Turn 1, claude-code, AGO : Add four
    Turn 2, claude-code, AGO : Move it
    ");

    let trace = world.run(&["blame", "b.txt", "--agent-trace"]).json();
    let lines = |from, to| json!({ "start_line": from, "end_line": to });
    let conversations = json!([
        { "contributor": { "type": "unknown" }, "ranges": [lines(1, 2), lines(4, 4)] },
        { "contributor": { "type": "ai" }, "ranges": [lines(5, 5)] },
        { "contributor": { "type": "ai" }, "ranges": [lines(3, 3)] },
    ]);
    assert_eq!(trace["files"], json!([{ "path": "b.txt", "conversations": conversations }]));
    insta::assert_snapshot!(world.run(&["blame", "a.txt"]).error(), @r#""a.txt" is no file of the newest snapshot. Check the path, and that no ignore rule leaves it out."#);
}
