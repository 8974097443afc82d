//! `get_history` and `blame` in the commits from before `track`.

use serde_json::{Value, json};

use super::{commit, lines, repository, text};
use crate::support::{Project, World, assert_contains, pluck};

const CHARGE: &str =
    "def charge(card):\n    total = len(card) * 100\n    fee = total // 50\n    return total + fee + 1\n";

fn with_past() -> (World, Project) {
    let (world, project) = repository();
    let (dearer, other) = (CHARGE.replace("+ 1", "+ 2"), "def other():\n    return 1\n");
    commit(
        &project,
        "Begin",
        &[("shop.py", &format!("{CHARGE}{other}")), ("old.md", "Gone\n"), (".env", "KEY=hunter2\n")],
    );
    project.own_git(&["checkout", "-qb", "side"]);
    commit(&project, "Raise the fee", &[("shop.py", &format!("{dearer}{other}"))]);
    project.own_git(&["checkout", "-q", "main"]);
    commit(&project, "Drop the page", &[("old.md", "")]);
    project.own_git(&["merge", "-q", "--no-ff", "-m", "Merge", "side"]);
    let renamed = dearer.replace("charge", "bill");
    commit(&project, "Rename", &[("shop.py", &format!("{renamed}{other}"))]);
    commit(
        &project,
        "Move",
        &[("shop.py", &format!("{other}more = [1, 2, 3]\n")), ("pay.py", &format!("import os\n{renamed}"))],
    );
    (world, project)
}

fn entries(answer: &Value) -> String {
    lines(&answer["entries"], |entry| {
        ["kind", "title", "file", "symbol", "change"].map(|key| text(&entry[key])).join(" | ")
    })
}

#[test]
fn a_symbol_is_followed_through_a_move_a_rename_and_a_merge() {
    let (world, project) = with_past();
    project.write("pay.py", project.read("pay.py").replace("100", "200"));
    world.run(&["track"]).ok();
    let mut client = world.serve();
    project.write("pay.py", project.read("pay.py").replace("50", "40"));
    client.call("checkpoint", json!({ "title": "Cheaper" })).ok();
    let mut history = |arguments| client.call("get_history", arguments);
    insta::assert_snapshot!(entries(&history(json!({ "symbol": "bill" })).ok().structured), @r"
    checkpoint | Cheaper | pay.py | bill | code
    initial | Initial snapshot | pay.py | bill | code
    commit | Move | pay.py | bill | moved
    commit | Rename | shop.py | bill | renamed
    commit | Raise the fee | shop.py | charge | code
    commit | Begin | shop.py | charge | added
    ");
    assert_eq!(
        pluck(&history(json!({ "file": "old.md" })).ok().structured["entries"], "/title"),
        json!(["Drop the page", "Begin"])
    );
    assert_eq!(
        history(json!({ "symbol": "bill", "limit": 3 })).ok().structured["stoppedAt"],
        project.own_git(&["rev-parse", "HEAD~1"])
    );
    assert_contains(&history(json!({ "file": ".env" })).error(), "No snapshot has \".env\"");
    assert_contains(&history(json!({ "symbol": "bil" })).error(), "Near: [\"bill\"]");
}

#[test]
fn blame_agrees_with_git_on_what_was_committed() {
    let (world, project) = with_past();
    project.own_git(&["checkout", "-q", "HEAD~1"]);
    project.own_git(&["mv", "shop.py", "store.py"]);
    commit(&project, "Move the file", &[]);
    let by_git = project.own_git(&["blame", "-l", "-s", "--root", "store.py"]);
    world.run(&["track"]).ok();
    project.write("store.py", format!("import os\n{}", project.read("store.py")));
    let blame = world.run(&["blame", "store.py", "--json"]).json();
    let commits = pluck(&blame["lines"], "/commit");
    assert_eq!(
        commits.as_array().unwrap()[1..],
        Vec::from_iter(by_git.lines().map(|line| json!(line[..40])))
    );
    assert_eq!(commits[0], blame["snapshot"]);
    assert_eq!(blame["commits"].as_array().unwrap().len(), 3);
}

#[test]
fn a_shallow_clone_says_where_it_begins() {
    let (mut world, project) = with_past();
    project.own_git(&["clone", "-q", "--depth=2", &format!("file://{}", project.path()), "../shallow"]);
    world.cwd = world.home.join("shallow");
    world.run(&["track"]).ok();
    let history = world.serve().call("get_history", json!({ "symbol": "bill" })).ok();
    assert_eq!(pluck(&history.structured["entries"], "/title"), json!(["Move"]));
    assert_contains(&history.text, "Older changes may be missing. The clone is shallow");
}
