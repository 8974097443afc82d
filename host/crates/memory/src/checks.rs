//! What an entry must be like, whether a tool or an import brings it.

use serde_json::Value;
use shadowlens_api::memory::{Condition, Entry, Kind, Operator, Status};
use shadowlens_api::spelling;

const MAX_TEXT_CHARS: usize = 2000;
/// So that any one entry fits in an answer.
const MAX_ENTRY_BYTES: usize = 20_000;
pub const MAX_ANCHORS: usize = 30;

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("`{0}` is empty. Write something there.")]
    Empty(String),
    #[error("`{field}` has {length} characters. Keep it to {MAX_TEXT_CHARS}.")]
    TextTooLong { field: String, length: usize },
    #[error("Name at most {MAX_ANCHORS} files and symbols. A folder stands for all in it.")]
    TooManyAnchors,
    #[error("The entry has more than {MAX_ENTRY_BYTES} bytes. Split it.")]
    TooLarge,
    #[error("No {} is stored with the status {}. Leave `status` out.", spelling(.0), spelling(.1))]
    ImpossibleStatus(Kind, Status),
    #[error("`superseded_by` goes with the status superseded. Give both, or neither.")]
    NotSuperseded,
    #[error("`confidence` must be from 0 to 1, not {0}.")]
    Confidence(f64),
    #[error("The reopen rule {key:?} {} must have {wanted}.", spelling(.operator))]
    Condition { key: String, operator: Operator, wanted: &'static str },
}

impl From<Flaw> for crate::Error {
    fn from(flaw: Flaw) -> Self {
        Self::Refused(flaw.to_string())
    }
}

pub fn check(entry: &Entry) -> Result<(), Flaw> {
    for (field, text) in entry.content.texts() {
        match text.trim().chars().count() {
            0 => return Err(Flaw::Empty(field.to_string())),
            length if length > MAX_TEXT_CHARS => {
                return Err(Flaw::TextTooLong { field: field.to_string(), length });
            }
            _ => {}
        }
    }
    if entry.code.len() > MAX_ANCHORS {
        return Err(Flaw::TooManyAnchors);
    } else if serde_json::to_vec(&entry.content).is_ok_and(|json| json.len() > MAX_ENTRY_BYTES) {
        return Err(Flaw::TooLarge);
    }
    let is_decision = entry.content.kind() == Kind::Decision;
    let is_possible = match entry.status {
        Status::Expired | Status::Forgotten => false,
        Status::Superseded | Status::Archived => true,
        Status::Active => !is_decision,
        _ => is_decision,
    };
    if !is_possible {
        return Err(Flaw::ImpossibleStatus(entry.content.kind(), entry.status));
    }
    if entry.superseded_by.is_some() && entry.status != Status::Superseded {
        return Err(Flaw::NotSuperseded);
    }
    let Some(decision) = entry.content.decision() else { return Ok(()) };
    if !(0.0..=1.0).contains(&decision.confidence) {
        return Err(Flaw::Confidence(decision.confidence));
    }
    decision.conditions().try_for_each(|(_, condition)| check_condition(condition))
}

fn check_condition(Condition { key, operator, value, .. }: &Condition) -> Result<(), Flaw> {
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
    Err(Flaw::Condition { key: key.clone(), operator: *operator, wanted })
}
