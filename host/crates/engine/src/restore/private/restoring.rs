//! Writes private copies back into the project. What they replace is kept first, so that `undo` can take it back.

use std::collections::{BTreeMap, HashSet};
use std::io;

use shadowlens_api::private::{
    Beside, PrivateChange, PrivateRestore, PrivateRestored, PrivateUndo, PrivateUndone, When,
};
use shadowlens_api::projects::SkippedFile;
use shadowlens_api::timeline::FileChangeKind;
use shadowlens_history::{Reader, Snapshot, is_within};
use shadowlens_home::sha256_hex;

use super::keeping::PrivateCopies;
use super::on_disk;
use super::store::{Content, Index, KeptFile, Replaced, Store, Version};
use crate::failure::Result;
use crate::project::{Project, Search, Writer, paths};
use crate::restore::Journal;
use crate::timeline::stamp;

/// What each file is to hold. `None` removes it.
type Wanted = BTreeMap<String, Option<Content>>;

pub fn restore(project: &Project, asked: PrivateRestore) -> Result<PrivateRestored> {
    let mut writer = project.writer();
    let store = &project.feature::<PrivateCopies>().store;
    if !store.folder.exists() {
        return Ok(PrivateRestored::default());
    }
    match look_again(&mut writer, asked.preview).and_then(|()| store.index()) {
        Ok(index) => restore_from(&mut writer, index, &asked),
        Err(failure) if asked.named.is_empty() => {
            Ok(PrivateRestored { error: Some(failure.to_string()), ..Default::default() })
        }
        Err(failure) => Err(failure),
    }
}

/// A lost project has no files to keep, and can still be previewed.
fn look_again(writer: &mut Writer<'_>, is_preview: bool) -> Result<()> {
    let saved = writer.save_aside(Search::Reported).map(drop);
    if is_preview { Ok(()) } else { saved }
}

fn restore_from(writer: &mut Writer<'_>, index: Index, asked: &PrivateRestore) -> Result<PrivateRestored> {
    let (root, reader) = (writer.project.root(), writer.history().reader_or_mirror()?);
    let named = paths::all_inside(root, &asked.named)?;
    let point = if let When::Snapshot(hash) = &asked.when { Some(Point::of(&reader, hash)?) } else { None };
    let beside = |Beside { snapshot, paths, .. }: &Beside| -> Result<_> {
        Ok((
            Point::of(&reader, snapshot)?,
            Vec::from_iter(paths.iter().map(|path| paths::inside(root, path).unwrap_or(path.clone()))),
        ))
    };
    let beside = asked.beside.as_ref().map(beside).transpose()?;

    let (mut wanted, mut skipped) = (Wanted::new(), Vec::new());
    for (path, file) in &index.files {
        let is_among = |paths: &[String]| paths.iter().any(|top| is_within(path.as_bytes(), top.as_bytes()));
        let mut skip =
            |reason: &str| skipped.push(SkippedFile { path: path.clone(), reason: reason.to_owned() });
        let now = file.present().filter(|_| root.join(path).exists());
        if is_among(&named) {
            let then = match (&point, &asked.when) {
                (Some(point), _) => point.content(file).or_else(|| point.last_content(file)),
                (_, When::Time(time)) => newest(file, |version| version.time <= *time),
                _ => newest(file, |version| version.content.as_ref().is_some_and(|kept| Some(kept) != now))
                    .or(now),
            };
            match then {
                Some(_) if then == now => skip("it is as its private copy already"),
                Some(content) => _ = wanted.insert(path.clone(), Some(content.clone())),
                None => {
                    skip("there is no private copy from then; with no moment, its last version comes back")
                }
            }
        } else if let Some((point, _)) =
            beside.as_ref().filter(|(_, paths)| paths.is_empty() || is_among(paths))
            && reader.find(point.snapshot.tree, path)?.is_none()
        {
            if root.join(path).symlink_metadata().is_err() {
                wanted.extend(point.last_content(file).map(|content| (path.clone(), Some(content.clone()))));
            } else if point.content(file).is_some_and(|then| Some(then) != now) {
                skip("it has changed since, and a private copy replaces a file only if you name it");
            }
        }
    }
    let is_alone = asked.beside.as_ref().is_none_or(|beside| !beside.changed_files);
    let mut restored = carry_out(writer, index, wanted, is_alone, asked.preview)?;
    restored.skipped.extend(skipped);
    Ok(restored)
}

pub fn undo(project: &Project, asked: PrivateUndo) -> Result<PrivateUndone> {
    let mut writer = project.writer();
    let store = &project.feature::<PrivateCopies>().store;
    let is_newest = |last: &Replaced| asked.follows_history || last.beside == last_of_history(project);
    let Some(last) = store.index().unwrap_or_default().last_restore.filter(is_newest) else {
        return Ok(PrivateUndone::Nothing {});
    };
    // The history's part comes first, since it may be refused.
    let is_preview = asked.preview || !(last.is_alone || asked.follows_history);
    let to = stamp(&writer.save_aside(Search::Reported)?.latest);
    let index = store.index()?;
    let is_edited = |(path, written): &(String, Option<Content>)| {
        index.files.get(path).and_then(KeptFile::present).is_some_and(|now| Some(now) != written.as_ref())
    };
    let mut edited = Vec::from_iter(last.written.into_iter().filter(is_edited).map(|(path, _)| path));
    let mut restored = carry_out(&mut writer, index, last.files, last.is_alone, is_preview)?;
    edited.retain(|path| restored.changed.iter().any(|change| change.path == *path));
    restored.overwritten = edited;
    Ok(if last.is_alone {
        PrivateUndone::Alone { to, restored }
    } else {
        PrivateUndone::WithHistory { restored }
    })
}

