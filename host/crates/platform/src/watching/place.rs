//! Notices that a project's path has come to mean other files, which no watch on a folder reports.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

const MOUNTS: &str = "/proc/self/mountinfo";

pub(super) struct Place {
    root: PathBuf,
    /// It changes when a folder above is replaced.
    inode: Option<(u64, u64)>,
    /// Polling it tells of any mount since the last poll (`proc_pid_mounts(5)`).
    table: File,
    mounts_inside: Vec<Vec<u8>>,
}

impl Place {
    pub fn new(root: &Path) -> io::Result<Self> {
        let table = File::open(MOUNTS)?;
        Ok(Self { root: root.to_owned(), inode: inode(root), table, mounts_inside: mounts_inside(root) })
    }

    /// Since the last call.
    pub fn has_changed(&mut self) -> bool {
        let mut table = [PollFd::new(&self.table, PollFlags::PRI)];
        let has_new_mounts = poll(&mut table, Some(&Timespec::default())) != Ok(0) && {
            let before = std::mem::replace(&mut self.mounts_inside, mounts_inside(&self.root));
            before != self.mounts_inside
        };
        let before = std::mem::replace(&mut self.inode, inode(&self.root));
        has_new_mounts || before != self.inode
    }
}

fn inode(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().map(|found| (found.dev(), found.ino()))
}

/// The table's lines that name the folder, as it spells a path.
fn mounts_inside(folder: &Path) -> Vec<Vec<u8>> {
    let spell = |byte: &u8| {
        if b" \t\n\\".contains(byte) { format!("\\{byte:03o}").into_bytes() } else { vec![*byte] }
    };
    let path = Vec::from_iter(folder.as_os_str().as_bytes().iter().flat_map(spell));
    let is_inside =
        |line: &&[u8]| line.split(|byte| *byte == b' ').nth(4).is_some_and(|at| at.starts_with(&path));
    fs::read(MOUNTS)
        .unwrap_or_default()
        .split(|byte| *byte == b'\n')
        .filter(is_inside)
        .map(Vec::from)
        .collect()
}
