//! What all manifests have in common.

use serde::de::IgnoredAny;

use super::javascript;
use crate::tree::file_name;

pub fn is_config(path: &str) -> bool {
    let is_typescript = || ["tsconfig", "jsconfig", "typescript-config"].iter().any(|it| path.contains(it));
    matches!(
        file_name(path),
        "package.json"
            | "pyproject.toml"
            | "setup.cfg"
            | "requirements.txt"
            | "go.mod"
            | "Cargo.toml"
            | "base.json"
            | "compile_commands.json"
            | "Package.swift"
    ) || path.ends_with(".csproj")
        || (path.ends_with(".json") && is_typescript())
}

/// Why a manifest cannot be read, if it cannot.
pub fn manifest_fault(path: &str, text: &str) -> Option<String> {
    let fault = match path.rsplit_once('.')?.1 {
        "json" => javascript::parse_json::<IgnoredAny>(text).err()?,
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
        let (name, rest) = entry.split_at(entry.find(|it| !is_name(it)).unwrap_or(entry.len()));
        let is_listed = !path.ends_with(".json")
            || rest.contains(|it: char| it.is_ascii_digit() || it == '*')
            || rest.contains("latest");
        (is_listed && name.len() > 1).then(|| name.trim_end_matches(".workspace").to_owned())
    });
    named.collect()
}
