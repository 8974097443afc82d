//! Finds git, and waits for what it prints.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use crate::{Error, Result};

const MAX_STDERR_BYTES: u64 = 64 << 10;
pub const PARTIAL: &str = "This is a partial clone that lacks files which this needs, and nothing is fetched. Ask the user to \
                       run `git fetch --refetch --no-filter`.";

/// What a finished git left behind.
#[derive(Debug)]
pub struct Output {
    pub exit_code: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub truncated: bool,
    /// What a reader must know besides.
    pub notes: Vec<String>,
}

pub fn program() -> Result<PathBuf> {
    which::which_global("git").map_err(|_| Error::NoGit)
}

/// Git is stopped once it has printed more than `max_output` bytes.
pub async fn finish(command: &mut Command, max_output: usize) -> Result<Output> {
    let mut child =
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(Error::CannotRun)?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let read_stdout = async {
        let bytes = read_up_to(stdout, (max_output as u64).saturating_add(1)).await?;
        if bytes.len() > max_output {
            child.start_kill()?;
        }
        Ok(bytes)
    };
    let (mut stdout, stderr) =
        tokio::try_join!(read_stdout, read_and_drain(stderr)).map_err(Error::CannotRun)?;
    let status = child.wait().await.map_err(Error::CannotRun)?;

    if !status.success() && String::from_utf8_lossy(&stderr).contains("from promisor remote") {
        return Err(Error::Refused(PARTIAL.to_owned()));
    }
    let truncated = stdout.len() > max_output;
    stdout.truncate(max_output);
    let exit_code = if truncated { 0 } else { status.code().ok_or(Error::Killed(status))? };
    Ok(Output { exit_code, stdout, stderr, truncated, notes: Vec::new() })
}

async fn read_up_to(pipe: Option<impl AsyncRead + Unpin>, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.ok_or(io::ErrorKind::BrokenPipe)?.take(limit).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

/// Reads on past the limit, since git would block on a full pipe.
async fn read_and_drain(mut pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let bytes = read_up_to(pipe.as_mut(), MAX_STDERR_BYTES).await?;
    if let Some(pipe) = &mut pipe {
        tokio::io::copy(pipe, &mut tokio::io::sink()).await?;
    }
    Ok(bytes)
}
