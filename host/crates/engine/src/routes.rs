//! What each route does. `docs/api.md` describes them.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use shadowlens_api::projects::{Folder, Projects};
use shadowlens_api::sessions::{ActiveSessions, EndSession, SessionEnded};
use tokio::sync::Notify;

use crate::failure::{Failure, Result};
use crate::http::{Call, refusal, success};
use crate::project::Project;
use crate::registry::Registry;

pub struct Engine {
    pub projects: Registry,
    pub stop: Notify,
}

pub fn answer(engine: &Engine, call: &Call) -> Result<Response> {
    let path = || call.input().map(|folder: Folder| folder.repo_path);
    let project = || -> Result<Arc<Project>> {
        engine.projects.find(&path()?).inspect(|project| project.note_activity())
    };
    let all = || engine.projects.all().into_iter();
    Ok(match (call.method.as_str(), call.route()) {
        ("GET", "/health") => success(()),
        ("GET", "/projects") => {
            success(Projects { projects: all().map(|project| project.status()).collect() })
        }
        ("GET", "/session/active") => success(ActiveSessions {
            sessions: all().filter_map(|project| project.active_session()).collect(),
        }),
        ("POST", "/session/start") => {
            success(project()?.writing().start_session(call.input()?, &call.caller)?)
        }
        ("POST", "/session/end") => {
            let EndSession { session_id } = call.input()?;
            match all().find(|project| project.open_session_id().as_ref() == Some(&session_id)) {
                Some(project) => success(project.writing().end_session(&session_id, &call.caller)?),
                None => success(SessionEnded::default()),
            }
        }
        ("POST", "/checkpoint") => match project()?.writing().checkpoint(call.input()?)? {
            Ok(saved) => success(saved),
            Err(nothing) => refusal(StatusCode::CONFLICT, "No changes to commit", nothing),
        },
        ("GET", "/map") => success(project()?.map(&call.input()?)?),
        ("POST", "/map/context") => success(project()?.context(&call.input()?)?),
        ("GET", "/lens") => success(project()?.lens(&call.input()?)?),
        ("POST", "/lens/words") => success(project()?.write_words(call.input()?)?),
        ("GET", "/changes") => success(project().and_then(|it| it.changes(&it.asked_span(&call.input()?)?))?),
        ("GET", "/history") => success(project()?.changelog(&call.input()?)?),
        ("POST", route) if route.contains("/rules/") => project()?.answer_rules(route, &call.input()?)?,
        ("POST", route) if route.contains("/memory/") => project()?.answer_memory(route, call)?,
        ("POST", "/admin/track") => success(engine.projects.track(&path()?)?),
        ("POST", "/admin/untrack") => {
            success(engine.projects.untrack(&path()?, call.input::<Folder>()?.delete)?)
        }
        ("POST", "/restore") => success(project()?.writing().restore(&call.input()?)?),
        ("POST", "/admin/snapshot") => success(project()?.writing().save_before(&call.input()?)?),
        ("POST", "/files") => success(project()?.files(call.input()?)?),
        ("POST", "/search") => success(project()?.search(call.input()?)?),
        ("POST", route) if route.contains("/pack/") => project()?.answer_pack(route, call)?,
        ("POST", "/admin/undo") => success(project()?.writing().undo(&call.input()?)?),
        ("POST", "/admin/purge") => success(project()?.writing().purge(&call.input()?)?),
        ("POST", "/admin/log") => success(project()?.log(&call.input()?)?),
        ("POST", "/admin/diff") => success(project()?.diff(&call.input()?)?),
        ("POST", "/admin/ranges") => success(project()?.named_ranges(&call.input()?)?),
        // An open page is no activity: it must not keep an idle session alive.
        ("POST", "/admin/pulse") => success(engine.projects.find(&path()?)?.pulse()?),
        ("POST", "/admin/stop") => {
            engine.stop.notify_one();
            success(())
        }
        _ => return Err(Failure::unknown_route()),
    })
}
