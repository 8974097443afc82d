//! Every version of every page, as `docs/KEY.json` in the state folder keeps them.

use serde::{Deserialize, Serialize};
use shadowlens_api::docs::{PageKey, Version};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use crate::failure::Result;
use crate::project::{Feature, Forget};
use crate::review::ledger::Ledger;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Book {
    pub pages: Vec<StoredPage>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredPage {
    /// As it was when the newest version was written.
    pub key: PageKey,
    pub newest: Version,
    /// Oldest first.
    pub earlier: Vec<Version>,
}

impl Stored for Book {
    const VERSION: u32 = 1;
}

pub struct DocsBook(pub(super) Ledger<Book>);

impl DocsBook {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self(Ledger::new(home, "docs", project))
    }
}

impl Feature for DocsBook {
    fn revision(&self) -> Option<String> {
        Some(self.0.read().ok()?.pages.iter().map(|page| page.newest.version).sum::<u32>().to_string())
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.0.erase() } else { Ok(()) }
    }
}
