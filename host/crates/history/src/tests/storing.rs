use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Project, git};
use crate::{History, Kind, Limits, Line, Note, Reader, Scope, check_root};

#[test]
fn nested_repositories_are_stored_as_plain_files() {
    let mut project = Project::with(&[("lib/a.ts", "a"), ("unborn/b.ts", "b")]);
    project.own_git(&["init", "-q", "unborn"]);
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "a"]] {
        git(&project.root.join("lib"), args);
    }
    assert_eq!(project.saved_files(), ["lib/a.ts", "unborn/b.ts"]);
    assert_eq!(project.own_git(&["-C", "lib", "status", "--short"]), "");
}

#[test]
fn what_cannot_be_stored_is_listed_and_recorded() {
    let mut project = Project::with(&[("a.ts", "a"), ("git~1/x", "x"), ("big\n\"é", &"x".repeat(2000))]);
    project.history.limits = Limits { max_file_bytes: 1500 };
    let _socket = std::os::unix::net::UnixListener::bind(project.root.join("socket")).unwrap();
    assert_eq!(project.saved_files(), ["a.ts"]);

    let skipped = Reader::open(&project.history.location).unwrap().head().unwrap().unwrap().skipped;
    assert_eq!(skipped, project.save().skipped);
    let listed: Vec<_> = skipped.iter().map(|it| format!("{}: {}", it.path, it.reason)).collect();
    let expected = [
        "big\n\"é: it is larger than 1500 bytes (max_file_bytes in the settings)",
        "git~1: git does not accept its name",
        "socket: it is a socket, pipe or device",
    ];
    assert_eq!(listed, expected);
}

#[test]
fn a_path_that_cannot_be_opened_is_listed() {
    // Permissions do not stop root, but a path longer than the system allows stops anyone.
    let mut project = Project::with(&[("a.ts", "a"), ("deep/file", "x")]);
    let name = "n".repeat(250);
    for _ in 0..17 {
        fs::create_dir(project.root.join("next")).unwrap();
        fs::rename(project.root.join("deep"), project.root.join("next").join(&name)).unwrap();
        fs::rename(project.root.join("next"), project.root.join("deep")).unwrap();
    }
    assert_eq!(project.saved_files(), ["a.ts"]);
    assert!(project.save().skipped[0].reason.starts_with("it cannot be read"));
}

#[test]
fn the_store_survives_the_users_own_git() {
    let mut project = Project::with(&[("a.ts", "a")]);
    project.own_git(&["init", "-q"]);
    let saved = project.save().head.id.to_string();
    project.own_git(&["add", "-A"]);
    project.own_git(&["commit", "-qm", "a"]);
    assert_eq!(project.own_git(&["ls-files"]), "a.ts");
    project.write("new.ts", "new");
    project.own_git(&["stash", "-a"]);
    project.own_git(&["clean", "-fdx"]);
    assert_eq!(project.git(&["rev-parse", "HEAD"]), saved);
    project.git(&["fsck", "--strict"]);
}

