//! Reads the recent snapshots and the project's own commits, for the evidence about its files.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use shadowlens_codemap::{is_mapped, is_plainly_test};
use shadowlens_history::{self as history, Change, Kind, ObjectId, OwnCommits, Reader, Snapshot};
use shadowlens_memory::evidence::{self, Act, Evidence, Step, Touch};

use crate::code::Blobs;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Project};

/// Of each of the two histories.
const STEPS: usize = 2000;

/// Of the history, and of the project's own git.
type Heads = [Option<ObjectId>; 2];

/// Which histories are read. The policy grants the project's own git apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Counting {
    Snapshots,
    OwnGitToo,
}

#[derive(Default)]
pub struct MinedSteps(Mutex<Steps>);

impl Feature for MinedSteps {}

/// What has been read so far. A commit never changes, so each is read once.
#[derive(Default)]
struct Steps {
    commits: HashMap<ObjectId, Step>,
    /// Oldest first.
    snapshots: Vec<(ObjectId, Step)>,
    /// For each way of counting.
    last: [Option<(Heads, Arc<Evidence>)>; 2],
}

pub fn version(id: ObjectId) -> u64 {
    id.as_bytes().first_chunk().copied().map_or(0, u64::from_le_bytes)
}

pub fn touch(change: &Change) -> Touch {
    let (path, [before, after]) =
        (change.path.to_string(), [change.before, change.after].map(|side| Some(version(side?.id))));
    Touch { is_code: is_mapped(&path) && !is_plainly_test(&path), path, before, after }
}

/// What a commit did within a folder.
fn step(reader: &Reader, snapshot: Snapshot, folder: &str, act: Act) -> history::Result<Step> {
    // Neither the first commit nor what git brought tells what changes together.
    let is_work = snapshot.parent.is_some() && snapshot.note.kind != Kind::Git;
    let changes = if is_work { reader.changes_of(&snapshot, folder)? } else { Vec::new() };
    Ok(Step::new(act, snapshot.time, snapshot.note.session, changes.iter().map(touch).collect()))
}

pub fn evidence(project: &Project, reader: &Reader, counting: Counting) -> Result<Arc<Evidence>> {
    let own = if counting == Counting::OwnGitToo { OwnCommits::at_head(project.root()) } else { Ok(None) };
    let head = reader.head()?;
    let heads = [head.as_ref().map(|head| head.id), own.iter().flatten().next().map(|(_, head)| *head)];
    let mut steps = lock(&project.feature::<MinedSteps>().0);
    if let Some((_, known)) = steps.last[counting as usize].as_ref().filter(|(known, _)| *known == heads) {
        return Ok(known.clone());
    }
    steps.read_snapshots(reader, head)?;
    let order = own.and_then(|own| own.map_or(Ok(Vec::new()), |(own, head)| steps.read_commits(&own, head)));
    let commits = Vec::from_iter(order.iter().flatten().map(|id| &steps.commits[id]));
    let mut evidence =
        evidence::tally(&commits, &Vec::from_iter(steps.snapshots.iter().map(|(_, step)| step)));
    evidence.mined.git_unread = order.err().map(|error| error.to_string());
    let evidence = Arc::new(evidence);
    steps.last[counting as usize] = Some((heads, evidence.clone()));
    Ok(evidence)
}

impl Steps {
    fn read_snapshots(&mut self, reader: &Reader, head: Option<Snapshot>) -> Result<()> {
        let (newest, mut new, mut is_continued) =
            (self.snapshots.last().map(|(id, _)| *id), Vec::new(), false);
        for snapshot in head.into_iter().flat_map(|head| reader.ancestry(head)).take(STEPS) {
            let snapshot = snapshot?;
            is_continued = Some(snapshot.id) == newest;
            if is_continued {
                break;
            }
            new.push(snapshot);
        }
        let blobs = Blobs::new(reader.clone());
        let steps = new.into_par_iter().rev().map(|snapshot| {
            let act = match snapshot.note.kind {
                Kind::Checkpoint => Act::Checkpoint,
                Kind::Restored => Act::Restore,
                _ => Act::Edits,
            };
            Ok((snapshot.id, blobs.with(|reader| step(reader, snapshot, "", act))?))
        });
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let dropped = if is_continued {
            (self.snapshots.len() + steps.len()).saturating_sub(STEPS)
        } else {
            self.snapshots.len()
        };
        self.snapshots.drain(..dropped);
        self.snapshots.extend(steps);
        Ok(())
    }

    fn read_commits(&mut self, own: &OwnCommits, head: ObjectId) -> history::Result<Vec<ObjectId>> {
        let (order, (reader, folder)) = (own.recent(head, STEPS)?, own.reader());
        let (blobs, mut known) = (Blobs::new(reader), std::mem::take(&mut self.commits));
        self.commits = order.iter().filter_map(|id| known.remove_entry(id)).collect();
        let read = |reader: &Reader, id: ObjectId| {
            let commit = reader.snapshot(id)?;
            let act = Act::of_commit(&commit.note.title);
            Ok((id, step(reader, commit, &folder, act)?))
        };
        let new = order.par_iter().filter(|id| !self.commits.contains_key(*id));
        let new =
            new.map(|id| blobs.with(|reader| read(reader, *id))).collect::<history::Result<Vec<_>>>()?;
        self.commits.extend(new);
        Ok(order)
    }
}
