//! Renames that wait for a scanner, an indexer or an editor to let go of the file, and that, like the
//! removals here, are not stopped by a read-only mark.
//!
//! Windows refuses to rename a file, or onto one, that a program holds open without sharing the
//! right to delete it. Elsewhere an open file is no obstacle, and each rename is tried once.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::NamedTempFile;

/// About a second in all.
const PAUSES_MS: [u64; 9] = [1, 2, 5, 10, 25, 50, 100, 250, 500];

/// As [`fs::rename`] is on Unix, where it replaces a read-only file too.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    let to = to.as_ref();
    retry_while_in_use(|| despite_read_only(to, || fs::rename(&from, to)))
        .map_err(|error| sharing_violation(to).unwrap_or(error))
}

/// As [`fs::remove_file`] is on Unix, where it removes a read-only file too.
pub fn remove_file(file: &Path) -> io::Result<()> {
    despite_read_only(file, || fs::remove_file(file))
}

/// As [`fs::remove_dir_all`] is on Unix, where it removes read-only files too.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error)
            if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied && !folder.is_symlink() =>
        {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                match entry.file_type()?.is_file() {
                    true => remove_file(&entry.path())?,
                    false => remove_folder(&entry.path())?,
                }
            }
            fs::remove_dir(folder)
        }
        outcome => outcome,
    }
}

/// On Windows, tries a step that failed once more without the file's read-only mark.
fn despite_read_only(file: &Path, step: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let error = match step() {
        Err(error) if cfg!(windows) => error,
        outcome => return outcome,
    };
    let found =
        file.symlink_metadata().ok().filter(|found| found.is_file() && found.permissions().readonly());
    let Some(marked) = found.map(|found| found.permissions()) else { return Err(error) };
    let mut lifted = marked.clone();
    #[allow(clippy::permissions_set_readonly_false, reason = "on Windows it grants nobody a right")]
    lifted.set_readonly(false);
    fs::set_permissions(file, lifted).or(Err(error))?;
    step().inspect_err(|_| _ = fs::set_permissions(file, marked))
}

/// Whether a step failed because another program has the file open. Only Windows refuses for that.
pub fn is_held_open(error: &io::Error) -> bool {
    is_in_use(error) && error.kind() != io::ErrorKind::PermissionDenied
}

/// Tells an open target from one that we have no right to, since a rename gives one error for both.
#[cfg(windows)]
fn sharing_violation(file: &Path) -> Option<io::Error> {
    use std::os::windows::fs::OpenOptionsExt;
    fs::OpenOptions::new().read(true).share_mode(0).open(file).err().filter(is_held_open)
}

#[cfg(not(windows))]
fn sharing_violation(_: &Path) -> Option<io::Error> {
    None
}

/// Gives a temporary file its name, replacing what has it. On failure the file is removed.
pub fn persist(file: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, staged) = file.keep()?;
    rename(&staged, path).inspect_err(|_| _ = remove_file(&staged))
}

/// For a step that fails as a rename does, such as one that must not replace its target.
pub fn retry_while_in_use<T>(step: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    retry(step, is_in_use, std::thread::sleep)
}

fn retry<T>(
    mut step: impl FnMut() -> io::Result<T>,
    may_pass: impl Fn(&io::Error) -> bool,
    mut pause: impl FnMut(Duration),
) -> io::Result<T> {
    for milliseconds in PAUSES_MS {
        match step() {
            Err(error) if may_pass(&error) => pause(Duration::from_millis(milliseconds)),
            outcome => return outcome,
        }
    }
    step()
}

/// An open source gives a sharing violation, and an open target "access denied".
#[cfg(windows)]
fn is_in_use(error: &io::Error) -> bool {
    use windows_sys::Win32::Foundation::{
        ERROR_ACCESS_DENIED, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
    };
    let code = error.raw_os_error().map(i32::cast_unsigned);
    matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

#[cfg(not(windows))]
fn is_in_use(_: &io::Error) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use io::ErrorKind::{self, NotFound, ResourceBusy};

    use super::*;

    /// The outcome and the milliseconds waited, for a step that fails in these ways and then works.
    fn after(failures: &[ErrorKind]) -> (Result<(), ErrorKind>, u128) {
        let (mut failures, mut waited) = (failures.iter(), 0);
        let step = || failures.next().map_or(Ok(()), |kind| Err((*kind).into()));
        let outcome = retry(step, |error| error.kind() == ResourceBusy, |pause| waited += pause.as_millis());
        (outcome.map_err(|error| error.kind()), waited)
    }

    #[test]
    fn only_a_file_in_use_is_waited_for_and_not_for_ever() {
        assert_eq!(after(&[ResourceBusy; 3]), (Ok(()), 8));
        assert_eq!(after(&[ResourceBusy, NotFound]), (Err(NotFound), 1));
        assert_eq!(after(&[ResourceBusy; 20]), (Err(ResourceBusy), 943));
    }
}
