//! A snapshot as a git commit.
//!
//! What Shadowlens adds goes into commit headers. `git log` does not spend tokens on them, and no
//! title or message can forge them.

use std::io;

use gix::ObjectId;
use gix::actor::Signature;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::{Commit, CommitRef, WriteTo};
use shadowlens_api::text::quote_path;

use crate::Checkout;

const KIND: &str = "shadowlens-kind";
/// Tells apart the two kinds that are both stored as `restore`, the only name that older readers know.
const SIDE: &str = "shadowlens-restore";
const BEFORE: &str = "before";
const AFTER: &str = "after";
const SESSION: &str = "shadowlens-session";
const SKIPPED: &str = "shadowlens-skipped";
const CHECKOUT: &str = "shadowlens-git";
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
    /// The files just before a restore, or before another program changes them.
    Restore,
    /// The files just after a restore.
    Restored,
    /// What the project's own git brought, as by a switch, pull or stash.
    Git,
    /// Made by ShadowGit or by hand.
    Foreign,
}

impl Kind {
    const NAMES: [(Self, &str); 9] = [
        (Self::Initial, "initial"),
        (Self::Automatic, "automatic"),
        (Self::Pending, "pending"),
        (Self::SessionStart, "session-start"),
        (Self::Checkpoint, "checkpoint"),
        (Self::SessionEnd, "session-end"),
        (Self::Restore, "restore"),
        (Self::Restored, "restore"),
        (Self::Git, "git"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(kind, _)| *kind == self).map_or("foreign", |(_, name)| name)
    }

    fn side(self) -> Option<&'static str> {
        match self {
            Self::Restore => Some(BEFORE),
            Self::Restored => Some(AFTER),
            _ => None,
        }
    }

    fn decode(name: Option<&BStr>, side: Option<&BStr>, title: &str) -> Self {
        let known = Self::NAMES.iter().find(|(_, known)| name.is_some_and(|name| name == known));
        match (known.map_or(Self::Foreign, |(kind, _)| *kind), side) {
            (Self::Restore, Some(side)) if side == AFTER => Self::Restored,
            // Before the side was recorded, only the title told it.
            (Self::Restore, None) if title.starts_with("Restored to") => Self::Restored,
            (kind, _) => kind,
        }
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
    /// Where the project's own git stood. The history fills it in.
    pub checkout: Option<Checkout>,
}

impl Note {
    pub fn new(kind: Kind, title: &str) -> Self {
        Self {
            kind,
            title: title.to_owned(),
            body: String::new(),
            author: COMMITTER.to_owned(),
            session: None,
            checkout: None,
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

impl Skipped {
    /// A reason that can end with no report from a watcher.
    pub const HELD_OPEN: &str = "another program has it open, and lets no other read it";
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
    pub fn could_not_save(&self, path: &[u8]) -> bool {
        self.skipped.iter().any(|skipped| crate::is_within(path, &skipped.path))
    }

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
                kind: Kind::decode(header(KIND), header(SIDE), title),
                title: title.to_owned(),
                body: body.trim().to_owned(),
                author: commit.author().map(|author| author.name.to_string()).unwrap_or_default(),
                session: header(SESSION).map(ToString::to_string),
                checkout: header(CHECKOUT).map(|words| Checkout::decode(&words.to_str_lossy())),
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
    encode_at(gix::date::Time::now_local_or_utc(), tree, parent, note, skipped)
}

pub(crate) fn encode_at(
    time: gix::date::Time,
    tree: ObjectId,
    parent: Option<ObjectId>,
    note: &Note,
    skipped: &[Skipped],
) -> io::Result<Vec<u8>> {
    let signature = |name: &str| {
        let name = one_line(&name.replace(['<', '>'], " "));
        let name = if name.is_empty() { COMMITTER } else { &name };
        let mailbox = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-");
        Signature { name: name.into(), email: format!("{mailbox}@shadowlens.local").into(), time }
    };
    let mut headers = vec![(KIND.into(), note.kind.name().into())];
    headers.extend(note.kind.side().map(|side| (SIDE.into(), side.into())));
    headers.extend(note.session.iter().map(|session| (SESSION.into(), one_line(session).into())));
    headers.extend(note.checkout.iter().map(|checkout| (CHECKOUT.into(), checkout.encode().into())));
    headers.extend(
        skipped
            .iter()
            .map(|file| (SKIPPED.into(), format!("{} {}", quote_path(&file.path), file.reason).into())),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn written(kind: Kind, title: &str) -> String {
        let tree = ObjectId::empty_tree(crate::HASH);
        String::from_utf8(encode(tree, None, &Note::new(kind, title), &[]).unwrap()).unwrap()
    }

    fn kind_of(commit: &str) -> Kind {
        let commit = CommitRef::from_bytes(commit.as_bytes(), crate::HASH).unwrap();
        Snapshot::decode(ObjectId::null(crate::HASH), &commit).note.kind
    }

    #[test]
    fn a_recorded_kind_holds_whatever_the_title() {
        for kind in [Kind::Restore, Kind::Restored] {
            for title in ["Restored to 4f2a9c10: Start", "Before a restore"] {
                let commit = written(kind, title);
                assert_eq!(kind_of(&commit), kind);
                assert!(commit.contains("\nshadowlens-kind restore\n"), "{commit}");
            }
        }
    }

    #[test]
    fn an_older_restore_is_told_by_its_title() {
        let older = |kind, title| kind_of(&written(kind, title).replace("shadowlens-restore before\n", ""));
        assert_eq!(older(Kind::Restore, "Restored to 4f2a9c10: Start"), Kind::Restored);
        assert_eq!(older(Kind::Restore, "Before a restore"), Kind::Restore);
        assert_eq!(older(Kind::Checkpoint, "Restored to health"), Kind::Checkpoint);
    }
}
