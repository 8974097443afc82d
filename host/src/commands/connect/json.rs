//! Edits JSON with comments by splicing its text.
//!
//! Invariant: removing what was added gives back the same bytes. The parser's own editing lays the
//! neighbours out anew, so it is used here only to find places.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Serializer, Value, json};
use shadowlens_api::text::BOM;

use super::Malformed;

/// Places in it are JSON pointers, such as `/hooks/Stop/0`, whose keys need no escaping.
pub struct Json {
    has_bom: bool,
    text: String,
}

impl Json {
    pub fn new(text: &str) -> Self {
        Self { has_bom: text.starts_with(BOM), text: text.trim_start_matches(BOM).to_owned() }
    }

    pub fn into_text(self) -> String {
        if self.has_bom { format!("{BOM}{}", self.text) } else { self.text }
    }

    pub fn get(&self, pointer: &str) -> Result<Option<Value>, Malformed> {
        Ok(Parsed::of(&self.text)?.find(pointer).map(|node| node.clone().into()))
    }

    /// Makes the objects on the way to it, if need be.
    pub fn set(&mut self, pointer: &str, value: Value) -> Result<(), Malformed> {
        let parsed = Parsed::of(&self.text)?;
        if let Some(known) = parsed.find(pointer) {
            if Value::from(known.clone()) != value {
                let text = parsed.laid_out(&value, parsed.indent_at(known.start()))?;
                self.text.replace_range(span(known), &text);
            }
            return Ok(());
        }
        let Some((parent, key)) = pointer.rsplit_once('/') else {
            self.text = format!("{}{}{}", self.text, parsed.laid_out(&value, "")?, parsed.newline());
            return Ok(());
        };
        match parsed.find(parent) {
            None => return self.set(parent, json!({ key: value })),
            Some(object @ Node::Object(_)) => self.text = parsed.with_member(object, Some(key), &value)?,
            Some(_) => return Err(Malformed::NoTable(name_of(parent))),
        }
        Ok(())
    }

    /// Adds to the end of a list, which is made if need be.
    pub fn push(&mut self, pointer: &str, value: Value) -> Result<(), Malformed> {
        let parsed = Parsed::of(&self.text)?;
        match parsed.find(pointer) {
            None => return self.set(pointer, json!([value])),
            Some(list @ Node::Array(_)) => self.text = parsed.with_member(list, None, &value)?,
            Some(_) => return Err(Malformed::NoList(name_of(pointer))),
        }
        Ok(())
    }

    pub fn remove(&mut self, pointer: &str) -> Result<(), Malformed> {
        let parsed = Parsed::of(&self.text)?;
        let Some(node) = parsed.find(pointer) else { return Ok(()) };
        self.text = match pointer.rsplit_once('/').and_then(|(parent, _)| parsed.find(parent)) {
            Some(container) => parsed.without_member(container, node),
            None => format!("{}{}", &self.text[..node.start()], self.text[node.end()..].trim_start()),
        };
        Ok(())
    }
}

fn name_of(pointer: &str) -> String {
    pointer.strip_prefix('/').map_or("content".to_owned(), |keys| keys.replace('/', "."))
}

fn span(part: &impl Ranged) -> Range<usize> {
    part.start()..part.end()
}

