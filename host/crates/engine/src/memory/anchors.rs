//! Ties entries to files and symbols, and follows those as the code moves and changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use shadowlens_api::map::SymbolName;
use shadowlens_api::memory::{About, Anchor, CodeState, Marks};
use shadowlens_codemap::{CodeMap, Comparison, Edit, Outline, is_mapped};
use shadowlens_history::{Change, ObjectId, Reader, Snapshot, Version};
use shadowlens_memory::{Memory, evidence};

use super::mining::touch;
use crate::code::{Blobs, content_of, present};
use crate::failure::Result;
use crate::project::{Project, View, paths};

/// The files as they are.
pub struct Files {
    pub snapshot: Snapshot,
    pub reader: Reader,
    blobs: Blobs,
}

/// A file that holds one of the symbols only serves to find it.
pub fn places(project: &Project, about: &About) -> Result<Vec<Anchor>> {
    let paths = paths::all_inside(project.root(), &about.files)?;
    let mut places = BTreeSet::new();
    for name in &about.symbols {
        let present = present(project, None)?;
        let find =
            |file: Option<&String>| present.symbol(SymbolName { name: name.clone(), file: file.cloned() });
        let symbol = paths.iter().find_map(|file| find(Some(file)).ok()).map_or_else(|| find(None), Ok)?;
        places.insert((symbol.file, Some(symbol.name)));
    }
    let whole = Vec::from_iter(paths.into_iter().filter(|path| places.iter().all(|(file, _)| file != path)));
    places.extend(whole.into_iter().map(|path| (path, None)));
    let unseen = |(file, symbol)| Anchor { file, symbol, state: CodeState::Unseen, was: None, marks: None };
    Ok(places.into_iter().map(unseen).collect())
}

impl Files {
    pub fn new(view: View) -> Self {
        Self { snapshot: view.latest().clone(), blobs: Blobs::new(view.reader.clone()), reader: view.reader }
    }

    /// Marks new anchors with their code as it is now.
    pub fn tie(&self, mut anchors: Vec<Anchor>) -> Result<Vec<Anchor>> {
        self.set_states(anchors.iter_mut().collect())?;
        Ok(anchors)
    }

    pub fn find(&self, path: &str) -> Result<Option<Version>> {
        Ok(self.reader.find(self.snapshot.tree, path)?)
    }

    /// Only anchors in what changed since the last time, and those that are missing, are looked at.
    pub fn update_anchors(&self, memory: &mut Memory, follows_renames: bool) -> Result<()> {
        let tree = self.snapshot.tree.to_string();
        if memory.followed() == Some(&tree) {
            return Ok(());
        }
        // The earlier tree is gone if the history was purged or replaced.
        let earlier = memory.followed().filter(|_| memory.has_anchors()).and_then(|tree| tree.parse().ok());
        let changes =
            earlier.and_then(|earlier| self.reader.changes(Some(earlier), Some(self.snapshot.tree)).ok());
        let paths = Vec::from_iter(changes.iter().flatten().map(|change| change.path.to_string()));
        let folders = paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
        let changed = BTreeSet::from_iter(folders.chain(paths.iter().map(String::as_str)));
        let is_affected = |anchor: &Anchor| {
            changes.is_none() || anchor.state == CodeState::Gone || changed.contains(anchor.file.as_str())
        };
        memory.follow(tree, is_affected, |anchors| {
            let mut missing = self.set_states(anchors)?;
            missing.retain(|anchor| anchor.marks.is_some());
            if follows_renames {
                self.trace(&mut missing, changes.as_deref().unwrap_or_default())?;
            }
            self.set_states(missing)?.into_iter().for_each(|anchor| anchor.state = CodeState::Gone);
            Ok(())
        })
    }

    fn map_of(&self, files: &BTreeMap<String, Option<[u8; 20]>>) -> Result<Arc<CodeMap>> {
        let read = files.iter().filter(|(path, _)| is_mapped(path));
        let edits =
            Vec::from_iter(read.map(|(path, content)| Edit { path: path.clone(), content: *content }));
        Ok(Arc::new(CodeMap::default().update(&edits, &self.blobs)?))
    }

