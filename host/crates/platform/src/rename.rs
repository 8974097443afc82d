//! Renames that wait for a scanner, an indexer or an editor to let go of the file.
//!
//! Windows refuses to rename a file, or onto one, that a program holds open without sharing the
//! right to delete it. Elsewhere an open file is no obstacle, and each rename is tried once.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use tempfile::NamedTempFile;

/// About a second in all.
const PAUSES_MS: [u64; 9] = [1, 2, 5, 10, 25, 50, 100, 250, 500];

/// As [`fs::rename`].
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    retry_while_in_use(|| fs::rename(&from, &to))
}

/// Gives a temporary file its name, replacing what has it. On failure the file is removed.
pub fn persist(file: NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, staged) = file.keep()?;
    rename(&staged, path).inspect_err(|_| _ = fs::remove_file(&staged))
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
