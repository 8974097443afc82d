//! The map of a snapshot that is still being saved. Saving mostly waits for the disk, so the two overlap.
//!
//! Invariant: a draft is used only for a tree whose edits are exactly those that it was made from.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use shadowlens_codemap::{CodeMap, Comparison, Edit, is_read};
use shadowlens_history::ObjectId;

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

#[derive(Default)]
pub struct Drafts {
    last: Option<Draft>,
    /// Files that a draft had and its snapshot had not, such as what a compiler writes beside the sources. Asking the
    /// ignore rules would cost as much as the project has files.
    left_out: HashSet<String>,
}

impl Drafts {
    /// `last` is a tree with its map.
    pub fn start(&mut self, project: &Project, last: (ObjectId, Arc<CodeMap>), need: Need) {
        self.last = Draft::start(project, last, need, &self.left_out).or_else(|| self.last.take());
    }

    /// With the number of edits. A draft gives its map once, and is waited for only if it is that tree's.
    pub fn map_of(&mut self, tree: ObjectId, blobs: &Blobs) -> Option<(Arc<CodeMap>, usize)> {
        let draft = self.last.as_ref()?;
        let mut edits = blobs.edits(Some(draft.from), Some(tree)).ok()?;
        edits.sort_by(|one, other| one.path.cmp(&other.path));
        if *edits == *draft.edits {
            return Some((draft.map.recv().ok()?, edits.len()));
        }
        // Any other tree is not the draft's snapshot, and teaches nothing.
        if edits.iter().all(|saved| draft.edits.contains(saved)) {
            let unsaved = draft.edits.iter().filter(|own| !edits.contains(own));
            self.left_out.extend(unsaved.map(|own| own.path.clone()));
        }
        None
    }

    /// It holds two maps and their comparison.
    pub fn drop_last(&mut self) {
        self.last = None;
    }
}

struct Draft {
    from: ObjectId,
    /// By path.
    edits: Arc<[Edit]>,
    map: Receiver<Arc<CodeMap>>,
    /// While it is kept, a comparison need not read the edited files again.
    _compared: JoinHandle<Option<Comparison>>,
}

impl Draft {
    /// From `last`, the map of the tree `from`. `None` if there is nothing to do, or it is not plain what.
    fn start(
        project: &Project,
        (from, last): (ObjectId, Arc<CodeMap>),
        need: Need,
        left_out: &HashSet<String>,
    ) -> Option<Self> {
        let unsaved =
            project.unsaved_paths(MAX_FILES).filter(|paths| need != Need::Map || !paths.is_empty())?;
        let blobs = Blobs::new(project.reader().ok()?);
        let saved = blobs.edits(Some(from), Some(project.published()?.latest.tree)).ok()?;
        let mut contents = BTreeMap::from_iter(saved.into_iter().map(|edit| (edit.path, edit.content)));
        let mut on_disk = FolderFiles::default();
        for path in unsaved.iter().filter_map(|path| slashed(path)).filter(|path| is_read(path)) {
            let before = blobs.content_at(from, &path).ok()?;
            if before.is_none() && left_out.contains(&path) {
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
}

/// As a snapshot spells it.
fn slashed(path: &Path) -> Option<String> {
    Some(path.iter().map(|name| name.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}
