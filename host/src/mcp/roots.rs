//! Asks a client which folders it has open, since an editor may start the server in none of them.

// The protocol's newest revision deprecates roots, and has nothing in their place yet that editors offer.
#![allow(deprecated)]

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use shadowlens_home::paths::{self, Place, StartFolder};
use tokio::sync::Mutex;
use url::Url;

use crate::tools::Tools;

const PATIENCE: Duration = Duration::from_secs(5);
const QUESTION: &str = "roots";
/// From this revision on, a server asks by answering a call with its question.
const FIRST_REVISION_WITHOUT_REQUESTS: &str = "2026-07-28";

pub struct Roots {
    started_in: StartFolder,
    is_outdated: AtomicBool,
    /// Makes other calls wait for the answer.
    asking: Mutex<()>,
}

impl Roots {
    pub fn new() -> Self {
        Self {
            started_in: StartFolder::from_env(),
            is_outdated: AtomicBool::new(true),
            asking: Mutex::new(()),
        }
    }

    pub fn have_changed(&self) {
        self.is_outdated.store(true, Ordering::SeqCst);
    }

    /// Brings the start folder up to date, or returns the question that the client must answer first.
    pub async fn follow(
        &self,
        tools: &Tools,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<InputRequiredResult> {
        let offers_roots = context.client_capabilities().is_some_and(|offered| offered.roots.is_some());
        if !offers_roots || (self.started_in.is_named && !self.started_in.is_placeholder()) {
            return None;
        }
        let _asking = self.asking.lock().await;
        if !self.is_outdated.swap(false, Ordering::SeqCst) {
            return None;
        }
        let revision = context.protocol_version();
        let listed = if revision.is_none_or(|revision| revision.as_str() < FIRST_REVISION_WITHOUT_REQUESTS) {
            tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok().and_then(Result::ok)
        } else if call.input_responses.is_some() || call.request_state.is_some() {
            let answer = call.input_responses.as_ref().and_then(|answers| answers.get(QUESTION));
            answer.and_then(|answer| serde_json::from_value(answer.clone()).ok())
        } else {
            self.have_changed();
            let questions = [(QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))];
            return Some(InputRequiredResult::new(Some(questions.into()), Some(QUESTION.to_owned())));
        };
        match listed {
            Some(listed) => tools.work_in(self.chosen(&listed)),
            None => tracing::warn!("The client did not list its roots, so the start folder stays as it is."),
        }
        None
    }

    /// The working folder, unless it lies outside all that is open.
    fn chosen(&self, listed: &ListRootsResult) -> PathBuf {
        let folders = listed.roots.iter().filter_map(|root| {
            Url::parse(&root.uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
        });
        let folders = Vec::from_iter(folders.filter(|folder| folder.is_dir()));
        let started_in = Place::of(&self.started_in.path);
        match folders.first() {
            Some(first) if !folders.iter().any(|folder| Place::of(folder).holds(&started_in)) => {
                paths::real(first)
            }
            _ => self.started_in.path.clone(),
        }
    }
}
