//! A project at one moment.

use std::sync::Arc;

use shadowlens_history::{Reader, Recorded, Skipped, Snapshot};

/// Nothing in it changes, and holding it keeps nobody waiting.
pub struct View {
    pub(super) recorded: Arc<Recorded>,
    pub reader: Reader,
}

impl View {
    /// Holds every edit that was made before the view was asked for.
    pub fn latest(&self) -> &Snapshot {
        &self.recorded.latest
    }

    pub fn skipped(&self) -> &[Skipped] {
        &self.recorded.skipped
    }
}
