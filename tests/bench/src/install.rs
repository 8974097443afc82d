//! A release build from nothing, beside one of the commit that `SHADOWLENS_EARLIER_COMMIT` names.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::bench::{Bench, run as run_command, time};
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
        [("`cargo install`", "s"), ("The program", "MB"), ("Compressed", "MB")].iter().enumerate()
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
    let mut cargo = Command::new("cargo");
    cargo.args([
        "install",
        "--force",
        "--locked",
        "--git",
        &url,
        "--rev",
        commit.trim(),
        "shadowlens",
        "--root",
    ]);
    let took =
        time(|| run_command(cargo.arg(&root).env_remove("CARGO_TARGET_DIR").current_dir(bench.home.path())))?;
    let (program, packed) = (root.join("bin/shadowlens"), bench.home.path().join(name));
    run_command(Command::new("tar").arg("-czf").arg(&packed).arg("-C").arg(&root).arg("bin"))?;
    let megabytes = |file: &Path| anyhow::Ok(file.metadata()?.len() as f64 / 1e6);
    Ok([took / 1000.0, megabytes(&program)?, megabytes(&packed)?])
}
