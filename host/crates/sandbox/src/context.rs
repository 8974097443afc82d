//! The getters of a call's context and of its projects.

use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use shadowlens_history::STORE_DIR;
use shadowlens_home::paths::{self, MAX_PATH_BYTES, Place};
use shadowlens_home::projects::{Catalog, Owner, Project};
use shadowlens_home::worktrees::Worktree;
use wasmtime::Result;
use wasmtime::component::Resource;

use crate::Sandbox;
use crate::bindings::calls;
use crate::call::{CallState, Caller};

impl Sandbox {
    /// The projects that the policy lets a component see.
    pub fn visible_projects(&self) -> Result<Catalog, shadowlens_home::Error> {
        let mut catalog = match self.checkout.clone() {
            Some(listing) => {
                let project = Project { place: Place::of(listing.root()), listing, owner: Owner::Engine };
                Catalog { projects: vec![project], owners: vec![Owner::Engine] }
            }
            None => Catalog::load(&self.home)?,
        };
        if !self.policy.shows_every_project() {
            catalog.projects.retain(|project| self.policy.shows(&project.place));
            catalog.owners.retain(|owner| catalog.projects.iter().any(|project| project.owner == *owner));
        }
        Ok(catalog)
    }
}

impl CallState {
    /// Read once, so that a call sees one list throughout.
    pub fn catalog(&self) -> Result<&Catalog, String> {
        self.catalog.get_or_init(|| self.sandbox.visible_projects()).as_ref().map_err(ToString::to_string)
    }
}

impl From<Owner> for calls::Owner {
    fn from(owner: Owner) -> Self {
        match owner {
            Owner::Engine => Self::Engine,
            Owner::ShadowGit => Self::ShadowgitApp,
        }
    }
}

impl From<calls::Owner> for Owner {
    fn from(owner: calls::Owner) -> Self {
        match owner {
            calls::Owner::Engine => Self::Engine,
            calls::Owner::ShadowgitApp => Self::ShadowGit,
        }
    }
}

impl calls::Host for CallState {}

impl calls::HostContext for CallState {
    fn projects(&mut self, _: Resource<Caller>) -> Result<Result<Vec<Resource<Project>>, String>> {
        let projects = match self.catalog() {
            Ok(catalog) => catalog.projects.clone(),
            Err(message) => return Ok(Err(message)),
        };
        Ok(Ok(projects.into_iter().map(|project| self.table.push(project)).collect::<Result<_, _>>()?))
    }

    fn owners(&mut self, _: Resource<Caller>) -> Result<Vec<calls::Owner>> {
        Ok(self.catalog().iter().flat_map(|catalog| &catalog.owners).map(|owner| (*owner).into()).collect())
    }

    fn start_folder(&mut self, _: Resource<Caller>) -> Result<String> {
        Ok(paths::display(&self.sandbox.start_folder().path))
    }

    fn start_folder_is_named(&mut self, _: Resource<Caller>) -> Result<bool> {
        let Sandbox { policy, home, .. } = &*self.sandbox;
        let start_folder = self.sandbox.start_folder();
        // No other project may stand in for one that the policy hides.
        let start = Place::of(&start_folder.path);
        let is_in_project = || Catalog::load(home).is_ok_and(|all| all.around(&start).is_some());
        // Nor for a worktree or a copy, whose files look like its own.
        let is_lookalike = Worktree::around(&start_folder.path).is_some()
            || start_folder.path.ancestors().any(|folder| folder.join(STORE_DIR).exists());
        Ok(start_folder.is_named || is_lookalike || (!policy.shows_every_project() && is_in_project()))
    }

    fn client_name(&mut self, caller: Resource<Caller>) -> Result<String> {
        Ok(self.table.get(&caller)?.name.clone())
    }

    fn now(&mut self, _: Resource<Caller>) -> Result<i64> {
        Ok(Timestamp::now().as_millisecond())
    }

    fn utc_offset(&mut self, _: Resource<Caller>, at: i64) -> Result<i32> {
        Ok(Timestamp::from_millisecond(at).map_or(0, |at| TimeZone::system().to_offset(at).seconds()))
    }

    fn size_capped(&mut self, caller: Resource<Caller>) -> Result<bool> {
        Ok(self.table.get(&caller)?.size_capped)
    }

    fn holds(&mut self, _: Resource<Caller>, grant: String) -> Result<bool> {
        Ok(self.grants.check(&grant).is_ok())
    }

    /// A guest only ever borrows the context.
    fn drop(&mut self, _: Resource<Caller>) -> Result<()> {
        Ok(())
    }
}

impl calls::HostProject for CallState {
    fn name(&mut self, project: Resource<Project>) -> Result<String> {
        Ok(self.table.get(&project)?.listing.name.clone())
    }

    fn path(&mut self, project: Resource<Project>) -> Result<String> {
        Ok(self.table.get(&project)?.listing.path.clone())
    }

    fn display_path(&mut self, project: Resource<Project>) -> Result<String> {
        Ok(paths::display(self.table.get(&project)?.listing.root()))
    }

    fn owner(&mut self, project: Resource<Project>) -> Result<calls::Owner> {
        Ok(self.table.get(&project)?.owner.into())
    }

    fn is_at(&mut self, project: Resource<Project>, path: String) -> Result<bool> {
        let place = &self.table.get(&project)?.place;
        Ok(path.len() <= MAX_PATH_BYTES && *place == Place::of(&paths::expand_home(Path::new(&path))))
    }

    fn holds_start_folder(&mut self, project: Resource<Project>) -> Result<bool> {
        let place = &self.table.get(&project)?.place;
        let start = Place::of(&self.sandbox.start_folder().path);
        let Ok(catalog) = self.catalog() else { return Ok(false) };
        // A read-only server cannot track a worktree, and reads it through the project around it.
        let found = catalog
            .holding(&start)
            .or_else(|| catalog.around(&start).filter(|_| self.sandbox.policy.read_only));
        Ok(found.is_some_and(|deepest| deepest.place == *place))
    }

    fn drop(&mut self, project: Resource<Project>) -> Result<()> {
        self.table.delete(project)?;
        Ok(())
    }
}
