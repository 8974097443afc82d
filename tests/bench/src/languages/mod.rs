//! Each language on a real project: its links beside an independent tool's, and its speed beside CodeGraph's.
//! Each miss goes to stderr.

mod corpora;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use corpora::{CORPORA, Oracle};
use serde_json::json;

use crate::accuracy::{self, Score, items, serve, target, text};
use crate::bench::{Bench, medians, run as run_command};
use crate::map::{codegraph_from_nothing, from_nothing};
use crate::mcp::Client;
use crate::report::{self, Target};

type Files = BTreeSet<String>;

pub fn run(bench: &Bench) -> Result<()> {
    report::heading();
    for (at, corpus) in CORPORA.iter().enumerate() {
        let project = corpus.fetch(&bench.supplies)?;
        let [ours, theirs] = medians(3, |round| {
            let (_, ours, _) = from_nothing(bench, &project, &format!("ours-{at}-{round}"))?;
            bench.stop_engine()?;
            Ok([ours, codegraph_from_nothing(bench, &bench.copy(&project, &format!("theirs-{at}-{round}"))?)?.0])
        })?;
        let job = format!("{}, {}", corpus.language, corpus.name);
        report::row(&job, "ms", ours, ("CodeGraph", theirs), Target::Times(5.0));
    }
    println!();
    accuracy::heading();
    for (at, corpus) in CORPORA.iter().enumerate() {
        let project = bench.copy(&corpus.fetch(&bench.supplies)?, &format!("judged-{at}"))?;
        let job = format!("{}, {}", corpus.language, corpus.name);
        if let Some(oracle) = corpus.imports {
            judge(bench, &project, &job, oracle, imported)?;
        }
        if let Some(oracle) = corpus.definitions {
            judge(bench, &project, &format!("{job}, definitions"), oracle, defining)?;
        }
    }
    Ok(())
}

/// Our links from one file, given those that the oracle knows. `None` for a test.
type Ask = fn(&mut Client, &str, &BTreeMap<&str, Files>) -> Result<Option<Files>>;

fn judge(bench: &Bench, project: &Path, job: &str, oracle: Oracle, ask: Ask) -> Result<()> {
    let printed = run_command(&mut oracle.command(bench, project)?)?;
    let lines = printed.lines().map(|line| line.split_once('\t').unwrap_or((line, "")));
    let truth: BTreeMap<_, Files> =
        lines.map(|(file, links)| (file, links.split_terminator('\t').map(str::to_owned).collect())).collect();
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
    let (own, mut found) = (target(client, json!({ "files": [file] }))?, Files::new());
    for symbol in items(&own["symbols"]["items"]) {
        let symbol = target(client, json!({ "symbols": [{ "name": symbol["name"], "file": file }] }))?;
        found.extend(items(&symbol["uses"]["items"]).map(|it| text(&it["symbol"]["file"])));
    }
    found.retain(|it| it != file && judged.contains_key(it.as_str()));
    Ok((own["reason"] != "test").then_some(found))
}
