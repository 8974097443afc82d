//! Tells that long work goes on: the time so far, and the engine's count of files where it has one.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use shadowlens_api::projects::{Job, Stage};
use shadowlens_home::{EngineClient, Home};

const BEAT: Duration = Duration::from_secs(1);

/// Calls `tell` each second, with the seconds so far, until the work is done.
pub async fn with_beats<T, F: Future>(work: impl Future<Output = T>, mut tell: impl FnMut(u32) -> F) -> T {
    let beats = async {
        for seconds in 1.. {
            tokio::time::sleep(BEAT).await;
            tell(seconds).await;
        }
        std::future::pending().await
    };
    tokio::select! {
        done = work => done,
        never = beats => never,
    }
}

/// Such as "Mapping shop: 1200 of 2818 files".
pub fn describe(Job { stage, name, done, total, .. }: &Job) -> String {
    let doing = match stage {
        Stage::Saving => "Saving",
        Stage::Mapping => "Mapping",
    };
    let of_all = total.map(|total| format!(" of {total}")).unwrap_or_default();
    format!("{doing} {}: {done}{of_all} files", name.escape_debug())
}

/// A check of a checkout runs its engine in this process.
async fn oldest_job() -> Option<Job> {
    let mut jobs = shadowlens_engine::jobs();
    if jobs.jobs.is_empty() {
        jobs = EngineClient::new(Home::locate().ok()?).ok()?.jobs().await?;
    }
    jobs.jobs.into_iter().next()
}

/// On a line of stderr that is wiped afterwards, if that is a terminal.
pub async fn on_terminal<T>(what: &str, work: impl Future<Output = T>) -> T {
    if !io::stderr().is_terminal() {
        return work.await;
    }
    let width = &AtomicUsize::new(0);
    let done = with_beats(work, |seconds| async move {
        let line = format!("{}… {seconds} s", oldest_job().await.as_ref().map_or(what.to_owned(), describe));
        let width = width.fetch_max(line.len(), Ordering::Relaxed);
        let _ = write!(io::stderr(), "\r{line:width$}");
    })
    .await;
    if let width @ 1.. = width.load(Ordering::Relaxed) {
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
    done
}

/// A line of stderr that stays, if that is a terminal.
pub fn note(what: &str) {
    if io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{what}");
    }
}
