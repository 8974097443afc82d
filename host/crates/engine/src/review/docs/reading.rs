//! Puts pages together from the map and the stored words.

use shadowlens_api::Both;
use shadowlens_api::docs::{Cursor, Docs, DocsQuery, Facts, Former, Page, PageKey, PageRecord, State};
use shadowlens_api::lens::LensQuery;
use shadowlens_api::rules::RulesSource;
use shadowlens_codemap::{Atlas, CodeMap};

use super::book::DocsBook;
use super::drift::{Drift, Placed, place};
use crate::code::{Blobs, Maps, as_of, present, rules_on_disk};
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::timeline::asked_span;

const WORDLESS_AT_ONCE: usize = 5;

pub fn pages(project: &Project, asked: DocsQuery) -> Result<Both<Docs, RulesSource>> {
    let (present, book) = (present(project, None)?, project.feature::<DocsBook>().0.read()?);
    let rules = rules_on_disk(&present.root);
    let head = present.snapshot.as_ref().ok_or(Failure::UnknownRoute)?;
    let answer = |pages, next| {
        let (head, map_as_of) = (head.id.to_string(), as_of(project, &present)?);
        Ok(Both { first: Docs { head, map_as_of, pages, next, limits: None }, second: rules })
    };
    // Other tools ask this of every project, and most have no docs.
    if matches!(asked, DocsQuery::Written) && book.pages.is_empty() {
        return answer(Vec::new(), None);
    }
    let blobs = Blobs::new(project.reader()?);
    let all = Pages {
        placed: place(project, &book, head, &blobs)?,
        atlas: Atlas::new(present.query(Default::default())),
        head: head.id.to_string(),
    };
    let (mut on_map, mut next) = (keys_of(&present.map), None);
    let pages = match asked {
        DocsQuery::Named(keys) => keys.iter().map(|key| all.page(key)).collect(),
        DocsQuery::Every => {
            let off_map =
                all.placed.iter().map(|placed| placed.key.clone()).filter(|key| !on_map.contains(key));
            on_map.extend(Vec::from_iter(off_map));
            on_map.iter().map(|key| all.page(key)).collect()
        }
        DocsQuery::Written => {
            on_map.iter().filter(|key| all.find(key).is_some()).map(|key| all.page(key)).collect()
        }
        DocsQuery::Wordless(cursor) => {
            // The order is that of the map with which the listing began.
            let Cursor { after, map } = cursor.unwrap_or(Cursor { after: 0, map: all.head.clone() });
            let tree = project.reader()?.resolve(&map)?.tree;
            let in_order = keys_of(&*project.feature::<Maps>().of_tree(Some(tree), &blobs)?);
            let rest = (0..).zip(&in_order).skip(after as usize);
            let mut wordless = rest.filter(|(_, key)| on_map.contains(key) && all.find(key).is_none());
            let pages = wordless.by_ref().take(WORDLESS_AT_ONCE).map(|(_, key)| all.page(key)).collect();
            next = wordless.next().map(|(after, _)| Cursor { after, map });
            pages
        }
        DocsQuery::Changed { base, head } => {
            let range = Drift::new(
                asked_span(project, &LensQuery { base, head, ..LensQuery::default() })?.0.compare()?,
            );
            let touched = on_map.iter().map(|key| (key, range.changes(key, None).0.count));
            let touched = touched.filter(|(key, count)| *count > 0 || key.area.is_none());
            touched.map(|(key, touched)| PageRecord { touched, ..all.page(key) }).collect()
        }
    };
    answer(pages, next)
}

/// The overview, then the largest area first.
fn keys_of(map: &CodeMap) -> Vec<PageKey> {
    [PageKey::overview()].into_iter().chain(map.area_ids().map(|id| PageKey::area(id.to_owned()))).collect()
}

struct Pages<'a> {
    placed: Vec<Placed<'a>>,
    atlas: Atlas<'a>,
    head: String,
}

impl Pages<'_> {
    fn find(&self, key: &PageKey) -> Option<&Placed<'_>> {
        self.placed.iter().find(|placed| placed.key == *key)
    }

    fn page(&self, key: &PageKey) -> PageRecord {
        let (id, placed) = (key.area.as_deref(), self.find(key));
        let (label, facts) = match id.map(|id| (id, self.atlas.area(id, &self.head))) {
            None => ("Overview".to_owned(), Some(Facts::Overview(self.atlas.overview(&self.head)))),
            Some((_, Some(area))) => (area.label.clone(), Some(Facts::Area(area))),
            Some((id, None)) => (id.to_owned(), None),
        };
        let mut words = placed.map(|placed| placed.stored.newest.clone());
        let drift = placed.filter(|_| facts.is_some()).map(|placed| &placed.drift);
        let counted = drift.and_then(|drift| drift.as_ref().ok());
        let counted =
            counted.map(|drift| drift.changes(key, words.as_mut().map(|version| &mut version.words)));
        let state = match &counted {
            _ if facts.is_none() => State::NotInMap,
            _ if words.is_none() => State::NoWords,
            None => State::NotCounted,
            Some((changes, _)) if changes.count > 0 => State::Behind,
            Some(_) => State::Current,
        };
        let (changes, dependency_changes) = counted.unzip();
        let page = Page {
            page: key.clone(),
            label,
            state,
            facts,
            rules: Vec::new(),
            words,
            changes,
            count_failure: drift.and_then(|drift| drift.as_ref().err().cloned()),
            former: id.map(|id| self.former(id)).unwrap_or_default(),
            renamed_from: placed
                .filter(|placed| placed.stored.key != *key)
                .and_then(|placed| placed.stored.key.area.clone()),
        };
        let sample_files = id.map(|id| self.atlas.sample_files(id)).unwrap_or_default();
        PageRecord {
            page,
            touched: 0,
            sample_files,
            dependency_changes: dependency_changes.unwrap_or_default(),
        }
    }

    fn former(&self, id: &str) -> Vec<Former> {
        let former = self.placed.iter().filter_map(|Placed { stored, key, drift }| {
            let area = key.area.clone().filter(|area| !self.atlas.has(area))?;
            drift
                .as_ref()
                .ok()?
                .gave_files(&area, id)
                .then(|| Former { area, words: stored.newest.words.clone() })
        });
        former.collect()
    }
}
