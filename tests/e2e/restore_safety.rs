//! A restore does what was shown, corrupts nothing, and can be taken back whatever went wrong.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::restore::{checkpoint, read, shop};
use crate::support::{Project, World, assert_contains, pluck};

fn head(project: &Project) -> String {
    project.git(&["rev-parse", "HEAD"])
}

fn ask(world: &World, args: &[&str]) -> Value {
    world.run(&[&args[..1], &["--json"], &args[1..]].concat()).json()
}

fn changed(answer: &Value) -> Value {
    pluck(&answer["changed"]["items"], "/path")
}

/// Has the engine save what was edited, beside `HEAD`.
fn save(world: &World) {
    world.run(&["diff"]).ok();
}

/// Leaves the journal as a kill would have, with these files planned.
fn interrupt(world: &World, project: &Project, planned: &[(&str, &str)]) {
    world.run(&["stop"]).ok();
    let file = fs::read_dir(world.state.join("restores")).unwrap().next().unwrap().unwrap().path();
    let mut journal: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let id = |version: &str| project.git(&["rev-parse", version]);
    let planned = Value::from_iter(planned.iter().map(|(path, at)| (*path, id(&format!("{at}:{path}")))));
    journal["last_restore"]["result"].take();
    journal["last_restore"]["files"] = json!({ "planned": planned });
    fs::write(file, journal.to_string()).unwrap();
}

#[test]
fn a_restore_does_what_its_preview_showed_or_shows_a_new_one() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1")]);
    let first = head(&project);
    project.write("a", "2");
    let shown = ask(&world, &["restore", &first, "--preview"]);
    project.write("late", "new");
    let refused = world.run(&["restore", &first, "--plan", shown["plan"].as_str().unwrap(), "--json"]);
    let anew: Value = serde_json::from_str(&refused.stdout).unwrap();
    assert_eq!((refused.code, &anew["preview"], changed(&anew)), (1, &json!(true), json!(["a", "late"])));
    let reply = world.serve().call("restore", json!({ "to": first, "plan": shown["plan"] })).ok();
    assert_contains(&reply.text, "Nothing was restored: other files would change than that plan showed.");
    assert_eq!([project.read("a"), project.read("late")], ["2", "new"]);

    project.write("a", "3");
    let done = ask(&world, &["restore", &first, "--plan", anew["plan"].as_str().unwrap()]);
    assert_eq!(
        (changed(&done), project.read("a"), read(&project, "late")),
        (changed(&anew), "1".into(), None)
    );
}

#[test]
fn an_undo_takes_back_the_restore_that_it_names_and_tells_of_later_edits() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1"), ("b", "1"), ("c", "1")]);
    let first = head(&project);
    ["a", "b", "c"].iter().for_each(|file| project.write(file, "2"));
    let own = ask(&world, &["restore", &first, "a", "c"]);
    world.run(&["restore", &first, "b"]).ok();
    project.write("c", "edited since");
    let own = own["undo"].as_str().unwrap();
    assert_contains(
        &world.run(&["undo", own, "--preview"]).ok(),
        "\"c\" was edited after the restore, and this would replace those edits",
    );
    let undone = ask(&world, &["undo", own]);
    assert_eq!(
        (["a", "b", "c"].map(|file| project.read(file)).concat(), &undone["overwritten"]),
        ("212".into(), &json!(["c"]))
    );
    world.run(&["restore", undone["undo"].as_str().unwrap(), "c"]).ok();
    assert_eq!(project.read("c"), "edited since");
    assert_contains(&world.run(&["undo", &first]).error(), "No recent restore began at");
}

#[test]
fn a_row_names_its_files_and_titles_never_nest() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1")]);
    let first = head(&project);
    ["a", "b", "c", "d", "e"].iter().for_each(|file| project.write(file, "2"));
    let title = || project.git(&["log", "-1", "--format=%s"]);
    world.run(&["restore", &first]).ok();
    assert_eq!(title(), format!("Restored to {first:.8}: Initial snapshot"));
    assert_contains(&world.run(&["log"]).ok(), "removed 4");
    let restored = head(&project);
    world.run(&["undo"]).ok();
    assert_eq!(title(), "Undid a restore: a, b, c and 2 more");
    world.run(&["restore", &restored, "b"]).ok();
    assert_eq!(title(), format!("Restored to {restored:.8}: b"));
}

