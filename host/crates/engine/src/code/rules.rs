//! The facts that rules are checked against: the rules file, what its names mean, and links.

use std::collections::HashMap;
use std::sync::Arc;

use shadowlens_api::links::LinkFacts;
use shadowlens_api::rules::{Each, Link, LinkPage, Meaning, RulesQuery, RulesSource, Way};
use shadowlens_codemap::{Comparison, ContentId, Page, Sources, is_surely_test};
use shadowlens_history::Reader;

use super::present::{Present, of_snapshot, present};
use super::rules_file;
use super::sources::Blobs;
use super::span::Span;
use crate::failure::Result;
use crate::project::Project;

const LINKS_PER_PAGE: usize = 50_000;

/// The code that a request is about, and for a range what changed in it.
fn subject(project: &Project, asked: &RulesQuery) -> Result<(Present, Option<Arc<Comparison>>)> {
    let Some(range) = &asked.range else {
        return Ok((present(project, asked.start_folder.as_deref())?, None));
    };
    let span = Span::of_range(project, range)?;
    let comparison = span.compare()?;
    Ok((of_snapshot(project, span.blobs, &span.head, &[])?, Some(comparison)))
}

pub fn file(project: &Project, asked: RulesQuery) -> Result<RulesSource> {
    Ok(rules_file::on_disk(&subject(project, &asked)?.0.root))
}

pub fn meanings(project: &Project, asked: RulesQuery) -> Result<Each<Meaning>> {
    let (code, _) = subject(project, &asked)?;
    let exists = |path: &str| !path.contains("..") && !path.starts_with('/') && code.root.join(path).exists();
    Ok(Each { items: asked.names.iter().map(|name| code.map.meaning(name, &exists)).collect() })
}

pub fn link_facts(project: &Project, asked: RulesQuery) -> Result<Each<Option<LinkFacts>>> {
    let (code, _) = subject(project, &asked)?;
    Ok(Each { items: asked.links.iter().map(|link| code.map.link_facts(link)).collect() })
}

pub fn links(project: &Project, asked: RulesQuery) -> Result<LinkPage> {
    let (code, comparison) = subject(project, &asked)?;
    Ok(link_page(&code, comparison.as_deref().filter(|_| !asked.all), asked.offset))
}

pub fn links_since_commit(project: &Project, asked: RulesQuery) -> Result<LinkPage> {
    let (code, _) = subject(project, &asked)?;
    let (reader, commit, tree) = Reader::of_own_git(&code.root, asked.revision.as_deref().unwrap_or("HEAD"))?;
    let blobs = Blobs::new(reader);
    let files = blobs.edits(None, tree)?.into_iter().filter_map(|edit| Some((edit.path, edit.content?)));
    let mut edits = code.map.edits_towards(&files.collect());
    edits.retain(|edit| !is_surely_test(&edit.path));
    let base = Arc::new(code.map.update(&edits, &blobs)?);
    let comparison = Comparison::new(base, code.map.clone(), &Either(&*code.sources, &blobs))?;
    Ok(LinkPage {
        base: Some(commit.to_string()),
        rules_at_base: Some(rules_file::in_tree(&blobs, tree)?),
        ..link_page(&code, Some(&comparison), asked.offset)
    })
}

/// The first that has it.
pub(super) struct Either<'a>(pub &'a dyn Sources, pub &'a dyn Sources);

impl Sources for Either<'_> {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, shadowlens_codemap::Error> {
        self.0.read(id).or_else(|_| self.1.read(id))
    }
}

fn link_page(code: &Present, comparison: Option<&Comparison>, offset: usize) -> LinkPage {
    let added = comparison.map_or_else(
        || code.map.all_links().into_iter().map(|link| (link, None)).collect(),
        Comparison::added_links,
    );
    let removed = comparison.map(Comparison::removed_links).unwrap_or_default();
    let next = Some(offset + LINKS_PER_PAGE).filter(|next| *next < added.len().max(removed.len()));
    let (mut page, mut positions) = (LinkPage { next, ..LinkPage::default() }, HashMap::new());
    let mut numbered = |link: Link| {
        [(link.from, false, Way::default()), (link.to, link.is_package, link.way)].map(|end| {
            *positions.entry(end).or_insert_with_key(|(name, is_package, way)| {
                let position = page.ends.len() as u32;
                page.ends.push((name.clone(), *is_package));
                page.ways.extend((*way != Way::default()).then(|| (position, way.clone())));
                position
            })
        })
    };
    for (link, former) in added.into_iter().skip(offset).take(LINKS_PER_PAGE) {
        page.former.extend(former.map(|former| (page.added.len(), numbered(former))));
        page.added.push(numbered(link));
    }
    page.removed = removed.into_iter().skip(offset).take(LINKS_PER_PAGE).map(numbered).collect();
    LinkPage { gaps: code.query(Page::default()).gaps(Vec::new()), ..page }
}
