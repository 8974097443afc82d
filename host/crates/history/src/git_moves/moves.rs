//! What the project's own git did between two looks, by its reflog and its stash.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::checkout::{Checkout, hash, rebased_branch, stash_list};
use crate::own_repo::OwnRepo;

/// Holds the last line that an earlier look saw.
const LONGEST_LINE: u64 = 4096;
/// Each file is there while its command waits for a commit.
const UNFINISHED: [(&str, &str); 4] = [
    ("MERGE_HEAD", "merge"),
    ("SQUASH_MSG", "merge --squash"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Action {
    /// It records edits, and changes no file.
    Commit,
    Switch {
        from: String,
        to: String,
    },
    Reset {
        to: String,
    },
    /// Any other command that moves `HEAD` and the files with it, such as "pull" or "merge topic".
    Update(String),
    /// A merge or the like that has changed the files and made no commit.
    Unfinished(String),
    Stash,
    StashPop,
}

/// Each end is a revision of the project's git. `None` has no files.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Move {
    pub action: Action,
    pub from: Option<String>,
    pub to: Option<String>,
}

/// A line of the reflog.
struct Entry {
    old: Option<String>,
    new: Option<String>,
    time: i64,
    message: String,
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let (facts, message) = line.split_once('\t').unwrap_or((line, ""));
        let mut words = facts.split(' ');
        let (old, new) = (hash(words.next()?), hash(words.next()?));
        Some(Self { old, new, time: words.nth_back(1)?.parse().ok()?, message: message.to_owned() })
    }

    /// `was_merged` tells that a merge's files were there before, so that its commit brings nothing.
    fn action(&self, was_merged: bool) -> Action {
        let (command, detail) = self.message.split_once(": ").unwrap_or((&self.message, ""));
        let places = detail.strip_prefix("moving from ").and_then(|places| places.split_once(" to "));
        let program = command.split(' ').next().unwrap_or_default();
        match (program, places) {
            ("checkout", Some((from, to))) => Action::Switch { from: short(from), to: short(to) },
            ("reset", _) => Action::Reset { to: short(detail.trim_start_matches("moving to ")) },
            _ if command == "commit (merge)" && !was_merged => Action::Update("merge".to_owned()),
            _ if command.ends_with("(continue)") && was_merged => Action::Commit,
            ("commit" | "Branch", _) => Action::Commit,
            ("merge", _) => Action::Update(command.to_owned()),
            ("initial", _) => Action::Update("pull".to_owned()),
            ("", _) => Action::Update("update".to_owned()),
            // What follows the command may be an address with a password in it.
            _ => Action::Update(program.to_owned()),
        }
    }
}

fn short(place: &str) -> String {
    hash(place).map_or(place.to_owned(), |full| full[..8].to_owned())
}

