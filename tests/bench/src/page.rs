//! The page in headless Chromium, on Django with a history of 10,000 snapshots.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use serde_json::json;

use crate::accuracy::serve;
use crate::bench::{Bench, append, run as run_command};
use crate::lens::EDITED;
use crate::report::{Target, heading, row};

const SNAPSHOTS: u64 = 10_000;

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let project = bench.copy(&bench.supplies.django()?, "ours")?;
    make_history(bench, &project)?;
    let mut client = serve(bench, &project)?;
    client.call("start_session", json!({ "description": "Edit ten files" }))?;
    for file in EDITED {
        append(
            &project.join(format!("django/{file}.py")),
            "def added():\n    from django.db import models\n    return models.Q()",
        )?;
    }
    client.call("checkpoint", json!({ "title": "Edit" }))?;

    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../host/page");
    run_command(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&page))?;
    let mut server = bench
        .shadowlens(&project, &["ui", "--no-open"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let address = server.stdout.take().and_then(|out| BufReader::new(out).lines().next()?.ok());
    let timed = address.context("ui printed no address").and_then(|address| {
        run_command(Command::new("npx").args(["tsx", "bench.ts", &address]).current_dir(&page))
    });
    server.kill().and_then(|()| server.wait())?;
    let figures: HashMap<String, f64> = serde_json::from_str(&timed?)?;
    for view in ["timeline", "lens", "map"] {
        let [data, drawing] = ["data", "drawing"].map(|part| figures[&format!("{view} {part}")]);
        row(
            &format!("Drawing the {view} view"),
            "ms",
            drawing,
            ("waiting for its data", data),
            Target::Under(1000.0),
        );
    }
    let still = ("the list at rest", figures["still frame"]);
    row(
        "A slow frame, scrolling through 10,000 snapshots",
        "ms",
        figures["scrolling frame"],
        still,
        Target::Within(17.0),
    );
    Ok(())
}

/// As ShadowGit would have left it, with a snapshot every ten minutes.
fn make_history(bench: &Bench, project: &Path) -> Result<()> {
    let git = |args: &[&str]| {
        let mut git = bench.git(project, args);
        git.env("GIT_DIR", project.join(".shadowgit.git"));
        git
    };
    run_command(&mut git(&["init", "-qb", "main"]))?;
    run_command(&mut git(&["add", "-A", "--", ".", ":!.shadowgit.git"]))?;
    run_command(&mut git(&["commit", "-qm", "Begin"]))?;
    let (mut stream, now) = (String::new(), std::time::UNIX_EPOCH.elapsed()?.as_secs());
    for number in 0..SNAPSHOTS {
        let (time, from) = (now - (SNAPSHOTS - number) * 600, if number == 0 { "from main^0\n" } else { "" });
        writeln!(stream, "commit refs/heads/main\ncommitter Bench <b@example.invalid> {time} +0000")?;
        writeln!(
            stream,
            "data <<END\nSnapshot {number}\nEND\n{from}M 644 inline notes.txt\ndata <<END\n{number}\nEND"
        )?;
    }
    let file = bench.home.path().join("stream");
    fs::write(&file, stream)?;
    run_command(git(&["fast-import", "--quiet"]).stdin(File::open(file)?)).map(drop)
}
