//! `brief` with a full memory, and how well its usual partners foretell real commits.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::accuracy::serve;
use crate::bench::{Bench, append, medians, run as run_command, time};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

const ENTRIES: usize = 10_000;
const WITH_MEMORY: [&str; 2] = ["--toolsets", "core,memory"];
/// As a briefing does, the replay leaves out larger commits.
const MAX_FILES: usize = 30;
const GUESSES: usize = 3;
/// The name, pack and newest commit of each history among go-git's fixtures.
const HISTORIES: [(&str, &str, &str); 2] = [
    ("Spinnaker", "f2e0a8889a746f7600e07d2246a2e29a72f696be", "06ce06d0fc49646c4de733c45b7788aabad98a6f"),
    ("go-git", "3559b3b47e695b33b0913237a4df3357e739831c", "e8788ad9165781196e917292d6055cba1d78664e"),
];

pub fn run(bench: &Bench) -> Result<()> {
    speed(bench)?;
    println!(
        "\n| History | Commits | Guesser | Guesses | Precision | Right of 3 places | Commits with a right guess |\n|---|---|---|---|---|---|---|"
    );
    HISTORIES.into_iter().try_for_each(|history| replay(bench, history))
}

fn speed(bench: &Bench) -> Result<()> {
    heading();
    let project = bench.copy(&bench.supplies.django()?, "ours")?;
    drop(serve(bench, &project)?);
    let export = bench.home.path().join("memory.json");
    fs::write(&export, json!({ "entries": entries(bench, &project)? }).to_string())?;
    run_command(bench.shadowlens(&project, &["memory", "import"]).arg(export))?;
    let mut client = Client::start(bench.shadowlens(&project, &WITH_MEMORY))?;
    let task = json!({ "task": "Cache the results of a model query that filters on a field", "files": ["django/db/models/query.py"] });
    let context = json!({ "symbols": [{ "name": "slugify", "file": "utils/text.py" }] });
    let round = |client: &mut Client| {
        medians(41, |_| {
            Ok([
                time(|| client.call("brief", task.clone()))?,
                time(|| client.call("get_code_context", context.clone()))?,
            ])
        })
    };
    let [brief, warm] = round(&mut client)?;
    let target = || Target::Under(f64::max(25.0, 5.0 * warm));
    row("`brief` with 10,000 entries", "ms", brief, ("a warm `get_code_context`", warm), target());
    let answer = client.call("brief", task.clone())?;
    ensure!(answer["structuredContent"]["learnings"]["total"] == ENTRIES / 4, "{answer}");
    let text = answer["content"][0]["text"].as_str().context("no text")?.chars().count() as f64;
    let structured = answer["structuredContent"].to_string().chars().count() as f64;
    row("Its size as JSON", "characters", structured, ("as text", text), Target::Under(6000.0));
    client.call("start_session", json!({ "description": "Cache" }))?;
    append(&project.join("django/db/models/query.py"), "CACHE = {}")?;
    let [pulse, warm] = round(&mut client)?;
    row("The same in a session, with its pulse", "ms", pulse, ("a warm `get_code_context`", warm), target());
    bench.stop_engine()
}

/// A quarter of each kind, worded with lines of the manual, and each about a file.
fn entries(bench: &Bench, project: &Path) -> Result<Vec<Value>> {
    let found = |args: &[&str]| run_command(&mut bench.command(args[0], project, &args[1..]));
    let (prose, files) = (
        found(&["grep", "-rhE", "^[A-Za-z ,.]{60,}$", "docs"])?,
        found(&["find", "django", "-name", "*.py"])?,
    );
    let [mut prose, mut files] = [&prose, &files].map(|all| Vec::from_iter(all.lines()));
    prose.sort_unstable();
    files.sort_unstable();
    let mut random = fastrand::Rng::with_seed(1);
    let entry = |at: usize| {
        let [one, other] = [0; 2].map(|_| prose[random.usize(..prose.len())]);
        let rule =
            json!({ "key": format!("load{}", at / 4 % 500), "operator": "greater_than", "value": "950" });
        let mut entry = match at % 4 {
            0 => {
                json!({ "kind": "learning", "trigger": one, "action": other, "severity": if at < 20 { "critical" } else { "info" } })
            }
            1 => {
                json!({ "kind": "decision", "title": one, "chosen": other, "confidence": random.f64(), "alternatives": [{ "label": "Wait", "reopen_when": [rule] }] })
            }
            2 => {
                json!({ "kind": "fact", "key": format!("load{}", at / 4), "value": random.u32(..1000).to_string() })
            }
            _ => json!({ "kind": "attempt", "solution": one, "result": other, "result_class": "failed" }),
        };
        entry["code"] = json!([{ "file": files[random.usize(..files.len())] }]);
        entry
    };
    Ok((0..ENTRIES).map(entry).collect())
}

