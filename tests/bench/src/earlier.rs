//! The README's walk on Django, beside an earlier build that `SHADOWLENS_EARLIER` names.

use anyhow::Result;
use serde_json::json;

use crate::bench::{Bench, append, medians, run as run_command, time};
use crate::history::EDITED;
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const JOBS: [&str; 7] = [
    "First snapshot, engine start included",
    "Start to `tools/list`",
    "Map from nothing",
    "One-file `checkpoint`",
    "Warm `get_code_context`",
    "`log`",
    "Restore of one file",
];
const ROUNDS: usize = 5;
const WARM_ROUNDS: usize = 11;

pub fn run(bench: &Bench) -> Result<()> {
    let Some(earlier) = bench.supplies.earlier() else {
        println!("Not run: set SHADOWLENS_EARLIER to the binary to compare with.");
        return Ok(());
    };
    let other = Bench::new(&earlier)?;
    let times: [f64; 2 * JOBS.len()] = medians(ROUNDS, |round| {
        let both = [walk(bench, round)?, walk(&other, round)?];
        Ok(std::array::from_fn(|at| both[at / JOBS.len()][at % JOBS.len()]))
    })?;
    heading();
    for (at, job) in JOBS.iter().enumerate() {
        row(job, "ms", times[at], ("earlier", times[JOBS.len() + at]), Target::Times(1.0));
    }
    Ok(())
}

fn walk(bench: &Bench, round: usize) -> Result<[f64; JOBS.len()]> {
    let project = bench.copy(&bench.supplies.django()?, &format!("walk-{round}"))?;
    let command = |args: &[&str]| time(|| run_command(&mut bench.shadowlens(&project, args)));
    command(&["audit"])?;
    let track = command(&["track"])?;
    let mut client = Client::start(bench.shadowlens(&project, &[]))?;
    let map = time(|| client.call("get_map", json!({})))?;
    let [start, checkpoint, context, log, restore] = medians(WARM_ROUNDS, |step| {
        append(&project.join(EDITED), &format!("# {step}"))?;
        Ok([
            time(|| Client::start(bench.shadowlens(&project, &[])))?,
            time(|| client.call("checkpoint", json!({ "title": "Edit" })))?,
            time(|| client.call("get_code_context", json!({ "files": [EDITED] })))?,
            command(&["log"])?,
            command(&["restore", "HEAD~1", EDITED])?,
        ])
    })?;
    command(&["untrack"])?;
    bench.stop_engine()?;
    Ok([track, start, map, checkpoint, context, log, restore])
}
