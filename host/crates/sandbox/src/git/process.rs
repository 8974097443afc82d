//! Runs git in a private directory with an environment built from nothing.
//!
//! Git is killed when the future is dropped, so cancellation and deadlines reach it.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use crate::bindings::git::{Output, RunError};

const MAX_STDERR_BYTES: u64 = 64 << 10;
/// The user's time zone gives `--since=9am` its meaning, and Windows needs its root folder.
const INHERITED: [&str; 2] = ["TZ", "SYSTEMROOT"];

pub struct Git<'a> {
    program: PathBuf,
    git_dir: &'a Path,
    root: &'a Path,
    without_patterns: bool,
}

impl<'a> Git<'a> {
    pub fn find(git_dir: &'a Path, root: &'a Path, without_patterns: bool) -> Result<Self, RunError> {
        Ok(Self { program: program()?, git_dir, root, without_patterns })
    }

    pub async fn run(
        &self,
        subcommand: &str,
        arguments: &[impl AsRef<OsStr>],
        max_output: usize,
    ) -> Result<Output, RunError> {
        finish(self.command().arg(subcommand).args(arguments), max_output).await
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .env("GIT_DIR", self.git_dir)
            .env("GIT_WORK_TREE", self.root)
            .env("GIT_CONFIG_GLOBAL", self.git_dir.join("nothing"))
            .envs(["GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM", "GIT_NO_LAZY_FETCH"].map(|name| (name, "1")))
            .envs(["GIT_OPTIONAL_LOCKS", "GIT_TERMINAL_PROMPT", "GIT_FLUSH"].map(|name| (name, "0")))
            .envs(self.without_patterns.then_some(("GIT_NOGLOB_PATHSPECS", "1")))
            // English messages, and `-i` and `.` that understand non-ASCII text.
            .env("LC_ALL", "C.UTF-8")
            .current_dir(self.root)
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }
}

pub fn program() -> Result<PathBuf, RunError> {
    let missing =
        "git was not found on the PATH. Install git, then restart this server. Snapshots go on without it.";
    which::which_global("git").map_err(|_| RunError::Failed(missing.to_owned()))
}

/// Git is stopped once it has printed more than `max_output` bytes.
pub async fn finish(command: &mut Command, max_output: usize) -> Result<Output, RunError> {
    let failed = |error: io::Error| RunError::Failed(format!("Cannot run git: {error}."));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let read_stdout = async {
        let bytes = read_up_to(stdout, (max_output as u64).saturating_add(1)).await?;
        if bytes.len() > max_output {
            child.start_kill()?;
        }
        Ok(bytes)
    };
    let (mut stdout, stderr) = tokio::try_join!(read_stdout, read_and_drain(stderr)).map_err(failed)?;
    let status = child.wait().await.map_err(failed)?;

    let truncated = stdout.len() > max_output;
    stdout.truncate(max_output);
    let killed = || RunError::Failed(format!("git was killed ({status}). Try again with a narrower query."));
    let exit_code = if truncated { 0 } else { status.code().ok_or_else(killed)? };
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
