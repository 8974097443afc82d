//! Docs pages: their stored words, and the facts that tell how far the code has moved on from them.

mod book;
mod drift;
mod reading;
mod writing;

pub use book::DocsBook;
use shadowlens_api::docs::{GetDocs, WriteDocs};

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<GetDocs>(reading::pages);
    routes.on::<WriteDocs>(writing::write);
}
