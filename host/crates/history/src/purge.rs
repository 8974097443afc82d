//! Takes a path out of every snapshot.
//!
//! That gives snapshots new hashes. `shadowlens-rewritten` keeps the old ones working, so whatever
//! names a snapshot stays attached to it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::EntryKind;
use gix::objs::{Kind, WriteTo};

use crate::attachments::put_tree;
use crate::sink::Sink;
use crate::{History, Reader, Result, Version, ignore_file, purge_journal, read_if_present, refs, snapshot};

pub(crate) const REWRITTEN: &str = "shadowlens-rewritten";

#[derive(Default)]
pub struct Purged {
    /// How many held it.
    pub snapshots: u64,
    /// Other paths that have had the same content, and still do in the history.
    pub copies: BTreeSet<String>,
}

struct Rewriter<'a> {
    reader: &'a Reader,
    sink: &'a Sink,
    /// Of commits and of root trees.
    new_ids: HashMap<ObjectId, ObjectId>,
    removed: HashSet<ObjectId>,
}

impl History {
    pub fn purge(&mut self, path: &str, is_preview: bool) -> Result<Purged> {
        let store = self.store()?;
        let (_writing, reader, sink) = (store.lock()?, Reader::of(&store)?, Sink::new(&store));
        let mut all = reader.refs.all()?;
        all.extend(
            reader
                .head()?
                .map(|head| Ok::<_, crate::Error>((reader.refs.head_name()?, head.id)))
                .transpose()?,
        );
        let commits = oldest_first(
            &reader,
            all.iter().filter(|(name, _)| *name != refs::ATTACHMENTS).map(|(_, tip)| *tip).collect(),
        )?;
        let mut rewriter =
            Rewriter { reader: &reader, sink: &sink, new_ids: HashMap::new(), removed: HashSet::new() };
        let mut purged = Purged::default();
        for (_, commit) in &commits {
            if let Some(found) = reader.find(commit.tree, path)? {
                purged.snapshots += 1;
                if rewriter.removed.insert(found.id) && found.kind == EntryKind::Tree {
                    rewriter.removed.extend(
                        reader
                            .changes(None, Some(found.id))?
                            .iter()
                            .filter_map(|it| it.after)
                            .map(|it| it.id),
                    );
                }
            }
        }
        rewriter.removed.remove(&ObjectId::empty_blob(crate::HASH));
        let mut seen = HashSet::new();
        commits.iter().try_for_each(|(_, it)| {
            rewriter.find_copies(it.tree, &[], path, &mut seen, &mut purged.copies)
        })?;
        if is_preview {
            return Ok(purged);
        }

        ignore_file::bring_back(&store, &self.root)?;
        ignore_file::leave_out(&self.root, path)?;
        crate::withheld::PURGED.add(&store, [path.into()])?;
        self.forget();
        let names: Vec<_> = path.split('/').collect();
        commits.into_iter().try_for_each(|(id, commit)| rewriter.commit(id, commit, &names))?;
        let attachments = all.contains_key(refs::ATTACHMENTS).then(|| rewriter.attachments()).transpose()?;
        let new_ids = rewriter.new_ids;
        sink.finish()?;
        let earlier = read_if_present(&store.dir.join(REWRITTEN))?.unwrap_or_default();
        let pairs = new_ids
            .iter()
            .filter(|(old, new)| old != new && reader.snapshot(**old).is_ok())
            .map(|(old, new)| format!("{old} {new}\n"));
        store.replace(REWRITTEN, &[earlier, pairs.collect::<String>().into_bytes()].concat())?;

        let renamed = all.iter().map(|(name, tip)| {
            (with_new_ids(name, &new_ids), new_ids.get(tip).copied().or(attachments).unwrap_or(*tip))
        });
        purge_journal::write(&store, &renamed.collect())?;
        purge_journal::move_refs(&store)?;
        self.drop_purged_objects(&store)?;
        Ok(purged)
    }
}

