//! Checks a call's arguments against the tool's own schema.
//!
//! Models often send `"5"`, `"true"` or an array as a string. What is meant is plain, so such a
//! value is converted rather than refused.

use serde_json::{Map, Value};

use crate::text::{cut, join, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum UnknownKeys {
    Ignored,
    /// So that a misspelt key never widens what a call does.
    Refused,
}

/// The error completes "Cannot call the tool: …".
pub fn conform(arguments: Value, schema: &Value, unknown_keys: UnknownKeys) -> Result<Value, Misfit> {
    Checker { unknown_keys }.value(arguments, schema, "")
}

/// A sentence on the arguments that the tool does not have, since one of them may be why a call failed.
pub fn unknown_keys(arguments: &Value, schema: &Value) -> Option<String> {
    const NAMED: usize = 5;
    let known = schema["properties"].as_object()?;
    let unknown = arguments.as_object()?.keys().filter(|key| !known.contains_key(*key)).take(NAMED);
    let unknown = Some(join(unknown.map(|key| quoted(&cut(key, 40))))).filter(|keys| !keys.is_empty())?;
    Some(format!(
        " Ignored, since the tool has no such argument: {unknown}. It takes {}.",
        join(known.keys().cloned())
    ))
}

/// How the arguments fail their schema. `at` is the path of the one at fault.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Misfit {
    #[error("`{at}` must be of type {wanted}, not {found}")]
    Type { at: String, wanted: String, found: &'static str },
    #[error("it has no argument {}, only {}", quoted(at), known.join(", "))]
    Unknown { at: String, known: Vec<String> },
    #[error("`{0}` is required")]
    Missing(String),
    #[error("`{0}` must not be empty")]
    Empty(String),
    #[error("`{at}` must be one of {members}")]
    NoMember { at: String, members: Value },
    #[error("`{at}` must be at least {least}{unit}, not {size}")]
    TooSmall { at: String, least: f64, unit: &'static str, size: f64 },
    #[error("`{at}` must be at most {most}{unit}, not {size}")]
    TooLarge { at: String, most: f64, unit: &'static str, size: f64 },
}

struct Checker {
    unknown_keys: UnknownKeys,
}

impl Checker {
    fn value(&self, value: Value, schema: &Value, at: &str) -> Result<Value, Misfit> {
        if let Some(choices) = schema["anyOf"].as_array() {
            let decoded = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            let value = decoded.filter(|it| it.is_null() || it[0].is_object()).unwrap_or(value);
            let fitting = choices.iter().find(|choice| choice["type"] == type_of(&value));
            return self.value(value, fitting.unwrap_or(&choices[0]), at);
        }
        let wanted = schema["type"].as_str().unwrap_or_default();
        match convert(value, wanted) {
            value if !has_type(&value, wanted) => {
                Err(Misfit::Type { at: at.to_owned(), wanted: wanted.to_owned(), found: type_of(&value) })
            }
            Value::Object(fields) => self.object(fields, schema, at),
            Value::Array(items) => {
                within(items.len() as f64, schema, ["minItems", "maxItems"], at, " items")?;
                let item = |(index, item)| self.value(item, &schema["items"], &format!("{at}[{index}]"));
                items.into_iter().enumerate().map(item).collect()
            }
            Value::String(text) => string(&text, schema, at).map(|()| text.into()),
            Value::Number(number) => {
                within(number.as_f64().unwrap_or_default(), schema, ["minimum", "maximum"], at, "")
                    .map(|()| number.into())
            }
            other => Ok(other),
        }
    }

    fn object(&self, fields: Map<String, Value>, schema: &Value, at: &str) -> Result<Value, Misfit> {
        let inside = |name: &str| if at.is_empty() { name.to_owned() } else { format!("{at}.{name}") };
        let mut known = Map::new();
        for (name, value) in fields {
            match schema["properties"]
                .get(&name)
                .or(schema.get("additionalProperties").filter(|it| it.is_object()))
            {
                Some(property) if value.is_null() && !accepts_null(property) => {}
                Some(property) => {
                    drop(known.insert(name.clone(), self.value(value, property, &inside(&name))?))
                }
                None if self.unknown_keys == UnknownKeys::Ignored => {}
                None => {
                    let names = schema["properties"].as_object().into_iter().flat_map(Map::keys);
                    return Err(Misfit::Unknown { at: inside(&name), known: names.cloned().collect() });
                }
            }
        }
        let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        match required.find(|name| !known.contains_key(*name)) {
            Some(name) => Err(Misfit::Missing(inside(name))),
            None => Ok(known.into()),
        }
    }
}

fn accepts_null(schema: &Value) -> bool {
    schema["anyOf"].as_array().is_some_and(|choices| choices.iter().any(|choice| choice["type"] == "null"))
}

fn has_type(value: &Value, wanted: &str) -> bool {
    type_of(value) == wanted || (wanted == "number" && value.is_number())
}

/// For an argument that is text by its schema, and may be any JSON. Such text is read as JSON again.
pub fn as_text(value: &mut Value) {
    if !value.is_string() && !value.is_null() {
        *value = value.to_string().into();
    }
}

/// The array or object that was meant, even if it was sent as a string.
pub fn decoded<'a>(arguments: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let value = arguments.get_mut(name)?;
    let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    inner.filter(|it| it.is_array() || it.is_object()).into_iter().for_each(|inner| *value = inner);
    Some(value)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn convert(value: Value, wanted: &str) -> Value {
    match (value, wanted) {
        (Value::String(text), wanted) if wanted != "string" => match serde_json::from_str::<Value>(&text) {
            Ok(decoded) if has_type(&decoded, wanted) => decoded,
            _ if wanted == "array" && !text.trim_start().starts_with("[\"") => vec![text].into(),
            _ => text.into(),
        },
        (Value::Object(only), "array") => vec![only].into(),
        (Value::Number(number), "integer") => number
            .as_f64()
            .filter(|it| number.is_f64() && it.fract() == 0.0)
            .map_or(number.into(), |it| (it as i64).into()),
        (value, _) => value,
    }
}

fn string(text: &str, schema: &Value, at: &str) -> Result<(), Misfit> {
    if schema["minLength"] == 1 && text.trim().is_empty() {
        return Err(Misfit::Empty(at.to_owned()));
    }
    within(text.trim().chars().count() as f64, schema, ["minLength", "maxLength"], at, " characters")?;
    match schema["enum"].as_array() {
        Some(members) if !members.iter().any(|member| member == text) => {
            Err(Misfit::NoMember { at: at.to_owned(), members: schema["enum"].clone() })
        }
        _ => Ok(()),
    }
}

fn within(
    size: f64,
    schema: &Value,
    [least, most]: [&str; 2],
    at: &str,
    unit: &'static str,
) -> Result<(), Misfit> {
    match (schema[least].as_f64(), schema[most].as_f64()) {
        (Some(least), _) if size < least => Err(Misfit::TooSmall { at: at.to_owned(), least, unit, size }),
        (_, Some(most)) if size > most => Err(Misfit::TooLarge { at: at.to_owned(), most, unit, size }),
        _ => Ok(()),
    }
}

/// The first argument that was given and is not taken. To ignore it would do something else than the call means.
pub fn stray<'a>(given: &[(&'a str, bool)], taken: &[&str]) -> Option<&'a str> {
    given.iter().find(|(name, is_given)| *is_given && !taken.contains(name)).map(|it| it.0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Input {
        #[schemars(range(max = 9))]
        count: Option<u32>,
        preview: Option<bool>,
        paths: Option<Vec<String>>,
    }

    fn check(arguments: Value, keys: UnknownKeys) -> Result<Value, Misfit> {
        conform(arguments, &crate::schema::of_input::<Input>(keys), keys)
    }

    #[test]
    fn values_sent_as_strings_are_converted() {
        let sent = json!({ "count": "5", "preview": "true", "paths": "[\"a\", \"b\"]" });
        assert_eq!(
            check(sent, UnknownKeys::Refused),
            Ok(json!({ "count": 5, "preview": true, "paths": ["a", "b"] }))
        );
        let sent = json!({ "count": 5.0, "preview": null, "paths": "[id]/a.ts" });
        assert_eq!(check(sent, UnknownKeys::Refused), Ok(json!({ "count": 5, "paths": ["[id]/a.ts"] })));
    }

    #[test]
    fn an_error_names_the_argument() {
        let error = |sent| check(sent, UnknownKeys::Refused).unwrap_err().to_string();
        assert_eq!(error(json!({ "paths": ["a", 1] })), "`paths[1]` must be of type string, not integer");
        assert_eq!(error(json!({ "count": 10 })), "`count` must be at most 9, not 10");
        assert_eq!(error(json!({ "path": "a" })), "it has no argument \"path\", only count, preview, paths");
        assert_eq!(check(json!({ "path": "a" }), UnknownKeys::Ignored), Ok(json!({})));
    }
}
