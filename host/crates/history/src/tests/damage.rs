use std::fs;
use std::os::unix::fs::symlink;

use super::Project;
use crate::Error;

#[test]
fn debris_of_a_killed_writer_is_swept() {
    let mut project = Project::with(&[("a.ts", "a")]);
    project.save();
    let debris = ["index.lock", "refs/heads/main.lock", "objects/pack/tmp_pack_x", "objects/ab/tmp_obj_x"];
    let debris = debris.map(|name| format!(".shadowgit.git/{name}"));
    debris.iter().for_each(|path| project.write(path, "half"));
    project.write(".shadowgit.git/index", "DIRC cut short");
    project.restart();
    assert!(!project.save().moved_head);
    assert!(debris.iter().all(|path| !project.root.join(path).exists()));
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn an_empty_object_is_written_again() {
    for name in ["HEAD:src/a.ts", "HEAD:src"] {
        let mut project = Project::with(&[("src/a.ts", "a")]);
        project.save();
        let id = project.git(&["rev-parse", name]);
        project.write(&format!(".shadowgit.git/objects/{}/{}", &id[..2], &id[2..]), "");
        project.restart();
        assert_eq!(project.saved_files(), ["src/a.ts"]);
        assert_eq!(project.stored_bytes("src/a.ts"), b"a");
    }
}

#[test]
fn a_failed_snapshot_is_an_error_and_the_next_one_is_whole() {
    let mut project = Project::with(&[("a.ts", "a")]);
    let first = project.save().head.id.to_string();
    project.write("b.ts", "b");
    let id = project.own_git(&["hash-object", "b.ts"]);
    let obstacle = format!(".shadowgit.git/objects/{}/{}", &id[..2], &id[2..]);
    let folder = project.root.join(&obstacle).parent().unwrap().to_owned();
    let aside = project.root.join("../aside");
    let existed = fs::rename(&folder, &aside).is_ok();
    fs::write(&folder, "in the way").unwrap();
    assert!(project.try_save().is_err());

    fs::remove_file(&folder).unwrap();
    if existed {
        fs::rename(&aside, &folder).unwrap();
    }
    assert_eq!(project.git(&["rev-parse", "HEAD"]), first);
    assert_eq!(project.saved_files(), ["a.ts", "b.ts"]);
}

#[test]
fn a_lost_head_commit_is_reported() {
    let mut project = Project::with(&[("a.ts", "a")]);
    let id = project.save().head.id.to_string();
    project.write(&format!(".shadowgit.git/objects/{}/{}", &id[..2], &id[2..]), "");
    assert!(matches!(project.try_save(), Err(Error::Damaged { .. })));
}

#[test]
fn a_shipped_store_runs_nothing_and_leads_nowhere() {
    let mut project = Project::with(&[("a.ts", "a"), (".gitattributes", "* filter=x\n")]);
    project.git(&["init", "-q"]);
    for key in ["core.fsmonitor", "filter.x.clean", "gpg.program"] {
        project.git(&["config", key, "touch ran"]);
    }
    project.git(&["config", "commit.gpgsign", "true"]);
    project.save();
    assert!(!project.root.join("ran").exists());

    project.write("../victim", "untouched");
    for name in ["logs/HEAD", "refs/shadowlens", "info/attributes"] {
        let link = project.root.join(".shadowgit.git").join(name);
        let _ = fs::remove_file(&link);
        symlink(project.root.join("../victim"), &link).unwrap();
        project.restart();
        assert!(matches!(project.try_save(), Err(Error::Untrusted { .. })), "{name}");
        fs::remove_file(link).unwrap();
    }
    project.write(".shadowgit.git/objects/info/alternates", "../../.git/objects\n");
    assert!(matches!(project.try_save(), Err(Error::Untrusted { .. })));
    assert_eq!(fs::read_to_string(project.root.join("../victim")).unwrap(), "untouched");
}

#[test]
fn a_store_of_another_format_is_left_alone() {
    let mut project = Project::with(&[]);
    project.git(&["init", "-q", "--object-format=sha256"]);
    assert!(project.try_save().unwrap_err().to_string().contains("extensions.objectformat"));
    project.write(".shadowgit.git/shadowlens-format", "2\n");
    assert!(matches!(project.try_save(), Err(Error::NewerFormat { .. })));
}
