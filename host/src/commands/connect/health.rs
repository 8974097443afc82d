//! For `doctor`: when each client's hook last fired.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use jiff::Timestamp;
use jsonc_parser::JsonValue;
use shadowlens_api::text::decode;
use shadowlens_home::{Home, paths};

use super::client::Client;
use super::hooks;
use crate::output::ago;

/// A part's name and its state, for each client that is connected or whose hook has fired.
pub fn hook_health(home: &Home) -> Vec<(String, Result<String>)> {
    let lines = Client::value_variants()
        .iter()
        .filter_map(|&client| Some((format!("{} hook", client.name()), health(home, client).transpose()?)));
    lines.collect()
}

fn health(home: &Home, client: Client) -> Result<Option<String>> {
    let Some(file) = client.hooks_file() else { return Ok(None) };
    let remedy = format!("`shadowlens connect {}`", client.name());
    let mark = home.file("hooks").join(client.name());
    let fired = mark.metadata().and_then(|mark| mark.modified()).ok();
    let fired = fired.and_then(|time| Timestamp::try_from(time).ok());
    if fired.is_none() && !client.has_server() {
        return Ok(None);
    }
    let text = fs::read_to_string(&file).unwrap_or_default();
    let program = hooks::program(client, &text).ok().flatten();
    let is_switched_off = match jsonc_parser::parse_to_value(&decode(text.as_bytes()), &Default::default()) {
        Ok(Some(JsonValue::Object(settings))) => settings.get_boolean("disableAllHooks") == Some(true),
        _ => false,
    };
    ensure!(
        program.is_none() || !is_switched_off,
        "{} sets disableAllHooks, so no turns are recorded. Remove that setting.",
        paths::display(&file)
    );
    if let Some(program) = program.as_deref().map(Path::new) {
        // The hook hides this failure from the client, so it shows nowhere else.
        ensure!(
            program.is_relative() || program.exists(),
            "It runs {}, which is gone, so no turns are recorded. Run {remedy}.",
            paths::display(program)
        );
    }
    Ok(Some(match (fired, program, client.approval()) {
        (Some(time), ..) => format!("last fired {}", ago(time.as_second())),
        (None, None, _) => format!("not installed; {remedy} adds it"),
        (None, Some(_), None) => "has not fired yet".to_owned(),
        (None, Some(_), Some(approval)) => format!("has not fired yet. {approval}"),
    }))
}
