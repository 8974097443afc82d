//! The range that a caller names, and the notes on what a Lens leaves out.

use shadowlens_api::lens::Range;
use shadowlens_api::ranges::{Commits, FindRange, FindRangeWithGit, FoundRange, NewerWork, RangeNames};
use shadowlens_api::route::Route;

use crate::host::{Host, Project};
use crate::text::{count, listed, name, quoted, short};
use crate::{Failure, memory, times};

pub const GIT_GRANT: &str = FindRangeWithGit::GRANT;

pub struct Found {
    pub range: Range,
    pub notes: Vec<String>,
    /// Paths that the commits change, and that no snapshot may hold.
    pub kept_back: Vec<String>,
}

/// For a project that the engine owns. An empty `base` is the start of history.
pub fn find(host: &dyn Host, project: &Project, [base, head]: [Option<&str>; 2]) -> Result<Found, Failure> {
    let [base, head] = [base, head].map(|typed| typed.map(|typed| times::moment(host, typed)));
    let names = RangeNames { base, head, utc_offset: host.utc_offset(host.now()) };
    let FoundRange { range, commits } =
        memory::ask_widest::<FindRange, FindRangeWithGit>(host, project, &names)?;
    let notes = commits.as_ref().map(notes).unwrap_or_default();
    Ok(Found { range, notes, kept_back: commits.map(|commits| commits.kept_back.items).unwrap_or_default() })
}

/// The ShadowGit app knows no other names.
pub fn require_hashes(names: [Option<&str>; 2]) -> Result<(), Failure> {
    let is_hash = |text: &str| {
        (7..=40).contains(&text.len()) && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
    };
    match names.into_iter().flatten().find(|text| !text.is_empty() && !is_hash(text)) {
        Some(other) => Err(format!(
            "The ShadowGit app takes only a snapshot's hash, 7 to 40 lower-case hex digits, not {}. git_command `log` lists them.",
            quoted(other)
        )),
        None => Ok(()),
    }
}

fn notes(Commits { base, head, uncommitted, kept_back }: &Commits) -> Vec<String> {
    let ends = [("from", base), ("to", head)]
        .map(|(word, hash)| hash.as_ref().map(|hash| format!(" {word} commit {}", short(hash))));
    let mut notes =
        vec![format!("Of the project's own git,{}.", String::from_iter(ends.into_iter().flatten()))];
    if *uncommitted > 0 {
        let state = if head.is_some() { "left out" } else { "included" };
        notes.push(format!("Uncommitted work in {} is {state}.", count(*uncommitted, "file")));
    }
    if kept_back.total > 0 {
        notes.push(format!(
            "Also changed, and kept out of snapshots and so of this Lens: {}.",
            listed(kept_back, |path| name(path))
        ));
    }
    notes
}

pub fn newer_note(NewerWork { checkpoints, files }: NewerWork, range: &Range) -> String {
    let saved =
        if checkpoints > 0 { format!(", with {},", count(checkpoints, "checkpoint")) } else { String::new() };
    format!(
        "Newer work in {}{saved} is not shown. Give base {} alone for it.",
        count(files, "file"),
        short(&range.head)
    )
}
