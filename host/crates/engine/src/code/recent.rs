//! Keeps the files that answers lately quoted or searched, since unpacking them is most of an answer's time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use shadowlens_codemap::{ContentId, Error, Sources};

use crate::lock::lock;
use crate::project::{Feature, Forget};

/// At most twice this is kept.
const GENERATION_BYTES: usize = 4 << 20;
const FORGET_AFTER: Duration = Duration::from_secs(10 * 60);

#[derive(Default)]
pub struct RecentFiles(Arc<Mutex<Generations>>);

/// When the young one is full, it takes the old one's place.
#[derive(Default)]
struct Generations {
    young: HashMap<ContentId, Arc<[u8]>>,
    young_bytes: usize,
    old: HashMap<ContentId, Arc<[u8]>>,
    used: Option<Instant>,
}

impl Generations {
    fn keep(&mut self, id: ContentId, bytes: Arc<[u8]>) {
        if self.young_bytes + bytes.len() > GENERATION_BYTES {
            (self.old, self.young_bytes) = (std::mem::take(&mut self.young), 0);
        }
        self.young_bytes += bytes.len();
        self.young.insert(id, bytes);
    }

    fn find(&mut self, id: ContentId) -> Option<Arc<[u8]>> {
        self.used = Some(Instant::now());
        self.young
            .get(&id)
            .cloned()
            .or_else(|| self.old.remove(&id).inspect(|bytes| self.keep(id, bytes.clone())))
    }
}

impl RecentFiles {
    pub fn before(&self, sources: impl Sources + 'static) -> Arc<dyn Sources> {
        Arc::new(Remembering(self.0.clone(), sources))
    }
}

struct Remembering<S>(Arc<Mutex<Generations>>, S);

impl<S: Sources> Sources for Remembering<S> {
    fn read(&self, id: ContentId) -> Result<Vec<u8>, Error> {
        let known = lock(&self.0).find(id);
        if let Some(bytes) = known {
            return Ok(bytes.to_vec());
        }
        let bytes = self.1.read(id)?;
        if bytes.len() <= GENERATION_BYTES / 8 {
            let copy = bytes.as_slice().into();
            lock(&self.0).keep(id, copy);
        }
        Ok(bytes)
    }
}

impl Feature for RecentFiles {
    fn tidy(&self, _: bool) {
        let mut kept = lock(&self.0);
        if kept.used.is_some_and(|at| at.elapsed() > FORGET_AFTER) {
            *kept = Generations::default();
        }
    }

    fn forget(&self, _: Forget) -> crate::failure::Result<()> {
        *lock(&self.0) = Generations::default();
        Ok(())
    }
}
