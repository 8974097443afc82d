//! A client's file while it is edited: read once, changed in memory, and written in one step.

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use shadowlens_home::{Home, paths};

use super::Malformed;
use super::receipt::Receipt;

pub struct ConfigFile {
    /// Through any link, which a dotfiles manager may have put there.
    pub path: PathBuf,
    before: String,
    pub text: String,
    receipt: Receipt,
}

impl ConfigFile {
    pub fn blank(home: &Home, path: &Path) -> Self {
        let path = paths::real(path);
        Self { receipt: Receipt::load(home, &path), path, before: String::new(), text: String::new() }
    }

    pub fn read(home: &Home, path: &Path) -> Result<Self> {
        let file = Self::blank(home, path);
        let text = match fs::read_to_string(&file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !file.path.is_symlink() => String::new(),
            read => read.map_err(|error| file.left_alone(error))?,
        };
        Ok(Self { before: text.clone(), text, ..file })
    }

    pub fn shown(&self) -> String {
        paths::display(&self.path)
    }

    pub fn left_alone(&self, cause: impl Display) -> anyhow::Error {
        anyhow!(
            "Cannot edit {}: {}. It was left as it is. Mend it, or add what --print shows.",
            self.shown(),
            cause.to_string().trim_end_matches(['.', '\n'])
        )
    }

    /// Whether that changed it.
    pub fn edit(&mut self, change: impl FnOnce(&str) -> Result<String, Malformed>) -> Result<bool> {
        let edited = change(&self.text).map_err(|error| self.left_alone(error))?;
        Ok(std::mem::replace(&mut self.text, edited) != self.text)
    }

    /// Call it for every file before the first is saved, since they may share a new folder.
    pub fn note_additions(&mut self) {
        self.receipt.note(&self.path, &self.before, &self.text);
    }

    pub fn save_additions(&self, home: &Home) -> Result<()> {
        if self.text == self.before {
            return Ok(());
        }
        let saved = self.receipt.save(home, &self.path).and_then(|()| replace(&self.path, &self.text));
        saved.map_err(|error| self.left_alone(error))
    }

    pub fn save_removal(&self, home: &Home) -> Result<()> {
        if self.text == self.before {
            return Ok(());
        }
        let text = self.receipt.tidied(&self.text).map_err(|error| self.left_alone(error))?;
        let is_ours = self.receipt.made(&self.path)
            || self.path.file_stem().is_some_and(|stem| stem == super::server::NAME);
        let saved =
            if is_ours && text.is_empty() { fs::remove_file(&self.path) } else { replace(&self.path, &text) };
        saved.map_err(|error| self.left_alone(error))?;
        for folder in self.path.ancestors().skip(1).take_while(|folder| self.receipt.made(folder)) {
            // It fails for one that has come to hold something else.
            let _ = fs::remove_dir(folder);
        }
        Ok(Receipt::discard(home, &self.path)?)
    }
}

/// In one step, and with the permissions that the file had.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    file.metadata().map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    shadowlens_platform::sync_content(new.as_file())?;
    shadowlens_platform::persist(new, file)
}
