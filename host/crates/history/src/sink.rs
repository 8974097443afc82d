//! Takes the new objects of one snapshot, from any thread, and makes them durable.
//!
//! A few become loose files. Many go into one pack, which costs two syncs however many they are.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use gix::ObjectId;
use gix::objs::Kind;
use gix::odb::pack::index::File as PackIndex;
use rayon::prelude::*;
use shadowlens_platform as platform;

use crate::pack::{self, PackEntry, PackWriter};
use crate::store::{self, Store};
use crate::{Error, HASH, Result};

const MAX_LOOSE_OBJECTS: usize = 48;
const MAX_LOOSE_BYTES: usize = 8 << 20;

pub(crate) struct Sink {
    store: Store,
    /// Opened anew for each snapshot, since `git gc` may have dropped objects since the last.
    packs: OnceLock<Vec<PackIndex>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    seen: HashSet<ObjectId>,
    loose: Vec<(ObjectId, Kind, Vec<u8>)>,
    loose_bytes: usize,
    pack: Option<PackWriter>,
}

impl Sink {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), packs: OnceLock::new(), state: Mutex::default() }
    }

    pub fn put(&self, kind: Kind, content: &[u8]) -> io::Result<ObjectId> {
        let id = gix::objs::compute_hash(HASH, kind, content).map_err(io::Error::other)?;
        self.put_hashed(id, kind, content).map(|()| id)
    }

    pub fn put_hashed(&self, id: ObjectId, kind: Kind, content: &[u8]) -> io::Result<()> {
        if self.is_stored(id) {
            return Ok(());
        }
        let mut state = self.state();
        if !state.seen.insert(id) {
            return Ok(());
        }
        if state.pack.is_none() {
            if state.loose.len() < MAX_LOOSE_OBJECTS && state.loose_bytes + content.len() < MAX_LOOSE_BYTES {
                state.loose_bytes += content.len();
                state.loose.push((id, kind, content.to_vec()));
                return Ok(());
            }
            state.pack = Some(PackWriter::create(&self.store.objects().join("pack"))?);
        }
        // Compressing is the slow part, so other threads go on meanwhile.
        drop(state);
        let entry = PackEntry::whole(id, kind, content)?;
        self.state().pack.iter_mut().try_for_each(|pack| pack.add(&entry))
    }

    /// Everything that was put is synced when this returns. Moving a ref then makes it durable.
    pub fn finish(self) -> Result<()> {
        let State { loose, pack, .. } = std::mem::take(&mut *self.state());
        let Some(mut pack) = pack else {
            return if loose.is_empty() { Ok(()) } else { self.write_loose(&loose) };
        };
        let added = loose
            .iter()
            .try_for_each(|(id, kind, content)| pack.add(&PackEntry::whole(*id, *kind, content)?));
        let pack = added.and_then(|()| pack.finish()).map_err(|error| self.failed(error))?;
        ["pack", "idx"].iter().for_each(|ending| self.store.note_written(&pack.with_extension(ending)));
        Ok(())
    }

    pub fn failed(&self, cause: io::Error) -> Error {
        Error::Io { path: self.store.dir.clone(), cause }
    }

    /// Each step is done for all before the next, so that the first sync of a step leaves little to the others.
    fn write_loose(&self, objects: &[(ObjectId, Kind, Vec<u8>)]) -> Result<()> {
        let draft = |(id, kind, content): &(ObjectId, Kind, Vec<u8>)| {
            let folder = self.store.folder(&format!("objects/{:02x}", id.first_byte()))?;
            let write = || {
                let header = gix::objs::encode::loose_header(*kind, content.len() as u64);
                let mut file = store::temporary_in(&folder)?;
                file.write_all(&pack::deflate(Vec::new(), &[&header, content])?)?;
                platform::start_writing_out(file.as_file());
                Ok((file, self.loose_path(*id)))
            };
            write().map_err(|error| self.failed(error))
        };
        let drafts: Vec<_> = objects.par_iter().map(draft).collect::<Result<_>>()?;
        let publish = || {
            drafts.iter().try_for_each(|(file, _)| platform::sync_content(file.as_file()))?;
            let mut folders = BTreeSet::from([self.store.objects()]);
            for (file, path) in drafts {
                self.store.note_written(&path);
                platform::persist(file, &path)?;
                folders.extend(path.parent().map(PathBuf::from));
            }
            folders.iter().try_for_each(|folder| platform::sync_names(folder))
        };
        publish().map_err(|error| self.failed(error))
    }

    /// An empty file is what a crash leaves of an object, and is written again.
    fn is_stored(&self, id: ObjectId) -> bool {
        self.packs.get_or_init(|| self.open_packs()).iter().any(|pack| pack.lookup(id).is_some())
            || fs::metadata(self.loose_path(id)).is_ok_and(|file| file.len() > 0)
    }

    fn open_packs(&self) -> Vec<PackIndex> {
        let paths = fs::read_dir(self.store.objects().join("pack"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let indexes = paths.filter(|path| {
            path.extension().is_some_and(|it| it == "idx") && path.with_extension("pack").exists()
        });
        indexes.filter_map(|path| PackIndex::at(path, HASH).ok()).collect()
    }

    fn loose_path(&self, id: ObjectId) -> PathBuf {
        let hex = id.to_string();
        self.store.objects().join(&hex[..2]).join(&hex[2..])
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
