//! What the project's own git means for a range or a restore.

use shadowlens_api::restore::Branches;
use shadowlens_history::{Checkout, Reader, Snapshot};

use super::state::Project;
use super::writer::Writer;
use crate::failure::Result;

/// `base` if git changed no file between the two. Otherwise `base` with git's changes laid over it,
/// as a stored snapshot that never expires and is not on the timeline.
pub fn credited_base(writer: &mut Writer<'_>, base: &Snapshot, head: &Snapshot) -> Result<Snapshot> {
    Ok(writer.history().credited_base(base, head)?)
}

impl Project {
    /// Both branches, if `snapshot` was taken on another than is checked out now.
    pub fn other_branch(&self, snapshot: &Snapshot) -> Option<Branches> {
        let (then, now) = (snapshot.note.checkout.as_ref()?, Checkout::of(self.root())?);
        (then.branch != now.branch).then(|| Branches { snapshot: then.name(), current: now.name() })
    }

    /// [`credited_base`] for a caller that is no writer. It becomes one only to store a new base.
    pub fn credited_base(&self, reader: &Reader, base: &Snapshot, head: &Snapshot) -> Result<Snapshot> {
        reader.credited_base(base, head)?.map_or_else(|| credited_base(&mut self.writer(), base, head), Ok)
    }
}
