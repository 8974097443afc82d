//! A snapshot as a git commit.
//!
//! What Shadowlens adds goes into commit headers. `git log` does not spend tokens on them, and no
//! title or message can forge them.

use std::io;

use gix::ObjectId;
use gix::actor::Signature;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::{Commit, CommitRef, WriteTo};

const KIND: &str = "shadowlens-kind";
const SESSION: &str = "shadowlens-session";
const SKIPPED: &str = "shadowlens-skipped";
const COMMITTER: &str = "Shadowlens";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Initial,
    Automatic,
    /// Edits that are too small or too recent for an automatic snapshot.
    Pending,
    /// The edits that were unsaved when a session began.
    SessionStart,
    Checkpoint,
    SessionEnd,
    /// The files just before or just after a restore.
    Restore,
    /// Made by ShadowGit or by hand.
    Foreign,
}

impl Kind {
    const NAMES: [(Self, &str); 7] = [
        (Self::Initial, "initial"),
        (Self::Automatic, "automatic"),
        (Self::Pending, "pending"),
        (Self::SessionStart, "session-start"),
        (Self::Checkpoint, "checkpoint"),
        (Self::SessionEnd, "session-end"),
        (Self::Restore, "restore"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(kind, _)| *kind == self).map_or("foreign", |(_, name)| name)
    }

    fn named(name: &BStr) -> Self {
        Self::NAMES.iter().find(|(_, known)| *known == name).map_or(Self::Foreign, |(kind, _)| *kind)
    }
}

/// What is said about a snapshot.
#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub kind: Kind,
    pub title: String,
    pub body: String,
    pub author: String,
    pub session: Option<String>,
}

impl Note {
    pub fn new(kind: Kind, title: &str) -> Self {
        Self {
            kind,
            title: title.to_owned(),
            body: String::new(),
            author: COMMITTER.to_owned(),
            session: None,
        }
    }
}

/// A file or folder that no rule leaves out, and yet could not be stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Skipped {
    pub path: BString,
    /// Completes "It was skipped because …".
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parent: Option<ObjectId>,
    /// Seconds since the Unix epoch.
    pub time: i64,
    pub note: Note,
    pub skipped: Vec<Skipped>,
}

impl Snapshot {
    pub(crate) fn decode(id: ObjectId, commit: &CommitRef<'_>) -> Self {
        let header = |name| commit.extra_headers().find(name);
        let message = commit.message.to_str_lossy();
        let (title, body) = message.split_once('\n').unwrap_or((&message, ""));
        let skipped = commit.extra_headers().find_all(SKIPPED).filter_map(|line| {
            let (path, length) = gix::quote::ansi_c::undo(line).ok()?;
            Some(Skipped {
                path: path.into_owned(),
                reason: line[length..].trim().to_str_lossy().into_owned(),
            })
        });
        Self {
            id,
            tree: commit.tree(),
            parent: commit.parents().next(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            note: Note {
                kind: header(KIND).map_or(Kind::Foreign, Kind::named),
                title: title.to_owned(),
                body: body.trim().to_owned(),
                author: commit.author().map(|author| author.name.to_string()).unwrap_or_default(),
                session: header(SESSION).map(ToString::to_string),
            },
            skipped: skipped.collect(),
        }
    }
}

pub(crate) fn encode(
    tree: ObjectId,
    parent: Option<ObjectId>,
    note: &Note,
    skipped: &[Skipped],
) -> io::Result<Vec<u8>> {
    let time = gix::date::Time::now_local_or_utc();
    let signature = |name: &str| {
        let name = one_line(&name.replace(['<', '>'], " "));
        let name = if name.is_empty() { COMMITTER } else { &name };
        let mailbox = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
        Signature { name: name.into(), email: format!("{mailbox}@shadowlens.local").into(), time }
    };
    let mut headers = vec![(KIND.into(), note.kind.name().into())];
    headers.extend(note.session.iter().map(|session| (SESSION.into(), one_line(session).into())));
    headers.extend(
        skipped.iter().map(|it| (SKIPPED.into(), format!("{} {}", quoted(&it.path), it.reason).into())),
    );
    let message = format!("{}\n\n{}", one_line(&note.title), note.body.replace('\0', "").trim());
    let commit = Commit {
        tree,
        parents: parent.into_iter().collect(),
        author: signature(&note.author),
        committer: signature(COMMITTER),
        encoding: None,
        message: format!("{}\n", message.trim_end()).into(),
        extra_headers: headers,
    };
    let mut bytes = Vec::new();
    commit.write_to(&mut bytes).map(|()| bytes)
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// As git quotes a path, so that any bytes fit on one line.
pub(crate) fn quoted(path: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.iter().map(escape).collect::<String>())
}
