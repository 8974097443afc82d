//! Files that other programs hold open.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

/// An editor that is saving lets go sooner.
const SAVING: Duration = Duration::from_millis(50);

/// Those of `files` that a program keeps open for writing. Programs of other users may go unseen.
/// Windows is not asked, since it refuses to rename such a file.
pub fn open_for_writing(files: &[PathBuf]) -> HashSet<PathBuf> {
    let open = Vec::from_iter(open_just_now(files));
    if !open.is_empty() {
        std::thread::sleep(SAVING);
    }
    open_just_now(&open)
}

fn open_just_now(files: &[PathBuf]) -> HashSet<PathBuf> {
    if files.is_empty() {
        return HashSet::new();
    }
    cfg_select! {
        target_os = "linux" => ask_proc(files),
        unix => ask_lsof(files),
        _ => HashSet::new(),
    }
}

/// Files are compared by inode, since a program in a container knows them by another path.
#[cfg(target_os = "linux")]
fn ask_proc(files: &[PathBuf]) -> HashSet<PathBuf> {
    use std::fs::{self, Metadata};
    use std::os::unix::fs::MetadataExt;

    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let identity = |file: Metadata| (file.dev(), file.ino());
    let names: HashSet<_> = files.iter().filter_map(|file| file.file_name()).collect();
    let written: HashSet<_> = entries("/proc".into())
        .flat_map(|process| entries(process.path().join("fd")))
        // The mode of the link tells how the file was opened.
        .filter(|link| link.metadata().is_ok_and(|link| link.mode() & 0o200 != 0))
        .map(|link| link.path())
        // Looking at every open file could hang on a network disk that is gone.
        .filter(|link| {
            fs::read_link(link).is_ok_and(|file| file.file_name().is_some_and(|name| names.contains(name)))
        })
        .filter_map(|link| link.metadata().ok().map(identity))
        .collect();
    let is_written =
        |file: &&PathBuf| file.symlink_metadata().is_ok_and(|file| written.contains(&identity(file)));
    files.iter().filter(is_written).cloned().collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn ask_lsof(files: &[PathBuf]) -> HashSet<PathBuf> {
    let listing = std::process::Command::new("/usr/sbin/lsof").args(["-bnPw", "-Fan"]).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    // Each file has a line for its access mode, and then one for its name.
    let written: HashSet<_> = std::iter::zip(listing.lines(), listing.lines().skip(1))
        .filter(|(access, _)| matches!(*access, "aw" | "au"))
        .filter_map(|(_, name)| name.strip_prefix('n').map(PathBuf::from))
        .collect();
    files.iter().filter(|file| written.contains(*file)).cloned().collect()
}
