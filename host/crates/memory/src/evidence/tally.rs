//! Walks the steps from old to new, and counts changes and setbacks for each file.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::steps::{Act, MAX_FILES, Step, Touch, Version};
use super::{Evidence, File, FileId};

const DAY: i64 = 86_400;
/// Setbacks count if they are this recent, seen from the newest step.
const SETBACK_WINDOW: i64 = 90 * DAY;
/// A fix this soon after another commit to the file is rework.
const SOON: i64 = 3 * DAY;
/// So is being in this many checkpoints of one session.
const REWORKED_CHECKPOINTS: u32 = 3;
/// An automatic snapshot this close before a checkpoint took some of its edits first.
const SAME_WORK: i64 = 600;

/// A file's version before and after some work.
type Net = BTreeMap<FileId, [Option<Version>; 2]>;

/// A session, or the work towards a checkpoint outside any.
#[derive(Default)]
struct Stretch {
    session: Option<String>,
    time: i64,
    whole: Net,
    since_checkpoint: Net,
    checkpoints: HashMap<FileId, u32>,
    is_too_large: bool,
}

#[derive(Default)]
struct Tally {
    evidence: Evidence,
    counts_from: i64,
    stretch: Stretch,
    /// For snapshots and for commits: when a file was last changed, and from which version.
    last_change: [HashMap<FileId, (i64, Option<Version>)>; 2],
    last_restore: Net,
    committed: HashSet<Version>,
}

/// Each source of steps comes oldest first.
pub fn tally(commits: &[&Step], snapshots: &[&Step]) -> Evidence {
    let touches = commits.iter().flat_map(|step| step.touches.iter().flatten());
    let newest =
        commits.iter().chain(snapshots.iter().filter(|it| it.act != Act::Edits)).map(|it| it.time).max();
    let mut tally = Tally {
        counts_from: newest.unwrap_or(0) - SETBACK_WINDOW,
        committed: touches.filter_map(|touch| touch.after).collect(),
        ..Tally::default()
    };
    let mut commits = commits.iter().peekable();
    for snapshot in snapshots {
        while let Some(commit) = commits.next_if(|commit| commit.time < snapshot.time) {
            tally.take(commit);
        }
        tally.take(snapshot);
    }
    commits.for_each(|commit| tally.take(commit));
    tally.end_stretch();
    tally.evidence
}

impl Tally {
    fn take(&mut self, step: &Step) {
        step.moves.iter().for_each(|(old, new)| self.evidence.rename(old, new));
        let touched = step.touches.iter().flatten().map(|it| (self.evidence.id(&it.path), it));
        let touched: Vec<(FileId, &Touch)> = touched.collect();
        let net = Net::from_iter(touched.iter().map(|(id, it)| (*id, [it.before, it.after])));
        if step.act.is_commit() {
            let is_recent =
                |id: &FileId| self.last_change[1].get(id).is_some_and(|(at, _)| step.time - at < SOON);
            let mended =
                touched.iter().filter(|(id, it)| step.act == Act::Fix && it.is_code && is_recent(id));
            let mended = Vec::from_iter(mended.map(|(id, _)| *id));
            let reverted = self.note_reverts(step, &net);
            self.count(step.time, mended.into_iter().filter(|id| !reverted.contains(id)), |file| {
                file.reworked += 1
            });
            self.evidence.mined.commits += u32::from(self.evidence.add_change(net.into_keys().collect()));
        } else {
            self.take_snapshot(step, net);
        }
    }

    fn take_snapshot(&mut self, step: &Step, net: Net) {
        let is_apart = step.session.is_none() && step.time - self.stretch.time > SAME_WORK;
        if step.session != self.stretch.session || is_apart {
            self.end_stretch();
        }
        let stretch = &mut self.stretch;
        (stretch.session, stretch.time) = (step.session.clone(), step.time);
        stretch.is_too_large |= step.touches.is_none();
        for (id, [before, after]) in &net {
            for net in [&mut stretch.whole, &mut stretch.since_checkpoint] {
                net.entry(*id).or_insert([*before, None])[1] = *after;
            }
        }
        match step.act {
            Act::Checkpoint => self.take_checkpoint(step),
            Act::Restore => self.take_restore(step, net),
            _ => {}
        }
    }

    fn take_checkpoint(&mut self, step: &Step) {
        let mut net = std::mem::take(&mut self.stretch.since_checkpoint);
        net.retain(|_, [before, after]| before != after);
        self.note_reverts(step, &net);
        net.keys().for_each(|id| *self.stretch.checkpoints.entry(*id).or_default() += 1);
        let again = net.keys().filter(|id| self.stretch.checkpoints[id] == REWORKED_CHECKPOINTS);
        self.count(step.time, Vec::from_iter(again.copied()), |file| file.reworked += 1);
        if step.session.is_none() {
            self.end_stretch();
        }
    }

    fn take_restore(&mut self, step: &Step, net: Net) {
        // What a restore changed is not reverted by the next checkpoint too.
        self.stretch.since_checkpoint.retain(|id, _| !net.contains_key(id));
        let inverse = Net::from_iter(net.iter().map(|(id, [before, after])| (*id, [*after, *before])));
        if inverse == std::mem::take(&mut self.last_restore) {
            self.count(step.time, net.into_keys(), |file| file.restored = file.restored.saturating_sub(1));
        } else {
            self.count(step.time, net.keys().copied(), |file| file.restored += 1);
            self.last_restore = net;
        }
    }

    fn note_reverts(&mut self, step: &Step, net: &Net) -> Vec<FileId> {
        let (last, mut reverted) = (&mut self.last_change[usize::from(step.act.is_commit())], Vec::new());
        for (id, [before, after]) in net {
            let is_back =
                last.insert(*id, (step.time, *before)).is_some_and(|(_, was)| was.is_some() && was == *after);
            reverted.extend((is_back || step.act == Act::Revert).then_some(*id));
        }
        self.count(step.time, reverted.iter().copied(), |file| file.reverted += 1);
        reverted
    }

    fn count(&mut self, time: i64, files: impl IntoIterator<Item = FileId>, add: fn(&mut File)) {
        files
            .into_iter()
            .filter(|_| time >= self.counts_from)
            .for_each(|id| add(&mut self.evidence.files[id]));
    }

    /// Work that was committed too is counted once, as its commits.
    fn end_stretch(&mut self) {
        let Stretch { session, mut whole, checkpoints, is_too_large, .. } = std::mem::take(&mut self.stretch);
        whole.retain(|_, [before, after]| before != after);
        let committed =
            whole.values().filter(|[_, after]| after.is_some_and(|it| self.committed.contains(&it)));
        let is_meant = session.is_some() || !checkpoints.is_empty();
        if is_meant && !is_too_large && whole.len() <= MAX_FILES && committed.count() * 2 < whole.len() {
            self.evidence.mined.sessions_and_checkpoints +=
                u32::from(self.evidence.add_change(whole.into_keys().collect()));
        }
    }
}
