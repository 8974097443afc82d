//! `shadowlens connect`, completions and the examples in the help.

mod hooks;
mod roots;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::{Client, PATIENCE, Project, World, assert_contains};

#[test]
fn each_client_gets_an_entry_that_starts_the_server() {
    let world = World::new();
    for (client, file, list) in [
        ("claude-code", ".claude.json", "mcpServers"),
        ("claude-desktop", ".config/Claude/claude_desktop_config.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".config/Code/User/mcp.json", "servers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("copilot", ".copilot/mcp-config.json", "mcpServers"),
    ] {
        let (file, args) = (world.home.join(file), ["connect", client, "--toolsets", "core,memory"]);
        let printed = world.run(&[&args[..], &["--print"]].concat()).ok();
        assert_contains(&world.run(&["connect", client, "--remove"]).ok(), "has no entry");
        assert!(!file.exists());
        world.run(&args).ok();
        let text = fs::read_to_string(file).unwrap();
        assert_eq!(text.trim(), printed.trim());
        assert_contains(&world.run(&args).ok(), "already");

        let all: Value = if client == "codex" {
            toml::from_str(&text).unwrap()
        } else {
            serde_json::from_str(&text).unwrap()
        };
        let entry = &all[list]["shadowlens"];
        assert_eq!(entry["env"]["SHADOWLENS_HOME"], json!(world.state));
        assert_eq!(entry["command"], env!("CARGO_BIN_EXE_shadowlens"));
        let flags = Vec::from_iter(entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()));
        assert!(
            Client::spawn(world.command(&flags))
                .without_handshake()
                .tool_names()
                .contains(&"brief".to_owned())
        );
    }
}

