//! A check's report as SARIF 2.1.0.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use shadowlens_api::rules::{Report, RulesRead};

use super::Note;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// `folder` is the project's within its repository, from whose root code scanners take paths.
pub fn document(
    report: &Report,
    rules: &RulesRead,
    notes: &[Note],
    folder: &str,
    is_complete: bool,
) -> Value {
    let place = |file: &str, line: u32| {
        let path = if folder.is_empty() { file.to_owned() } else { format!("{folder}/{file}") };
        let uri = utf8_percent_encode(&path, ESCAPED).to_string();
        json!([{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line.max(1) } } }])
    };
    // A rule that is written twice is one rule.
    let (mut ids, mut matched) = (HashSet::new(), HashSet::new());
    let described = rules.rules.iter().filter(|rule| ids.insert(&rule.text)).map(|rule| {
        json!({ "id": rule.text, "shortDescription": { "text": rule.because.as_ref().unwrap_or(&rule.text) } })
    });
    let results = report.matches.iter().filter(|named| matched.insert(&named.rule.text)).flat_map(|named| {
        named.links.items.iter().map(|link| {
            json!({
                "ruleId": named.rule.text,
                "level": "error",
                "message": { "text": format!("{}: {}", named.rule.text, link.text) },
                "locations": place(&link.file, link.line),
            })
        })
    });
    let notices = notes.iter().map(|note| {
        json!({ "level": "warning", "message": { "text": note.text }, "locations": place(&note.file, note.line) })
    });
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Shadowlens", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(described) } },
            "invocations": [{ "executionSuccessful": is_complete, "toolExecutionNotifications": Vec::from_iter(notices) }],
            "results": Vec::from_iter(results),
        }],
    })
}
