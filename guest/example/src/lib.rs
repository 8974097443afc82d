//! A component with one tool, `hotspots`: the files that changed in the most snapshots.
#![cfg(target_arch = "wasm32")]

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use shadowlens::tools::git::{self, RunError};

wit_bindgen::generate!({ path: "../../wit", world: "tools" });
export!(Hotspots);

const LISTED: usize = 10;

struct Hotspots;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    since: Option<String>,
}

impl Guest for Hotspots {
    fn list_tools() -> String {
        json!([{
            "name": "hotspots",
            "description": "List the current project's files that changed in the most snapshots.",
            "inputSchema": {
                "type": "object",
                "properties": { "since": { "type": "string", "description": "Default: 1 week ago" } },
            },
            "annotations": { "readOnlyHint": true },
            "toolset": "core",
            "needs": ["git.read"],
        }])
        .to_string()
    }

    fn instructions(_toolsets: Vec<String>) -> String {
        "Call hotspots to learn which files are being worked on.".to_owned()
    }

    fn call(context: &Context, _tool: String, arguments: String) -> Result<Answer, String> {
        let input: Input =
            serde_json::from_str(&arguments).map_err(|error| format!("Correct the arguments: {error}."))?;
        let projects = context.projects()?;
        let project = projects.iter().find(|project| project.holds_start_folder());
        let project =
            project.ok_or("The start folder is in no tracked project. Run `shadowlens track` there.")?;

        let since = format!("--since={}", input.since.as_deref().unwrap_or("1 week ago"));
        let args = ["log", &since, "--min-parents=1", "--format=", "--name-only", "-z"].map(str::to_owned);
        let log = git::run(project, &args).map_err(|error| match error {
            RunError::TimedOut(_) => "git took too long. Give a later `since`.".to_owned(),
            RunError::Denied(why) | RunError::NoHistory(why) | RunError::Failed(why) => why,
        })?;
        if log.exit_code != 0 || log.truncated {
            return Err(format!(
                "git gave no whole answer. Give a later `since`. {}",
                String::from_utf8_lossy(&log.stderr)
            ));
        }

        let names = String::from_utf8_lossy(&log.stdout);
        let mut counts = BTreeMap::<&str, u32>::new();
        names.split_terminator('\0').for_each(|file| *counts.entry(file).or_default() += 1);
        let mut files = Vec::from_iter(counts);
        files.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        // Quoted, so that a file's name cannot pass for a line of the answer.
        let lines: String =
            files.iter().take(LISTED).map(|(file, count)| format!("\n{count} {}", json!(file))).collect();
        Ok(Answer { text: format!("Files changed: {}. Most often:{lines}", files.len()), structured: None })
    }
}
