use std::fs;
use std::path::Path;
use std::sync::Mutex;

use super::{Project, git};
use crate::{Filter, Kind, Line, Note, Scope};

#[test]
fn secrets_and_dependencies_are_left_out_by_default() {
    let left_out = [".env", "api/.env.local", "tls/site.key", "web/node_modules/x/i.js", "dist/a.js"];
    let stored = [".env.example", "scripts/build/run.ts"];
    let mut project = Project::with(&[]);
    left_out.iter().chain(&stored).for_each(|path| project.write(path, "x"));
    assert_eq!(project.saved_files(), stored);
    let filter = Filter::load(&project.history.location).unwrap();
    assert!(stored.iter().all(|path| filter.would_store(Path::new(path))));
    assert!(!left_out.iter().any(|path| filter.would_store(Path::new(path))));
}

#[test]
fn a_file_is_left_out_from_the_moment_it_is_ignored() {
    let mut project = Project::with(&[("a/one", "1"), ("a/two", "2"), ("a/three", "3"), ("b", "b")]);
    project.own_git(&["init", "-q"]);
    assert_eq!(project.saved_files().len(), 4);
    project.write(".git/info/exclude", "one\n");
    project.write("a/.gitignore", "/two\r\n.gitignore");
    project.write(".shadowgit-ignore", "a/three");
    assert_eq!(project.saved_files(), ["b"]);
}

#[test]
fn what_the_real_repository_tracks_is_stored_unless_it_is_a_secret() {
    let tracked = [".env", "build/make.sh", "gen/kept.ts"];
    let mut project = Project::with(&[(".gitignore", "gen/\n"), ("gen/other.ts", "x"), ("build/out.o", "x")]);
    tracked.iter().for_each(|path| project.write(path, "x"));
    project.own_git(&["init", "-q"]);
    assert_eq!(project.saved_files(), [".gitignore"]);
    project.own_git(&[&["add", "-f"][..], &tracked].concat());
    assert_eq!(project.saved_files(), [".gitignore", "build/make.sh", "gen/kept.ts"]);
}

#[test]
fn a_subfolder_obeys_the_repository_around_it() {
    let mut project =
        Project::with(&[("a.ts", "a"), ("x.secret", "x"), ("local/y", "y"), ("../sibling.ts", "s")]);
    git(project.root.parent().unwrap(), &["init", "-q"]);
    project.write("../.gitignore", "*.secret\n/project/local/\n");
    assert_eq!(project.saved_files(), ["a.ts"]);
    assert_eq!(project.own_git(&["status", "--short", "-uall", "."]), "?? a.ts");
    let excludes = String::from_utf8(crate::exclude_patterns(&project.history.location).unwrap()).unwrap();
    assert!(excludes.contains("\n*.secret\n/local/\n"), "{excludes}");

    project.write("../.gitignore", "*\n");
    assert_eq!(project.saved_files(), ["a.ts", "local/y", "x.secret"]);
}

#[test]
fn a_linked_worktree_is_a_project_of_its_own() {
    let mut project = Project::with(&[("a.ts", "a")]);
    for args in
        [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "a"], &["worktree", "add", "-q", "side"]]
    {
        project.own_git(args);
    }
    assert_eq!(project.saved_files(), ["a.ts"]);
    assert_eq!(project.save().skipped[0].path, "side");

    project.write(".git/info/exclude", "private\n");
    project.write("side/private", "x");
    project.root.push("side");
    project.restart();
    assert_eq!(project.saved_files(), ["a.ts"]);
    assert_eq!(project.own_git(&["status", "--short"]), "");
}

#[test]
fn the_ignore_file_works_as_people_type_it() {
    for typed in [
        "data/raw/\nnotes.txt\n",
        "\u{feff}data/raw/\r\nnotes.txt",
        "  ./data/raw  \r\tnotes.txt\t# mine\r",
        "data\\raw\\\nnotes.txt\u{a0}\n",
        ".\\data\\raw\\*\n*.txt\n",
    ] {
        let mut project = Project::with(&[]);
        project.save();
        ["data/raw/x", "data/y", "notes.txt"].iter().for_each(|path| project.write(path, "x"));
        project.write(".shadowgit-ignore", typed);
        assert_eq!(project.saved_files(), ["data/y"], "{typed:?}");
    }
}

#[test]
fn an_ignore_file_in_utf16_stops_snapshots() {
    let mut project = Project::with(&[]);
    project.save();
    project.write(".shadowgit-ignore", b"\xff\xfe.\0e\0n\0v\0");
    assert!(project.try_save().unwrap_err().to_string().ends_with("Save it as UTF-8."));
}

#[test]
fn links_are_stored_and_never_followed() {
    let mut project = Project::with(&[("../outside/secret", "x")]);
    std::os::unix::fs::symlink("../outside", project.root.join("link")).unwrap();
    assert_eq!(project.saved_files(), ["link"]);
    assert_eq!(project.stored_bytes("link"), b"../outside");
    assert!(!Filter::load(&project.history.location).unwrap().would_store(Path::new("link/secret")));
}

#[test]
fn ignored_folders_are_not_entered() {
    let mut project = Project::with(&[("src/a.ts", "a"), ("node_modules/x/i.js", "x")]);
    fs::create_dir(project.root.join("empty")).unwrap();
    project.save();
    let entered = Mutex::new(Vec::new());
    let on_folder = |folder: &Path| entered.lock().unwrap().push(folder.to_owned());
    project
        .history
        .record(&Scope::Everything, &on_folder, Line::Head, &Note::new(Kind::Automatic, "a"))
        .unwrap();
    let mut entered = entered.into_inner().unwrap();
    entered.sort();
    assert_eq!(entered, ["", "empty", "src"].map(|name| project.root.join(name)));
}