fn last_of_history(project: &Project) -> Option<String> {
    project.feature::<Journal>().entries().ok()?.pop().map(|last| last.undo)
}

fn newest(file: &KeptFile, counts: impl Fn(&Version) -> bool) -> Option<&Content> {
    file.versions.iter().rfind(|version| counts(version))?.content.as_ref()
}

/// A snapshot's place among the versions. Whole seconds alone cannot give it.
struct Point {
    snapshot: Snapshot,
    id: String,
    newer: HashSet<String>,
}

impl Point {
    fn of(reader: &Reader, hash: &str) -> Result<Self> {
        let (snapshot, mut newer) = (reader.resolve(hash)?, HashSet::new());
        for entry in reader.timeline()? {
            let (other, _) = entry?;
            if other.id == snapshot.id || other.time < snapshot.time {
                break;
            }
            newer.insert(other.id.to_string());
        }
        Ok(Self { id: snapshot.id.to_string(), snapshot, newer })
    }

    fn follows(&self, version: &Version) -> bool {
        if version.snapshot == self.id {
            return !version.is_later;
        }
        version.time <= self.snapshot.time && !self.newer.contains(&version.snapshot)
    }

    fn content<'a>(&self, file: &'a KeptFile) -> Option<&'a Content> {
        newest(file, |version| self.follows(version))
    }

    /// With the edits that came before the next snapshot.
    fn last_content<'a>(&self, file: &'a KeptFile) -> Option<&'a Content> {
        newest(file, |version| {
            self.follows(version) || (version.snapshot == self.id && version.content.is_some())
        })
    }
}

fn carry_out(
    writer: &mut Writer<'_>,
    mut index: Index,
    wanted: Wanted,
    is_alone: bool,
    is_preview: bool,
) -> Result<PrivateRestored> {
    let project = writer.project;
    let (store, mut restored) = (&project.feature::<PrivateCopies>().store, PrivateRestored::default());
    let (mut ready, mut replaced) = (Vec::new(), Wanted::new());
    let in_use = shadowlens_platform::open_for_writing(&Vec::from_iter(
        wanted.keys().map(|path| project.root().join(path)),
    ));
    let written = wanted.clone();
    for (path, content) in wanted {
        let Some(file) = index.files.get(&path) else { continue };
        // A preview cannot know the ignore files that the history's part will bring back.
        let would_leak =
            content.is_some() && (is_alone || !is_preview) && writer.history().would_store(&path)?;
        let checked = prepare(project, store, &path, file, content.as_ref());
        match checked.and_then(|found| if would_leak { Err(io::Error::other(UNIGNORED)) } else { Ok(found) })
        {
            Ok((now, _)) if now == content => {}
            Ok(_) if in_use.contains(&project.root().join(&path)) => {
                restored.skipped.push(SkippedFile { path, reason: IN_USE.to_owned() })
            }
            Ok((now, bytes)) => {
                let change = match (&now, &content) {
                    (None, _) => FileChangeKind::Added,
                    (_, None) => FileChangeKind::Removed,
                    _ => FileChangeKind::Modified,
                };
                let kept = file.versions.iter().rfind(|kept| content.is_some() && kept.content == content);
                replaced.insert(path.clone(), now);
                ready.push((
                    PrivateChange { path, change, time: kept.map(|kept| kept.time) },
                    content.zip(bytes),
                ));
            }
            Err(why) => restored.skipped.push(SkippedFile { path, reason: why.to_string() }),
        }
    }
    if is_preview || ready.is_empty() {
        restored.changed.extend(ready.into_iter().map(|(change, _)| change));
        return Ok(restored);
    }
    index.last_restore =
        Some(Replaced { files: replaced, written, beside: last_of_history(project), is_alone });
    store.save(&index)?;
    for (change, new) in ready {
        let written = match new {
            Some((content, bytes)) => {
                on_disk::write(project.root(), &change.path, &bytes, content.is_executable)
            }
            None => std::fs::remove_file(project.root().join(&change.path)),
        };
        match written {
            Ok(()) => restored.changed.push(change),
            Err(why) => restored.skipped.push(SkippedFile { path: change.path, reason: why.to_string() }),
        }
    }
    writer.save_aside(writer.search_for_own_writes())?;
    Ok(restored)
}

const IN_USE: &str = "a program has it open for writing; stop that program and try again";
const UNIGNORED: &str = "no ignore rule names it any more, so it would enter the history; ignore it first";

/// What the file holds now, and the bytes to write. An error says why it must be left as it is.
fn prepare(
    project: &Project,
    store: &Store,
    path: &str,
    file: &KeptFile,
    content: Option<&Content>,
) -> io::Result<(Option<Content>, Option<Vec<u8>>)> {
    let mut now = None;
    if on_disk::look(project.root(), path)?.is_some() {
        let hash = sha256_hex(&on_disk::read(project.root(), path)?);
        let kept = file.present().filter(|kept| kept.sha256 == hash);
        now =
            Some(kept.ok_or_else(|| io::Error::other("what it holds now has no private copy yet"))?.clone());
    }
    let stored = |content| store.get(content).ok_or_else(|| io::Error::other("its private copy is damaged"));
    Ok((now, content.map(stored).transpose()?))
}
