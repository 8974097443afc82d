//! What all manifests have in common.

use serde::de::IgnoredAny;

use super::json::parse_json;

/// Why a manifest cannot be read, if it cannot.
pub fn manifest_fault(path: &str, text: &str) -> Option<String> {
    let fault = manifest_syntax_error(path, text)?;
    Some(format!("it is malformed ({fault}), so imports that rest on it are not followed"))
}

pub fn manifest_syntax_error(path: &str, text: &str) -> Option<String> {
    match path.rsplit_once('.')?.1 {
        "json" => Some(parse_json::<IgnoredAny>(text).err()?.to_string()),
        "toml" => Some(toml::from_str::<IgnoredAny>(text).err()?.message().to_owned()),
        _ => None,
    }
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

/// Whether a manifest of any kind lists this package, and not just as its own name or in a comment.
/// A package that ends in `*` stands for all that begin so.
pub fn declares(text: &str, package: &str) -> bool {
    let is_name = |letter: char| letter.is_alphanumeric() || "@/._-".contains(letter);
    let is_package = |word: &str| match package.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word.eq_ignore_ascii_case(package),
    };
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    lines.flat_map(|line| line.split(", \"")).flat_map(|part| part.split(",\"")).any(|entry| {
        let mut words = entry.split(|letter| !is_name(letter)).filter(|word| !word.is_empty()).peekable();
        let is_about_itself =
            words.peek().is_some_and(|key| ABOUT_ITSELF.contains(key) || key.starts_with("Framework"));
        !is_about_itself && words.any(is_package)
    })
}

const ABOUT_ITSELF: [&str; 5] = ["name", "description", "keywords", "module", "authors"];
