//! The map of the files as they are now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shadowlens_api::map::{Candidate, ContextQuery, Symbol, SymbolName, Target};
use shadowlens_codemap::{CodeMap, Disk, Page, Query, Sources, is_surely_test};
use shadowlens_history::{Skipped, Snapshot, is_linked_worktree};
use shadowlens_home::paths;

use super::draft::Need;
use super::maps::Maps;
use super::recent::RecentFiles;
use super::sources::{Blobs, FolderFiles};
use crate::failure::{Failure, Result};
use crate::project::{Origin, Project};

pub struct Present {
    pub map: Arc<CodeMap>,
    pub sources: Arc<dyn Sources>,
    pub root: PathBuf,
    /// `None` for a folder that is not tracked.
    pub snapshot: Option<Snapshot>,
    pub skipped: Vec<Skipped>,
}

/// With a start folder inside a linked worktree, that worktree's own files are mapped.
pub fn present(project: &Project, start_folder: Option<&str>) -> Result<Present> {
    let (maps, root) = (project.feature::<Maps>(), project.root().to_owned());
    match &project.origin {
        Origin::Folder => {
            let (map, files) =
                maps.of_checkout(|| FolderFiles::read(&root, &|path| !is_surely_test(path)))?;
            Ok(Present { map, sources: files, root, snapshot: None, skipped: Vec::new() })
        }
        Origin::Commits(branch) => of_snapshot(project, Blobs::new(project.reader()?), &branch.head, &[]),
        Origin::Tracked => {
            maps.draft(project, Need::Map);
            let view = maps.loading_beside(|| project.view())?;
            let start_folder = start_folder.map(|typed| paths::expand_home(Path::new(typed)));
            let is_start_worktree = |folder: &PathBuf| {
                start_folder.as_ref().is_some_and(|start| start.starts_with(folder))
                    && is_linked_worktree(folder)
            };
            let mut skipped = view.skipped().iter().map(|skipped| root.join(skipped.path.to_string()));
            let Some(root) = skipped.find(is_start_worktree) else {
                return of_snapshot(project, Blobs::new(view.reader.clone()), view.latest(), view.skipped());
            };
            let files = FolderFiles::read(&root, &|_| true)?;
            let (map, snapshot) = (maps.of_worktree(&files)?, Some(view.latest().clone()));
            Ok(Present { map, sources: Arc::new(files), root, snapshot, skipped: Vec::new() })
        }
    }
}

pub(super) fn of_snapshot(
    project: &Project,
    blobs: Blobs,
    snapshot: &Snapshot,
    skipped: &[Skipped],
) -> Result<Present> {
    Ok(Present {
        map: project.feature::<Maps>().of_tree(Some(snapshot.tree), &blobs)?,
        sources: project.feature::<RecentFiles>().before(blobs),
        root: project.root().to_owned(),
        snapshot: Some(snapshot.clone()),
        skipped: skipped.to_vec(),
    })
}

impl Present {
    pub fn query(&self, page: Page) -> Query<'_> {
        Query { map: &self.map, sources: &*self.sources, page }
    }

    /// What the map makes of one file or symbol.
    pub fn target(&self, query: &ContextQuery) -> Result<Option<Target>> {
        let mut context =
            self.query(Page::default()).context(query, &Disk { root: "", exists: &|_| None })?;
        match context.targets.pop() {
            Some(Target::Ambiguous { target, matches }) => {
                let place = |Candidate { file, name, .. }| {
                    name.map_or(file.clone(), |name| format!("{name} in {file}"))
                };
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
        let query = ContextQuery { symbols: vec![wanted.clone()], ..ContextQuery::default() };
        let near = match self.target(&query)? {
            Some(Target::Symbol(found)) => return Ok(found.symbol),
            Some(Target::Missing { near, .. }) if !near.is_empty() => format!(" Near: {near:?}."),
            _ => String::new(),
        };
        Err(Failure::bad_request(format!(
            "The map has no symbol {:?}. Write a method as Type.method; for test code, name the file alone.{near}",
            wanted.name
        )))
    }
}
