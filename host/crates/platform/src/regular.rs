//! Reading a path that may hold anything. A pipe would block for ever, and a device may never end.

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

/// Opening, reading and writing then never wait on a pipe or a terminal.
pub fn without_waiting(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        std::os::unix::fs::OpenOptionsExt::custom_flags(options, flags);
    }
    options
}

/// Whether a pipe, socket or device is there, or a link to one.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// As [`OpenOptions::open`], but refuses a pipe, socket or device.
pub fn open_regular_with(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    if is_special(path) {
        return Err(io::Error::other("it is a socket, pipe or device, not a file"));
    }
    // One may have taken the name since.
    without_waiting(options).open(path)
}

/// As [`File::open`], but refuses a pipe, socket or device.
pub fn open_regular(path: impl AsRef<Path>) -> io::Result<File> {
    open_regular_with(OpenOptions::new().read(true), path.as_ref())
}

/// As [`std::fs::read`], but refuses a pipe, socket or device.
pub fn read_regular(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    open_regular(path)?.read_to_end(&mut content).map(|_| content)
}

/// As [`std::fs::read_to_string`], but refuses a pipe, socket or device.
pub fn read_regular_text(path: impl AsRef<Path>) -> io::Result<String> {
    io::read_to_string(open_regular(path)?)
}