#[test]
fn a_path_alone_gets_its_last_version() {
    let mut world = World::new();
    let project = shop(&mut world, &[("src/a", "1"), ("today", "1"), ("other", "1")]);
    for (file, text) in [("src/NOTES.md", "precious"), ("src/a", "2")] {
        project.write(file, text);
    }
    save(&world);
    fs::remove_dir_all(project.root.join("src")).unwrap();
    project.write("other", "2");
    save(&world);
    project.write("today", "2");
    assert_eq!(
        changed(&ask(&world, &["restore", "before deletion", "src", "--preview"])),
        json!(["src/NOTES.md", "src/a"])
    );
    assert_eq!(
        changed(&ask(&world, &["restore", "src/NOTES.md", "src/a"])),
        json!(["src/NOTES.md", "src/a"])
    );
    assert_eq!(
        [project.read("src/NOTES.md"), project.read("src/a"), project.read("other")],
        ["precious", "2", "2"]
    );
    assert_eq!(
        (changed(&ask(&world, &["restore", "--", "today"])), project.read("today")),
        (json!(["today"]), "1".into())
    );
    world.cwd.push("src");
    world.run(&["restore", "a"]).ok();
    assert_eq!(project.read("src/a"), "1");

    for (args, cause) in [
        (&["nothing", "a"][..], "No snapshot has a file of that name either."),
        (&["before deletion"], "needs the paths that were deleted"),
        (&["before deletion", "../other"], "No file there was deleted"),
        (&["before deletion", "never"], "No snapshot has \"src/never\""),
        (&["a", "../today"], "are in different snapshots"),
    ] {
        project.write("today", "3");
        save(&world);
        project.write("src/a", "3");
        project.write("today", "4");
        save(&world);
        project.write("today", "5");
        assert_contains(&world.run(&[&["restore"], args].concat()).error(), cause);
    }
}

