//! Sends output for a terminal through a pager, as git does.

use std::io::{self, IsTerminal, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

enum Pager {
    Off,
    /// It starts with the first line, so that progress and errors before that are seen.
    Wanted,
    Running(Child),
}

static PAGER: Mutex<Pager> = Mutex::new(Pager::Off);

fn pager() -> MutexGuard<'static, Pager> {
    PAGER.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn want() {
    if io::stdout().is_terminal() {
        *pager() = Pager::Wanted;
    }
}

/// `None` if the user chose none, or it is not installed.
fn start() -> Option<Child> {
    let variable = |name| std::env::var(name).ok();
    let chosen = variable("SHADOWLENS_PAGER").or_else(|| variable("GIT_PAGER"));
    let chosen = chosen.or_else(in_git_settings).or_else(|| variable("PAGER"));
    let line = chosen.as_deref().unwrap_or("less");
    // Without a shell, a pager that is missing can be told from one that has ended.
    let needs_shell = line.contains(['|', '&', ';', '<', '>', '(', '$', '`', '=', '~']);
    let words = if needs_shell { ["sh", "-c", line].map(str::to_owned).into() } else { shlex::split(line)? };
    let (program, arguments) = words.split_first()?;
    // Quit on a short page and on Ctrl-C, pass colour on, and leave the text on the screen.
    let options = std::env::var_os("LESS").unwrap_or("FKRX".into());
    Command::new(program).args(arguments).env("LESS", options).stdin(Stdio::piped()).spawn().ok()
}

/// The user's own settings only, since an assistant can edit those of a project.
fn in_git_settings() -> Option<String> {
    let asked = Command::new("git").args(["config", "--global", "--includes", "core.pager"]).output().ok()?;
    asked.status.success().then(|| String::from_utf8_lossy(&asked.stdout).trim().to_owned())
}

pub fn write_line(line: &str) -> io::Result<()> {
    let mut pager = pager();
    if matches!(*pager, Pager::Wanted) {
        *pager = start().map_or(Pager::Off, Pager::Running);
    }
    match &mut *pager {
        Pager::Running(Child { stdin: Some(input), .. }) => writeln!(input, "{line}"),
        _ => writeln!(io::stdout(), "{line}"),
    }
}

/// Waits until the user has left it.
pub fn finish() {
    if let Pager::Running(mut child) = std::mem::replace(&mut *pager(), Pager::Off) {
        let _ = child.wait();
    }
}
