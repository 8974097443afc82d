//! The ways in which the project's own repository can be unreadable or incomplete. Nothing is fetched.

use std::fs;
use std::path::Path;

use gix::bstr::ByteSlice;

use crate::{Error, Result, read_if_present};

const SHA256: &str = "its objects have SHA-256 hashes, and Shadowlens reads only SHA-1 repositories. Compare snapshots \
                      instead of commits";
const REFTABLE: &str = "its refs are in a reftable, which Shadowlens does not read. Compare snapshots instead of commits, \
                        or run `git refs migrate --ref-format=files`";
const PARTIAL: &str = "it is a partial clone, and Shadowlens never fetches. Run `git fetch --refetch --no-filter`, or \
                       clone without --filter";
pub(crate) const SHALLOW: &str = "this is a shallow clone, which `git fetch --unshallow` completes";

fn unreadable(git_dir: &Path, cause: String) -> Error {
    Error::UnreadableOwnGit { git_dir: git_dir.to_owned(), cause }
}

pub(crate) fn check_readable(common_dir: &Path) -> Result<()> {
    let config = read_if_present(&common_dir.join("config"))?.unwrap_or_default();
    let has = |setting: &str| {
        config.lines().any(|line| line.replace(" ", "").trim_ascii().eq_ignore_ascii_case(setting.as_bytes()))
    };
    let formats = [("objectformat=sha256", SHA256), ("refstorage=reftable", REFTABLE)];
    let unknown = formats.into_iter().find(|(setting, _)| has(setting));
    unknown.map_or(Ok(()), |(_, cause)| Err(unreadable(common_dir, cause.to_owned())))
}

pub(crate) fn is_shallow(common_dir: &Path) -> bool {
    common_dir.join("shallow").is_file()
}

/// `what` is a sentence that names the object.
pub(crate) fn missing_object(common_dir: &Path, what: &str) -> Error {
    let mut packs = fs::read_dir(common_dir.join("objects/pack")).into_iter().flatten().flatten();
    let is_partial = packs.any(|file| file.path().extension().is_some_and(|ending| ending == "promisor"));
    let cause = if is_partial {
        PARTIAL
    } else if is_shallow(common_dir) {
        SHALLOW
    } else {
        "`git fsck` shows what is damaged"
    };
    unreadable(common_dir, format!("{what}; {cause}"))
}