#[test]
fn bytes_are_stored_raw_whatever_the_attributes_say() {
    let attributes = "* text=auto eol=lf ident\n*.u working-tree-encoding=UTF-16\n*.bin filter=lfs\n";
    let mut project = Project::with(&[(".gitattributes", attributes)]);
    let files: [(&str, &[u8]); 3] =
        [("a.txt", b"$Id: 1 $\r\nb\r\n"), ("b.u", b"\xff\xfea\0"), ("c.bin", b"\0\x01\r\n")];
    files.iter().for_each(|(path, bytes)| project.write(path, bytes));
    project.save();
    files.iter().for_each(|(path, bytes)| assert_eq!(project.stored_bytes(path), *bytes));
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn a_rewrite_with_the_same_size_and_time_is_captured() {
    let mut project = Project::with(&[("a.ts", "a < b")]);
    let modified = fs::metadata(project.root.join("a.ts")).unwrap().modified().unwrap();
    for (round, text) in ["a > b", "a = b", "a + b", "a - b"].into_iter().enumerate() {
        if round >= 2 {
            // Lets the stamp settle, so that it is the stamp that has to tell.
            std::thread::sleep(std::time::Duration::from_millis(80));
        }
        project.write("other", text);
        project.save();
        project.write("a.ts", text);
        File::options().write(true).open(project.root.join("a.ts")).unwrap().set_modified(modified).unwrap();
        if round % 2 == 1 {
            project.restart();
        }
        project.save();
        assert_eq!(project.stored_bytes("a.ts"), text.as_bytes());
    }
}

#[test]
fn a_copied_project_acts_on_its_own_folder() {
    let mut original = Project::with(&[("a.ts", "a")]);
    let saved = original.save().head.id.to_string();
    original.git(&["config", "core.worktree", original.root.to_str().unwrap()]);
    let mut copy = Project::with(&[]);
    let copied =
        std::process::Command::new("cp").arg("-a").arg(original.root.join(".")).arg(&copy.root).status();
    assert!(copied.unwrap().success());
    copy.write("b.ts", "b");
    assert_eq!(copy.saved_files(), ["a.ts", "b.ts"]);
    assert_eq!(original.git(&["rev-parse", "HEAD"]), saved);
}

#[test]
fn snapshots_outlive_pruning_of_either_repository() {
    let mut project = Project::with(&[("a.ts", "shared with the real repository")]);
    project.own_git(&["init", "-q"]);
    project.own_git(&["add", "-A"]);
    project.save();
    project.write("a.ts", "pending");
    let note = Note::new(Kind::Pending, "Pending");
    let aside = project.history.record(&Scope::Everything, &|_| {}, Line::Aside, &note).unwrap();
    assert_eq!(aside.latest.parent, Some(aside.head.id));

    fs::remove_dir_all(project.root.join(".git")).unwrap();
    project.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(project.git(&["show", &format!("{}:a.ts", aside.latest.id)]), "pending");
    assert_eq!(project.git(&["status", "--short"]), " M a.ts");
    assert_eq!(project.saved_files(), ["a.ts"]);
    assert_eq!(project.git(&["rev-list", "--count", "HEAD"]), "2");
}

#[test]
fn undone_edits_leave_head_alone_and_end_the_chain() {
    let mut project = Project::with(&[("a.ts", "a")]);
    let first = project.save().head;
    project.write("a.ts", "b");
    project
        .history
        .record(&Scope::Everything, &|_| {}, Line::Aside, &Note::new(Kind::Pending, "Pending"))
        .unwrap();
    project.write("a.ts", "a");
    let note = Note::new(Kind::SessionEnd, "End");
    let recorded = project.history.record(&Scope::Everything, &|_| {}, Line::Head, &note).unwrap();
    assert!(!recorded.moved_head);
    assert_eq!((recorded.latest.tree, recorded.latest.note.kind), (first.tree, Kind::Pending));
}

#[test]
fn any_title_and_author_make_a_valid_commit() {
    let mut project = Project::with(&[]);
    project.save();
    for (title, author) in [("before refactor", "A <b>"), ("a", ""), ("a/b", "<\n>"), ("x\ny\0", "日本")] {
        project.write("a.ts", title);
        let note = Note {
            author: author.into(),
            body: "why\0\n\nmore".into(),
            ..Note::new(Kind::Checkpoint, title)
        };
        let head = project.history.record(&Scope::Everything, &|_| {}, Line::Head, &note).unwrap().head;
        assert_eq!(head.note.title, project.git(&["log", "-1", "--format=%s"]));
        assert_eq!((head.note.kind, head.note.body.as_str()), (Kind::Checkpoint, "why\n\nmore"));
    }
    project.git(&["fsck", "--strict"]);
    assert_eq!(project.git(&["log", "-1", "--format=%s", "HEAD@{1}"]), "a/b");
}

#[test]
fn a_shadowgit_history_is_adopted_and_only_appended_to() {
    let mut project =
        Project::with(&[("a.txt", "a\r\n"), (".shadowgit-ignore", "dist/**\n"), ("dist/x.js", "x")]);
    project.git(&["init", "-q", "-b", "master"]);
    project.git(&["-c", "core.autocrlf=true", "add", "a.txt"]);
    project.git(&["commit", "-qm", "🎯 Initial ShadowGit Snapshot"]);
    project.git(&["pack-refs", "--all"]);
    let theirs = project.git(&["rev-parse", "HEAD"]);
    project.write(".env", "SECRET=1");

    assert_eq!(project.saved_files(), ["a.txt"]);
    assert_eq!(project.git(&["rev-parse", "master^"]), theirs);
    assert_eq!(project.stored_bytes("a.txt"), b"a\r\n");
    assert_eq!(
        fs::metadata(project.root.join(".shadowgit.git")).unwrap().permissions().mode() & 0o777,
        0o700
    );
    assert_eq!(fs::read_to_string(project.root.join(".shadowgit-ignore")).unwrap(), "dist/**\n");
}

#[test]
fn eight_writers_at_once_lose_nothing() {
    let mut project = Project::with(&[]);
    project.save();
    std::thread::scope(|threads| {
        for writer in 0..8 {
            let root = &project.root;
            threads.spawn(move || {
                let mut history = History::new(&crate::Location::in_project(root), Limits::default());
                for round in 0..5 {
                    let name = format!("{writer}-{round}");
                    fs::write(root.join(&name), &name).unwrap();
                    let note = Note::new(Kind::Checkpoint, &name);
                    let saved =
                        history.record(&Scope::Everything, &|_| {}, Line::Head, &note).unwrap().head.id;
                    git(
                        root,
                        &[
                            "--git-dir=.shadowgit.git",
                            "merge-base",
                            "--is-ancestor",
                            &saved.to_string(),
                            "HEAD",
                        ],
                    );
                    assert_eq!(
                        git(root, &["--git-dir=.shadowgit.git", "show", &format!("{saved}:{name}")]),
                        name.as_bytes()
                    );
                }
            });
        }
    });
    assert_eq!(project.saved_files().len(), 40);
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn home_and_the_disk_root_are_refused() {
    let project = Project::with(&[]);
    let refusal = |root: &Path| check_root(root, Some(&project.root)).unwrap_err().to_string();
    assert!(refusal(&project.root).contains("it is your home folder"));
    assert!(refusal(project.root.parent().unwrap()).contains("holds your home folder"));
    assert!(refusal(Path::new("/")).contains("the root of the disk"));
}

#[test]
fn a_snapshot_tells_what_it_changed_in_a_folder() {
    use crate::ChangeKind::{Added, Modified, Removed};
    let mut project = Project::with(&[("src/edited", "1"), ("src/gone", "1"), ("other", "1")]);
    let first = project.save().head;
    ["src/edited", "src/new", "other"].iter().for_each(|path| project.write(path, "2"));
    std::fs::remove_file(project.root.join("src/gone")).unwrap();
    let second = project.save().head;
    let reader = crate::Reader::open(&project.history.location).unwrap();
    let changed = |snapshot| {
        Vec::from_iter(
            reader
                .changes_of(snapshot, "src")
                .unwrap()
                .into_iter()
                .map(|change| (change.kind(), change.path)),
        )
    };
    assert_eq!(changed(&first), [(Added, "edited".into()), (Added, "gone".into())]);
    assert_eq!(
        changed(&second),
        [(Modified, "edited".into()), (Removed, "gone".into()), (Added, "new".into())]
    );
}

#[test]
fn a_reader_misses_nothing_while_a_repack_takes_loose_objects_away() {
    let mut project = Project::with(&[("a.txt", "0")]);
    for round in 1..=40 {
        project.write("a.txt", round.to_string());
        let head = project.save().head;
        let (reader, is_done) =
            (Reader::open(&crate::Location::in_project(&project.root)).unwrap(), AtomicBool::new(false));
        std::thread::scope(|threads| {
            for reader in [reader.clone(), reader.clone(), reader] {
                let (head, is_done) = (&head, &is_done);
                threads.spawn(move || {
                    while !is_done.load(Ordering::Relaxed) {
                        let file =
                            reader.find(reader.snapshot(head.id).unwrap().tree, "a.txt").unwrap().unwrap();
                        assert_eq!(reader.blob(file.id).unwrap(), round.to_string().as_bytes());
                    }
                });
            }
            let packed = project.history.repacker().and_then(|repacker| repacker.repack_now());
            is_done.store(true, Ordering::Relaxed);
            packed.unwrap();
        });
    }
}
