//! The tool `git`, on the project's own repository.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains};

fn serve(world: &World) -> Client {
    world.serve_with(&["--toolsets", "core,git"])
}

/// With `a.txt` and `b.txt` committed on `main`.
fn start(world: &World) -> (Project, Client) {
    let identity = "[user]\nname = Ada\nemail = ada@example.invalid\n[init]\ndefaultBranch = main\n";
    fs::write(world.home.join(".gitconfig"), identity).unwrap();
    let (project, mut client) = (world.tracked("shop", &[("a.txt", "a\n"), ("b.txt", "b\n")]), serve(world));
    assert_contains(&refused(&mut client, json!({ "action": "status" })), "{\"action\": \"init\"}");
    git(&mut client, json!({ "action": "init" }));
    git(&mut client, json!({ "action": "add", "paths": ["."] }));
    git(&mut client, json!({ "action": "commit", "message": "Begin" }));
    (project, client)
}

#[track_caller]
fn git(client: &mut Client, asked: Value) -> String {
    client.call("git", asked).ok().text
}

#[track_caller]
fn refused(client: &mut Client, asked: Value) -> String {
    client.call("git", asked).error()
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.root.join(file)).unwrap()
}

#[test]
fn a_commit_with_paths_takes_what_was_staged_of_them_as_the_user() {
    let world = World::new();
    let (project, mut client) = start(&world);
    project.write("a.txt", "staged\n");
    project.write("b.txt", "many\n".repeat(900));
    git(&mut client, json!({ "action": "add", "paths": ["a.txt", "b.txt"] }));
    project.write("a.txt", "later\n");
    let made =
        git(&mut client, json!({ "action": "commit", "message": "-m $(x)\n\n# Kept", "paths": ["a.txt"] }));
    assert_contains(&made, "1 file, +1 -1. Risk by size: LOW.");
    assert_eq!(project.own_git(&["show", "HEAD:a.txt"]), "staged");
    assert_eq!(project.own_git(&["log", "-1", "--format=%an %cn %B"]), "Ada Ada -m $(x)\n\n# Kept");
    assert_eq!(
        git(&mut client, json!({ "action": "status" })),
        "shop (main) | +1 ~1 ?0 | dirty\n M a.txt\nM  b.txt"
    );
    assert_contains(&git(&mut client, json!({ "action": "commit", "message": "More" })), "MEDIUM");
    assert_contains(
        &refused(&mut client, json!({ "action": "commit", "message": "None" })),
        "Nothing is staged",
    );
    assert_eq!(git(&mut client, json!({ "action": "log", "limit": 2, "path": "b.txt" })).lines().count(), 2);
    assert_contains(
        &git(&mut client, json!({ "action": "show", "rev": "HEAD~1", "output": "full" })),
        "-a\n+staged",
    );
}

#[test]
fn a_restore_and_a_switch_can_be_undone_and_only_delete_deletes() {
    let world = World::new();
    let (project, mut client) = start(&world);
    project.write("a.txt", "unsaved\n");
    assert_contains(
        &refused(&mut client, json!({ "action": "restore", "paths": ["a.txt"] })),
        "\"force\": true",
    );
    let done = git(&mut client, json!({ "action": "restore", "paths": ["a.txt"], "force": true }));
    assert_eq!(read(&project, "a.txt"), "a\n");
    client.call("restore", json!({ "to": &done.split_once("snapshot ").unwrap().1[..8] })).ok();
    assert_eq!(read(&project, "a.txt"), "unsaved\n");

    assert_contains(
        &git(&mut client, json!({ "action": "branch", "name": "tax", "checkout": true })),
        "in snapshot",
    );
    git(&mut client, json!({ "action": "add", "paths": ["*.txt"] }));
    git(&mut client, json!({ "action": "restore", "paths": ["a.txt"], "staged": true }));
    assert_eq!(project.own_git(&["status", "--short"]), " M a.txt");
    project.own_git(&["commit", "-qam", "Tax"]);
    git(&mut client, json!({ "action": "branch", "name": "main", "checkout": true }));
    assert_contains(
        &refused(&mut client, json!({ "action": "branch", "name": "tax", "force": true })),
        "exists",
    );
    assert_contains(
        &refused(&mut client, json!({ "action": "branch", "name": "tax", "delete": true })),
        "not fully merged",
    );
    assert_contains(&git(&mut client, json!({ "action": "branch" })), "tax");
    git(&mut client, json!({ "action": "branch", "name": "tax", "delete": true, "force": true }));
    assert_eq!(project.own_git(&["branch"]), "* main");
}

