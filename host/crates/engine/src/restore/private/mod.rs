//! Private copies of the secrets and small config files that snapshots leave out.
//!
//! Invariant: their content goes nowhere but back into the project, by routes that no guest can be granted and that
//! the page does not relay.

mod claim;
mod keeping;
mod on_disk;
mod restoring;
mod store;

pub use keeping::PrivateCopies;
use shadowlens_api::private::{ClaimPrivate, ListPrivate, RestorePrivate, UndoPrivate};

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<ListPrivate>(|project, _| project.feature::<PrivateCopies>().list(project));
    routes.on::<ClaimPrivate>(claim::claim);
    routes.on::<RestorePrivate>(restoring::restore);
    routes.on::<UndoPrivate>(restoring::undo);
}
