//! Which snapshot, and which turn, first had each line of a file. It looks through layout and renames.

use std::collections::{BTreeMap, HashMap};

use shadowlens_api::text::decode;
use shadowlens_api::turns::{Blame, BlameQuery, BlamedLine, TurnLabel};
use shadowlens_history::{Kind, ObjectId, Reader, Snapshot, Version, is_binary};
use shadowlens_lines::{lines, origins};

use super::before_tracking::BeforeTracking;
use super::blame_commits;
use super::renames::same_file;
use crate::failure::{Failure, Result};
use crate::project::{Project, paths};
use crate::sessions::turns::{self, Turn};

/// How many earlier versions a line that git or a restore brought back is looked for in.
const VERSIONS_REMEMBERED: usize = 20;

/// The file as one snapshot left it.
struct Revision {
    snapshot: Snapshot,
    path: String,
    version: Option<Version>,
}

pub fn blame(project: &Project, asked: BlameQuery) -> Result<Blame> {
    turns::bring_up_to_date(project)?;
    let (view, path) = (project.view()?, paths::inside(project.root(), &asked.path)?);
    let earlier = asked.at.map(|hash| view.reader.resolve(&hash)).transpose()?;
    let (snapshot, which) =
        earlier.as_ref().map_or((view.latest(), "the newest"), |snapshot| (snapshot, "that"));
    let version = view.reader.file(snapshot.tree, path.as_bytes())?.ok_or_else(|| {
        Failure::bad_request(format!(
            "{path:?} is no file of {which} snapshot. Check the path, and that no ignore rule leaves it out."
        ))
    })?;
    if is_binary(&view.reader.content(Some(version))?) {
        return Err(Failure::bad_request(format!(
            "{path:?} is binary, and has no lines. `shadowlens log` with its path lists its changes."
        )));
    }
    let revisions = revisions(&view.reader, snapshot, &path)?;
    let mut blame = blame_of(project, &view.reader, snapshot, path, &revisions)?;
    let first = &revisions[0];
    let older = BeforeTracking::open(project, &view.reader, &first.snapshot).and_then(|git| {
        git.map_or(Ok(()), |git| {
            blame_commits::go_on(&git, &first.snapshot, &first.path, version, &mut blame)
        })
    });
    blame.git_unread = older.err().map(|failure| failure.to_string()).or(blame.git_unread);
    Ok(blame)
}

pub fn blame_at(project: &Project, reader: &Reader, newest: &Snapshot, path: String) -> Result<Blame> {
    let revisions = revisions(reader, newest, &path)?;
    blame_of(project, reader, newest, path, &revisions)
}

fn blame_of(
    project: &Project,
    reader: &Reader,
    newest: &Snapshot,
    path: String,
    revisions: &[Revision],
) -> Result<Blame> {
    let (content, writers) = writers(reader, revisions)?;
    let authors = Authors::new(project, reader, revisions)?;
    let (mut blamed, mut labels) = (Vec::new(), BTreeMap::<u32, TurnLabel>::new());
    for ((line, text), writer) in (1..).zip(lines(&content)).zip(writers) {
        let (revision, author) = (&revisions[writer], authors.of(&revisions[writer]));
        let commit = author.map_or(revision.snapshot.id.to_string(), |author| author.head.clone());
        if let Some(author) = author {
            labels.entry(author.label.id).or_insert_with(|| author.label.clone());
        }
        let (turn, shared) =
            (author.map(|author| author.label.id), author.is_some_and(|author| author.shared));
        blamed.push(BlamedLine {
            line,
            commit,
            turn,
            shared,
            text: decode(text).trim_end_matches(['\n', '\r']).to_owned(),
        });
    }
    Ok(Blame {
        path,
        snapshot: newest.id.to_string(),
        lines: blamed,
        turns: labels.into_values().collect(),
        commits: Vec::new(),
        git_unread: None,
    })
}

