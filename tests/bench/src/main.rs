//! Measures Shadowlens beside its peers, in one run, and prints a table of ratios.
//!
//! Usage: `cargo run -p shadowlens-bench [SUITE…]`. Needs Linux, pip, npm and micromamba, with
//! which it installs corpora and peers into `.bench/`.

mod accuracy;
mod bench;
mod changes;
mod cost;
mod earlier;
mod history;
mod inspect;
mod install;
mod kills;
mod language_server;
mod languages;
mod lens;
mod map;
mod mcp;
mod memory;
mod page;
mod report;
mod safety;
mod sandbox;
mod server;
mod supplies;
mod turns;

use anyhow::{Result, bail};
use bench::Bench;

type Suite = fn(&Bench) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("server", server::run),
    ("history", history::run),
    ("turns", turns::run),
    ("earlier", earlier::run),
    ("sandbox", sandbox::run),
    ("map", map::run),
    ("cost", cost::run),
    ("install", install::run),
    ("lens", lens::run),
    ("page", page::run),
    ("memory", memory::run),
    ("inspect", inspect::run),
    ("safety", safety::run),
    ("kills", kills::run),
    ("disk", safety::disk),
    ("accuracy", accuracy::run),
    ("accuracy-go", accuracy::go),
    ("languages", languages::links),
    ("language-speed", languages::speed),
];

/// These run again on ten times Django, as `NAME-10`.
const TENFOLD: [&str; 5] = ["server", "history", "map", "lens", "inspect"];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let tenfold = SUITES
        .iter()
        .filter(|(name, _)| TENFOLD.contains(name))
        .map(|(name, suite)| (format!("{name}-10"), suite, true));
    let all =
        Vec::from_iter(SUITES.iter().map(|(name, suite)| ((*name).to_owned(), suite, false)).chain(tenfold));
    let names = Vec::from_iter(all.iter().map(|it| it.0.as_str()));
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("There is no suite named {unknown:?}. Choose from: {}.", names.join(", "));
    }
    let supplies = supplies::Supplies::prepare()?;
    for (name, suite, is_tenfold) in all.iter().filter(|it| wanted.is_empty() || wanted.contains(&it.0)) {
        println!("\n## `{name}`\n");
        suite(&Bench::new(&if *is_tenfold { supplies.tenfold() } else { supplies.clone() })?)?;
    }
    Ok(())
}