#[test]
fn all_else_in_a_configuration_stays_as_it_was_typed() {
    let world = World::new();
    let home = Project::create(world.home.clone());
    let json = "\u{feff}{\r\n\t// Mine\r\n\t\"theme\": \"dark\", /* kept */\r\n\t\"mcpServers\": {\r\n\t\t\"other\": { \"command\": \"x\" },\r\n\t},\r\n}\r\n";
    let toml = "# Mine\r\nmodel = 'm' # kept\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'\r\n\r\n[tui]\r\n";
    for (client, file, text) in [
        ("gemini", ".gemini/settings.json", json),
        ("codex", ".codex/config.toml", toml),
        ("codex", ".codex/config.toml", "mcp_servers = { other = { command = 'x' } }\n"),
    ] {
        let (link, real) = (world.home.join(file), world.home.join("dotfile"));
        home.write("dotfile", text);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(&real, &link).unwrap();
        world.run(&["connect", client]).ok();
        assert_contains(&fs::read_to_string(&real).unwrap(), "--track");
        world.run(&["connect", client, "--remove"]).ok();
        assert_eq!(fs::read_to_string(&real).unwrap(), text);
        assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
        fs::remove_file(link).unwrap();
    }

    home.write(".cursor/mcp.json", r#"{"mcpServers": {"shadowlens": {"command": "old", "timeout": 5}}}"#);
    world.run(&["connect", "cursor"]).ok();
    let updated = fs::read_to_string(world.home.join(".cursor/mcp.json")).unwrap();
    assert!(updated.contains("\"timeout\": 5") && !updated.contains("\"old\""), "{updated}");
    for broken in ["{\"a\": ", "[]", "{\"a\": 1 \"b\": 2}", "{\"mcpServers\": 1}"] {
        home.write(".cursor/mcp.json", broken);
        assert_contains(&world.run(&["connect", "cursor"]).error(), "left as it is");
        assert_eq!(fs::read_to_string(world.home.join(".cursor/mcp.json")).unwrap(), broken);
    }
    assert_contains(&world.run(&["connect", "vscode", "--toolsets", "memroy"]).error(), "no toolset named");
}

#[test]
fn the_entries_that_could_not_work_are_mended() {
    let world = World::new();
    let home = Project::create(world.home.clone());
    let file = ".config/Code/User/mcp.json";
    home.write(file, r#"{"servers": {"shadowlens": {"env": {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}}}}"#);
    world.run(&["connect", "vscode"]).ok();
    let all: Value = serde_json::from_str(&home.read(file)).unwrap();
    assert_eq!(all["servers"]["shadowlens"]["env"], json!({ "SHADOWLENS_HOME": world.state }));

    let package = ".local/share/Packages/Claude_pzs8sxrjxfjjc";
    fs::create_dir_all(world.home.join(package)).unwrap();
    world.run(&["connect", "claude-desktop"]).ok();
    let private_copy = format!("{package}/LocalCache/Roaming/Claude/claude_desktop_config.json");
    assert_contains(&home.read(&private_copy), "shadowlens");
    assert!(!world.home.join(".config/Claude").exists());
}

#[test]
fn claude_code_keeps_what_it_writes_under_its_lock() {
    let world = World::new();
    let (home, lock) = (Project::create(world.home.clone()), world.home.join(".claude.json.lock"));
    let lock_at = |time| {
        fs::create_dir(&lock).unwrap();
        fs::File::open(&lock).unwrap().set_modified(time).unwrap();
    };
    lock_at(SystemTime::now() + PATIENCE);
    let mut connecting = world.command(&["connect", "claude-code"]);
    let mut connecting = connecting.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(connecting.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(said, "Waiting for Claude Code to release ~/.claude.json.lock.");
    home.write(".claude.json", r#"{"numStartups": 2}"#);
    fs::remove_dir(&lock).unwrap();
    assert!(connecting.wait().unwrap().success() && !lock.exists());
    assert_contains(&home.read(".claude.json"), r#"{"numStartups": 2, "mcpServers": {"shadowlens""#);

    lock_at(SystemTime::UNIX_EPOCH);
    world.run(&["connect", "claude-code", "--remove"]).ok();
    assert_eq!((home.read(".claude.json").as_str(), lock.exists()), (r#"{"numStartups": 2}"#, false));
}

#[test]
fn only_tools_that_must_be_called_unasked_are_always_loaded() {
    let tools = World::new().serve().tools();
    let marked = tools.iter().filter(|tool| tool["_meta"] == json!({ "anthropic/alwaysLoad": true }));
    let mut names = Vec::from_iter(marked.map(|tool| tool["name"].as_str().unwrap()));
    names.sort();
    assert_eq!(names, ["checkpoint", "get_code_context"]);
}

/// Copilot CLI and opencode end all of those as they quit, and other clients share the engine.
#[test]
#[cfg(target_os = "linux")]
fn the_engine_is_no_descendant_of_the_server_that_started_it() {
    let world = World::new();
    world.tracked("shop", &[]);
    world.run(&["stop"]).ok();
    let mut client = world.serve();
    client.call("list_repos", json!({})).ok();
    let parent = |pid: &String| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| Some(line.strip_prefix("PPid:")?.trim().to_owned()))
    };
    crate::support::eventually("the engine is on its own", || {
        let mut ancestors = std::iter::successors(Some(world.engine_pid().to_string()), parent);
        ancestors.all(|pid| pid != std::process::id().to_string())
    });
}

#[test]
fn bash_completes_a_command() {
    let script = World::new().run(&["completions", "bash"]).ok();
    let ask =
        "COMP_WORDS=(shadowlens conn); COMP_CWORD=1; _shadowlens shadowlens conn shadowlens; echo $COMPREPLY";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{script}\n{ask}")).unwrap();
    assert_eq!(std::process::Command::new("bash").arg(file.path()).output().unwrap().stdout, b"connect\n");
}

#[test]
fn a_project_that_was_untracked_stays_so_under_a_connected_client() {
    let mut world = World::new();
    world.cwd = world.tracked("shop", &[]).root;
    world.run(&["untrack"]).ok();
    assert_contains(&world.run(&["call", "--track", "list_repos"]).error(), "untracked this project");
    world.run(&["track"]).ok();
    assert_contains(&world.run(&["call", "--track", "recall"]).error(), "--toolsets core,memory");
}

#[test]
fn connecting_again_keeps_flags_and_removing_keeps_comments_in_place() {
    let world = World::new();
    let home = Project::create(world.home.clone());
    let read = |file: &str| fs::read_to_string(world.home.join(file)).unwrap();
    home.write(
        ".cursor/mcp.json",
        r#"{"mcpServers": {"shadowlens": {"args": ["-y", "--policy", "/p.toml", "--toolsets=git"]}}}"#,
    );
    world.run(&["connect", "cursor", "--toolsets", "core"]).ok();
    let entry: Value = serde_json::from_str(&read(".cursor/mcp.json")).unwrap();
    assert_eq!(
        entry["mcpServers"]["shadowlens"]["args"],
        json!(["--track", "--toolsets", "core", "--policy", "/p.toml"])
    );

    let ours = "# Above\n[mcp_servers.shadowlens]\nargs = [\n 'x',\n]\n# Between\n[mcp_servers.shadowlens.env]\nA = 'b'\n";
    home.write(".codex/config.toml", format!("{ours}[tui]\n# Last\n"));
    world.run(&["connect", "codex", "--remove"]).ok();
    assert_eq!(read(".codex/config.toml"), "# Above\n# Between\n[tui]\n# Last\n");
    world.run(&["connect", "codex"]).ok();
    assert_contains(&read(".codex/config.toml"), "[tui]\n# Last\n\n[mcp_servers.shadowlens]");
}
