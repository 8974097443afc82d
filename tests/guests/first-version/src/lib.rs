//! Uses every function of the first version of the world, so that any break of it fails a test.
#![cfg(target_arch = "wasm32")]

use serde_json::json;
use shadowlens::tools::{app, git};

wit_bindgen::generate!({ path: "tools.wit", world: "tools" });
export!(FirstVersion);

struct FirstVersion;

impl Guest for FirstVersion {
    fn list_tools() -> String {
        let needs = ["git.read", "app.session.active"];
        json!([{ "name": "survey", "description": "Uses everything", "inputSchema": { "type": "object" }, "needs": needs }]).to_string()
    }

    fn instructions(toolsets: Vec<String>) -> String {
        toolsets.join(",")
    }

    fn call(context: &Context, _: String, _: String) -> Result<Answer, String> {
        let project = &context.projects()?[0];
        let log = git::run(project, &["log".to_owned(), "--format=%s".to_owned()])
            .map_err(|error| error.to_string())?;
        let request = app::Request {
            method: app::Method::Get,
            route: "/session/active".into(),
            query: Vec::new(),
            body: None,
        };
        let active = app::send(&app::Recipient::Owner(project.owner()), &request)
            .map_err(|error| error.to_string())?;
        let facts = json!({
            "project": [project.name(), project.display_path(), project.is_at(&project.path()), project.holds_start_folder()],
            "start": [context.start_folder(), context.start_folder_is_named()],
            "caller": [context.client_name(), context.size_capped(), context.utc_offset(context.now())],
            "owners": context.owners().len(),
            "status": active.status,
        });
        Ok(Answer {
            text: String::from_utf8_lossy(&log.stdout).into_owned(),
            structured: Some(facts.to_string()),
        })
    }
}
