//! Which versions of which files the person has looked at, and the range that leads from those to today.
//!
//! A mark names a snapshot and no content, so a purge leaves nothing here to remove.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use shadowlens_api::browsing::{GetUnseen, GetViewed, MarkViewed, Marking, Unseen, Viewed};
use shadowlens_api::lens::Range;
use shadowlens_api::route::Nothing;
use shadowlens_history::{Content, Reader, Snapshot};
use shadowlens_home::Home;
use shadowlens_home::files::Stored;
use shadowlens_home::projects::Listing;

use super::ledger::Ledger;
use crate::failure::Result;
use crate::project::{Feature, Forget, Project, paths};
use crate::server::Routes;

const VERSIONS_PER_FILE: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Marks {
    changes: u64,
    /// The base of the range in which the first mark was set. It stands in for files without one.
    first_base: Option<String>,
    /// For each path, the snapshots whose version of it was viewed, oldest first.
    files: BTreeMap<String, Vec<String>>,
}

impl Stored for Marks {
    const VERSION: u32 = 1;
}

pub struct ViewedMarks(Ledger<Marks>);

impl ViewedMarks {
    pub fn new(home: &Home, project: &Listing) -> Self {
        Self(Ledger::new(home, "viewed", project))
    }
}

impl Feature for ViewedMarks {
    fn revision(&self) -> Option<String> {
        Some(self.0.read().ok()?.changes.to_string())
    }

    fn forget(&self, what: Forget) -> Result<()> {
        if what == Forget::History { self.0.erase() } else { Ok(()) }
    }
}

pub fn routes(routes: &mut Routes) {
    routes.on::<GetViewed>(viewed);
    routes.on::<MarkViewed>(mark);
    routes.on::<GetUnseen>(|project, _| unseen(project));
}

/// Many marks name the same snapshot.
struct Snapshots<'a> {
    reader: &'a Reader,
    known: HashMap<String, Option<Snapshot>>,
}

impl<'a> Snapshots<'a> {
    fn new(reader: &'a Reader) -> Self {
        Self { reader, known: HashMap::new() }
    }

    fn get(&mut self, hash: &str) -> Option<&Snapshot> {
        let reader = self.reader;
        self.known.entry(hash.to_owned()).or_insert_with(|| reader.resolve(hash).ok()).as_ref()
    }

    fn have_same(&mut self, hash: &str, head: &Snapshot, path: &str) -> bool {
        let reader = self.reader;
        let version = |snapshot: &Snapshot| reader.file(snapshot.tree, path.as_bytes()).ok();
        self.get(hash).and_then(version).is_some_and(|marked| Some(marked) == version(head))
    }
}

fn ends(reader: &Reader, range: &Range) -> Result<(Option<Snapshot>, Snapshot)> {
    Ok((range.base.as_deref().map(|hash| reader.resolve(hash)).transpose()?, reader.resolve(&range.head)?))
}

/// The files of a range: those that are viewed, and the others.
pub fn split(project: &Project, reader: &Reader, range: &Range) -> Result<(Vec<String>, Vec<String>)> {
    let (marks, (base, head)) = (project.feature::<ViewedMarks>().0.read()?, ends(reader, range)?);
    let (changes, mut snapshots) =
        (reader.changes(base.map(|base| base.tree), Some(head.tree))?, Snapshots::new(reader));
    Ok(changes.iter().map(|change| change.path.to_string()).partition(|path| {
        marks.files.get(path).into_iter().flatten().any(|hash| snapshots.have_same(hash, &head, path))
    }))
}

fn viewed(project: &Project, range: Range) -> Result<Viewed> {
    let reader = project.reader()?;
    let (base, head) = ends(&reader, &range)?;
    let lens_base = base.map(|base| project.credited_base(&reader, &base, &head)).transpose()?;
    Ok(Viewed {
        paths: split(project, &reader, &range)?.0,
        lens_base: lens_base.map(|base| base.id.to_string()),
    })
}

fn mark(project: &Project, asked: Marking) -> Result<Nothing> {
    let (reader, paths) = (project.reader()?, paths::all_inside(project.root(), &asked.paths)?);
    let (base, head) = ends(&reader, &asked.range)?;
    let (base, ledger) = (base.unwrap_or_else(|| head.clone()), &project.feature::<ViewedMarks>().0);
    if asked.viewed {
        let mut writer = project.writer();
        writer.history().keep(&head)?;
        if ledger.read()?.first_base.is_none() {
            writer.history().keep(&base)?;
        }
    }
    let mut snapshots = Snapshots::new(&reader);
    ledger.change(|marks| {
        for path in paths {
            let mut viewed = marks.files.remove(&path).unwrap_or_default();
            viewed.retain(|hash| !snapshots.have_same(hash, &head, &path));
            if asked.viewed {
                marks.first_base.get_or_insert_with(|| base.id.to_string());
                viewed.push(head.id.to_string());
                // Looking at an older version does not make a newer one unseen.
                viewed.sort_by_key(|hash| snapshots.get(hash).map(|snapshot| snapshot.time));
                viewed.drain(..viewed.len().saturating_sub(VERSIONS_PER_FILE));
            }
            marks.files.extend((!viewed.is_empty()).then_some((path, viewed)));
        }
        marks.changes += 1;
        Ok(Nothing {})
    })
}

fn unseen(project: &Project) -> Result<Unseen> {
    let marks = project.feature::<ViewedMarks>().0.read()?;
    let Some(first_base) = &marks.first_base else { return Ok(Unseen { range: None }) };
    let view = project.view()?;
    let (reader, now) = (&view.reader, view.latest());
    let (start, mut snapshots) = (reader.resolve(first_base)?, Snapshots::new(reader));
    let mut last_viewed = BTreeMap::new();
    for (path, viewed) in &marks.files {
        // A restore may have brought back a version that was viewed earlier.
        let current = viewed.iter().find(|hash| snapshots.have_same(hash, now, path));
        let marked = current.or(viewed.last()).and_then(|hash| snapshots.get(hash));
        if let Some(snapshot) = marked.filter(|snapshot| snapshot.time >= start.time) {
            let version = reader.file(snapshot.tree, path.as_bytes())?;
            last_viewed.insert(path.clone().into_bytes(), version.map(Content::Stored));
        }
    }
    let base = project.writer().history().lay_over(&start, last_viewed, &start)?;
    Ok(Unseen { range: Some(Range { base: Some(base.id.to_string()), head: now.id.to_string() }) })
}
