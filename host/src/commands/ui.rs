//! `shadowlens ui`.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use clap::Args;
use shadowlens_home::Home;
use tokio::net::TcpListener;

use super::project::Chosen;
use crate::cli::Serving;
use crate::output::{complain, say};
use crate::page::{Backend, Gate, router};

#[derive(Args)]
pub struct Options {
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// [default: a free one]
    #[arg(long, default_value = "0", hide_default_value = true)]
    port: u16,
    #[command(flatten)]
    project: Chosen,
}

pub async fn ui(home: Home, serving: Serving, options: Options) -> Result<()> {
    let first = match options.project.find(&home) {
        Err(error) if options.project.is_named() => return Err(error),
        found => found.ok().map(|project| project.listing.path),
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await;
    let listener = listener.map_err(|error| {
        anyhow::anyhow!(
            "Cannot listen on port {}: {error}. Without --port a free one is taken.",
            options.port
        )
    })?;
    let gate = Gate::new(listener.local_addr()?.port())?;
    say(gate.address())?;
    complain("The page is served until you press Ctrl-C.");
    if !options.no_open && open::that_detached(gate.one_time_address()).is_err() {
        complain("No browser could be started. Open the address above in one.");
    }
    let router = router(gate, Backend::new(home, serving, first)?);
    axum::serve(listener, router).await.context("The page's server failed. Run `shadowlens ui` again.")
}
