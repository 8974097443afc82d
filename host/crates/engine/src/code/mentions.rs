//! The text files among which mentions are searched.

use std::sync::{Arc, Mutex};

use shadowlens_api::breaks::BreakFacts;
use shadowlens_api::map::{Context, ContextQuery};
use shadowlens_codemap::{Comparison, Disk, Edit, Error, Page, Sources, Texts};
use shadowlens_history::{Filter, Location, ObjectId, Reader};

use super::present::Present;
use super::sources::content_of;
use super::span::Span;
use crate::failure::Result;
use crate::lock::lock;
use crate::project::{Feature, Forget, Project};

/// Those of the tree that was last searched. The next tree's are made from them.
#[derive(Default)]
pub struct LastTexts(Mutex<Option<(ObjectId, Arc<Texts>)>>);

impl Feature for LastTexts {
    fn forget(&self, _: Forget) -> Result<()> {
        *lock(&self.0) = None;
        Ok(())
    }
}

impl LastTexts {
    pub fn of_tree(&self, tree: ObjectId, reader: &Reader) -> Result<Arc<Texts>> {
        // They are taken out, so that they change in place unless a search still reads them.
        let mut kept = lock(&self.0);
        let last = kept.take();
        // The last tree is gone if the history was replaced.
        let from_last =
            last.and_then(|(known, texts)| Some((texts, reader.changes(Some(known), Some(tree)).ok()?)));
        let (mut texts, changes) = match from_last {
            Some(from_last) => from_last,
            None => (Arc::default(), reader.changes(None, Some(tree))?),
        };
        let edits = changes
            .into_iter()
            .map(|change| Edit { path: change.path.to_string(), content: change.after.and_then(content_of) });
        let edits = Vec::from_iter(edits);
        if !edits.is_empty() {
            Arc::make_mut(&mut texts).update(&edits);
        }
        *kept = Some((tree, texts.clone()));
        Ok(texts)
    }
}

/// Adds each target's mentions, and whether it is an entry point.
pub fn add_unbound(
    project: &Project,
    present: &Present,
    (asked, disk, page): (&ContextQuery, &Disk<'_>, Page),
    context: &mut Context,
) -> Result<()> {
    let texts = match present.snapshot.as_ref().filter(|_| present.root == project.root()) {
        Some(snapshot) => project.feature::<LastTexts>().of_tree(snapshot.tree, &project.reader()?)?,
        None => Arc::new(Texts::on_disk(Filter::load(&Location::in_project(&present.root))?.stored_files()?)),
    };
    let (sources, root) = (&*present.sources, &present.root);
    let read = |path: &str, content| match content {
        Some(content) => sources.read(content),
        None => shadowlens_codemap::read_source(&root.join(path)).map_err(|cause| {
            Error::Unreadable(format!("Cannot read {path:?}: {cause}. Check its permissions."))
        }),
    };
    Ok(present.query(page).add_unbound(context, (asked, disk), &texts, &read)?)
}

/// Adds the text that still names what the span removed.
pub fn add_to_breaks(span: &Span<'_>, comparison: &Comparison, facts: &mut BreakFacts) -> Result<()> {
    if comparison.has_lost_names() {
        let blobs = &span.blobs;
        let texts =
            blobs.with(|reader| span.project.feature::<LastTexts>().of_tree(span.head.tree, reader))?;
        let read =
            |_: &str, content: Option<_>| content.map_or(Ok(Vec::new()), |content| blobs.read(content));
        comparison.add_mentions(facts, &texts, &read)?;
    }
    Ok(())
}
