//! What each kind of change costs on Django and on ten times Django, with the engine's peak memory.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::accuracy::serve;
use crate::bench::{Bench, append, medians, memory, run as run_command, time};
use crate::changes::{Change, HUB};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const JOBS: [&str; 8] = [
    "One-file `checkpoint`",
    "Edit, to a fresh answer",
    "Add, to a fresh answer",
    "Delete, to a fresh answer",
    "Edit of a file that 500 import",
    "`checkpoint` of code that most tests reach",
    "Branch switch of 1,000 files",
    "Map of a second worktree",
];
/// These should cost the same in a project of any size.
const SMALL_JOBS: usize = 4;
/// As between an assistant's calls. It also spreads the rounds, so that not all meet one job of the engine's own.
const PAUSE: Duration = Duration::from_millis(100);
const SWITCHED_FILES: usize = 1000;

struct Costs {
    from_nothing: f64,
    /// Milliseconds and megabytes, in the order of [`JOBS`].
    jobs: Vec<[f64; 2]>,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (one, ten) = (measure(bench)?, measure(&Bench::new(&bench.supplies.tenfold())?)?);
    heading();
    for (at, job) in JOBS.iter().enumerate() {
        let (peer, target) = match at {
            2 | 3 => (("two edits", one.jobs[1][0] * 2.0), Target::Times(1.0)),
            _ => (("our map from nothing", one.from_nothing), Target::None),
        };
        row(job, "ms", one.jobs[at][0], peer, target);
        let target = if at < SMALL_JOBS { Target::Times(0.67) } else { Target::None };
        row("At ten times", "ms", ten.jobs[at][0], ("at one", one.jobs[at][0]), target);
    }
    let earlier = bench.supplies.earlier().map(|earlier| measure(&Bench::new(&earlier)?)).transpose()?;
    println!("\n| Peak memory, in MB | Django | The earlier release | Ten times |\n|---|---|---|---|");
    for (at, job) in JOBS.iter().enumerate() {
        let earlier = earlier.as_ref().map_or("not run".to_owned(), |it| format!("{:.0}", it.jobs[at][1]));
        println!("| {job} | {:.0} | {earlier} | {:.0} |", one.jobs[at][1], ten.jobs[at][1]);
    }
    Ok(())
}

fn git(bench: &Bench, project: &Path, args: &[&str]) -> Result<String> {
    let settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
    run_command(&mut bench.command("git", project, &[&settings, args].concat()))
}

/// A repository on `main`, whose branch `other` adds a function to each of a thousand files.
fn repository(bench: &Bench, project: &Path) -> Result<()> {
    for args in [
        &["init", "-qb", "main"][..],
        &["add", "-A"],
        &["commit", "-qm", "Start"],
        &["switch", "-qc", "other"],
    ] {
        git(bench, project, args)?;
    }
    let sources =
        git(bench, project, &["ls-files", "django/*.py", "tests/*.py", ":!django/utils/*", ":!django/db/*"])?;
    for file in sources.lines().filter(|file| project.join(file).is_file()).take(SWITCHED_FILES) {
        append(&project.join(file), "def on_the_other_branch(): pass")?;
    }
    git(bench, project, &["commit", "-qam", "Other"])?;
    git(bench, project, &["switch", "-q", "main"])?;
    run_command(&mut Command::new("sync")).map(drop)
}

fn measure(bench: &Bench) -> Result<Costs> {
    let project = bench.copy(&bench.supplies.django()?, "django")?;
    repository(bench, &project)?;
    let from_nothing = time(|| serve(bench, &project)?.call("get_map", json!({})))?;
    let (mut client, engine) = (Client::start(bench.shadowlens(&project, &[]))?, bench.engine_pid()?);
    let mut jobs = Vec::new();
    let mut job = |rounds: usize, round: &mut dyn FnMut(usize) -> Result<f64>| {
        // This sets the peak back to the present size (`proc_pid_clear_refs(5)`).
        fs::write(format!("/proc/{engine}/clear_refs"), "5")?;
        let [took] = medians(rounds, |number| Ok([round(number)?]))?;
        jobs.push([took, memory(engine, "VmHWM")?]);
        anyhow::Ok(())
    };

    job(41, &mut |round| {
        append(&project.join(crate::history::EDITED), &format!("# {round}"))?;
        sleep(PAUSE);
        time(|| client.call("checkpoint", json!({ "title": "Edit" })))
    })?;
    for change in [Change::Edit, Change::Add, Change::Delete, Change::EditHub] {
        job(21, &mut |round| {
            sleep(PAUSE);
            change.make(&project, round)?;
            time(|| {
                ensure!(change.is_seen(&mut client, round)?, "the answer was stale");
                Ok(())
            })
        })?;
    }
    job(5, &mut |round| {
        let file = project.join(crate::history::EDITED);
        let text = fs::read_to_string(&file)?;
        fs::write(
            file,
            text.replacen("    return clone\n", &format!("    id({round})\n        return clone\n"), 1),
        )?;
        time(|| {
            let saved = client.call("checkpoint", json!({ "title": "Edit" }))?;
            let picked = saved["structuredContent"]["tests"]["files"]["total"].as_u64();
            // The earlier release picks none.
            ensure!(bench.supplies.is_earlier || picked > Some(100), "{saved}");
            Ok(())
        })
    })?;
    let asked = json!({ "symbols": [{ "name": "on_the_other_branch", "file": "django/apps/config.py" }] });
    job(5, &mut |round| {
        // Each switch leads to a tree that no kept map has.
        append(&project.join(HUB), &format!("# {round}"))?;
        client.call("get_map", json!({}))?;
        let branch = ["other", "main"][round % 2];
        git(bench, &project, &["switch", "-q", branch])?;
        time(|| {
            let answer = client.call("get_code_context", asked.clone())?;
            let is_found = answer["structuredContent"]["context"]["targets"][0].get("symbol").is_some();
            ensure!(is_found == (branch == "other"), "the answer was stale: {answer}");
            Ok(())
        })
    })?;
    job(1, &mut |_| {
        let worktree = project.with_extension("second");
        git(bench, &project, &["worktree", "add", "-q", &worktree.to_string_lossy(), "main"])?;
        run_command(&mut Command::new("sync"))?;
        time(|| serve(bench, &worktree)?.call("get_map", json!({})))
    })?;
    bench.stop_engine()?;
    Ok(Costs { from_nothing, jobs })
}
