//! The map's summary, its areas, and the context of files and symbols.

use std::collections::BTreeSet;

use jiff::Timestamp;
use shadowlens_api::map::{ContextAnswer, ContextQuery, Gaps, MapAnswer, MapAsOf, MapQuery, Target};
use shadowlens_api::rules::RulesSource;
use shadowlens_api::{Both, Listed};
use shadowlens_codemap::{Disk, Page, is_mapped};
use shadowlens_history::{Snapshot, is_linked_worktree};

use super::present::{Present, present};
use super::rules_file;
use crate::failure::{Failure, Result};
use crate::project::{Project, skipped_file};

/// Keeps one request from taking the engine's memory. What is sensible is the guest's to say.
const MAX_TARGETS: usize = 1000;
const CHANGED_LISTED: usize = 20;

pub fn map(project: &Project, asked: MapQuery) -> Result<Both<MapAnswer, RulesSource>> {
    let (page, present) = (page(asked.limit, asked.offset), present(project, asked.start_folder.as_deref())?);
    let (query, map_as_of) = (present.query(page), as_of(project, &present)?);
    let first = MapAnswer {
        docs: Vec::new(),
        summary: asked.area.is_none().then(|| query.summary(&project.listing.name, &map_as_of.snapshot)),
        area: asked.area.as_ref().map(|area| query.area(area)),
        gaps: gaps(&present, page),
        map_as_of,
        rules: None,
        rules_failure: None,
    };
    Ok(Both { first, second: rules_file::on_disk(&present.root) })
}

pub fn context(project: &Project, asked: ContextQuery) -> Result<Both<ContextAnswer, RulesSource>> {
    answer(project, asked, Depth::Bound)
}

pub fn with_mentions(project: &Project, asked: ContextQuery) -> Result<Both<ContextAnswer, RulesSource>> {
    answer(project, asked, Depth::Mentioned)
}

/// How far to look for what reaches a target.
#[derive(PartialEq)]
enum Depth {
    Bound,
    Mentioned,
}

fn answer(
    project: &Project,
    mut asked: ContextQuery,
    depth: Depth,
) -> Result<Both<ContextAnswer, RulesSource>> {
    if asked.files.len() + asked.symbols.len() > MAX_TARGETS {
        return Err(Failure::bad_request(format!(
            "The engine takes at most {MAX_TARGETS} targets at once. Ask in parts."
        )));
    }
    let (page, present) = (page(asked.limit, asked.offset), present(project, asked.start_folder.as_deref())?);
    let root = present.root.to_string_lossy();
    let symbols_files = asked.symbols.iter_mut().filter_map(|symbol| symbol.file.as_mut());
    // The map knows the root in one spelling, and Windows has many.
    for file in asked.files.iter_mut().chain(symbols_files).filter(|file| !file.starts_with(&*root)) {
        if let Some(inside) = shadowlens_platform::strip_folder(file.as_ref(), &present.root) {
            *file = present.root.join(inside).to_string_lossy().into_owned();
        }
    }
    let exists = |path: &str| {
        let found = present.root.join(path).symlink_metadata().ok().filter(|_| !path.starts_with(".."))?;
        Some(found.is_dir())
    };
    let disk = Disk { root: &root, exists: &exists };
    let mut context = present.query(page).context(&asked, &disk)?;
    if depth == Depth::Mentioned {
        super::mentions::add_unbound(project, &present, (&asked, &disk, page), &mut context)?;
    }
    let files = context.targets.iter().filter_map(|target| match target {
        Target::Symbol(found) => Some(&found.symbol.file),
        Target::File(found) => Some(&found.file),
        _ => None,
    });
    let generated = BTreeSet::from_iter(files.filter(|file| present.map.is_generated_file(file)).cloned());
    let first = ContextAnswer {
        docs: Vec::new(),
        generated: generated.into_iter().collect(),
        context,
        map_as_of: as_of(project, &present)?,
        gaps: gaps(&present, page),
        rules: None,
        rules_failure: None,
    };
    Ok(Both { first, second: rules_file::on_disk(&present.root) })
}

fn page(limit: Option<u32>, offset: Option<u32>) -> Page {
    Page { limit: limit.map(|limit| limit as usize), offset: offset.unwrap_or(0) as usize }
}

/// Snapshots go on while a map is made.
pub fn as_of(project: &Project, present: &Present) -> Result<MapAsOf> {
    let mapped = present.snapshot.as_ref().ok_or(Failure::UnknownRoute)?;
    let time = Timestamp::from_second(mapped.time).unwrap_or_default();
    let (behind, changed_files) = match project.published().filter(|now| now.latest.tree != mapped.tree) {
        Some(now) => lag(&project.reader()?, mapped, &now.latest)?,
        None => Default::default(),
    };
    Ok(MapAsOf {
        snapshot: mapped.id.to_string(),
        time: time.display_with_offset(jiff::tz::Offset::UTC).to_string(),
        behind,
        changed_files,
    })
}

/// How many snapshots are newer than the mapped one, and in which files the newest differs.
fn lag(
    reader: &shadowlens_history::Reader,
    mapped: &Snapshot,
    newest: &Snapshot,
) -> Result<(u64, Listed<String>)> {
    let mut behind = 0;
    for entry in reader.timeline()? {
        let (snapshot, _) = entry?;
        if snapshot.id == mapped.id || snapshot.time < mapped.time {
            break;
        }
        behind += 1;
    }
    let changes = reader.changes(Some(mapped.tree), Some(newest.tree))?;
    Ok((behind, Listed::first(CHANGED_LISTED, changes.iter().map(|change| change.path.to_string()))))
}

/// With the sources and folders that the snapshot itself had to skip.
fn gaps(present: &Present, page: Page) -> Option<Gaps> {
    let hides_code = |path: &str| {
        let on_disk = present.root.join(path);
        is_mapped(path) || (on_disk.is_dir() && !is_linked_worktree(&on_disk))
    };
    let unsaved = present.skipped.iter().map(skipped_file).filter(|file| hides_code(&file.path));
    present.query(page).gaps(unsaved.collect())
}

#[cfg(test)]
mod tests {
    use shadowlens_history::{History, Kind, Limits, Line, Note, Reader, Scope};

    use super::*;

    #[test]
    fn snapshots_taken_since_the_map_are_counted_with_their_files() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let mut history = History::new(&shadowlens_history::Location::in_project(&root), Limits::default());
        history.create_store().unwrap();
        let [mapped, _, newest] = ["a.py", "b.py", "c.py"].map(|file| {
            std::fs::write(root.join(file), "x = 1\n").unwrap();
            let note = Note::new(Kind::Pending, "Pending edits");
            history.record(&Scope::Everything, &|_| {}, Line::Aside, &note).unwrap().latest
        });
        let (behind, changed) =
            lag(&Reader::open(&shadowlens_history::Location::in_project(&root)).unwrap(), &mapped, &newest)
                .unwrap();
        assert_eq!((behind, changed.items), (2, vec!["b.py".to_owned(), "c.py".to_owned()]));
    }
}
