//! The commits of the project's own git that lead up to the first snapshot, and a trail through them.

use std::time::{Duration, Instant};

use shadowlens_api::lens::Change;
use shadowlens_history::{Filter, OwnCommits, Reader, Snapshot, Step};

use super::trail::{Found, Trail};
use crate::code::Blobs;
use crate::failure::Result;
use crate::project::Project;

const PATIENCE: Duration = Duration::from_secs(20);
/// For a name that nothing has had so far, and that is most likely misspelt.
const PATIENCE_WITHOUT_A_FIND: Duration = Duration::from_secs(4);

pub struct BeforeTracking {
    own: OwnCommits,
    /// It reads the commits and the snapshots.
    pub reader: Reader,
    pub filter: Filter,
    /// What was checked out at the first snapshot.
    pub last: Snapshot,
}

/// Why a walk ended before the history did.
#[derive(Debug, thiserror::Error)]
pub enum Unfinished {
    #[error("The clone is shallow, and begins at commit {0:.8}. `git fetch --unshallow` brings the rest.")]
    Shallow(String),
    #[error("Commit {0:.8} and older ones were not read, since that took too long.")]
    Slow(String),
}

impl BeforeTracking {
    /// `None` if no commit came before `first`.
    pub fn open(project: &Project, history: &Reader, first: &Snapshot) -> Result<Option<Self>> {
        let Some((own, head)) = OwnCommits::at_head(project.root())? else { return Ok(None) };
        let noted = first
            .note
            .checkout
            .as_ref()
            .map(|checkout| checkout.commit.as_deref().map(|hash| own.commit(hash)));
        let commit = match noted {
            Some(None) => None,
            Some(Some(Ok(commit))) => Some(commit),
            // An older history noted no commit, and one that was rebased away may be gone.
            _ => {
                let (commits, _) = own.reader();
                let mut line = commits.ancestry(commits.snapshot(head)?).map_while(|read| read.ok());
                line.find(|commit| commit.time < first.time).map(|commit| commit.id)
            }
        };
        let Some(last) = commit.map(|commit| own.snapshot(commit)).transpose()?.flatten() else {
            return Ok(None);
        };
        let (reader, filter) = (own.reader().0.with_objects_of(history), Filter::load(&project.location())?);
        Ok(Some(Self { own, reader, filter, last }))
    }

    /// Those that have the project's folder. It fails where a shallow clone begins.
    pub fn parents(&self, commit: &Snapshot) -> Result<std::result::Result<Vec<Snapshot>, Unfinished>> {
        let ids = self.own.parents(commit.id)?;
        if ids.is_empty() && commit.parent.is_some() {
            return Ok(Err(Unfinished::Shallow(commit.id.to_string())));
        }
        let parents = ids.into_iter().filter_map(|id| self.own.snapshot(id).transpose());
        Ok(Ok(parents.collect::<shadowlens_history::Result<_>>()?))
    }

    /// Follows a trail from the first snapshot back. `visit` is given each commit, after that snapshot itself, with
    /// what changed there, and says whether to go on. As in `git log`, a merge leads to a parent that had it the same.
    pub fn follow(
        &self,
        from: &Trail<'_>,
        first: &Snapshot,
        visit: &mut dyn FnMut(&Snapshot, Option<Found>) -> bool,
    ) -> Result<Option<Unfinished>> {
        let (blobs, began) = (Blobs::new(self.reader.clone()), Instant::now());
        let mut trail = Trail {
            file: from.file.clone(),
            symbol: from.symbol.clone(),
            reader: &self.reader,
            blobs: &blobs,
        };
        let (mut commit, mut parents) = (first.clone(), vec![self.last.clone()]);
        loop {
            let (parent, mut found) = self.step(&mut trail, &commit, parents)?;
            let is_origin = found.as_ref().is_some_and(|found| {
                found.change == Change::Added && trail.file.as_ref() == Some(&found.file)
            });
            if let Some(secret) = found.as_mut().filter(|found| self.filter.keeps_back(&found.file)) {
                secret.diff.clear();
            }
            if commit.id == first.id {
                found = found.filter(|found| {
                    !self.filter.keeps_back(&found.file) && !self.is_committed(first, &found.file)
                });
            }
            let goes_on = visit(&commit, found) && !is_origin;
            let Some(parent) = parent.filter(|_| goes_on) else { return Ok(None) };
            if began.elapsed() > if trail.file.is_some() { PATIENCE } else { PATIENCE_WITHOUT_A_FIND } {
                return Ok(Some(Unfinished::Slow(parent.id.to_string())));
            }
            parents = match self.parents(&parent)? {
                Ok(parents) => parents,
                Err(shallow) => return Ok(Some(shallow)),
            };
            commit = parent;
        }
    }

    fn step(
        &self,
        trail: &mut Trail<'_>,
        commit: &Snapshot,
        parents: Vec<Snapshot>,
    ) -> Result<(Option<Snapshot>, Option<Found>)> {
        let from =
            |base: Option<&Snapshot>| Step { snapshot: commit.clone(), in_head: true, base: base.cloned() };
        for parent in parents.iter().filter(|_| parents.len() > 1) {
            if trail.clone().step(&from(Some(parent)))?.is_none() {
                return Ok((Some(parent.clone()), None));
            }
        }
        let found = trail.step(&from(parents.first()))?;
        Ok((parents.into_iter().next(), found))
    }

    /// Git may have changed its line ends on the way to the disk.
    fn is_committed(&self, first: &Snapshot, path: &str) -> bool {
        let text = |tree| {
            let content = self.reader.blob(self.reader.file(tree, path.as_bytes()).ok()??.id).ok()?;
            Some(Vec::from_iter(content.into_iter().filter(|byte| *byte != b'\r')))
        };
        text(first.tree).is_some_and(|saved| Some(saved) == text(self.last.tree))
    }
}