/// Replaces each whole hash in a text.
pub(crate) fn with_new_ids(text: &str, new_ids: &HashMap<ObjectId, ObjectId>) -> String {
    let words = text.as_bytes().chunk_by(|a, b| a.is_ascii_hexdigit() == b.is_ascii_hexdigit());
    let new = |word: &[u8]| Some(new_ids.get(&ObjectId::from_hex(word).ok()?)?.to_string().into_bytes());
    words
        .flat_map(|word| new(word).unwrap_or_else(|| word.to_vec()))
        .collect::<Vec<_>>()
        .to_str_lossy()
        .into_owned()
}

/// Each commit comes after its parents.
fn oldest_first(reader: &Reader, mut pending: Vec<ObjectId>) -> Result<Vec<(ObjectId, gix::objs::Commit)>> {
    let (mut ordered, mut done) = (Vec::new(), HashSet::new());
    while let Some(&id) = pending.last() {
        let commit = reader.commit(id)?;
        match commit.parents.iter().find(|parent| !done.contains(*parent)) {
            Some(parent) => pending.push(*parent),
            None => ordered.extend(pending.pop().filter(|id| done.insert(*id)).map(|id| (id, commit))),
        }
    }
    Ok(ordered)
}

impl Rewriter<'_> {
    fn commit(&mut self, id: ObjectId, mut commit: gix::objs::Commit, names: &[&str]) -> Result<()> {
        let (tree, mut bytes) = (self.without(commit.tree, names)?, Vec::new());
        self.new_ids.insert(std::mem::replace(&mut commit.tree, tree), tree);
        commit.parents.iter_mut().for_each(|parent| *parent = self.new_ids[&*parent]);
        let new = commit.write_to(&mut bytes).and_then(|()| self.sink.put(Kind::Commit, &bytes));
        self.new_ids.insert(id, new.map_err(|error| self.sink.failed(error))?);
        Ok(())
    }

    fn without(&self, tree: ObjectId, names: &[&str]) -> Result<ObjectId> {
        let mut entries = self.reader.tree(tree, &[])?;
        match entries.remove(names[0].as_bytes()) {
            Some(_) if names.len() == 1 => {}
            Some(Version { id, kind: kind @ EntryKind::Tree }) => {
                let id = self.without(id, &names[1..])?;
                entries.extend((!id.is_empty_tree()).then(|| (names[0].into(), Version { id, kind })));
            }
            _ => return Ok(tree),
        }
        put_tree(self.sink, &entries).map_err(|error| self.sink.failed(error))
    }

    /// They are named after trees.
    fn attachments(&self) -> Result<ObjectId> {
        let files: BTreeMap<BString, _> = self
            .reader
            .attachments()?
            .into_iter()
            .map(|(name, file)| (with_new_ids(&name.to_string(), &self.new_ids).into(), file))
            .collect();
        let note = snapshot::Note::new(snapshot::Kind::Automatic, "Words");
        let commit = put_tree(self.sink, &files).and_then(|tree| snapshot::encode(tree, None, &note, &[]));
        commit.and_then(|bytes| self.sink.put(Kind::Commit, &bytes)).map_err(|error| self.sink.failed(error))
    }

    fn find_copies(
        &self,
        tree: ObjectId,
        prefix: &[u8],
        path: &str,
        seen: &mut HashSet<(ObjectId, Vec<u8>)>,
        copies: &mut BTreeSet<String>,
    ) -> Result<()> {
        if !seen.insert((tree, prefix.to_vec())) {
            return Ok(());
        }
        for (name, version) in self.reader.tree(tree, prefix)? {
            let own = [prefix, &name].concat();
            if own != path.as_bytes() && version.kind == EntryKind::Tree {
                self.find_copies(version.id, &[&own, b"/".as_slice()].concat(), path, seen, copies)?;
            } else if own != path.as_bytes() && self.removed.contains(&version.id) {
                copies.insert(own.as_bstr().to_string());
            }
        }
        Ok(())
    }
}
