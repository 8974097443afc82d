//! Ignore rules that are not in the project: the global file, and files that git has taken away.

use std::fs;

use serde_json::json;

use crate::support::{Project, World};

/// Makes a checkpoint, and lists what it holds.
fn saved(world: &World, project: &Project) -> String {
    world.run(&["call", "checkpoint", &json!({ "title": "Saved", "repo": project.path() }).to_string()]).ok();
    project.git(&["ls-tree", "-r", "--name-only", "HEAD"]).replace('\n', " ")
}

fn ever_saved(project: &Project, file: &str) -> bool {
    !project.git(&["log", "--all", "--oneline", "--", file]).is_empty()
}

/// A repository with a commit of `committed`, tracked once `untracked` are there too.
fn repository(world: &mut World, committed: &[&str], untracked: &[(&str, &str)]) -> Project {
    let project = world.project("shop");
    committed.iter().for_each(|file| project.write(file, file));
    project.own_git(&["init", "-q"]);
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "First"]);
    world.cwd = project.root.clone();
    world.tracked("shop", untracked)
}

#[test]
fn the_global_ignore_file_is_the_one_that_git_would_read() {
    let mut world = World::new();
    let home = world.project("");
    home.write(".config/git/ignore", "*.a\n");
    let untracked = [("x.a", ""), ("x.b", ""), ("x.c", ""), ("wanted.a", ""), (".gitignore", "!wanted.a")];
    let project = repository(&mut world, &["tracked.a"], &untracked);
    assert_eq!(saved(&world, &project), ".gitignore tracked.a wanted.a x.b x.c");
    assert_eq!(saved(&world, &world.tracked("plain", &[("x.a", ""), ("x.b", "")])), "x.b");

    home.write("named", "*.b\n");
    home.write("work.inc", "[core]\nexcludesFile = ~/named\n");
    home.write(".gitconfig", "[includeIf \"gitdir:~/shop/\"]\npath = work.inc\n");
    assert_eq!(saved(&world, &project), ".gitignore tracked.a wanted.a x.a x.c");

    home.write("own", "*.c\n");
    project.own_git(&["config", "core.excludesFile", "~/own"]);
    assert_eq!(saved(&world, &project), ".gitignore tracked.a wanted.a x.a x.b");
}

#[test]
fn what_a_stashed_ignore_file_kept_out_stays_out() {
    let mut world = World::new();
    let project = repository(&mut world, &["a", "customers.csv"], &[(".shadowgit-ignore", "customers.csv")]);
    project.own_git(&["stash", "-u"]);
    assert_eq!(saved(&world, &project), "a");
    let skipped = world.run(&["status", "--json"]).json()["projects"][0]["skipped"]["items"].take();
    let reason = "a .shadowgit-ignore that is now gone kept it out; to save it, put an empty \
        .shadowgit-ignore in that one's place";
    assert_eq!(skipped, json!([{ "path": "customers.csv", "reason": reason }]));

    world.run(&["stop"]).ok();
    assert_eq!(saved(&world, &project), "a");
    project.own_git(&["stash", "pop"]);
    assert_eq!(saved(&world, &project), ".shadowgit-ignore a");
    assert!(!ever_saved(&project, "customers.csv"));

    project.write(".shadowgit-ignore", "");
    assert_eq!(saved(&world, &project), ".shadowgit-ignore a customers.csv");
}

#[test]
fn what_a_cleaned_gitignore_kept_out_stays_out_of_snapshots_and_restores() {
    let mut world = World::new();
    let project = repository(&mut world, &["dätä/a"], &[]);
    let first = project.git(&["rev-parse", "HEAD"]);
    project.write("dätä/.gitignore", "# \"private\"\r\ndump*\n");
    project.write("dätä/dump.sql", "names");
    assert_eq!(saved(&world, &project), "dätä/.gitignore dätä/a");
    project.own_git(&["clean", "-fd"]);
    project.write("dätä/dump-2.sql", "more names");
    assert_eq!(saved(&world, &project), "dätä/a");

    project.write("dätä/a", "edited");
    world.run(&["restore", &first]).ok();
    assert_eq!(saved(&world, &project), "dätä/a");
    assert_eq!(project.read("dätä/dump.sql"), "names");
    assert!(!ever_saved(&project, "dätä/dump*"));
}

#[test]
fn a_purge_keeps_the_lines_of_an_ignore_file_that_is_gone() {
    let mut world = World::new();
    let project = repository(&mut world, &["a", "b", "c"], &[(".shadowgit-ignore", "b # private\n")]);
    fs::remove_file(project.root.join(".shadowgit-ignore")).unwrap();
    world.run(&["purge", "c", "--yes"]).ok();
    assert_eq!(project.read(".shadowgit-ignore"), "b # private\n/c\n");
    assert_eq!(saved(&world, &project), ".shadowgit-ignore a");
}
