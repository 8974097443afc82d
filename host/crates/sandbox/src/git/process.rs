//! Runs git in a private directory with an environment built from nothing.
//!
//! Git is killed when the future is dropped, so cancellation and deadlines reach it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use shadowlens_own_git::process::{finish, program};
use tokio::process::Command;

use crate::bindings::git::{Output, RunError};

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
        Ok(finish(self.command().arg(subcommand).args(arguments), max_output).await?.into())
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
