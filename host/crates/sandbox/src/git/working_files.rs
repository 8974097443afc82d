//! Keeps git from quoting a working file that a snapshot would not store.
//!
//! Git reaches such a file in two ways: an argument names it (`diff HEAD:a .env`, `blame`), or
//! the index still lists it because it was ignored only after the last snapshot.
//!
//! The check and git's read are not one step, so a program that swaps a folder for a link
//! between them wins the race. A guest cannot: it has no way to write a file.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use gix::bstr::ByteSlice;
use shadowlens_history::{Filter, Location};

use super::process::Git;
use super::query::{Query, without_pathspec_magic};
use super::unreadable;
use crate::bindings::git::{Output, RunError};

const MAX_LISTING_BYTES: usize = 256 << 20;
/// Keeps a command line short enough for every system.
const PATHS_PER_COMMAND: usize = 64;

pub fn check_named_files(location: &Location, query: &Query) -> Result<(), RunError> {
    let root = &location.root;
    if !matches!(query.subcommand, "diff" | "blame") {
        return Ok(());
    }
    // Git compares no file that is named by an exclusion. Blame knows no magic: its path is literal.
    let is_exclusion =
        |operand: &&str| [":!", ":^", ":(exclude)"].iter().any(|magic| operand.starts_with(magic));
    let pathspecs = query.operands().filter(|operand| !is_exclusion(operand)).map(without_pathspec_magic);
    let named: Vec<_> =
        pathspecs.chain(query.operands()).map(normalised).filter(|path| is_readable(root, path)).collect();
    if named.is_empty() {
        return Ok(());
    }
    let filter = Filter::load(location).map_err(unreadable)?;
    match named.iter().find(|path| !filter.would_store(path) || !filter.would_store(&as_on_disk(root, path)))
    {
        Some(path) => Err(RunError::Denied(format!(
            "{path:?} is left out of snapshots (it is ignored, or lies behind a link), so git may not read it. \
             For what the history holds of it, use `log -p -- PATH`."
        ))),
        None => Ok(()),
    }
}

fn normalised(operand: &str) -> PathBuf {
    Path::new(operand).components().filter(|component| matches!(component, Component::Normal(_))).collect()
}

/// Whether the path is a file, or leads through a link to wherever that may be.
fn is_readable(root: &Path, path: &Path) -> bool {
    let is_no_folder = |path: &Path| fs::symlink_metadata(root.join(path)).is_ok_and(|found| !found.is_dir());
    path.ancestors().take_while(|path| !path.as_os_str().is_empty()).any(is_no_folder)
}

/// On a disk that ignores case, `.ENV` opens `.env`.
fn as_on_disk(root: &Path, path: &Path) -> PathBuf {
    let file = root.join(path);
    let real = shadowlens_platform::canonical(&file).ok().filter(|_| !file.is_symlink());
    real.and_then(|real| Some(real.strip_prefix(root).ok()?.to_owned())).unwrap_or_else(|| path.to_owned())
}

/// Runs a query that may quote any changed file, with the newly ignored ones held back.
pub async fn run_withholding(
    git: &Git<'_>,
    location: &Location,
    query: &Query,
    max_output: usize,
) -> Result<Output, RunError> {
    let run = || git.run(query.subcommand, &query.arguments, max_output);
    let list_changed = || git.run("ls-files", &["-z", "--modified"], MAX_LISTING_BYTES);
    // There is hardly ever such a file, so the query does not wait for the search for one.
    let (output, changed) = if query.is_plain_patch() {
        let output = run().await?;
        let quoted = files_in_patch(&output.stdout)
            .map(|files| newly_ignored(location, files.into_iter()))
            .transpose()?;
        if quoted.is_some_and(|withheld| withheld.is_empty()) {
            return Ok(output);
        }
        (output, list_changed().await?)
    } else {
        tokio::try_join!(run(), list_changed())?
    };
    let withheld = newly_ignored(location, succeeded(changed)?.stdout.split_str("\0"))?;
    if withheld.is_empty() {
        return Ok(output);
    }
    for paths in withheld.chunks(PATHS_PER_COMMAND) {
        let arguments = [&["--assume-unchanged".into(), "--".into()], paths].concat();
        succeeded(git.run("update-index", &arguments, MAX_LISTING_BYTES).await?)?;
    }
    let mut output = run().await?;
    output.notes.push(format!(
        "Changes to {} file(s) that are now left out of snapshots are not shown, the first being {:?}.",
        withheld.len(),
        withheld[0]
    ));
    Ok(output)
}

/// `None` if a header is anything but `diff --git a/PATH b/PATH`. No line of content looks like one.
fn files_in_patch(patch: &[u8]) -> Option<Vec<&[u8]>> {
    let headers = patch.split_str("\n").filter(|line| line.starts_with(b"diff "));
    let paths = headers.map(|line| {
        let both = line.strip_prefix(b"diff --git a/")?;
        let (path, rest) = both.split_at(both.len().checked_sub(3)? / 2);
        (rest.strip_prefix(b" b/")? == path).then_some(path)
    });
    paths.collect()
}

fn newly_ignored<'a>(
    location: &Location,
    paths: impl Iterator<Item = &'a [u8]>,
) -> Result<Vec<OsString>, RunError> {
    let filter = Filter::load(location).map_err(unreadable)?;
    let changed = paths.filter(|name| !name.is_empty()).map(ByteSlice::to_path_lossy);
    let withheld = changed.filter(|path| is_readable(&location.root, path) && !filter.would_store(path));
    Ok(withheld.map(|path| path.into_owned().into_os_string()).collect())
}

fn succeeded(output: Output) -> Result<Output, RunError> {
    if output.exit_code == 0 && !output.truncated {
        Ok(output)
    } else {
        Err(RunError::Failed(format!(
            "git cannot read the history's index: {}",
            output.stderr.trim().as_bstr()
        )))
    }
}
