//! The links of a project or of a range, as the engine pages them.

use std::collections::BTreeMap;

use shadowlens_api::rules::{GetLinks, GetLinksSinceCommit, Link, LinkPage, RulesQuery, Timing, Way};

use super::matching::End;
use crate::host::{Host, Project};
use crate::{Failure, app};

static PLAIN: Way = Way { timing: Timing::OnLoad, through: None, package: None, prefix: None };

pub struct Pages(pub Vec<LinkPage>);

/// A link that borrows from its page.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub from: &'a str,
    pub to: End<'a>,
    pub way: &'a Way,
}

impl Pages {
    pub fn fetch(host: &dyn Host, project: &Project, scope: &RulesQuery) -> Result<Self, Failure> {
        let ask =
            if scope.revision.is_some() { app::ask::<GetLinksSinceCommit> } else { app::ask::<GetLinks> };
        let (mut pages, mut next) = (Vec::new(), Some(0));
        while let Some(offset) = next {
            let page: LinkPage = ask(host, project, &RulesQuery { offset, ..scope.clone() })?;
            next = page.next;
            pages.push(page);
        }
        Ok(Self(pages))
    }

    /// Each with what it was, if its file moved or only its way changed.
    pub fn added(&self) -> impl Iterator<Item = (Seen<'_>, Option<Seen<'_>>)> {
        self.0.iter().flat_map(|page| {
            let former = BTreeMap::from_iter(page.former.iter().copied());
            let added = page.added.iter().enumerate();
            added.map(move |(at, ends)| (seen(page, *ends), former.get(&at).map(|ends| seen(page, *ends))))
        })
    }

    pub fn removed(&self) -> impl Iterator<Item = Seen<'_>> {
        self.0.iter().flat_map(|page| page.removed.iter().map(|ends| seen(page, *ends)))
    }
}

fn seen(page: &LinkPage, [from, to]: [u32; 2]) -> Seen<'_> {
    let end = |at: u32| {
        page.ends.get(at as usize).map_or(("", false), |(name, is_package)| (name.as_str(), *is_package))
    };
    let way = page.ways.binary_search_by_key(&to, |(end, _)| *end).map_or(&PLAIN, |at| &page.ways[at].1);
    Seen { from: end(from).0, to: end(to), way }
}

impl Seen<'_> {
    pub fn to_link(self) -> Link {
        Link {
            from: self.from.to_owned(),
            to: self.to.0.to_owned(),
            is_package: self.to.1,
            way: self.way.clone(),
        }
    }
}