/// The snapshots that changed the file, oldest first.
fn revisions(reader: &Reader, newest: &Snapshot, path: &str) -> Result<Vec<Revision>> {
    let version = reader.file(newest.tree, path.as_bytes())?;
    let (mut found, mut newer) =
        (Vec::new(), Revision { snapshot: newest.clone(), path: path.to_owned(), version });
    let is_newer = |read: &shadowlens_history::Result<(Snapshot, bool)>| {
        read.as_ref().is_ok_and(|(snapshot, _)| snapshot.id != newest.id)
    };
    for entry in reader.timeline()?.skip_while(is_newer) {
        let (snapshot, _) = entry?;
        let mut older = Revision {
            version: reader.file(snapshot.tree, newer.path.as_bytes())?,
            path: newer.path.clone(),
            snapshot,
        };
        if let (None, Some(version)) = (older.version, newer.version) {
            let changes = reader.changes(Some(older.snapshot.tree), Some(newer.snapshot.tree))?;
            let removed = changes.iter().filter(|change| change.after.is_none());
            let removed =
                Vec::from_iter(removed.filter_map(|change| Some((change.path.as_slice(), change.before?))));
            if let Some(at) = same_file(reader, (newer.path.as_bytes(), version), &removed)? {
                (older.path, older.version) = (decode(removed[at].0).into_owned(), Some(removed[at].1));
            }
        }
        let left = std::mem::replace(&mut newer, older);
        found.extend((left.version != newer.version).then_some(left));
    }
    found.push(newer);
    found.reverse();
    Ok(found)
}

/// The newest content, and for each of its lines the position of the revision that wrote it.
fn writers(reader: &Reader, revisions: &[Revision]) -> Result<(Vec<u8>, Vec<usize>)> {
    let mut earlier: Vec<(Vec<u8>, Vec<usize>)> = Vec::new();
    for (at, revision) in revisions.iter().enumerate().filter(|(_, revision)| revision.version.is_some()) {
        let content = reader.content(revision.version)?;
        let brings_back = matches!(revision.snapshot.note.kind, Kind::Git | Kind::Restored);
        let mut known = vec![None; lines(&content).len()];
        for (old, writers) in earlier.iter().rev().take(if brings_back { VERSIONS_REMEMBERED } else { 1 }) {
            for (writer, origin) in known.iter_mut().zip(origins(old, &content)) {
                *writer = writer.or(origin.map(|line| writers[line]));
            }
        }
        earlier.drain(..earlier.len().saturating_sub(VERSIONS_REMEMBERED));
        earlier.push((content, known.into_iter().map(|writer| writer.unwrap_or(at)).collect()));
    }
    Ok(earlier.pop().unwrap_or_default())
}

struct Author {
    label: TurnLabel,
    head: String,
    shared: bool,
}

/// The turns that are credited with a path in a snapshot.
struct Authors(HashMap<(ObjectId, String), Author>);

impl Authors {
    fn new(project: &Project, reader: &Reader, revisions: &[Revision]) -> Result<Self> {
        let names =
            std::collections::HashSet::<_>::from_iter(revisions.iter().map(|revision| &revision.path));
        let touches = |turn: &&Turn| {
            turn.credits.iter().flat_map(|credit| &credit.paths).any(|path| names.contains(path))
        };
        let mut authors = HashMap::new();
        for turn in turns::read(project, |turns| Vec::from_iter(turns.listed().filter(touches).cloned()))? {
            let (Some(label), Ok(head)) = (turn.label(), reader.resolve(turn.end())) else { continue };
            for credit in &turn.credits {
                // Once the snapshots beside `HEAD` have expired, its own checkpoint has its lines first.
                let snapshots = [reader.resolve(&credit.to).map_or(head.id, |snapshot| snapshot.id), head.id];
                for (snapshot, path) in
                    snapshots.into_iter().flat_map(|id| credit.paths.iter().map(move |path| (id, path)))
                {
                    let author =
                        || Author { label: label.clone(), head: head.id.to_string(), shared: credit.shared };
                    if names.contains(path) {
                        authors.entry((snapshot, path.clone())).or_insert_with(author);
                    }
                }
            }
        }
        Ok(Self(authors))
    }

    fn of(&self, revision: &Revision) -> Option<&Author> {
        self.0.get(&(revision.snapshot.id, revision.path.clone()))
    }
}
