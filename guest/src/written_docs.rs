//! The docs pages that have words, as a few lines in another tool's answer.

use shadowlens_api::docs::{DocsQuery, GetDocs, Page, PageSummary, State};
use shadowlens_api::route::Route;

use crate::app;
use crate::host::{Host, Owner, Project};
use crate::text::{self, count, join, name, quoted, say};

pub const GRANT: &str = GetDocs::GRANT;
const SUMMARIES: usize = 20;

/// They only add to an answer, and `get_docs` tells why they cannot be read.
fn pages(host: &dyn Host, project: &Project) -> Vec<Page> {
    let may_ask = project.owner == Owner::Engine && host.holds(GRANT);
    let reply = may_ask.then(|| app::send::<GetDocs>(host, project, &DocsQuery::Written).ok()).flatten();
    let docs = reply.and_then(|reply| reply.read_first().ok());
    docs.into_iter().flat_map(|docs| docs.pages).map(|record| record.page).collect()
}

/// Of the largest areas.
pub fn summaries(host: &dyn Host, project: &Project) -> Vec<PageSummary> {
    let summaries = pages(host, project).into_iter().filter_map(|page| {
        Some(PageSummary {
            area: page.page.area?,
            label: None,
            summary: page.words?.words.summary,
            behind: page.changes.map(|changes| changes.count),
        })
    });
    summaries.take(SUMMARIES).collect()
}

pub fn tell(text: &mut String, summaries: &[PageSummary]) {
    for PageSummary { area, summary, behind, .. } in summaries {
        let behind = behind.filter(|changes| *changes > 0).map(|changes| count(changes, "change"));
        let behind = behind.map(|changes| format!(" (behind by {changes})")).unwrap_or_default();
        say!(text, "Docs of {}{behind}: {}", name(area), quoted(summary));
    }
}

pub fn next_step(host: &dyn Host, project: &Project) -> Option<String> {
    let pages = pages(host, project);
    let behind = pages.iter().filter(|page| page.state == State::Behind).take(SUMMARIES);
    let behind = join(behind.map(|page| text::docs::key(&page.page)));
    (!behind.is_empty()).then(|| format!("The docs are behind for {behind}. get_docs tells by what."))
}
