//! A scratch machine for one suite, and ways to time things on it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::supplies::Supplies;

pub struct Bench {
    pub supplies: Supplies,
    pub home: tempfile::TempDir,
}

impl Bench {
    pub fn new(supplies: &Supplies) -> Result<Self> {
        Ok(Self { supplies: supplies.clone(), home: tempfile::tempdir()? })
    }

    /// A command that sees none of the user's settings, and reports to nobody.
    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(folder).stdin(Stdio::null()).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("HOME", self.home.path());
        command.env("SHADOWLENS_HOME", self.home.path().join("state")).env("DO_NOT_TRACK", "1");
        command
    }

    pub fn shadowlens(&self, folder: &Path, args: &[&str]) -> Command {
        self.command(&self.supplies.binary, folder, args)
    }

    /// Git on a history of its own beside the project.
    pub fn git(&self, project: &Path, args: &[&str]) -> Command {
        let settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
        let mut git = self.command("git", project, &[&settings, args].concat());
        git.env("GIT_DIR", project.with_extension("git")).env("GIT_WORK_TREE", project);
        git
    }

    /// A fresh copy, written out to disk so that nobody's sync pays for it.
    pub fn copy(&self, corpus: &Path, name: &str) -> Result<PathBuf> {
        let copy = self.home.path().join(name);
        run(Command::new("cp").arg("-a").arg(corpus).arg(&copy))?;
        run(&mut Command::new("sync"))?;
        Ok(copy)
    }

    /// For work that needs a fresh copy each time.
    pub fn cold_rounds(&self) -> usize {
        if self.supplies.is_tenfold { 3 } else { 5 }
    }

    pub fn engine_pid(&self) -> Result<u32> {
        let status: serde_json::Value =
            serde_json::from_str(&run(&mut self.shadowlens(self.home.path(), &["status", "--json"]))?)?;
        Ok(status["engine"]["pid"].as_u64().context("no engine runs")? as u32)
    }

    pub fn stop_engine(&self) -> Result<()> {
        run(&mut self.shadowlens(self.home.path(), &["stop"])).map(drop)
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        let _ = self.stop_engine();
    }
}

/// The output of a command that must succeed.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("Cannot run {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Milliseconds.
pub fn time<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let began = Instant::now();
    let _kept = work()?;
    Ok(began.elapsed().as_secs_f64() * 1000.0)
}

/// The median of each figure. Contestants take turns within a round, so noise hits them alike.
pub fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let mut rounds = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    Ok(std::array::from_fn(|figure| {
        rounds.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        rounds[rounds.len() / 2][figure]
    }))
}

pub fn append(file: &Path, line: &str) -> Result<()> {
    Ok(writeln!(File::options().append(true).open(file)?, "{line}")?)
}

/// A line of `/proc/PID/status`, such as `VmRSS`, in megabytes.
pub fn memory(pid: u32, figure: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let kib = status.lines().find_map(|line| line.strip_prefix(figure)?.split_whitespace().nth(1));
    Ok(kib.context("no such figure")?.parse::<f64>()? * 1024.0 / 1e6)
}
