//! Every released tool is still offered, takes what it took, and answers with the fields that it had.

use serde_json::{Value, json};

use super::ALL_TOOLSETS;
use super::fixtures::released_lines;
use crate::support::World;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Input,
    Output,
}

fn list(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().collect(),
        single => vec![single],
    }
}

/// Whether `wide` allows all that `narrow` does. An absent list allows anything.
fn allows(wide: &Value, narrow: &Value) -> bool {
    wide.is_null() || (!narrow.is_null() && list(narrow).iter().all(|item| list(wide).contains(item)))
}

fn alternatives(schema: &Value) -> Vec<&Value> {
    list(schema.get("anyOf").unwrap_or(schema))
}

/// What a program that was written against `released` would trip over in `current`.
fn breaks(released: &Value, current: &Value, direction: Direction, at: &str) -> Vec<String> {
    if released.is_null() {
        return Vec::new();
    }
    if current.is_null() {
        return vec![format!("{at} is gone")];
    }
    if released["anyOf"].is_array() || current["anyOf"].is_array() {
        let closest = |old: &Value| {
            alternatives(current).into_iter().map(|new| breaks(old, new, direction, at)).min_by_key(Vec::len)
        };
        return alternatives(released).into_iter().filter_map(closest).flatten().collect();
    }
    let mut found: Vec<_> = changed_keywords(released, current, direction)
        .iter()
        .map(|keyword| format!("{at}: {keyword} changed"))
        .collect();
    for (name, property) in released["properties"].as_object().into_iter().flatten() {
        found.extend(breaks(property, &current["properties"][name], direction, &format!("{at}.{name}")));
    }
    for keyword in ["items", "additionalProperties"] {
        if released[keyword].is_object() {
            found.extend(breaks(&released[keyword], &current[keyword], direction, &format!("{at}[]")));
        }
    }
    found
}

fn changed_keywords(released: &Value, current: &Value, direction: Direction) -> Vec<&'static str> {
    let holds = |keyword: &str| {
        let (old, new) = (&released[keyword], &current[keyword]);
        match (direction, keyword) {
            (_, "enum") | (Direction::Input, "type" | "pattern") => allows(new, old),
            (Direction::Input, "required") => list(new).iter().all(|name| list(old).contains(name)),
            (Direction::Input, "additionalProperties") => new != false || old == false,
            (Direction::Input, _) if new.is_null() => true,
            (Direction::Input, "minimum" | "minLength" | "minItems") => {
                !old.is_null() && new.as_f64() <= old.as_f64()
            }
            (Direction::Input, _) => !old.is_null() && new.as_f64() >= old.as_f64(),
            (Direction::Output, "type") => allows(old, new),
            (Direction::Output, "required") => list(old).iter().all(|name| list(new).contains(name)),
            (Direction::Output, _) => true,
        }
    };
    let keywords = "type enum pattern required additionalProperties minimum minLength minItems maximum maxLength maxItems";
    keywords.split(' ').filter(|keyword| !holds(keyword)).collect()
}

#[test]
fn every_tool_keeps_its_toolset_inputs_and_outputs() {
    let world = World::new();
    let mut found = Vec::new();
    for toolset in ALL_TOOLSETS[1].split(',') {
        let tools = world.serve_with(&["--toolsets", toolset]).tools();
        for line in released_lines(&format!("tools-{toolset}.jsonl"), tools.iter().map(Value::to_string)) {
            let released: Value = serde_json::from_str(&line).unwrap();
            let name = released["name"].as_str().unwrap();
            let Some(current) = tools.iter().find(|tool| tool["name"] == name) else {
                found.push(format!("{name} is gone from {toolset}"));
                continue;
            };
            for (schema, direction) in
                [("inputSchema", Direction::Input), ("outputSchema", Direction::Output)]
            {
                found.extend(breaks(
                    &released[schema],
                    &current[schema],
                    direction,
                    &format!("{name} {schema}"),
                ));
            }
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn the_comparison_passes_additions_and_names_losses() {
    let small = json!({ "properties": { "a": { "enum": ["x"], "maxLength": 1 } }, "required": ["a"] });
    let large = json!({ "properties": { "a": { "enum": ["x", "y"] }, "b": {} } });
    assert_eq!(breaks(&small, &large, Direction::Input, "t"), [""; 0]);
    assert_eq!(breaks(&small, &large, Direction::Output, "t"), ["t: required changed"]);
    assert_eq!(
        breaks(&large, &small, Direction::Input, "t"),
        ["t: required changed", "t.a: enum changed", "t.a: maxLength changed", "t.b is gone"]
    );
}
