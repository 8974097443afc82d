//! At a prompt: passes on the review comments that were sent since the last one.
//!
//! Invariant: comments count as told only once their message is ready. If time runs out first, the next prompt has them.

use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use shadowlens_api::comments::{GetUntold, MarkTold};
use shadowlens_api::route::Nothing;
use shadowlens_api::turns::STOP_MESSAGE_OPENING;
use shadowlens_home::Home;

use super::delivery;
use super::payload::Client;
use crate::cli::Serving;
use crate::judge::Judge;

pub fn tell(home: Home, serving: &Serving, client: Client, project: &str, deadline: Instant) -> Result<()> {
    // In the other clients, nothing that a prompt's hook prints is known to reach the model.
    let event = match client {
        Client::ClaudeCode | Client::Codex => "UserPromptSubmit",
        Client::Gemini => "BeforeAgent",
        _ => return Ok(()),
    };
    let untold = delivery::ask::<GetUntold>(&home, project, &Nothing {}, deadline)?;
    if untold.ids.is_empty() {
        return Ok(());
    }
    let wording = async { Judge::load(home.clone(), serving).await?.comments(project, &untold.ids).await };
    let telling =
        delivery::runtime()?.block_on(async { tokio::time::timeout_at(deadline.into(), wording).await });
    let Some(message) = telling.context("wording the review comments took too long")??.message else {
        return Ok(());
    };
    // Some clients run two hooks for one prompt.
    if !delivery::ask::<MarkTold>(&home, project, &untold, deadline)?.ids.is_empty() {
        let context = format!("{STOP_MESSAGE_OPENING} {message}");
        let answer =
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": context } });
        crate::output::say_document(&answer.to_string())?;
    }
    Ok(())
}
