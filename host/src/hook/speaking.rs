//! At a stop: has the component judge the turn, and passes on what it has to say.

use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shadowlens_api::turns::{Event, STOP_MESSAGE_OPENING};
use shadowlens_home::Home;

use super::delivery;
use super::payload::Client;
use crate::cli::Serving;
use crate::judge::Judge;

pub fn stop(home: Home, serving: &Serving, client: Client, event: Event, deadline: Instant) -> Result<()> {
    let (folder, delivering) = (event.folder.clone(), home.clone());
    let recorded = std::thread::spawn(move || delivery::deliver(&delivering, event, deadline));
    let runtime = delivery::runtime()?;
    // The component loads while the engine saves, if its compiled code is at hand.
    let early =
        Judge::is_quick_to_load(&home, serving).then(|| runtime.block_on(Judge::load(home.clone(), serving)));
    let Some(range) = recorded.join().ok().context("the event was not delivered")??.check else {
        return Ok(());
    };
    let judging = async {
        let judge = match early {
            Some(judge) => judge?,
            None => Judge::load(home, serving).await?,
        };
        judge.findings(&folder, &range).await
    };
    let findings = runtime.block_on(async { tokio::time::timeout_at(deadline.into(), judging).await });
    if let Some(message) = findings.context("the turn is recorded, and its check took too long")??.message {
        crate::output::say_document(
            &answer(client, &format!("{STOP_MESSAGE_OPENING} {message}")).to_string(),
        )?;
    }
    Ok(())
}

/// Codex discards an answer that has another client's keys.
fn answer(client: Client, message: &str) -> Value {
    match client {
        Client::Cursor => json!({ "followup_message": message }),
        Client::Vscode => {
            json!({ "hookSpecificOutput": { "hookEventName": "Stop", "decision": "block", "reason": message } })
        }
        _ => json!({ "decision": "block", "reason": message }),
    }
}
