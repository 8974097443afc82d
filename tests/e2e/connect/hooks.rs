//! The hooks that `connect` installs, and the plugin folder.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Project, World, assert_contains, contents};

const CLIENTS: [&str; 8] =
    ["claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "copilot", "opencode"];
const PROGRAM: &str = env!("CARGO_BIN_EXE_shadowlens");

fn world_and_home() -> (World, Project) {
    let world = World::new();
    let home = Project::create(world.home.clone());
    (world, home)
}

fn read_json(home: &Project, file: &str) -> Value {
    serde_json::from_str(&home.read(file)).unwrap()
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(entries.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn each_client_gets_its_events_in_its_own_shape() {
    let (world, home) = world_and_home();
    let mut shown = String::new();
    for (client, file) in [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".copilot/hooks/shadowlens.json"),
        ("cursor", ".cursor/hooks.json"),
    ] {
        shown += &world.run(&["connect", client]).ok();
        let all = read_json(&home, file);
        shown += &format!("version {}\n", all["version"]);
        let command = format!("SHADOWLENS_HOME={} {PROGRAM} hook {client} || true", world.state.display());
        for (event, entries) in all["hooks"].as_object().unwrap() {
            shown +=
                &format!("{event} {}\n", entries.to_string().replace('\'', "").replace(&command, "HOOK"));
        }
        shown.push('\n');
    }
    insta::assert_snapshot!("events", shown);
}

#[test]
fn removing_leaves_no_file_or_folder_behind() {
    let world = World::new();
    let before = names_in(&world.home);
    for client in CLIENTS {
        world.run(&["connect", client]).ok();
        world.run(&["connect", client, "--remove"]).ok();
        assert_eq!(names_in(&world.home), before, "{client}");
    }
}

#[test]
fn the_users_own_hooks_come_first_and_removing_restores_every_byte() {
    let (world, home) = world_and_home();
    let theirs = r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"shadowlens hook auto && say done"}]}],"SessionEnd":[]}}"#;
    for (file, text) in [
        (".claude.json", "{\n  \"mcpServers\": {}\n}"),
        (".claude/settings.json", theirs),
        (".codex/config.toml", "# Mine\r\nmodel = 'm'\n\n[history]\r\nmax_bytes = 1"),
        (".codex/hooks.json", "{}\n"),
        (".cursor/mcp.json", ""),
        (
            ".cursor/hooks.json",
            "{\n    \"hooks\": {\n        \"stop\": [{ \"command\": \"x\" }] // Mine\n    }\n}\n",
        ),
        (".gemini/settings.json", "// Nothing yet\n"),
        (".copilot/hooks/mine.json", "{}"),
        (".config/opencode/opencode.jsonc", "{\n\t// Mine\n\t\"share\": \"disabled\",\n}\n"),
    ] {
        home.write(file, text);
    }
    let configuration = || {
        let files = contents(&world.home).into_iter().filter(|(file, _)| !file.starts_with(&world.state));
        Vec::from_iter(files.map(|(file, bytes)| (file, String::from_utf8(bytes).unwrap())))
    };
    let before = configuration();
    for client in CLIENTS {
        world.run(&["connect", client]).ok();
        let connected = configuration();
        assert_contains(&world.run(&["connect", client]).ok(), "already");
        assert_eq!(configuration(), connected, "{client}");
    }
    let stop = read_json(&home, ".claude/settings.json")["hooks"]["Stop"].take();
    assert_eq!(stop[0]["hooks"][0]["command"], "shadowlens hook auto && say done");
    assert_contains(stop[1]["hooks"][0]["command"].as_str().unwrap(), "hook claude-code");
    for client in CLIENTS {
        world.run(&["connect", client, "--remove"]).ok();
    }
    assert_eq!(configuration(), before);
}

