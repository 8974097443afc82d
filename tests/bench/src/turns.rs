//! What the hooks cost on Django, beside starting git and beside jj's snapshot.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::bench::{Bench, append, medians, run as run_command, time};
use crate::history::EDITED;
use crate::report::{Target, heading, row};

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let (django, jj_binary) = (bench.supplies.django()?, bench.supplies.jj()?);
    let (ours, for_jj) = (bench.copy(&django, "ours")?, bench.copy(&django, "jj")?);
    let jj = |args: &[&str]| run_command(&mut bench.command(&jj_binary, &for_jj, args));
    jj(&["git", "init", "--no-colocate"])?;
    run_command(&mut bench.shadowlens(&ours, &["track"]))?;
    run_command(&mut bench.shadowlens(&ours, &["call", "get_map"]))?;

    let shell = |round| json!({ "tool_name": "Bash", "tool_input": { "command": format!("ls {round}") } });
    let [idle, git, prompt, stop, by_jj] = medians(21, |round| {
        append(&ours.join("README.rst"), "The person's edit.")?;
        let prompt = hook(bench, &ours, "UserPromptSubmit", json!({ "prompt": format!("Edit {round}") }))?;
        let git = time(|| run_command(&mut bench.command("git", &ours, &["--version"])))?;
        // While the model thinks, the engine comes to rest.
        std::thread::sleep(std::time::Duration::from_millis(200));
        let idle = hook(bench, &ours, "PreToolUse", shell(round))?;
        for copy in [&ours, &for_jj] {
            append(&copy.join(EDITED), &format!("def added_{round}(): pass"))?;
        }
        let stop = hook(bench, &ours, "Stop", json!({}))?;
        Ok([idle, git, prompt, stop, time(|| jj(&["util", "snapshot"]))?])
    })?;
    let listed: Value =
        serde_json::from_str(&run_command(&mut bench.shadowlens(&ours, &["turns", "--json"]))?)?;
    ensure!(listed["turns"][20]["files"] == json!([EDITED]), "{listed}");
    row("A hook with nothing to save", "ms", idle, ("`git --version`", git), Target::Times(0.33));
    row("Prompt hook, after an edit", "ms", prompt, ("jj", by_jj), Target::Times(1.0));
    row("Stop hook of a one-file turn, with its check", "ms", stop, ("jj", by_jj), Target::Times(1.0));
    Ok(())
}

fn hook(bench: &Bench, project: &Path, event: &str, mut payload: Value) -> Result<f64> {
    payload["hook_event_name"] = event.into();
    payload["cwd"] = json!(project);
    let input = bench.home.path().join("payload.json");
    std::fs::write(&input, payload.to_string())?;
    let mut command = bench.shadowlens(project, &["hook", "claude-code"]);
    command.stdin(File::open(input)?);
    time(|| run_command(&mut command))
}
