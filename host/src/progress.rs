//! Tells that long work goes on. The engine's steps have no known end, so what is told is the time so far.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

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

/// On a line of stderr that is wiped afterwards, if that is a terminal.
pub async fn on_terminal<T>(what: &str, work: impl Future<Output = T>) -> T {
    let mut width = 0;
    let done = with_beats(work, |seconds| {
        if io::stderr().is_terminal() {
            let line = format!("{what}… {seconds} s");
            width = line.len();
            let _ = write!(io::stderr(), "\r{line}");
        }
        async {}
    })
    .await;
    if width > 0 {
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
