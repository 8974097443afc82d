//! The engine's life: taking its seat, serving, and stopping with every edit saved.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use shadowlens_home::endpoint::EngineSeat;
use shadowlens_home::{Error, Home, presence};
use tokio::sync::Notify;

use crate::http;
use crate::registry::Registry;
use crate::routes::{self, Engine};

const SEAT_CHECK: Duration = Duration::from_secs(5);
/// No call keeps a scratch file for this long.
const SCRATCH_AGE: Duration = Duration::from_secs(3600);

/// Serves until it is told to stop. Returns at once if another engine has this state folder.
pub async fn run(home: Home) -> Result<(), Error> {
    // Ctrl-C, or the end of the client that started it, must not reach it.
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    let Some(seat) = EngineSeat::take(&home)? else { return Ok(()) };
    sweep_scratch(&home)?;
    let (listener, endpoint) = http::listen().await.map_err(Error::io(home.dir()))?;
    let engine = Arc::new(Engine { projects: Registry::start(&home)?, stop: Notify::new() });
    seat.announce(&endpoint)?;

    let seat = Arc::new(seat);
    let stopping = {
        let (engine, seat) = (engine.clone(), seat.clone());
        async move {
            tokio::select! {
                () = engine.stop.notified() => seat.withdraw(),
                Ok(()) = terminated() => seat.withdraw(),
                () = lost(&seat) => {}
            }
        }
    };
    let serving = engine.clone();
    let router = http::router(Arc::new(move |call| routes::answer(&serving, call)), &endpoint);
    let served = axum::serve(listener, router).with_graceful_shutdown(stopping).await;
    engine.projects.stop();
    served.map_err(Error::io(home.dir()))
}

#[cfg(unix)]
async fn terminated() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    signal(SignalKind::terminate())?.recv().await;
    Ok(())
}

#[cfg(not(unix))]
async fn terminated() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}

async fn lost(seat: &EngineSeat) {
    while !seat.is_lost() {
        tokio::time::sleep(SEAT_CHECK).await;
    }
}

/// Removes what killed processes left.
fn sweep_scratch(home: &Home) -> Result<(), Error> {
    for entry in fs::read_dir(home.scratch()?).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        if age > Some(SCRATCH_AGE) && !presence::is_live(home, &entry.file_name().to_string_lossy()) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
    Ok(())
}
