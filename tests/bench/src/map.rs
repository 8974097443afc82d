//! The map, beside CodeGraph.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::accuracy::serve;
use crate::bench::{Bench, medians, memory, run as run_command, time};
use crate::changes::Change;
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const ASKED: &str = "get_object_or_404";

pub fn codegraph(bench: &Bench, project: &Path, args: &[&str]) -> Result<Command> {
    let package = bench.supplies.npm("codegraph", "@colbymchenry/codegraph@1.6.1")?;
    let mut command = bench.command(
        package.join("node_modules/@colbymchenry/codegraph-linux-x64/bin/codegraph"),
        project,
        args,
    );
    command
        .envs(["NO_UPDATE_CHECK", "NO_DOWNLOAD", "NO_DAEMON"].map(|name| (format!("CODEGRAPH_{name}"), "1")))
        .env("CODEGRAPH_TELEMETRY", "0");
    Ok(command)
}

/// The time and peak memory of tracking a project and reading its map, with no engine running before.
pub fn from_nothing(bench: &Bench, corpus: &Path, name: &str) -> Result<(PathBuf, f64, f64)> {
    bench.stop_engine()?;
    for state in ["projects.json", "maps"] {
        run_command(Command::new("rm").arg("-rf").arg(bench.home.path().join("state").join(state)))?;
    }
    let project = bench.copy(corpus, name)?;
    run_command(&mut bench.shadowlens(&project, &["call", "list_repos"]))?;
    let took = time(|| serve(bench, &project)?.call("get_map", json!({})))?;
    Ok((project, took, memory(bench.engine_pid()?, "VmHWM")?))
}

/// The time of `codegraph init`, and its peak memory as sampled.
pub fn codegraph_from_nothing(bench: &Bench, project: &Path) -> Result<(f64, f64)> {
    let (mut init, mut peak) = (codegraph(bench, project, &["init", "."])?, 0f64);
    let took = time(|| {
        let mut process = init.stdout(std::process::Stdio::null()).spawn()?;
        while process.try_wait()?.is_none() {
            let children =
                fs::read_to_string(format!("/proc/{0}/task/{0}/children", process.id())).unwrap_or_default();
            let family = children.split_whitespace().filter_map(|pid| pid.parse().ok()).chain([process.id()]);
            peak = family.filter_map(|pid| memory(pid, "VmHWM").ok()).fold(peak, f64::max);
            std::thread::sleep(Duration::from_millis(10));
        }
        ensure!(process.wait()?.success(), "codegraph init failed");
        Ok(())
    })?;
    Ok((took, peak))
}

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let django = bench.supplies.django()?;
    let theirs = bench.copy(&django, "codegraph")?;
    let (their_time, their_memory) = codegraph_from_nothing(bench, &theirs)?;
    let mut ours = PathBuf::new();
    let [cold, peak] = medians(bench.cold_rounds(), |round| {
        let (project, took, peak) = from_nothing(bench, &django, &format!("ours-{round}"))?;
        ours = project;
        Ok([took, peak])
    })?;
    row(
        "Map from nothing, first snapshot included",
        "ms",
        cold,
        ("CodeGraph", their_time),
        Target::Times(35.0),
    );
    row("Its peak memory", "MB", peak, ("CodeGraph", their_memory), Target::Times(4.0));

    let restart = || {
        bench.stop_engine()?;
        time(|| Client::start(bench.shadowlens(&ours, &[]))?.call("get_map", json!({})))
    };
    let [warm] = medians(5, |_| Ok([restart()?]))?;
    row("Restart with a warm cache", "ms", warm, ("our map from nothing", cold), Target::Times(8.0));

    let (mut client, mut peer) = (
        Client::start(bench.shadowlens(&ours, &[]))?,
        Client::start(codegraph(bench, &theirs, &["serve", "--mcp"])?)?,
    );
    let mut ask_peer = |name: &str| peer.call("codegraph_callers", json!({ "symbol": name }));
    let asked = json!({ "symbols": [{ "name": ASKED, "file": "django/shortcuts.py" }] });
    let [warm, peer_warm] = medians(201, |_| {
        Ok([time(|| client.call("get_code_context", asked.clone()))?, time(|| ask_peer(ASKED))?])
    })?;
    row("Warm `get_code_context`", "ms", warm, ("CodeGraph's `callers`", peer_warm), Target::Times(1.2));

    for (change, name) in [(Change::Edit, "Edit"), (Change::Add, "Add"), (Change::Delete, "Delete")] {
        let [fresh, peer_fresh] = medians(if bench.supplies.is_tenfold { 3 } else { 7 }, |round| {
            let until_seen = |project: &Path, is_seen: &mut dyn FnMut() -> Result<bool>| {
                change.make(project, round)?;
                let mut attempts = (0..6000).map(|attempt| {
                    std::thread::sleep(Duration::from_millis(attempt.min(1) * 10));
                    is_seen().unwrap_or(false)
                });
                attempts.find(|is_seen| *is_seen).context("the change was never seen")
            };
            Ok([
                time(|| until_seen(&ours, &mut || change.is_seen(&mut client, round)))?,
                time(|| {
                    until_seen(
                        &theirs,
                        &mut || Ok(change.shows_in(&ask_peer(&Change::callee(round))?, round)),
                    )
                })?,
            ])
        })?;
        let job = format!("{name}, to a fresh answer");
        row(&job, "ms", fresh, ("CodeGraph's watcher", peer_fresh), Target::Times(150.0));
    }
    drop((client, peer));
    Ok(())
}