#[test]
fn a_restore_names_what_no_snapshot_could_hold() {
    let mut world = World::new();
    world.write_state("settings.toml", "max_file_bytes = 5000");
    let files =
        [("data/big", &*"x".repeat(6000)), ("data/small", "1"), (".gitignore", "*.png\n"), ("a.png", "1")];
    let project = shop(&mut world, &files);
    let first = head(&project);
    fs::remove_dir_all(project.root.join("data")).unwrap();
    let answer = ask(&world, &["restore", &first, "data", "a.png"]);
    assert_eq!(
        (changed(&answer), pluck(&answer["skipped"]["items"], "/path")),
        (json!(["data/small"]), json!(["data/big", "a.png"]))
    );
    assert_contains(&world.run(&["restore", "data/big"]).error(), "It was skipped because");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_restored_alone() {
    let mut world = World::new();
    let project = shop(&mut world, &[("src/a", "1")]);
    let names = [&b"src/caf\xe9"[..], b"src/caf\xe8", b"src/n\xe9e"]
        .map(|name| project.root.join(OsStr::from_bytes(name)));
    names.iter().for_each(|file| fs::write(file, "1").unwrap());
    let saved = checkpoint(&world, "Three");
    names.iter().for_each(|file| fs::remove_file(file).unwrap());
    let present = || names.each_ref().map(|file| file.exists());
    world.cwd.push("src");
    assert!(
        world.command(&["restore"]).arg(OsStr::from_bytes(b"caf\xe9")).output().unwrap().status.success()
    );
    assert_eq!(present(), [true, false, false]);
    world.run(&["undo"]).ok();
    world.run(&["restore", &saved, "n\u{fffd}e"]).ok();
    assert_eq!(present(), [false, false, true]);
    assert_contains(
        &world.run(&["restore", &saved, "caf\u{fffd}"]).error(),
        r#""src/caf\350", "src/caf\351"."#,
    );
    world.run(&["restore", &saved, r#""caf\350""#]).ok();
    assert_eq!(present(), [false, true, true]);
}

#[test]
fn a_database_is_restored_with_its_log_or_left_alone() {
    let mut world = World::new();
    let project = shop(&mut world, &[("README", "1")]);
    let open = || rusqlite::Connection::open(project.root.join("shop.db")).unwrap();
    open()
        .execute_batch(
            "pragma journal_mode = wal; create table orders (note); insert into orders values (1);",
        )
        .unwrap();
    let one = checkpoint(&world, "One");
    let database = open();
    let more = "insert into orders values (zeroblob(50000));";
    database.execute_batch(&format!("{more} pragma wal_checkpoint(truncate); {more}")).unwrap();
    let answer = ask(&world, &["restore", &one, "shop.db"]);
    assert_eq!(
        (changed(&answer), &answer["skipped"]["items"][0]["reason"]),
        (json!([]), &json!("a program has this SQLite database open; close that and restore again"))
    );

    // As a writer that was killed leaves it.
    let left = ["shop.db", "shop.db-wal"].map(|file| (file, fs::read(project.root.join(file)).unwrap()));
    drop(database);
    left.iter().for_each(|(file, bytes)| project.write(file, bytes));
    world.run(&["restore", &one, "shop.db"]).ok();
    assert_eq!(
        (project.git(&["hash-object", "shop.db"]), project.root.join("shop.db-wal").exists()),
        (project.git(&["rev-parse", &format!("{one}:shop.db")]), false)
    );
    world.run(&["undo"]).ok();
    left.iter().for_each(|(file, bytes)| assert!(fs::read(project.root.join(file)).unwrap() == *bytes));

    project.write(".gitignore", "*-wal\n");
    assert_eq!(changed(&ask(&world, &["restore", &one, "shop.db"])), json!([]));
    let state = "select (select * from pragma_integrity_check) || count(*) from orders";
    assert_eq!(open().query_row(state, [], |row| row.get::<_, String>(0)).unwrap(), "ok3");
}

#[test]
fn an_open_file_and_a_folder_that_was_empty_stay() {
    let mut world = World::new();
    fs::create_dir_all(world.home.join("shop/uploads")).unwrap();
    let project = shop(&mut world, &[("results", "header\n"), ("read", "1")]);
    let first = head(&project);
    world.run(&["stop"]).ok();
    ["uploads/trial", "new/file", "read"].iter().for_each(|file| project.write(file, "2"));
    let _reader = fs::File::open(project.root.join("read")).unwrap();
    let mut results = fs::File::options().append(true).open(project.root.join("results")).unwrap();
    writeln!(results, "row 1").unwrap();
    let answer = ask(&world, &["restore", &first]);
    writeln!(results, "row 2").unwrap();
    assert_eq!(
        (changed(&answer), pluck(&answer["skipped"]["items"], "/path")),
        (json!(["new/file", "read", "uploads/trial"]), json!(["results"]))
    );
    assert_eq!(project.read("results"), "header\nrow 1\nrow 2\n");
    assert_eq!(["uploads", "new"].map(|folder| project.root.join(folder).exists()), [true, false]);
}

#[test]
fn an_interrupted_restore_or_undo_is_taken_back_without_its_target() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1"), ("b", "1"), ("other", "1")]);
    let first = head(&project);
    ["a", "b"].iter().for_each(|file| project.write(file, "2"));
    let second = checkpoint(&world, "Two");
    world.run(&["restore", &first]).ok();
    interrupt(&world, &project, &[("a", &first), ("b", &first)]);
    let journal = fs::read_dir(world.state.join("restores")).unwrap().next().unwrap().unwrap().path();
    fs::write(&journal, fs::read_to_string(&journal).unwrap().replace(&first, &"0".repeat(40))).unwrap();
    project.write("b", "2");
    project.write("other", "later");
    // One that changes nothing leaves it to be undone.
    world.run(&["restore", "now", "other"]).ok();
    assert_eq!(changed(&ask(&world, &["undo"])), json!(["a"]));
    assert_eq!(["a", "b", "other"].map(|file| project.read(file)), ["2", "2", "later"]);

    world.run(&["restore", &first, "a", "b"]).ok();
    world.run(&["undo"]).ok();
    interrupt(&world, &project, &[("a", &second), ("b", &second)]);
    project.write("b", "1");
    world.run(&["undo"]).ok();
    assert_eq!(["a", "b"].map(|file| project.read(file)), ["2", "2"]);
}

#[test]
fn a_restore_that_fails_leaves_the_undo_before_it() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1")]);
    project.write("a", "lost");
    let (lost, blob) = (checkpoint(&world, "Lost"), project.git(&["hash-object", "a"]));
    project.write("a", "2");
    checkpoint(&world, "Two");
    project.write("a", "latest");
    world.run(&["restore", "Two"]).ok();
    world.run(&["stop"]).ok();
    let copies = crate::support::contents(&world.home).into_keys().filter(|file| file.ends_with(&blob[2..]));
    copies.for_each(|file| fs::remove_file(file).unwrap());
    assert_contains(&world.run(&["restore", &lost]).error(), "No file was changed.");
    world.run(&["undo"]).ok();
    assert_eq!(project.read("a"), "latest");
}

#[test]
fn a_file_without_room_is_left_whole() {
    let mut world = World::new();
    let project = shop(&mut world, &[("big", &"x".repeat(2_000_000)), ("small", "1")]);
    let first = head(&project);
    ["big", "small"].iter().for_each(|file| project.write(file, "2"));
    world.run(&["stop"]).ok();
    // A limit on a file's size fails a write halfway, as a full disk does, and needs no mount.
    let plain = world.command(&["restore", &first, "--json"]);
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1000; exec \"$@\"", "sh"])
        .arg(plain.get_program())
        .args(plain.get_args());
    limited
        .env_clear()
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(&project.root);
    let answer: Value = serde_json::from_slice(&limited.output().unwrap().stdout).unwrap();
    assert_eq!(
        answer["skipped"]["items"],
        json!([{ "path": "big", "reason": "it cannot be written: file too large" }])
    );
    let names = fs::read_dir(&project.root).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.as_bytes().starts_with(b".shadowlens")).count(), 0);
    assert_eq!([project.read("big"), project.read("small")], ["2", "1"]);
    world.run(&["undo"]).ok();
    assert_eq!(project.read("small"), "2");
}

