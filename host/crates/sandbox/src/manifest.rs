//! The tool list that a component declares.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::build_settings::DEFAULT_TOOLSET;

/// MCP's `Tool`, and what the host must know besides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub description: String,
    pub input_schema: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Map<String, Value>>,
    #[serde(default)]
    pub annotations: Annotations,
    /// Hints for clients, passed on as they are.
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    pub meta: Option<Map<String, Value>>,
    #[serde(default = "default_toolset", skip_serializing)]
    pub toolset: String,
    #[serde(default, skip_serializing)]
    pub needs: Vec<String>,
    /// Grants that it can do without.
    #[serde(default, skip_serializing)]
    pub wants: Vec<String>,
    /// If both are offered, clients see this one in that one's place, under that one's name.
    #[serde(default, skip_serializing)]
    pub replaces: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    destructive_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idempotent_hint: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open_world_hint: Option<bool>,
}

fn default_toolset() -> String {
    DEFAULT_TOOLSET.to_owned()
}

impl Tool {
    pub fn is_read_only(&self) -> bool {
        self.annotations.read_only_hint == Some(true)
    }
}

/// Names are shown to people who review a component, so none may hold a control character.
fn is_name(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("{}", .0.to_string().escape_debug())]
    Malformed(#[from] serde_json::Error),
    #[error("{0:?} is no name: use 1 to 128 ASCII letters, digits, `_`, `-` and `.`")]
    BadName(String),
    #[error("two tools are named {0}")]
    Duplicate(String),
    #[error("a schema of {0} does not have the type \"object\"")]
    SchemaIsNoObject(String),
}

pub fn parse(json: &str) -> Result<Vec<Tool>, Flaw> {
    let tools: Vec<Tool> = serde_json::from_str(json)?;
    let mut names = std::collections::HashSet::new();
    for tool in &tools {
        if let Some(bad) = [&tool.name, &tool.toolset]
            .into_iter()
            .chain(&tool.needs)
            .chain(&tool.wants)
            .chain(&tool.replaces)
            .find(|name| !is_name(name))
        {
            return Err(Flaw::BadName(bad.clone()));
        }
        if !names.insert(&tool.name) {
            return Err(Flaw::Duplicate(tool.name.clone()));
        }
        let mut schemas = std::iter::once(&tool.input_schema).chain(&tool.output_schema);
        if schemas.any(|schema| schema.get("type").and_then(Value::as_str) != Some("object")) {
            return Err(Flaw::SchemaIsNoObject(tool.name.clone()));
        }
    }
    Ok(tools)
}
