//! The way back. Restore, revert and undo each make a plan, and one function previews or applies it.

mod apply;
mod journal;
mod last_version;
mod named_paths;
mod plan;
mod private;
mod purge;
mod revert;
mod undo;

pub use journal::Journal;
pub use private::PrivateCopies;
use shadowlens_api::restore::{GetLastRestore, PurgePath, RestoreFiles, UndoRestore};
use shadowlens_api::revert::RevertChange;

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on::<RestoreFiles>(|project, asked| {
        let mut writer = project.writer();
        let plan = plan::restore(&mut writer, &asked)?;
        apply::carry_out(&mut writer, &plan, &asked)
    });
    routes.on::<UndoRestore>(|project, asked| {
        let mut writer = project.writer();
        apply::carry_out(&mut writer, &undo::plan(project, &asked)?, &asked)
    });
    routes.on::<GetLastRestore>(|project, _| undo::last_restore(project));
    private::routes(routes);
    routes.on::<RevertChange>(revert::revert);
    routes.on::<PurgePath>(purge::purge);
}
