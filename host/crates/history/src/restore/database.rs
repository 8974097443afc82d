//! A SQLite database and the files beside it, which are sound only as a set.

use std::fs::OpenOptions;
use std::io::Read;
use std::path::Path;

use gix::bstr::{BString, ByteSlice};
use shadowlens_platform as platform;

use crate::{Reader, Snapshot};

/// SQLite rebuilds this one, so it need not match the others.
pub(super) const SHARED_MEMORY: &str = "-shm";
const COMPANIONS: [&str; 3] = ["-wal", "-journal", SHARED_MEMORY];
/// How a database, its log and its journal begin. An encrypted database is known by the last two.
const SIGNATURES: [&[u8]; 3] = [b"SQLite format 3\0", b"\x37\x7f\x06", b"\xd9\xd5\x05\xf9"];

/// The files that would form a database with this one, the main file first.
pub(super) fn members(path: &[u8]) -> [BString; 4] {
    let main = COMPANIONS.iter().find_map(|ending| path.strip_suffix(ending.as_bytes())).unwrap_or(path);
    let [log, journal, shared] = COMPANIONS.map(|ending| [main, ending.as_bytes()].concat().into());
    [main.into(), log, journal, shared]
}

/// The main file's path, if this is named as a log or a journal is.
pub(crate) fn database_of_log(path: &[u8]) -> Option<&[u8]> {
    let mut endings = COMPANIONS.iter().filter(|ending| **ending != SHARED_MEMORY);
    endings
        .find_map(|ending| path.strip_suffix(ending.as_bytes()))
        .filter(|main| !main.ends_with(b"/") && !main.is_empty())
}

/// Whether they are a database by their content, now or in `target`.
pub(super) fn is_database(members: &[BString], root: &Path, reader: &Reader, target: &Snapshot) -> bool {
    let is_signed = |content: Vec<u8>| SIGNATURES.iter().any(|signature| content.starts_with(signature));
    let on_disk = |member: &BString| {
        let mut start = Vec::new();
        let path = root.join(member.to_path_lossy());
        let file = platform::without_following(OpenOptions::new().read(true)).open(path).ok()?;
        file.take(16).read_to_end(&mut start).ok().map(|_| start)
    };
    let saved = |member: &BString| reader.content(reader.find(target.tree, member).ok()?).ok();
    members.iter().filter_map(on_disk).chain(members.iter().filter_map(saved)).any(is_signed)
}

/// Whether `path` is part of a database that has another file for which `is_meant` holds.
pub fn database_with(
    path: &[u8],
    root: &Path,
    reader: &Reader,
    now: &Snapshot,
    is_meant: impl Fn(&[u8]) -> bool,
) -> bool {
    let members = members(path);
    members.iter().any(|member| member != path && is_meant(member))
        && is_database(&members, root, reader, now)
}
