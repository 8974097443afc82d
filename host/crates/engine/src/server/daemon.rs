//! The engine's life: taking its seat, serving, and stopping with every edit saved.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use shadowlens_home::endpoint::EngineSeat;
use shadowlens_home::{Error, Home, presence};

use super::dispatch::Engine;
use super::http;
use crate::failure::Result;

const SEAT_CHECK: Duration = Duration::from_secs(5);
/// No call keeps a scratch file for this long.
const SCRATCH_AGE: Duration = Duration::from_secs(3600);

/// `start` is called once this process is the state folder's one engine.
pub async fn run_daemon(home: &Home, start: impl FnOnce() -> Result<Arc<Engine>>) -> Result<()> {
    // Ctrl-C, or the end of the client that started it, must not reach it.
    shadowlens_platform::leave_session();
    let Some(seat) = EngineSeat::take(home)? else { return Ok(()) };
    sweep_scratch(home)?;
    let (listener, endpoint) = http::listen().await?;
    let engine = start()?;
    seat.announce(&endpoint)?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = endpoint.pid, "started");

    let seat = Arc::new(seat);
    let stopping = {
        let (engine, seat) = (engine.clone(), seat.clone());
        async move {
            tokio::select! {
                () = engine.stop.notified() => seat.withdraw(),
                Ok(()) = shadowlens_platform::terminated() => seat.withdraw(),
                () = lost(&seat) => {}
            }
        }
    };
    let router = http::router(engine.clone(), &endpoint);
    let served = axum::serve(listener, router).with_graceful_shutdown(stopping).await;
    engine.projects.stop();
    tracing::info!(pid = endpoint.pid, "stopped");
    Ok(served.map_err(Error::io(home.dir()))?)
}

async fn lost(seat: &EngineSeat) {
    while !seat.is_lost() {
        tokio::time::sleep(SEAT_CHECK).await;
    }
}

/// Removes what killed processes left.
fn sweep_scratch(home: &Home) -> Result<()> {
    for entry in fs::read_dir(home.scratch()?).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        if age > Some(SCRATCH_AGE) && !presence::is_live(home, &entry.file_name().to_string_lossy()) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
    Ok(())
}
