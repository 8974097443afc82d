//! Where the project's own git stands, read from a few of its small files.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::own_repo::OwnRepo;
use crate::read_if_present;

/// A lock that is older was left by a crash, or is held while someone writes a commit's message.
const LOCK_LIFE: Duration = Duration::from_secs(60);
/// How long after git took a lock a snapshot still waits for it.
const LOCK_PATIENCE: Duration = Duration::from_millis(1500);
/// Git holds no lock between writing the index or the stash and logging the move.
const BETWEEN_STEPS: Duration = Duration::from_millis(40);
const LOCKS: [&str; 2] = ["index.lock", "HEAD.lock"];
/// What `HEAD` names where the refs are in a reftable.
const REFTABLE: &str = "refs/heads/.invalid";

/// Hashes are text, since the project's git may use another kind than the history.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checkout {
    /// `None` if `HEAD` is detached. During a rebase, the branch that is being rebased.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
    /// The length of `HEAD`'s reflog, in bytes.
    pub(super) reflog: u64,
    pub(super) stash: Option<String>,
    pub(super) stashes: usize,
    /// The tree that git last merged into the files without a commit, conflict markers included.
    pub(super) merged: Option<String>,
    /// Git was at work, so the files may be partway between two commits.
    pub is_busy: bool,
}

impl Checkout {
    /// `None` outside a repository, and where the refs are in a reftable.
    pub fn of(root: &Path) -> Option<Self> {
        let (_, repo) = OwnRepo::around(root)?;
        let head = text(&repo.git_dir.join("HEAD"))?;
        let (name, commit) = match head.strip_prefix("ref: ") {
            Some(REFTABLE) => return None,
            Some(name) => (Some(name.to_owned()), commit_of(&repo, name)),
            None => (rebased_branch(&repo), hash(&head)),
        };
        let stashes = stash_list(&repo);
        Some(Self {
            branch: name
                .and_then(|name| Some(name.strip_prefix("refs/heads/")?.replace(char::is_control, ""))),
            commit,
            reflog: fs::metadata(repo.git_dir.join("logs/HEAD")).map_or(0, |log| log.len()),
            stash: stashes.last().cloned(),
            stashes: stashes.len(),
            merged: text(&repo.git_dir.join("AUTO_MERGE")).as_deref().and_then(hash),
            is_busy: is_locked_within(&repo, LOCK_LIFE),
        })
    }

    /// Gives a git command that is running a moment to finish.
    pub(super) fn once_settled(root: &Path) -> Option<Self> {
        let (_, repo) = OwnRepo::around(root)?;
        let steps = [repo.git_dir.join("index"), repo.common_dir.join("refs/stash")];
        let is_at_work = || {
            is_locked_within(&repo, LOCK_PATIENCE)
                || steps.iter().any(|file| changed_within(file, BETWEEN_STEPS))
        };
        let began = std::time::Instant::now();
        while is_at_work() && began.elapsed() < LOCK_PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
        Self::of(root)
    }

    /// The branch, or else the commit.
    pub fn name(&self) -> String {
        let detached = || format!("commit {:.8}", self.commit.as_deref().unwrap_or_default());
        self.branch.clone().unwrap_or_else(detached)
    }

    /// As `key=value` words. A branch's name holds no space.
    pub(crate) fn encode(&self) -> String {
        let fields = [
            ("branch", self.branch.clone()),
            ("commit", self.commit.clone()),
            ("reflog", Some(self.reflog.to_string())),
            ("stash", self.stash.clone()),
            ("stashes", (self.stashes > 0).then(|| self.stashes.to_string())),
            ("merged", self.merged.clone()),
            ("busy", self.is_busy.then(|| "yes".to_owned())),
        ];
        let words = fields.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?)));
        Vec::from_iter(words).join(" ")
    }

    pub(crate) fn decode(header: &str) -> Self {
        let field = |key: &str| {
            header.split(' ').find_map(|word| Some(word.strip_prefix(key)?.strip_prefix('=')?.to_owned()))
        };
        Self {
            branch: field("branch"),
            commit: field("commit"),
            reflog: field("reflog").and_then(|length| length.parse().ok()).unwrap_or(0),
            stash: field("stash"),
            stashes: field("stashes").and_then(|count| count.parse().ok()).unwrap_or(0),
            merged: field("merged"),
            is_busy: field("busy").is_some(),
        }
    }
}

fn text(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_if_present(file).ok()??).trim_end().to_owned())
}

pub(super) fn hash(text: &str) -> Option<String> {
    let is_hash = matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    (is_hash && text.bytes().any(|digit| digit != b'0')).then(|| text.to_owned())
}

fn commit_of(repo: &OwnRepo, name: &str) -> Option<String> {
    if let Some(loose) = text(&repo.common_dir.join(name)) {
        return hash(&loose);
    }
    let packed = text(&repo.common_dir.join("packed-refs"))?;
    packed.lines().find_map(|line| hash(line.strip_suffix(name)?.strip_suffix(' ')?))
}

pub(super) fn rebased_branch(repo: &OwnRepo) -> Option<String> {
    ["rebase-merge/head-name", "rebase-apply/head-name"]
        .iter()
        .find_map(|file| text(&repo.git_dir.join(file)))
}

/// Oldest first.
pub(super) fn stash_list(repo: &OwnRepo) -> Vec<String> {
    let log = text(&repo.common_dir.join("logs/refs/stash")).unwrap_or_default();
    log.lines().filter_map(|line| hash(line.split(' ').nth(1)?)).collect()
}

fn is_locked_within(repo: &OwnRepo, span: Duration) -> bool {
    LOCKS.iter().any(|lock| changed_within(&repo.git_dir.join(lock), span))
}

fn changed_within(file: &Path, span: Duration) -> bool {
    let changed = fs::metadata(file).and_then(|found| found.modified());
    changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < span))
}
