//! A checkpoint with its check, its Lens, and `check`, beside git and the rule checkers.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::accuracy::serve;
use crate::bench::{Bench, append, medians, run as run_command, time};
use crate::history::git_snapshot;
use crate::report::{Target, heading, row};

pub const EDITED: [&str; 10] = [
    "db/models/query",
    "db/models/base",
    "forms/fields",
    "http/request",
    "utils/text",
    "utils/html",
    "views/debug",
    "urls/base",
    "template/base",
    "core/signing",
];
const IMPORT_LINTER: &str = "[importlinter]\nroot_package = django\n[importlinter:contract:1]\nname = one\ntype = forbidden\n\
    source_modules = django.utils\nforbidden_modules = django.db\nallow_indirect_imports = True\n";
const CRUISER: &str = r#"{ "forbidden": [{ "severity": "error", "from": { "path": "^src/internal/util" }, "to": { "path": "^src/internal/operators" } }],
    "options": { "tsPreCompilationDeps": true } }"#;

/// A checker that must find links.
fn failing(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(!output.status.success() && !output.stdout.is_empty(), "{command:?} named no link: {output:?}");
    Ok(())
}

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let django = bench.supplies.django()?;
    let (ours, theirs) = (bench.copy(&django, "ours")?, bench.copy(&django, "git")?);
    fs::write(
        ours.join(".shadowgit-rules"),
        "django/utils never depends on django/db\nonly django/db depends on sqlite3\n",
    )?;
    run_command(&mut bench.git(&theirs, &["init", "-q"])).and_then(|_| git_snapshot(bench, &theirs))?;
    let mut client = serve(bench, &ours)?;
    let [checkpoint, lens, git] = medians(11, |round| {
        for (project, file) in
            [&ours, &theirs].into_iter().flat_map(|project| EDITED.map(|file| (project, file)))
        {
            append(
                &project.join(format!("django/{file}.py")),
                &format!(
                    "def added_{round}():\n    from django.db import models\n    return models.Q({round})"
                ),
            )?;
        }
        let checked = time(|| {
            let saved = client.call("checkpoint", json!({ "title": "Edit" }))?;
            ensure!(saved["structuredContent"]["rules"]["status"] == "checked", "{saved}");
            Ok(())
        });
        Ok([checked?, time(|| client.call("get_lens", json!({})))?, time(|| git_snapshot(bench, &theirs))?])
    })?;
    row(
        "Ten-file `checkpoint` with its check",
        "ms",
        checkpoint,
        ("git add and commit", git),
        Target::Times(0.5),
    );
    row("Its Lens", "ms", lens, ("git add and commit", git), Target::Times(0.5));
    bench.stop_engine()?;
    // The other checkers are told of one package, and would not grow with the project.
    if bench.supplies.is_tenfold {
        return Ok(());
    }

    fs::write(ours.join(".importlinter"), IMPORT_LINTER)?;
    let installed = bench.supplies.pip("import-linter", "import-linter")?;
    let mut linter = bench.command(installed.join("bin/lint-imports"), &ours, &["--no-cache"]);
    linter.env("PYTHONPATH", &installed);
    let [check, peer] = medians(11, |_| {
        Ok([time(|| failing(&mut bench.shadowlens(&ours, &["check"])))?, time(|| failing(&mut linter))?])
    })?;
    row("`check` on Django, no map cached", "ms", check, ("import-linter", peer), Target::Times(3.0));

    let rxjs = bench.copy(&bench.supplies.rxjs()?, "rxjs")?;
    fs::write(rxjs.join(".shadowgit-rules"), "src/internal/util never depends on src/internal/operators\n")?;
    fs::write(rxjs.join(".dependency-cruiser.json"), CRUISER)?;
    let mut cruiser = bench.command(bench.supplies.depcruise()?, &rxjs, &["src"]);
    let [check, peer] = medians(11, |_| {
        Ok([time(|| failing(&mut bench.shadowlens(&rxjs, &["check"])))?, time(|| failing(&mut cruiser))?])
    })?;
    row("`check` on rxjs, no map cached", "ms", check, ("dependency-cruiser", peer), Target::Times(5.0));
    Ok(())
}
