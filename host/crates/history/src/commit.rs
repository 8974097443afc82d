//! Makes a scanned tree a snapshot, in `HEAD` or beside it.

use std::path::Path;

use gix::objs::Kind as ObjectKind;

use crate::reader::Reader;
use crate::sink::Sink;
use crate::snapshot::{self, Kind, Note, Skipped, Snapshot};
use crate::store::Store;
use crate::tree::Folder;
use crate::{Result, refs};

/// Where a snapshot goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Line {
    Head,
    /// Under `refs/shadowlens/`: just as safe, but not in `git log`.
    Aside,
}

#[derive(Debug, Clone)]
pub struct Recorded {
    /// Holds the files as they are now. It is an earlier snapshot if nothing has changed since.
    pub latest: Snapshot,
    pub head: Snapshot,
    /// Whether `head` was made just now.
    pub moved_head: bool,
    /// Where the project's own git stood. It may have moved since `latest` without changing a file.
    pub checkout: Option<crate::Checkout>,
    pub files: u64,
    pub skipped: Vec<Skipped>,
}

/// A checkpoint is worth a snapshot with no new file if the last one was taken unasked, or its title would be lost.
fn gives_title(note: &Note, latest: &Snapshot, root: &Path) -> bool {
    note.kind == Kind::Checkpoint
        && match latest.note.kind {
            Kind::Checkpoint | Kind::Foreign => false,
            // A worktree is tracked at first use, which may be this very call.
            Kind::Initial => crate::is_linked_worktree(root),
            _ => true,
        }
}

pub(crate) fn commit(
    store: &Store,
    root: &Path,
    sink: Sink,
    tree: &Folder,
    line: Line,
    note: &Note,
) -> Result<Recorded> {
    let reader = Reader::of(store)?;
    let (head, latest) = (reader.head()?, reader.latest()?);
    let is_news =
        |head: &Snapshot| head.tree != tree.id || gives_title(note, latest.as_ref().unwrap_or(head), root);
    let moves_head = head.as_ref().is_none_or(|head| line == Line::Head && is_news(head));
    let recorded = |latest, head| Recorded {
        latest,
        head,
        moved_head: moves_head,
        checkout: note.checkout.clone(),
        files: tree.files,
        skipped: tree.skipped.clone(),
    };
    if let (false, Some(head), Some(latest)) = (moves_head, &head, &latest)
        && latest.tree == tree.id
    {
        sink.finish()?;
        return Ok(recorded(latest.clone(), head.clone()));
    }

    // Edits that were undone leave `HEAD` as it is, and still end the chain beside it.
    let undone = Note {
        session: note.session.clone(),
        checkout: note.checkout.clone(),
        ..Note::new(Kind::Pending, "Pending edits")
    };
    let note = if line == Line::Head && !moves_head { &undone } else { note };
    let parent = if moves_head { &head } else { &latest }.as_ref().map(|parent| parent.id);
    let id = snapshot::encode(tree.id, parent, note, &tree.skipped)
        .and_then(|bytes| sink.put(ObjectKind::Commit, &bytes));
    let id = id.map_err(|error| sink.failed(error))?;
    sink.finish()?;
    let snapshot = reader.snapshot(id)?;
    match head.filter(|_| !moves_head) {
        Some(head) => {
            reader.refs.set(&refs::aside(head.id), id)?;
            Ok(recorded(snapshot, head))
        }
        None => {
            reader.refs.set(&reader.refs.head_name()?, id)?;
            // The snapshot is saved whatever becomes of this.
            let _ = reader.refs.log_head(&snapshot);
            Ok(recorded(snapshot.clone(), snapshot))
        }
    }
}
