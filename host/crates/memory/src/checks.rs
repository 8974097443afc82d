//! What an entry must be like, whether a tool or an import brings it.

use serde_json::Value;
use shadowlens_api::memory::{Condition, Entry, Kind, Operator, Status};
use shadowlens_api::spelling;

const MAX_TEXT_CHARS: usize = 2000;
/// So that any one entry fits in an answer.
const MAX_ENTRY_BYTES: usize = 20_000;
pub const MAX_ANCHORS: usize = 30;

/// The error is a sentence.
pub fn check(entry: &Entry) -> Result<(), String> {
    for (field, text) in entry.content.texts() {
        match text.trim().chars().count() {
            0 => return Err(format!("`{field}` is empty. Write something there.")),
            length if length > MAX_TEXT_CHARS => {
                return Err(format!("`{field}` has {length} characters. Keep it to {MAX_TEXT_CHARS}."));
            }
            _ => {}
        }
    }
    if entry.code.len() > MAX_ANCHORS {
        return Err(format!("Name at most {MAX_ANCHORS} files and symbols. A folder stands for all in it."));
    } else if serde_json::to_vec(&entry.content).is_ok_and(|json| json.len() > MAX_ENTRY_BYTES) {
        return Err(format!("The entry has more than {MAX_ENTRY_BYTES} bytes. Split it."));
    }
    let is_decision = entry.content.kind() == Kind::Decision;
    let is_possible = match entry.status {
        Status::Expired | Status::Forgotten => false,
        Status::Superseded | Status::Archived => true,
        Status::Active => !is_decision,
        _ => is_decision,
    };
    if !is_possible {
        let (kind, status) = (spelling(&entry.content.kind()), spelling(&entry.status));
        return Err(format!("No {kind} is stored with the status {status}. Leave `status` out."));
    }
    if entry.superseded_by.is_some() && entry.status != Status::Superseded {
        return Err("`superseded_by` goes with the status superseded. Give both, or neither.".to_owned());
    }
    let Some(decision) = entry.content.decision() else { return Ok(()) };
    if !(0.0..=1.0).contains(&decision.confidence) {
        return Err(format!("`confidence` must be from 0 to 1, not {}.", decision.confidence));
    }
    decision.conditions().try_for_each(|(_, condition)| check_condition(condition))
}

fn check_condition(Condition { key, operator, value, .. }: &Condition) -> Result<(), String> {
    let items =
        value.as_deref().and_then(|it| serde_json::from_str::<Vec<Value>>(it).ok()).map(|it| it.len());
    let wanted = match (operator, value, items) {
        _ if key.trim().is_empty() => "the `key` of a fact",
        (Operator::Changed, Some(_), _) => "no `value`",
        (Operator::Changed, None, _)
        | (Operator::Between, _, Some(2))
        | (Operator::In | Operator::NotIn, _, Some(_)) => {
            return Ok(());
        }
        (Operator::Between, ..) => "a `value` such as [10, 20]",
        (Operator::In | Operator::NotIn, ..) => "an array as its `value`",
        (_, None, _) => "a `value`",
        _ => return Ok(()),
    };
    Err(format!("The reopen rule {key:?} {} must have {wanted}.", spelling(operator)))
}
