//! A range as steps: those of its code, and one for the files that are no code.

use std::collections::BTreeMap;

use shadowlens_api::lens::{Lens, Step, StepKind};
use shadowlens_api::links::ChangedGroups;
use shadowlens_codemap::Story;
use shadowlens_history::FileSides;

use crate::code::Span;
use crate::failure::Result;

pub struct WholeStory {
    pub lens: Lens,
    pub groups: ChangedGroups,
    /// For each step.
    pub files: Vec<Vec<FileSides>>,
}

/// `None` if no code changed.
pub fn of(span: &Span<'_>) -> Result<Option<WholeStory>> {
    let Some(Story { mut lens, files, groups }) = span.compare()?.story() else { return Ok(None) };
    let changes = span.blobs.with(|reader| reader.changes(span.trees().0, Some(span.head.tree)))?;
    let mut unclaimed: BTreeMap<_, _> =
        changes.iter().map(|change| (change.path.to_string(), [change.before, change.after])).collect();
    let mut claim = |paths: [Option<String>; 2]| {
        [0, 1].map(|side| {
            let path = paths[side].clone()?;
            let version = unclaimed.get_mut(&path)?[side].take()?;
            Some((path, version))
        })
    };
    let mut files: Vec<Vec<_>> =
        files.into_iter().map(|step| step.into_iter().map(&mut claim).collect()).collect();
    unclaimed.retain(|_, sides| sides.iter().any(Option::is_some));
    if !unclaimed.is_empty() {
        let at = lens.steps.iter().take_while(|step| step.kind < Some(StepKind::Other)).count();
        let other = Step {
            kind: Some(StepKind::Other),
            files: unclaimed.keys().cloned().collect(),
            ..Step::default()
        };
        lens.steps.insert(at, other);
        let sides = unclaimed.into_iter().map(|(path, sides)| sides.map(|side| Some((path.clone(), side?))));
        files.insert(at, sides.collect());
        lens.steps.iter_mut().zip(1..).for_each(|(step, number)| step.id = format!("c{number}"));
    }
    Ok(Some(WholeStory { lens, groups, files }))
}