/// `time` is used where git has rewritten the reflog since.
fn entries(repo: &OwnRepo, then: &Checkout, time: i64, now: &Checkout) -> Option<Vec<Entry>> {
    let path = repo.git_dir.join("logs/HEAD");
    let read = |start: u64, end: u64| {
        let (mut file, mut bytes) = (path.is_file().then(|| File::open(&path))?.ok()?, Vec::new());
        file.seek(SeekFrom::Start(start)).ok()?;
        file.take(end.checked_sub(start)?).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let seen = read(then.reflog.saturating_sub(LONGEST_LINE), then.reflog)?;
    let last_seen = seen.strip_suffix('\n').and_then(|seen| Entry::parse(seen.rsplit('\n').next()?));
    let is_continued = then.reflog == now.reflog
        || then.reflog == 0
        || (then.reflog < now.reflog && last_seen.is_some_and(|last| last.new == then.commit));
    let text = read(if is_continued { then.reflog } else { 0 }, now.reflog)?;
    Some(text.lines().filter_map(Entry::parse).filter(|entry| is_continued || entry.time > time).collect())
}

/// Oldest first, as far as that is known: a stash comes before the moves of `HEAD`, and a pop after them.
pub(super) fn between(repo: &OwnRepo, then: &Checkout, time: i64, now: &Checkout) -> Vec<Move> {
    let logged = entries(repo, then, time, now).unwrap_or_default();
    let mut moves = Vec::from_iter(logged.into_iter().map(|entry| Move {
        action: entry.action(then.merged.is_some()),
        from: entry.old,
        to: entry.new,
    }));
    // With no reflog, only a change of branch is sure not to be a commit.
    if moves.is_empty() && then.branch != now.branch && then.commit != now.commit && now.commit.is_some() {
        let action = Action::Switch { from: then.name(), to: now.name() };
        moves.push(Move { action, from: then.commit.clone(), to: now.commit.clone() });
    }
    let is_tidying = |step: &Move| matches!(step.action, Action::Reset { .. }) && step.from == step.to;
    let tidied_at = moves.iter().position(is_tidying);

    let pushed = now.stash.as_ref().filter(|_| now.stash != then.stash && now.stashes >= then.stashes);
    // All worktrees share one stash.
    let is_from_here = tidied_at.is_some() || !repo.common_dir.join("worktrees").exists();
    if let Some(stash) = pushed.filter(|_| is_from_here) {
        // A stash logs the reset that it ends with.
        let at = tidied_at.inspect(|at| _ = moves.remove(*at)).unwrap_or(0);
        let step = |from, to| Move { action: Action::Stash, from: Some(from), to };
        moves.splice(
            at..at,
            [step(stash.clone(), Some(format!("{stash}^"))), step(format!("{stash}^3"), None)],
        );
    }

    let merged = now.merged.as_ref().filter(|_| now.merged != then.merged);
    let of_merged =
        |action| merged.map(|tree| Move { action, from: now.commit.clone(), to: Some(tree.clone()) });
    if let Some(command) = unfinished(repo) {
        moves.extend(of_merged(Action::Unfinished(command.to_owned())));
    } else if let Some(stash) = &then.stash {
        let step = |from, to| Move { action: Action::StashPop, from, to: Some(to) };
        if !stash_list(repo).contains(stash) {
            moves
                .extend(of_merged(Action::StashPop).or(Some(step(Some(format!("{stash}^")), stash.clone()))));
            moves.push(step(None, format!("{stash}^3")));
        } else if moves.iter().all(|step| matches!(step.action, Action::Switch { .. })) {
            // One that is applied and kept. After a reset it would be a stash that came and went unseen.
            moves.extend(of_merged(Action::StashPop));
        }
    }
    moves.dedup_by(|later, earlier| {
        let is_same_command = matches!(later.action, Action::Update(_)) && later.action == earlier.action;
        if is_same_command {
            earlier.to = later.to.clone();
        }
        is_same_command
    });
    moves
}

fn unfinished(repo: &OwnRepo) -> Option<&'static str> {
    let waiting = || UNFINISHED.iter().find(|(file, _)| repo.git_dir.join(file).exists());
    rebased_branch(repo).map(|_| "rebase").or_else(|| waiting().map(|(_, command)| *command))
}

pub(super) fn title(moves: &[Move]) -> String {
    const NAMED: usize = 4;
    let phrases = moves.iter().filter_map(|step| match &step.action {
        Action::Commit => None,
        Action::Switch { from, to } => Some(format!("switched {from} → {to}")),
        Action::Reset { to } => Some(format!("reset to {to}")),
        Action::Update(command) => Some(command.clone()),
        Action::Unfinished(command) => Some(format!("{command}, not yet committed")),
        Action::Stash => Some("stash".to_owned()),
        Action::StashPop => Some("stash pop".to_owned()),
    });
    let mut phrases = Vec::from_iter(phrases);
    phrases.dedup_by(|later, earlier| {
        let says_more = later == earlier || later.starts_with(&format!("{earlier},"));
        if says_more {
            *earlier = later.clone();
        }
        says_more
    });
    if phrases.len() > NAMED {
        let more = phrases.len() - NAMED;
        phrases.splice(NAMED - 1..phrases.len() - 1, [format!("{more} more")]);
    }
    format!("git: {}", phrases.join(", "))
}
