//! What all manifests have in common.

use serde::de::IgnoredAny;

use super::json::parse_json;

/// Why a manifest cannot be read, if it cannot.
pub fn manifest_fault(path: &str, text: &str) -> Option<String> {
    let fault = match path.rsplit_once('.')?.1 {
        "json" => parse_json::<IgnoredAny>(text).err()?.to_string(),
        "toml" => toml::from_str::<IgnoredAny>(text).err()?.message().to_owned(),
        _ => return None,
    };
    Some(format!("it is malformed ({fault}), so imports that rest on it are not followed"))
}

/// Each name that a version follows, and each line of a plain list. It only has to tell a
/// dependency from a slip of the pen.
pub fn declared_packages(path: &str, text: &str) -> Vec<String> {
    let is_name = |letter: char| letter.is_alphanumeric() || "@/._-".contains(letter);
    let entries = text
        .split(['\n', ',', '{', '['])
        .map(|entry| entry.trim().trim_start_matches("require ").trim_start_matches(['"', '\'']));
    let named = entries.filter_map(|entry| {
        let (name, rest) = entry.split_at(entry.find(|letter| !is_name(letter)).unwrap_or(entry.len()));
        let is_listed = !path.ends_with(".json")
            || rest.contains(|letter: char| letter.is_ascii_digit() || letter == '*')
            || rest.contains("latest");
        (is_listed && name.len() > 1).then(|| name.trim_end_matches(".workspace").to_owned())
    });
    named.collect()
}
