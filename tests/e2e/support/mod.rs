//! What every end-to-end test stands on. Each test has its own home, state folder and ports.

mod client;
mod guests;
mod mock_app;
mod project;
mod world;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::Client;
pub use guests::guest;
pub use mock_app::{MockAnswer, MockApp};
pub use project::Project;
pub use world::{World, released_binary};

/// How long a test waits for something that should happen. It bounds a hang; it measures nothing.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Waits until `happened` says so.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !happened() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// A process that has ended, but that nobody has waited for yet, does not count.
pub fn is_running(pid: u32) -> bool {
    let state = fs::read_to_string(format!("/proc/{pid}/stat")).map(|stat| stat.contains(") Z "));
    state.map_or_else(|_| signal(pid, "-0"), |is_zombie| !is_zombie)
}

/// Only for processes that the test itself started.
pub fn signal(pid: u32, signal: &str) -> bool {
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill {signal} {pid}")]).output();
    kill.unwrap().status.success()
}

#[track_caller]
pub fn assert_fits(schema: &serde_json::Value, value: &serde_json::Value) {
    if let Err(error) = jsonschema::validate(schema, value) {
        panic!("{error} at {}\n{value}", error.instance_path);
    }
}

/// One part of each item.
pub fn pluck(list: &serde_json::Value, pointer: &str) -> serde_json::Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Every file below a folder, with its bytes.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
        })
        .collect()
}