#[test]
fn a_hook_keeps_its_place_and_its_policy_among_later_edits() {
    let (world, home) = world_and_home();
    home.write("my policy.toml", "version = 1\n");
    world.run(&["connect", "codex", "--policy", "my policy.toml"]).ok();
    let (mut all, mine) = (read_json(&home, ".codex/hooks.json"), json!({ "command": "mine" }));
    let connected = all["hooks"]["Stop"][0]["hooks"][0].clone();
    assert_contains(connected["command"].as_str().unwrap(), "/my policy.toml' || true");
    all["hooks"]["Stop"][0]["hooks"][0]["command"] = json!("/old/shadowlens hook codex || true");
    all["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(mine.clone());
    home.write(".codex/hooks.json", all.to_string());

    world.run(&["connect", "codex"]).ok();
    assert_eq!(
        read_json(&home, ".codex/hooks.json")["hooks"]["Stop"],
        json!([{ "hooks": [connected, mine] }])
    );
    world.run(&["connect", "codex", "--remove"]).ok();
    assert_eq!(read_json(&home, ".codex/hooks.json"), json!({ "hooks": { "Stop": [{ "hooks": [mine] }] } }));
}

#[test]
fn a_file_of_hooks_that_cannot_be_edited_stops_all_but_no_hooks() {
    let (world, home) = world_and_home();
    home.write(".claude/settings.json", r#"{"hooks": {"Stop": {}}}"#);
    insta::assert_snapshot!(world.run(&["connect", "claude-code"]).error(), @"Cannot edit ~/.claude/settings.json: its hooks.Stop is not a list. It was left as it is. Mend it, or add what --print shows.");
    assert!(!world.home.join(".claude.json").exists());
    world.run(&["connect", "claude-code", "--no-hooks"]).ok();
    assert_eq!(home.read(".claude/settings.json"), r#"{"hooks": {"Stop": {}}}"#);

    home.write(".config/opencode/plugins/shadowlens.js", "// Mine\n");
    assert_contains(&world.run(&["connect", "opencode"]).error(), "Shadowlens did not write it");
    world.run(&["connect", "opencode", "--remove"]).ok();
    assert_eq!(home.read(".config/opencode/plugins/shadowlens.js"), "// Mine\n");
}

#[test]
fn copilot_and_vscode_share_one_file_until_both_are_removed() {
    let (world, home) = world_and_home();
    let file = ".copilot/hooks/shadowlens.json";
    world.run(&["connect", "vscode"]).ok();
    assert_contains(&home.read(file), "hook vscode");
    world.run(&["connect", "copilot"]).ok();
    assert_contains(&world.run(&["connect", "vscode", "--remove"]).ok(), "stay, since copilot runs them too");
    assert_contains(&home.read(file), "hook auto");
    world.run(&["connect", "copilot", "--remove"]).ok();
    assert!(!world.home.join(file).exists());
}

#[test]
fn a_binary_that_is_gone_blocks_no_client_and_doctor_says_so() {
    let (mut world, home) = world_and_home();
    let link = world.home.join("it's bin/shadowlens");
    fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(PROGRAM, &link).unwrap();
    world.set_env("PATH", format!("{}:{}", link.parent().unwrap().display(), std::env::var("PATH").unwrap()));
    world.run(&["connect", "codex"]).ok();
    world.run(&["connect", "gemini", "--no-hooks"]).ok();
    let hook_lines = || {
        let report = world.run(&["doctor"]).stdout;
        Vec::from_iter(report.lines().filter(|line| line.contains(" hook: "))).join("\n")
    };
    insta::assert_snapshot!(hook_lines(), @"
    ok    codex hook: has not fired yet. Codex skips hooks until you approve them: type /hooks in it.
    ok    gemini hook: not installed; `shadowlens connect gemini` adds it
    ");

    fs::remove_file(link).unwrap();
    let hook = read_json(&home, ".codex/hooks.json")["hooks"]["Stop"][0]["hooks"][0].take();
    let ran = Command::new("sh").args(["-c", hook["command"].as_str().unwrap()]).output().unwrap();
    assert_eq!((ran.status.code(), ran.stdout), (Some(0), Vec::new()));
    assert_contains(
        &hook_lines(),
        "FAULT codex hook: It runs ~/it's bin/shadowlens, which is gone, so no turns are recorded.",
    );
}

#[test]
fn the_plugin_has_this_version_and_every_event_that_connect_installs() {
    let (world, home) = world_and_home();
    let plugin = Project { root: Path::new(env!("CARGO_MANIFEST_DIR")).join("host/plugins/shadowlens") };
    for manifest in [".claude-plugin/plugin.json", ".github/plugin/plugin.json", "gemini-extension.json"] {
        assert_eq!(read_json(&plugin, manifest)["version"], env!("CARGO_PKG_VERSION"), "{manifest}");
    }
    let shared = read_json(&plugin, "hooks/hooks.json");
    for (client, file) in [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".copilot/hooks/shadowlens.json"),
    ] {
        world.run(&["connect", client]).ok();
        for (event, entries) in read_json(&home, file)["hooks"].as_object().unwrap() {
            let group = &shared["hooks"][event][0];
            assert_eq!(group["hooks"][0]["command"], "shadowlens hook auto || true", "{event}");
            for tool in entries[0]["matcher"].as_str().into_iter().flat_map(|matcher| matcher.split('|')) {
                assert_contains(group["matcher"].as_str().unwrap(), tool);
            }
        }
    }
}
