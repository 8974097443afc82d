//! Entries and evidence as lines. Whatever someone wrote is quoted.

use shadowlens_api::Listed;
use shadowlens_api::memory::{Anchor, CodeState, Condition, Content, Entry, Fragile, Partner, Relevance};
use shadowlens_api::spelling;

use super::conditions::unit_name;
use crate::text::{self, join, name, quoted};

pub fn entry(entry: &Entry) -> String {
    let mut labels = entry.labels();
    labels.extend(entry.because.contains(&Relevance::Promoted).then(|| "promoted".to_owned()));
    labels.extend(entry.superseded_by.iter().map(|id| format!("by {}", name(id))));
    let mut parts = Vec::from_iter(
        entry.content.texts().into_iter().map(|(field, text)| format!("{field} {}", quoted(text))),
    );
    if let Content::Decision(decision) = &entry.content {
        parts.extend(
            decision
                .conditions()
                .map(|(rejected, it)| format!("reopen {} if {}", quoted(&rejected.label), condition(it))),
        );
    }
    let about = if entry.code.is_empty() {
        String::new()
    } else {
        format!(". About {}", join(entry.code.iter().map(anchor)))
    };
    format!("{} ({}): {}{about}", name(&entry.id), join(labels), join(parts))
}

fn anchor(anchor: &Anchor) -> String {
    let file = if anchor.file.is_empty() { ".".to_owned() } else { name(&anchor.file) };
    let place = anchor.symbol.as_ref().map_or(file.clone(), |symbol| format!("{} in {file}", name(symbol)));
    let state = match anchor.state {
        CodeState::Unchanged => None,
        CodeState::Changed => Some("changed since"),
        CodeState::Gone => Some("gone since"),
        CodeState::Unseen => Some("not in the snapshots"),
    };
    let notes =
        join(anchor.was.iter().map(|was| format!("was {}", name(was))).chain(state.map(str::to_owned)));
    if notes.is_empty() { place } else { format!("{place} ({notes})") }
}

pub fn condition(Condition { key, operator, value, unit }: &Condition) -> String {
    let parts = [name(key), spelling(operator)]
        .into_iter()
        .chain(value.as_deref().map(name))
        .chain(unit.map(unit_name));
    Vec::from_iter(parts).join(" ")
}

pub fn entries(text: &mut String, heading: &str, list: &Listed<Entry>) {
    text::section(text, heading, list, entry);
}

pub fn fragile(file: &Fragile) -> String {
    let counts = [("restored", file.restored), ("reverted", file.reverted), ("reworked", file.reworked)];
    let counts =
        counts.into_iter().filter(|(_, times)| *times > 0).map(|(what, times)| format!("{what} {times}×"));
    format!("{}: {}", name(&file.file), join(counts))
}

pub fn partner(Partner { file, partner, together, changes }: &Partner) -> String {
    format!("{}: in {together} of the {changes} changes to {}", name(partner), name(file))
}
