//! Review comments: a person writes them, sends them and resolves them, and an assistant replies.
//!
//! Invariant: no route that a component can be granted shows a draft, or changes a comment's status.
//! Invariant: a comment is stored with its place and no file's text. Its quote is read from the history, so what a
//! purge removes there is gone here too.

mod book;
mod reading;
mod recent;
mod trail;
mod writing;

use std::collections::HashMap;
use std::sync::Mutex;

use book::Book;
use shadowlens_api::comments::{
    AddComment, ChangeComment, CommentIds, GetComments, GetUntold, ListThreads, MarkTold, ReplyToComment,
    SendDrafts,
};
use shadowlens_home::Home;
use shadowlens_home::projects::Listing;
use trail::Trail;

use super::ledger::Ledger;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Forget, Project};
use crate::server::Routes;

pub struct Comments {
    book: Ledger<Book>,
    /// By comment, so that each snapshot is looked at once.
    trails: Mutex<HashMap<u32, Trail>>,
}

impl Comments {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self { book: Ledger::new(home, "comments", project), trails: Mutex::default() }
    }
}

impl Feature for Comments {
    fn trouble(&self, _: &Project) -> Option<String> {
        self.book.read().err().map(|failure| failure.to_string())
    }

    fn open_comments(&self) -> u64 {
        self.book.read().map_or(0, |book| book.open().count() as u64)
    }

    fn revision(&self) -> Option<String> {
        Some(self.book.read().ok()?.changes.to_string())
    }

    fn forget(&self, what: Forget) -> Result<()> {
        lock(&self.trails).clear();
        if what == Forget::History { self.book.erase() } else { Ok(()) }
    }
}

pub fn routes(routes: &mut Routes) {
    routes.on::<GetComments>(|project, _| reading::sends(project));
    routes.on::<ListThreads>(reading::threads);
    routes.on::<AddComment>(writing::add);
    routes.on::<ChangeComment>(writing::change);
    routes.on::<SendDrafts>(writing::send);
    routes.on::<ReplyToComment>(writing::reply);
    routes.on::<MarkTold>(writing::mark_told);
    routes.on::<GetUntold>(|project, _| {
        let book = project.feature::<Comments>().book.read()?;
        Ok(CommentIds { ids: book.open().filter(|entry| !entry.is_told).map(|entry| entry.id).collect() })
    });
}
