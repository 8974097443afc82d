//! A log in the state folder that several processes append to, and that stays within a size.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use crate::{Error, Home, files};

const OLDER_FILES: usize = 3;

/// `STEM.EXTENSION`, and before it `STEM.1.EXTENSION` to `STEM.3.EXTENSION`.
#[derive(Clone)]
pub struct RotatedLog {
    home: Home,
    stem: &'static str,
    extension: &'static str,
    max_file_bytes: u64,
}

impl RotatedLog {
    pub fn audit(home: &Home) -> Self {
        Self { home: home.clone(), stem: "audit", extension: "jsonl", max_file_bytes: 8 << 20 }
    }

    pub fn engine(home: &Home) -> Self {
        Self { home: home.clone(), stem: "engine", extension: "log", max_file_bytes: 1 << 20 }
    }

    fn path(&self, age: usize) -> PathBuf {
        let Self { stem, extension, .. } = self;
        self.home.file(&if age == 0 {
            format!("{stem}.{extension}")
        } else {
            format!("{stem}.{age}.{extension}")
        })
    }

    pub fn current(&self) -> PathBuf {
        self.path(0)
    }

    /// Oldest first.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        (0..=OLDER_FILES).rev().map(|age| self.path(age)).filter(|path| path.exists())
    }

    /// In one write, so that lines of several processes do not mix.
    pub fn append(&self, lines: &[u8]) -> Result<(), Error> {
        let current = self.current();
        let mut file = files::open_private(&current)?;
        let mut write = || {
            file.write_all(lines)?;
            // Whoever gets the lock after a rotation finds a new, small file at the path.
            if file.metadata()?.len() > self.max_file_bytes
                && file.try_lock().is_ok()
                && fs::metadata(&current)?.len() > self.max_file_bytes
            {
                let mut ages = (0..OLDER_FILES).rev().filter(|age| self.path(*age).exists());
                ages.try_for_each(|age| shadowlens_platform::rename(self.path(age), self.path(age + 1)))?;
            }
            Ok(())
        };
        write().map_err(Error::io(&current))
    }
}

impl Write for RotatedLog {
    fn write(&mut self, lines: &[u8]) -> std::io::Result<usize> {
        self.append(lines).map(|()| lines.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
