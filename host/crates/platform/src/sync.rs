//! Getting writes onto the disk.
//!
//! On macOS `fsync` only hands data to the drive. `F_FULLFSYNC` empties the drive's cache, which is
//! slow but covers all that was synced before it (`fcntl(2)`). So a write of several files syncs each
//! plainly, calls [`order_writes`] before the rename that publishes them, and ends with one
//! [`sync_folder`]. On other systems a plain sync is a full one.

use std::fs::File;
use std::io;
use std::path::Path;

/// A plain sync of what was written to `file`.
pub fn sync_content(file: &File) -> io::Result<()> {
    unless_unsupported(cfg_select! {
        target_os = "macos" => rustix::fs::fsync(file).map_err(io::Error::from),
        _ => file.sync_data(),
    })
}

/// Lets the disk work on several files at once, and one commit of its journal cover them. Each still needs its sync.
pub fn start_writing_out(file: &File) {
    let _ = cfg_select! {
        target_os = "linux" => rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed),
        _ => file,
    };
}

/// A plain sync of a file that may be read-only, which only Unix can sync.
pub fn sync_file(path: &Path) -> io::Result<()> {
    if cfg!(unix) { sync_content(&File::open(path)?) } else { Ok(()) }
}

/// A plain sync of the names in a folder. Only Unix can open one.
pub fn sync_names(folder: &Path) -> io::Result<()> {
    unless_unsupported(cfg_select! {
        unix => rustix::fs::fsync(File::open(folder)?).map_err(io::Error::from),
        _ => folder.metadata().map(drop),
    })
}

/// Has `file`, and all that was synced on its disk, reach the disk before any later write.
#[cfg(target_os = "macos")]
#[expect(unsafe_code, reason = "neither the standard library nor rustix has this call")]
pub fn order_writes(file: &File) {
    use std::os::fd::AsRawFd;
    // SAFETY: the descriptor is open, and this command takes no argument. A disk without barriers refuses it.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_BARRIERFSYNC) };
}

/// Here what was synced is on the disk already.
#[cfg(not(target_os = "macos"))]
pub fn order_writes(_: &File) {}

/// The full sync: makes renames in a folder durable, and all that was synced before.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    // Disks that lack it answer with various codes, such as `ENOTSUP` from SMB and `EINVAL` from WebDAV.
    #[cfg(target_os = "macos")]
    if rustix::fs::fcntl_fullfsync(File::open(folder)?).is_ok() {
        return Ok(());
    }
    sync_names(folder)
}

/// A disk that cannot sync has done all that it can.
fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

fn is_unsupported(error: &io::Error) -> bool {
    cfg_select! {
        unix => {
            use rustix::io::Errno;
            let codes = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS, Errno::INVAL];
            Errno::from_io_error(error).is_some_and(|code| codes.contains(&code))
        }
        _ => error.kind() == io::ErrorKind::Unsupported,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use rustix::io::Errno;

    use super::*;

    #[test]
    fn a_disk_that_cannot_sync_is_no_failure_but_a_failing_one_is() {
        let passes = |code: Errno| unless_unsupported(Err(code.into())).is_ok();
        assert_eq!([Errno::NOTSUP, Errno::IO, Errno::NOSPC].map(passes), [true, false, false]);
    }
}
