//! `settings.toml` in the state folder. It is read at each use, so an edit needs no restart.
//!
//! `docs/settings.md` is made from the fields, their one-line comments and their defaults.

use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use shadowlens_home::{Error, Home, files};

use crate::lock::lock;

const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: u32,
    /// How often edits are looked for and saved.
    #[serde(rename = "interval_seconds", deserialize_with = "seconds")]
    pub interval: Duration,
    /// A change of this many lines goes to the main line at once.
    pub large_change_lines: u64,
    /// A smaller one goes there once the main line is this old.
    #[serde(rename = "small_change_seconds", deserialize_with = "seconds")]
    pub small_change_wait: Duration,
    /// A session ends after this long without activity.
    #[serde(rename = "session_idle_seconds", deserialize_with = "seconds")]
    pub session_idle: Duration,
    /// A larger file is skipped and listed.
    pub max_file_bytes: u64,
    /// How long snapshots beside the main line are kept.
    #[serde(rename = "keep_aside_seconds", deserialize_with = "seconds")]
    pub keep_aside: Duration,
    /// This many loose objects set off a repack.
    pub repack_after_objects: usize,
    /// If false, edits are found by scanning.
    pub watch: bool,
    /// If false, private copies are deleted, and none is made.
    pub keep_private_files: bool,
    /// If false, a turn keeps neither its prompt nor its commands.
    pub keep_prompts: bool,
    /// If false, the stop hook tells the assistant nothing.
    pub speak_at_stop: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            interval: Duration::from_secs(5),
            large_change_lines: 25,
            small_change_wait: Duration::from_secs(180),
            session_idle: Duration::from_secs(3600),
            max_file_bytes: shadowlens_history::Limits::default().max_file_bytes,
            keep_aside: Duration::from_secs(14 * 86_400),
            repack_after_objects: 500,
            watch: true,
            keep_private_files: true,
            keep_prompts: true,
            speak_at_stop: true,
        }
    }
}

fn seconds<'de, D: Deserializer<'de>>(field: D) -> Result<Duration, D::Error> {
    let seconds = Some(f64::deserialize(field)?).filter(|seconds| (0.01..=1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| de::Error::custom("give seconds from 0.01 to 1000000000"))
}

pub struct SettingsFile {
    home: Home,
    last_good: Mutex<Settings>,
}

impl SettingsFile {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), last_good: Mutex::default() }
    }

    pub fn read(&self) -> Result<Settings, Error> {
        let settings = files::read_toml(&self.home.file("settings.toml"), VERSION)?.unwrap_or_default();
        *lock(&self.last_good) = settings;
        Ok(settings)
    }

    /// A typing mistake shows in `status`, and does not stop snapshots.
    pub fn current(&self) -> Settings {
        self.read().unwrap_or_else(|_| *lock(&self.last_good))
    }
}
