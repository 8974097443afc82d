//! Snapshots and queries on Django, beside jj and git.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::bench::{Bench, append, medians, run as run_command, time};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

pub const EDITED: &str = "django/db/models/query.py";

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let (django, jj_binary) = (bench.supplies.django()?, bench.supplies.jj()?);
    let jj = |folder: &Path, args: &[&str]| run_command(&mut bench.command(&jj_binary, folder, args));
    let mut copies: [PathBuf; 3] = Default::default();
    let [ours, by_jj, by_git] = medians(bench.cold_rounds(), |round| {
        if round > 0 {
            run_command(&mut bench.shadowlens(&copies[0], &["untrack"]))?;
            bench.stop_engine()?;
        }
        for (copy, name) in copies.iter_mut().zip(["ours", "jj", "git"]) {
            *copy = bench.copy(&django, &format!("{name}-{round}"))?;
        }
        let [ours, for_jj, for_git] = &copies;
        Ok([
            time(|| run_command(&mut bench.shadowlens(ours, &["track"])))?,
            time(|| {
                jj(for_jj, &["git", "init", "--no-colocate"]).and_then(|_| jj(for_jj, &["util", "snapshot"]))
            })?,
            time(|| {
                run_command(&mut bench.git(for_git, &["init", "-q"]))
                    .and_then(|_| git_snapshot(bench, for_git))
            })?,
        ])
    })?;
    let [first_target, checkpoint_target] = if bench.supplies.is_tenfold { [3.5, 20.0] } else { [3.0, 4.0] };
    row("First snapshot, engine start included", "ms", ours, ("jj", by_jj), Target::Times(first_target));
    row("The same", "ms", ours, ("git", by_git), Target::None);

    run_command(&mut bench.command("sync", &copies[0], &[]))?;
    let mut client = Client::start(bench.shadowlens(&copies[0], &[]))?;
    let [ours, by_jj, by_git] = medians(21, |round| {
        copies.iter().try_for_each(|copy| append(&copy.join(EDITED), &format!("# {round}")))?;
        let checkpoint = time(|| {
            let saved = client.call("checkpoint", json!({ "title": "Edit" }))?;
            ensure!(saved["structuredContent"]["files_changed"] == 1, "{saved}");
            Ok(())
        });
        Ok([
            checkpoint?,
            time(|| jj(&copies[1], &["util", "snapshot"]))?,
            time(|| git_snapshot(bench, &copies[2]))?,
        ])
    })?;
    row("One-file `checkpoint`", "ms", ours, ("jj", by_jj), Target::Times(checkpoint_target));
    row("The same", "ms", ours, ("git", by_git), Target::None);

    for command in ["log --oneline -20", "show HEAD", "diff HEAD~3", "status --short"] {
        let args: Vec<_> =
            ["--git-dir=.shadowgit.git", "--work-tree=."].into_iter().chain(command.split(' ')).collect();
        let mut plain = bench.command("git", &copies[0], &args);
        // As ShadowGit's server runs it: a query writes nothing.
        plain.env("GIT_OPTIONAL_LOCKS", "0");
        let [ours, git] = medians(51, |_| {
            Ok([
                time(|| client.call("git_command", json!({ "command": command })))?,
                time(|| run_command(&mut plain))?,
            ])
        })?;
        row(&format!("`git_command` `{command}`"), "ms", ours, ("git", git), Target::Within(3.0));
    }
    Ok(())
}

pub fn git_snapshot(bench: &Bench, project: &Path) -> Result<String> {
    run_command(&mut bench.git(project, &["add", "-A"]))?;
    run_command(&mut bench.git(project, &["commit", "-qm", "Snapshot"]))
}
