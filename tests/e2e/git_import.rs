//! `git_command`: everyday queries pass, and nothing runs, is written or leaks.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{Project, World, assert_contains, contents};

const SECRET: &str = "hunter2-secret";

/// A history made with plain git, as the ShadowGit app makes them.
fn history(world: &World) -> Project {
    let project = world.project("shop");
    project.write(".gitignore", ".env\n");
    project.write(".env", SECRET);
    project.write("src/old.ts", "class Cart {}\nlet a;\nlet b;\nlet c;\n");
    project.snapshot_like_shadowgit("one");
    project.write("src/old.ts", "class Order {}\nlet a;\nlet b;\nlet c;\n");
    project.snapshot_like_shadowgit("two");
    fs::rename(project.root.join("src/old.ts"), project.root.join("src/order.ts")).unwrap();
    project.snapshot_like_shadowgit("three");
    ["app/[id]/p.ts", "app/i/p.ts", "日本 語.txt"].iter().for_each(|path| project.write(path, path));
    project.snapshot_like_shadowgit("four");
    project.write("src/order.ts", "class Order {}\nlet a;\nlet b;\nlet unsaved;\n");
    world.list_in_shadowgit(&[&project]);
    project
}

#[test]
fn everyday_commands_give_what_plain_git_gives() {
    let world = World::new();
    let project = history(&world);
    project.git(&["tag", "-a", "v1", "-m", "v1", "HEAD~1"]);
    let mut client = world.serve();
    for command in [
        &["log", "--since=1 hour ago", "--stat"][..],
        &["log", "-SOrder", "--oneline"],
        &["log", "-L", "1,2:src/order.ts"],
        &["log", "--follow", "-p", "--", "src/order.ts"],
        &["log", "-g", "--format=%gs"],
        &["blame", "-L", "1,2", "src/order.ts"],
        &["diff", "HEAD~3"],
        &["diff", "HEAD~1", "HEAD", "--", "日本 語.txt"],
        &["show", "HEAD:app/[id]/p.ts"],
        &["status", "--short"],
        &["shortlog", "-sn", "HEAD"],
        &["rev-list", "--count", "HEAD"],
        &["rev-parse", "--short", "HEAD~2"],
        &["ls-files"],
        &["ls-tree", "-r", "HEAD"],
        &["cat-file", "-p", "HEAD"],
        &["describe"],
        &["show-branch"],
    ] {
        let typed: Vec<_> = command.iter().map(|word| format!("'{word}'")).collect();
        assert_eq!(client.git(&typed.join(" ")).ok().text.trim_end(), project.git(command), "{command:?}");
    }
    assert_contains(&client.git("git status").ok().text, "modified:   src/order.ts");
    assert_contains(&client.git("shortlog -s").ok().text, "4\tShadowGit");
    assert_eq!(client.git("log --grep=absent").ok().text, "(no output)");
    assert_eq!(client.git("diff --quiet").ok().text, "(no output; git exited with status 1)");
    assert!(client.git("diff --exit-code").ok().text.ends_with("+let unsaved;\n[git exited with status 1]"));
    assert_contains(&client.git("show nothing").error(), "unknown revision");
}

#[test]
fn a_named_file_is_not_taken_for_a_pattern() {
    let world = World::new();
    history(&world);
    let mut client = world.serve();
    assert_eq!(client.git("diff --name-only HEAD~1 HEAD -- app/[id]/p.ts").ok().text, "app/[id]/p.ts\n");
    for paths in ["app/[id]/p.ts", "-- app/[id] *.absent"] {
        assert_eq!(client.git(&format!("log --format= --name-only {paths}")).ok().text, "app/[id]/p.ts\n");
    }
    client.git("blame app/[id]/p.ts").ok();
    assert_eq!(
        client.git("diff --name-only HEAD~1 HEAD -- app/*.ts").ok().text,
        "app/[id]/p.ts\napp/i/p.ts\n"
    );
}