#[test]
fn files_that_cannot_be_written_are_named_and_the_rest_is_restored() {
    const NOBODY: u32 = 65534;
    let mut world = World::new();
    let project = world.project("shop");
    world.cwd = project.root.clone();
    let files = ["free", "locked/a", "read-only"];
    files.iter().for_each(|file| project.write(file, "1"));
    let set_mode = |path: &str, mode| {
        fs::set_permissions(project.root.join(path), fs::Permissions::from_mode(mode)).unwrap()
    };
    // Root may write anything, so it hands all to another user, with a binary which that user can reach.
    let is_root = world.home.metadata().unwrap().uid() == 0;
    let binary = world.home.join("shadowlens");
    let built = world.command(&[]);
    fs::hard_link(built.get_program(), &binary)
        .or_else(|_| fs::copy(built.get_program(), &binary).map(drop))
        .unwrap();
    if is_root {
        set_mode("../..", 0o755);
        for path in [&world.home, &world.state] {
            std::os::unix::fs::chown(path, Some(NOBODY), None).unwrap();
        }
        assert!(
            Command::new("chown")
                .args(["-R", &NOBODY.to_string(), project.path()])
                .status()
                .unwrap()
                .success()
        );
    }
    let run = |args: &[&str]| {
        let mut command = Command::new(&binary);
        command
            .args(args)
            .env_clear()
            .envs(built.get_envs().filter_map(|(name, value)| Some((name, value?))));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.current_dir(&project.root).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()
    };
    run(&["track"]);
    let first = run(&["restore", "HEAD", "--preview", "--json"])["to"]["snapshot"].take();
    files.iter().for_each(|file| project.write(file, "2"));
    project.write("locked/new", "2");
    set_mode("locked", 0o555);
    set_mode("read-only", 0o444);
    let answer = run(&["restore", first.as_str().unwrap(), "--json"]);
    let after = files.map(|file| project.read(file));
    run(&["undo"]);
    run(&["stop"]);
    set_mode("locked", 0o755);
    let reason = "it cannot be written: permission denied";
    assert_eq!(
        answer["skipped"]["items"],
        json!([{ "path": "locked/new", "reason": reason }, { "path": "locked/a", "reason": reason }])
    );
    assert_eq!((after.concat(), files.map(|file| project.read(file)).concat()), ("121".into(), "222".into()));
    assert_eq!(project.root.join("read-only").metadata().unwrap().mode() & 0o777, 0o444);
}

#[test]
fn only_real_ignore_files_make_a_snapshot_pass_for_a_deletion() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1"), ("words-to-ignore", "1")]);
    fs::remove_file(project.root.join("words-to-ignore")).unwrap();
    project.write("a", "2");
    checkpoint(&world, "Two");
    world.cwd = world.home.clone();
    world.run(&["stop"]).ok();
    fs::remove_dir_all(&project.root).unwrap();
    world.run(&["restore", "--project", "shop"]).ok();
    assert_eq!((project.read("a"), read(&project, "words-to-ignore")), ("2".into(), None));
}

#[test]
fn the_route_refuses_an_unknown_field() {
    let mut world = World::new();
    let project = shop(&mut world, &[("a", "1"), ("b", "1")]);
    let first = head(&project);
    project.write("b", "2");
    let engine = crate::released::http::Engine::of(&world, &project);
    let (status, answer) = engine.ask("POST /restore", &json!({ "to": first, "path": "a" }));
    assert_contains(answer["error"].as_str().unwrap(), "unknown field `path`");
    assert_eq!((status, project.read("b")), (400, "2".into()));
}

#[test]
fn a_database_that_was_saved_without_its_ignored_journal_is_left_alone() {
    let mut world = World::new();
    let files =
        [(".gitignore", "*-journal\n"), ("app.db", "SQLite format 3\0torn"), ("app.db-journal", "pages")];
    let project = shop(&mut world, &files);
    fs::remove_file(project.root.join("app.db-journal")).unwrap();
    project.write("app.db", "SQLite format 3\0sound");
    let newest = world.run(&["log", "--json"]).json()["snapshots"][0]["snapshot"].take();
    let answer = ask(&world, &["restore", &format!("{}^", newest.as_str().unwrap())]);
    assert_eq!(
        (changed(&answer), pluck(&answer["skipped"]["items"], "/path")),
        (json!([]), json!(["app.db", "app.db-journal"]))
    );
}