    /// Sets the state of those that are where they say, and gives back the others.
    fn set_states<'a>(&self, anchors: Vec<&'a mut Anchor>) -> Result<Vec<&'a mut Anchor>> {
        let paths = BTreeSet::from_iter(anchors.iter().map(|anchor| anchor.file.clone()));
        let versions = paths.into_iter().map(|path| Ok((path.clone(), self.find(&path)?)));
        let versions = versions.collect::<Result<BTreeMap<_, _>>>()?;
        let is_as_seen = |anchor: &Anchor| {
            let seen = anchor
                .marks
                .as_ref()
                .filter(|_| anchor.state != CodeState::Gone)
                .map(|marks| marks.seen.clone());
            seen.is_some() && seen == versions[&anchor.file].map(|version| version.id.to_string())
        };
        let anchors = Vec::from_iter(anchors.into_iter().filter(|anchor| !is_as_seen(anchor)));
        let contents = BTreeMap::from_iter(
            anchors.iter().map(|anchor| (anchor.file.clone(), versions[&anchor.file].and_then(content_of))),
        );
        if contents.is_empty() {
            return Ok(anchors);
        }
        let paths = Vec::from_iter(contents.keys().map(String::as_str));
        let outlines = self.map_of(&contents)?.outlines(&paths, &self.blobs)?;
        let mut missing = Vec::new();
        for anchor in anchors {
            let outline = outlines.get(&anchor.file);
            if versions[&anchor.file].and_then(|version| set_state(anchor, version, outline)).is_none() {
                missing.push(anchor);
            }
        }
        Ok(missing)
    }

    /// Gives missing anchors the names that their code has now, where the changes tell.
    fn trace(&self, missing: &mut [&mut Anchor], changes: &[Change]) -> Result<()> {
        if missing.is_empty() || changes.is_empty() {
            return Ok(());
        }
        let side = |pick: fn(&Change) -> Option<Version>| {
            BTreeMap::from_iter(
                changes.iter().map(|change| (change.path.to_string(), pick(change).and_then(content_of))),
            )
        };
        let (mut before, mut after) = (side(|change| change.before), side(|change| change.after));
        let mut touches = Vec::from_iter(changes.iter().map(touch));
        // Code may have left in an earlier edit than the one that brings it back.
        for anchor in missing.iter().filter(|anchor| anchor.state == CodeState::Gone) {
            let seen = anchor.marks.as_ref().and_then(|marks| marks.seen.parse::<ObjectId>().ok());
            let Some(seen) = seen.filter(|id| self.reader.blob(*id).is_ok()) else { continue };
            let now = self.find(&anchor.file)?;
            let is_new = before.insert(anchor.file.clone(), seen.as_bytes().try_into().ok()).is_none();
            after.insert(anchor.file.clone(), now.and_then(content_of));
            let left = evidence::Touch {
                path: anchor.file.clone(),
                before: Some(super::mining::version(seen)),
                after: None,
                is_code: false,
            };
            touches.extend((is_new && now.is_none()).then_some(left));
        }
        let compared = Comparison::new(self.map_of(&before)?, self.map_of(&after)?, &self.blobs)?;
        let mut files = BTreeMap::from_iter(evidence::moves(&touches));
        files.extend(compared.paths().filter_map(|[old, new]| Some((old?.to_owned(), new?.to_owned()))));
        let symbols = compared.symbols().filter(|symbol| symbol.head.is_some());
        let symbols: HashMap<_, _> = symbols
            .filter_map(|symbol| {
                Some((
                    (symbol.base_path?, symbol.base_name.unwrap_or(symbol.name.clone())),
                    (symbol.path, symbol.name),
                ))
            })
            .collect();
        for anchor in missing {
            let (file, symbol) = match &anchor.symbol {
                Some(symbol) => symbols.get(&(anchor.file.clone(), symbol.clone())).cloned().unzip(),
                None => {
                    (files.get(&anchor.file).cloned().or_else(|| moved_folder(&anchor.file, &files)), None)
                }
            };
            if let Some(file) = file {
                let first = anchor.was.take().unwrap_or_else(|| anchor.name());
                (anchor.file, anchor.symbol, anchor.state) = (file, symbol, CodeState::Gone);
                anchor.was = Some(first).filter(|first| *first != anchor.name());
            }
        }
        Ok(())
    }
}

/// `None` if the file lacks the symbol. A folder counts as unchanged for as long as it is there.
fn set_state(anchor: &mut Anchor, version: Version, outline: Option<&Outline>) -> Option<()> {
    let code = match &anchor.symbol {
        Some(symbol) => Some(outline?.symbols.get(symbol)?.code),
        None => outline.map(|outline| outline.code),
    };
    let id = version.id.to_string();
    let marks = anchor.marks.get_or_insert_with(|| Marks { noted: id.clone(), code, seen: id.clone() });
    let is_same = version.is_folder() || marks.noted == id || (code.is_some() && marks.code == code);
    if !version.is_folder() {
        marks.seen = id;
    }
    anchor.state = if is_same { CodeState::Unchanged } else { CodeState::Changed };
    Some(())
}

/// Where most of a folder's files went, each keeping its path within it.
fn moved_folder(folder: &str, files: &BTreeMap<String, String>) -> Option<String> {
    let (mut votes, mut all) = (BTreeMap::<&str, usize>::new(), 0);
    for (rest, new) in files
        .iter()
        .filter_map(|(old, new)| Some((old.strip_prefix(folder).filter(|rest| rest.starts_with('/'))?, new)))
    {
        all += 1;
        new.strip_suffix(rest).into_iter().for_each(|target| *votes.entry(target).or_default() += 1);
    }
    votes.into_iter().find(|(_, count)| count * 2 > all).map(|(target, _)| target.to_owned())
}
