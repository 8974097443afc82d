//! Stores a new version of pages, with every link checked against the map.

use shadowlens_api::docs::{DocsWritten, NewPage, NewPages, PageWritten, Then, Version, Words};
use shadowlens_codemap::CodeMap;

use super::book::{DocsBook, StoredPage};
use super::drift::{Placed, leads_somewhere, place};
use crate::code::{Blobs, Maps};
use crate::failure::Result;
use crate::project::Project;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("Not an area of the map: {0}")]
    NoArea(String),
    #[error("It has no words that could hold. Give a summary and a body.")]
    NothingHolds,
}

pub fn write(project: &Project, NewPages { head, author, pages }: NewPages) -> Result<DocsWritten> {
    let (head, blobs) = (project.reader()?.resolve(&head)?, Blobs::new(project.reader()?));
    let map = project.feature::<Maps>().of_tree(Some(head.tree), &blobs)?;
    project.writer().history().keep(&head)?;
    let pages = project.feature::<DocsBook>().0.change(|book| {
        let before = book.clone();
        let placed = place(project, &before, &head, &blobs)?;
        let written = pages.into_iter().map(|page| {
            let (key, known) = (page.key.clone(), placed.iter().position(|placed| placed.key == page.key));
            let mut words = match words_of(page, known.map(|at| &placed[at]), &map) {
                Ok(words) => words,
                Err(why) => {
                    return PageWritten {
                        page: key,
                        kept: false,
                        dropped: None,
                        reason: Some(why.to_string()),
                    };
                }
            };
            let dropped = Some(drop_dead_links(&mut words, &map));
            let newest = Version {
                version: 1,
                words,
                author: author.clone(),
                at: head.id.to_string(),
                time: format!("{:.3}", jiff::Timestamp::now()),
                then: key.area.is_none().then(|| Then {
                    areas: map.area_ids().map(str::to_owned).collect(),
                    layers: map.layer_names().map(str::to_owned).collect(),
                }),
            };
            match known.or_else(|| book.pages.iter().position(|stored| stored.key == key)) {
                Some(at) => {
                    let stored = &mut book.pages[at];
                    let newest = Version { version: stored.newest.version + 1, ..newest };
                    stored.earlier.push(std::mem::replace(&mut stored.newest, newest));
                    stored.key = key.clone();
                }
                None => book.pages.push(StoredPage { key: key.clone(), newest, earlier: Vec::new() }),
            }
            PageWritten { page: key, kept: true, dropped, reason: None }
        });
        Ok(written.collect())
    })?;
    Ok(DocsWritten { head: head.id.to_string(), pages, left: Vec::new() })
}

fn words_of(page: NewPage, known: Option<&Placed<'_>>, map: &CodeMap) -> std::result::Result<Words, Refusal> {
    if let Some(id) = page.key.area.clone().filter(|asked| map.area_ids().all(|id| id != asked)) {
        return Err(Refusal::NoArea(id));
    }
    let holding = known.map(|Placed { stored, drift, .. }| {
        let mut words = stored.newest.words.clone();
        drift.iter().for_each(|drift| drop(drift.follow_links(&mut words)));
        words
    });
    page.words.or(holding).ok_or(Refusal::NothingHolds)
}

fn drop_dead_links(words: &mut Words, map: &CodeMap) -> Vec<String> {
    let dead = words.body.iter_mut().flatten().filter(|piece| !leads_somewhere(piece, map));
    let targets = dead.filter_map(|piece| {
        let target = piece.target();
        (piece.symbol, piece.area) = (None, None);
        target
    });
    targets.collect()
}
