//! A range as steps: those of its code, and one for each purpose that its other files have.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use shadowlens_api::changed_files::Purpose;
use shadowlens_api::lens::{Lens, Step, StepKind};
use shadowlens_api::links::ChangedGroups;
use shadowlens_codemap::{Story, StoryFile};
use shadowlens_history::Version;

use shadowlens_inspect::is_tooling;

use super::files::{ChangedFile, Purposes};
use crate::code::Span;
use crate::failure::Result;

pub struct WholeStory {
    pub lens: Lens,
    pub groups: ChangedGroups,
    /// For each step.
    pub files: Vec<Vec<ChangedFile>>,
}

/// How steps are dealt out. Their ids, and those of cards, go by it.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// What matters most comes first.
    Ranked,
    /// Foundations first, one step for all that is no code, and no Lens unless code changed.
    AsReleased,
}

/// The versions, before and after, of the paths that no step has yet.
type Unclaimed = BTreeMap<String, [Option<Version>; 2]>;

/// `None` if nothing changed.
pub fn of(span: &Span<'_>, layout: Layout) -> Result<Option<WholeStory>> {
    let changes = span.blobs.with(|reader| reader.changes(span.trees().0, Some(span.head.tree)))?;
    let mut unclaimed = Unclaimed::from_iter(
        changes.iter().map(|change| (change.path.to_string(), [change.before, change.after])),
    );
    let comparison = span.compare()?;
    let purposes = Purposes::of(span, &unclaimed)?;
    let story = match layout {
        Layout::Ranked => Some(comparison.ranked_story(&|path| purposes.is_set_aside(path))),
        Layout::AsReleased => comparison.story(),
    };
    let Some(Story { mut lens, files, mut groups }) = story else { return Ok(None) };
    let files = files
        .into_iter()
        .map(|step| Vec::from_iter(step.into_iter().map(|file| claim(&mut unclaimed, file))));
    let mut steps = Vec::from_iter(std::mem::take(&mut lens.steps).into_iter().zip(files));
    unclaimed.retain(|_, sides| sides.iter().any(Option::is_some));
    let others = unclaimed
        .into_iter()
        .map(|(path, sides)| ChangedFile::new(sides.map(|side| Some((path.clone(), side?)))));
    let mut others = Vec::from_iter(others);
    if layout == Layout::Ranked {
        join_moves(&mut others);
        add_by_purpose(span, &purposes, others, &mut steps)?;
        steps.sort_by_cached_key(|(step, files)| {
            (place(step), Reverse(files.iter().map(|file| file.importance.pow(2)).sum::<usize>()))
        });
    } else if !others.is_empty() {
        steps.push((Step { kind: Some(StepKind::Other), ..Step::default() }, others));
        steps.sort_by_key(|(step, _)| step.kind);
    }

    let mut new_ids = HashMap::new();
    for ((step, files), number) in steps.iter_mut().zip(1..) {
        step.files = files.iter().map(|file| file.path().to_owned()).collect();
        new_ids.insert(std::mem::replace(&mut step.id, format!("c{number}")), number);
    }
    for links in groups.areas.iter_mut().chain(&mut groups.packages) {
        let mut numbers = Vec::from_iter(links.steps.iter().filter_map(|id| new_ids.get(id)));
        numbers.sort();
        links.steps = numbers.into_iter().map(|number| format!("c{number}")).collect();
    }
    let files;
    (lens.steps, files) = steps.into_iter().unzip();
    Ok((!lens.steps.is_empty()).then_some(WholeStory { lens, groups, files }))
}

fn claim(unclaimed: &mut Unclaimed, StoryFile { paths, importance, top_level }: StoryFile) -> ChangedFile {
    let sides = [0, 1].map(|side| {
        let path = paths[side].clone()?;
        let version = unclaimed.get_mut(&path)?[side].take()?;
        Some((path, version))
    });
    let file = ChangedFile::new(sides);
    let is_beside_product = is_tooling(file.path()) || file.path().split('/').any(|name| name == "examples");
    ChangedFile { importance: if is_beside_product { importance / 8 } else { importance }, top_level, ..file }
}

/// A file that went and one that came with the same bytes are one that moved. Empty files are all alike.
fn join_moves(files: &mut Vec<ChangedFile>) {
    let empty = shadowlens_history::ObjectId::from(shadowlens_history::blob_id(&[]));
    let mut gone = HashMap::<_, Vec<_>>::new();
    for (at, file) in files.iter().enumerate().rev() {
        if let [Some((_, version)), None] = &file.sides {
            gone.entry(version.id).or_default().extend((version.id != empty).then_some(at));
        }
    }
    for at in 0..files.len() {
        if let [None, Some((_, version))] = &files[at].sides
            && let Some(old) = gone.get_mut(&version.id).and_then(Vec::pop)
        {
            files[at].sides[0] = files[old].sides[0].take();
        }
    }
    files.retain(|file| file.sides.iter().any(Option::is_some));
}

/// The data of tests joins their step.
fn add_by_purpose(
    span: &Span<'_>,
    purposes: &Purposes,
    mut files: Vec<ChangedFile>,
    steps: &mut Vec<(Step, Vec<ChangedFile>)>,
) -> Result<()> {
    purposes.weigh(span, &mut files)?;
    files.sort_by_key(|file| Reverse(file.importance));
    for file in files {
        let kind = Some(if file.purpose.is_some() { StepKind::Other } else { StepKind::Tests });
        match steps.iter_mut().find(|(step, _)| step.kind == kind && step.purpose == file.purpose) {
            Some((_, own)) => own.push(file),
            None => steps.push((Step { kind, purpose: file.purpose, ..Step::default() }, vec![file])),
        }
    }
    Ok(())
}

/// What can change how the product behaves comes first, whatever its kind.
fn place(step: &Step) -> (u8, Option<Purpose>) {
    match (step.kind, step.purpose) {
        (Some(StepKind::Moves), _) => (1, None),
        (Some(StepKind::Tests), _) => (2, None),
        (_, Some(purpose)) if purpose >= Purpose::Docs => (3, step.purpose),
        (Some(StepKind::Comments), _) => (4, None),
        (Some(StepKind::Spacing), _) => (5, None),
        _ => (0, None),
    }
}
