//! How a map differs from that of the snapshot which some words describe.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use shadowlens_api::Listed;
use shadowlens_api::docs::{ChangedSymbol, Changes, DependencyChange, PageKey, Piece, Turnover, Words};
use shadowlens_codemap::{CodeMap, Comparison, file_name};
use shadowlens_history::Snapshot;

use super::book::{Book, StoredPage};
use crate::code::{Blobs, Maps};
use crate::failure::Result;
use crate::project::Project;

const SYMBOLS_LISTED: usize = 50;

pub struct Drift {
    comparison: Arc<Comparison>,
    /// From the id of an area that is gone to that of the new one which is mostly its files.
    renamed: BTreeMap<String, String>,
}

/// A stored page as a later map sees it.
pub struct Placed<'a> {
    pub stored: &'a StoredPage,
    /// Follows a rename.
    pub key: PageKey,
    /// The error is why its snapshot cannot be compared.
    pub drift: std::result::Result<Arc<Drift>, String>,
}

/// In the order of the book.
pub fn place<'a>(
    project: &Project,
    book: &'a Book,
    head: &Snapshot,
    blobs: &Blobs,
) -> Result<Vec<Placed<'a>>> {
    let (reader, mut drifts) = (project.reader()?, HashMap::new());
    let since = |at: &str| -> Result<_> {
        let trees = (Some(reader.resolve(at)?.tree), head.tree);
        Ok(Arc::new(Drift::new(project.feature::<Maps>().compare(trees, blobs)?)))
    };
    let mut taken = BTreeSet::from_iter(book.pages.iter().map(|page| page.key.clone()));
    let placed = book.pages.iter().map(|stored| {
        let at = &stored.newest.at;
        let drift =
            drifts.entry(at).or_insert_with(|| since(at).map_err(|failure| failure.to_string())).clone();
        let renamed = drift.as_ref().ok().and_then(|drift| drift.renamed.get(stored.key.area.as_ref()?));
        let key = renamed.cloned().map(PageKey::area).filter(|key| taken.insert(key.clone()));
        Placed { stored, key: key.unwrap_or(stored.key.clone()), drift }
    });
    Ok(placed.collect())
}

impl Drift {
    pub fn new(comparison: Arc<Comparison>) -> Self {
        let files = comparison.files_between_areas();
        let size = |side: usize, id| -> usize {
            files.iter().filter(|(areas, _)| areas[side] == Some(id)).map(|(_, count)| count).sum()
        };
        let renamed = files.iter().filter_map(|(areas, count)| {
            let (old, new) = areas[0].zip(areas[1])?;
            let is_replaced = size(1, old) == 0 && size(0, new) == 0;
            (is_replaced && count * 2 >= size(0, old).max(size(1, new)))
                .then(|| (old.to_owned(), new.to_owned()))
        });
        Self { renamed: renamed.collect(), comparison: comparison.clone() }
    }

    fn id_now<'a>(&'a self, id: &'a str) -> &'a str {
        self.renamed.get(id).map_or(id, String::as_str)
    }

    /// A layer that is named for an area's folder is renamed with it.
    fn layer_now<'a>(&'a self, name: &'a str) -> &'a str {
        let [base, head] = self.comparison.maps();
        let has = |map: &CodeMap, name: &str| map.layer_names().any(|layer| layer == name);
        let mut folders = self.renamed.iter().map(|(old, new)| (file_name(old), file_name(new)));
        folders.find(|(old, new)| *old == name && !has(head, old) && !has(base, new)).map_or(name, |it| it.1)
    }

    /// Whether the area `now` holds files of the area `then`.
    pub fn gave_files(&self, then: &str, now: &str) -> bool {
        self.comparison.files_between_areas().contains_key(&[Some(then), Some(now)])
    }

    /// `key` is the page's at the head. The links in `words` follow their targets.
    pub fn changes(&self, key: &PageKey, words: Option<&mut Words>) -> (Changes, Vec<DependencyChange>) {
        let gone_links = words.map(|words| self.follow_links(words)).unwrap_or_default();
        let mut changes = Changes { gone_links, ..Changes::default() };
        let [base, head] = self.comparison.maps();
        let dependencies = match key.area.as_deref() {
            Some(id) => {
                changes.symbols = Listed::first(SYMBOLS_LISTED, self.symbols(id).into_iter());
                let before = base
                    .area_dependencies()
                    .into_iter()
                    .map(|(from, to)| (self.id_now(from), self.id_now(to)));
                let mut all = dependency_changes(before.collect(), head.area_dependencies());
                all.retain(|change| change.from == id || change.to == id);
                all
            }
            None => {
                let areas = base.area_ids().map(|id| self.id_now(id));
                changes.areas = Some(turnover([areas.collect(), head.area_ids().collect()]));
                let layers = base.layer_names().map(|name| self.layer_now(name));
                changes.layers = Some(turnover([layers.collect(), head.layer_names().collect()]));
                let before = base.layer_dependencies().into_iter();
                let before = before.map(|(from, to)| (self.layer_now(from), self.layer_now(to)));
                dependency_changes(before.collect(), head.layer_dependencies())
            }
        };
        let came_or_went =
            changes.areas.iter().chain(&changes.layers).map(|some| some.added.len() + some.removed.len());
        let others = came_or_went.sum::<usize>() + dependencies.len() + changes.gone_links.len();
        changes.count = changes.symbols.total + others as u64;
        (changes, dependencies)
    }

    fn symbols(&self, id: &str) -> Vec<ChangedSymbol> {
        let counted = self.comparison.area_changes().into_iter().filter(|change| {
            let [was_here, is_here] =
                [change.areas[0].map(|old| self.id_now(old)), change.areas[1]].map(|area| area == Some(id));
            if change.has_only_moved { was_here != is_here } else { was_here || is_here }
        });
        counted.map(|change| change.symbol).collect()
    }

    /// Gives those that lead nowhere.
    pub fn follow_links(&self, words: &mut Words) -> Vec<String> {
        let mut gone = BTreeSet::new();
        for piece in words.body.iter_mut().flatten() {
            let followed = piece.symbol.as_ref().and_then(|link| self.comparison.follow_link(link));
            piece.symbol = followed.or(piece.symbol.take());
            piece.area = piece.area.as_deref().map(|id| self.id_now(id).to_owned());
            gone.extend(piece.target().filter(|_| !leads_somewhere(piece, self.comparison.maps()[1])));
        }
        Vec::from_iter(gone)
    }
}

pub fn leads_somewhere(piece: &Piece, map: &CodeMap) -> bool {
    piece.symbol.as_ref().is_none_or(|link| map.has_symbol(link))
        && piece.area.as_ref().is_none_or(|linked| map.area_ids().any(|id| id == linked))
}

fn turnover([before, now]: [BTreeSet<&str>; 2]) -> Turnover {
    let only_in =
        |these: &BTreeSet<&str>, those| these.difference(those).map(|name| (*name).to_owned()).collect();
    Turnover { added: only_in(&now, &before), removed: only_in(&before, &now) }
}

fn dependency_changes<'a>(
    before: BTreeSet<(&'a str, &'a str)>,
    now: BTreeSet<(&'a str, &'a str)>,
) -> Vec<DependencyChange> {
    let change = |pair @ (from, to): &(&str, &str)| DependencyChange {
        from: (*from).to_owned(),
        to: (*to).to_owned(),
        is_new: now.contains(pair),
    };
    before.symmetric_difference(&now).map(change).collect()
}