#[test]
fn nothing_in_the_configuration_or_environment_takes_effect() {
    let mut world = World::new();
    let project = history(&world);
    let outside = world.project("outside");
    outside.write("program", format!("#!/bin/sh\ntouch '{}/ran'\n", outside.path()));
    outside.write("mailmap", format!("{SECRET} <app@shadowgit.local>\n"));
    outside.write("included", format!("[core]\nfsmonitor = {}/program\n", outside.path()));
    let [program, mailmap, included] =
        ["program", "mailmap", "included"].map(|name| format!("{}/{name}", outside.path()));
    fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    fs::copy(&program, project.store().join("hooks/post-index-change")).unwrap();
    project.write(".shadowgit.git/info/attributes", "* filter=x diff=x merge=x\n");
    project.write("a.new", "");
    let programs = "core.fsmonitor core.pager filter.x.clean filter.x.process diff.external diff.x.command \
                    diff.x.textconv merge.x.driver gpg.program";
    let others = [
        ("include.path", included.as_str()),
        ("mailmap.file", &mailmap),
        ("blame.ignoreRevsFile", &mailmap),
        ("diff.x.cachetextconv", "true"),
        ("log.showSignature", "true"),
        ("log.diffMerges", "remerge"),
        ("format.pretty", "%G? %aN"),
        ("core.worktree", outside.path()),
    ];
    for (key, value) in programs.split_whitespace().map(|key| (key, program.as_str())).chain(others) {
        project.own_git(&["config", "--file", ".shadowgit.git/config", key, value]);
    }
    world.set_env("GIT_EXTERNAL_DIFF", &program);
    world.set_env("GIT_TRACE", outside.root.join("trace"));
    world.set_env("GIT_DIR", &outside.root);
    world.set_env("GIT_CONFIG_COUNT", "1");
    world.set_env("GIT_CONFIG_KEY_0", "core.fsmonitor");
    world.set_env("GIT_CONFIG_VALUE_0", &program);

    let before = (contents(&project.root), contents(&outside.root));
    let mut client = world.serve();
    for command in [
        "status -vv",
        "diff",
        "diff HEAD~2",
        "blame src/order.ts",
        "ls-files -m",
        "log -p -m",
        "log -Sa",
        "show",
    ] {
        let text = client.git(command).ok().text;
        assert!(text.contains("order.ts") || text.contains("ShadowGit"), "{command}: {text}");
        assert!(!text.contains(SECRET), "{command}");
    }
    assert_contains(&client.git("status -s").ok().text, "?? a.new\n[This history's filters");
    assert!(before == (contents(&project.root), contents(&outside.root)));
}

#[test]
fn options_that_run_write_or_read_outside_are_refused() {
    let world = World::new();
    history(&world);
    world.project("outside").write("secret", SECRET);
    let mut client = world.serve();
    for command in [
        "-c core.pager=x log",
        "git",
        "grep -O x",
        "branch -v x",
        "tag x",
        "log --help",
        "log --output=out",
        "show --output out",
        "diff --outp=out",
        "blame --output=out src/order.ts",
        "shortlog --output=out",
        "rev-list --output=out HEAD",
        "log -pO../outside/secret",
        "diff --no-index a b",
        "diff src/order.ts ../outside/secret",
        "diff -- src/order.ts ../outside/secret",
        "blame --contents .env src/order.ts",
        "blame --cont=.env src/order.ts",
        "blame -S .env src/order.ts",
        "blame --ignore-revs-file=.env src/order.ts",
        "cat-file --filters HEAD:a",
        "diff --ext-diff",
        "diff --submodule=diff",
        "status --ignore-submodules=none",
        "describe --dirty",
        "log --show-signature",
        "log --format=%G?",
        "log --remerge-diff",
        "ls-files -X .env",
        "show HEAD:../outside/secret",
        "diff HEAD:src/order.ts .env",
        "diff HEAD:src/order.ts ./src//./../.env",
        "diff HEAD:src/order.ts .shadowgit.git/config",
        "blame .env",
    ] {
        assert!(client.git(command).error().starts_with("Nothing was run. "), "{command}");
    }
}

#[test]
fn a_file_that_is_ignored_or_behind_a_link_is_not_quoted() {
    let world = World::new();
    let project = history(&world);
    project.write(".gitignore", ".env\n日本*\n");
    project.write("日本 語.txt", SECRET);
    world.project("outside").write("order.ts", SECRET);
    fs::remove_dir_all(project.root.join("src")).unwrap();
    symlink("../outside", project.root.join("src")).unwrap();
    let mut client = world.serve();
    for command in [
        "diff",
        "diff HEAD",
        "diff -- *.txt",
        "status -vv",
        "blame src/order.ts",
        "diff HEAD:.gitignore src/order.ts",
    ] {
        assert!(!client.git(command).text.contains(SECRET), "{command}");
    }
    assert_contains(&client.git("diff").ok().text, "are now left out of snapshots are not shown");
}

