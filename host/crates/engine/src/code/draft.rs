//! The map of a snapshot that is still being saved. Saving mostly waits for the disk, so the two overlap.
//!
//! Invariant: a draft is used only for a tree whose edits are exactly those that it was made from.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use shadowlens_codemap::{CodeMap, Comparison, Edit, is_read};
use shadowlens_history::{Filter, ObjectId};

use super::rules::Either;
use super::sources::{Blobs, FolderFiles};
use crate::project::Project;

/// With more, the map takes so much longer than the snapshot that a start ahead gains little.
const MAX_FILES: usize = 32;

/// What will be asked of the snapshot.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Map,
    Comparison,
}

pub struct Draft {
    from: ObjectId,
    /// By path.
    edits: Arc<[Edit]>,
    map: Receiver<Arc<CodeMap>>,
    /// While it is kept, a comparison need not read the edited files again.
    _compared: JoinHandle<Option<Comparison>>,
}

impl Draft {
    /// From `last`, the map of the tree `from`. `None` if there is nothing to do, or it is not plain what.
    pub fn start(project: &Project, (from, last): (ObjectId, Arc<CodeMap>), need: Need) -> Option<Self> {
        let unsaved =
            project.unsaved_paths(MAX_FILES).filter(|paths| need != Need::Map || !paths.is_empty())?;
        let blobs = Blobs::new(project.reader().ok()?);
        let saved = blobs.edits(Some(from), Some(project.published()?.latest.tree)).ok()?;
        let mut contents = BTreeMap::from_iter(saved.into_iter().map(|edit| (edit.path, edit.content)));
        let (mut on_disk, filter) =
            (FolderFiles::default(), LazyCell::new(|| Filter::load(&project.location())));
        for path in unsaved.iter().filter_map(|path| slashed(path)).filter(|path| is_read(path)) {
            let before = blobs.content_at(from, &path).ok()?;
            // As with what a compiler writes beside the sources.
            if before.is_none() && !filter.as_ref().ok()?.would_store(Path::new(&path)) {
                continue;
            }
            let content = on_disk.read_if_small(project.root(), &path).ok()?;
            if content == before {
                contents.remove(&path);
            } else {
                contents.insert(path, content);
            }
        }
        let edits: Arc<[Edit]> = contents.into_iter().map(|(path, content)| Edit { path, content }).collect();
        if !(1..=MAX_FILES).contains(&edits.len()) {
            return None;
        }
        let ((publish, map), own_edits) = (channel(), edits.clone());
        let make = move || {
            let sources = Either(&on_disk, &blobs);
            let map = Arc::new(last.update(&own_edits, &sources).ok()?);
            publish.send(map.clone()).ok()?;
            (need == Need::Comparison).then(|| Comparison::new(last, map, &sources).ok()).flatten()
        };
        Some(Self { from, edits, map, _compared: std::thread::Builder::new().spawn(make).ok()? })
    }

    /// With the number of edits. It gives its map once, and waits for it only if it is that tree's.
    pub fn map_of(&self, tree: ObjectId, blobs: &Blobs) -> Option<(Arc<CodeMap>, usize)> {
        let mut edits = blobs.edits(Some(self.from), Some(tree)).ok()?;
        edits.sort_by(|one, other| one.path.cmp(&other.path));
        (*edits == *self.edits).then(|| Some((self.map.recv().ok()?, edits.len()))).flatten()
    }
}

/// As a snapshot spells it.
fn slashed(path: &Path) -> Option<String> {
    Some(path.iter().map(|name| name.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
