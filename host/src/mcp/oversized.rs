//! Measures a message as it arrives, so that one over a limit is refused without being parsed.

use rmcp::model::RequestId;
use serde::Deserialize;

const MAX_MIB: usize = 16;
/// Each costs some hundred bytes once parsed, however short its text.
const MAX_VALUES: usize = 300_000;
/// The parser gives up beyond this.
const MAX_DEPTH: usize = 127;
/// A longer member of the message is not its id.
const MAX_ID_MEMBER_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Excess {
    #[error("it is larger than the limit of {MAX_MIB} MiB")]
    Bytes,
    #[error("it holds more than the limit of {MAX_VALUES} JSON values")]
    Values,
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
}

#[derive(Default)]
pub struct Measure {
    bytes: usize,
    values: usize,
    depth: usize,
    deepest: usize,
    place: Place,
    /// The start of the message's member that is being read, without white space.
    member: Vec<u8>,
    pub id: Option<RequestId>,
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    #[default]
    Outside,
    InString,
    AfterBackslash,
}

impl Measure {
    pub fn add(&mut self, part: &[u8]) {
        self.bytes = self.bytes.saturating_add(part.len());
        for &byte in part {
            match (self.place, byte) {
                (Place::Outside, b' ' | b'\t' | b'\r' | b'\n') => continue,
                (Place::Outside, b',' | b'}') if self.depth == 1 => {
                    self.end_member();
                    continue;
                }
                (Place::Outside, b',') => self.values += 1,
                (Place::Outside, b'{' | b'[') => self.descend(),
                (Place::Outside, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (Place::Outside, b'"') | (Place::AfterBackslash, _) => self.place = Place::InString,
                (Place::InString, b'"') => self.place = Place::Outside,
                (Place::InString, b'\\') => self.place = Place::AfterBackslash,
                _ => {}
            }
            if self.depth > 0 && self.member.len() < MAX_ID_MEMBER_BYTES {
                self.member.push(byte);
            }
        }
    }

    pub fn excess(&self) -> Option<Excess> {
        if self.bytes > MAX_MIB << 20 {
            Some(Excess::Bytes)
        } else if self.values > MAX_VALUES {
            Some(Excess::Values)
        } else {
            (self.deepest > MAX_DEPTH).then_some(Excess::Depth)
        }
    }

    fn descend(&mut self) {
        self.values += 1;
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
    }

    /// `member` begins with the message's opening brace, so a closing one makes it JSON.
    fn end_member(&mut self) {
        #[derive(Deserialize)]
        struct Member {
            id: RequestId,
        }
        self.values += 1;
        self.member.push(b'}');
        if let Ok(Member { id }) = serde_json::from_slice(&self.member) {
            self.id = Some(id);
        }
        self.member.truncate(1);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn id_of(message: &str) -> Value {
        let mut measure = Measure::default();
        message.as_bytes().chunks(3).for_each(|part| measure.add(part));
        json!(measure.id)
    }

    #[test]
    fn only_the_id_of_the_message_itself_counts() {
        assert_eq!(id_of(r#" { "id" : 7, "params": {"id": 1} }"#), 7);
        assert_eq!(
            id_of(r#"{"params": {"a": "\\", "id": 1}, "b": "\",\"id\":2,", "\u0069d": "x, y"}"#),
            "x, y"
        );
        assert_eq!(id_of(r#"{"method": "id", "params": [{"id": 1}]}"#), Value::Null);
    }
}