#[derive(Default)]
struct Score {
    guesses: usize,
    right: usize,
    commits_hit: usize,
}

impl Score {
    fn add<'a>(&mut self, guesses: impl Iterator<Item = &'a str>, changed: &[&str]) {
        let guesses = Vec::from_iter(guesses.take(GUESSES));
        let right = guesses.iter().filter(|it| changed.contains(it)).count();
        (self.guesses, self.right, self.commits_hit) =
            (self.guesses + guesses.len(), self.right + right, self.commits_hit + right.min(1));
    }
}

/// With each commit's parent checked out, `brief` is told one of the files that the commit modifies.
fn replay(bench: &Bench, (name, pack, head): (&str, &str, &str)) -> Result<()> {
    let project = bench.home.path().join(name);
    fs::create_dir(&project)?;
    let git = |args: &[&str]| run_command(&mut bench.command("git", &project, args));
    git(&["init", "-q"])?;
    run_command(
        bench
            .command("git", &project, &["index-pack", "--stdin"])
            .stdin(fs::File::open(bench.supplies.git_pack(pack)?)?),
    )?;
    git(&["checkout", "-q", head])?;
    run_command(&mut bench.shadowlens(&project, &["track"]))?;
    let mut client = Client::start(bench.shadowlens(&project, &WITH_MEMORY))?;
    let (mut random, mut asked, [mut ours, mut baseline]) =
        (fastrand::Rng::with_seed(1), 0, <[Score; 2]>::default());
    for commit in git(&["rev-list", "--reverse", "--min-parents=1", "--max-parents=1", head])?.lines() {
        let files = |filter: &str| git(&["diff-tree", "-r", "--no-commit-id", "--name-only", filter, commit]);
        let (changed, modified) = (files("--no-renames")?, files("--diff-filter=M")?);
        let changed = Vec::from_iter(changed.lines());
        let Some(told) = random
            .choice(Vec::from_iter(modified.lines()))
            .filter(|_| (2..=MAX_FILES).contains(&changed.len()))
        else {
            continue;
        };
        git(&["checkout", "-qf", &format!("{commit}^")])?;
        let answer = client.call("brief", json!({ "files": [told], "focus": "cochanges" }))?;
        let partners = answer["structuredContent"]["co_change"]["items"].as_array().context("no partners")?;
        ours.add(partners.iter().filter_map(|it| it["partner"].as_str()), &changed);
        let (log, mut counts) = (
            git(&["log", "--no-merges", "--no-renames", "--format=", "--name-only"])?,
            BTreeMap::<_, u32>::new(),
        );
        log.lines()
            .filter(|file| *file != told && project.join(file).is_file())
            .for_each(|file| *counts.entry(file).or_default() += 1);
        let mut busiest = Vec::from_iter(counts);
        busiest.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        baseline.add(busiest.into_iter().map(|(file, _)| file), &changed);
        asked += 1;
    }
    for (guesser, Score { guesses, right, commits_hit }) in
        [("Usual partners", ours), ("Most often changed", baseline)]
    {
        let [precision, places, hit] = [(right, guesses), (right, GUESSES * asked), (commits_hit, asked)]
            .map(|(part, whole)| part as f64 / whole as f64);
        println!("| {name} | {asked} | {guesser} | {guesses} | {precision:.3} | {places:.3} | {hit:.3} |");
    }
    bench.stop_engine()
}
