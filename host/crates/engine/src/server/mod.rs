//! Listening, the token, dispatch and errors: one server for the daemon, `check` and `lens --git`.

mod daemon;
mod dispatch;
mod http;

pub use daemon::run_daemon;
pub use dispatch::{Call, Engine, Routes};
pub use http::serve_until_exit;
use shadowlens_api::projects::{GetProgress, Health, ListProjects, Projects, Stop, Track, Untrack};
use shadowlens_api::route::Nothing;

/// Those about the engine itself.
pub fn routes(routes: &mut Routes) {
    routes.on_call::<Health>(|_, _| Ok(Nothing {}));
    routes.on_call::<ListProjects>(|call, _| {
        Ok(Projects { projects: call.projects().all().iter().map(|project| project.status()).collect() })
    });
    routes.on_call::<GetProgress>(|_, _| Ok(crate::project::progress::jobs()));
    routes.on_call::<Track>(|call, folder| call.projects().track(&folder));
    routes.on_call::<Untrack>(|call, folder| call.projects().untrack(&folder.repo_path, folder.delete));
    routes.on_call::<Stop>(|call, _| {
        call.engine.stop.notify_one();
        Ok(Nothing {})
    });
}
