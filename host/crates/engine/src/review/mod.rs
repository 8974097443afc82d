//! The facts of a Lens, and storage for what is written about a change: words, comments, viewed marks and docs.

mod carried_words;
mod comments;
mod docs;
mod facts;
mod files;
mod ledger;
mod parts;
mod story;
mod unused;
mod viewed;
mod words;

pub use comments::Comments;
pub use docs::DocsBook;
pub use facts::lens_facts;
pub use parts::lens_parts;
use shadowlens_api::breaks::GetBreakFacts;
use shadowlens_api::lens::LensQuery;
use shadowlens_api::lens::{GetChanges, GetRangeRules};
use shadowlens_api::picks::{GetTestFacts, TestsQuery};
use shadowlens_api::words::{GetLensFacts, GetLensParts, StoreWords};
use shadowlens_codemap::OtherTests;
pub use story::Layout;
pub use viewed::ViewedMarks;
pub use words::store_words;

use crate::code::break_facts;
use crate::server::Routes;
use crate::timeline::{asked_span, work_so_far};

pub fn routes(routes: &mut Routes) {
    routes.on_call::<GetChanges>(|call, asked| {
        let project = call.project()?;
        crate::code::refuse_long_wait(&project)?;
        asked_span(&project, &asked)?.0.changes()
    });
    routes.on_call::<GetRangeRules>(|call, asked| {
        let project = call.project()?;
        crate::code::refuse_long_wait(&project)?;
        let (span, _) = asked_span(&project, &asked)?;
        span.compare()?;
        span.rules()
    });
    routes.on::<GetBreakFacts>(|project, asked| break_facts(&asked_span(project, &asked)?.0));
    routes.on::<GetLensFacts>(|project, asked| lens_facts(project, asked, Layout::Ranked));
    routes.on::<GetLensParts>(|project, asked| lens_parts(project, asked, Layout::Ranked));
    routes.on::<GetTestFacts>(|project, TestsQuery { base, head, counts_others }| {
        let span = match head {
            Some(_) => asked_span(project, &LensQuery { base, head, step: None })?.0,
            None => work_so_far(project)?,
        };
        crate::code::test_facts(&span, if counts_others { OtherTests::Counted } else { OtherTests::Listed })
    });
    routes.on::<StoreWords>(store_words);
    comments::routes(routes);
    docs::routes(routes);
    viewed::routes(routes);
}
