//! What the project's own git does to the files is a row of its own, and no one's work.

use serde_json::{Value, json};

use crate::support::{Client, Project, World, assert_contains, pluck};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

struct Shop {
    client: Client,
    project: Project,
    world: World,
}

impl Shop {
    /// On `main`, which has changed `a.py`, and added `tax.js` and its user, since `old`.
    fn repository(world: &World, init: &[&str], folder: &str) -> Project {
        let top = world.project("shop");
        top.own_git(&[&["init", "-qb", "main"], init].concat());
        let write = |file: &str, text: &str| top.write(&format!("{folder}{file}"), text);
        write("a.py", LINES);
        write("b.py", LINES);
        top.own_git(&["add", "-A"]);
        top.own_git(&["commit", "-qm", "Start"]);
        top.own_git(&["branch", "old"]);
        write("a.py", &LINES.replace('1', "one"));
        write("src/tax.js", "export function tax() {}\n");
        write("src/cart.js", "import { tax } from './tax.js';\nexport function total() { tax(); }\n");
        top.own_git(&["add", "-A"]);
        top.own_git(&["commit", "-qm", "Tax"]);
        top
    }

    fn in_session(mut world: World, project: Project) -> Self {
        // Only the test's own requests take snapshots.
        world.write_state("settings.toml", "interval_seconds = 3600\n");
        world.cwd = project.root.clone();
        world.run(&["track", project.path()]).ok();
        let mut client = world.serve();
        client.call("start_session", json!({ "repo": project.path(), "description": "Work" })).ok();
        Self { client, project, world }
    }

    fn new() -> Self {
        let world = World::new();
        let project = Self::repository(&world, &[], "");
        Self::in_session(world, project)
    }

    fn git(&self, command: &str) {
        self.project.own_git(&Vec::from_iter(command.split(' ')));
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        self.project.write(file, self.project.read(file).replace(old, new));
    }

    /// Git's rows, oldest first, each with its number of files. Asking saves the files.
    fn rows(&self) -> Vec<String> {
        let log = self.world.run(&["log", "--json"]).json();
        let rows = log["snapshots"].as_array().unwrap().iter().rev().filter(|row| row["kind"] == "git");
        rows.map(|row| format!("{} ({})", row["title"].as_str().unwrap(), row["files"])).collect()
    }

    fn checkpoint(&mut self, title: &str) -> Value {
        self.client.call("checkpoint", json!({ "repo": self.project.path(), "title": title })).ok().structured
    }

    /// The lines that the session's Lens shows as added or removed.
    fn credited(&self) -> Vec<String> {
        let mut client = self.world.serve();
        let steps = pluck(&client.call("get_lens", json!({})).ok().structured["lens"]["steps"], "/id");
        let texts = steps
            .as_array()
            .unwrap()
            .iter()
            .map(|id| client.call("get_lens", json!({ "step": id })).ok().text);
        let lens = Vec::from_iter(texts).join("\n");
        let lines =
            lens.lines().filter(|line| !line.starts_with("- ")).filter(|line| line.starts_with(['+', '-']));
        let lines = lines.filter(|line| !line.starts_with("+++") && !line.starts_with("---"));
        let mut lines = Vec::from_iter(lines.map(|line| line.replace("\\r", "")));
        lines.sort();
        lines
    }
}

#[test]
fn a_switch_and_an_edit_in_one_breath_are_told_apart() {
    let mut shop = Shop::new();
    shop.edit("b.py", "5", "five");
    shop.checkpoint("My helper");
    shop.git("stash -q");
    shop.git("checkout -q old");
    shop.edit("a.py", "9", "nine");
    assert_eq!(shop.checkpoint("Hotfix")["files_changed"], 1);
    assert_eq!(shop.rows(), ["git: stash, switched main → old (4)"]);
    assert_eq!(shop.credited(), ["+nine", "-9"]);

    let warning = "That snapshot was taken on main, and git is now on old. Its files become uncommitted changes there; \
                   no branch is switched.";
    let preview = shop.world.run(&["restore", "My helper", "--preview"]).ok();
    assert_eq!(preview.lines().next(), Some(warning));
    let same_branch = shop.world.run(&["restore", "Hotfix", "--preview", "--json"]).json();
    assert_eq!(same_branch["branches"], Value::Null);
    let restored = shop.client.call("restore", json!({ "to": "My helper" })).ok();
    assert_eq!(restored.text.lines().next(), Some(warning));
    assert_eq!(restored.structured["branches"], json!({ "snapshot": "main", "current": "old" }));
    shop.project.git(&["fsck", "--strict"]);
}

