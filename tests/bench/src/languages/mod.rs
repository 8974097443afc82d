//! Each language on a real project: its links beside an independent tool's, and its speed beside CodeGraph's.
//! Each miss goes to stderr.

mod corpora;
mod oracles;
mod sample;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use corpora::{Corpus, HELD_OUT, STUDIED};
use oracles::{DEFINITIONS, INCLUDES, Oracle, SWIFT_TYPES};
use serde_json::{Value, json};

use crate::accuracy::{self, Score, items, serve, target, text};
use crate::bench::{Bench, medians, run as run_command};
use crate::map::{codegraph_from_nothing, from_nothing};
use crate::mcp::Client;
use crate::report::{self, Target};

type Files = BTreeSet<String>;

pub fn speed(bench: &Bench) -> Result<()> {
    report::heading();
    for (at, corpus) in STUDIED.iter().enumerate() {
        let project = corpus.fetch(&bench.supplies)?;
        let [ours, theirs] = medians(3, |round| {
            let (_, ours, _) = from_nothing(bench, &project, &format!("ours-{at}-{round}"))?;
            bench.stop_engine()?;
            let copy = bench.copy(&project, &format!("theirs-{at}-{round}"))?;
            Ok([ours, codegraph_from_nothing(bench, &copy)?.0])
        })?;
        report::row(corpus.name, "ms", ours, ("CodeGraph", theirs), Target::Times(5.0));
    }
    Ok(())
}

pub fn links(bench: &Bench) -> Result<()> {
    accuracy::heading();
    for (at, corpus) in STUDIED.iter().chain(&HELD_OUT).enumerate() {
        let project = bench.copy(&corpus.fetch(&bench.supplies)?, &format!("judged-{at}"))?;
        judge(bench, &project, corpus, corpus.oracle, imported)?;
        if corpus.oracle.name == INCLUDES.name {
            judge(bench, &project, corpus, DEFINITIONS, defining)?;
        } else if corpus.oracle.name == SWIFT_TYPES.name && at < STUDIED.len() {
            sample::print(bench, &project)?;
        }
    }
    Ok(())
}

/// Our links from one file, given those that the oracle knows. `None` for a test.
type Ask = fn(&mut Client, &str, &BTreeMap<&str, Files>) -> Result<Option<Files>>;

fn judge(bench: &Bench, project: &Path, corpus: &Corpus, oracle: Oracle, ask: Ask) -> Result<()> {
    // The tool runs where the project was fetched, beside the headers that it needs.
    let printed = run_command(&mut oracle.command(bench, &corpus.fetch(&bench.supplies)?, corpus.flags)?)?;
    let job = corpus.name;
    let lines = printed.lines().map(|line| line.split_once('\t').unwrap_or((line, "")));
    let truth: BTreeMap<_, Files> = lines
        .map(|(file, links)| (file, links.split_terminator('\t').map(str::to_owned).collect()))
        .collect();
    ensure!(!truth.is_empty(), "{} judged no file of {job}", oracle.name);
    let (mut client, mut score, mut unjudged) = (serve(bench, project)?, Score::default(), 0);
    for (file, links) in &truth {
        let Some(found) = ask(&mut client, file, &truth)? else { continue };
        let wanted: Files = links.iter().filter(|it| it != file && !it.starts_with('?')).cloned().collect();
        let (judged, others): (Files, Files) =
            found.into_iter().partition(|it| wanted.contains(it) || !links.contains(&format!("?{it}")));
        unjudged += others.len();
        score.add(file, &judged, &wanted);
    }
    let note = if unjudged > 0 { format!(", which cannot judge {unjudged} of ours") } else { String::new() };
    score.print(job, &format!("{}{note}", oracle.name));
    Ok(())
}

fn imported(client: &mut Client, file: &str, _: &BTreeMap<&str, Files>) -> Result<Option<Files>> {
    let target = target(client, json!({ "files": [file] }))?;
    Ok((target["reason"] != "test").then(|| items(&target["imports"]["items"]).map(text).collect()))
}

fn defining(client: &mut Client, file: &str, judged: &BTreeMap<&str, Files>) -> Result<Option<Files>> {
    let own = target(client, json!({ "files": [file] }))?;
    let homes = uses(client, file, &own)?.into_iter().map(|it| text(&it["file"]));
    let found = homes.filter(|it| it != file && judged.contains_key(it.as_str()));
    Ok((own["reason"] != "test").then(|| found.collect()))
}

/// The symbols that those of a file use.
fn uses(client: &mut Client, file: &str, own: &Value) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for symbol in items(&own["symbols"]["items"]) {
        let symbol = target(client, json!({ "symbols": [{ "name": symbol["name"], "file": file }] }))?;
        all.extend(items(&symbol["uses"]["items"]).map(|it| it["symbol"].clone()));
    }
    Ok(all)
}
