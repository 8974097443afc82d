//! Sessions, turns and checkpoints.

mod book;
mod checkpoint;
mod lifecycle;
pub mod turns;

pub use book::{Session, SessionBook};
pub use lifecycle::{open_session, read};
use shadowlens_api::sessions::{LeaveSession, ListSessions, OpenSession, SaveBeforeChange, SaveCheckpoint};
use shadowlens_api::turns::{ListTurns, RecordEvent};

use crate::server::Routes;

pub fn routes(routes: &mut Routes) {
    routes.on_call::<ListSessions>(|call, _| Ok(lifecycle::active(call.projects())));
    routes.on_call::<OpenSession>(|call, asked| {
        lifecycle::start(&mut call.project()?.writer(), asked, call.caller.as_deref())
    });
    routes.on_call::<LeaveSession>(|call, asked| {
        lifecycle::leave(call.projects(), &asked.session_id, call.caller.as_deref())
    });
    routes.on_call::<RecordEvent>(|call, event| turns::record(call.projects(), &event));
    routes.on::<ListTurns>(turns::list);
    routes.on::<SaveCheckpoint>(checkpoint::save);
    routes.on::<SaveBeforeChange>(checkpoint::save_before_change);
}
