//! Every released command and flag is still accepted, and JSON output keeps its fields.

use serde_json::{Value, json};

use super::fixtures::Fields;
use super::shop;
use crate::support::World;

/// Run in this order, each after its exit code. `ENTRY` stands for a memory entry's id.
const RUN: &str = "
0 --version
0 status --json
0 log -n 5 --since 2020-01-01 --json -C shop src
0 log --project shop
0 diff HEAD~1 HEAD --names -C shop -- src
0 diff --stat --project shop
0 lens --base HEAD~1 --head HEAD --format markdown -C shop
0 lens --git --base main --format html --project shop
1 check . --base main --format json
1 check --format sarif
1 check --format text
0 call get_map {} --json --track --toolsets core,git --policy ../policy.toml
0 restore HEAD~1 src --preview --json -C shop
0 restore HEAD~1 --dry-run --project shop
0 bisect --good HEAD~1 --with build -v -C shop -- grep -q fee src/billing/rate.ts
0 restore HEAD~1 src
0 undo --preview --json -C shop
0 undo --dry-run --project shop
0 undo
0 memory list rate --kind learning --status active --file src -n 5 --json -C shop
0 memory --project shop list --limit 5
0 memory export ../memory.json
0 memory forget ENTRY --yes
0 memory import ../memory.json
0 memory forget ENTRY -y
0 pack --out ../guide --at HEAD -C shop
0 audit --against --json
0 audit-log --tool get_map --since 2020-01-01 -n 5 --json
0 connect cursor --print
0 connect cursor --remove
0 completions bash
0 purge README.md --yes -C shop
0 untrack .
0 track .
0 untrack --delete --yes
0 stop
";

/// These would serve until stopped, reach beyond the test's folders, or repeat slow work. They are only parsed.
const PARSED: &str = "
engine
doctor
service install
service remove
ui --no-open --port 0 -C shop
ui --project shop
connect claude-code
connect claude-desktop
connect vscode
connect codex
connect gemini
completions elvish
completions fish
completions powershell
completions zsh
bisect --verbose --project shop
purge README.md -y --project shop
untrack --delete -y
pack -o ../guide --project shop
audit new.wasm --against old.wasm
audit-log --denied --digest abc123
--component tools.wasm --policy policy.toml --toolsets core --track
";

#[test]
fn every_command_runs_and_keeps_its_json_fields() {
    let mut world = World::new();
    let project = shop::track(&mut world);
    std::fs::write(world.home.join("policy.toml"), "version = 1\n").unwrap();
    project.write("build/out.txt", "built\n");
    // `check` cannot check while a line is no rule.
    project.write(".shadowgit-rules", "src/ui never depends on src/db\n");
    shop::change(&project);
    let mut client = world.serve_with(&["--toolsets", "core,memory"]);
    client.call("checkpoint", json!({ "title": "Orders" })).ok();
    let [learning, ..] = shop::entries();
    let entry = client.call("remember", learning).ok().structured;
    drop(client);

    let mut fields = Fields::default();
    for line in RUN.trim().lines() {
        let (code, command) = line.split_once(' ').unwrap();
        let typed = command.replace("ENTRY", entry["id"].as_str().unwrap());
        let ran = world.run(&typed.split(' ').collect::<Vec<_>>());
        assert_eq!(ran.code.to_string(), code, "{command}\n{}{}", ran.stdout, ran.stderr);
        if let Ok(output) = serde_json::from_str::<Value>(&ran.stdout) {
            fields.note(command, &output);
        }
    }
    fields.assert_none_lost("command-fields.txt");
}

#[test]
fn the_other_commands_and_flags_are_parsed() {
    let world = World::new();
    // Arguments are judged from left to right, so help is only reached if all before it are known.
    let parse = |command: &str| world.run(&command.split(' ').chain(["--help"]).collect::<Vec<_>>());
    for command in PARSED.trim().lines() {
        let ran = parse(command);
        assert_eq!(ran.code, 0, "{command}\n{}", ran.stderr);
    }
    for unknown in ["nothing", "ui --nothing", "connect nothing"] {
        assert_eq!(parse(unknown).code, 2, "{unknown}");
    }
}
