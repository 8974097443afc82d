//! The facts that rules are checked against: the rules file, what its names mean, and links.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use axum::response::Response;
use shadowlens_api::rules::{Each, Link, LinkPage, RulesQuery, RulesSource};
use shadowlens_codemap::{CodeMap, Comparison, ContentId, Page, Query, Sources};
use shadowlens_history::Reader;

use crate::failure::{Failure, Result};
use crate::http::success;
use crate::project::Project;
use crate::ranges::Span;
use crate::sources::Blobs;

const RULES_FILE: &str = ".shadowgit-rules";
/// Twice what the guest reads, so that it can tell where it stopped.
const MAX_RULES_BYTES: u64 = 128 << 10;
const LINKS_PER_PAGE: usize = 50_000;

/// The code that a request is about.
pub struct Subject<'a> {
    pub root: &'a Path,
    pub map: Arc<CodeMap>,
    pub sources: &'a dyn Sources,
    /// If only what a range changes is asked for.
    pub comparison: Option<Arc<Comparison>>,
}

pub fn rules_on_disk(root: &Path) -> RulesSource {
    let path = root.join(RULES_FILE);
    let read = |found: std::fs::Metadata| {
        if !found.is_file() {
            return Err("is a link or a folder. Make it a regular file".to_owned());
        }
        let mut bytes = Vec::new();
        let outcome =
            std::fs::File::open(&path).and_then(|file| file.take(MAX_RULES_BYTES).read_to_end(&mut bytes));
        outcome.map_err(|error| format!("cannot be read: {error}"))?;
        if bytes.contains(&0) {
            Err("is not UTF-8 text. Save it as UTF-8".to_owned())
        } else {
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
    };
    match path.symlink_metadata().ok().map(read).transpose() {
        Ok(rules_text) => RulesSource { rules_text, ..RulesSource::default() },
        Err(why) => {
            RulesSource { rules_unreadable: Some(format!("{RULES_FILE} {why}.")), ..RulesSource::default() }
        }
    }
}

impl Span {
    pub fn rules(&self, root: &Path) -> Result<RulesSource> {
        let text = |tree| -> Result<String> {
            let Some(tree) = tree else { return Ok(String::new()) };
            let mut bytes = self.blobs.with(|reader| {
                reader.content(reader.find(tree, RULES_FILE)?.filter(|it| it.is_regular_file()))
            })?;
            bytes.truncate(MAX_RULES_BYTES as usize);
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let edit = [text(self.trees().0)?, text(Some(self.head.tree))?];
        Ok(RulesSource { rules_edit: (edit[0] != edit[1]).then_some(edit), ..rules_on_disk(root) })
    }
}

impl Project {
    pub fn answer_rules(&self, route: &str, asked: &RulesQuery) -> Result<Response> {
        let Some(span) = asked.range.as_ref().map(|range| self.span(range)).transpose()? else {
            let present = self.present(asked.start_folder.as_deref())?;
            return Subject {
                root: &present.root,
                map: present.map.clone(),
                sources: &*present.sources,
                comparison: None,
            }
            .answer(route, asked);
        };
        let (comparison, map) =
            (Some(self.compare(&span)?), self.maps.of_tree(Some(span.head.tree), &span.blobs)?);
        Subject { root: self.listing.root(), map, sources: &span.blobs, comparison }.answer(route, asked)
    }
}

/// The first that has it.
struct Either<'a>(&'a dyn Sources, &'a dyn Sources);

impl Sources for Either<'_> {
    fn read(&self, id: ContentId) -> std::result::Result<Vec<u8>, String> {
        self.0.read(id).or_else(|_| self.1.read(id))
    }
}

impl Subject<'_> {
    pub fn answer(&self, route: &str, asked: &RulesQuery) -> Result<Response> {
        let exists =
            |path: &str| !path.contains("..") && !path.starts_with('/') && self.root.join(path).exists();
        Ok(match route {
            "/rules/file" => success(rules_on_disk(self.root)),
            "/rules/names" => success(Each {
                items: asked.names.iter().map(|name| self.map.meaning(name, &exists)).collect(),
            }),
            "/rules/evidence" => {
                success(Each { items: asked.links.iter().map(|link| self.map.evidence(link)).collect() })
            }
            "/rules/links" => success(self.links(self.comparison.as_deref(), asked.offset)),
            "/git/rules/links" => {
                let (reader, commit, tree) =
                    Reader::of_own_git(self.root, asked.revision.as_deref().unwrap_or("HEAD"))?;
                let blobs = Blobs::new(reader);
                let files =
                    blobs.edits(None, tree)?.into_iter().filter_map(|edit| Some((edit.path, edit.content?)));
                let mut edits = self.map.edits_towards(&files.collect());
                edits.retain(|edit| !shadowlens_codemap::is_plainly_test(&edit.path));
                let base = self.map.update(&edits, &blobs).map_err(Failure::internal)?;
                let comparison =
                    Comparison::new(Arc::new(base), self.map.clone(), &Either(self.sources, &blobs))
                        .map_err(Failure::internal)?;
                success(LinkPage {
                    base: Some(commit.to_string()),
                    ..self.links(Some(&comparison), asked.offset)
                })
            }
            _ => return Err(Failure::unknown_route()),
        })
    }

    fn links(&self, comparison: Option<&Comparison>, offset: usize) -> LinkPage {
        let added = comparison.map_or_else(
            || self.map.all_links().into_iter().map(|link| (link, None)).collect(),
            Comparison::added_links,
        );
        let removed = comparison.map(Comparison::removed_links).unwrap_or_default();
        let next = Some(offset + LINKS_PER_PAGE).filter(|next| *next < added.len().max(removed.len()));
        let (mut page, mut positions) = (LinkPage { next, ..LinkPage::default() }, HashMap::new());
        let mut numbered = |link: Link| {
            [(link.from, false), (link.to, link.is_package)].map(|end| {
                *positions.entry(end).or_insert_with_key(|end| {
                    page.ends.push(end.clone());
                    page.ends.len() as u32 - 1
                })
            })
        };
        for (link, former) in added.into_iter().skip(offset).take(LINKS_PER_PAGE) {
            page.former.extend(former.map(|former| (page.added.len(), numbered(former))));
            page.added.push(numbered(link));
        }
        page.removed = removed.into_iter().skip(offset).take(LINKS_PER_PAGE).map(numbered).collect();
        LinkPage {
            gaps: Query { map: &self.map, sources: self.sources, page: Page::default() }.gaps(Vec::new()),
            ..page
        }
    }
}
