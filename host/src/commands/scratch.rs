//! A private temporary folder that does not outlive this process, since it may hold secrets.
//!
//! After a signal that can be caught, the folder is gone before the process ends. After any other
//! end, a second process removes it. If both are killed, the next scratch folder's keeper does.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result};
use shadowlens_platform as platform;

use crate::output::say;

const PREFIX: &str = "shadowlens-bisect-";
/// Locked for as long as the folder's keeper lives.
const LOCK: &str = "keeper";
const PAUSE: Duration = Duration::from_millis(10);
/// For a command to end by itself, or to stop writing.
const PAUSES_OF_PATIENCE: usize = 100;

pub struct Scratch {
    pub folder: PathBuf,
    keeper: Child,
    /// Set once a signal has asked this process to end.
    exit_code: Arc<OnceLock<i32>>,
}

impl Scratch {
    pub fn create() -> Result<Self> {
        let exit_code = Arc::new(OnceLock::new());
        let (interrupted, noted) = (platform::interrupted()?, Arc::downgrade(&exit_code));
        tokio::spawn(async move {
            let code = interrupted.await;
            match noted.upgrade() {
                Some(exit_code) => _ = exit_code.set(code),
                None => std::process::exit(code),
            }
        });
        let mut keeper = Command::new(std::env::current_exe()?);
        let mut keeper = keeper.arg("keep-scratch").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let named = keeper.stdout.take().and_then(|output| BufReader::new(output).lines().next());
        let folder =
            named.context("No scratch folder could be made. Check that TMPDIR can be written.")??;
        Ok(Self { folder: folder.into(), keeper, exit_code })
    }

    /// Fails once a signal has come. The process then ends when this value is dropped.
    pub fn check(&self) -> io::Result<()> {
        self.exit_code.get().map_or(Ok(()), |_| Err(io::ErrorKind::Interrupted.into()))
    }

    /// As [`Child::wait`], but a signal ends the child.
    pub fn wait_for(&self, mut child: Child) -> io::Result<ExitStatus> {
        let mut patience = 0..PAUSES_OF_PATIENCE;
        while child.try_wait()?.is_none() {
            if self.check().is_err() && patience.next().is_none() {
                child.kill()?;
            }
            std::thread::sleep(PAUSE);
        }
        self.check().and(child.wait())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Waiting closes its input, which has it remove the folder.
        if !self.keeper.wait().is_ok_and(|status| status.success()) {
            let _ = remove(&self.folder);
        }
        if let Some(code) = self.exit_code.get() {
            std::process::exit(*code);
        }
    }
}

/// The second process: makes the folder, names it, and removes it when its input ends.
pub fn keep() -> Result<()> {
    platform::leave_session();
    let scratch = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
    platform::make_private(scratch.path())?;
    // It gets its name once it is locked, so that no other keeper takes the folder for abandoned.
    let lock = File::create_new(scratch.path().join("new"))?;
    lock.lock()?;
    platform::rename(scratch.path().join("new"), scratch.path().join(LOCK))?;
    remove_abandoned();
    say(scratch.path().display().to_string())?;
    let _ = io::copy(&mut io::stdin(), &mut io::sink());
    drop(lock);
    remove(scratch.path())
        .with_context(|| format!("Cannot remove {}. Delete it by hand", scratch.path().display()))
}

fn remove_abandoned() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry
                .metadata()
                .is_ok_and(|found| found.is_dir() && !platform::belongs_to_another_user(&found));
        let is_free = |lock: File| lock.try_lock().is_ok();
        if is_ours && platform::open_regular(entry.path().join(LOCK)).is_ok_and(is_free) {
            let _ = remove(&entry.path());
        }
    }
}

/// A command may have left read-only folders, or may still be writing.
pub fn remove(folder: &Path) -> io::Result<()> {
    for _ in 0..PAUSES_OF_PATIENCE {
        if platform::remove_folder(folder).is_ok() || !folder.exists() {
            return Ok(());
        }
        make_writable(folder);
        std::thread::sleep(PAUSE);
    }
    platform::remove_folder(folder)
}

fn make_writable(folder: &Path) {
    let _ = platform::set_mode(folder, 0o700);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.for_each(|entry| make_writable(&entry.path()));
}
