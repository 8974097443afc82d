//! Measures Shadowlens beside its peers, in one run, and prints a table of ratios.
//!
//! Usage: `cargo run -p shadowlens-bench [SUITE…]`. Needs Linux, pip, npm and micromamba, with
//! which it installs corpora and peers into `.bench/`.

mod accuracy;
mod bench;
mod history;
mod inspect;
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

use anyhow::{Result, bail};
use bench::Bench;

type Suite = fn(&Bench) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("server", server::run),
    ("history", history::run),
    ("sandbox", sandbox::run),
    ("map", map::run),
    ("lens", lens::run),
    ("page", page::run),
    ("memory", memory::run),
    ("inspect", inspect::run),
    ("safety", safety::run),
    ("disk", safety::disk),
    ("accuracy", accuracy::run),
    ("languages", languages::links),
    ("language-speed", languages::speed),
];

fn main() -> Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<_> = SUITES.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("There is no suite named {unknown:?}. Choose from: {}.", names.join(", "));
    }
    let supplies = supplies::Supplies::prepare()?;
    let mut chosen =
        SUITES.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name));
    chosen.try_for_each(|(_, suite)| suite(&Bench::new(&supplies)?))
}
