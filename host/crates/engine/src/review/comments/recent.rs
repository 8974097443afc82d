//! The newest part of the timeline, read once for all the comments of a request.

use shadowlens_history::{Reader, Snapshot};

use crate::failure::Result;

pub struct Recent<'a> {
    pub reader: &'a Reader,
    unread: Box<dyn Iterator<Item = shadowlens_history::Result<(Snapshot, bool)>> + 'a>,
    /// Newest first.
    read: Vec<Snapshot>,
}

impl<'a> Recent<'a> {
    pub fn new(reader: &'a Reader) -> Result<Self> {
        Ok(Self { reader, unread: Box::new(reader.timeline()?), read: Vec::new() })
    }

    /// At most `limit` of the snapshots after this one, newest first.
    pub fn after(&mut self, known: &Snapshot, limit: usize) -> Result<&[Snapshot]> {
        let mut count = 0;
        while count < limit {
            if count == self.read.len() {
                let Some(next) = self.unread.next() else { break };
                self.read.push(next?.0);
            }
            // One that is not on the timeline is placed by its time. The newest counts whatever a clock says.
            let snapshot = &self.read[count];
            if snapshot.id == known.id || (snapshot.time < known.time && count > 0) {
                break;
            }
            count += 1;
        }
        Ok(&self.read[..count])
    }
}