#[test]
fn a_submodules_own_configuration_is_not_obeyed() {
    let world = World::new();
    let project = history(&world);
    let inner = world.project("shop/inner");
    inner.write("a", "a");
    inner.write(".gitattributes", "* filter=x\n");
    [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "a"]]
        .iter()
        .for_each(|args| drop(inner.own_git(args)));
    project.write(".gitmodules", "[submodule \"inner\"]\npath = inner\nurl = ./inner\nignore = none\n");
    project.snapshot_like_shadowgit("five");
    inner.own_git(&["config", "filter.x.clean", &format!("touch '{}/ran'", project.path())]);
    inner.write("a", "b");
    let mut client = world.serve();
    ["status", "diff", "diff HEAD", "ls-files -m"].iter().for_each(|command| drop(client.git(command).ok()));
    assert!(!project.root.join("ran").exists());
}

#[test]
fn a_store_that_leads_elsewhere_is_refused() {
    let world = World::new();
    let project = history(&world);
    let mut client = world.serve();
    project.write(".shadowgit.git/objects/info/alternates", "../../elsewhere\n");
    assert_contains(&client.git("log").error(), "borrows from another repository");
    fs::rename(project.store(), world.home.join("elsewhere")).unwrap();
    symlink(world.home.join("elsewhere"), project.store()).unwrap();
    assert_contains(&client.git("log").error(), "it is a link or a file");
}

#[test]
fn other_repository_formats_are_read() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let world = World::new();
        let project = world.project("shop");
        if format.contains("reftable") && project.own_git(&["version"]).as_str() < "git version 2.45" {
            continue;
        }
        project.git(&["init", "-q", format]);
        project.git(&["config", "core.splitIndex", "true"]);
        project.write(".shadowgit.git/info/exclude", "/.shadowgit.git/\n");
        project.write("a", "a");
        project.snapshot_like_shadowgit("one");
        project.write("a", "bb");
        world.list_in_shadowgit(&[&project]);
        assert_eq!(world.serve().git("status -s").ok().text, " M a\n", "{format}");
    }
}

#[test]
fn a_missing_object_is_an_error_and_nothing_is_fetched() {
    let world = World::new();
    let project = history(&world);
    let id = project.git(&["rev-parse", "HEAD:app/i/p.ts"]);
    fs::remove_file(project.store().join("objects").join(&id[..2]).join(&id[2..])).unwrap();
    let upload = format!("touch '{}/ran'", project.path());
    for (key, value) in [("url", "."), ("promisor", "true"), ("uploadpack", &upload)] {
        project.git(&["config", &format!("remote.origin.{key}"), value]);
    }
    assert_contains(&world.serve().git("log -p").error(), &id);
    assert!(!project.root.join("ran").exists());
}

#[test]
fn long_and_odd_output_is_capped_and_decoded() {
    let world = World::new();
    let project = history(&world);
    project.write("latin1", b"caf\xe9");
    project.write("long", "line\n".repeat(10_000));
    project.write("huge", "line\n".repeat(400_000));
    project.snapshot_like_shadowgit("five");
    let mut client = world.serve();
    assert_eq!(client.git("show HEAD:latin1").ok().text, "caf\u{fffd}");
    assert_eq!(client.git("cat-file --batch-check").ok().text, "(no output)");
    for (file, total) in [("long", "of 50000 characters"), ("huge", "of more than 1048576 characters")] {
        let text = client.git(&format!("show HEAD:{file}")).ok().text;
        assert!(text.starts_with("[Truncated: ") && text.len() <= 25_000);
        assert_contains(text.lines().next().unwrap(), total);
    }
}

#[test]
fn without_git_only_git_command_fails() {
    let mut world = World::new();
    world.set_env("PATH", world.project("empty").root);
    let project = world.tracked("shop", &[]);
    project.write("a", "a");
    let mut client = world.serve();
    assert_contains(&client.git("log").error(), "git was not found on the PATH. Install git");
    assert_eq!(
        client.call("checkpoint", serde_json::json!({ "title": "a" })).ok().structured["files_changed"],
        1
    );
}