#[test]
fn wide_diffs_secrets_and_options_are_held_back() {
    let world = World::new();
    let (project, mut client) = start(&world);
    project.write(".env", "KEY=old\n");
    assert_contains(&refused(&mut client, json!({ "action": "add", "paths": ["."] })), "may be a secret");
    (0..21).for_each(|at| project.write(&format!("many/{at}"), "line\n".repeat(20)));
    project.own_git(&["add", "-A"]);
    let mut diff = |paths: &[&str]| {
        git(&mut client, json!({ "action": "diff", "staged": true, "output": "full", "paths": paths }))
    };
    assert_contains(&diff(&[]), "[22 files changed, so this is the stat.");
    assert_contains(&diff(&["many"]), "[Cut: 200 of 546 lines.");
    assert!(!diff(&[".env"]).contains("KEY"));
    project.own_git(&["commit", "-qm", "Leak"]);
    project.write(".env", "KEY=new\n");
    assert!(
        !git(&mut client, json!({ "action": "show", "rev": "HEAD", "output": "full", "paths": [".env"] }))
            .contains("KEY")
    );
    assert_contains(&git(&mut client, json!({ "action": "diff", "staged": true })), "No staged changes");
    for (asked, cause) in [
        (json!({ "action": "restore", "paths": [".env"], "force": true }), "could not be undone"),
        (json!({ "action": "show", "rev": "HEAD:.env" }), "no revision"),
        (json!({ "action": "diff", "rev": "--output=x" }), "no revision"),
        (json!({ "action": "add", "paths": ["../x"] }), "outside the project"),
        (json!({ "action": "push" }), "For example"),
        (json!({ "action": "add" }), "{\"action\": \"add\", \"paths\""),
    ] {
        assert_contains(&refused(&mut client, asked), cause);
    }
    assert_eq!(read(&project, ".env"), "KEY=new\n");
}

#[test]
fn hooks_filters_and_signing_run_only_where_the_policy_allows() {
    let world = World::new();
    let (project, mut client) = start(&world);
    let ran = world.home.join("ran");
    project.write(".git/hooks/pre-commit", format!("#!/bin/sh\necho hook >> {}\n", ran.display()));
    fs::set_permissions(project.root.join(".git/hooks/pre-commit"), fs::Permissions::from_mode(0o755))
        .unwrap();
    let program = format!("echo program >> {}; tr a-z A-Z", ran.display());
    for key in ["filter.shout.clean", "core.fsmonitor", "diff.external", "diff.shout.textconv"] {
        project.own_git(&["config", key, &program]);
    }
    project.write(".gitattributes", "a.txt filter=shout diff=shout\n");
    project.write("a.txt", "x\n");
    project.write("b.txt", "y\n");
    let (add, commit) =
        (json!({ "action": "add", "paths": ["a.txt"] }), json!({ "action": "commit", "message": "Shout" }));
    git(&mut client, json!({ "action": "status" }));
    git(&mut client, json!({ "action": "diff", "output": "full" }));
    assert_contains(&refused(&mut client, add.clone()), "needs the filter \"shout\"");
    git(&mut client, json!({ "action": "add", "paths": ["b.txt"] }));
    assert_contains(&refused(&mut client, commit.clone()), "pre-commit hook");
    assert!(!ran.exists());

    world.write_state("policy.toml", "[git]\nrun = ['hooks', 'filters']");
    let mut client = serve(&world);
    git(&mut client, add);
    project.own_git(&["config", "commit.gpgSign", "true"]);
    assert_contains(&refused(&mut client, commit.clone()), "\"signing\"");
    project.own_git(&["config", "commit.gpgSign", "false"]);
    git(&mut client, commit);
    assert_eq!(project.own_git(&["cat-file", "blob", "HEAD:a.txt"]), "X");
    assert_contains(&fs::read_to_string(ran).unwrap(), "hook");
}

#[test]
fn reading_and_writing_are_separate_grants() {
    let world = World::new();
    let (project, _) = start(&world);
    let audit = || world.run(&["audit", "--toolsets", "git"]).ok();
    assert_contains(&audit(), "git.own.write");
    project.write("a.txt", "x\n");
    for policy in ["git.grants = ['git.own.read']", "read_only = true"] {
        world.write_state("policy.toml", policy);
        let mut client = serve(&world);
        assert_contains(&git(&mut client, json!({ "action": "diff" })), "a.txt");
        assert_contains(
            &refused(&mut client, json!({ "action": "add", "paths": ["a.txt"] })),
            "git.own.write",
        );
        assert_contains(&audit(), "git.own.read");
    }
    assert_eq!(project.own_git(&["status", "--short"]), " M a.txt");
}

