//! After any edits, a snapshot that is told only which paths changed equals what `git add` stores.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::Project;
use crate::{Kind, Line, Note, Scope};

const NAMES: [&[u8]; 12] = [
    b"a",
    b"a.b",
    b"a-b",
    b"a0",
    b"[id]",
    b"sp ace",
    "日本".as_bytes(),
    b"\xff\xfe",
    b"new\nline",
    b"-x",
    b"*",
    b"nul",
];
const IGNORES: [&str; 5] = ["", "a.b\n", "/a/\n", "a*\n!a0\n", "*/-x\n"];

pub fn random_path(random: &mut Rng) -> PathBuf {
    (0..random.usize(1..4)).map(|_| OsStr::from_bytes(NAMES[random.usize(..NAMES.len())])).collect()
}

/// Makes one random edit, and returns the paths that a watcher would report.
pub fn edit(root: &Path, random: &mut Rng) -> Vec<PathBuf> {
    let mut path = random_path(random);
    let mut touched = Vec::new();
    for folder in path.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
        if !root.join(folder).symlink_metadata().is_ok_and(|found| found.is_dir()) {
            let _ = fs::remove_file(root.join(folder));
            fs::create_dir(root.join(folder)).unwrap();
            touched.push(folder.to_owned());
        }
    }
    let action = random.u8(..10);
    if action == 0 {
        path.set_file_name(".gitignore");
    }
    let file = root.join(&path);
    if action != 1 {
        let _ = fs::remove_dir_all(&file).or_else(|_| fs::remove_file(&file));
    }
    match action {
        0 => fs::write(&file, IGNORES[random.usize(..IGNORES.len())]).unwrap(),
        1 => {
            let target = PathBuf::from(OsStr::from_bytes(NAMES[random.usize(..NAMES.len())]));
            let _ = fs::rename(&file, root.join(&target));
            touched.push(target);
        }
        2 => {}
        3 => symlink(random_path(random), &file).unwrap(),
        _ => {
            fs::write(&file, (0..random.usize(..3) * 150).map(|_| random.u8(..)).collect::<Vec<_>>())
                .unwrap();
            fs::set_permissions(&file, fs::Permissions::from_mode(if random.bool() { 0o755 } else { 0o644 }))
                .unwrap();
        }
    }
    touched.push(path);
    touched
}

#[test]
fn partial_snapshots_equal_what_git_stores() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let mut project = Project::with(&[]);
        project.save();
        project.own_git(&["init", "-q", "--bare", "../judge.git"]);
        project.write("../judge.git/info/exclude", ".shadowgit.git\n");
        for round in 0..10 {
            let mut scope = Scope::default();
            // The large round makes a pack, the others loose objects.
            for _ in 0..if round == 2 { 200 } else { random.usize(1..12) } {
                edit(&project.root, &mut random).iter().for_each(|path| scope.add(path));
            }
            if random.u8(..5) == 0 {
                project.restart();
            }
            let line = if random.bool() { Line::Head } else { Line::Aside };
            let recorded =
                project.history.record(&scope, &|_| {}, line, &Note::new(Kind::Automatic, "a")).unwrap();

            let _ = fs::remove_file(project.root.join("../judge.git/index"));
            project.own_git(&["--git-dir=../judge.git", "--work-tree=.", "add", "-A"]);
            let expected = project.own_git(&["--git-dir=../judge.git", "write-tree"]);
            assert_eq!(recorded.latest.tree.to_string(), expected, "seed {seed}, round {round}");
            assert_eq!(project.git(&["diff-index", "--cached", "HEAD"]), "", "seed {seed}, round {round}");
        }
        project.git(&["fsck", "--strict", "--full"]);
    }
}
