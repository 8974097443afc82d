//! Taking one change back.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{Assistant, shop, steady};
use crate::support::{assert_contains, contents};

const LIST: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n";

#[test]
fn later_work_is_kept_and_undo_brings_the_turn_back() {
    let (world, project) = shop(&[("list.txt", LIST), ("run.sh", "echo\n"), ("logo.png", "\0old")]);
    let claude = Assistant::new(&world, &project);
    fs::set_permissions(project.root.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    claude.prompt("Shout");
    claude.edit("list.txt", LIST.replace("two", "TWO"));
    claude.edit("logo.png", "\0new");
    claude.edit("new/added.txt", "added\n");
    claude.shell("rm run.sh");
    claude.stop();
    claude.prompt("Move it");
    claude.shell("mv list.txt numbers.txt && echo nine >> numbers.txt");
    claude.stop();

    let before = contents(&project.root);
    insta::assert_snapshot!(steady(&world.run(&["revert", "turn 1", "--preview"]).ok()), @r#"
    Would take back turn 1 "Shout", in 4 files.
      modified logo.png
      removed  new/added.txt
      modified numbers.txt
      added    run.sh
    To do just this, run it with `--plan HASH` in place of `--preview`.
    "#);
    assert_eq!(contents(&project.root), before);
    world.run(&["revert", "turn", "1"]).ok();
    assert_eq!(
        ["numbers.txt", "logo.png"].map(|file| project.read(file)),
        [&format!("{LIST}nine\n"), "\0old"]
    );
    assert_eq!(project.root.join("run.sh").metadata().unwrap().permissions().mode() & 0o100, 0o100);
    assert!(!project.root.join("new").exists() && !project.root.join("list.txt").exists());
    assert_eq!(
        world.run(&["revert", "turn 1"]).ok(),
        "Nothing is left of turn 1 \"Shout\", so no file changed.\n"
    );
    world.run(&["undo"]).ok();
    assert_eq!(contents(&project.root), before);
}

#[test]
fn a_conflict_writes_nothing_and_names_the_later_turn() {
    let (world, project) = shop(&[("list.txt", LIST), ("other.txt", "a\n")]);
    let claude = Assistant::new(&world, &project);
    claude.turn("Shout", &[("list.txt", &LIST.replace("two", "TWO")), ("other.txt", "b\n")]);
    claude.turn("Louder", &[("list.txt", &LIST.replace("two", "TWO!"))]);
    let before = contents(&project.root);
    let refused = world.run(&["revert", "turn 1"]);
    assert_eq!((refused.code, contents(&project.root)), (1, before));
    insta::assert_snapshot!(refused.stdout, @r#"
    Cannot take back turn 1 "Shout", so nothing was written.
      "list.txt": later work changed the same lines, or those beside them
        line 2, from turn 2: TWO!
    Take the later work back first, or name the paths that have no conflict.
    "#);
    insta::assert_snapshot!(world.serve().call("revert", json!({ "what": "turn 1" })).error(), @r#"
    Cannot take back turn 1 "Shout", so nothing was written.
    Conflicts (1):
      list.txt: later work changed the same lines, or those beside them
        line 2 (turn 2): "TWO!"
    Take the later work back first, name the other paths, or edit these by hand.
    "#);

    world.run(&["revert", "turn 1", "other.txt"]).ok();
    assert_eq!(project.read("other.txt"), "a\n");
    assert_contains(&world.run(&["revert", "turn 2", "other.txt"]).error(), "was not changed by turn 2");
}

#[test]
fn last_turn_never_means_an_earlier_one() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let claude = Assistant::new(&world, &project);
    claude.turn("Change a", &[("a.txt", "b\n")]);
    claude.turn("Explain", &[]);
    insta::assert_snapshot!(world.run(&["revert", "last turn"]).error(), @r#"The last turn ("Explain") made no edit that snapshots hold. The last one that did is turn 1 ("Change a"): name it as "turn 1" if you mean that one. `restore` brings back what a git command or a write to an ignored file such as .env took."#);
    assert_eq!(project.read("a.txt"), "b\n");
}

#[test]
fn a_formatter_or_new_line_endings_do_not_block_it() {
    let (world, project) = shop(&[("a.js", "function f() {\n  one();\n}\n")]);
    Assistant::new(&world, &project).turn("Add two", &[("a.js", "function f() {\n  one();\n  two();\n}\n")]);
    project.write("a.js", "function f() {\r\n\tone();\r\n\ttwo();\r\n}\r\n");
    let blame = world.run(&["blame", "a.js", "--json"]).json();
    assert_eq!(crate::support::pluck(&blame["lines"], "/turn"), json!([null, null, 1, null]));
    world.run(&["revert", "last turn"]).ok();
    assert_eq!(project.read("a.js"), "function f() {\r\n\tone();\r\n}\r\n");
}

#[test]
fn an_unreadable_base_writes_nothing() {
    let (world, project) = shop(&[("a.txt", "a\n"), ("b.txt", "b\n")]);
    Assistant::new(&world, &project).turn("Change both", &[("a.txt", "A\n"), ("b.txt", "B\n")]);
    let base = world.run(&["turns", "--json"]).json()["turns"][0]["base"].take();
    world.run(&["stop"]).ok();
    // The first snapshot is packed, so its tree goes with the pack.
    let tree = project.git(&["rev-parse", &format!("{}^{{tree}}", base.as_str().unwrap())]);
    let objects =
        std::path::PathBuf::from(project.git(&["rev-parse", "--absolute-git-dir"]).trim()).join("objects");
    let _ = fs::remove_file(objects.join(&tree[..2]).join(tree[2..].trim()));
    fs::read_dir(objects.join("pack"))
        .into_iter()
        .flatten()
        .for_each(|pack| fs::remove_file(pack.unwrap().path()).unwrap());
    world.run(&["revert", "turn 1"]).error();
    assert_eq!(["a.txt", "b.txt"].map(|file| project.read(file)), ["A\n", "B\n"]);
}

#[test]
fn the_tool_takes_back_a_checkpoint_or_a_session_and_says_what_breaks() {
    let (world, project) = shop(&[("tax.py", "RATE = 1\n"), ("cart.py", "import tax\n")]);
    let mut client = world.serve();
    project.write("tax.py", "RATE = 1\n\ndef add(price):\n    return price * RATE\n");
    client.call("checkpoint", json!({ "title": "Add tax" })).ok();
    client.call("start_session", json!({ "description": "Use it" })).ok();
    project.write("cart.py", "from tax import add\n\ndef total():\n    return add(1)\n");
    client.call("end_session", json!({})).ok();
    insta::assert_snapshot!(steady(&client.call("revert", json!({ "what": "Add tax", "preview": true })).ok().text), @r#"
    Would take back HASH "Add tax" in shop: 1 file.
    Changed (1):
      tax.py: modified
    To do just this, pass plan "HASH".
    Broken without it (2):
      cart.py:1: add was removed from tax.py
      cart.py:4: add was removed from tax.py
    "#);
    insta::assert_snapshot!(steady(&world.run(&["revert", "Add tax", "--preview"]).ok()), @r#"
    Would take back HASH "Add tax", in 1 file.
      modified tax.py
    To do just this, run it with `--plan HASH` in place of `--preview`.
    Without it, these would be broken:
      cart.py:1: add was removed from tax.py
      cart.py:4: add was removed from tax.py
    "#);
    assert_contains(
        &client.call("revert", json!({ "what": "Add tax", "path": "tax.py" })).error(),
        "\"path\"",
    );
    client.call("revert", json!({ "what": "last session" })).ok();
    assert_eq!(project.read("cart.py"), "import tax\n");

    world.write_state("policy.toml", "read_only = true\n");
    assert!(!world.serve().tool_names().contains(&"revert".to_owned()));
}

#[test]
fn a_likeness_never_costs_another_file() {
    let header = "# This file is part of the shop, and is under its licence.\n";
    let (world, project) = shop(&[("one.py", &format!("{header}one = 1\n")), ("lib/__init__.py", header)]);
    let claude = Assistant::new(&world, &project);
    claude.prompt("Replace it");
    claude.edit("a/__init__.py", "");
    claude.edit("b/__init__.py", header);
    claude.stop();
    fs::rename(project.root.join("a"), project.root.join("mine")).unwrap();
    fs::rename(project.root.join("b"), project.root.join("ours")).unwrap();
    assert_contains(&world.run(&["revert", "turn 1"]).ok(), "Nothing is left of turn 1");

    claude.prompt("Swap");
    claude.shell("rm one.py");
    claude.edit("two.py", format!("{header}two = 2\n"));
    claude.stop();
    world.run(&["revert", "turn 2", "one.py"]).ok();
    assert!(project.root.join("one.py").exists() && project.root.join("two.py").exists());
    project.write("two.py", header);
    assert_eq!(world.run(&["revert", "turn 2", "two.py"]).code, 1);
}

#[test]
fn an_interrupted_turn_is_the_last_one_to_a_person_and_a_session_keeps_others_files() {
    let (world, project) = shop(&[("a.txt", "a\n")]);
    let (claude, mut client) = (Assistant::new(&world, &project), world.serve());
    claude.prompt("Change a");
    client.call("start_session", json!({ "description": "Work" })).ok();
    claude.edit("a.txt", "b\n");
    claude.stop();
    project.write("mine.txt", "mine\n");
    claude.prompt("Interrupted");
    assert_contains(&world.run(&["revert", "last turn"]).error(), "made no edit that snapshots hold");
    client.call("revert", json!({ "what": "last turn", "preview": true })).ok();
    assert_contains(&world.run(&["revert", "last session"]).ok(), r#"skipped  "mine.txt""#);
    assert_eq!(["a.txt", "mine.txt"].map(|file| project.read(file)), ["a\n", "mine\n"]);
}
