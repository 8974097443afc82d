//! The spellings of a symbol that every tool takes, rewritten to the one that a tool's schema has.
//!
//! A symbol is a name, `{"name", "file"}`, `FILE#NAME`, `FILE:NAME`, `FILE::NAME`, or as answers write it:
//! `NAME in FILE` or `NAME (FILE:LINE)`. It may stand alone or in a list, under `symbol` or `symbols`.

use serde_json::{Value, json};

use crate::arguments::decoded;

fn is_path(text: &str) -> bool {
    let is_ending = |ending: &str| {
        (1..=6).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    text.contains('/') || text.rsplit_once('.').is_some_and(|(_, ending)| is_ending(ending))
}

fn split(text: &str) -> Option<(&str, &str)> {
    let as_answered =
        text.strip_suffix(')').and_then(|rest| rest.split_once(" (")).or(text.split_once(" in "));
    let as_answered = as_answered.map(|(name, place)| {
        (
            name,
            place.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix(':').unwrap_or(place),
        )
    });
    let after_file =
        ["::", "#", ":"].iter().filter_map(|mark| text.split_once(mark)).map(|(file, name)| (name, file));
    as_answered.into_iter().chain(after_file).find(|(name, file)| !name.is_empty() && is_path(file))
}

/// As `{"name", "file"?}`. What is no symbol stays, for the schema to refuse.
fn as_object(symbol: Value) -> Value {
    match symbol {
        Value::String(text) => split(text.trim())
            .map_or_else(|| json!({ "name": text }), |(name, file)| json!({ "name": name, "file": file })),
        other => other,
    }
}

fn take_list(arguments: &mut Value, keys: [&str; 2]) -> Option<Vec<Value>> {
    let given = keys.map(|key| {
        decoded(arguments, key);
        arguments.as_object_mut()?.shift_remove(key).filter(|value| !value.is_null())
    });
    let lists = given
        .into_iter()
        .flatten()
        .map(|value| if let Value::Array(items) = value { items } else { vec![value] });
    lists.reduce(|one, other| [one, other].concat())
}

fn take_symbols(arguments: &mut Value) -> Option<Vec<Value>> {
    Some(take_list(arguments, ["symbol", "symbols"])?.into_iter().map(as_object).collect())
}

/// For `symbols` as objects, beside `files`. A `file` beside a lone `symbol` is that symbol's.
pub fn as_objects(arguments: &mut Value) {
    if let Some(Value::Object(fields)) =
        Some(&mut *arguments).filter(|all| all["symbol"].is_string() && all["file"].is_string())
    {
        let file = fields.shift_remove("file");
        fields["symbol"] = json!({ "name": fields["symbol"], "file": file });
    }
    take_symbols(arguments).into_iter().for_each(|symbols| arguments["symbols"] = symbols.into());
    take_list(arguments, ["file", "files"]).into_iter().for_each(|files| arguments["files"] = files.into());
}

/// For `symbols` as names, whose files are among `files`.
pub fn as_names(arguments: &mut Value) {
    let Some(symbols) = take_symbols(arguments) else { return };
    let given = take_list(arguments, ["file", "files"]).into_iter().flatten();
    let files = Vec::from_iter(given.chain(
        symbols.iter().filter_map(|symbol| symbol.get("file")).filter(|file| !file.is_null()).cloned(),
    ));
    arguments["symbols"] =
        symbols.iter().map(|symbol| symbol.get("name").unwrap_or(symbol).clone()).collect();
    if !files.is_empty() {
        arguments["files"] = files.into();
    }
}

/// For one name under `name_key`, with its file under `file_key`. Several stay a list, which the schema refuses.
pub fn as_one(arguments: &mut Value, name_key: &str, file_key: &str) {
    let Some(symbols) = take_symbols(arguments) else { return };
    let [symbol] = &symbols[..] else {
        arguments[name_key] = symbols.into();
        return;
    };
    arguments[name_key] = symbol.get("name").unwrap_or(symbol).clone();
    if let Some(file) = symbol.get("file").filter(|_| arguments[file_key].is_null()) {
        arguments[file_key] = file.clone();
    }
}
