//! Walks the project, stores what is new and builds its tree.
//!
//! A file that cannot be stored is listed and the walk goes on. A failure to write the store, or
//! to read the rules on what to leave out, ends it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata, OpenOptions};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Instant, SystemTime};

use gix::bstr::{BString, ByteSlice};
use gix::objs::tree::{Entry, EntryKind};
use gix::objs::{Kind, WriteTo};
use gix::validate::path::component::{Mode, Options};
use rayon::prelude::*;
use shadowlens_platform as platform;

use crate::filter::{self, Filter, GitRules, Level, Verdict};
use crate::sink::Sink;
use crate::snapshot::Skipped;
use crate::stamp::Stamp;
use crate::thinning::{self, Thinning, Versions};
use crate::tree::{self, File, Folder, Node};
use crate::{Error, Limits, Result, if_present};

const MAX_DEPTH: usize = 200;
const IGNORED_LOG: &str =
    "it is ignored, though its database is incomplete without it; ignore both or neither";
/// Names that `git fsck` takes for `.git` are refused on every system.
const NAMES: Options =
    Options { protect_windows: platform::HAS_WINDOWS_PATHS, protect_hfs: true, protect_ntfs: true };

/// Where files may have changed since the last snapshot.
#[derive(Debug, Clone)]
pub enum Scope {
    Everything,
    /// These entries of a folder. The folder itself is listed again too.
    Within(HashMap<OsString, Scope>),
}

impl Default for Scope {
    fn default() -> Self {
        Self::Within(HashMap::new())
    }
}

impl Scope {
    /// Adds a path from the project's root, with everything below it.
    pub fn add(&mut self, path: &Path) {
        let mut scope = self;
        for name in path {
            let Self::Within(entries) = scope else { return };
            scope = entries.entry(name.to_owned()).or_default();
        }
        *scope = Self::Everything;
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Within(entries) if entries.is_empty())
    }

    /// The paths that were added, unless they are more than `most` or the whole project.
    pub fn paths(&self, most: usize) -> Option<Vec<PathBuf>> {
        let (mut paths, mut pending) = (Vec::new(), vec![(PathBuf::new(), self)]);
        while let Some((path, scope)) = pending.pop() {
            match scope {
                Self::Within(entries) if paths.len() + pending.len() + entries.len() <= most => {
                    pending.extend(entries.iter().map(|(name, inner)| (path.join(name), inner)));
                }
                Self::Everything if path != Path::new("") => paths.push(path),
                _ => return None,
            }
        }
        Some(paths)
    }

    fn of(&self, name: &OsString) -> Option<&Self> {
        match self {
            Self::Everything => Some(self),
            Self::Within(entries) => entries.get(name),
        }
    }
}

pub(crate) struct Scan<'a> {
    pub filter: &'a Filter,
    pub limits: Limits,
    pub sink: &'a Sink,
    pub thinning: &'a Thinning,
    pub versions: Versions,
    pub left_out: &'a crate::LeftOut,
    /// Called before a folder is listed, so that a watch set there misses nothing.
    pub on_folder: &'a (dyn Fn(&Path) + Sync),
    pub files_seen: &'a AtomicU64,
}

/// A folder that is about to be listed.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub folder: &'a Path,
    /// Its path from the project's root, with a closing slash.
    pub prefix: &'a [u8],
    pub known: Option<&'a Folder>,
    pub scope: &'a Scope,
    pub outer: Option<&'a Level<'a>>,
    pub verdict: Verdict,
    /// The rules above it are those that chose the entries of `known`.
    pub same_rules: bool,
}

enum Found {
    Node(Node),
    Skipped(String),
    /// The version that was saved last stands in for it.
    HeldBack(File),
    Nothing,
}

impl From<io::Error> for Found {
    fn from(error: io::Error) -> Self {
        if platform::is_held_open(&error) {
            return Self::Skipped(Skipped::HELD_OPEN.to_owned());
        }
        Self::Skipped(format!("it cannot be read: {}", error.kind()))
    }
}

