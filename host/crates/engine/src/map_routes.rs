//! `GET /map` and `POST /map/context`, for the files as they are now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use shadowlens_api::map::{
    Candidate, ContextAnswer, ContextQuery, Gaps, MAX_LIMIT, MapAnswer, MapAsOf, MapQuery, Symbol,
    SymbolName, Target,
};
use shadowlens_api::rules::RulesSource;
use shadowlens_api::{Both, Listed};
use shadowlens_codemap::{CodeMap, Disk, Page, Query, Sources, is_mapped};
use shadowlens_history::Recorded;
use shadowlens_home::paths;

use crate::failure::{Failure, Result};
use crate::project::{Project, skipped_file};
use crate::rule_routes::rules_on_disk;
use crate::sources::{Blobs, FolderFiles};

const MAX_TARGETS: usize = 20;

/// The map at the moment of asking.
pub struct Present {
    pub map: Arc<CodeMap>,
    pub sources: Box<dyn Sources>,
    pub root: PathBuf,
    recorded: Recorded,
}

impl Project {
    /// With a start folder inside a linked worktree, that worktree's own files are mapped.
    pub fn present(&self, start_folder: Option<&str>) -> Result<Present> {
        let (recorded, root) = (self.writing().catch_up()?, self.listing.root());
        let skipped = recorded.skipped.iter().map(|it| root.join(it.path.to_string()));
        let mut around = skipped.filter(|folder| {
            start_folder.is_some_and(|it| paths::expand_home(Path::new(it)).starts_with(folder))
        });
        if let Some(root) = around.find(|folder| shadowlens_history::is_linked_worktree(folder)) {
            let files = FolderFiles::read(&root, &|_| true)?;
            let recorded = Recorded { skipped: Vec::new(), ..recorded };
            return Ok(Present {
                map: self.maps.of_worktree(&files)?,
                sources: Box::new(files),
                root,
                recorded,
            });
        }
        let blobs = Blobs::new(self.reader()?);
        let map = self.maps.of_tree(Some(recorded.latest.tree), &blobs)?;
        Ok(Present { map, sources: Box::new(blobs), root: root.to_owned(), recorded })
    }

    pub fn map(&self, asked: &MapQuery) -> Result<Both<MapAnswer, RulesSource>> {
        let (page, present) =
            (page(asked.limit, asked.offset)?, self.present(asked.start_folder.as_deref())?);
        let (query, map_as_of) = (present.query(page), present.as_of());
        let first = MapAnswer {
            summary: asked.area.is_none().then(|| query.summary(&self.listing.name, &map_as_of.snapshot)),
            area: asked.area.as_ref().map(|area| query.area(area)),
            gaps: present.gaps(page),
            map_as_of,
            rules: None,
            rules_failure: None,
        };
        Ok(Both { first, second: rules_on_disk(&present.root) })
    }

    pub fn context(&self, asked: &ContextQuery) -> Result<Both<ContextAnswer, RulesSource>> {
        let targets = asked.files.len() + asked.symbols.len();
        if !(1..=MAX_TARGETS).contains(&targets) {
            return Err(Failure::bad_request(format!(
                "Name 1 to {MAX_TARGETS} `files` and `symbols` in all, not {targets}."
            )));
        }
        let (page, present) =
            (page(asked.limit, asked.offset)?, self.present(asked.start_folder.as_deref())?);
        let root = present.root.to_string_lossy();
        let exists = |path: &str| {
            present
                .root
                .join(path)
                .symlink_metadata()
                .ok()
                .filter(|_| !path.starts_with(".."))
                .map(|it| it.is_dir())
        };
        let context = present.query(page).context(asked, &Disk { root: &root, exists: &exists });
        let (map_as_of, gaps) = (present.as_of(), present.gaps(page));
        let first = ContextAnswer {
            map_as_of,
            context: context.map_err(Failure::internal)?,
            gaps,
            rules: None,
            rules_failure: None,
        };
        Ok(Both { first, second: rules_on_disk(&present.root) })
    }
}

impl Present {
    /// What the map makes of one file or symbol.
    pub fn target(&self, query: &ContextQuery) -> Result<Option<Target>> {
        let context = self.query(Page::default()).context(query, &Disk { root: "", exists: &|_| None });
        match context.map_err(Failure::internal)?.targets.pop() {
            Some(Target::Ambiguous { target, matches }) => {
                let place =
                    |it: Candidate| it.name.map_or(it.file.clone(), |name| format!("{name} in {}", it.file));
                let places = Vec::from_iter(matches.items.into_iter().map(place));
                Err(Failure::bad_request(format!(
                    "{target:?} has {} matches: {places:?}. Give its whole name and its file.",
                    matches.total
                )))
            }
            other => Ok(other),
        }
    }

    pub fn symbol(&self, wanted: SymbolName) -> Result<Symbol> {
        let near =
            match self.target(&ContextQuery { symbols: vec![wanted.clone()], ..ContextQuery::default() })? {
                Some(Target::Symbol(found)) => return Ok(found.symbol),
                Some(Target::Missing { near, .. }) if !near.is_empty() => format!(" Near: {near:?}."),
                _ => String::new(),
            };
        Err(Failure::bad_request(format!(
            "The map has no symbol {:?}. Write a method as Type.method; for test code, name the file alone.{near}",
            wanted.name
        )))
    }

    pub fn query(&self, page: Page) -> Query<'_> {
        Query { map: &self.map, sources: &*self.sources, page }
    }

    fn as_of(&self) -> MapAsOf {
        let latest = &self.recorded.latest;
        let time = Timestamp::from_second(latest.time)
            .unwrap_or_default()
            .display_with_offset(jiff::tz::Offset::UTC)
            .to_string();
        MapAsOf {
            snapshot: latest.id.to_string(),
            time,
            behind: 0,
            changed_files: Listed { items: Vec::new(), total: 0 },
        }
    }

    /// With the sources and folders that the snapshot itself had to skip.
    fn gaps(&self, page: Page) -> Option<Gaps> {
        let unsaved = self.recorded.skipped.iter().map(skipped_file);
        let hides_code = |path: &str| {
            is_mapped(path)
                || (self.root.join(path).is_dir()
                    && !shadowlens_history::is_linked_worktree(&self.root.join(path)))
        };
        self.query(page).gaps(unsaved.filter(|it| hides_code(&it.path)).collect())
    }
}

fn page(limit: Option<u32>, offset: Option<u32>) -> Result<Page> {
    match limit {
        Some(limit) if !(1..=MAX_LIMIT).contains(&limit) => Err(Failure::bad_request(format!(
            "`limit` must be 1 to {MAX_LIMIT}. Use `offset` to read further."
        ))),
        _ => Ok(Page { limit: limit.map(|it| it as usize), offset: offset.unwrap_or(0) as usize }),
    }
}
