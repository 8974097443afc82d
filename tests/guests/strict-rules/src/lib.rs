//! A `check_rules` that takes any rules file to forbid every link, from the same facts as the real one.
#![cfg(target_arch = "wasm32")]

use serde_json::{Value, json};
use shadowlens::tools::app;

wit_bindgen::generate!({ path: "../../../wit", world: "tools" });
export!(StrictRules);

struct StrictRules;

impl Guest for StrictRules {
    fn list_tools() -> String {
        json!([{ "name": "check_rules", "description": "Names all links", "inputSchema": { "type": "object" }, "needs": ["app.rules.links"] }]).to_string()
    }

    fn instructions(_: Vec<String>) -> String {
        String::new()
    }

    fn call(context: &Context, _: String, _: String) -> Result<Answer, String> {
        let request = app::Request {
            method: app::Method::Post,
            route: "/rules/links".into(),
            query: Vec::new(),
            body: None,
        };
        let reply = app::send(&app::Recipient::Project(&context.projects()?[0]), &request)
            .map_err(|error| error.to_string())?;
        let page: Value = serde_json::from_slice(&reply.body).map_err(|error| error.to_string())?;
        let rule = json!({ "line": 1, "text": "nothing depends on anything", "form": "nothing", "from": [], "to": [], "because": null });
        let links = json!({ "items": [], "total": page["added"].as_array().map(Vec::len) });
        let report = json!({ "rules": null, "matches": [{ "rule": rule, "links": links, "gone": 0 }] });
        Ok(Answer { text: String::new(), structured: Some(report.to_string()) })
    }
}