impl Scan<'_> {
    pub fn root(&self, visit: Visit<'_>) -> Result<Folder> {
        self.folder(visit, self.list(visit.folder).map_err(Error::io(visit.folder))?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(OsString, DirEntry)>> {
        (self.on_folder)(folder);
        let listing = fs::read_dir(folder)?.map(|entry| entry.map(|entry| (entry.file_name(), entry)));
        let mut listing = listing.collect::<io::Result<Vec<_>>>()?;
        listing.sort_unstable_by(|(a, _), (b, _)| a.as_encoded_bytes().cmp(b.as_encoded_bytes()));
        Ok(listing)
    }

    fn folder(&self, mut visit: Visit<'_>, listing: Vec<(OsString, DirEntry)>) -> Result<Folder> {
        let known_rules = visit.known.and_then(|known| known.rules.as_ref());
        let has = |name: &str| listing.iter().any(|(listed, _)| listed == name);
        let earlier = known_rules.map(|(rules, _)| rules);
        let rules = GitRules::load(visit.folder, visit.prefix, has, &self.filter.remembered, earlier)?;
        visit.same_rules &=
            known_rules.is_some_and(|(known, verdict)| *known == rules && *verdict == visit.verdict);
        if !visit.same_rules {
            visit.scope = &Scope::Everything;
        }
        let level = Level { rules: &rules, path_len: visit.prefix.len(), outer: visit.outer };
        let found = listing.par_iter().map(|(name, entry)| self.entry(&visit, &level, name, entry));
        let found = found.collect::<Result<Vec<_>>>()?;

        let (mut entries, mut skipped) = (Vec::with_capacity(found.len()), Vec::new());
        for ((name, _), found) in listing.into_iter().zip(found) {
            let name = BString::from(name.into_encoded_bytes());
            match found {
                Found::Node(node) => {
                    if let Node::Folder(folder) = &node {
                        skipped.extend_from_slice(&folder.skipped);
                    }
                    entries.push((name, node));
                }
                Found::Skipped(reason) => {
                    skipped.push(Skipped { path: [visit.prefix, &name].concat().into(), reason });
                }
                Found::HeldBack(file) => {
                    let path = [visit.prefix, &name].concat().into();
                    skipped.push(Skipped { path, reason: thinning::REASON.to_owned() });
                    entries.push((name, Node::File(file)));
                }
                Found::Nothing => {}
            }
        }
        let id = match visit.known.filter(|known| known.files > 0) {
            Some(known) if tree::stored(&known.entries).eq(tree::stored(&entries)) => known.id,
            _ => self.store_tree(&entries, visit.prefix.is_empty())?,
        };
        let files = entries.iter().map(|(_, node)| node.files()).sum();
        Ok(Folder { id, entries, files, skipped, rules: Some((rules, visit.verdict)) })
    }

    fn store_tree(&self, entries: &[(BString, Node)], is_root: bool) -> Result<gix::ObjectId> {
        let entry = |(name, kind, oid): (&BString, EntryKind, _)| Entry {
            mode: kind.into(),
            filename: name.clone(),
            oid,
        };
        let mut tree = gix::objs::Tree { entries: tree::stored(entries).map(entry).collect() };
        if tree.entries.is_empty() && !is_root {
            return Ok(gix::ObjectId::empty_tree(crate::HASH));
        }
        tree.entries.sort();
        let mut bytes = Vec::new();
        tree.write_to(&mut bytes).map_err(|error| self.sink.failed(error))?;
        self.sink.put(Kind::Tree, &bytes).map_err(|error| self.sink.failed(error))
    }

    fn entry(
        &self,
        visit: &Visit<'_>,
        level: &Level<'_>,
        name: &OsString,
        entry: &DirEntry,
    ) -> Result<Found> {
        let Ok(kind) = entry.file_type() else {
            return Ok(Found::Skipped("its type cannot be read".to_owned()));
        };
        if is_passing(name.as_encoded_bytes()) {
            crate::restore::remove_if_left_over(&entry.path());
            return Ok(Found::Nothing);
        }
        let known = visit.known.and_then(|known| known.entry(name.as_encoded_bytes()));
        let path = || [visit.prefix, name.as_encoded_bytes()].concat();
        let verdict = match known {
            Some(Node::File(_)) if visit.same_rules && kind.is_file() => Verdict::Stored,
            Some(Node::Folder(folder)) if visit.same_rules && kind.is_dir() && folder.rules.is_some() => {
                folder.rules.as_ref().map_or(Verdict::Stored, |(_, verdict)| *verdict)
            }
            _ => {
                let verdict = self.filter.judge(level, visit.verdict, &path(), kind.is_dir());
                if !matches!(verdict, Verdict::Stored | Verdict::Tracked) {
                    self.left_out.note(path(), kind);
                }
                if verdict == Verdict::LeftOut {
                    let is_missed = self.is_log_of_stored_database(visit, level, &path(), entry);
                    return Ok(if is_missed {
                        Found::Skipped(IGNORED_LOG.to_owned())
                    } else {
                        Found::Nothing
                    });
                } else if verdict == Verdict::Withheld {
                    return Ok(Found::Skipped(crate::withheld::REASON.to_owned()));
                } else if let Verdict::Remembered(ignore_file) = verdict {
                    return Ok(Found::Skipped(crate::remembered::reason(ignore_file)));
                } else if !is_valid_name(name.as_encoded_bytes().as_bstr(), kind.is_symlink()) {
                    return Ok(Found::Skipped("git does not accept its name".to_owned()));
                }
                verdict
            }
        };
        if !kind.is_dir() {
            self.files_seen.fetch_add(1, Ordering::Relaxed);
            let is_reported = matches!(visit.scope, Scope::Within(entries) if entries.contains_key(name));
            return self.file(entry, known.and_then(Node::as_file), is_reported);
        }

        let known = if let Some(Node::Folder(folder)) = known { Some(folder) } else { None };
        let scope = match (visit.scope.of(name), known) {
            (Some(scope), _) => scope,
            (None, Some(unchanged)) => return Ok(Found::Node(Node::Folder(unchanged.clone()))),
            (None, None) => &Scope::Everything,
        };
        let (folder, prefix) = (&entry.path(), &[path().as_slice(), b"/"].concat());
        let known = known.map(Arc::as_ref);
        self.subfolder(Visit { folder, prefix, known, scope, outer: Some(level), verdict, ..*visit })
    }

    /// The database alone may then be torn, and a restore must know that.
    fn is_log_of_stored_database(
        &self,
        visit: &Visit<'_>,
        level: &Level<'_>,
        path: &[u8],
        entry: &DirEntry,
    ) -> bool {
        crate::restore::database_of_log(path).is_some_and(|main| {
            self.filter.judge(level, visit.verdict, main, false).is_stored()
                && visit.folder.join(main[visit.prefix.len()..].to_path_lossy()).is_file()
                && entry.metadata().is_ok_and(|log| log.is_file() && log.len() > 0)
        })
    }

    fn subfolder(&self, visit: Visit<'_>) -> Result<Found> {
        if visit.prefix.find_iter("/").count() > MAX_DEPTH {
            return Ok(Found::Skipped(format!("it lies more than {MAX_DEPTH} folders deep")));
        }
        let listing = match if_present(self.list(visit.folder)) {
            Ok(Some(listing)) => listing,
            Ok(None) => return Ok(Found::Nothing),
            Err(error) => return Ok(error.into()),
        };
        if listing.iter().any(|(name, _)| name == ".git") && filter::is_linked_worktree(visit.folder) {
            return Ok(Found::Skipped(
                "it is a linked git worktree; track it as a project of its own".to_owned(),
            ));
        }
        match self.folder(visit, listing) {
            Ok(folder) => Ok(Found::Node(Node::Folder(Arc::new(folder)))),
            // With its `.gitignore` unreadable, any file in it may be a secret.
            Err(Error::Io { path, cause }) if path.starts_with(visit.folder) => {
                Ok(Found::Skipped(format!("its ignore rules cannot be read: {}", cause.kind())))
            }
            Err(error) => Err(error),
        }
    }

    fn file(&self, entry: &DirEntry, known: Option<&File>, is_reported: bool) -> Result<Found> {
        let found = match if_present(entry.metadata()) {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(Found::Nothing),
            Err(error) => return Ok(error.into()),
        };
        let Some(kind) = kind_of(&found) else {
            return Ok(Found::Skipped("it is a socket, pipe or device".to_owned()));
        };
        let limit = self.limits.max_file_bytes;
        let too_large =
            || Found::Skipped(format!("it is larger than {limit} bytes (max_file_bytes in the settings)"));
        if found.len() > limit {
            return Ok(too_large());
        }
        // Of the writes through a memory map, at most the first to a page moves the file's time. So a file is
        // read whenever it is reported, and a small one for as long as a program has it open for writing.
        let (stamp, is_small) = (Stamp::of(&found), found.len() < thinning::LARGE_BYTES);
        let same = known.filter(|file| file.stamp == Some(stamp) && file.kind == kind);
        if let Some(file) = same.filter(|_| !is_reported) {
            return Ok(Found::Node(Node::File(*file)));
        }

        let (path, is_thinned) = (entry.path(), self.versions == Versions::Thinned);
        if let Some(file) = known
            && is_thinned
            && self.thinning.holds_back(&path, found.len(), stamp, Instant::now())
        {
            return Ok(Found::HeldBack(File { stamp: None, ..*file }));
        }

        // The stamp is from before the read, so a write during it shows at the next snapshot.
        let mut stamp = stamp.if_settled(SystemTime::now());
        let note_writer =
            |file: &fs::File| _ = stamp.take_if(|_| is_small && platform::has_writer(file) == Some(true));
        let content = match if_present(read_after(note_writer, &path, &found, limit)) {
            Ok(Some(content)) if content.len() as u64 > limit => return Ok(too_large()),
            Ok(Some(content)) => content,
            Ok(None) => return Ok(Found::Nothing),
            Err(error) => return Ok(error.into()),
        };
        let Ok(id) = gix::objs::compute_hash(crate::HASH, Kind::Blob, &content) else {
            return Ok(Found::Skipped("it is crafted to collide under SHA-1, which git refuses".to_owned()));
        };
        if known.is_none_or(|file| file.id != id) {
            self.sink.put_hashed(id, Kind::Blob, &content).map_err(|error| self.sink.failed(error))?;
            if known.is_some() && is_thinned {
                self.thinning.note_rewrite(&path, found.len(), Instant::now());
            }
        }
        Ok(Found::Node(Node::File(File { id, kind, stamp })))
    }
}

/// Shadowlens puts such a file into the project for a moment.
pub(crate) fn is_passing(name: &[u8]) -> bool {
    crate::restore::is_staged(name) || platform::is_cookie(name)
}

pub(crate) fn is_valid_name(name: &gix::bstr::BStr, is_link: bool) -> bool {
    gix::validate::path::component(name, is_link.then_some(Mode::Symlink), NAMES).is_ok()
}

pub(crate) fn kind_of(file: &Metadata) -> Option<EntryKind> {
    match (file.is_symlink(), file.is_file()) {
        (true, _) => Some(EntryKind::Link),
        (_, true) if platform::is_executable(file) => Some(EntryKind::BlobExecutable),
        (_, true) => Some(EntryKind::Blob),
        _ => None,
    }
}

/// A file's bytes or a link's target. Reads one byte past the limit, to show that it grew.
pub(crate) fn read(path: &Path, found: &Metadata, limit: u64) -> io::Result<Vec<u8>> {
    read_after(|_| {}, path, found, limit)
}

fn read_after(
    look: impl FnOnce(&fs::File),
    path: &Path,
    found: &Metadata,
    limit: u64,
) -> io::Result<Vec<u8>> {
    if found.is_symlink() {
        return Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes());
    }
    let mut content = Vec::with_capacity(found.len() as usize + 1);
    let file = platform::without_following(OpenOptions::new().read(true)).open(path)?;
    look(&file);
    file.take(limit.saturating_add(1)).read_to_end(&mut content)?;
    Ok(content)
}
