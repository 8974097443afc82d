//! Keeps the index of a large project at a cost that follows the edit.
//!
//! It is git's own split index (`gitformat-index`, "Split index"): a whole one that is seldom written, and a
//! small one that lists what differs from it.

use std::io;
use std::sync::Arc;

use gix::ObjectId;
use gix::bstr::BString;
use gix::index::State;
use gix_bitmap::ewah;

use crate::index::{self, SHARED};
use crate::store::Store;
use crate::tree::{Folder, Node};
use crate::{Error, HASH, Result};

/// A smaller project keeps a plain index, which libgit2 can read too. Tests have few files.
const MIN_FILES: u64 = if cfg!(test) { 4 } else { 2000 };
/// The whole one is written again once this many entries differ.
const MAX_DIFFERENCES: usize = if cfg!(test) { 20 } else { 500 };

#[derive(Default)]
pub(crate) struct SplitIndex(Option<Whole>);

struct Whole {
    checksum: ObjectId,
    tree: Arc<Folder>,
}

impl SplitIndex {
    pub fn write(&mut self, store: &Store, tree: &Arc<Folder>) -> Result<()> {
        if tree.files < MIN_FILES {
            return index::write(store, tree);
        }
        if let Some(whole) = self.0.as_ref().filter(|whole| store.dir.join(whole.name()).is_file()) {
            let difference = Difference::between(&whole.tree, tree);
            if difference.deleted.len() + difference.added.entries().len() <= MAX_DIFFERENCES {
                return difference.write(store, whole);
            }
        }
        let (bytes, checksum) = index::encode(store, index::entries_of(tree))?;
        let whole = Whole { checksum, tree: tree.clone() };
        index::put(store, &whole.name(), &bytes)?;
        Difference::between(tree, tree).write(store, &whole)?;
        // A git that has just read the small one may still need the whole one before this.
        index::remove_shared(store, &Vec::from_iter(self.0.iter().chain([&whole]).map(Whole::name)));
        self.0 = Some(whole);
        Ok(())
    }
}

impl Whole {
    fn name(&self) -> String {
        format!("{SHARED}{}", self.checksum)
    }
}

/// A changed file is deleted and added.
struct Difference {
    /// Positions in the whole index, rising.
    deleted: Vec<usize>,
    added: State,
}

impl Difference {
    fn between(whole: &Folder, now: &Folder) -> Self {
        let mut difference = Self { deleted: Vec::new(), added: State::new(HASH) };
        difference.compare(whole, now, b"", 0);
        difference
    }

    /// `position` is that of the first file of `whole`.
    fn compare(&mut self, whole: &Folder, now: &Folder, prefix: &[u8], mut position: usize) {
        // Stamps may differ all the same, and git then reads those files to see that they did not change.
        if whole.id == now.id {
            return;
        }
        let mut in_order = Vec::from_iter(&whole.entries);
        in_order.sort_by_cached_key(|(name, node)| path_of(b"", name, node));
        for (name, node) in in_order {
            let end = position + node.files() as usize;
            match (node, now.entry(name)) {
                (Node::Folder(before), Some(Node::Folder(after))) => {
                    self.compare(before, after, &path_of(prefix, name, node), position)
                }
                (Node::File(before), Some(Node::File(after))) if before == after => {}
                _ => self.deleted.extend(position..end),
            }
            position = end;
        }
        for (name, node) in &now.entries {
            match (whole.entry(name), node) {
                (Some(Node::Folder(_)), Node::Folder(_)) => {}
                (Some(Node::File(before)), Node::File(after)) if before == after => {}
                (_, Node::File(file)) => index::push(&mut self.added, &path_of(prefix, name, node), file),
                (_, Node::Folder(folder)) => folder
                    .each_file(&mut path_of(prefix, name, node), &mut |path, file| {
                        index::push(&mut self.added, path, file)
                    }),
            }
        }
    }

    fn write(self, store: &Store, whole: &Whole) -> Result<()> {
        let mut is_deleted = vec![false; self.deleted.last().map_or(0, |last| last + 1)];
        self.deleted.iter().for_each(|position| is_deleted[*position] = true);
        let (entries, _) = index::encode(store, self.added)?;
        let bytes = with_link(entries, whole.checksum, &is_deleted).map_err(Error::io(&store.dir))?;
        index::put(store, "index", &bytes)
    }
}

/// gix reads this extension, and does not write it.
fn with_link(mut index: Vec<u8>, whole: ObjectId, is_deleted: &[bool]) -> io::Result<Vec<u8>> {
    let (mut link, is_replaced) = (whole.as_bytes().to_vec(), &[][..]);
    for bits in [is_deleted, is_replaced] {
        ewah::Vec::from_bits(bits).ok_or(io::ErrorKind::FileTooLarge)?.write_to(&mut link)?;
    }
    index.truncate(index.len() - HASH.len_in_bytes());
    index.extend([b"link", &(link.len() as u32).to_be_bytes(), &link[..]].concat());
    let mut checksum = gix::hash::hasher(HASH);
    checksum.update(&index);
    index.extend(checksum.try_finalize().map_err(io::Error::other)?.as_bytes());
    Ok(index)
}

/// A folder's ends with a slash, which is also how git orders it.
fn path_of(prefix: &[u8], name: &BString, node: &Node) -> Vec<u8> {
    [prefix, name, if matches!(node, Node::Folder(_)) { b"/" } else { b"" }].concat()
}
