//! Restore beside git, the engine under load and at rest, and the size of a long history.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::accuracy::{serve, text};
use crate::bench::{Bench, append, medians, memory, run as run_command, time};
use crate::history::git_snapshot;
use crate::lens::EDITED;
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const CLIENTS: usize = 8;
const CALLS: usize = 5000;
const SNAPSHOTS: usize = 10_000;

fn shadow_git(bench: &Bench, project: &Path, args: &[&str]) -> Result<String> {
    run_command(&mut bench.command("git", project, &[&["--git-dir=.shadowgit.git"], args].concat()))
}

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let django = bench.supplies.django()?;
    let (ours, theirs) = (bench.copy(&django, "ours")?, bench.copy(&django, "git")?);
    run_command(&mut bench.git(&theirs, &["init", "-q"])).and_then(|_| git_snapshot(bench, &theirs))?;
    run_command(&mut bench.git(&theirs, &["tag", "first"]))?;
    let (mut client, files) = (serve(bench, &ours)?, EDITED.map(|file| format!("django/{file}.py")));
    let first = shadow_git(bench, &ours, &["rev-parse", "HEAD"])?;
    let [restore, git] = medians(11, |round| {
        [&ours, &theirs].iter().try_for_each(|project| {
            files.iter().try_for_each(|file| append(&project.join(file), &format!("# {round}")))
        })?;
        let restored = time(|| {
            let answer = client.call("restore", json!({ "to": first.trim(), "paths": files }))?;
            ensure!(answer["structuredContent"]["changed"]["total"] == files.len(), "{answer}");
            Ok(())
        });
        let checkout = Vec::from_iter(
            ["checkout", "-q", "first", "--"].into_iter().chain(files.iter().map(String::as_str)),
        );
        Ok([
            restored?,
            time(|| {
                git_snapshot(bench, &theirs).and_then(|_| run_command(&mut bench.git(&theirs, &checkout)))
            })?,
        ])
    })?;
    row("Restoring ten files", "ms", restore, ("a git snapshot and checkout", git), Target::Times(1.0));

    let pid = bench.engine_pid()?;
    load(bench, &ours, &files, CALLS / 5)?;
    let warm = memory(pid, "VmRSS")?;
    load(bench, &ours, &files, CALLS)?;
    row(
        "Engine after 5,000 more calls by 8 clients, none failed or lost",
        "MB",
        memory(pid, "VmRSS")?,
        ("after the first 1,000", warm),
        Target::Times(0.8),
    );

    let rxjs = bench.supplies.rxjs()?;
    (1..20).try_for_each(|at| {
        run_command(&mut bench.shadowlens(&bench.copy(&rxjs, &format!("idle-{at}"))?, &["track"])).map(drop)
    })?;
    std::thread::sleep(Duration::from_secs(20));
    let before = processor_seconds(pid)?;
    std::thread::sleep(Duration::from_secs(60));
    row(
        "An idle engine with 20 projects",
        "%",
        (processor_seconds(pid)? - before).max(0.01) / 0.6,
        ("a core", 100.0),
        Target::Under(0.5),
    );
    Ok(())
}

/// User and system time, in the kernel's ticks of a hundredth of a second.
fn processor_seconds(pid: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let ticks = stat.rsplit_once(") ").context("no fields")?.1.split(' ').skip(11).take(2);
    Ok(ticks.map(str::parse::<f64>).sum::<Result<f64, _>>()? / 100.0)
}

/// Fails if a call does, or if a checkpoint lacks what its client had just written.
fn load(bench: &Bench, project: &Path, churned: &[String], calls: usize) -> Result<()> {
    let work = |number: usize| -> Result<()> {
        let (mut client, own) =
            (Client::start(bench.shadowlens(project, &[]))?, format!("client-{number}.txt"));
        for call in 0..calls / CLIENTS {
            let (tool, arguments) = match (call + number) % 8 {
                0 => ("checkpoint", json!({ "title": "Load" })),
                1 => ("git_command", json!({ "command": "log --oneline -5" })),
                2 => ("get_map", json!({ "area": "django/utils" })),
                3 => ("list_repos", json!({})),
                4 => ("get_history", json!({ "file": "django/utils", "limit": 2 })),
                5 => ("restore", json!({ "to": "HEAD~1", "paths": ["django/urls"], "preview": true })),
                _ => (
                    "get_code_context",
                    json!({ "symbols": [{ "name": "slugify", "file": "utils/text.py" }] }),
                ),
            };
            let written = format!("{calls} {call}");
            if tool == "checkpoint" {
                fs::write(project.join(&own), &written)?;
            }
            let answer = client.call(tool, arguments)?["structuredContent"].take();
            let commit = text(&answer["commit"]) + &text(&answer["saved_in"]);
            ensure!(
                tool != "checkpoint"
                    || shadow_git(bench, project, &["show", &format!("{commit}:{own}")])? == written,
                "{answer}"
            );
        }
        Ok(())
    };
    let is_over = AtomicBool::new(false);
    std::thread::scope(|threads| {
        threads.spawn(|| {
            for (at, file) in
                churned.iter().cycle().enumerate().take_while(|_| !is_over.load(Ordering::Relaxed))
            {
                let _ = append(&project.join(file), &format!("# {at}"));
                std::thread::sleep(Duration::from_millis(100));
            }
        });
        let clients: Vec<_> = (0..CLIENTS).map(|number| threads.spawn(move || work(number))).collect();
        let outcomes: Vec<_> =
            clients.into_iter().map(|it| it.join().ok().context("a client panicked")?).collect();
        is_over.store(true, Ordering::Relaxed);
        outcomes.into_iter().collect()
    })
}

/// It takes ten minutes, so it is a suite of its own.
pub fn disk(bench: &Bench) -> Result<()> {
    heading();
    let project = bench.copy(&bench.supplies.django()?, "ours")?;
    let mut client = serve(bench, &project)?;
    let listing = shadow_git(bench, &project, &["ls-tree", "-r", "--name-only", "HEAD", "django"])?;
    let (files, mut random) =
        (Vec::from_iter(listing.lines().filter(|it| it.ends_with(".py"))), fastrand::Rng::with_seed(1));
    let mut snapshots = |count: usize| {
        medians(count, |_| {
            append(&project.join(files[random.usize(..files.len())]), &format!("# {}", random.u64(..)))?;
            Ok([
                time(|| client.call("checkpoint", json!({ "title": "Edit" })))?,
                time(|| client.call("git_command", json!({ "command": "log -20" })))?,
            ])
        })
    };
    let (first, _, last) = (snapshots(200)?, snapshots(SNAPSHOTS - 400)?, snapshots(200)?);
    row(
        "The last 200 of 10,000 one-file checkpoints",
        "ms",
        last[0],
        ("the first 200", first[0]),
        Target::Times(0.67),
    );
    row("`log -20` after them", "ms", last[1], ("at first", first[1]), Target::Times(0.67));
    std::thread::sleep(Duration::from_secs(15));
    bench.stop_engine()?;
    let megabytes = || -> Result<f64> {
        let store = shadow_git(bench, &project, &["rev-parse", "--absolute-git-dir"])?;
        let usage = run_command(&mut bench.command("du", &project, &["-sk", store.trim_end()]))?;
        Ok(usage.split('\t').next().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
    };
    let ours = megabytes()?;
    shadow_git(bench, &project, &["gc", "-q", "--prune=now"])?;
    row("The history on disk", "MB", ours, ("after `git gc`", megabytes()?), Target::Times(0.67));
    Ok(())
}
