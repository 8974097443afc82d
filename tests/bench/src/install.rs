//! A release build from nothing, beside one of the commit that `SHADOWLENS_EARLIER_COMMIT` names.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::bench::{Bench, run as run_command};
use crate::report::{Target, heading, row};
use crate::supplies::checkout;

pub fn run(bench: &Bench) -> Result<()> {
    let Ok(earlier) = std::env::var("SHADOWLENS_EARLIER_COMMIT") else {
        println!("Not run: set SHADOWLENS_EARLIER_COMMIT to the commit to compare with.");
        return Ok(());
    };
    let (ours, theirs) = (install(bench, "HEAD", "ours")?, install(bench, &earlier, "earlier")?);
    heading();
    for (at, (job, unit)) in
        [("`cargo install`, processor time", "s"), ("The program", "MB"), ("Compressed", "MB")]
            .iter()
            .enumerate()
    {
        row(
            job,
            unit,
            ours[at],
            (&earlier, theirs[at]),
            if at < 2 { Target::Times(1.5) } else { Target::None },
        );
    }
    Ok(())
}

/// From a git URL, as the README has it. Each program is kept in `.bench/installed`.
fn install(bench: &Bench, commit: &str, name: &str) -> Result<[f64; 3]> {
    let (url, root) =
        (format!("file://{}", checkout().display()), bench.supplies.folder("installed").join(name));
    let commit = run_command(Command::new("git").args(["rev-parse", commit]).current_dir(checkout()))?;
    let target = root.join("target");
    run_command(Command::new("rm").arg("-rf").arg(&root))?;
    let mut cargo = Command::new("cargo");
    cargo.args(["install", "--locked", "--git", &url, "--rev", commit.trim(), "shadowlens", "--root"]);
    let before = seconds_of_children()?;
    run_command(cargo.arg(&root).arg("--target-dir").arg(&target).current_dir(bench.home.path()))?;
    let took = seconds_of_children()? - before;
    let (program, packed) = (root.join("bin/shadowlens"), bench.home.path().join(name));
    run_command(Command::new("tar").arg("-czf").arg(&packed).arg("-C").arg(&root).arg("bin"))?;
    let megabytes = |file: &Path| anyhow::Ok(file.metadata()?.len() as f64 / 1e6);
    Ok([took, megabytes(&program)?, megabytes(&packed)?])
}

/// Of user and system, on all cores. Unlike the clock, it does not count other work on the machine.
fn seconds_of_children() -> Result<f64> {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    // Fields 16 and 17 of `proc_pid_stat(5)`, of which the name is the second.
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(13).take(2);
    Ok(fields.map(str::parse::<f64>).sum::<Result<f64, _>>()? / TICKS_A_SECOND)
}