/// Of an object, each with its key.
fn members(container: &Node) -> Vec<Range<usize>> {
    match container {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(list) => list.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}

struct Parsed<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    /// Without the comments.
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Parsed<'a> {
    fn of(text: &'a str) -> Result<Self, Malformed> {
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let parsed = parse_to_ast(text, &collect, &options)?;
        Ok(Self { text, root: parsed.value, tokens: parsed.tokens.unwrap_or_default() })
    }

    fn find(&self, pointer: &str) -> Option<&Node<'a>> {
        pointer.split('/').skip(1).try_fold(self.root.as_ref()?, |node, key| match node {
            // Of two equal keys, clients read the last.
            Node::Object(object) => object
                .properties
                .iter()
                .rfind(|member| member.name.as_str() == key)
                .map(|member| &member.value),
            Node::Array(list) => list.elements.get(key.parse::<usize>().ok()?),
            _ => None,
        })
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    fn indent_step(&self) -> &'a str {
        let first_member = self.root.iter().flat_map(members).next();
        first_member
            .map(|member| self.indent_at(member.start))
            .filter(|step| !step.is_empty())
            .unwrap_or("  ")
    }

    fn laid_out(&self, value: &Value, indent: &str) -> Result<String, Malformed> {
        let (mut bytes, formatter) =
            (Vec::new(), PrettyFormatter::with_indent(self.indent_step().as_bytes()));
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))?;
        Ok(String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.newline())))
    }

    fn comma_after(&self, offset: usize) -> Option<Range<usize>> {
        let next = self.tokens.iter().find(|token| token.start() >= offset)?;
        (next.token == Token::Comma).then(|| span(next))
    }

    fn with_member(&self, container: &Node, key: Option<&str>, value: &Value) -> Result<String, Malformed> {
        let (outer_indent, newline) = (self.indent_at(container.start()), self.newline());
        let last = members(container).pop();
        let label = key.map(|key| format!("{}: ", json!(key))).unwrap_or_default();
        let mut added = if last.is_some() && !self.text[span(container)].contains('\n') {
            format!(" {label}{value}")
        } else {
            let indent = format!("{outer_indent}{}", self.indent_step());
            format!("{newline}{indent}{label}{}", self.laid_out(value, &indent)?)
        };
        let has_trailing_comma = last.as_ref().is_some_and(|last| self.comma_after(last.end).is_some());
        if has_trailing_comma {
            added.push(',');
        } else if span(container).len() == "{}".len() {
            added.extend([newline, outer_indent]);
        }
        let mut text = self.text.to_owned();
        // After any comment, so that it stays beside what it is about.
        text.insert_str(self.text[..container.end() - 1].trim_end().len(), &added);
        if let Some(last) = last.filter(|_| !has_trailing_comma) {
            text.insert(last.end, ',');
        }
        Ok(text)
    }

    fn without_member(&self, container: &Node, value: &Node) -> String {
        let mut text = self.text.to_owned();
        let (earlier, rest): (Vec<_>, Vec<_>) =
            members(container).into_iter().partition(|member| member.end < value.end());
        let Some((member, later)) = rest.split_first() else { return text };
        let own_comma = self.comma_after(member.end);
        if let Some(comma) = own_comma.clone() {
            text.replace_range(comma, "");
        }
        let (before, after) = (text[..member.start].trim_end(), &text[member.end..]);
        let ends_its_line = after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let follows_comment = self.tokens.iter().all(|token| token.end() != before.len());
        let needs_line_break =
            follows_comment && before.lines().last().is_some_and(|line| line.contains("//"));
        let cut = if earlier.is_empty() && !follows_comment && after.trim_start().starts_with(['}', ']']) {
            // The line break before the bracket came with the first member.
            before.len()..if ends_its_line { text.len() - after.trim_start().len() } else { member.end }
        } else if ends_its_line || (later.is_empty() && !needs_line_break) {
            before.len()..member.end
        } else {
            member.start..text.len() - after.trim_start().len()
        };
        text.replace_range(cut, "");
        if own_comma.is_none()
            && let Some(comma) = earlier.last().and_then(|previous| self.comma_after(previous.end))
        {
            text.replace_range(comma, "");
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removing_what_was_added_gives_the_same_bytes() {
        for text in [
            "{}",
            "{ }\n",
            "{\"a\":1}",
            "{ \"a\": [1, 2], }",
            "{\n    \"a\": 1 // About a\n}\n",
            "{\n  // Nothing yet\n}\n",
            "{ /* Nothing yet */ }",
            "\u{feff}{\r\n\t\"a\": 1, // About a\r\n\r\n}\r\n",
            "{\"a\": \"é, }\" /* , */\n}",
        ] {
            let mut json = Json::new(text);
            json.push("/b/list", json!({ "c": 1 })).unwrap();
            json.push("/b/list", json!(2)).unwrap();
            assert_eq!(json.get("/b").unwrap(), Some(json!({ "list": [{ "c": 1 }, 2] })), "{text}");
            json.remove("/b").unwrap();
            assert_eq!(json.into_text(), text);
        }
    }

    #[test]
    fn a_member_goes_from_any_place_and_comments_stay() {
        for (text, left) in [
            ("{\"b\": 1, \"c\": 2}", "{\"c\": 2}"),
            ("{\"a\":0,\"b\":1,\"c\":2}", "{\"a\":0,\"c\":2}"),
            ("{\n  \"b\": 1,\n  \"c\": 2\n}", "{\n  \"c\": 2\n}"),
            ("{ // Note\n  \"b\": 1, \"c\": 2 }", "{ // Note\n  \"c\": 2 }"),
            ("{\"a\": 0, // Note\n  \"b\": 1 }", "{\"a\": 0 // Note\n  }"),
        ] {
            let mut json = Json::new(text);
            json.remove("/b").unwrap();
            assert_eq!(json.get("/b").unwrap(), None);
            assert_eq!(json.into_text(), left);
        }
    }
}
