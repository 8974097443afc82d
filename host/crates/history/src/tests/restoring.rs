use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::Project;
use super::random_trees::edit;
use crate::{Reader, Restored, Snapshot};

impl Project {
    fn try_restore(
        &mut self,
        target: &Snapshot,
        is_preview: bool,
        meanwhile: impl FnOnce(&Self),
    ) -> Restored {
        let now = self.save().head;
        meanwhile(self);
        let changes =
            Reader::open(&self.history.location).unwrap().changes(Some(now.tree), Some(target.tree)).unwrap();
        let plan = self.history.plan_restore(changes, target).unwrap();
        if is_preview { plan.preview() } else { self.history.apply(plan) }.unwrap()
    }

    /// The paths that were skipped.
    fn restore(&mut self, target: &Snapshot) -> Vec<String> {
        self.try_restore(target, false, |_| {}).skipped.iter().map(|it| it.path.to_string()).collect()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }
}

/// Every file and link, with whether it is executable.
fn on_disk(folder: &Path) -> BTreeMap<PathBuf, (bool, Vec<u8>)> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|it| !it.ends_with(crate::STORE_DIR));
    let files = entries.flat_map(|path| match path.symlink_metadata().unwrap() {
        found if found.is_dir() => on_disk(&path),
        found => [(
            path.clone(),
            (found.permissions().mode() & 0o100 != 0, crate::scan::read(&path, &found, u64::MAX).unwrap()),
        )]
        .into(),
    });
    files.collect()
}

#[test]
fn any_tree_survives_snapshot_change_and_restore() {
    for seed in 0..40 {
        let (mut random, mut project) = (fastrand::Rng::with_seed(seed), Project::with(&[]));
        // With ignore rules, a restore need not be whole, but it must still lose nothing.
        let ignores = seed % 2 == 1;
        let mut shuffle = |project: &Project| {
            (0..random.usize(1..40)).for_each(|_| _ = edit(&project.root, &mut random));
            on_disk(&project.root)
                .keys()
                .filter(|it| !ignores && it.ends_with(".gitignore"))
                .for_each(|it| fs::remove_file(it).unwrap());
        };
        shuffle(&project);
        let (first, then) = (project.save().head, on_disk(&project.root));
        shuffle(&project);
        let (second, now) = (project.save().head, on_disk(&project.root));

        let preview = project.try_restore(&first, true, |_| {});
        assert_eq!(on_disk(&project.root), now, "seed {seed}");
        let restored = project.try_restore(&first, false, |_| {});
        assert!(
            ignores || (on_disk(&project.root) == then && preview.changed == restored.changed),
            "seed {seed}"
        );
        project.restore(&second);
        let undone = on_disk(&project.root);
        assert_eq!(
            Vec::from_iter(now.iter().filter(|(path, file)| undone.get(*path) != Some(file))),
            [],
            "seed {seed}"
        );
        project.git(&["fsck", "--strict"]);
    }
}

#[test]
fn old_ignore_rules_come_back_and_let_nothing_in() {
    let mut project = Project::with(&[(".gitignore", "old\n"), ("a", "1")]);
    let first = project.save().head;
    project.write(".gitignore", "data/\n");
    project.write("data/secret", "2");
    assert_eq!(project.try_restore(&first, false, |_| {}).withheld, ["data"]);
    assert_eq!(
        (project.read(".gitignore"), project.read("data/secret")),
        ("old\n".to_owned(), "2".to_owned())
    );
    project.restart();
    assert_eq!(project.saved_files(), [".gitignore", "a"]);
    assert_eq!(project.save().skipped[0].path, "data");
    project.write(".shadowgit.git/shadowlens-withheld", "");
    assert_eq!(project.saved_files(), [".gitignore", "a", "data/secret"]);
}