#[test]
fn commits_and_soft_resets_change_nothing() {
    let mut shop = Shop::new();
    shop.edit("a.py", "5", "five");
    shop.git("commit -qam Five");
    shop.edit("b.py", "6", "six");
    shop.git("commit -qa --amend -m Six");
    assert_eq!(shop.rows(), [""; 0]);
    shop.git("reset -q --soft HEAD~1");
    shop.edit("a.py", "9", "nine");
    shop.git("checkout -qb topic");
    assert_eq!(shop.checkpoint("All")["files_changed"], 2);
    assert_eq!(shop.rows(), ["git: reset to HEAD~1, switched main → topic (0)"]);
    assert_eq!(shop.credited(), ["+five", "+nine", "+six", "-5", "-6", "-9"]);
}

#[test]
fn a_stash_and_its_pop_cancel_around_a_merge() {
    let mut shop = Shop::new();
    shop.git("checkout -q old");
    shop.rows();
    shop.edit("a.py", "9", "nine");
    shop.project.write("new.txt", "new\n");
    for command in ["stash -qu", "merge -q main", "stash pop -q"] {
        shop.git(command);
        shop.rows();
    }
    let rows =
        ["git: switched main → old (3)", "git: stash (2)", "git: merge main (3)", "git: stash pop (2)"];
    assert_eq!(shop.rows(), rows);
    shop.edit("b.py", "2", "two");
    assert_eq!(shop.checkpoint("All")["files_changed"], 3);
    assert_eq!(shop.credited(), ["+new", "+nine", "+two", "-2", "-9"]);
}

#[test]
fn an_edit_that_is_committed_and_rebased_unseen_is_still_an_edit() {
    let shop = Shop::new();
    shop.git("checkout -q old");
    shop.rows();
    shop.edit("a.py", "9", "nine");
    shop.git("commit -qam Nine");
    shop.git("rebase -q main");
    assert_eq!(shop.rows()[1..], ["git: rebase (3)"]);
    assert_eq!(shop.credited(), ["+nine", "-9"]);
}

#[test]
fn work_that_a_hard_reset_destroyed_comes_back() {
    let shop = Shop::new();
    shop.edit("b.py", "5", "precious");
    shop.rows();
    shop.git("reset -q --hard");
    assert_eq!(shop.rows(), ["git: reset to HEAD (1)"]);
    shop.world.run(&["restore", "HEAD~1"]).ok();
    assert_contains(&shop.project.read("b.py"), "precious");
}

#[test]
fn a_merge_or_rebase_that_stops_at_a_conflict_is_gits_and_so_is_giving_up() {
    for (command, title) in [("merge", "git: reset to HEAD (3)"), ("rebase", "git: rebase (3)")] {
        let shop = Shop::new();
        shop.git("checkout -q old");
        shop.edit("a.py", "1", "uno");
        shop.git("commit -qam Uno");
        shop.rows();
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.invalid", command, "main"]);
        git.env("HOME", &shop.world.home).current_dir(&shop.project.root).output().unwrap();
        assert_eq!(shop.rows()[1..], [format!("git: {command}, not yet committed (3)")]);
        shop.git(&format!("{command} --abort"));
        assert_eq!(shop.rows()[2..], [title]);
        assert_eq!(shop.credited(), ["+uno", "-1"]);
    }
}

#[test]
fn a_switch_that_was_caught_partway_is_no_edit() {
    let shop = Shop::new();
    shop.project.write(".git/index.lock", "");
    shop.project.write("a.py", LINES);
    shop.rows();
    std::fs::remove_file(shop.project.root.join(".git/index.lock")).unwrap();
    shop.git("checkout -qf old");
    shop.edit("b.py", "2", "two");
    assert_eq!(shop.rows(), ["git: switched main → old (3)"]);
    assert_eq!(shop.credited(), ["+two", "-2"]);
}

#[test]
fn a_subfolder_of_a_linked_worktree_with_converted_line_ends_is_followed() {
    let world = World::new();
    let top = Shop::repository(&world, &[], "web/app/");
    top.own_git(&["config", "core.autocrlf", "true"]);
    top.own_git(&["worktree", "add", "-qb", "side", "../side"]);
    top.own_git(&["pack-refs", "--all"]);
    let project = world.project("side/web/app");
    let shop = Shop::in_session(world, project);
    shop.world.run(&["stop"]).ok();
    shop.git("checkout -q old");
    shop.edit("a.py", "9", "nine");
    assert_eq!(shop.rows(), ["git: switched side → old (3)"]);
    assert_eq!(shop.credited(), ["+nine", "-9"]);
}

#[test]
fn a_switch_in_a_sha256_repository_is_a_row() {
    let world = World::new();
    let project = Shop::repository(&world, &["--object-format=sha256"], "");
    let mut shop = Shop::in_session(world, project);
    shop.git("checkout -q old");
    assert_eq!(shop.rows(), ["git: switched main → old (3)"]);
    shop.edit("a.py", "9", "nine");
    assert_eq!(shop.checkpoint("Hotfix")["files_changed"], 1);
}
