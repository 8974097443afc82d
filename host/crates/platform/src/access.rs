//! Who may read, write and run a file. Without Unix modes, a file keeps what its folder gives it.

#![cfg_attr(not(unix), expect(unused_mut, unused_variables))]

use std::fs::{DirBuilder, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

fn mode(file: &Metadata) -> Option<u32> {
    cfg_select! {
        unix => Some(file.mode()),
        _ => None,
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    cfg_select! {
        unix => std::fs::set_permissions(path, PermissionsExt::from_mode(mode)),
        _ => Ok(()),
    }
}

pub fn is_executable(file: &Metadata) -> bool {
    mode(file).is_some_and(|mode| mode & 0o100 != 0)
}

/// Whether other users cannot read it.
pub fn is_private(file: &Metadata) -> bool {
    mode(file).is_some_and(|mode| mode & 0o004 == 0)
}

/// Takes all rights from everyone but the owner.
pub fn make_private(path: &Path) -> io::Result<()> {
    mode(&path.metadata()?).map_or(Ok(()), |mode| set_mode(path, mode & 0o700))
}

pub fn belongs_to_another_user(file: &Metadata) -> bool {
    cfg_select! {
        unix => file.uid() != rustix::process::geteuid().as_raw(),
        _ => false,
    }
}

/// A folder made with this is its owner's alone.
pub fn private_folder_builder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder
}

/// A file made with these is its owner's alone.
pub fn private_file_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600);
    options
}
