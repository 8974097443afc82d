//! Carries the lines that the first snapshot already had on into the project's own commits.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use shadowlens_api::text::decode;
use shadowlens_api::turns::{Blame, OwnCommit};
use shadowlens_history::{ObjectId, Reader, Snapshot, Version};
use shadowlens_lines::origins;

use super::before_tracking::{BeforeTracking, Unfinished};
use super::renames::same_file;
use crate::failure::Result;

const PATIENCE: Duration = Duration::from_secs(20);

/// Lines that a commit has, and may have from a parent.
struct Suspect {
    commit: Snapshot,
    path: String,
    version: Version,
    /// Each line's position in the blame, and in this version.
    lines: Vec<(usize, usize)>,
}

/// `path` is the file's in the first snapshot. Lines that no commit is found for stay with that snapshot.
pub fn go_on(
    git: &BeforeTracking,
    first: &Snapshot,
    path: &str,
    newest: Version,
    blame: &mut Blame,
) -> Result<()> {
    let (reader, began, first_hash) = (&git.reader, Instant::now(), first.id.to_string());
    let Some(version) = reader.file(first.tree, path.as_bytes())? else { return Ok(()) };
    let positions = origins(&reader.blob(version.id)?, &reader.blob(newest.id)?).into_iter().enumerate();
    let lines = positions.filter(|(at, _)| blame.lines[*at].commit == first_hash);
    let lines = lines.filter_map(|(at, then)| Some((at, then?))).collect();
    // The newest comes out first, so that the lines from both sides of a merge meet again.
    let mut waiting = BTreeMap::new();
    let mut start = Suspect { commit: first.clone(), path: path.to_owned(), version, lines };
    pass_on(reader, &mut start, vec![git.last.clone()], &mut waiting)?;
    while let Some((_, mut suspect)) = waiting.pop_last() {
        let hash = suspect.commit.id.to_string();
        if began.elapsed() > PATIENCE {
            blame.git_unread = Some(Unfinished::Slow(hash).to_string());
            break;
        }
        match git.parents(&suspect.commit)? {
            Ok(parents) => pass_on(reader, &mut suspect, parents, &mut waiting)?,
            Err(shallow) => blame.git_unread = Some(shallow.to_string()),
        }
        suspect.lines.iter().for_each(|(at, _)| blame.lines[*at].commit.clone_from(&hash));
        if !suspect.lines.is_empty() && blame.commits.iter().all(|known| known.hash != hash) {
            let Snapshot { time, note, .. } = suspect.commit;
            blame.commits.push(OwnCommit { hash, author: note.author, time, title: note.title });
        }
    }
    Ok(())
}

/// Leaves the suspect only the lines that no parent has.
fn pass_on(
    reader: &Reader,
    suspect: &mut Suspect,
    parents: Vec<Snapshot>,
    waiting: &mut BTreeMap<(i64, ObjectId, String), Suspect>,
) -> Result<()> {
    let mut earlier = Vec::new();
    for parent in parents {
        earlier.extend(file_in(reader, suspect, &parent)?.map(|(path, version)| (parent, path, version)));
    }
    earlier.sort_by_key(|(.., version)| version.id != suspect.version.id);
    for (commit, path, version) in earlier {
        let mut passed = Vec::new();
        if version.id == suspect.version.id {
            passed.append(&mut suspect.lines);
        } else if !suspect.lines.is_empty() {
            let origins = origins(&reader.blob(version.id)?, &reader.blob(suspect.version.id)?);
            suspect
                .lines
                .retain(|(at, line)| origins[*line].map(|older| passed.push((*at, older))).is_none());
        }
        if !passed.is_empty() {
            let key = (commit.time, commit.id, path.clone());
            waiting
                .entry(key)
                .or_insert(Suspect { commit, path, version, lines: Vec::new() })
                .lines
                .extend(passed);
        }
    }
    Ok(())
}

/// Under its own path, or one that it was moved from.
fn file_in(reader: &Reader, suspect: &Suspect, parent: &Snapshot) -> Result<Option<(String, Version)>> {
    if let Some(version) = reader.file(parent.tree, suspect.path.as_bytes())?.filter(Version::is_regular_file)
    {
        return Ok(Some((suspect.path.clone(), version)));
    }
    let changes = reader.changes(Some(parent.tree), Some(suspect.commit.tree))?;
    let removed = changes.iter().filter(|change| change.after.is_none());
    let removed = Vec::from_iter(removed.filter_map(|change| Some((change.path.as_slice(), change.before?))));
    let found = same_file(reader, (suspect.path.as_bytes(), suspect.version), &removed)?;
    Ok(found.map(|at| (decode(removed[at].0).into_owned(), removed[at].1)))
}
