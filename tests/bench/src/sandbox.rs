//! What the sandbox costs a call, and what a swap costs the calls beside it.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::bench::{Bench, medians, time};
use crate::mcp::Client;
use crate::report::{Target, heading, row};

/// A custom section named `x`, which changes the digest and so forces a compilation.
const NEW_SECTION: [u8; 4] = [0, 2, 1, b'x'];

pub fn run(bench: &Bench) -> Result<()> {
    heading();
    let (home, component) = (bench.home.path(), fs::read(&bench.supplies.component)?);
    fs::write(home.join("tools.wasm"), &component)?;
    let mut client = Client::start(bench.shadowlens(home, &["--component", "tools.wasm"]))?;
    // With no project this is a fresh instance, the tool's own work and a line in the audit log.
    let [call, ping] = medians(2001, |_| {
        Ok([time(|| client.call("list_repos", json!({})))?, time(|| client.request("ping", json!({})))?])
    })?;
    row("A call through the sandbox", "ms", call, ("`ping`, which skips it", ping), Target::Within(0.5));

    let mut slowest: f64 = 0.0;
    let swap = time(|| {
        fs::write(home.join("tools.wasm"), [component.as_slice(), &NEW_SECTION].concat())?;
        for _ in 0..1_000_000 {
            slowest = slowest.max(time(|| client.call("list_repos", json!({})))?);
            if client.notifications > 0 {
                break;
            }
        }
        ensure!(client.notifications > 0, "the component was not swapped");
        Ok(())
    })?;
    row("The slowest call during a swap", "ms", slowest, ("the swap", swap), Target::Under(50.0));
    Ok(())
}
