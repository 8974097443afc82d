//! Brings the private copies up to date after each snapshot.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::Mutex;
use std::time::SystemTime;

use shadowlens_api::private::PrivateFiles;
use shadowlens_api::projects::SkippedFile;
use shadowlens_history::{LeftOut, ObjectId, Privacy, PrivateRules, Recorded, Snapshot, Stamp, is_within};
use shadowlens_home::projects::Listing;
use shadowlens_home::{Home, sha256_hex};

use super::on_disk;
use super::store::{Content, Index, KeptFile, Store, Version};
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Forget, Project, Writer};

/// Of secrets, and as many of config files.
const MAX_FILES: usize = 200;
/// A snapshot that is no older was taken by the look that has just ended.
const JUST_NOW_SECONDS: i64 = 2;

pub struct PrivateCopies {
    pub(super) store: Store,
    last_look: Mutex<Look>,
}

#[derive(Default)]
struct Look {
    snapshot: Option<ObjectId>,
    /// What need not be read again while its stamp stays.
    read: HashMap<String, (Stamp, Content)>,
    /// With the reason.
    not_kept: BTreeMap<String, String>,
    failure: Option<String>,
}

impl PrivateCopies {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self { store: Store::new(home, project), last_look: Mutex::default() }
    }

    pub(super) fn list(&self, project: &Project) -> Result<PrivateFiles> {
        let not_kept = lock(&self.last_look).not_kept.clone();
        Ok(PrivateFiles {
            is_on: project.settings().keep_private_files,
            folder: self.store.folder.display().to_string(),
            kept: self.store.index()?.files.into_keys().collect(),
            not_kept: not_kept.into_iter().map(|(path, reason)| SkippedFile { path, reason }).collect(),
        })
    }

    /// Gives the number of files at or below `path`, and the other files that have had the same content.
    pub fn purge(&self, path: &str, is_preview: bool) -> Result<(u64, Vec<String>)> {
        let mut index = self.store.index()?;
        let is_purged = |file: &str| is_within(file.as_bytes(), path.as_bytes());
        let hashes = |file: &KeptFile| {
            Vec::from_iter(file.versions.iter().filter_map(|kept| Some(kept.content.clone()?.sha256)))
        };
        let (purged, others): (Vec<_>, Vec<_>) = index.files.iter().partition(|(file, _)| is_purged(file));
        let contents = Vec::from_iter(purged.iter().flat_map(|(_, file)| hashes(file)));
        let copies =
            others.iter().filter(|(_, file)| hashes(file).iter().any(|hash| contents.contains(hash)));
        let found = (purged.len() as u64, copies.map(|(path, _)| path.to_string()).collect());
        if !is_preview && self.store.folder.exists() {
            index.drop_files(is_purged);
            self.store.save(&index)?;
        }
        Ok(found)
    }

    fn keep(&self, project: &Project, look: &mut Look, latest: &Snapshot, left_out: LeftOut) -> Result<()> {
        let now = jiff::Timestamp::now().as_second();
        let seen = look.snapshot.replace(latest.id);
        let is_later = seen.map_or(now - latest.time > JUST_NOW_SECONDS, |seen| seen == latest.id);
        let time = if is_later { now } else { latest.time };

        let stored = self.store.index()?;
        let mut index = stored.clone();
        index.own_lines = PrivateRules::own_lines(&project.location())?.unwrap_or(index.own_lines);
        let rules = PrivateRules::new(&index.own_lines);
        index.drop_files(|path| rules.forbids(path));
        look.not_kept.retain(|path, _| !rules.forbids(path) && project.root().join(path).exists());
        admit(&mut index, look, rules.pick(project.root(), left_out));
        for (path, file) in &mut index.files {
            match self.copy(project, look, path, file.present())? {
                Ok(content) if content.as_ref() != file.present() => {
                    file.add(Version { content, time, snapshot: latest.id.to_string(), is_later });
                }
                Ok(_) => {}
                Err(why) => _ = look.not_kept.insert(path.clone(), why.to_string()),
            }
        }
        index.files.retain(|_, file| !file.versions.is_empty());
        if index == stored { Ok(()) } else { self.store.save(&index) }
    }

    /// What the file holds now, stored if it is not `kept`. The inner error is the file's, the outer the store's.
    fn copy(
        &self,
        project: &Project,
        look: &mut Look,
        path: &str,
        kept: Option<&Content>,
    ) -> Result<io::Result<Option<Content>>> {
        look.not_kept.remove(path);
        let found = match on_disk::look(project.root(), path) {
            Ok(Some(found)) => found,
            other => return Ok(other.map(|_| None)),
        };
        let stamp = Stamp::of(&found);
        if look.read.get(path).is_some_and(|(read, content)| *read == stamp && Some(content) == kept) {
            return Ok(Ok(kept.cloned()));
        }
        let settled = stamp.if_settled(SystemTime::now());
        let bytes = match on_disk::read(project.root(), path) {
            Ok(bytes) => bytes,
            Err(error) => return Ok(Err(error)),
        };
        let is_executable = shadowlens_platform::is_executable(&found);
        let content = Content { sha256: sha256_hex(&bytes), is_executable };
        if Some(&content) != kept {
            self.store.put(&content, &bytes)?;
        }
        look.read.extend(settled.map(|stamp| (path.to_owned(), (stamp, content.clone()))));
        Ok(Ok(Some(content)))
    }
}

/// Enters new files, with no version yet, while there is room for their kind.
fn admit(index: &mut Index, look: &mut Look, found: Vec<(String, Privacy)>) {
    let mut secrets = index.files.values().filter(|file| file.is_secret).count();
    let mut configs = index.files.len() - secrets;
    for (path, privacy) in found {
        let is_secret = privacy == Privacy::Secret;
        let count = if is_secret { &mut secrets } else { &mut configs };
        if index.files.contains_key(&path) {
            continue;
        }
        if *count < MAX_FILES {
            *count += 1;
            index.files.insert(path, KeptFile { is_secret, versions: Vec::new() });
        } else {
            look.not_kept.insert(path, format!("{MAX_FILES} such files are kept already"));
        }
    }
}

impl Feature for PrivateCopies {
    fn on_snapshot(&self, writer: &mut Writer<'_>, recorded: &Recorded) {
        let (project, left_out) = (writer.project, writer.history().take_left_out());
        let mut look = lock(&self.last_look);
        let outcome = match project.settings_as_written().map(|settings| settings.keep_private_files) {
            Some(true) => self.keep(project, &mut look, &recorded.latest, left_out),
            Some(false) => self.store.delete(),
            // The file that cannot be read may be the one that says no.
            None => Ok(()),
        };
        look.failure = outcome.err().map(|failure| format!("No private copies are being kept. {failure}"));
    }

    fn trouble(&self, _project: &Project) -> Option<String> {
        lock(&self.last_look).failure.clone()
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.store.delete() } else { Ok(()) }
    }
}
