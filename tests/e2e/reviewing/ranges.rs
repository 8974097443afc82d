use serde_json::{Value, json};

use super::{commit, lines, quiet_world, repository, text, without_hashes};
use crate::support::{Client, Project, World, assert_contains};

/// Its files, quotes and notes.
fn told(client: &mut Client, arguments: Value) -> String {
    let answer = client.call("get_lens", arguments).ok().structured;
    let steps = answer["lens"]["steps"].as_array().unwrap();
    let mut files = Vec::from_iter(steps.iter().flat_map(|step| step["files"].as_array().unwrap()).map(text));
    files.sort_unstable();
    let notes = answer.get("notes").map(|notes| lines(notes, |note| format!("  {}", text(note))));
    without_hashes(
        format!("{} {}\n{}", files.join(" "), answer["lens"]["quotes"], notes.unwrap_or_default()).trim_end(),
    )
}

/// `tax` is checked out, with two commits and an uncommitted file. `main` has moved on.
fn branched() -> (World, Project) {
    let (world, project) = repository();
    commit(&project, "Begin", &[("cart.py", "due = 1\n"), (".env", "KEY=one\n")]);
    project.own_git(&["branch", "tax"]);
    commit(&project, "Move on", &[("later.py", "later = 1\n")]);
    project.own_git(&["checkout", "-q", "tax"]);
    commit(&project, "Add the rate", &[("rate.py", "rate = 19\n"), (".env", "KEY=two\n")]);
    commit(&project, "Charge it", &[("cart.py", "due = 2\n")]);
    world.run(&["track"]).ok();
    project.write("draft.py", "draft = 1\n");
    (world, project)
}

#[test]
fn every_moment_of_restore_names_an_end() {
    let world = quiet_world();
    let (project, mut client) = (world.tracked("shop", &[("a.py", "a = 1\n")]), world.serve());
    client.call("start_session", json!({ "description": "Two files" })).ok();
    for title in ["one", "two"] {
        project.write(&format!("{title}.py"), "x = 1\n");
        client.call("checkpoint", json!({ "title": title })).ok();
    }
    client.call("end_session", json!({})).ok();
    project.write("three.py", "x = 3\n");
    client.call("checkpoint", json!({ "title": "three" })).ok();
    let asked = [
        json!({}),
        json!({ "base": "session start", "head": "one" }),
        json!({ "base": "one" }),
        json!({ "head": "two" }),
        json!({ "base": "HEAD~1", "head": "last checkpoint" }),
        json!({ "base": null, "head": "one" }),
    ];
    insta::assert_snapshot!(asked.map(|arguments| told(&mut client, arguments)).join("\n"), @r#"
    one.py two.py ["one","two"]
      Newer work in 1 file, with 1 checkpoint, is not shown. Give base HASH alone for it.
    one.py ["one"]
    three.py two.py ["two","three"]
    two.py ["two"]
    three.py ["three"]
    a.py one.py ["one"]
    "#);
    assert_contains(
        &client.call("get_lens", json!({ "base": "four" })).error(),
        "\"four\" names no snapshot",
    );
}

#[test]
fn a_branch_is_read_with_its_uncommitted_work_or_a_word_on_it() {
    let (world, project) = branched();
    let (mut client, log) = (world.serve(), project.git(&["log", "--format=%H"]));
    let asked = [
        json!({ "base": "main...HEAD" }),
        json!({ "base": "main" }),
        json!({ "base": "tax~1", "head": "HEAD" }),
        json!({ "head": "git:HEAD~1" }),
        json!({ "base": "tax", "head": "main" }),
    ];
    insta::assert_snapshot!(asked.map(|arguments| told(&mut client, arguments)).join("\n"), @r#"
    cart.py rate.py ["Add the rate","Charge it"]
      Of the project's own git, from commit HASH to commit HASH.
      Uncommitted work in 1 file is left out.
      Also changed, and kept out of snapshots and so of this Lens: .env.
    cart.py draft.py rate.py ["Add the rate","Charge it"]
      Of the project's own git, from commit HASH.
      Uncommitted work in 1 file is included.
    cart.py ["Charge it"]
      Of the project's own git, from commit HASH to commit HASH.
      Uncommitted work in 1 file is left out.
    rate.py ["Add the rate"]
      Of the project's own git, from commit HASH to commit HASH.
      Also changed, and kept out of snapshots and so of this Lens: .env.
    later.py ["Move on"]
      Of the project's own git, from commit HASH to commit HASH.
    "#);
    insta::assert_snapshot!(client.call("get_lens", json!({ "base": "mian" })).error(), @r#""mian" names no snapshot. Give a snapshot's hash, a checkpoint's title, "session start", or a time such as "10 minutes ago", "14:30" or "2026-03-01T09:00". Cannot read "mian" from the project's own git: there is no such commit. Name a commit that it has; in CI, fetch it first."#);
    assert_eq!(project.git(&["log", "--format=%H"]), log);
    assert!(
        !project
            .git(&["cat-file", "--batch-all-objects", "--batch-check"])
            .contains(&project.own_git(&["rev-parse", "main:.env"]))
    );
    project.git(&["fsck", "--strict"]);
}

#[test]
fn words_for_a_branch_reach_its_description() {
    let (world, _project) = branched();
    let step =
        json!({ "id": "c1", "title": "Charge tax", "why": { "quote": "Add the rate", "source": "commit" } });
    let words = json!({ "base": "main", "head": "HEAD", "summary": "Tax is due.", "steps": [step] });
    assert_eq!(world.serve().call("write_lens_words", words).ok().structured["adjusted"], Value::Null);
    let markdown = without_hashes(&world.run(&["lens", "--base", "main...HEAD"]).ok());
    for part in
        ["Tax is due.", "### 1. Charge tax", "> Add the rate", "Uncommitted work in 1 file is left out."]
    {
        assert_contains(&markdown, part);
    }
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let (world, project) = repository();
    commit(&project, "Begin", &[("a.py", "a = 1\nb = 1\n"), ("same.py", "c = 1\n")]);
    project.write("a.py", "a = 1\r\nb = 2\r\n");
    project.write("same.py", "c = 1\r\n");
    world.run(&["track"]).ok();
    let steps =
        world.serve().call("get_lens", json!({ "base": "main" })).ok().structured["lens"]["steps"].take();
    assert_eq!(
        json!([steps[0]["files"], steps[0]["stats"], steps[1]]),
        json!([["a.py"], [{ "status": "modified", "added": 1, "removed": 1 }], null])
    );
}

#[test]
fn a_policy_can_withhold_the_projects_own_git() {
    let (world, project) = branched();
    world.write_state("policy.toml", "app.routes = ['app.lens', 'app.history', 'app.rules.names', 'app.rules.links', 'app.rules.evidence']");
    let mut client = world.serve();
    for base in ["main", "main...HEAD", &project.own_git(&["rev-parse", "main"])] {
        assert_contains(
            &client.call("get_lens", json!({ "base": base })).error(),
            "the policy does not grant app.git.lens",
        );
    }
    let history = client.call("get_history", json!({ "file": "cart.py" })).ok();
    assert_eq!(history.structured["entries"].as_array().unwrap().len(), 1);
    assert_contains(&history.text, "The policy does not allow reading the project's own git.");
}
