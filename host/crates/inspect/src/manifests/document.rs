//! JSON and TOML as one kind of tree, in which each part knows its line.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use super::unread::Unread;
use crate::LineIndex;

/// Deeper than anything that a manifest declares.
const JSON_DEPTH: usize = 3;

#[derive(Default)]
pub struct Node {
    /// Empty in a list.
    pub key: String,
    pub line: u32,
    /// Empty unless it is a string.
    pub text: String,
    /// In the order of their lines.
    pub children: Vec<Node>,
}

static ABSENT: Node = Node { key: String::new(), line: 0, text: String::new(), children: Vec::new() };

impl Node {
    /// An empty node if there is none at that dotted path.
    pub fn at(&self, path: &str) -> &Self {
        path.split('.')
            .fold(self, |node, key| node.children.iter().find(|it| it.key == key).unwrap_or(&ABSENT))
    }

    pub fn string(&self, path: &str) -> Option<&Self> {
        Some(self.at(path)).filter(|it| !it.text.is_empty())
    }

    fn new(key: &str, line: u32, text: &str, children: impl IntoIterator<Item = Self>) -> Self {
        let mut children = Vec::from_iter(children);
        children.sort_by_key(|it| it.line);
        Self { key: key.to_owned(), line, text: text.to_owned(), children }
    }

    pub fn of_json(text: &str) -> Result<Self, Unread> {
        fn node(key: &str, value: &str, depth: usize, line: &dyn Fn(&str) -> u32) -> Node {
            let members: BTreeMap<String, &RawValue> =
                (depth > 0).then(|| serde_json::from_str(value).ok()).flatten().unwrap_or_default();
            let children = members.iter().map(|(key, value)| node(key, value.get(), depth - 1, line));
            Node::new(key, line(value), &serde_json::from_str::<String>(value).unwrap_or_default(), children)
        }
        let whole: &RawValue =
            serde_json::from_str(text).map_err(|error| Unread::Malformed(error.to_string()))?;
        let index = LineIndex::of(text);
        // A raw value is a slice of the text.
        Ok(node("", whole.get(), JSON_DEPTH, &|part| index.line(part.as_ptr().addr() - text.as_ptr().addr())))
    }

    pub fn of_toml(text: &str) -> Result<Self, Unread> {
        fn node(key: &str, at: usize, value: &DeValue<'_>, index: &LineIndex) -> Node {
            let members = value
                .as_table()
                .into_iter()
                .flatten()
                .map(|(key, it)| node(key.get_ref(), key.span().start, it.get_ref(), index));
            let items = value
                .as_array()
                .into_iter()
                .flatten()
                .map(|it| node("", it.span().start, it.get_ref(), index));
            Node::new(key, index.line(at), value.as_str().unwrap_or_default(), members.chain(items))
        }
        let whole = DeTable::parse(text).map_err(|error| Unread::Malformed(error.message().to_owned()))?;
        Ok(node("", 0, &DeValue::Table(whole.into_inner()), &LineIndex::of(text)))
    }
}