#[test]
fn what_is_in_no_snapshot_is_never_replaced() {
    let mut project = Project::with(&[("local", "old"), ("out", "a file"), ("big", "small"), ("dir/a", "1")]);
    project.history.limits.max_file_bytes = 4000;
    project.write("grown", "x".repeat(5000));
    let first = project.save().head;
    let outside = project.root.with_file_name("outside");
    fs::create_dir(&outside).unwrap();
    fs::remove_file(project.root.join("out"))
        .and_then(|()| fs::remove_dir_all(project.root.join("dir")))
        .unwrap();
    symlink(&outside, project.root.join("dir")).unwrap();
    project.own_git(&["init", "-q"]);
    for (path, text) in [
        (".git/info/exclude", "local\ndir\n"),
        ("local", "new"),
        ("out/.env", "secret"),
        ("big", &"x".repeat(5000)),
        ("grown", "now small"),
    ] {
        project.write(path, text);
    }
    let before = on_disk(&project.root);
    assert_eq!(project.restore(&first), ["grown", "big", "dir/a", "local", "out"]);
    before
        .iter()
        .filter(|(path, _)| !path.ends_with("exclude"))
        .for_each(|(path, file)| assert_eq!(&on_disk(&project.root)[path], file));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn a_file_that_changes_under_a_restore_is_kept_and_a_private_one_stays_private() {
    let mut project = Project::with(&[("edited", "1"), ("deleted", "1"), ("private", "1")]);
    let first = project.save().head;
    ["edited", "added", "private"].iter().for_each(|path| project.write(path, "2"));
    fs::remove_file(project.root.join("deleted")).unwrap();
    fs::set_permissions(project.root.join("private"), fs::Permissions::from_mode(0o600)).unwrap();
    let racing = ["added", "deleted", "edited"];
    let restored =
        project.try_restore(&first, false, |project| racing.iter().for_each(|path| project.write(path, "3")));
    assert_eq!(
        (restored.skipped.len(), racing.map(|path| project.read(path)).concat()),
        (3, "333".to_owned())
    );
    assert_eq!(
        (
            project.read("private"),
            project.root.join("private").metadata().unwrap().permissions().mode() & 0o777
        ),
        ("1".to_owned(), 0o600)
    );
}

#[test]
fn undo_brings_back_private_files_as_private_and_withholds_nothing_that_was_saved() {
    let mut project = Project::with(&[(".gitignore", "lib/\n*.log\n")]);
    let first = project.save().head;
    [(".gitignore", "*.log\n"), ("lib/x.js", ""), ("lib/d.log", ""), ("own/key", "")]
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    let private = [("own", 0o700), ("own/key", 0o600)];
    private.iter().for_each(|(path, mode)| {
        fs::set_permissions(project.root.join(path), fs::Permissions::from_mode(*mode)).unwrap()
    });
    let second = project.save().head;
    project.restore(&first);
    project.restore(&second);
    assert_eq!(project.save().head.tree, second.tree);
    private.iter().for_each(|(path, mode)| {
        assert_eq!(project.root.join(path).metadata().unwrap().permissions().mode() & 0o777, *mode)
    });
}

#[test]
fn what_was_withheld_or_purged_stays_out_after_a_restore_and_a_lost_store() {
    let mut project = Project::with(&[("leak", "secret")]);
    let location = crate::Location::mirrored(&project.root, project.root.with_file_name("mirror"));
    project.history = crate::History::new(&location, Default::default());
    let first = project.save().head.id;
    project.history.purge("leak", false).unwrap();
    fs::remove_file(project.root.join("leak")).unwrap();
    project.write(".gitignore", "hidden");
    project.write("hidden", "secret");
    project.restore(&Reader::open(&project.history.location).unwrap().resolve(&first.to_string()).unwrap());
    project.write("leak", "secret");
    fs::remove_dir_all(project.root.join(crate::STORE_DIR)).unwrap();
    assert!(project.history.revive().unwrap());
    assert_eq!(project.saved_files(), [""; 0]);
}

#[test]
fn packs_that_were_open_give_nothing_that_a_purge_has_removed() {
    let mut project = Project::with(&[("leak", "secret")]);
    project.save();
    project.git(&["gc", "--quiet"]);
    let read = |project: &Project| {
        Reader::open(&project.history.location).unwrap().blob(crate::blob_id(b"secret").into())
    };
    assert_eq!(read(&project).unwrap(), b"secret");
    project.history.purge("leak", false).unwrap();
    assert!(read(&project).is_err());
}

#[test]
fn a_crafted_snapshot_writes_nothing_outside_or_into_a_git_directory() {
    let mut project = Project::with(&[("a", "1")]);
    let head = project.save().head;
    let file = Reader::open(&project.history.location).unwrap().find(head.tree, "a").unwrap();
    let paths =
        ["../escaped", ".git/hooks/pre-commit", "sub/.GIT/config", ".shadowgit.git/config", "/tmp/absolute"];
    let changes = paths.map(|path| crate::Change { path: path.into(), before: None, after: file });
    let before = on_disk(project.root.parent().unwrap());
    let plan = project.history.plan_restore(changes.into(), &head).unwrap();
    assert_eq!(project.history.apply(plan).unwrap().skipped.len(), paths.len());
    assert_eq!(on_disk(project.root.parent().unwrap()), before);
}

#[test]
fn a_file_edited_between_plan_and_apply_is_kept() {
    let mut project = Project::with(&[("a", "1")]);
    let first = project.save().head;
    project.write("a", "2");
    let now = project.save().head;
    let changes =
        Reader::open(&project.history.location).unwrap().changes(Some(now.tree), Some(first.tree)).unwrap();
    let plan = project.history.plan_restore(changes, &first).unwrap();
    project.write("a", "3");
    let skipped = project.history.apply(plan).unwrap().skipped;
    assert_eq!(
        skipped,
        [crate::Skipped { path: "a".into(), reason: "it changed during the restore".into() }]
    );
    assert_eq!(project.read("a"), "3");
}