#[test]
fn a_restore_leaves_alone_what_it_did_not_check() {
    let world = World::new();
    let (project, mut client) = start(&world);
    project.own_git(&["config", "filter.same.smudge", "cat"]);
    for (file, text) in [(".gitattributes", "b.txt filter=same\n"), (".env", "old")] {
        project.write(file, text);
    }
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "More"]);
    project.own_git(&["update-index", "--assume-unchanged", ".env"]);
    for (file, text) in [(".env", "edited"), ("a.txt", "edited"), ("b.txt", "b\n")] {
        project.write(file, text);
    }
    assert_contains(
        &git(&mut client, json!({ "action": "restore", "paths": ["."], "force": true })),
        "Restored 1 file",
    );
    assert_eq!([".env", "a.txt", "b.txt"].map(|file| read(&project, file)), ["edited", "a\n", "b\n"]);
}

#[test]
fn no_patch_shows_a_secret_by_its_blob_its_new_name_or_an_odd_one() {
    use std::os::unix::ffi::OsStrExt;
    let world = World::new();
    let (project, mut client) = start(&world);
    let odd = project.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.key"));
    project.write(".env", "KEY=1\n");
    fs::write(&odd, "KEY=2\n").unwrap();
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "Leak"]);
    let blobs = project.own_git(&["rev-parse", "HEAD:a.txt", "HEAD:.env"]).replace('\n', "..");
    assert_contains(
        &refused(&mut client, json!({ "action": "diff", "output": "full", "rev": blobs })),
        "names no commit",
    );
    project.own_git(&["mv", ".env", "env.bak"]);
    assert!(
        !git(
            &mut client,
            json!({ "action": "diff", "output": "full", "staged": true, "paths": ["env.bak"] })
        )
        .contains("KEY")
    );
    fs::write(&odd, "KEY=3\n").unwrap();
    for mut asked in [
        json!({ "action": "diff", "output": "full" }),
        json!({ "action": "add" }),
        json!({ "action": "restore", "force": true }),
    ] {
        asked["paths"] = json!(["*.key"]);
        assert_contains(&refused(&mut client, asked), "not UTF-8");
    }
}

#[test]
fn a_branch_strands_no_commit_and_shadows_no_remote_one() {
    let world = World::new();
    let (project, mut client) = start(&world);
    project.own_git(&["update-ref", "refs/remotes/origin/tax", "HEAD"]);
    assert_contains(
        &refused(&mut client, json!({ "action": "branch", "name": "tax", "checkout": true })),
        "pass it as `rev`",
    );
    project.own_git(&["checkout", "-q", "--detach"]);
    project.own_git(&["commit", "-qm", "Adrift", "--allow-empty"]);
    assert_contains(
        &refused(&mut client, json!({ "action": "branch", "name": "main", "checkout": true })),
        "left behind",
    );
    git(&mut client, json!({ "action": "branch", "name": "kept", "checkout": true }));
}

#[test]
fn what_a_hook_adds_to_a_partial_commit_is_not_left_to_be_reverted() {
    let world = World::new();
    let (project, _) = start(&world);
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho made >> b.txt\ngit add b.txt\n");
    fs::set_permissions(project.root.join(".git/hooks/pre-commit"), fs::Permissions::from_mode(0o755))
        .unwrap();
    project.write("a.txt", "x\n");
    project.own_git(&["add", "a.txt"]);
    world.write_state("policy.toml", "git.run = ['hooks']");
    git(&mut serve(&world), json!({ "action": "commit", "message": "Both", "paths": ["a.txt"] }));
    assert_eq!(project.own_git(&["status", "--short"]), "");
}

#[test]
fn a_client_that_leaves_does_not_stop_git_in_mid_write() {
    let world = World::new();
    let (project, _) = start(&world);
    project.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch ../began\nsleep 2\n");
    fs::set_permissions(project.root.join(".git/hooks/pre-commit"), fs::Permissions::from_mode(0o755))
        .unwrap();
    project.write("a.txt", "x\n");
    project.own_git(&["add", "a.txt"]);
    world.write_state("policy.toml", "git.run = ['hooks']");
    let mut client = serve(&world);
    client.start_call("git", json!({ "action": "commit", "message": "Slow", "paths": ["a.txt"] }));
    crate::support::eventually("the hook runs", || world.home.join("began").exists());
    client.close();
    assert_eq!(project.own_git(&["log", "-1", "--format=%s"]), "Slow");
}
