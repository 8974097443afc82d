//! `search` beside ripgrep, and a pack beside a map from nothing, on Django.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::bench::{Bench, medians, run as run_command, time};
use crate::map::from_nothing;
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const SEARCHES: [(&str, &str); 3] =
    [("text", "get_object_or_404"), ("text", "self"), ("regex", r"def \w+_cache\(")];

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let (django, ripgrep) =
        (bench.supplies.django()?, bench.supplies.conda("ripgrep", "ripgrep")?.join("bin/rg"));
    let mut served = None;
    let [map, pack] = medians(bench.cold_rounds(), |round| {
        let (project, map, _) = from_nothing(bench, &django, &format!("ours{round}"))?;
        let client = Client::start(bench.shadowlens(&project, &["--toolsets", "inspect"]))?;
        let (_, client) = served.insert((project, client));
        Ok([map, time(|| client.call("context_pack", json!({ "action": "generate" })))?])
    })?;
    row("The first pack, once there is a map", "ms", pack, ("our map from nothing", map), Target::Times(1.0));
    let Some((project, mut client)) = served else { return Ok(()) };
    for (kind, query) in SEARCHES {
        let how = if kind == "text" { "--fixed-strings" } else { "--no-fixed-strings" };
        let args = ["--count", "--hidden", "--glob=!.shadowgit.git", how, query, "."];
        let [ours, theirs] = medians(21, |_| {
            let (mut answer, mut counts) = (json!(null), String::new());
            let times = [
                time(|| {
                    client.call("search", json!({ "kind": kind, "query": query })).map(|it| answer = it)
                })?,
                time(|| run_command(&mut bench.command(&ripgrep, &project, &args)).map(|it| counts = it))?,
            ];
            let lines: u64 =
                counts.lines().filter_map(|line| line.rsplit(':').next()?.parse::<u64>().ok()).sum();
            let total = &answer["structuredContent"]["matches"]["total"];
            ensure!(*total == lines, "{query}: we count {total} lines, and ripgrep {lines}");
            Ok(times)
        })?;
        row(
            &format!("`search` for the {kind} `{query}`"),
            "ms",
            ours,
            ("ripgrep", theirs),
            Target::Times(0.67),
        );
    }
    Ok(())
}
