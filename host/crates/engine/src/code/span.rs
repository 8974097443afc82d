//! Two snapshots, and what changed between them.

use std::sync::Arc;

use shadowlens_api::Listed;
use shadowlens_api::breaks::BreakFacts;
use shadowlens_api::lens::{Changes, Range};
use shadowlens_api::rules::RulesSource;
use shadowlens_codemap::Comparison;
use shadowlens_history::{ObjectId, Reader, Snapshot};

use super::breaks::break_facts;
use super::maps::{Maps, Trees};
use super::rules_file;
use super::sources::Blobs;
use crate::failure::Result;
use crate::project::{Origin, Project};

pub struct Span<'a> {
    pub project: &'a Project,
    /// `None` is the start of history.
    pub base: Option<Snapshot>,
    pub head: Snapshot,
    pub blobs: Blobs,
    /// The files of `base`, with what the project's own git brought since.
    base_tree: Option<ObjectId>,
}

impl<'a> Span<'a> {
    pub fn new(project: &'a Project, reader: Reader, base: Option<Snapshot>, head: Snapshot) -> Result<Self> {
        let credited = match (&base, &project.origin) {
            (Some(base), Origin::Tracked) => Some(project.credited_base(&reader, base, &head)?),
            _ => base.clone(),
        };
        Ok(Self { project, base, head, blobs: Blobs::new(reader), base_tree: credited.map(|base| base.tree) })
    }

    pub fn of_range(project: &'a Project, range: &Range) -> Result<Self> {
        if let Some(span) = Self::of_own_branch(project)? {
            return Ok(span);
        }
        let reader = project.reader()?;
        let base = range.base.as_deref().filter(|hash| !hash.is_empty());
        let (base, head) = (base.map(|hash| reader.resolve(hash)).transpose()?, reader.resolve(&range.head)?);
        Self::new(project, reader, base, head)
    }

    /// The only span of a project that is read from its own git.
    pub fn of_own_branch(project: &'a Project) -> Result<Option<Self>> {
        let Origin::Commits(branch) = &project.origin else { return Ok(None) };
        Ok(Some(Self::new(project, project.reader()?, branch.base.clone(), branch.head.clone())?))
    }

    pub fn range(&self) -> Range {
        Range { base: self.base.as_ref().map(|base| base.id.to_string()), head: self.head.id.to_string() }
    }

    pub fn trees(&self) -> Trees {
        (self.base_tree, self.head.tree)
    }

    pub fn compare(&self) -> Result<Arc<Comparison>> {
        self.project.feature::<Maps>().compare(self.trees(), &self.blobs)
    }

    pub fn rules(&self) -> Result<RulesSource> {
        rules_file::with_edit(self.project.root(), &self.blobs, self.trees())
    }

    pub fn changes(&self) -> Result<Changes> {
        self.changes_with(&break_facts(self)?)
    }

    pub fn changes_with(&self, BreakFacts { breaks, .. }: &BreakFacts) -> Result<Changes> {
        // A summary does not show possible uses.
        let summaries = breaks.items.iter().map(|found| &found.summary);
        let items =
            Vec::from_iter(summaries.filter(|found| found.dependents.total + found.tests.total > 0).cloned());
        let total = breaks.total - (breaks.items.len() - items.len()) as u64;
        Ok(Changes { breaks: Listed { items, total }, rules: self.rules()? })
    }
}
