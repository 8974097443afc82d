//! The map on Django, beside CodeGraph, and on ten times Django.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::accuracy::serve;
use crate::bench::{Bench, append, medians, memory, run as run_command, time};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const EDITED: &str = "django/utils/text.py";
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
        Target::Times(30.0),
    );
    row("Its peak memory", "MB", peak, ("CodeGraph", their_memory), Target::Times(4.0));

    let restart = || {
        bench.stop_engine()?;
        time(|| Client::start(bench.shadowlens(&ours, &[]))?.call("get_map", json!({})))
    };
    let [warm] = medians(5, |_| Ok([restart()?]))?;
    row("Restart with a warm cache", "ms", warm, ("our map from nothing", cold), Target::Times(3.0));

    let (mut client, mut peer) = (
        Client::start(bench.shadowlens(&ours, &[]))?,
        Client::start(codegraph(bench, &theirs, &["serve", "--mcp"])?)?,
    );
    let mut ask = |name: &str| {
        let file = if name == ASKED { "django/shortcuts.py" } else { EDITED };
        client.call("get_code_context", json!({ "symbols": [{ "name": name, "file": file }] }))
    };
    let mut ask_peer = |name: &str| peer.call("codegraph_callers", json!({ "symbol": name }));
    let [asked, peer_asked] = medians(201, |_| Ok([time(|| ask(ASKED))?, time(|| ask_peer(ASKED))?]))?;
    row("Warm `get_code_context`", "ms", asked, ("CodeGraph's `callers`", peer_asked), Target::Times(1.0));

    let [fresh, peer_fresh] = medians(7, |round| {
        let edit = format!("def callee_{round}(): pass\ndef caller_{round}(): callee_{round}()");
        let until_seen = |project: &Path, ask: &mut dyn FnMut(&str) -> Result<serde_json::Value>| {
            append(&project.join(EDITED), &edit)?;
            let mut answers = (0..6000).map(|attempt| {
                std::thread::sleep(Duration::from_millis(attempt.min(1) * 10));
                ask(&format!("callee_{round}"))
                    .is_ok_and(|it| it.to_string().contains(&format!("caller_{round}")))
            });
            answers.find(|is_seen| *is_seen).context("the edit was never seen")
        };
        Ok([time(|| until_seen(&ours, &mut ask))?, time(|| until_seen(&theirs, &mut ask_peer))?])
    })?;
    row("Edit to fresh answer", "ms", fresh, ("CodeGraph's watcher", peer_fresh), Target::Times(50.0));
    drop((client, peer));

    if bench.supplies.is_tenfold {
        return Ok(());
    }
    let (_, took, large_peak) = from_nothing(bench, &bench.supplies.tenfold().django()?, "ours-ten")?;
    row("Map of ten times Django", "ms", took, ("12 times our map of one", cold * 12.0), Target::Times(1.0));
    row("Its peak memory", "MB", large_peak, ("12 times that of one", peak * 12.0), Target::Times(1.0));
    Ok(())
}
