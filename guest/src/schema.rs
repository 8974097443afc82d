//! JSON schemas in the plain dialect that every MCP client accepts: no `$ref`, no `format`, one
//! `type` each, and `null` only where it means something.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::arguments::UnknownKeys;

pub fn of_input<T: JsonSchema>(unknown_keys: UnknownKeys) -> Value {
    let mut schema = generate::<T>(settings().for_deserialize(), true);
    if schema["properties"].is_null() {
        schema["properties"] = json!({});
    }
    if unknown_keys == UnknownKeys::Refused {
        schema["additionalProperties"] = false.into();
    }
    schema
}

pub fn of_output<T: JsonSchema>() -> Value {
    generate::<T>(settings().for_serialize(), false)
}

fn settings() -> SchemaSettings {
    SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    })
}

fn generate<T: JsonSchema>(settings: SchemaSettings, is_input: bool) -> Value {
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    simplify(&mut schema, is_input, false);
    schema
}

fn simplify(schema: &mut Value, is_input: bool, is_optional: bool) {
    let Some(schema) = schema.as_object_mut() else { return };
    let means_null = schema.shift_remove("nullable").is_some();
    for noise in ["title", "format", "default"] {
        schema.shift_remove(noise);
    }
    if !is_input {
        schema.retain(|key, _| !matches!(key.as_str(), "description" | "minimum" | "maximum"));
    }
    if let Some(only) = schema.shift_remove("const") {
        schema.insert("enum".to_owned(), json!([only]));
    }
    let mut choices = take_choices(schema);
    choices.retain(|choice| means_null || !is_optional || choice["type"] != "null");
    choices.iter_mut().for_each(|choice| simplify(choice, is_input, false));

    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        simplify(property, is_input, !required.iter().any(|required| required == name));
    }
    for inner in ["items", "additionalProperties"] {
        schema.get_mut(inner).into_iter().for_each(|inner| simplify(inner, is_input, false));
    }
    match choices.as_mut_slice() {
        [] => {}
        [Value::Object(only)] => {
            only.append(schema);
            *schema = std::mem::take(only);
        }
        _ => drop(schema.insert("anyOf".to_owned(), choices.into())),
    }
}

/// Turns any spelling of a union into a list of schemas.
fn take_choices(schema: &mut Map<String, Value>) -> Vec<Value> {
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        let mut value = std::mem::take(schema);
        schema.extend(value.shift_remove_entry("description"));
        value.insert("type".to_owned(), types[0].clone());
        if let Some(Value::Array(members)) = value.get_mut("enum") {
            members.retain(|member| !member.is_null());
        }
        return vec![value.into(), json!({ "type": "null" })];
    }
    match schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf")) {
        Some(Value::Array(choices)) => choices,
        _ => Vec::new(),
    }
}
