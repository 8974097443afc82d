//! Making and exchanging files, and what a disk says about them.

#![cfg_attr(not(unix), expect(unused_variables))]

use std::fs::{Metadata, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::{
    ffi::OsStrExt,
    fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
};
use std::path::Path;

/// Since the Unix epoch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timestamp {
    pub seconds: i64,
    pub nanoseconds: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Inode {
    pub device: u64,
    pub number: u64,
    pub user: u32,
    pub group: u32,
    pub modified: Timestamp,
    /// No program can set this back.
    pub changed: Timestamp,
}

impl Inode {
    /// `None` on a system that has none.
    #[inline]
    pub fn of(file: &Metadata) -> Option<Self> {
        cfg_select! {
            unix => Some(Self {
                device: file.dev(),
                number: file.ino(),
                user: file.uid(),
                group: file.gid(),
                modified: Timestamp { seconds: file.mtime(), nanoseconds: file.mtime_nsec() },
                changed: Timestamp { seconds: file.ctime(), nanoseconds: file.ctime_nsec() },
            }),
            _ => None,
        }
    }
}

/// Fails if `path` exists. A file that is to replace another keeps who may read that.
#[cfg(unix)]
pub fn create_file(
    path: &Path,
    content: &[u8],
    is_executable: bool,
    replaced: Option<&Metadata>,
) -> io::Result<()> {
    let widest = if is_executable { 0o777 } else { 0o666 };
    let mut file = OpenOptions::new().write(true).create_new(true).mode(widest).open(path)?;
    if let Some(replaced) = replaced {
        let kept = replaced.mode() & 0o666;
        let readers_may_run = 0o100 | (kept & 0o444) >> 2;
        let mode = if is_executable { kept | readers_may_run } else { kept };
        file.set_permissions(PermissionsExt::from_mode(mode))?;
    }
    file.write_all(content)
}

/// Fails if `path` exists. A file that is to replace a read-only one is read-only.
#[cfg(not(unix))]
pub fn create_file(path: &Path, content: &[u8], _: bool, replaced: Option<&Metadata>) -> io::Result<()> {
    std::fs::File::create_new(path)?.write_all(content)?;
    let read_only = replaced.map(Metadata::permissions).filter(std::fs::Permissions::readonly);
    read_only.map_or(Ok(()), |read_only| std::fs::set_permissions(path, read_only))
}

/// Without [`HAS_LINKS`](crate::HAS_LINKS) it makes a file that holds the target, as git does.
pub fn create_link(path: &Path, target: &[u8]) -> io::Result<()> {
    cfg_select! {
        unix => std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(target), path),
        _ => create_file(path, target, false, None),
    }
}

/// Gives each the other's name in one step. Not every system or disk can.
pub fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    cfg_select! {
        any(target_os = "linux", target_os = "macos") => {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
        }
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// A relative path as git writes it. On Unix a backslash is part of a name, and stays.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Opening then neither follows a link nor waits on a pipe.
pub fn without_following(options: &mut OpenOptions) -> &mut OpenOptions {
    #[cfg(unix)]
    options.custom_flags((rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits().cast_signed());
    options
}

/// Whether another machine may write there, unseen by a watcher. On Windows the real path of a
/// share begins with its server, even through a drive letter. macOS is not asked.
pub fn is_remote(folder: &Path) -> bool {
    cfg_select! {
        target_os = "linux" => {
            /// From `statfs(2)`: NFS, SMB, CIFS, SMB2, 9P, FUSE, Ceph and VirtualBox.
            const REMOTE: [u32; 8] =
                [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x0102_1997, 0x6573_5546, 0x00c3_6400, 0x786f_4256];
            rustix::fs::statfs(folder).is_ok_and(|system| REMOTE.contains(&(system.f_type as u32)))
        }
        _ => {
            use std::path::Prefix::{UNC, VerbatimUNC};
            matches!(crate::paths::prefix(folder), Some(UNC(..) | VerbatimUNC(..)))
        }
    }
}
